//! What goes back to the agent: little, and with every word that came from a target defused.

use assay_model::{Finding, Kind, Report, Severity, Target, Verdict};
use assay_report::defused::{self, Quoted};
use schemars::JsonSchema;
use serde::Serialize;

const TARGETS: usize = 20;
const FINDINGS: usize = 10;
const ERRORS: usize = 3;

#[derive(Serialize, JsonSchema)]
pub(super) struct Summary {
    pub(super) verdict: Verdict,
    /// False when something could not be checked, so that the verdict is no approval.
    pub(super) complete: bool,
    /// The worst first.
    targets: Vec<TargetSummary>,
    /// How many further targets are left out.
    #[serde(skip_serializing_if = "is_zero", default)]
    more_targets: usize,
    /// Why the scan is incomplete.
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    errors: Vec<Quoted>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct TargetSummary {
    name: String,
    verdict: Verdict,
    /// From 0 to 100, for safety.
    score: Option<u8>,
    /// From 0 to 100, for how well the definitions are written.
    quality_score: Option<u8>,
    /// From 0 to 100, for keeping to the protocol.
    #[serde(skip_serializing_if = "Option::is_none", default)]
    protocol_score: Option<u8>,
    tools: usize,
    /// With `launch` alone, the tools were not checked.
    checked: Vec<String>,
    /// The worst first, one for each rule.
    findings: Vec<FindingSummary>,
    /// How many further rules have findings.
    #[serde(skip_serializing_if = "is_zero", default)]
    more_findings: usize,
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    errors: Vec<Quoted>,
}

#[derive(Serialize, JsonSchema)]
struct FindingSummary {
    rule: String,
    kind: Kind,
    severity: Severity,
    title: String,
    /// How many times the rule fired. The rest is about the first.
    count: usize,
    subject: String,
    #[serde(skip_serializing_if = "Option::is_none", default)]
    at: Option<String>,
    /// For a threat or a weakness.
    #[serde(skip_serializing_if = "Option::is_none", default)]
    evidence: Option<Quoted>,
    #[serde(skip_serializing_if = "Option::is_none", default)]
    fix: Option<String>,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

pub(super) use defused::name;

impl Summary {
    pub(super) fn of(report: &Report, is_wanted: impl Fn(&Finding) -> bool) -> Self {
        let mut targets: Vec<&Target> = report.targets.iter().collect();
        targets.sort_by_key(|target| std::cmp::Reverse(target.verdict));
        Self {
            verdict: report.verdict,
            complete: report.complete,
            more_targets: targets.len().saturating_sub(TARGETS),
            targets: targets.into_iter().take(TARGETS).map(|target| TargetSummary::of(target, &is_wanted)).collect(),
            errors: errors(&report.errors),
        }
    }
}

impl TargetSummary {
    fn of(target: &Target, is_wanted: impl Fn(&Finding) -> bool) -> Self {
        let mut by_rule: Vec<(&Finding, usize)> = Vec::new();
        for finding in target.findings.iter().filter(|finding| finding.decides() && is_wanted(finding)) {
            match by_rule.iter_mut().find(|(first, _)| first.rule == finding.rule) {
                Some((_, count)) => *count += 1,
                None => by_rule.push((finding, 1)),
            }
        }
        Self {
            name: name(&target.name),
            verdict: target.verdict,
            score: target.score,
            quality_score: target.quality_score,
            protocol_score: target.protocol_score,
            tools: target.counts.tools,
            checked: target.checked.clone(),
            more_findings: by_rule.len().saturating_sub(FINDINGS),
            findings: by_rule.into_iter().take(FINDINGS).map(FindingSummary::of).collect(),
            errors: errors(&target.errors),
        }
    }
}

impl FindingSummary {
    /// A finding's message is left out, since it may quote the target.
    fn of((finding, count): (&Finding, usize)) -> Self {
        let evidence = &finding.excerpt.evidence;
        let file = |path: &str| name(path.rsplit(['/', '\\']).next().unwrap_or_default());
        Self {
            rule: finding.rule.to_string(),
            kind: finding.kind,
            severity: finding.severity,
            title: finding.title.to_string(),
            count,
            subject: name(&finding.subject.name),
            at: finding.location.as_ref().map(|place| format!("{}:{}", file(&place.file), place.line)),
            evidence: (finding.kind >= Kind::Weakness && !evidence.is_empty()).then(|| Quoted::new(evidence, 120)),
            fix: (finding.kind != Kind::Capability).then(|| finding.fix.to_string()),
        }
    }
}

fn errors(errors: &[String]) -> Vec<Quoted> {
    errors.iter().take(ERRORS).map(|error| Quoted::new(error, 240)).collect()
}
