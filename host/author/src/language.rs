//! The languages that have a template, and how each is built.

use std::ffi::OsString;
use std::fmt;
use std::path::Path;
use std::process::Command;
use std::str::FromStr;

use assay_model::UnknownWord;
use tempfile::TempDir;

use crate::rust::{Cargo, TARGET};
use crate::{AuthorError, files, toolchain};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Rust,
    JavaScript,
    Python,
    C,
}

impl Language {
    pub const ALL: [Self; 4] = [Self::Rust, Self::JavaScript, Self::Python, Self::C];

    /// As it is typed, and as its folders under `sdk/` are named.
    pub fn code(self) -> &'static str {
        match self {
            Self::Rust => "rust",
            Self::JavaScript => "js",
            Self::Python => "python",
            Self::C => "c",
        }
    }

    /// The file that holds a new project's rule.
    pub fn source_file(self) -> &'static str {
        match self {
            Self::Rust => "src/lib.rs",
            Self::JavaScript => "rules.js",
            Self::Python => "rules.py",
            Self::C => "rules.c",
        }
    }

    /// The file that marks a folder as a project in this language.
    pub(crate) fn marker(self) -> &'static str {
        if self == Self::Rust { "Cargo.toml" } else { self.source_file() }
    }

    /// Installs the version of the toolchain that the tests use.
    pub fn install_command(self) -> String {
        match self {
            Self::Rust => format!("rustup target add {TARGET}"),
            Self::JavaScript => "npm install --global @bytecodealliance/jco@1.42.0".to_owned(),
            Self::Python => "pip install componentize-py==0.25.1".to_owned(),
            Self::C => "pip install ziglang==0.17.1".to_owned(),
        }
    }

    pub fn of(project: &Path) -> Result<Self, AuthorError> {
        project.read_dir().map_err(AuthorError::at(project))?;
        let mut marked = Self::ALL.into_iter().filter(|language| project.join(language.marker()).is_file());
        match (marked.next(), marked.next()) {
            (Some(language), None) => Ok(language),
            (Some(one), Some(other)) => Err(AuthorError::TwoProjects(project.to_owned(), one, other)),
            (None, _) => Err(AuthorError::NoProject(project.to_owned())),
        }
    }

    /// A core module or a component, as the toolchain wrote it.
    pub fn build(self, project: &Path) -> Result<Vec<u8>, AuthorError> {
        let words = |line: &str| line.split(' ').map(OsString::from).collect::<Vec<_>>();
        let (programs, arguments): (&[&str], _) = match self {
            Self::Rust => return Cargo::new(project)?.build(),
            // Without --bundle, a module cannot import another.
            Self::JavaScript => (
                &["jco"],
                words(
                    "componentize rules.js --wit wit --world-name pack --disable all \
                     --bundle --bundle-config sdk/js/bundle.config.mjs",
                ),
            ),
            // WASI is left to the host's stubs, which keep a traceback. With --stub-wasi, printing one would trap.
            Self::Python => (&["componentize-py"], words("-d wit -w pack componentize -p . -p sdk/python rules")),
            // PyPI's package has the second name.
            Self::C => (
                &["zig", "python-zig"],
                [words("cc -target wasm32-wasi -mexec-model=reactor -Os -s -Isdk/c"), c_inputs(project)?].concat(),
            ),
        };
        let missing = AuthorError::NotInstalled { program: programs[0], language: self };
        let program = toolchain::find(project, programs).ok_or(missing)?;
        let scratch = TempDir::new().map_err(AuthorError::at(&std::env::temp_dir()))?;
        let output = scratch.path().join("pack.wasm");
        let mut command = Command::new(&program);
        command.args(arguments).arg("-o").arg(&output).current_dir(project);
        toolchain::run(&mut command, programs[0], AuthorError::at(&program))?;
        std::fs::read(&output).map_err(AuthorError::at(&output))
    }
}

/// The project's own C files, and the SDK's with the object that holds the world's type.
fn c_inputs(project: &Path) -> Result<Vec<OsString>, AuthorError> {
    let mut inputs = Vec::new();
    for (folder, extensions) in [(".", &["c"][..]), ("sdk/c", &["c", "o"])] {
        let mut paths = files::entries(&project.join(folder))?;
        paths.retain(|path| path.extension().is_some_and(|it| extensions.iter().any(|wanted| it == *wanted)));
        inputs.extend(paths.iter().filter_map(|path| Some(Path::new(folder).join(path.file_name()?).into())));
    }
    Ok(inputs)
}

impl fmt::Display for Language {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, formatter)
    }
}

impl FromStr for Language {
    type Err = UnknownWord;

    fn from_str(word: &str) -> Result<Self, UnknownWord> {
        let is_meant = |it: &Self| it.code().eq_ignore_ascii_case(word) || it.to_string().eq_ignore_ascii_case(word);
        let unknown = || UnknownWord { word: word.to_owned(), expected: Self::ALL.map(Self::code).to_vec() };
        Self::ALL.into_iter().find(is_meant).ok_or_else(unknown)
    }
}
