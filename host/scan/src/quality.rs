//! The quality score: the share of definitions that are well written, whatever their number.

use assay_model::{Severity, Subject, SubjectKind};

use crate::overlap::Candidate;
use crate::plan::Plan;

/// How much of a definition's 100 points one rule takes.
fn weight(severity: Severity) -> usize {
    match severity {
        Severity::Info => 10,
        Severity::Low => 25,
        Severity::Medium => 50,
        Severity::High | Severity::Critical => 100,
    }
}

/// None when no quality rule looked at a definition.
pub(crate) fn score(subjects: &[Subject], candidates: &[Candidate], plan: &Plan) -> Option<u8> {
    let measured: Vec<SubjectKind> = [SubjectKind::Tool, SubjectKind::Prompt, SubjectKind::Resource]
        .into_iter()
        .filter(|kind| plan.rules(true).any(|rule| rule.measures_quality && rule.subjects.contains(kind)))
        .collect();
    let definitions = subjects.iter().filter(|subject| measured.contains(&subject.kind)).count();
    if definitions == 0 {
        return None;
    }
    let mut flaws: Vec<_> = candidates
        .iter()
        .filter(|c| c.decides() && plan.catalog.rules[c.rule].measures_quality)
        .filter(|c| measured.contains(&subjects[c.subject].kind))
        .map(|c| (c.subject, c.rule, std::cmp::Reverse(c.severity)))
        .collect();
    // A rule counts once for a definition, at its worst, so that a tool is not punished for its many parameters.
    flaws.sort_unstable();
    flaws.dedup_by_key(|(subject, rule, _)| (*subject, *rule));
    let by_definition = flaws.chunk_by(|a, b| a.0 == b.0);
    let lost: usize =
        by_definition.map(|flaws| flaws.iter().map(|flaw| weight(flaw.2.0)).sum::<usize>().min(100)).sum();
    u8::try_from(100 - lost.div_ceil(definitions)).ok()
}
