//! What each settings file did to a finished scan. It reads only the report, since a target may be judged twice.

use std::sync::Arc;

use assay_model::{Confidence, FailedGate, Kind, Phrase, Report, SettingsEffect, SubjectKind, Target, say};
use foldhash::HashSet;
use jiff::Timestamp;

use super::{Acceptance, Index, List, holds_for};
use crate::catalog::Rule;
use crate::plan::Plan;
use crate::settings_file::{Choice, Entry};

/// What a scan showed of one entry. The greatest over all targets stands.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Usage {
    /// It is about something that was not scanned.
    Elsewhere,
    Stale,
    /// What it is about may be in a part that was not checked.
    Unknown,
    Used,
}

/// What each file hid. The targets must be those that this very plan judged.
pub(crate) fn effects(targets: &[Target], plan: &Plan) -> Vec<SettingsEffect> {
    let effect = |(position, list): (usize, &List)| {
        let own: HashSet<_> = list.acceptances.iter().map(|it| Arc::as_ptr(&it.suppression)).collect();
        let accepted = targets.iter().flat_map(|it| &it.findings).filter_map(|it| it.suppressed.as_ref());
        SettingsEffect {
            file: list.file.name(),
            origin: list.file.origin(),
            found: list.file.is_found(),
            suppressed: accepted.filter(|it| own.contains(&Arc::as_ptr(it))).count(),
            rules_off: plan.provenance.switched_off_by.iter().filter(|layer| **layer == position).count(),
        }
    };
    plan.suppressions.0.iter().enumerate().map(effect).collect()
}

/// Adds warnings about stale entries, and about what a file was not allowed to suppress.
pub(crate) fn review(report: &mut Report, plan: &Plan, now: Timestamp) {
    for list in plan.suppressions.0.iter().filter(|list| !list.acceptances.is_empty()) {
        report.warnings.extend(list.review(&report.targets, plan, now));
    }
}

impl List {
    fn review(&self, targets: &[Target], plan: &Plan, now: Timestamp) -> Vec<String> {
        let mut usage = vec![Usage::Elsewhere; self.acceptances.len()];
        let looked_at: Vec<_> = self.acceptances.iter().map(|it| kinds_looked_at(it, plan)).collect();
        let (mut threats, mut by_policy, mut in_launches) = (0, 0, 0);
        let (scopes, mut shapes) = (Index::for_targets(self.entries()), HashSet::default());
        for target in targets {
            let mut matcher = self.matcher(&target.name, now);
            let covering = self.covering(target.location.as_ref().map_or(target.origin.as_str(), |at| &*at.file));
            let mut near = scopes.at(&target.name, &covering);
            // An entry for all targets has the same reach in any two that were checked alike.
            if shapes.insert((target.complete, &target.checked)) {
                near.extend(&scopes.general);
            }
            for index in near {
                let entry = &self.entries()[index];
                let is_in_path = entry.path.is_none() || covering.binary_search(&index).is_ok();
                if is_in_path && holds_for(entry, &target.name, now) {
                    usage[index] = usage[index].max(reach(entry, &looked_at[index], target));
                }
            }
            let is_policys =
                target.failed_gates.iter().any(|it| matches!(it, FailedGate::Policy { enforced: true, .. }));
            for finding in target.findings.iter().filter(|finding| finding.confidence > Confidence::Low) {
                let matches = matcher.matching(finding).fold(false, |_, index| {
                    usage[index] = Usage::Used;
                    true
                });
                match finding.kind {
                    _ if !matches || finding.suppressed.is_some() => {}
                    Kind::Threat if self.file.is_found() => threats += 1,
                    _ if is_policys => by_policy += 1,
                    _ => in_launches += 1,
                }
            }
        }

        let mut usage = usage.into_iter();
        let mut warnings = self.warn(|entry, _| {
            // The user's file serves every project, so an entry for all servers may be needed by the next one.
            let is_local = self.file.choice != Choice::User || entry.server.is_some() || entry.path.is_some();
            let is_stale = usage.next() == Some(Usage::Stale) && is_local;
            is_stale.then(|| {
                say!(
                    "this suppression is stale: it matched no finding, so you may remove it",
                    "esta supresión está obsoleta: no coincidió con ningún hallazgo, así que puedes quitarla"
                )
            })
        });
        for (count, what) in [
            (threats, Phrase("threats", "amenazas").get()),
            (
                in_launches,
                Phrase(
                    "findings in a launch that would then be started",
                    "hallazgos de un arranque que entonces se iniciaría",
                )
                .get(),
            ),
        ] {
            warnings.extend((count > 0).then(|| {
                self.file.refusal(say!("suppress {what} ({count} matched)", "suprimir {what} (coincidencias: {count})"))
            }));
        }
        let name = self.file.name();
        let overruled = say!(
            "{name} cannot suppress findings that the policy blocks on ({by_policy} matched)",
            "{name} no puede suprimir hallazgos que la política bloquea (coincidencias: {by_policy})"
        );
        warnings.extend((by_policy > 0).then_some(overruled));
        warnings
    }
}

/// The kinds of subject that the entry's rules look at, as far as those are switched on.
fn kinds_looked_at(acceptance: &Acceptance, plan: &Plan) -> HashSet<SubjectKind> {
    let is_named = |rule: &&Rule| acceptance.rules.as_ref().is_none_or(|rules| rules.contains(&rule.id));
    plan.rules(true).filter(is_named).flat_map(|rule| &rule.subjects).copied().collect()
}

/// Whether an entry could have matched in this target.
fn reach(entry: &Entry, looked_at: &HashSet<SubjectKind>, target: &Target) -> Usage {
    let is_for_tools = entry.is_listed && entry.subject.is_some() && entry.path.is_none();
    let parts = looked_at.iter().filter(|kind| !is_for_tools || **kind == SubjectKind::Tool).map(|kind| match kind {
        SubjectKind::Server | SubjectKind::Tool | SubjectKind::Prompt | SubjectKind::Resource => "definitions",
        other => other.as_str(),
    });
    let usage = parts.map(|part| match part {
        _ if !target.complete => Usage::Unknown,
        "definitions" if target.is_launch_only() => Usage::Unknown,
        _ if target.checked.iter().any(|checked| checked == part) => Usage::Stale,
        _ => Usage::Elsewhere,
    });
    usage.max().unwrap_or(Usage::Elsewhere)
}
