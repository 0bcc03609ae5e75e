//! Reads `mcp-assay.toml`, the user's own settings and `.mcpverifyignore`. `docs/settings.md` describes them.
//!
//! - `options`, `packs` and `suppress` each read one part of the TOML, through `values`.
//! - `profiles` lists the profiles, and writes one into a file.
//! - `ignore_list` reads mcp-verify's format.
//!
//! What a file is then allowed to do is up to `layers` and `suppressions`.

mod ignore_list;
mod options;
mod packs;
mod profiles;
mod suppress;
mod values;

use std::fmt::Display;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use assay_model::{Origin, Phrase, say};
use assay_registry::files;
use toml::de::DeTable;

pub(crate) use self::options::Options;
pub(crate) use self::packs::PackEntry;
pub(crate) use self::suppress::{Accepted, Entry};
use self::values::Item;
pub(crate) use self::values::Word;
use crate::ScanError;

pub(crate) const NAME: &str = "mcp-assay.toml";
/// Unlike the project's, so that no choice of state folder makes a found file the user's own.
pub(crate) const USERS_NAME: &str = "settings.toml";
pub(crate) const IGNORE_LIST: &str = ".mcpverifyignore";
const VERSION: u32 = 1;

/// How a file came to be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Choice {
    /// With `--settings`.
    Named,
    /// It is in the user's state folder.
    User,
    /// It is in the working folder, which may be a stranger's clone.
    Found,
}

#[derive(Debug)]
pub struct SettingsFile {
    path: PathBuf,
    text: String,
    pub(crate) choice: Choice,
    pub(crate) options: Options,
    pub(crate) packs: Vec<PackEntry>,
    pub(crate) accepted: Accepted,
}

impl SettingsFile {
    /// Of the file in the working folder.
    pub const PROJECT_NAME: &str = NAME;

    /// The files of a scan, each above those before it: the user's, the working folder's and the `named` ones.
    /// A named file takes the place of the working folder's file of the same format.
    pub fn all(state_folder: Option<&Path>, reads_found: bool, named: &[PathBuf]) -> Result<Vec<Self>, ScanError> {
        let is_replaced = |found: &Path| named.iter().any(|path| is_ignore_list(path) == is_ignore_list(found));
        let found = [NAME, IGNORE_LIST].map(PathBuf::from).into_iter().filter(|it| reads_found && !is_replaced(it));
        let users = state_folder.map(|folder| (folder.join(USERS_NAME), Choice::User));
        let is_absent = |path: &Path| {
            path.symlink_metadata().is_err_and(|it| matches!(it.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory))
        };
        let unnamed = users.into_iter().chain(found.map(|path| (path, Choice::Found)));
        let present = unnamed.filter(|(path, _)| !is_absent(path));
        let files = present.chain(named.iter().map(|path| (path.clone(), Choice::Named)));
        files.map(|(path, choice)| Self::read(path, choice)).collect()
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn name(&self) -> String {
        self.path.display().to_string()
    }

    pub(crate) fn is_found(&self) -> bool {
        self.choice == Choice::Found
    }

    pub(crate) fn origin(&self) -> Origin {
        if self.choice == Choice::User { Origin::User } else { Origin::Project }
    }

    fn read(path: PathBuf, choice: Choice) -> Result<Self, ScanError> {
        let refuse = |cause: String| ScanError::Settings { place: path.display().to_string(), cause };
        // Reading a pipe or a terminal would wait for ever.
        if choice != Choice::Named && !path.is_file() {
            return Err(refuse(Phrase("it is not a file", "no es un archivo").get().into()));
        }
        let text = files::read_text(&path)
            .map_err(|error| refuse(say!("it cannot be read: {error}", "no se puede leer: {error}")))?;
        Self::parse(path, text, choice)
    }

    pub(crate) fn parse(path: PathBuf, text: String, choice: Choice) -> Result<Self, ScanError> {
        let (options, packs, accepted) = Default::default();
        let file = Self { path, text, choice, options, packs, accepted };
        if is_ignore_list(&file.path) {
            return Ok(Self { accepted: file.accept(file.ignore_list()?)?, ..file });
        }
        let (options, packs, entries) = file.parts()?;
        Ok(Self { options, packs, accepted: file.accept(entries)?, ..file })
    }

    fn parts(&self) -> Result<(Options, Vec<PackEntry>, Vec<Entry>), ScanError> {
        let parsed = DeTable::parse(&self.text);
        let root = parsed.map_err(|error| self.error(error.span().map_or(0, |span| span.start), error.message()))?;
        let root = root.get_ref();
        // A later version may have any keys, and its number is then the real cause.
        root.get("version").map(|version| self.check_version(version)).transpose()?;
        let fields =
            self.fields(root, &[&["version", "packs", "profiles", "suppress"][..], &options::KEYS].concat())?;
        Ok((self.read_options(&fields, root)?, self.pack_entries(root)?, self.suppress_entries(root)?))
    }

    fn check_version(&self, version: &Item<'_>) -> Result<(), ScanError> {
        let cause = match version.get_ref().as_integer().map(|it| u32::from_str_radix(it.as_str(), it.radix())) {
            Some(Ok(VERSION)) => return Ok(()),
            Some(Ok(later)) if later > VERSION => {
                say!(
                    "the file has version {later}, but this mcp-assay reads version {VERSION}; update mcp-assay",
                    "el archivo tiene la versión {later}, pero este mcp-assay lee la versión {VERSION}; actualiza \
                     mcp-assay"
                )
            }
            _ => say!("`version` must be the number {VERSION}", "`version` debe ser el número {VERSION}"),
        };
        Err(self.error(version.span().start, cause))
    }

    /// As `file:line:column`.
    pub(crate) fn place(&self, offset: usize) -> String {
        let before = &self.text[..self.text.floor_char_boundary(offset)];
        let line = before.split('\n').count();
        let column = before.rsplit('\n').next().unwrap_or_default().chars().count() + 1;
        format!("{}:{line}:{column}", self.path.display())
    }

    /// No line is quoted: the file may be a link to any other.
    pub(crate) fn error(&self, offset: usize, cause: impl Display) -> ScanError {
        ScanError::Settings { place: self.place(offset), cause: cause.to_string() }
    }

    /// Says that this found file was not allowed `what`, and how to allow it.
    pub(crate) fn refusal(&self, what: impl Display) -> String {
        let name = self.path.display();
        say!(
            "{name} was found in the working folder, so it cannot {what}; if you trust it, add --settings {name}",
            "{name} se encontró en la carpeta de trabajo, así que no puede {what}; si confías en él, añade --settings \
             {name}"
        )
    }
}

pub(crate) fn is_ignore_list(path: &Path) -> bool {
    path.to_string_lossy().to_ascii_lowercase().ends_with(IGNORE_LIST)
}
