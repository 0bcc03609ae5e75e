//! The verdict.

use assay_model::{FailOn, FailedGate, Finding, Kind, Severity, Target, Verdict};

use crate::overlap::Candidate;
use crate::plan::Plan;

pub(crate) fn warns(finding: &Finding) -> bool {
    finding.decides() && grade_reaches(finding.kind, finding.severity, FailOn::Warn)
}

pub(crate) fn grade_reaches(kind: Kind, severity: Severity, level: FailOn) -> bool {
    let least = match level {
        FailOn::Never => return false,
        FailOn::Warn => return kind >= Kind::Capability && severity >= Severity::Medium,
        FailOn::Critical => Severity::Critical,
        FailOn::High => Severity::High,
        FailOn::Medium => Severity::Medium,
        FailOn::Low => Severity::Low,
        FailOn::Info => Severity::Info,
    };
    kind >= Kind::Weakness && severity >= least
}

/// Marks the findings that block, and returns the verdict with its reasons. `findings` were made from `candidates`.
///
/// The score of an incomplete target could only fall if the rest were read, so it can already fail its minimum.
pub(crate) fn decide(
    findings: &mut [Finding],
    candidates: &[Candidate],
    score: u8,
    complete: bool,
    plan: &Plan,
) -> (Verdict, Vec<FailedGate>) {
    let level = plan.gates.fail_on;
    let enforced = plan.blocks;
    let mut mark = |fails: &dyn Fn(&Finding, &Candidate) -> bool| {
        let failing = findings.iter_mut().zip(candidates).filter(|(finding, c)| c.decides() && fails(finding, c));
        let count = failing.fold(0, |count, (finding, _)| {
            finding.blocks = enforced;
            count + 1
        });
        (count > 0).then_some(count)
    };
    let mut failed = Vec::new();
    failed.extend(
        mark(&|finding, _| grade_reaches(finding.kind, finding.severity, level))
            .map(|findings| FailedGate::FailOn { level, findings }),
    );
    if let Some(own) = plan.threat_level {
        let reaches = |finding: &Finding, level| grade_reaches(finding.kind, finding.severity, level);
        let spared = mark(&|it, _| it.kind == Kind::Threat && reaches(it, own) && !reaches(it, level));
        failed.extend(spared.map(|findings| FailedGate::FailOn { level: own, findings }));
    }
    for denial in &plan.denials {
        let denied = mark(&|_, candidate| denial.rules.binary_search(&candidate.rule).is_ok());
        failed.extend(denied.map(|findings| FailedGate::Deny { selector: denial.name.clone(), findings }));
    }
    let unmet = plan.gates.min_score.filter(|minimum| score < *minimum);
    failed.extend(unmet.map(|minimum| FailedGate::MinScore { minimum }));

    let verdict = if enforced && !failed.is_empty() {
        Verdict::Block
    } else if !complete {
        Verdict::Incomplete
    } else if findings.iter().any(warns) {
        Verdict::Warn
    } else {
        Verdict::Allow
    };
    (verdict, failed)
}

/// Adds a failed gate to a target that has been judged.
pub(crate) fn fail(target: &mut Target, gate: FailedGate, plan: &Plan) {
    // Beside the policy's block, a gate that is only listed would read as a reason.
    if plan.blocks || target.verdict != Verdict::Block {
        let own = target.failed_gates.iter().take_while(|gate| !matches!(gate, FailedGate::Policy { .. })).count();
        target.failed_gates.insert(own, gate);
    }
    target.verdict = target.verdict.max(if plan.blocks { Verdict::Block } else { Verdict::Warn });
}

/// Adds an error to a target that has been judged.
pub(crate) fn leave_incomplete(target: &mut Target, error: String) {
    target.errors.push(error);
    (target.complete, target.quality_score) = (false, None);
    withdraw_protocol_score(target);
    if target.verdict != Verdict::Block {
        (target.verdict, target.score) = (Verdict::Incomplete, None);
        target.findings.iter_mut().for_each(|finding| finding.points = 0);
    }
}

/// A target that is not complete has none.
pub(crate) fn withdraw_protocol_score(target: &mut Target) {
    target.protocol_score = None;
    target.protocol_checks.iter_mut().for_each(|check| check.points = 0);
}
