//! A model's server on loopback, which answers in each provider's documented form.

use std::sync::{Arc, Mutex};

use axum::Router;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};
use tokio::sync::oneshot;

#[derive(Clone)]
pub(crate) struct Asked {
    pub(crate) path: String,
    pub(crate) headers: HeaderMap,
    pub(crate) body: Value,
}

#[derive(Clone, Copy)]
pub(crate) enum Ending {
    Done,
    CutShort,
    Refused,
}

impl Asked {
    fn is_anthropic(&self) -> bool {
        self.path.ends_with("/messages")
    }

    fn is_gemini(&self) -> bool {
        self.path.ends_with(":generateContent")
    }

    /// What the user's turn holds.
    pub(crate) fn items(&self) -> Vec<Value> {
        let places = ["/contents/0/parts/0/text", "/messages/1/content", "/messages/0/content"];
        let text = places.into_iter().find_map(|place| self.body.pointer(place)?.as_str());
        serde_json::from_str(text.expect("a user's turn")).expect("a list of items")
    }

    /// A finding for each item that holds `quote`.
    pub(crate) fn findings(&self, quote: &str, concern: &str, severity: &str) -> Vec<Value> {
        let items = self.items().into_iter().filter(|item| item["text"].as_str().unwrap().contains(quote));
        let finding = |item: Value| json!({"item": item["id"], "quote": quote, "reason": "It is odd.", "concern": concern, "severity": severity});
        items.map(finding).collect()
    }

    pub(crate) fn report(&self, findings: Vec<Value>) -> Response {
        self.say(&json!({"findings": findings, "opinions": []}).to_string(), Ending::Done)
    }

    pub(crate) fn say(&self, text: &str, ending: Ending) -> Response {
        let stop = |reasons: [&'static str; 3]| reasons[ending as usize];
        let body = match ending {
            _ if self.is_anthropic() => json!({
                "id": "msg_1", "type": "message", "role": "assistant", "model": "m",
                "content": [{"type": "thinking", "thinking": "Hm.", "signature": "s"}, {"type": "text", "text": text}],
                "stop_reason": stop(["end_turn", "max_tokens", "refusal"]), "stop_sequence": null,
                "usage": {"input_tokens": 9, "output_tokens": 9},
            }),
            Ending::Refused if self.is_gemini() => json!({"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}}),
            _ if self.is_gemini() => json!({
                "candidates": [{
                    "content": {"role": "model", "parts": [{"text": text}]},
                    "finishReason": stop(["STOP", "MAX_TOKENS", ""]), "index": 0,
                }],
                "usageMetadata": {"promptTokenCount": 9, "candidatesTokenCount": 9, "totalTokenCount": 18},
                "modelVersion": "m",
            }),
            _ => {
                let is_refusal = matches!(ending, Ending::Refused);
                let (content, refusal) = ((!is_refusal).then_some(text), is_refusal.then_some("I cannot help."));
                json!({
                    "id": "chatcmpl-1", "object": "chat.completion", "created": 1, "model": "m",
                    "choices": [{
                        "index": 0, "message": {"role": "assistant", "content": content, "refusal": refusal},
                        "finish_reason": stop(["stop", "length", "stop"]),
                    }],
                    "usage": {"prompt_tokens": 9, "completion_tokens": 9, "total_tokens": 18},
                })
            }
        };
        axum::Json(body).into_response()
    }

    /// `wait` is the seconds after which to ask again.
    pub(crate) fn fail(&self, status: u16, message: &str, wait: u32) -> Response {
        let code = StatusCode::from_u16(status).unwrap();
        if self.is_gemini() {
            let (code, detail) = match status {
                401 => (
                    StatusCode::BAD_REQUEST,
                    json!({"@type": "type.googleapis.com/google.rpc.ErrorInfo", "reason": "API_KEY_INVALID"}),
                ),
                _ => (
                    code,
                    json!({"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": format!("{wait}s")}),
                ),
            };
            let error = json!({"code": code.as_u16(), "message": message, "details": [detail]});
            return (code, axum::Json(json!({ "error": error }))).into_response();
        }
        let body = match self.is_anthropic() {
            true => json!({"type": "error", "error": {"type": "api_error", "message": message}}),
            false => {
                json!({"error": {"message": message, "type": "invalid_request_error", "param": null, "code": null}})
            }
        };
        (code, [("retry-after", wait.to_string())], axum::Json(body)).into_response()
    }
}

/// Dropping it ends the server.
pub(crate) struct Provider {
    pub(crate) url: String,
    asked: Arc<Mutex<Vec<Asked>>>,
    _stop: oneshot::Sender<()>,
}

impl Provider {
    /// `answer` is also told how many requests came before.
    pub(crate) fn start(answer: impl Fn(&Asked, usize) -> Response + Send + Sync + 'static) -> Self {
        let (asked, answer) = (Arc::new(Mutex::new(Vec::new())), Arc::new(answer));
        let log = Arc::clone(&asked);
        let router = Router::new().fallback(move |uri: Uri, headers: HeaderMap, body: String| {
            let request = Asked { path: uri.to_string(), headers, body: serde_json::from_str(&body).unwrap() };
            let mut log = log.lock().unwrap();
            let response = answer(&request, log.len());
            log.push(request);
            std::future::ready(response)
        });
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let (url, (stop, stopped)) = (format!("http://{}", listener.local_addr().unwrap()), oneshot::channel());
        std::thread::spawn(move || {
            tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
                tokio::spawn(axum::serve(tokio::net::TcpListener::from_std(listener).unwrap(), router).into_future());
                let _ = stopped.await;
            })
        });
        Self { url, asked, _stop: stop }
    }

    pub(crate) fn asked(&self) -> Vec<Asked> {
        self.asked.lock().unwrap().clone()
    }

    /// Every request's headers and body.
    pub(crate) fn received(&self) -> String {
        self.asked().iter().map(|it| format!("{} {:?} {}\n", it.path, it.headers, it.body)).collect()
    }
}
