//! Why a request got no result. Messages can quote hostile text and secrets.

use std::borrow::Cow;
use std::process::ExitStatus;
use std::sync::Arc;
use std::time::Duration;

use assay_model::json::{ParseError, Value};
use assay_model::limits::MESSAGE_BYTES;
use assay_model::{Phrase, say};
use reqwest::StatusCode;
use rmcp::model::ErrorCode;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("{}", say!(
        "the command `{0}` was not found; install it, or give its full path",
        "no se encontró el comando `{0}`; instálalo o indica su ruta completa",
        .0
    ))]
    CommandNotFound(String),
    #[error("{}", say!(
        "the command `{program}` could not be started: {cause}",
        "no se pudo iniciar el comando `{program}`: {cause}"
    ))]
    Launch { program: String, cause: String },
    #[error("{}", say!("the scan was interrupted", "se interrumpió el análisis"))]
    Interrupted,
    #[error("{}", say!("the server {how} before it answered{clues}", "el servidor {how} antes de responder{clues}"))]
    Ended { how: Ending, clues: String },
    #[error("{}", say!(
        "the server timed out: no answer within {} s; if it is only slow, raise --timeout{clues}",
        "se agotó la espera: el servidor no respondió en {} s; si solo es lento, aumenta --timeout{clues}",
        allowed.as_secs_f64()
    ))]
    Timeout { allowed: Duration, clues: String },
    #[error("{}", say!(
        "the server sent a message past the size limit of {} MiB",
        "el servidor envió un mensaje que supera el límite de {} MiB",
        MESSAGE_BYTES >> 20
    ))]
    TooLarge,
    #[error("{}", say!(
        "the server sent a message that cannot be read: {0}",
        "el servidor envió un mensaje que no se puede leer: {0}",
        .0
    ))]
    Malformed(ParseError),
    #[error("{}", say!("the server answered with {0}", "el servidor respondió con {0}", .0))]
    Refused(Refusal),
    #[error("{}", say!("the URL is not valid: {0}", "la URL no es válida: {0}", .0))]
    Url(String),
    #[error("{}", say!(
        "the header `{0}` has a character that HTTP does not allow in its name or value",
        "la cabecera `{0}` tiene en su nombre o su valor un carácter que HTTP no admite",
        .0
    ))]
    Header(String),
    #[error("{}", say!("the connection failed: {0}", "falló la conexión: {0}", .0))]
    Network(String),
    #[error("{}", say!(
        "the server answered HTTP {status}{}{}",
        "el servidor respondió HTTP {status}{}{}",
        advice(*status), Labelled(": ", detail)
    ))]
    Status { status: StatusCode, detail: String, refusal: Option<Box<Refusal>>, denial: Option<Denial> },
    #[error("{}", say!(
        "the server redirects to {0}, which was not followed; if you trust that address, scan it instead",
        "el servidor redirige a {0}, y no se siguió la redirección; si confías en esa dirección, analízala en su lugar",
        .0
    ))]
    Redirect(String),
    #[error("{}", say!(
        "the server asks for messages at {0}, which is another origin; nothing was sent there",
        "el servidor pide los mensajes en {0}, que es otro origen; no se envió nada allí",
        .0
    ))]
    ForeignEndpoint(String),
    #[error("{}", say!(
        "the server answered with {0}, not an MCP reply; check that the URL is its MCP endpoint",
        "el servidor respondió con {0}, no con una respuesta MCP; comprueba que la URL sea su punto de acceso MCP",
        .0
    ))]
    NotMcp(String),
}

impl Error {
    pub fn refusal(&self) -> Option<&Refusal> {
        match self {
            Self::Refused(refusal) => Some(refusal),
            Self::Status { refusal, .. } => refusal.as_deref(),
            _ => None,
        }
    }

    pub fn denial(&self) -> Option<&Denial> {
        if let Self::Status { denial, .. } = self { denial.as_ref() } else { None }
    }

    pub(crate) fn has_code(&self, code: ErrorCode) -> bool {
        self.refusal().is_some_and(|refusal| refusal.code == Some(code.0))
    }

    pub fn is_method_not_found(&self) -> bool {
        self.has_code(ErrorCode::METHOD_NOT_FOUND)
    }

    /// Whether the server read the request and turned it down, so that it can still be asked for something else.
    pub fn is_answer(&self) -> bool {
        matches!(self, Self::Refused(_) | Self::Status { .. } | Self::NotMcp(_))
    }

    /// Whether the server said nothing at all.
    pub fn is_silence(&self) -> bool {
        matches!(self, Self::Timeout { .. } | Self::Ended { .. })
    }
}

fn advice(status: StatusCode) -> &'static str {
    match status {
        StatusCode::FORBIDDEN => Phrase(
            " (check the login, or the credentials given with --header)",
            " (comprueba el inicio de sesión o las credenciales dadas con --header)",
        )
        .get(),
        StatusCode::NOT_FOUND | StatusCode::METHOD_NOT_ALLOWED => {
            Phrase(" (check the path, which is often /mcp or /sse)", " (comprueba la ruta, que suele ser /mcp o /sse)")
                .get()
        }
        _ => "",
    }
}

/// How a server went away. It is worded only when it is shown, since packs read it in English.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum Ending {
    #[error("{}", say!("exited ({0})", "terminó ({0})", .0))]
    Exited(ExitStatus),
    #[error("{}", say!("closed its stdout", "cerró su stdout"))]
    ClosedStdout,
    #[error("{}", say!("closed its event stream", "cerró su flujo de eventos"))]
    ClosedStream,
    #[error("{}", say!("ended the session", "cerró la sesión"))]
    EndedSession,
    #[error("{}", say!("stopped answering", "dejó de atender"))]
    FellSilent,
}

/// An HTTP status that another token could change.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Denial {
    Unauthorized,
    NeedsScopes(Vec<String>),
}

/// A JSON-RPC error.
#[derive(Clone, Debug, thiserror::Error)]
#[error("error{}{}", code.map(|code| format!(" {code}")).unwrap_or_default(), Labelled(": ", message))]
pub struct Refusal {
    pub code: Option<i32>,
    pub message: String,
    /// The whole message, as it was sent.
    pub written: Arc<str>,
    /// The revisions that the server offers instead.
    pub(crate) supported: Vec<String>,
}

impl Refusal {
    pub fn read(error: Value<'_>) -> Self {
        let supported = error.lookup("/data/supported").into_iter().flat_map(Value::items);
        Self {
            code: error.get("code").and_then(|code| code.text().parse().ok()),
            message: quotable(&error.get("message").unwrap_or(error).text()).into_owned(),
            written: error.parent().source().into(),
            supported: supported.map(|revision| revision.text().into_owned()).collect(),
        }
    }
}

/// A label and a text, or nothing when the text is empty.
pub(crate) struct Labelled<'a>(pub(crate) &'a str, pub(crate) &'a str);

impl std::fmt::Display for Labelled<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.1.is_empty() { Ok(()) } else { write!(formatter, "{}{}", self.0, self.1) }
    }
}

/// All of a text or none of it: half a secret would get past masking.
pub(crate) fn quotable(text: &str) -> Cow<'_, str> {
    const LONGEST: usize = 2_000;
    if text.len() <= LONGEST {
        text.into()
    } else {
        say!("({} bytes, too long to quote)", "({} bytes, demasiado largo para citarlo)", text.len()).into()
    }
}
