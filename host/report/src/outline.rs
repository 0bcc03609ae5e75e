//! What every format says about a report, and in which order, as text that is not escaped yet.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use assay_model::{Confidence, FailedGate, Finding, Kind, Location, Report, SubjectName, Target, TargetKind, Verdict};

use crate::words::{self, document};

/// A summary names up to this many clean skills, and otherwise counts them.
const CLEAN_SKILLS_NAMED: usize = 3;

pub(crate) fn worst_first(report: &Report) -> Vec<&Target> {
    let mut targets: Vec<&Target> = report.targets.iter().collect();
    targets.sort_by_key(|target| (Reverse(target.verdict), target.score, target.kind));
    targets
}

/// One line of a summary: a target, or several that are clean.
pub(crate) struct Row<'a> {
    pub(crate) verdict: Verdict,
    pub(crate) score: Option<u8>,
    pub(crate) name: String,
    pub(crate) target: Option<&'a Target>,
}

/// Worst first, with clean settings and long runs of clean skills folded at the end.
pub(crate) fn rows(report: &Report) -> Vec<Row<'_>> {
    let mut targets = worst_first(report);
    let mut folded = Vec::new();
    for (kind, named) in [(TargetKind::Skill, CLEAN_SKILLS_NAMED), (TargetKind::Settings, 1)] {
        let folds = |target: &&Target| target.kind == kind && is_clean(target) && is_plain(target);
        let count = targets.iter().copied().filter(folds).count();
        if count > named {
            targets.retain(|target| !folds(target));
            let name = document::targets_of(kind, count);
            folded.push(Row { verdict: Verdict::Allow, score: Some(100), name, target: None });
        }
    }
    targets.into_iter().map(Row::of).chain(folded).collect()
}

impl<'a> Row<'a> {
    pub(crate) fn of(target: &'a Target) -> Self {
        Self { verdict: target.verdict, score: target.score, name: target.name.clone(), target: Some(target) }
    }

    pub(crate) fn tally(&self) -> String {
        self.target.map_or(words::NO_FINDINGS.to_string(), tally)
    }
}

fn is_clean(target: &Target) -> bool {
    target.complete
        && target.score.is_some()
        && !target.findings.iter().any(|finding| finding.decides() || finding.suppressed.is_some())
}

fn is_plain(target: &Target) -> bool {
    target.notes.is_empty() && !needs_attention(target)
}

/// Whether there is more to know about it than its line in a summary says.
pub(crate) fn needs_attention(target: &Target) -> bool {
    target.verdict != Verdict::Allow
        || !target.complete
        || !target.failed_gates.is_empty()
        || target.baseline.as_ref().is_some_and(|baseline| !baseline.fixed.is_empty())
        || target.findings.iter().any(|finding| is_serious(finding) || finding.suppressed.is_some())
}

/// Whether a document gives it a section.
pub(crate) fn has_section(target: &Target, report: &Report) -> bool {
    report.targets.len() == 1 || !is_plain(target) || !target.findings.is_empty()
}

pub(crate) fn is_serious(finding: &Finding) -> bool {
    finding.kind >= Kind::Weakness || finding.blocks
}

/// The findings of each rule, without the suppressed and with those of low confidence apart.
/// No group is empty, and the worst comes first.
pub(crate) fn by_rule(target: &Target) -> Vec<Vec<&Finding>> {
    grouped(target.findings.iter().filter(|finding| finding.suppressed.is_none()))
}

/// [`by_rule`], and then the suppressed findings likewise.
pub(crate) fn all_by_rule(target: &Target) -> Vec<Vec<&Finding>> {
    let suppressed = target.findings.iter().filter(|finding| finding.suppressed.is_some());
    by_rule(target).into_iter().chain(grouped(suppressed)).collect()
}

pub(crate) fn grouped<'a>(findings: impl Iterator<Item = &'a Finding>) -> Vec<Vec<&'a Finding>> {
    let mut positions = HashMap::new();
    let mut groups: Vec<Vec<&Finding>> = Vec::new();
    for finding in findings {
        let position = *positions.entry((&finding.rule, finding.decides())).or_insert_with(|| {
            groups.push(Vec::new());
            groups.len() - 1
        });
        groups[position].push(finding);
    }
    groups
}

/// The subjects of these findings, once each, in order.
pub(crate) fn subjects<'a>(findings: &[&'a Finding]) -> Vec<&'a SubjectName> {
    let mut seen = HashSet::new();
    let subjects = findings.iter().map(|finding| &finding.subject);
    subjects.filter(|subject| seen.insert((subject.kind, &subject.name))).collect()
}

/// Threats and weaknesses are counted one by one; capabilities and hygiene by rule, as their tables have them.
pub(crate) fn count(target: &Target, kind: Kind) -> usize {
    let findings = target.findings.iter().filter(|finding| finding.kind == kind && finding.decides());
    match kind {
        Kind::Threat | Kind::Weakness => findings.count(),
        Kind::Capability | Kind::Hygiene => findings.map(|finding| &finding.rule).collect::<HashSet<_>>().len(),
    }
}

pub(crate) fn suppressed(target: &Target) -> usize {
    target.findings.iter().filter(|finding| finding.suppressed.is_some()).count()
}

/// What stands beside a target's verdict in a summary.
pub(crate) fn tally(target: &Target) -> String {
    let counts = Kind::ALL.iter().rev().map(|kind| (*kind, count(target, *kind))).filter(|(_, count)| *count > 0);
    let mut parts: Vec<String> = counts.map(|(kind, count)| words::findings_of(kind, count)).collect();
    parts.extend(Some(suppressed(target)).filter(|count| *count > 0).map(words::suppressed));
    parts.extend(target.failed_gates.iter().filter_map(|gate| match gate {
        FailedGate::Policy { enforced, .. } => Some(words::blocked_by_policy(*enforced).to_owned()),
        _ => None,
    }));
    parts.extend((!target.complete).then(|| words::PARTLY_CHECKED.to_string()));
    parts.extend(target.is_launch_only().then(|| words::LAUNCH_ONLY.to_string()));
    if parts.is_empty() { words::NO_FINDINGS.to_string() } else { parts.join(", ") }
}

/// What stands beside the verdict on the whole scan.
pub(crate) fn total(report: &Report) -> String {
    let count = |verdict| report.targets.iter().filter(|target| target.verdict == verdict).count();
    let verdicts = Verdict::ALL.iter().rev().map(|verdict| (*verdict, count(*verdict))).filter(|(_, count)| *count > 0);
    let total = words::verdict_tally(report.targets.len(), &verdicts.collect::<Vec<_>>());
    match (report.targets.len(), launch_only(report)) {
        (0, _) => document::NOT_STARTED.to_string(),
        (_, 0) => total,
        (_, count) => format!("{total} · {count} {}", words::LAUNCH_ONLY),
    }
}

pub(crate) fn launch_only(report: &Report) -> usize {
    report.targets.iter().filter(|target| target.is_launch_only()).count()
}

/// The line under a target's name.
pub(crate) fn facts(target: &Target) -> String {
    let scores = [
        target.score.map(words::score),
        target.quality_score.map(words::quality),
        target.protocol_score.map(words::protocol::score),
    ];
    let has_listing = target.kind == TargetKind::Server
        && !target.is_launch_only()
        && (target.location.is_none() || !target.checked.is_empty());
    let facts = [
        Some(scores.into_iter().flatten().collect::<Vec<_>>().join(", ")).filter(|scores| !scores.is_empty()),
        is_clean(target).then(|| words::NO_FINDINGS.to_string()),
        Some(suppressed(target)).filter(|count| *count > 0).map(words::suppressed),
        has_listing.then(|| words::counts(target.counts)),
        target.files.map(words::source::files),
        Some(if target.is_launch_only() { words::LAUNCH_ONLY.to_string() } else { words::checked(&target.checked) }),
    ];
    facts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

/// Why it is blocked, or would be: a line for the scan's gates, and one for the policy's.
pub(crate) fn failed_gates(target: &Target) -> Vec<String> {
    let is_policy = |gate: &FailedGate| matches!(gate, FailedGate::Policy { .. });
    let runs = target.failed_gates.chunk_by(|a, b| !is_policy(a) && !is_policy(b));
    runs.map(|gates| words::failed_gates(gates, target.verdict == Verdict::Block)).collect()
}

pub(crate) fn position(Location { file, line, column }: &Location) -> String {
    format!("{file}:{line}:{column}")
}

/// How a finding's evidence should be taken.
pub(crate) fn remarks(finding: &Finding) -> Vec<String> {
    let confidence = (finding.confidence < Confidence::High).then(|| words::confidence(finding.confidence));
    finding.excerpt.decoded_from.as_deref().map(words::decoded_from).into_iter().chain(confidence).collect()
}

/// What the scan ran with, and what it leaves out, a sentence each.
pub(crate) fn conditions(report: &Report) -> Vec<String> {
    let mut lines: Vec<String> = report.gates.iter().map(document::gates).collect();
    if let Some(policy) = &report.policy {
        lines.push(words::under_policy(policy));
        lines.extend((!policy.overridden.is_empty()).then(|| words::overrides(policy)));
    }
    lines.extend(report.settings_files.iter().map(|file| {
        match report.settings_effects.iter().find(|effect| effect.file == *file) {
            Some(effect) => document::settings_effect(effect),
            None => words::settings_from(file),
        }
    }));
    lines.extend(report.pins_file.as_deref().map(document::pins_from));
    lines.extend(report.baseline_file.as_deref().map(document::baseline_from));
    lines.extend(report.packs.iter().filter(|pack| !pack.built_in || !pack.signed).map(words::added_pack));
    if !report.rules_off.is_empty() {
        lines.push(words::rules_off(report.rules_off.len()) + &report.rules_off.join(", "));
    }
    let unlisted = |target: &Target| {
        let listed = target.findings.iter().filter(|finding| finding.confidence == Confidence::Low).count();
        target.low_confidence.saturating_sub(listed)
    };
    lines.extend(Some(report.targets.iter().map(unlisted).sum()).filter(|count| *count > 0).map(document::unlisted));
    lines
}
