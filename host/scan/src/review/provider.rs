//! Which model is asked, where, and with which key.

use std::time::Duration;

use assay_model::Phrase;
use assay_registry::net;
use url::Url;

use super::LlmError;

/// The key for a server that `--llm-url` names. A provider's own variable never goes there.
pub(super) const OWN_KEY: &str = "MCP_ASSAY_LLM_KEY";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Provider {
    Anthropic,
    OpenAi,
    Gemini,
    Ollama,
    Compatible,
}

impl Provider {
    const ALL: [(&str, Self); 5] = [
        ("anthropic", Self::Anthropic),
        ("openai", Self::OpenAi),
        ("gemini", Self::Gemini),
        ("ollama", Self::Ollama),
        ("compatible", Self::Compatible),
    ];

    fn home(self) -> Option<&'static str> {
        match self {
            Self::Anthropic => Some("https://api.anthropic.com/v1/"),
            Self::OpenAi => Some("https://api.openai.com/v1/"),
            Self::Gemini => Some("https://generativelanguage.googleapis.com/v1beta/"),
            Self::Ollama => Some("http://localhost:11434/v1/"),
            Self::Compatible => None,
        }
    }

    /// The first that is set is used.
    fn key_variables(self) -> &'static [&'static str] {
        match self {
            Self::Anthropic => &["ANTHROPIC_API_KEY"],
            Self::OpenAi => &["OPENAI_API_KEY"],
            Self::Gemini => &["GEMINI_API_KEY", "GOOGLE_API_KEY"],
            Self::Ollama | Self::Compatible => &[],
        }
    }

    /// The most text in one request.
    pub(super) fn batch_bytes(self) -> usize {
        match self {
            // It cuts a prompt to its context in silence, and that is 4,096 tokens unless the user has raised it.
            Self::Ollama => 3 << 10,
            _ => 16 << 10,
        }
    }

    /// Thinking counts towards it.
    pub(super) fn answer_tokens(self) -> u32 {
        if self.key_variables().is_empty() { 4_096 } else { 16_384 }
    }
}

/// A model to ask. It has no `Debug`, since it holds a key.
#[derive(Clone)]
pub struct Llm {
    pub(super) provider: Provider,
    /// `PROVIDER:MODEL`.
    pub(super) label: String,
    pub(super) model: String,
    /// Its path ends in a slash.
    pub(super) url: Url,
    pub(super) key: Option<String>,
    /// Where the key was read, or would have been.
    pub(super) key_variable: &'static str,
    /// For each attempt at a request.
    pub timeout: Duration,
}

impl Llm {
    /// `name` is `PROVIDER:MODEL`. The key is read from the environment. Nothing is contacted.
    pub fn new(name: &str, url: Option<&str>) -> Result<Self, LlmError> {
        Self::with_variables(name, url, |variable| std::env::var(variable).ok())
    }

    pub(super) fn with_variables(
        name: &str,
        url: Option<&str>,
        read: impl Fn(&str) -> Option<String>,
    ) -> Result<Self, LlmError> {
        let (prefix, model) = name.trim().split_once(':').ok_or(LlmError::Name)?;
        let known = Provider::ALL.into_iter().find(|(known, _)| known.eq_ignore_ascii_case(prefix));
        let (prefix, provider) = known.ok_or(LlmError::Name)?;
        // Gemini's goes into the path of a URL.
        let (model, signs) = match provider {
            Provider::Gemini => (model.trim_start_matches("models/"), "-._"),
            _ => (model, "-._:/@+~="),
        };
        if model.is_empty() || !model.chars().all(|it| it.is_ascii_alphanumeric() || signs.contains(it)) {
            return Err(LlmError::Name);
        }

        let url = base(url.or(provider.home()).ok_or(LlmError::NeedsUrl)?, provider)?;
        let is_home = provider.home().and_then(|it| Url::parse(it).ok()).is_some_and(|it| it.origin() == url.origin());
        let needs_key = is_home && !provider.key_variables().is_empty();
        let variables = if needs_key { provider.key_variables() } else { &[OWN_KEY] };
        let found = variables.iter().find_map(|variable| {
            Some((*variable, Some(read(variable)?.trim().to_owned()).filter(|key| !key.is_empty())?))
        });
        let (key_variable, key) = match found {
            Some((variable, key)) if key.bytes().all(|byte| byte.is_ascii_graphic()) => (variable, Some(key)),
            Some((variable, _)) => return Err(LlmError::MalformedKey(variable)),
            None if needs_key => return Err(LlmError::NoKey(variables[0])),
            None => (OWN_KEY, None),
        };
        let (label, model, timeout) = (format!("{prefix}:{model}"), model.to_owned(), Duration::from_secs(120));
        Ok(Self { provider, label, model, url, key, key_variable, timeout })
    }

    /// Whether its server turns a schema into a grammar, with bounds on lengths. Some hosted ones refuse those.
    pub(super) fn takes_bounds(&self) -> bool {
        self.provider == Provider::Ollama || self.provider == Provider::Compatible && net::is_loopback(&self.url)
    }

    /// The variable that the key came from, which a guarded server should not inherit.
    pub fn key_variable(&self) -> Option<&'static str> {
        self.key.as_ref().map(|_| self.key_variable)
    }
}

fn base(text: &str, provider: Provider) -> Result<Url, LlmError> {
    let mut url = Url::parse(text).map_err(|_| LlmError::Url(Phrase("is not a URL", "no es una URL").get()))?;
    match url.scheme() {
        "https" => {}
        "http" if net::is_loopback(&url) => {}
        "http" => {
            return Err(LlmError::Url(
                Phrase(
                    "is cleartext HTTP on another machine; use https://, or a tunnel",
                    "es HTTP sin cifrar hacia otro equipo; usa https:// o un túnel",
                )
                .get(),
            ));
        }
        _ => {
            return Err(LlmError::Url(
                Phrase(
                    "must start with https://, or with http:// on this machine",
                    "debe empezar por https://, o por http:// en este equipo",
                )
                .get(),
            ));
        }
    }
    if !url.username().is_empty() || url.password().is_some() || url.query().is_some() || url.fragment().is_some() {
        return Err(LlmError::Url(
            Phrase(
                "may have no user, password, query or fragment; put a key in MCP_ASSAY_LLM_KEY",
                "no puede llevar usuario, contraseña, consulta ni fragmento; pon la clave en MCP_ASSAY_LLM_KEY",
            )
            .get(),
        ));
    }
    let path = match (url.path().trim_end_matches('/').trim_end_matches("/chat/completions"), provider) {
        ("", Provider::Gemini) => "/v1beta/".to_owned(),
        ("", _) => "/v1/".to_owned(),
        (path, _) => format!("{path}/"),
    };
    url.set_path(&path);
    Ok(url)
}
