//! The protocol score: 100, less the points of each check that failed.

use assay_model::{CheckStatus, Confidence, ProtocolCheck, Severity, Subject, SubjectKind};

use crate::overlap::Candidate;
use crate::plan::Plan;

/// What a check costs, by its worst finding.
fn points(severity: Severity) -> u8 {
    match severity {
        Severity::Info => 0,
        Severity::Low => 5,
        Severity::Medium => 15,
        Severity::High => 40,
        Severity::Critical => 60,
    }
}

/// Settles each check that ran, and returns the score. None when no check was judged. The candidates are worst first.
pub(crate) fn judge(
    checks: &mut [ProtocolCheck],
    subjects: &[Subject],
    candidates: &[Candidate],
    plan: &Plan,
) -> Option<u8> {
    let mut score: u8 = 100;
    for check in checks.iter_mut().filter(|check| check.status == CheckStatus::Passed) {
        let (name, evidence) = (check.name, check.evidence);
        let counts = |candidate: &&Candidate| {
            let subject = &subjects[candidate.subject];
            let is_own = subject.kind == SubjectKind::Exchange && subject.name == name;
            candidate.confidence > Confidence::Low
                && plan.catalog.rules[candidate.rule].judges(name)
                && (is_own || evidence.contains(&subject.kind))
        };
        for candidate in candidates.iter().filter(counts) {
            let rule = &plan.catalog.rules[candidate.rule].id;
            if !check.rules.contains(rule) {
                check.rules.push(rule.clone());
            }
            if candidate.decides() {
                check.points = check.points.max(points(candidate.severity).min(score));
            }
        }
        score -= check.points;
        if !check.rules.is_empty() {
            check.status = CheckStatus::Failed;
        } else if plan.rules(false).any(|rule| rule.judges(name)) {
            check.status = CheckStatus::Off;
        }
    }
    checks.iter().any(|check| matches!(check.status, CheckStatus::Passed | CheckStatus::Failed)).then_some(score)
}
