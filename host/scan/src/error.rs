//! Why a scan could not start. Whatever goes wrong later belongs to a target, and is in the report.

use std::io;
use std::path::PathBuf;

use assay_engine::SettingsError;
use assay_model::{Phrase, say};
use assay_registry::PackError;
use assay_registry::consumer::LibraryError;

const ANYWHERE: Phrase = Phrase("for any client on this machine", "para ningún cliente de este equipo");
const AND_SETTINGS: Phrase = Phrase(" and --settings mcp-assay.toml", " y --settings mcp-assay.toml");

#[derive(Debug, thiserror::Error)]
pub enum ScanError {
    #[error("{}", say!(
        "nothing to scan: no MCP server or skill was found {}; name a config, a saved listing, a folder, a URL, or a \
         server's command after `--`",
        "nada que analizar: no se encontró ningún servidor MCP ni ninguna skill {}; indica una configuración, un \
         listado guardado, una carpeta, una URL o el comando de un servidor después de `--`",
        if *is_machine { ANYWHERE } else { Phrase("there", "allí") }
    ))]
    NoTarget { is_machine: bool },
    #[error("{}", say!("stdin (`-`) can be scanned only once", "stdin (`-`) solo se puede analizar una vez"))]
    StdinTwice,
    /// Why reports are not the shards of one scan.
    #[error("{0}")]
    Merge(String),
    #[error("{}", say!("`{selector}` is not {expected}; {}", "`{selector}` no es {expected}; {}", advice(suggestion)))]
    UnknownSelector { selector: String, expected: &'static str, suggestion: Option<String> },
    #[error("{}", say!(
        "`{0}` is denied but also switched off, so it could never block; change --deny, --select or --ignore",
        "`{0}` está vetada, pero también desactivada, así que nunca bloquearía; cambia --deny, --select o --ignore",
        .0
    ))]
    DeniedButOff(String),
    #[error("{}", say!(
        "no rule is switched on, so nothing would be checked; change --select or --ignore",
        "no hay ninguna regla activada, así que no se revisaría nada; cambia --select o --ignore"
    ))]
    NoRules,
    #[error("{}", say!(
        "`{name}` is not a profile; the profiles are {known}",
        "`{name}` no es un perfil; los perfiles son {known}"
    ))]
    UnknownProfile { name: String, known: String },
    #[error("{}", say!(
        "a built-in pack was refused ({0}); install mcp-assay again",
        "se rechazó un paquete integrado ({0}); vuelve a instalar mcp-assay",
        .0
    ))]
    Bundle(String),
    #[error("{place}: {cause}")]
    Settings { place: String, cause: String },
    #[error("{}", say!(
        "the pack `{pack}` {cause}; give it settings in a file, under [packs.\"{pack}\".settings]",
        "el paquete `{pack}` {cause}; dale ajustes en un archivo, en [packs.\"{pack}\".settings]"
    ))]
    NeedsSettings { pack: String, cause: SettingsError },
    #[error("{}", say!("cannot read the pack {}: {cause}", "no se puede leer el paquete {}: {cause}", path.display()))]
    PackFile { path: PathBuf, cause: io::Error },
    #[error("{}: {cause}", path.display())]
    PackRefused { path: PathBuf, cause: PackError },
    #[error("{}", say!(
        "{}: the pack is not signed; sign it with `mcp-assay pack sign`, or admit it during development with \
         --allow-unsigned{}",
        "{}: el paquete no está firmado; fírmalo con `mcp-assay pack sign`, o admítelo durante el desarrollo con \
         --allow-unsigned{}",
        path.display(),
        if *is_users_choice { "" } else { AND_SETTINGS.get() }
    ))]
    Unsigned { path: PathBuf, is_users_choice: bool },
    #[error("{}", say!(
        "the pack `{pack}` is given twice, as {} and as {}; keep one",
        "el paquete `{pack}` se indica dos veces, como {} y como {}; deja solo uno",
        first.display(), second.display()
    ))]
    PackTwice { pack: String, first: PathBuf, second: PathBuf },
    #[error("{}", say!(
        "the pack `{pack}` is given as a file, and is also locked in {}; keep one",
        "el paquete `{pack}` se indica como archivo y también figura en {}; deja solo uno",
        lock.display()
    ))]
    AlsoLocked { pack: String, lock: PathBuf },
    #[error("{}", say!(
        "there is no home folder to keep keys, packs and logins in; set MCP_ASSAY_HOME",
        "no hay carpeta personal donde guardar claves, paquetes y sesiones; define MCP_ASSAY_HOME"
    ))]
    NoHome,
    #[error("{}", say!("the policy `{policy}` {cause}", "la política `{policy}` {cause}"))]
    PolicyUnmet { policy: String, cause: String },
    #[error(transparent)]
    Llm(#[from] crate::LlmError),
    #[error(transparent)]
    Policy(#[from] assay_registry::PolicyError),
    #[error(transparent)]
    Library(#[from] LibraryError),
    #[error("{}", say!("the rule engine could not start: {0}", "no se pudo iniciar el motor de reglas: {0}", .0))]
    Engine(#[from] assay_engine::EngineError),
}

fn advice(suggestion: &Option<String>) -> String {
    match suggestion {
        Some(name) => say!("did you mean `{name}`?", "¿querías decir `{name}`?"),
        None => say!(
            "`mcp-assay rules list` shows what is installed",
            "`mcp-assay rules list` muestra lo que está instalado"
        ),
    }
}
