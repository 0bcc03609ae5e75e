//! What came of one request.

use std::time::Duration;

use assay_client::{Error, Reply};
use assay_model::json::Value;

#[derive(Clone, Debug)]
pub struct Answer {
    /// Its text is hostile, and may hold secrets.
    pub reply: Result<Reply, Error>,
    pub elapsed: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Outcome {
    Result,
    /// A JSON-RPC error, with any HTTP status.
    Error,
    /// An HTTP response that holds no message.
    Status,
    Silence,
    /// The process ended, or the connection broke.
    Crash,
}

impl Outcome {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Result => "result",
            Self::Error => "error",
            Self::Status => "status",
            Self::Silence => "silence",
            Self::Crash => "crash",
        }
    }
}

impl Answer {
    pub fn outcome(&self) -> Outcome {
        match &self.reply {
            Ok(_) => Outcome::Result,
            Err(error) if error.refusal().is_some() => Outcome::Error,
            Err(Error::Timeout { .. }) => Outcome::Silence,
            Err(Error::Ended { .. } | Error::Network(_) | Error::Interrupted) => Outcome::Crash,
            Err(_) => Outcome::Status,
        }
    }

    /// The result's or the error's whole message, as it was sent.
    pub fn written(&self) -> Option<&str> {
        match &self.reply {
            Ok(reply) => Some(reply.message().source()),
            Err(error) => error.refusal().map(|refusal| &*refusal.written),
        }
    }

    /// Only a status that is no success.
    pub fn http_status(&self) -> Option<u16> {
        match &self.reply {
            Err(Error::Status { status, .. }) => Some(status.as_u16()),
            _ => None,
        }
    }

    pub fn is_tool_error(&self) -> bool {
        self.reply.as_ref().is_ok_and(|reply| reply.result().get("isError").and_then(Value::as_bool) == Some(true))
    }

    pub fn is_success(&self) -> bool {
        self.reply.is_ok() && !self.is_tool_error()
    }
}
