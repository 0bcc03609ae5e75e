//! The protocol checks of `mcp-assay validate`.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;

use crate::SubjectKind;
use crate::grade::worded;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ProtocolCheck {
    /// The rules that judge it have the tag `check:NAME`.
    pub name: &'static str,
    pub status: CheckStatus,
    /// Present when the check does not apply.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<Exemption>,
    /// What it cost the protocol score. A target's points add up to 100 minus that score.
    #[schemars(range(max = 100))]
    pub points: u8,
    /// The rules that it failed, worst first.
    pub rules: Vec<Arc<str>>,
    /// The kinds of subject on which a finding counts, besides the check's own exchanges.
    #[serde(skip)]
    pub evidence: &'static [SubjectKind],
}

worded! {
    CheckStatus {
        Passed = "passed",
        Failed = "failed",
        NotApplicable = "not_applicable",
        /// The target's errors say why.
        NotRun = "not_run",
        /// Nothing was found, but a rule that judges it is switched off.
        Off = "off",
    }
}

worded! {
    /// Why a check does not apply.
    Exemption {
        NoHttp = "no_http",
        /// The server speaks no revision from 2026-07-28 on.
        Legacy = "legacy",
        NoSessions = "no_sessions",
        /// None were given for the server.
        NoCredentials = "no_credentials",
        /// No bearer token was given, and the server asks for none.
        NoToken = "no_token",
        NoOauth = "no_oauth",
    }
}
