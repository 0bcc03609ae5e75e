//! Why a target is incomplete.

use std::io;

use assay_model::json::{ParseError, Position};
use assay_model::{Collected, Phrase, limits, say};

/// Problems for one target. A file can hold the same fault a million times.
const REPORTED: usize = 10;

const EXPECTED: Phrase = Phrase(
    "expected {\"tools\": […]}, an array of tools, one tool or a JSON-RPC reply",
    "se esperaba {\"tools\": […]}, una lista de herramientas, una herramienta o una respuesta JSON-RPC",
);

#[derive(Debug, thiserror::Error)]
pub(crate) enum Problem {
    #[error("{}", say!(
        "nothing to scan: there are no tools, prompts, resources or instructions",
        "nada que analizar: no hay herramientas, prompts, recursos ni instrucciones"
    ))]
    Nothing,
    #[error("{}", say!(
        "there are more subjects than the limit of {}; the rest were not scanned",
        "el número de elementos supera el límite de {}; el resto no se analizó",
        limits::SUBJECTS
    ))]
    TooManySubjects,
    #[error("{}", say!(
        "the listing is past the size limit of {} MiB",
        "el listado supera el límite de {} MiB",
        limits::LISTING_BYTES >> 20
    ))]
    TooLarge,

    #[error("{}", say!("the file cannot be read: {0}", "no se puede leer el archivo: {0}", .0))]
    Unreadable(#[from] io::Error),
    #[error("{}", say!(
        "this is a folder; name a saved listing in it, or give the server's command after `--`",
        "esto es una carpeta; indica un listado guardado en ella, o el comando del servidor después de `--`"
    ))]
    Folder,
    #[error("{}", say!(
        "the file is not valid {encoding} at line {line}; save it as UTF-8",
        "el archivo no es {encoding} válido en la línea {line}; guárdalo como UTF-8"
    ))]
    Encoding { encoding: &'static str, line: usize },
    #[error("{}", say!(
        "the file is empty, so there is nothing to scan; {EXPECTED}",
        "el archivo está vacío, así que no hay nada que analizar; {EXPECTED}"
    ))]
    Empty,
    #[error("{}", say!("the file is not valid JSON: {0}", "el archivo no es JSON válido: {0}", .0))]
    Syntax(ParseError),
    #[error("{}", say!(
        "the file is not valid {syntax}: {cause} at line {line}",
        "el archivo no es {syntax} válido: {cause} en la línea {line}"
    ))]
    OtherSyntax { syntax: &'static str, cause: String, line: usize },
    #[error("{}", say!(
        "this is not an MCP listing or a client config: found {found} at {at}; {EXPECTED}",
        "esto no es un listado de MCP ni la configuración de un cliente: hay {found} en {at}; {EXPECTED}"
    ))]
    Shape { found: &'static str, at: Position },
    #[error("{}", say!(
        "nothing to scan: this config lists no server",
        "nada que analizar: esta configuración no incluye ningún servidor"
    ))]
    NoServers,
    #[error("{}", say!(
        "nothing to scan: this folder holds no client config, no skill and no MCP server's source",
        "nada que analizar: esta carpeta no contiene configuraciones de clientes, skills ni código de un servidor MCP"
    ))]
    BareFolder,
    #[error("{}", say!(
        "a client's config is one object, and what stands at {at} is not",
        "la configuración de un cliente es un solo objeto, y lo que hay en {at} no lo es"
    ))]
    NotAConfig { at: Position },
    #[error("{}", say!(
        "found {found} at {at}, where servers belong; write each as a name with an object",
        "hay {found} en {at}, donde van los servidores; escribe cada uno como un nombre con un objeto"
    ))]
    NotServers { found: &'static str, at: Position },
    #[error("{}", say!("the entry at {at} {fault}", "la entrada de {at} {fault}"))]
    Entry { fault: &'static str, at: Position },
    #[error("{}", say!("the bundle cannot be read: {0}", "no se puede leer el paquete comprimido: {0}", .0))]
    Bundle(String),
    #[error("{}", say!("it could not be fetched: {0}", "no se pudo descargar: {0}", .0))]
    Fetch(crate::fetch::FetchError),
    #[error("{}", say!("the source was not read in full: {0}", "el código fuente no se leyó por completo: {0}", .0))]
    Source(String),
    #[error("{}", say!(
        "no tool could be extracted from the source, which may be in a language that is not read, or build its tools \
         at run time; `mcp-assay scan {0} -- COMMAND` adds the running server's tools",
        "no se pudo extraer ninguna herramienta del código fuente, que quizá esté en un lenguaje que no se lee o cree \
         sus herramientas durante la ejecución; `mcp-assay scan {0} -- COMANDO` añade las herramientas del servidor en \
         marcha",
        .0
    ))]
    NoToolsInSource(String),
    #[error("{}", say!("it cannot be started: {0}", "no se puede iniciar: {0}", .0))]
    CannotStart(&'static str),
    #[error("{}", say!(
        "it needs a value for {}; give each with --env NAME=VALUE",
        "necesita un valor para {}; indica cada uno con --env NOMBRE=VALOR",
        .0.join(", ")
    ))]
    NeedsValues(Vec<String>),
    #[error("{}", say!(
        "`{key}` should be an array of objects, but is {found} at {at}",
        "`{key}` debería ser una lista de objetos, pero es {found} en {at}"
    ))]
    ListShape { key: &'static str, found: &'static str, at: Position },
    #[error("{}", say!(
        "the saved reply at {at} is a failure, not a listing: {refusal}",
        "la respuesta guardada en {at} es un fallo, no un listado: {refusal}"
    ))]
    SavedError { refusal: assay_client::Refusal, at: Position },
    #[error("{}", say!(
        "only part of `{key}` was saved: there is a `nextCursor` at {at}; save every page, or scan the live server",
        "solo se guardó una parte de `{key}`: hay un `nextCursor` en {at}; guarda todas las páginas o analiza el \
         servidor en marcha"
    ))]
    MorePages { key: &'static str, at: Position },

    #[error("`{file}` {cause}")]
    SkillFile { file: String, cause: crate::skill::Unread },

    #[error("{}", say!("the scan could not start: {0}", "no se pudo iniciar el análisis: {0}", .0))]
    Runtime(io::Error),
    #[error(transparent)]
    Command(#[from] crate::CommandLineError),
    #[error(transparent)]
    Connection(#[from] assay_client::Error),
    #[error(transparent)]
    Login(#[from] assay_client::oauth::LoginError),
    #[error("{}", say!(
        "the server needs authorization: {remedy}; {cause}",
        "el servidor requiere autorización: {remedy}; {cause}"
    ))]
    Denied { remedy: String, cause: Box<Problem> },
    #[error("{}", say!("the result has no `{0}` array", "el resultado no tiene una lista `{0}`", .0))]
    NoList(&'static str),
    #[error("{}", say!(
        "the cursor does not advance: page {0} points back to a page that was already read",
        "el cursor no avanza: la página {0} remite a una página que ya se leyó",
        .0
    ))]
    CursorLoop(usize),
    #[error("{}", say!(
        "there are more pages than the limit of {}",
        "el número de páginas supera el límite de {}",
        limits::PAGES
    ))]
    TooManyPages,
    #[error("{step}: {cause}")]
    During { step: &'static str, cause: Box<Problem> },
}

impl Problem {
    pub(crate) fn during(self, step: &'static str) -> Self {
        Self::During { step, cause: Box::new(self) }
    }

    pub(crate) fn denial(&self) -> Option<&assay_client::Denial> {
        match self {
            Self::Connection(error) => error.denial(),
            Self::During { cause, .. } => cause.denial(),
            _ => None,
        }
    }

    /// Whether there is no room to report another.
    pub(crate) fn enough_in(collected: &Collected) -> bool {
        collected.errors.len() > REPORTED
    }

    pub(crate) fn add_to(self, collected: &mut Collected) {
        let is_last = collected.errors.len() == REPORTED;
        let message = if is_last {
            say!("further problems are not listed", "no se enumeran los demás problemas")
        } else {
            self.to_string()
        };
        if !Self::enough_in(collected) && !collected.errors.contains(&message) {
            collected.errors.push(message);
        }
    }
}
