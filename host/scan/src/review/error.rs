//! Why a model could not be asked, or its answer not used. What a variant quotes is hostile, and holds no key.

#[derive(Debug, thiserror::Error)]
pub enum LlmError {
    #[error(
        "--llm takes PROVIDER:MODEL, such as ollama:qwen3:8b; the providers are anthropic, openai, gemini, ollama \
         and compatible"
    )]
    Name,
    #[error("the provider `compatible` needs its server's address, such as --llm-url http://localhost:8080/v1")]
    NeedsUrl,
    #[error("--llm-url {0}")]
    Url(&'static str),
    #[error("--llm needs a key for this provider; set {0}")]
    NoKey(&'static str),
    #[error("{0} holds white space or other characters that no key has; set it again")]
    MalformedKey(&'static str),
    #[error("--llm is given, but every `review` rule is switched off; change --select or --ignore")]
    RulesOff,

    #[error("{origin} could not be reached ({cause}); check the network and --llm-url")]
    Unreachable { origin: String, cause: String },
    #[error("it did not answer within {0} s; raise --llm-timeout")]
    Timeout(f64),
    #[error("the key was refused (HTTP {status}: {said}); check {variable}")]
    Denied { status: u16, said: String, variable: &'static str },
    #[error("the model was not found (HTTP 404: {0}); check its name, and the path of --llm-url")]
    NotFound(String),
    #[error("the provider's rate limit or quota was reached (HTTP 429: {0}); try again later")]
    Limited(String),
    #[error("the server redirected the request (HTTP {0}), which is never followed; give the new place as --llm-url")]
    Redirected(u16),
    #[error("the provider answered HTTP {status}: {said}")]
    Status { status: u16, said: String },
    #[error("the server's reply is not one of this provider's; check the provider and --llm-url")]
    Foreign,
    #[error("the model refused to review this text; read it yourself, or try another model")]
    Refused,
    #[error("the model's answer was cut short ({0}); try another model, or one with a longer context")]
    Truncated(String),
    #[error("the model's answer is longer than {} KiB; try another model", .0 >> 10)]
    LongAnswer(usize),
    #[error("the model's answer is not the JSON that was asked for; use a model that supports structured output")]
    Unstructured,
    #[error("there is more than {} MiB of text to review, so none was sent", .0 >> 20)]
    TooMuch(usize),
    #[error("nothing was sent, because the secrets in the text could not be masked")]
    Unmasked,
}
