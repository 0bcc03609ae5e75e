//! Compiling a Rust crate to a core WebAssembly module.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::Deserialize;

use crate::{AuthorError, toolchain};

pub(crate) const TARGET: &str = "wasm32-unknown-unknown";
pub(crate) const TOOLCHAIN_VARIABLE: &str = "MCP_ASSAY_WASM_TOOLCHAIN";

/// Settings that say how to reach crates, or how hard to work. Any other `CARGO_` variable is about an outer build.
const KEPT_CARGO_VARIABLES: &[&str] =
    &["CARGO_HOME", "CARGO_HTTP_", "CARGO_NET_", "CARGO_REGISTRIES_", "CARGO_REGISTRY_", "CARGO_BUILD_JOBS"];

/// A crate or workspace, with a toolchain that can build it.
pub(crate) struct Cargo {
    folder: PathBuf,
    /// Where the toolchain's programs are. With none, they are on `PATH`.
    programs: Option<PathBuf>,
}

#[derive(Deserialize)]
pub(crate) struct Metadata {
    packages: Vec<Package>,
    workspace_root: PathBuf,
    target_directory: PathBuf,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    version: String,
    manifest_path: PathBuf,
}

#[derive(Deserialize)]
struct Artifact {
    manifest_path: PathBuf,
    filenames: Vec<PathBuf>,
}

impl Cargo {
    pub(crate) fn new(folder: &Path) -> Result<Self, AuthorError> {
        let toolchain = env::var_os(TOOLCHAIN_VARIABLE).filter(|folder| !folder.is_empty());
        let programs = toolchain.map(|toolchain| Path::new(&toolchain).join("bin"));
        let programs = programs.map(|bin| std::path::absolute(&bin).map_err(AuthorError::at(&bin))).transpose()?;
        Ok(Self { folder: folder.to_owned(), programs })
    }

    /// It also brings the lock file up to date.
    pub(crate) fn metadata(&self) -> Result<Metadata, AuthorError> {
        let json = self.run("cargo", &["metadata", "--format-version=1", "--filter-platform", TARGET])?;
        serde_json::from_str(&json)
            .map_err(|error| AuthorError::Toolchain { command: "cargo metadata".into(), output: error.to_string() })
    }

    pub(crate) fn build(&self) -> Result<Vec<u8>, AuthorError> {
        let sysroot = self.sysroot()?;
        // Unlike RUSTFLAGS, this adds to the flags that the project sets for the target.
        let flags = serde_json::Value::from(remapping_flags(&self.metadata()?, sysroot));
        let config = format!("target.{TARGET}.rustflags={flags}");
        let format = "--message-format=json-render-diagnostics";
        let messages =
            self.run("cargo", &["build", "--release", "--lib", "--target", TARGET, format, "--config", &config])?;

        let manifest = self.folder.join("Cargo.toml");
        let own = manifest.canonicalize().map_err(AuthorError::at(&manifest))?;
        let module = (messages.lines())
            .filter_map(|line| serde_json::from_str::<Artifact>(line).ok())
            .filter(|artifact| artifact.manifest_path.canonicalize().is_ok_and(|path| path == own))
            .flat_map(|artifact| artifact.filenames)
            .find(|file| file.extension().is_some_and(|extension| extension == "wasm"))
            .ok_or(AuthorError::NoModule(manifest))?;
        std::fs::read(&module).map_err(AuthorError::at(&module))
    }

    /// The toolchain's own folder, once it is known to have the target.
    fn sysroot(&self) -> Result<PathBuf, AuthorError> {
        let sysroot = PathBuf::from(self.run("rustc", &["--print", "sysroot"])?.trim_end());
        if sysroot.join("lib/rustlib").join(TARGET).join("lib").is_dir() {
            return Ok(sysroot);
        }
        Err(AuthorError::NoTarget(sysroot))
    }

    fn run(&self, program: &str, arguments: &[&str]) -> Result<String, AuthorError> {
        let path = self.programs.as_ref().map_or_else(|| program.into(), |folder| folder.join(program));
        let mut command = Command::new(&path);
        command.args(arguments).current_dir(&self.folder);
        for (name, _) in env::vars_os().filter(|(name, _)| name.to_str().is_some_and(belongs_to_outer_build)) {
            command.env_remove(name);
        }
        if let Some(programs) = &self.programs {
            command.env("RUSTC", programs.join("rustc")).env_remove("RUSTUP_TOOLCHAIN");
            // A conda toolchain links macros with a C compiler of its own, which it finds by name.
            let inherited = env::var_os("PATH").unwrap_or_default();
            if let Ok(path) = env::join_paths(std::iter::once(programs.clone()).chain(env::split_paths(&inherited))) {
                command.env("PATH", path);
            }
        }
        let label = format!("{program} {}", arguments[0]);
        toolchain::run(&mut command, &label, |cause| AuthorError::NoToolchain { program: path, cause })
    }
}

fn belongs_to_outer_build(variable: &str) -> bool {
    let cargo = variable.starts_with("CARGO") && !KEPT_CARGO_VARIABLES.iter().any(|kept| variable.starts_with(kept));
    cargo || variable.starts_with("RUSTC") || variable == "RUSTFLAGS"
}

/// Panic messages name source files. These flags keep the builder's own folders out of them.
fn remapping_flags(metadata: &Metadata, sysroot: PathBuf) -> Vec<String> {
    let mut folders = vec![
        (sysroot, "rust".to_owned()),
        (metadata.workspace_root.clone(), ".".to_owned()),
        (metadata.target_directory.clone(), "target".to_owned()),
    ];
    for package in &metadata.packages {
        let folder = package.manifest_path.parent().filter(|folder| !folder.starts_with(&metadata.workspace_root));
        folders.extend(folder.map(|folder| (folder.to_owned(), format!("{}-{}", package.name, package.version))));
    }
    // rustc takes the last prefix that matches, so a folder must come after the folders around it.
    folders.sort();
    folders.iter().map(|(folder, name)| format!("--remap-path-prefix={}={name}", folder.display())).collect()
}
