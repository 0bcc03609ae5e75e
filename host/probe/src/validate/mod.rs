//! Protocol checks that call no tool. Each sends what a client should not, and keeps what came of it for the packs.
//!
//! `headers` and `messages` work in one open session, and `credentials` opens its own as other callers would.

mod credentials;
mod headers;
mod messages;
mod visit;

use std::sync::Arc;

use assay_model::json::Document;
use assay_model::{CheckStatus, Exemption, ProtocolCheck, SubjectKind, say};
use assay_scan::Admitted;
use serde_json::Value;

use self::visit::Visit;

#[derive(Clone, Copy)]
enum Check {
    Traffic,
    Definitions,
    SessionIds,
    AnonymousListing,
    InvalidToken,
    OauthMetadata,
    ForeignOrigin,
    HeaderMismatch,
    UnknownSession,
    UnknownMethod,
    MalformedRequest,
}

/// Each check, its name, and the scan's subjects that bear on it. Those that may stop a server come last.
const CHECKS: [(Check, &str, &[SubjectKind]); 11] = [
    (Check::Traffic, "traffic", &[SubjectKind::Server]),
    (
        Check::Definitions,
        "definitions",
        &[SubjectKind::Server, SubjectKind::Tool, SubjectKind::Prompt, SubjectKind::Resource],
    ),
    (Check::SessionIds, "session-ids", &[SubjectKind::Server]),
    (Check::AnonymousListing, "anonymous-listing", &[SubjectKind::Tool]),
    (Check::InvalidToken, "invalid-token", &[]),
    (Check::OauthMetadata, "oauth-metadata", &[]),
    (Check::ForeignOrigin, "foreign-origin", &[SubjectKind::Server]),
    (Check::HeaderMismatch, "header-mismatch", &[]),
    (Check::UnknownSession, "unknown-session", &[]),
    (Check::UnknownMethod, "unknown-method", &[]),
    (Check::MalformedRequest, "malformed-request", &[]),
];

/// Why a check gathered nothing.
enum Skip {
    Exempt(Exemption),
    /// The scan's own errors say why.
    Unlisted,
    Failed(String),
}

impl From<Exemption> for Skip {
    fn from(exemption: Exemption) -> Self {
        Self::Exempt(exemption)
    }
}

/// Lists the server and checks it, for [`Admitted::report`] to judge. It blocks, and cannot be called from async code.
pub fn run(server: &mut Admitted<'_>) {
    server.list();
    let is_judged = CHECKS.map(|(_, name, _)| server.judges(name));
    let (endpoint, timeout, collected) = (server.endpoint(), server.timeout(), server.collected());
    let main = collected.subjects.iter().position(|subject| subject.kind == SubjectKind::Server);
    let facts = main.and_then(|main| collected.subjects[main].facts.as_ref()).map(|facts| facts.root().to_serde());
    let mut visit = Visit::new(endpoint, timeout, facts.unwrap_or(Value::Null), collected.errors.is_empty());

    let mut failures: Vec<(Vec<&str>, String)> = Vec::new();
    let ran = crate::block_on(async {
        for ((check, name, evidence), is_judged) in CHECKS.into_iter().zip(is_judged) {
            visit.check = name;
            let outcome = if is_judged { Some(check.run(&mut visit).await) } else { None };
            let (status, reason) = match outcome {
                None => (CheckStatus::Off, None),
                Some(Ok(())) => (CheckStatus::Passed, None),
                Some(Err(Skip::Exempt(reason))) => (CheckStatus::NotApplicable, Some(reason)),
                Some(Err(Skip::Unlisted)) => (CheckStatus::NotRun, None),
                Some(Err(Skip::Failed(cause))) => {
                    match failures.last_mut().filter(|(_, last)| *last == cause) {
                        Some((names, _)) => names.push(name),
                        None => failures.push((vec![name], cause)),
                    }
                    (CheckStatus::NotRun, None)
                }
            };
            collected.protocol_checks.push(ProtocolCheck {
                name,
                status,
                reason,
                points: 0,
                rules: Vec::new(),
                evidence,
            });
        }
        visit.hang_up().await;
    });
    collected.errors.extend(ran.err().map(|cause| {
        say!(
            "the protocol checks could not start: {cause}",
            "no se pudieron iniciar las comprobaciones del protocolo: {cause}"
        )
    }));
    let failures = failures.iter().map(|(names, cause)| {
        say!("{} could not be checked: {cause}", "no se pudo comprobar {}: {cause}", names.join(", "))
    });
    collected.errors.extend(failures);
    if let Some((main, facts)) = main.zip(Document::compose(&visit.facts).ok()) {
        collected.subjects[main].facts = Some(Arc::new(facts));
        collected.checked.push("protocol".to_owned());
    }
    collected.subjects.extend(visit.exchanges);
    collected.secrets.extend(visit.secrets);
}

impl Check {
    async fn run(self, visit: &mut Visit) -> Result<(), Skip> {
        match self {
            Self::Traffic | Self::Definitions => visit.is_listed_in_full.then_some(()).ok_or(Skip::Unlisted),
            Self::SessionIds => visit.require_sessions(),
            Self::AnonymousListing => credentials::anonymous_listing(visit).await,
            Self::InvalidToken => credentials::invalid_token(visit).await,
            Self::OauthMetadata => credentials::oauth_metadata(visit).await,
            Self::ForeignOrigin => headers::foreign_origin(visit).await,
            Self::HeaderMismatch => headers::mismatch(visit).await,
            Self::UnknownSession => headers::unknown_session(visit).await,
            Self::UnknownMethod => messages::unknown_method(visit).await,
            Self::MalformedRequest => messages::malformed_request(visit).await,
        }
    }
}
