//! Lists the files that `pack new` writes, so that the binary carries the WIT and the SDKs that match it.
//!
//! C has no tool of its own that reads WIT, so its bindings are generated here and an author needs only a compiler.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use wit_bindgen_core::Files;
use wit_bindgen_core::wit_parser::Resolve;

const EMBEDDED: [&str; 7] =
    ["wit", "sdk/c", "sdk/js", "sdk/python", "sdk/rust/Cargo.toml", "sdk/rust/src", "sdk/templates"];

fn main() -> Result<()> {
    let folder = |variable| std::env::var_os(variable).map(PathBuf::from).context(variable);
    let (root, out) = (folder("CARGO_MANIFEST_DIR")?.join("../.."), folder("OUT_DIR")?);
    let mut files = Vec::new();
    for name in EMBEDDED {
        println!("cargo::rerun-if-changed=../../{name}");
        list(name.to_owned(), root.join(name), &mut files)?;
    }
    for (name, bytes) in c_bindings(&root.join("wit"))?.iter() {
        fs::write(out.join(name), bytes)?;
        files.push((format!("sdk/c/{name}"), out.join(name)));
    }
    files.sort();
    let entries: String = files.iter().map(|(name, path)| format!("({name:?}, include_bytes!({path:?})),")).collect();
    Ok(fs::write(out.join("embedded.rs"), format!("&[{entries}]"))?)
}

fn list(name: String, path: PathBuf, files: &mut Vec<(String, PathBuf)>) -> Result<()> {
    if path.is_file() {
        files.push((name, path));
        return Ok(());
    }
    for entry in fs::read_dir(&path).with_context(|| name.clone())? {
        let entry = entry?;
        let part = entry.file_name().to_string_lossy().into_owned();
        // What editors and tools leave behind.
        if !(part.starts_with('.') || part.ends_with('~') || part == "__pycache__") {
            list(format!("{name}/{part}"), entry.path(), files)?;
        }
    }
    Ok(())
}

fn c_bindings(wit: &Path) -> Result<Files> {
    let (mut resolve, mut files) = (Resolve::default(), Files::default());
    let (package, _) = resolve.push_dir(wit)?;
    let world = resolve.select_world(&[package], Some("pack"))?;
    // Without these, every name would start with `mcp_assay_pack_types_` or `mcp_assay_pack_host_`.
    let short = |interface, name: &str| (resolve.packages[package].name.interface_id(interface), name.to_owned());
    let rename = vec![short("types", "wit"), short("host", "host")];
    wit_bindgen_c::Opts { rename, ..Default::default() }.build().generate(&mut resolve, world, &mut files)?;
    Ok(files)
}
