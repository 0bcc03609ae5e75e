//! A rule as SARIF describes it.

use assay_model::{Confidence, Finding, Kind, RuleSpec, Severity};
use serde_json::{Value, json};

use super::message;
use crate::markdown::inline::prose;
use crate::rules::paragraphs;
use crate::words::{self, document};

pub(super) const GATE: &str = "gate/failed";
/// GitHub keeps no more.
const MOST_TAGS: usize = 10;

/// GitHub takes a severity from the rule and not from the result, so it is that of the rule's `worst` finding.
/// A rule that the host makes has no `spec`.
pub(super) fn describe(worst: &Finding, spec: Option<&RuleSpec>) -> Value {
    let title = if worst.title.is_empty() { &*worst.rule } else { &*worst.title };
    let mut about: Vec<String> =
        spec.into_iter().flat_map(|spec| paragraphs(spec.page(crate::Language::current().code()))).collect();
    if about.is_empty() {
        about.push(title.to_owned());
    }
    let markdown: Vec<String> = about.iter().map(|paragraph| prose(paragraph)).collect();
    let is_security = worst.kind >= Kind::Weakness;

    let own = is_security.then_some("security").into_iter().chain([worst.kind.as_str()]).map(str::to_owned);
    let declared = worst
        .aliases
        .iter()
        .chain(spec.into_iter().flat_map(|spec| &spec.tags))
        .map(|tag| tag.strip_prefix("CWE-").map_or(tag.clone(), |number| format!("external/cwe/cwe-{number}")));
    let mut tags: Vec<String> = Vec::new();
    for tag in own.chain(declared) {
        if tags.len() < MOST_TAGS && !tags.contains(&tag) {
            tags.push(tag);
        }
    }
    let mut properties = json!({ "tags": tags, "precision": worst.confidence });
    if is_security {
        properties["security-severity"] = security_severity(worst.severity).into();
    } else {
        properties["problem.severity"] = level(worst).replace("note", "recommendation").into();
    }
    json!({
        "id": worst.rule,
        "shortDescription": message(title),
        "fullDescription": message(&about[0]),
        "help": {
            "text": super::plain(&format!("{} {}: {}", about.join(" "), words::RULE_FIX, worst.fix)),
            "markdown": super::braces(&format!("{}\n\n**{}:** {}", markdown.join("\n\n"), words::RULE_FIX, prose(&worst.fix))),
        },
        "defaultConfiguration": { "level": level(worst) },
        "properties": properties,
    })
}

pub(super) fn describe_gate() -> Value {
    json!({
        "id": GATE,
        "shortDescription": message(document::GATE_TITLE.get()),
        "fullDescription": message(document::GATE_HELP.get()),
        "help": message(document::GATE_HELP.get()),
        "defaultConfiguration": { "level": "error" },
        "properties": { "tags": ["gate"], "precision": Confidence::High, "problem.severity": "error" },
    })
}

/// As the verdicts have it: what blocks, what warns, and the rest.
pub(super) fn level(finding: &Finding) -> &'static str {
    if finding.blocks {
        "error"
    } else if finding.decides() && finding.kind > Kind::Hygiene && finding.severity >= Severity::Medium {
        "warning"
    } else {
        "note"
    }
}

/// Within GitHub's band of the same name.
fn security_severity(severity: Severity) -> &'static str {
    match severity {
        Severity::Critical => "9.5",
        Severity::High => "8.0",
        Severity::Medium => "5.5",
        Severity::Low => "2.0",
        Severity::Info => "0.1",
    }
}
