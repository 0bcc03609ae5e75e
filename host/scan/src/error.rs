//! Why a scan could not start. Whatever goes wrong later belongs to a target, and is in the report.

use std::io;
use std::path::PathBuf;

use assay_engine::SettingsError;
use assay_registry::PackError;
use assay_registry::consumer::LibraryError;

#[derive(Debug, thiserror::Error)]
pub enum ScanError {
    #[error(
        "nothing to scan: no MCP server or skill was found {}; name a config, a saved listing, a folder, a URL, or a \
         server's command after `--`",
        if *is_machine { "for any client on this machine" } else { "there" }
    )]
    NoTarget { is_machine: bool },
    #[error("stdin (`-`) can be scanned only once")]
    StdinTwice,
    #[error("`{selector}` is not {expected}; {}", advice(suggestion))]
    UnknownSelector { selector: String, expected: &'static str, suggestion: Option<String> },
    #[error("`{0}` is denied but also switched off, so it could never block; change --deny, --select or --ignore")]
    DeniedButOff(String),
    #[error("no rule is switched on, so nothing would be checked; change --select or --ignore")]
    NoRules,
    #[error("`{name}` is not a profile; the profiles are {known}")]
    UnknownProfile { name: String, known: String },
    #[error("a built-in pack was refused ({0}); install mcp-assay again")]
    Bundle(String),
    #[error("{place}: {cause}")]
    Settings { place: String, cause: String },
    #[error("the pack `{pack}` {cause}; give it settings in a file, under [packs.\"{pack}\".settings]")]
    NeedsSettings { pack: String, cause: SettingsError },
    #[error("cannot read the pack {}: {cause}", path.display())]
    PackFile { path: PathBuf, cause: io::Error },
    #[error("{}: {cause}", path.display())]
    PackRefused { path: PathBuf, cause: PackError },
    #[error(
        "{}: the pack is not signed; sign it with `mcp-assay pack sign`, or admit it during development with \
         --allow-unsigned{}",
        path.display(),
        if *is_users_choice { "" } else { " and --settings mcp-assay.toml" }
    )]
    Unsigned { path: PathBuf, is_users_choice: bool },
    #[error("the pack `{pack}` is given twice, as {} and as {}; keep one", first.display(), second.display())]
    PackTwice { pack: String, first: PathBuf, second: PathBuf },
    #[error("the pack `{pack}` is given as a file, and is also locked in {}; keep one", lock.display())]
    AlsoLocked { pack: String, lock: PathBuf },
    #[error("there is no home folder to keep keys, packs and logins in; set MCP_ASSAY_HOME")]
    NoHome,
    #[error("the policy `{policy}` {cause}")]
    PolicyUnmet { policy: String, cause: String },
    #[error(transparent)]
    Llm(#[from] crate::LlmError),
    #[error(transparent)]
    Policy(#[from] assay_registry::PolicyError),
    #[error(transparent)]
    Library(#[from] LibraryError),
    #[error("the rule engine could not start: {0}")]
    Engine(#[from] assay_engine::EngineError),
}

fn advice(suggestion: &Option<String>) -> String {
    match suggestion {
        Some(name) => format!("did you mean `{name}`?"),
        None => "`mcp-assay rules list` shows what is installed".to_owned(),
    }
}
