//! What can stop a pack from being built.

use std::io;
use std::path::{Path, PathBuf};

use assay_engine::{EngineError, PackFailure, SettingsError};
use assay_registry::{KeyError, ManifestError, NameError, PackError};

use crate::rust::{TARGET, TOOLCHAIN_VARIABLE};
use crate::{CaseProblem, Language, TestRun};

#[derive(Debug, thiserror::Error)]
pub enum AuthorError {
    #[error("{}: {cause}", path.display())]
    File { path: PathBuf, cause: io::Error },
    #[error("{} exists already, and nothing was written; choose another folder", .0.display())]
    Exists(PathBuf),
    #[error(
        "{} is not a pack's folder: it has none of {}; `mcp-assay pack new` makes one",
        .0.display(),
        Language::ALL.map(Language::marker).join(", ")
    )]
    NoProject(PathBuf),
    #[error("{} has both {} and {}; keep one language in a pack's folder", .0.display(), .1.marker(), .2.marker())]
    TwoProjects(PathBuf, Language, Language),
    #[error("building a {language} pack needs `{program}`; install it with:\n{}", language.install_command())]
    NotInstalled { program: &'static str, language: Language },
    #[error(
        "cannot run `{}`: {cause}; install Rust from https://rustup.rs, or set {TOOLCHAIN_VARIABLE} to the folder \
         of a toolchain",
        program.display()
    )]
    NoToolchain { program: PathBuf, cause: io::Error },
    #[error(
        "the Rust toolchain in {} cannot build WebAssembly; run `rustup target add {TARGET}`, or set \
         {TOOLCHAIN_VARIABLE} to the folder of a toolchain that has that target",
        .0.display()
    )]
    NoTarget(PathBuf),
    #[error("`{command}` failed:\n{output}")]
    Toolchain { command: String, output: String },
    #[error("cargo built no .wasm file for {}; add `crate-type = [\"cdylib\"]` under `[lib]`", .0.display())]
    NoModule(PathBuf),
    #[error("the module cannot be made into a component: {0}")]
    Component(String),
    #[error("the pack {0}")]
    Unusable(PackFailure),
    #[error("the pack {0}")]
    Settings(SettingsError),
    #[error("{}", .0.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n"))]
    Cases(Vec<CaseProblem>),
    #[error("the cases of `{pack}` do not all pass")]
    Failed { pack: String, run: TestRun },
    #[error("the pack has no rule `{0}`")]
    UnknownRule(String),
    #[error("{}:{line}: {cause}", path.display())]
    Row { path: PathBuf, line: usize, cause: String },
    #[error("{0}")]
    Bundle(String),
    #[error(transparent)]
    Engine(#[from] EngineError),
    #[error(transparent)]
    Key(#[from] KeyError),
    #[error(transparent)]
    Manifest(#[from] ManifestError),
    #[error(transparent)]
    Name(#[from] NameError),
    #[error(transparent)]
    Pack(#[from] PackError),
}

impl AuthorError {
    /// For `map_err`.
    pub(crate) fn at(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::File { path: path.to_owned(), cause }
    }
}
