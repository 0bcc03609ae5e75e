//! The report for people: the verdict first, then the evidence, worst first.

mod audit;
mod conversation;
mod diagnostic;
mod history;
mod names;
mod policy;
mod self_test;
mod summary;
mod target;

use assay_model::Report;

pub use conversation::{columns, findings, quoted};
pub use policy::explanation;
pub use self_test::self_test;

use crate::layout::{Page, spaces, text};
use crate::style::{BAD, BOLD, CAUTION, DIM, GUTTER, PLAIN};
use crate::{outline, words};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// Verdicts and errors.
    Quiet,
    /// Threats and weaknesses in full, with their repeats folded; the rest in tables.
    Normal,
    /// Every finding in full.
    Verbose,
}

/// The report, wrapped to `width` columns.
pub fn report(report: &Report, detail: Detail, width: usize) -> String {
    let mut page = Page::new(width);
    let is_audit = audit::is_audit(report);
    for target in if is_audit { outline::worst_first(report) } else { report.targets.iter().collect() } {
        let is_shown = match detail {
            Detail::Quiet => report.targets.len() == 1 || !target.complete,
            Detail::Normal => !is_audit || outline::needs_attention(target),
            Detail::Verbose => !is_audit || outline::has_section(target, report),
        };
        if is_shown {
            page.gap();
            target::write(&mut page, target, detail);
        }
    }
    let is_long = |target| detail != Detail::Quiet && target::has_diagnostics(target, detail);
    write_notes(&mut page, report, detail);
    write_warnings(&mut page, &report.warnings);
    match report.targets.as_slice() {
        // The heading may have scrolled away by now.
        [target] if is_long(target) => summary::write_line(&mut page, target),
        [] | [_] => {}
        _ if is_audit => audit::write_table(&mut page, report, detail),
        _ => summary::write_table(&mut page, report),
    }
    report.errors.iter().for_each(|error| write_error(&mut page, error));
    let Some(command) = &report.live_command else { return page.finish() };
    page.gap();
    page.hanging(&text(words::LIVE_HINT.get(), PLAIN), 0);
    page.command(spaces(2), &text(command, BOLD));
    page.finish()
}

/// What the scan ran with, and what the report leaves out. Even a quiet report owns up to an unsigned pack.
fn write_notes(page: &mut Page, report: &Report, detail: Detail) {
    let mut notes = Vec::new();
    let is_full = detail != Detail::Quiet;
    if let Some(policy) = &report.policy {
        notes.extend(is_full.then(|| text(&words::under_policy(policy), PLAIN)));
        notes.extend((!policy.overridden.is_empty()).then(|| text(&words::overrides(policy), BOLD)));
    }
    notes.extend(report.settings_files.iter().filter(|_| is_full).map(|file| {
        let effect = report.settings_effects.iter().find(|it| it.file == *file && it.suppressed + it.rules_off > 0);
        text(&effect.map_or_else(|| words::settings_from(file), words::document::settings_effect), PLAIN)
    }));
    notes
        .extend(report.pins_file.iter().filter(|_| is_full).map(|file| text(&words::document::pins_from(file), PLAIN)));
    let baseline = report.baseline_file.iter().filter(|_| is_full);
    notes.extend(baseline.map(|file| text(&words::document::baseline_from(file), PLAIN)));
    let added = report.packs.iter().filter(|pack| !pack.signed || is_full && !pack.built_in);
    notes.extend(added.map(|pack| text(&words::added_pack(pack), if pack.signed { PLAIN } else { BOLD })));
    if is_full && !report.rules_off.is_empty() {
        let lead = text(&words::rules_off(report.rules_off.len()), PLAIN);
        let room = if detail == Detail::Verbose { usize::MAX } else { 2 * page.room(0) - lead.width() };
        notes.push(lead.join(names::list(report.rules_off.iter().map(|id| &**id), room)));
    }
    let low_confidence: usize = report.targets.iter().map(|target| target.low_confidence).sum();
    if detail == Detail::Normal && (low_confidence > 0 || report.targets.iter().any(target::folds)) {
        notes.push(text(&words::verbose_hint(low_confidence), DIM));
    }
    if !notes.is_empty() {
        page.gap();
    }
    notes.iter().for_each(|note| page.hanging(note, 2));
}

fn write_warnings(page: &mut Page, warnings: &[String]) {
    if !warnings.is_empty() {
        page.gap();
    }
    warnings
        .iter()
        .for_each(|it| page.hanging(&text(words::WARNING.get(), CAUTION).then(": ", BOLD).then(it, PLAIN), 2));
}

/// The program's own words, which may quote arguments. They are not wrapped, so that a path or a key stays whole.
pub fn lines(message: &str) -> String {
    let mut page = Page::new(usize::MAX);
    message.lines().for_each(|line| page.hanging(&text(line, PLAIN), 0));
    page.finish()
}

/// Outside text on one line, so that a line break in it cannot pass for one of ours.
pub fn line(message: &str) -> String {
    let mut page = Page::new(usize::MAX);
    page.hanging(&text(message, PLAIN), 0);
    page.finish()
}

/// A failure of the command itself, in the program's own words, which may quote arguments.
pub fn error(message: &str, width: usize) -> String {
    let mut page = Page::new(width);
    let mut lines = message.trim_end().lines();
    page.hanging(&text(words::ERROR.get(), BAD).then(": ", BOLD).then(lines.next().unwrap_or_default(), PLAIN), 2);
    lines.for_each(|line| page.item(spaces(2), &text(line.trim_start(), PLAIN)));
    page.finish()
}

/// An error's further lines may be a server's stderr, so they stand behind a gutter.
fn write_error(page: &mut Page, error: &str) {
    let mut lines = error.trim_end().lines();
    page.hanging(&text(words::ERROR.get(), BAD).then(": ", BOLD).then(lines.next().unwrap_or_default(), BOLD), 7);
    lines.for_each(|line| page.snippet(&text("   | ", GUTTER), &text(line, PLAIN), PLAIN, &spaces(0)));
}
