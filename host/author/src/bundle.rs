//! The built-in packs: their sources, and the crate that holds them once built. `root` is the checkout's folder.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use assay_model::{BUILT_IN_PUBLISHER, Manifest};
use assay_registry::files::replace;
use assay_registry::{BUILT_IN_PACKS, PrivateKey, sign};
use sha2::{Digest, Sha256};

use crate::rust::Cargo;
use crate::{Author, AuthorError, Suite, files};

/// Holds the release key, as PKCS#8 PEM.
pub const KEY_VARIABLE: &str = "MCP_ASSAY_RELEASE_KEY";

const PACKS: &str = "rules-wasm";
const BUNDLE: &str = "rules-wasm/bundle";
const SOURCES: [&str; 3] = ["wit", "sdk/rust", PACKS];
const NOT_PACKS: [&str; 2] = ["bundle", "vocabulary"];

const CARGO_TOML: &str = r#"# `scripts/bundle` writes this crate; do not edit it.
[package]
workspace = "../.."
name = "assay-bundle"
description = "The built-in rule packs of mcp-assay, built and signed"
version.workspace = true
edition.workspace = true
rust-version.workspace = true
license.workspace = true

[lints]
workspace = true
"#;

#[derive(Debug)]
pub struct BundledPack {
    pub name: String,
    pub rules: usize,
    pub cases: usize,
    pub bytes: Vec<u8>,
}

/// The checkout that `folder` is in.
pub fn root(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|root| root.join(PACKS).join("Cargo.toml").is_file())
}

pub fn pack_folders(root: &Path) -> Result<Vec<PathBuf>, AuthorError> {
    let mut folders = files::entries(&root.join(PACKS))?;
    folders.retain(|folder| folder.join("Cargo.toml").is_file() && !NOT_PACKS.contains(&&*files::file_name(folder)));
    Ok(folders)
}

/// A digest of all that the packs are built and tested from. It is the same in every checkout of the same sources.
pub fn source_digest(root: &Path) -> Result<String, AuthorError> {
    let mut named = Vec::new();
    for folder in SOURCES {
        for path in files::sources(&root.join(folder))? {
            let Some(relative) = path.strip_prefix(root).ok().filter(|path| !path.starts_with(BUNDLE)) else {
                continue;
            };
            let parts: Vec<_> = relative.iter().map(|part| part.to_string_lossy()).collect();
            named.push((parts.join("/"), path));
        }
    }
    named.sort();
    let mut hasher = Sha256::new();
    for (name, path) in named {
        let bytes = fs::read(&path).map_err(AuthorError::at(&path))?;
        let content = str::from_utf8(&bytes).map(|text| files::normalised(text).into_bytes()).unwrap_or(bytes);
        hasher.update(format!("{name}\0{}\0", content.len()));
        hasher.update(content);
    }
    Ok(format!("sha256:{}", hex::encode(hasher.finalize())))
}

/// Builds, tests and signs every pack, then writes the bundle crate. If any pack fails, nothing is written.
pub fn rebuild(author: &Author, root: &Path, key: &PrivateKey) -> Result<Vec<BundledPack>, AuthorError> {
    // The lock file is settled first and the digest taken next, so that an edit during the build shows as stale.
    Cargo::new(&root.join(PACKS))?.metadata()?;
    let digest = source_digest(root)?;

    let mut packs = Vec::new();
    let mut aliases = HashMap::new();
    for folder in pack_folders(root)? {
        let name = files::file_name(&folder);
        let draft = author.compile(&folder)?;
        check_names(&name, &draft.manifest, &mut aliases).map_err(AuthorError::Bundle)?;
        let suite = Suite::load(&folder, &draft.manifest)?;
        let run = author.test(&draft, &suite)?;
        if run.failed() > 0 {
            return Err(AuthorError::Failed { pack: name, run });
        }
        let bytes = sign(&draft.assemble(&suite)?, key)?;
        packs.push(BundledPack { name, rules: draft.manifest.rules.len(), cases: run.passed, bytes });
    }
    write_crate(&root.join(BUNDLE), &packs, &key.public_key().to_pem(), &digest)?;
    Ok(packs)
}

fn check_names(folder: &str, manifest: &Manifest, aliases: &mut HashMap<String, String>) -> Result<(), String> {
    if manifest.name != format!("{BUILT_IN_PUBLISHER}/{folder}") {
        return Err(format!("the pack in {PACKS}/{folder} must be named `{BUILT_IN_PUBLISHER}/{folder}`"));
    }
    if !BUILT_IN_PACKS.contains(&folder) {
        return Err(format!(
            "add `{folder}` to BUILT_IN_PACKS in the registry crate, so that no publisher can take it"
        ));
    }
    for rule in &manifest.rules {
        for alias in &rule.aliases {
            if let Some(other) = aliases.insert(alias.clone(), manifest.rule_id(rule)) {
                return Err(format!("`{other}` and `{}` both have the alias {alias}", manifest.rule_id(rule)));
            }
        }
    }
    Ok(())
}

fn write_crate(folder: &Path, packs: &[BundledPack], public_key: &str, digest: &str) -> Result<(), AuthorError> {
    let file_of = |pack: &BundledPack| format!("packs/{}.wasm", pack.name);
    let list: String = packs.iter().map(|pack| format!("    include_bytes!(\"../{}\"),\n", file_of(pack))).collect();
    let library = format!(
        "//! The built-in packs, built and signed. `scripts/bundle` writes this crate; do not edit it.\n\n\
         /// Each pack's file.\n#[rustfmt::skip]\npub static PACKS: &[&[u8]] = &[\n{list}];\n\n\
         /// The key that signed the packs, as SPKI PEM. It vouches for nothing else.\n\
         pub const PUBLIC_KEY: &str = \"\\\n{public_key}\";\n\n\
         /// The digest of the sources that the packs were built from.\n\
         pub const SOURCE_DIGEST: &str = \"{digest}\";\n"
    );

    let mut contents: Vec<_> = packs.iter().map(|pack| (folder.join(file_of(pack)), &pack.bytes[..])).collect();
    contents.push((folder.join("Cargo.toml"), CARGO_TOML.as_bytes()));
    contents.push((folder.join("src/lib.rs"), library.as_bytes()));
    for (path, bytes) in &contents {
        // Atomically, since half a Cargo.toml would stop the very command that writes it from being built.
        let written = path.parent().map(fs::create_dir_all).transpose().and_then(|_| replace(path, bytes));
        written.map_err(AuthorError::at(path))?;
    }
    for path in files::sources(folder)? {
        let is_pack = path.extension().is_some_and(|extension| extension == "wasm");
        if is_pack && !contents.iter().any(|(written, _)| *written == path) {
            fs::remove_file(&path).map_err(AuthorError::at(&path))?;
        }
    }
    Ok(())
}
