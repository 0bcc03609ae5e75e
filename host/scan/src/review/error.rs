//! Why a model could not be asked, or its answer not used. What a variant quotes is hostile, and holds no key.

use assay_model::say;

#[derive(Debug, thiserror::Error)]
pub enum LlmError {
    #[error("{}", say!(
        "--llm takes PROVIDER:MODEL, such as ollama:qwen3:8b; the providers are anthropic, openai, gemini, ollama and \
         compatible",
        "--llm recibe PROVEEDOR:MODELO, como ollama:qwen3:8b; los proveedores son anthropic, openai, gemini, ollama y \
         compatible"
    ))]
    Name,
    #[error("{}", say!(
        "the provider `compatible` needs its server's address, such as --llm-url http://localhost:8080/v1",
        "el proveedor `compatible` necesita la dirección de su servidor, como --llm-url http://localhost:8080/v1"
    ))]
    NeedsUrl,
    #[error("--llm-url {0}")]
    Url(&'static str),
    #[error("{}", say!(
        "--llm needs a key for this provider; set {0}",
        "--llm necesita una clave para este proveedor; define {0}",
        .0
    ))]
    NoKey(&'static str),
    #[error("{}", say!(
        "{0} holds white space or other characters that no key has; set it again",
        "{0} contiene espacios u otros caracteres que ninguna clave tiene; vuelve a definirla",
        .0
    ))]
    MalformedKey(&'static str),
    #[error("{}", say!(
        "--llm is given, but every `review` rule is switched off; change --select or --ignore",
        "se indicó --llm, pero todas las reglas de `review` están desactivadas; cambia --select o --ignore"
    ))]
    RulesOff,

    #[error("{}", say!(
        "{origin} could not be reached ({cause}); check the network and --llm-url",
        "no se pudo contactar con {origin} ({cause}); comprueba la red y --llm-url"
    ))]
    Unreachable { origin: String, cause: String },
    #[error("{}", say!(
        "it did not answer within {0} s; raise --llm-timeout",
        "no respondió en {0} s; aumenta --llm-timeout",
        .0
    ))]
    Timeout(f64),
    #[error("{}", say!(
        "the key was refused (HTTP {status}: {said}); check {variable}",
        "se rechazó la clave (HTTP {status}: {said}); comprueba {variable}"
    ))]
    Denied { status: u16, said: String, variable: &'static str },
    #[error("{}", say!(
        "the model was not found (HTTP 404: {0}); check its name, and the path of --llm-url",
        "no se encontró el modelo (HTTP 404: {0}); comprueba su nombre y la ruta de --llm-url",
        .0
    ))]
    NotFound(String),
    #[error("{}", say!(
        "the provider's rate limit or quota was reached (HTTP 429: {0}); try again later",
        "se alcanzó el límite de peticiones o la cuota del proveedor (HTTP 429: {0}); inténtalo más tarde",
        .0
    ))]
    Limited(String),
    #[error("{}", say!(
        "the server redirected the request (HTTP {0}), which is never followed; give the new place as --llm-url",
        "el servidor redirigió la petición (HTTP {0}), y nunca se siguen redirecciones; indica la nueva dirección con \
         --llm-url",
        .0
    ))]
    Redirected(u16),
    #[error("{}", say!("the provider answered HTTP {status}: {said}", "el proveedor respondió HTTP {status}: {said}"))]
    Status { status: u16, said: String },
    #[error("{}", say!(
        "the server's reply is not one of this provider's; check the provider and --llm-url",
        "la respuesta del servidor no es propia de este proveedor; comprueba el proveedor y --llm-url"
    ))]
    Foreign,
    #[error("{}", say!(
        "the model refused to review this text; read it yourself, or try another model",
        "el modelo se negó a revisar este texto; léelo tú o prueba con otro modelo"
    ))]
    Refused,
    #[error("{}", say!(
        "the model's answer was cut short ({0}); try another model, or one with a longer context",
        "la respuesta del modelo quedó cortada ({0}); prueba con otro modelo, o con uno de contexto más largo",
        .0
    ))]
    Truncated(String),
    #[error("{}", say!(
        "the model's answer is longer than {} KiB; try another model",
        "la respuesta del modelo ocupa más de {} KiB; prueba con otro modelo",
        .0 >> 10
    ))]
    LongAnswer(usize),
    #[error("{}", say!(
        "the model's answer is not the JSON that was asked for; use a model that supports structured output",
        "la respuesta del modelo no es el JSON que se pidió; usa un modelo que admita salida estructurada"
    ))]
    Unstructured,
    #[error("{}", say!(
        "there is more than {} MiB of text to review, so none was sent",
        "hay más de {} MiB de texto que revisar, así que no se envió nada",
        .0 >> 20
    ))]
    TooMuch(usize),
    #[error("{}", say!(
        "nothing was sent, because the secrets in the text could not be masked",
        "no se envió nada, porque no se pudieron enmascarar los secretos del texto"
    ))]
    Unmasked,
}
