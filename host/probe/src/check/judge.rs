//! Whether an answer is what a check expects. FAIL is a wrong answer, and ERROR is none.

use assay_client::Error;
use assay_model::json::{Document, Syntax, Value};
use assay_model::{Phrase, say};

use super::assertions::quote;
use super::{Check, CheckResult, Code, Expected, Status};
use crate::{Answer, Outcome};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Actual {
    Success,
    ToolError,
    /// A JSON-RPC error, an HTTP 4xx, or a raw message that was dropped.
    Rejected,
    /// Any other HTTP response.
    Other,
}

impl Actual {
    fn of(answer: &Answer) -> Option<Self> {
        let is_client_error = answer.http_status().is_some_and(|status| (400..500).contains(&status));
        match answer.outcome() {
            Outcome::Result if answer.is_tool_error() => Some(Self::ToolError),
            Outcome::Result => Some(Self::Success),
            Outcome::Error => Some(Self::Rejected),
            Outcome::Status if is_client_error => Some(Self::Rejected),
            // No assertion can be tried on an answer that was not read.
            Outcome::Status if matches!(answer.reply, Err(Error::TooLarge | Error::Malformed(_))) => None,
            Outcome::Status => Some(Self::Other),
            Outcome::Silence | Outcome::Crash => None,
        }
    }

    fn as_str(self) -> &'static str {
        match self {
            Self::Success => "success",
            Self::ToolError => "tool_error",
            Self::Rejected => "rejected",
            Self::Other => "other",
        }
    }
}

/// `was_dropped` says that a raw message got no reply, and that the server went on working.
pub(super) fn answer(check: &Check, answer: &Answer, was_dropped: bool) -> CheckResult {
    let wants_result = matches!(check.expected, Expected::Success | Expected::ToolError);
    let actual = match (Actual::of(answer), &answer.reply) {
        _ if was_dropped => Actual::Rejected,
        (Some(actual), Ok(_)) => actual,
        (Some(actual), Err(_)) if !wants_result => actual,
        (_, Err(error)) => return failure(check, error, Code::TransportDisconnect),
        (None, Ok(_)) => Actual::Success,
    };
    let is_met = match check.expected {
        Expected::Success => actual == Actual::Success,
        Expected::ToolError => actual == Actual::ToolError,
        Expected::Rejected => matches!(actual, Actual::ToolError | Actual::Rejected),
        Expected::Any => true,
    };
    let (expected, observed) = (check.expected.as_str(), actual.as_str());
    let mut message = match expected == observed {
        true => say!("Expected and observed {expected}", "Se esperaba y se observó {expected}"),
        false => say!("Expected {expected}, observed {observed}", "Se esperaba {expected} y se observó {observed}"),
    };
    message.extend(explanation(answer).filter(|_| !is_met).map(|text| format!(": {text}")));

    let refusal = answer.reply.as_ref().err().and_then(error_body);
    let body = match &answer.reply {
        Ok(reply) => Some(reply.result()),
        Err(_) => refusal.as_ref().map(|document| document.root().get("error").unwrap_or(document.root())),
    };
    let broken = check.assert.broken(body, if was_dropped { Default::default() } else { answer.elapsed });
    if !broken.is_empty() {
        message += &format!("{}{}", if is_met { Phrase(", but ", ", pero ").get() } else { "; " }, broken.join("; "));
    }
    let (status, code) = match is_met && broken.is_empty() {
        true => (Status::Pass, (actual == Actual::ToolError).then_some(Code::ToolError)),
        false => (Status::Fail, Some(Code::OutcomeMismatch)),
    };
    CheckResult { actual: Some(observed), ..CheckResult::new(check, status, code, message) }
}

fn explanation(answer: &Answer) -> Option<String> {
    match &answer.reply {
        Ok(reply) if answer.is_tool_error() => {
            reply.result().lookup("/content/0/text").and_then(Value::as_str).map(|text| quote(&text))
        }
        Ok(_) => None,
        Err(error) => Some(error.to_string()),
    }
}

/// The JSON-RPC message, or else the text of the HTTP response as one string.
fn error_body(error: &Error) -> Option<Document> {
    match (error.refusal(), error) {
        (Some(refusal), _) => Document::parse(refusal.written.to_string(), Syntax::Strict).ok(),
        (None, Error::Status { detail, .. }) => Document::compose(&detail.as_str().into()).ok(),
        _ => None,
    }
}

pub(super) fn status(check: &Check, expected: u16, actual: u16) -> CheckResult {
    let (status, code) =
        if expected == actual { (Status::Pass, None) } else { (Status::Fail, Some(Code::HttpStatusMismatch)) };
    let message = say!(
        "Expected HTTP {expected}, observed HTTP {actual}",
        "Se esperaba HTTP {expected} y se observó HTTP {actual}"
    );
    CheckResult { actual_http_status: Some(actual), ..CheckResult::new(check, status, code, message) }
}

pub(super) fn failure(check: &Check, error: &Error, otherwise: Code) -> CheckResult {
    let code = match error {
        Error::Timeout { .. } => Code::Timeout,
        Error::Status { status, .. } if status.as_u16() == 401 => Code::AuthenticationFailure,
        Error::Status { status, .. } if status.as_u16() == 403 => Code::AuthorizationFailure,
        _ => otherwise,
    };
    CheckResult {
        denial: error.denial().cloned(),
        ..CheckResult::new(check, Status::Error, Some(code), error.to_string())
    }
}
