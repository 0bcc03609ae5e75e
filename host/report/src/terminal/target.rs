//! One target's part of the report.

use assay_model::{CheckStatus, Finding, Kind, Target};

use super::{Detail, diagnostic, names, policy, summary, write_error};
use crate::layout::{Page, Text, spaces, text};
use crate::outline::{self, by_rule};
use crate::style::{self, BOLD, DIM, NAME, PLAIN};
use crate::words;

pub(super) fn write(page: &mut Page, target: &Target, detail: Detail) {
    write_heading(page, target);
    target.errors.iter().for_each(|error| write_error(page, error));
    if detail == Detail::Quiet {
        return;
    }
    let groups = by_rule(target);
    for group in groups.iter().filter(|group| is_diagnostic(group[0], detail)) {
        diagnostic::write(page, group, in_full(group[0], detail), detail);
    }
    policy::write_suppressed(page, target, detail);
    super::history::write_fixed(page, target, detail);
    let deciding = |kind| groups.iter().filter(move |group| group[0].kind == kind && group[0].decides());
    let capabilities: Vec<_> = deciding(Kind::Capability).collect();
    write_table(page, words::CAPABILITIES.get(), &capabilities, |group, room| {
        names::subject_list(group, if detail == Detail::Verbose { usize::MAX } else { room })
    });
    let hygiene: Vec<_> = deciding(Kind::Hygiene).filter(|group| !is_diagnostic(group[0], detail)).collect();
    write_table(page, words::HYGIENE.get(), &hygiene, |group, room| match outline::subjects(group).as_slice() {
        [only] => text(&only.name, NAME).clipped(room),
        all => {
            let kind = Some(all[0].kind).filter(|kind| all.iter().all(|subject| subject.kind == *kind));
            text(&words::subjects(kind, all.len()), PLAIN)
        }
    });
    write_checks(page, target);
}

fn write_checks(page: &mut Page, Target { protocol_checks: checks, .. }: &Target) {
    if checks.is_empty() {
        return;
    }
    page.gap();
    page.hanging(&text(words::protocol::CHECKS.get(), BOLD), 0);
    let rows = checks.iter().map(|check| {
        let style = match check.status {
            CheckStatus::Passed => style::GOOD,
            CheckStatus::Failed => style::BAD,
            CheckStatus::NotApplicable => DIM,
            CheckStatus::NotRun | CheckStatus::Off => style::CAUTION,
        };
        [text(check.name, PLAIN), text(words::protocol::status(check), style)]
    });
    page.table(2, rows.collect(), |row, _| text(&words::protocol::detail(&checks[row]), DIM));
}

/// Whether any finding is shown with its evidence.
pub(super) fn has_diagnostics(target: &Target, detail: Detail) -> bool {
    target.findings.iter().any(|finding| is_diagnostic(finding, detail))
}

/// Whether the normal report leaves out the evidence of any finding.
pub(super) fn folds(target: &Target) -> bool {
    let is_folded = |group: &Vec<&Finding>| {
        !is_diagnostic(group[0], Detail::Normal) || group.len() > in_full(group[0], Detail::Normal)
    };
    by_rule(target).iter().any(is_folded)
}

fn is_diagnostic(finding: &Finding, detail: Detail) -> bool {
    detail == Detail::Verbose || outline::is_serious(finding)
}

/// How many of a rule's findings are shown with their evidence.
fn in_full(finding: &Finding, detail: Detail) -> usize {
    match (detail, finding.kind) {
        (Detail::Verbose, _) => usize::MAX,
        // Whoever accepts a change must have seen it.
        _ if finding.change.is_some() => usize::MAX,
        (_, Kind::Threat) => 3,
        _ => 1,
    }
}

fn write_heading(page: &mut Page, target: &Target) {
    let lead = summary::verdict(target.verdict).then("  ", PLAIN);
    let indent = spaces(lead.width());
    let client = target.client.as_ref().map(|client| format!("  {client}")).unwrap_or_default();
    let origin = if target.origin == target.name { String::new() } else { format!("  {}", target.origin) };
    page.item(lead, &text(&target.name, BOLD).then(&client, PLAIN).then(&origin, DIM));
    let comparison = target.baseline.as_ref().map(words::document::comparison);
    for line in
        [outline::facts(target)].iter().chain(&comparison).chain(&outline::failed_gates(target)).chain(&target.notes)
    {
        page.item(indent.clone(), &text(line, PLAIN));
    }
}

/// One row for each rule. `subjects` describes a row's subjects in the room that is left.
fn write_table(page: &mut Page, title: &str, groups: &[&Vec<&Finding>], subjects: impl Fn(&[&Finding], usize) -> Text) {
    if groups.is_empty() {
        return;
    }
    page.gap();
    page.hanging(&text(title, BOLD), 0);
    let rows = groups.iter().map(|group| {
        let worst = group[0];
        // Every command takes an alias for an id, and it is shorter.
        let selector = worst.aliases.first().map_or(&*worst.rule, String::as_str);
        let severity = text(words::severity(worst.severity), style::severity(worst.severity));
        [severity, text(&worst.title, PLAIN), text(selector, DIM)]
    });
    page.table(2, rows.collect(), |row, room| subjects(groups[row], room));
}
