//! The report of a run. Its JSON is mcp-verdict's, with the keys in alphabetical order.

use std::time::Duration;

use assay_client::Denial;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::{Check, Expected};

const SCHEMA_VERSION: &str = "1";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Status {
    Pass,
    /// The server answered, and not as expected.
    Fail,
    /// There was no answer to judge.
    Error,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Code {
    OutcomeMismatch,
    ToolError,
    Timeout,
    InitializationFailure,
    TransportDisconnect,
    AuthenticationFailure,
    AuthorizationFailure,
    HttpStatusMismatch,
}

#[derive(Clone, Debug, Serialize)]
pub struct CheckResult {
    pub actual: Option<&'static str>,
    pub actual_http_status: Option<u16>,
    pub diagnostic_code: Option<Code>,
    pub expected: Expected,
    pub expected_http_status: Option<u16>,
    /// Masked, and not escaped.
    pub message: String,
    pub name: String,
    pub status: Status,
    #[serde(skip)]
    pub elapsed: Duration,
    #[serde(skip)]
    pub(super) denial: Option<Denial>,
}

#[derive(Clone, Debug, Default)]
pub struct Results(pub Vec<CheckResult>);

impl Status {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Pass => "PASS",
            Self::Fail => "FAIL",
            Self::Error => "ERROR",
        }
    }
}

impl Code {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::OutcomeMismatch => "outcome_mismatch",
            Self::ToolError => "tool_error",
            Self::Timeout => "timeout",
            Self::InitializationFailure => "initialization_failure",
            Self::TransportDisconnect => "transport_disconnect",
            Self::AuthenticationFailure => "authentication_failure",
            Self::AuthorizationFailure => "authorization_failure",
            Self::HttpStatusMismatch => "http_status_mismatch",
        }
    }
}

impl Serialize for Code {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl CheckResult {
    pub(super) fn new(check: &Check, status: Status, diagnostic_code: Option<Code>, message: String) -> Self {
        Self {
            actual: None,
            actual_http_status: None,
            diagnostic_code,
            expected: check.expected,
            expected_http_status: check.expected_http_status,
            message,
            name: check.name.clone(),
            status,
            elapsed: Duration::ZERO,
            denial: None,
        }
    }

    pub fn not_started(check: &Check, cause: String) -> Self {
        Self::new(check, Status::Error, Some(Code::InitializationFailure), cause)
    }
}

impl Results {
    pub fn count(&self, status: Status) -> usize {
        self.0.iter().filter(|result| result.status == status).count()
    }

    pub fn document(&self) -> Value {
        let [passed, failed, errored] = [Status::Pass, Status::Fail, Status::Error].map(|status| self.count(status));
        let summary = json!({"errored": errored, "failed": failed, "passed": passed});
        json!({"checks": self.0, "schema_version": SCHEMA_VERSION, "summary": summary})
    }
}

/// For a run that has no results to give.
pub fn failure_document(code: &str, message: &str) -> Value {
    json!({"error": {"code": code, "message": message}, "schema_version": SCHEMA_VERSION})
}
