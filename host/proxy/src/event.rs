//! What the proxy did with a message. All text in it is masked and redacted, and none of it is escaped.

use std::sync::Arc;
use std::time::Duration;

use assay_model::{Kind, Severity};
use serde::Serialize;

/// It is called on the path of every message, so it must not wait.
pub trait Sink: Send + Sync {
    /// An error closes the gate: the message is refused.
    fn record(&self, event: &Event) -> Result<(), String>;
}

#[derive(Clone, Debug, Serialize)]
pub struct Event {
    pub time: jiff::Timestamp,
    /// Never a token itself.
    pub client: Arc<str>,
    pub sender: Sender,
    /// For a reply, that of its request. Empty when the frame could not be read.
    pub method: Arc<str>,
    /// The tool that was called, or the definition that was withheld.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<Arc<str>>,
    pub bytes: usize,
    /// For a reply, the time since its request.
    #[serde(rename = "elapsed_ms", serialize_with = "milliseconds", skip_serializing_if = "Option::is_none")]
    pub elapsed: Option<Duration>,
    pub action: Action,
    /// False under `--monitor`, where the action is only what would have been done.
    pub enforced: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<Flag>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Sender {
    Client,
    Server,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Passed,
    /// It passed with parts replaced, as the user asked.
    Rewritten,
    /// A definition or the server's instructions were taken out of it.
    Withheld,
    Refused,
}

/// A finding of a pack, or a reason of the proxy's own.
#[derive(Clone, Debug, Serialize)]
pub struct Flag {
    pub rule: Arc<str>,
    pub title: Arc<str>,
    pub kind: Kind,
    pub severity: Severity,
    pub blocks: bool,
    /// CWE and OWASP ids.
    pub tags: Arc<[String]>,
    pub message: String,
    pub fix: Arc<str>,
    pub pointer: String,
    pub evidence: String,
}

fn milliseconds<S: serde::Serializer>(elapsed: &Option<Duration>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_f64(elapsed.unwrap_or_default().as_micros() as f64 / 1e3)
}

#[cfg(test)]
impl Event {
    /// A call of `tool` that passed.
    pub(crate) fn sample(tool: &str) -> Self {
        Self {
            time: jiff::Timestamp::now(),
            client: "stdio".into(),
            sender: Sender::Client,
            method: "tools/call".into(),
            name: Some(tool.into()),
            bytes: 100,
            elapsed: None,
            action: Action::Passed,
            enforced: true,
            findings: Vec::new(),
        }
    }
}
