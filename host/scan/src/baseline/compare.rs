//! A report beside a baseline.

use assay_collect::Source;
use assay_model::{BaselineState, Comparison, EarlierFinding, FailedGate, Report, SubjectKind, Target, say};
use foldhash::{HashMap, HashSet};

use super::{Baseline, Record, is_tracked};
use crate::plan::Plan;
use crate::{gate, place};

impl Baseline {
    pub(crate) fn compare(&self, report: &mut Report, plan: &Plan) {
        report.baseline_file = Some(self.path.display().to_string());
        let rules: HashSet<&str> = plan.rules(true).map(|rule| &*rule.id).collect();
        let records = self.records_of(&report.targets);
        let unscanned = self.records.len() - records.iter().flatten().count();
        for (target, record) in report.targets.iter_mut().zip(records) {
            let mut comparison = mark(target, record, &rules);
            for fixed in &mut comparison.fixed {
                if let Some(title) = plan.catalog.title_of(&fixed.rule) {
                    title.clone_into(&mut fixed.title);
                }
            }
            if let Some(allowed) = self.allowed_score_drop {
                fail_on_degradation(target, &comparison, allowed, plan);
            }
            target.baseline = Some(comparison);
        }
        if unscanned > 0 {
            let total = self.records.len();
            report.warnings.push(say!(
                "this scan lacks {unscanned} of the {total} targets in the baseline",
                "a este análisis le faltan {unscanned} de los {total} objetivos de la línea base"
            ));
        }
        if self.allowed_score_drop.is_some() && !plan.blocks {
            report.warnings.push(say!(
                "--fail-on-degradation blocks nothing under --fail-on none",
                "--fail-on-degradation no bloquea nada con --fail-on none"
            ));
        }
    }

    /// Each record goes to one target at most: by origin and name, then by either, and last as the only ones left.
    fn records_of(&self, targets: &[Target]) -> Vec<Option<&Record>> {
        let origins: Vec<String> = targets.iter().map(|target| self.places.origin(&target.origin)).collect();
        let mut found: Vec<Option<&Record>> = vec![None; targets.len()];
        let mut left: Vec<&Record> = self.records.iter().collect();
        for (by_origin, by_name) in [(true, true), (true, false), (false, true), (false, false)] {
            let key = |kind, typed: bool, origin: &str, name: &str| {
                // The entries of a config share their origin.
                let key = (kind, typed, by_origin.then(|| origin.to_owned()), by_name.then(|| name.to_owned()));
                (by_name || typed).then_some(key)
            };
            let mut groups = HashMap::<_, (Vec<usize>, Vec<usize>)>::default();
            for (index, it) in left.iter().enumerate() {
                groups.entry(key(it.kind, it.typed, &it.origin, &it.name)).or_default().0.push(index);
            }
            for (index, it) in targets.iter().enumerate().filter(|(index, _)| found[*index].is_none()) {
                groups.entry(key(it.kind, place::is_typed(it), &origins[index], &it.name)).or_default().1.push(index);
            }
            groups.remove(&None);
            let mut taken = vec![false; left.len()];
            for (records, targets) in groups.into_values() {
                let is_sure = by_origin && by_name || records.len() == 1 && targets.len() == 1;
                // With neither origin nor name to go by, only a baseline of one target says what it is about.
                if is_sure && (by_origin || by_name || self.records.len() == 1 && found.len() == 1) {
                    for (record, target) in records.into_iter().zip(targets) {
                        (found[target], taken[record]) = (Some(left[record]), true);
                    }
                }
            }
            left = left.into_iter().zip(taken).filter(|(_, taken)| !taken).map(|(record, _)| record).collect();
        }
        found
    }
}

/// Gives each finding its state. One that has grown more severe is new.
fn mark(target: &mut Target, record: Option<&Record>, rules: &HashSet<&str>) -> Comparison {
    let earlier = record.map_or(&[][..], |record| &record.findings);
    let mut unseen: HashMap<&str, &EarlierFinding> = earlier.iter().map(|it| (&*it.fingerprint, it)).collect();
    let mut comparison =
        Comparison { known: record.is_some(), earlier_score: record.and_then(|it| it.score), ..Comparison::default() };
    for finding in target.findings.iter_mut().filter(|finding| is_tracked(finding)) {
        let (state, count) = match unseen.remove(&*finding.fingerprint) {
            Some(earlier) if earlier.severity >= finding.severity => {
                (BaselineState::Unchanged, &mut comparison.unchanged)
            }
            _ => (BaselineState::New, &mut comparison.new),
        };
        finding.baseline = Some(state);
        *count += 1;
    }
    let Some(record) = record else { return comparison };
    // A saved listing cannot show what was found in a running server.
    let is_url = |origin: &str| matches!(Source::parse(origin), Source::Url(_));
    let read_as_much = record.checked.iter().all(|part| target.checked.contains(part))
        && (!is_url(&record.origin) || is_url(&target.origin));
    let read_launch = target.checked.iter().any(|part| part == SubjectKind::Launch.as_str());
    for finding in earlier.iter().filter(|finding| unseen.contains_key(&*finding.fingerprint)) {
        let was_read = read_as_much || read_launch && finding.subject_kind == SubjectKind::Launch;
        if target.complete && was_read && rules.contains(&*finding.rule) {
            comparison.fixed.push(finding.clone());
        } else {
            comparison.not_checked += 1;
        }
    }
    comparison
}

fn fail_on_degradation(target: &mut Target, comparison: &Comparison, allowed: u8, plan: &Plan) {
    let mut findings = 0;
    for finding in target.findings.iter_mut().filter(|it| it.baseline == Some(BaselineState::New) && gate::warns(it)) {
        finding.blocks |= plan.blocks;
        findings += 1;
    }
    if findings > 0 {
        gate::fail(target, FailedGate::NewFindings { findings }, plan);
    }
    if let Some((from, to)) = comparison.earlier_score.zip(target.score)
        && from.saturating_sub(to) > allowed
    {
        gate::fail(target, FailedGate::ScoreDrop { from, to, allowed }, plan);
    }
}
