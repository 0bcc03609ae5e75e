//! The options that add packs, which every command that runs or lists rules shares.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use assay_registry::consumer::{LOCK_FILE, Lock};
use assay_scan::{AddedPacks, SettingsFile};

#[derive(Clone, Default, clap::Args)]
#[command(next_help_heading = "Settings and your own packs")]
pub(crate) struct PackOptions {
    /// Add the pack in this file. It must be signed by a key that you trust for its publisher (repeatable)
    #[arg(long, value_name = "FILE")]
    pack: Vec<PathBuf>,
    /// Admit unsigned packs from --pack and --settings, for development. The report records it
    #[arg(long)]
    allow_unsigned: bool,
    /// Take settings, suppressions and packs from this file, and trust it to suppress threats (repeatable) [default:
    /// the working folder's mcp-assay.toml and .mcpverifyignore, which cannot]
    #[arg(long, value_name = "FILE")]
    settings: Vec<PathBuf>,
    /// Run the packs of this lock file [default: mcp-assay.lock, if the working folder has one]
    #[arg(long, value_name = "FILE")]
    lock: Option<PathBuf>,
    /// Do not read the working folder's mcp-assay.toml, .mcpverifyignore or mcp-assay.lock, unless it is named
    #[arg(long)]
    no_settings: bool,
}

impl PackOptions {
    /// Whether a scan would read the working folder's settings files.
    pub(crate) fn reads_found(&self) -> bool {
        !self.no_settings
    }

    pub(crate) fn validate(self) -> anyhow::Result<AddedPacks> {
        let machine = AddedPacks::of_this_machine()?;
        let state_folder = machine.library.as_ref().map(|library| library.settings.as_path());
        let settings_files = SettingsFile::all(state_folder, !self.no_settings, &self.settings)?;
        let lock = match &self.lock {
            Some(path) if !path.exists() => anyhow::bail!("there is no lock file {}", path.display()),
            Some(path) => Some(Lock::read(path)?),
            None if self.no_settings => None,
            None => Some(Lock::read(Path::new(LOCK_FILE))?),
        };
        Ok(AddedPacks {
            files: self.pack,
            settings_files: settings_files.into_iter().map(Arc::new).collect(),
            lock,
            allow_unsigned: self.allow_unsigned,
            ..machine
        })
    }
}
