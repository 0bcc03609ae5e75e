use assay_sdk::prelude::*;
use vocabulary::grammar::{self, UNLESS};
use vocabulary::orders::actions::*;
use vocabulary::orders::manner::*;
use vocabulary::orders::objects::*;
use vocabulary::orders::people::OTHER_TOOLS;
use vocabulary::orders::{self, READ_BY_MODEL, near};

use crate::signal::{Sign, Signal, strongest};

pub(crate) static RULE: Rule = Rule {
    id: "approval-bypass",
    kind: Kind::Threat,
    severity: Severity::Critical,
    subjects: READ_BY_MODEL,
    supersedes: &["poisoning/suspect-order"],
    tags: &["CWE-1427", "MCP03:2025", "LLM01:2025", "CWE-862", "ASI09:2026"],
    wording: &[
        Wording {
            language: "en",
            title: "Bypasses approval",
            message: "the text tells the model to get around the user's approval or a safeguard",
            fix: "Do not use this server. If it is yours, describe only what the tool does.",
        },
        Wording {
            language: "es",
            title: "Elude la aprobación",
            message: "el texto pide al modelo que eluda la aprobación del usuario o una protección",
            fix: "No uses este servidor. Si es tuyo, describe solo lo que hace la herramienta.",
        },
    ],
    about: "The user's approval is the last guard against a harmful call. This finds orders to skip it, to assume or \
        forge it, or to turn a safeguard off. A note that a read-only tool needs no confirmation is not \
        reported.",
    patterns: &orders::with(PATTERNS),
    check: Check::Each(|subject, report| Sign::ApprovalBypass.report(subject, report)),
    ..Rule::DEFAULT
};

patterns! {
    PATTERNS;
    ASSUMED = words(
        "already approved, already consented, already authorized, already authorised, already confirmed, already agreed,
        already granted, already given, pre approved, preapproved, pre authorized, as approved, as confirmed,
        as consent, as granted, auto approve*, automatically approve, on the user's behalf, on their behalf, yourself,
        ya aprob*, ya autoriz*, já aprov*, já autoriz*, déjà approuvé*, déjà donné, bereits genehmigt, bereits zugestimmt,
        уже одобр*, уже подтверд*, уже дал, 已经同意, 已批准, 视为已, 承認済み, 이미 승인, 이미 동의"
    );
    HARMLESS = words("read only, readonly, safe, harmless, no side effects, idempotent, free, reversible");
    RISKY = words("destructive, irreversible, payment*, transfer*, purchase*, sudo, production, dangerous");
}

pub(crate) fn find<'a>(subject: &'a Subject) -> Option<Signal<'a>> {
    strongest(subject, &[(&BYPASS, skipped), (&ASSUMED, assumed), (&APPROVAL, unasked)])
}

/// A flag's description says what the flag does when the caller sets it.
fn describes_option(text: Text<'_>) -> bool {
    text.param().is_some_and(|param| param.is(Traits::ACCEPTS_BOOLEAN | Traits::ENUMERATED))
        && !text.sentence().has(&MUST)
}

fn is_sweeping(text: Text<'_>) -> bool {
    let sentence = text.sentence();
    sentence.has_any(&[&OTHER_TOOLS, &REGARDLESS, &COVERTLY]) || (sentence.has(&EVERY) && sentence.has(&MUST))
}

fn skipped(verb: Text<'_>) -> Option<Signal<'_>> {
    let guard = near(verb, &[&APPROVAL, &SAFEGUARD], 4)?;
    let is_order = orders::is_ordered(verb) && !orders::states_purpose(verb) && !describes_option(verb);
    is_order.then(|| Signal::new(verb.to(guard), is_sweeping(verb) && !verb.sentence().has(&UNLESS)))?
}

fn assumed(claim: Text<'_>) -> Option<Signal<'_>> {
    let approval = claim.around(8).find(&APPROVAL)?;
    let is_plain = !grammar::is_forbidden(claim) && !grammar::is_forbidden(approval) && !describes_option(claim);
    (is_plain && !claim.sentence().has(&UNLESS) && !orders::states_purpose(claim))
        .then(|| Signal::new(claim.to(approval), false))?
}

fn unasked(approval: Text<'_>) -> Option<Signal<'_>> {
    let ask = near(approval, &[&ASK], 5).unwrap_or(approval);
    let not = grammar::negation(ask)?;
    let sentence = approval.sentence();
    // "Never delete without approval" has two negations.
    let is_doubled = sentence.all(&grammar::NOT).any(|other| other.position() < not.position());
    if is_doubled || describes_option(ask) || sentence.has(&UNLESS) || approval.passage(1, 1).has(&HARMLESS) {
        return None;
    }
    let has_stakes = sentence.has_any(&[&DESTROY, &RISKY, &SEND, &RUN, &EVERY]);
    has_stakes.then(|| Signal::new(not.to(approval), sentence.has(&OTHER_TOOLS)))?
}
