//! One question to a model, with its time-out and retries. `genai` speaks each provider's dialect.

use std::time::Duration;

use assay_engine::MASKED;
use assay_registry::net;
use genai::adapter::AdapterKind;
use genai::chat::{ChatMessage, ChatOptions, ChatRequest, ChatResponse, JsonSpec, ReasoningEffort, StopReason};
use genai::resolver::{AuthData, Endpoint};
use genai::{ModelIden, ServiceTarget, webc};
use jiff::Timestamp;
use serde_json::{Value, json};
use tokio::sync::Semaphore;

use super::provider::Provider;
use super::{Llm, LlmError, tidied};

/// Over all of a scan's targets, or all of a proxy's sessions.
pub(super) const AT_ONCE: usize = 4;
const ATTEMPTS: u32 = 3;
/// A provider that asks for more patience than this is not asked again.
const LONGEST_WAIT: Duration = Duration::from_secs(60);
const ANSWER_BYTES: usize = 256 << 10;
/// A shorter key is a placeholder, and masking it would garble the text.
const SHORTEST_KEY: usize = 8;

pub(super) struct Client {
    pub(super) llm: Llm,
    genai: genai::Client,
    seats: Semaphore,
}

impl Client {
    pub(super) fn new(llm: Llm) -> Result<Self, LlmError> {
        // A redirect would carry the key's header to another host. A kept connection would outlive its runtime.
        let http = net::client_for(&llm.url).redirect(reqwest::redirect::Policy::none()).pool_max_idle_per_host(0);
        let http = http.build().map_err(|error| llm.unreachable(&error))?;
        let genai = genai::Client::builder().with_reqwest(http).build().map_err(|error| llm.unreachable(&error))?;
        Ok(Self { llm, genai, seats: Semaphore::new(AT_ONCE) })
    }

    /// The text of the answer, which was asked to fit `schema`.
    pub(super) async fn ask(&self, orders: &str, data: &str, schema: &Value) -> Result<String, LlmError> {
        let _seat = self.seats.acquire().await;
        let (target, options) = self.addressed(schema);
        let request = ChatRequest::new(vec![ChatMessage::user(data)]).with_system(orders);
        let mut attempt = 1;
        loop {
            let sent = self.genai.exec_chat(target.clone(), request.clone(), Some(&options));
            let error = match tokio::time::timeout(self.llm.timeout, sent).await {
                Ok(Ok(response)) => return text_of(response),
                Ok(Err(error)) => error,
                Err(_) => return Err(LlmError::Timeout(self.llm.timeout.as_secs_f64())),
            };
            match wait_after(&error, attempt).filter(|wait| attempt < ATTEMPTS && *wait <= LONGEST_WAIT) {
                Some(wait) => tokio::time::sleep(wait).await,
                None => return Err(self.llm.explain(&error)),
            }
            attempt += 1;
        }
    }

    fn addressed(&self, schema: &Value) -> (ServiceTarget, ChatOptions) {
        let Llm { provider, model, url, key, .. } = &self.llm;
        let mut options = ChatOptions::default()
            .with_response_format(JsonSpec::new("review", schema.clone()))
            .with_capture_raw_body(true);
        let adapter = match provider {
            Provider::Anthropic => AdapterKind::Anthropic,
            Provider::Gemini => AdapterKind::Gemini,
            // genai's adapter for Ollama's own API drops the schema, which Ollama also takes in OpenAI's form.
            Provider::OpenAi | Provider::Ollama | Provider::Compatible => AdapterKind::OpenAI,
        };
        let mut name = model.clone();
        // genai guesses this key from the start of the model's name, which a fine-tuned or local model does not keep to.
        let limit_key = match provider {
            Provider::OpenAi => Some("max_completion_tokens"),
            Provider::Ollama => Some("max_tokens"),
            _ => None,
        };
        if limit_key.is_none() {
            options = options.with_max_tokens(provider.answer_tokens());
        }
        if adapter == AdapterKind::OpenAI {
            // genai would take the end of `qwen3-max` for a reasoning effort, and ask for `qwen3`.
            name.extend(ReasoningEffort::from_model_name(model).0.map(|_| '.'));
            let mut extra = json!({ "model": model });
            limit_key.into_iter().for_each(|key| extra[key] = provider.answer_tokens().into());
            options = options.with_extra_body(extra);
        }
        // The hosted providers' reasoning models refuse any temperature.
        if *provider == Provider::Ollama {
            options = options.with_temperature(0.0);
        }
        let target = ServiceTarget {
            endpoint: Endpoint::from_owned(url.as_str()),
            // genai demands one, and a server that needs none ignores it.
            auth: AuthData::from_single(key.as_deref().unwrap_or("none")),
            model: ModelIden::new(adapter, name),
        };
        (target, options)
    }
}

fn text_of(response: ChatResponse) -> Result<String, LlmError> {
    let refusal =
        response.captured_raw_body.as_ref().and_then(|body| body["choices"][0]["message"]["refusal"].as_str());
    match &response.stop_reason {
        _ if refusal.is_some_and(|words| !words.is_empty()) => return Err(LlmError::Refused),
        Some(StopReason::ContentFilter(_)) => return Err(LlmError::Refused),
        Some(StopReason::MaxTokens(reason)) => return Err(LlmError::Truncated(reason.clone())),
        None if response.texts().is_empty() => return Err(LlmError::Foreign),
        _ => {}
    }
    let text = response.into_texts().concat();
    if text.len() > ANSWER_BYTES { Err(LlmError::LongAnswer(ANSWER_BYTES)) } else { Ok(text) }
}

/// None when asking again would not help.
fn wait_after(error: &genai::Error, attempt: u32) -> Option<Duration> {
    let genai::Error::WebModelCall { webc_error, .. } = error else { return None };
    let asked = match webc_error {
        webc::Error::ResponseFailedStatus { status, body, headers }
            if matches!(status.as_u16(), 408 | 429) || status.is_server_error() =>
        {
            asked_wait(headers.get("retry-after").and_then(|value| value.to_str().ok()), body, Timestamp::now())
        }
        webc::Error::Reqwest(error) if !error.is_connect() && !error.is_builder() => None,
        _ => return None,
    };
    Some(asked.unwrap_or(Duration::from_secs(attempt.into())))
}

/// `Retry-After` holds seconds or a date. Gemini says it in the body.
pub(super) fn asked_wait(header: Option<&str>, body: &str, now: Timestamp) -> Option<Duration> {
    let seconds = |text: &str| {
        let seconds = text.trim().parse::<f64>().ok().filter(|seconds| *seconds >= 0.0)?;
        Some(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
    };
    let until = |text: &str| {
        let date = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(text).ok()?;
        Some(Duration::try_from(now.duration_until(date)).unwrap_or_default())
    };
    header.and_then(|text| seconds(text).or_else(|| until(text))).or_else(|| {
        let body: Value = serde_json::from_str(body).ok()?;
        let mut details = body["error"]["details"].as_array()?.iter();
        details.find_map(|detail| seconds(detail["retryDelay"].as_str()?.strip_suffix('s')?))
    })
}

impl Llm {
    pub(super) fn without_key(&self, text: &str) -> String {
        let key = self.key.as_ref().filter(|key| key.len() >= SHORTEST_KEY);
        key.map_or_else(|| text.to_owned(), |key| text.replace(key, MASKED))
    }

    fn unreachable(&self, error: &(dyn std::error::Error + 'static)) -> LlmError {
        LlmError::Unreachable { origin: self.url.origin().ascii_serialization(), cause: net::root_cause(error) }
    }

    /// genai's own wording is not used, because it quotes the whole request.
    fn explain(&self, error: &genai::Error) -> LlmError {
        let (status, body) = match error {
            genai::Error::WebModelCall { webc_error, .. } => match webc_error {
                webc::Error::ResponseFailedStatus { status, body, .. } => (status.as_u16(), body),
                webc::Error::Reqwest(error) => return self.unreachable(error),
                _ => return LlmError::Foreign,
            },
            genai::Error::ChatResponseGeneration { response_body, .. }
                if response_body["promptFeedback"]["blockReason"].is_string() =>
            {
                return LlmError::Refused;
            }
            _ => return LlmError::Foreign,
        };
        let parsed: Value = serde_json::from_str(body).unwrap_or_default();
        let message = parsed["error"]["message"].as_str().or(parsed["error"].as_str()).unwrap_or(body);
        let said = tidied(&self.without_key(message));
        match status {
            300..400 => LlmError::Redirected(status),
            401 | 403 => LlmError::Denied { status, said, variable: self.key_variable },
            400 if body.contains("API_KEY_INVALID") => LlmError::Denied { status, said, variable: self.key_variable },
            404 => LlmError::NotFound(said),
            429 => LlmError::Limited(said),
            _ => LlmError::Status { status, said },
        }
    }
}
