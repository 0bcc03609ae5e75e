//! Findings in full, in the manner of rustc.

use assay_model::Finding;

use super::{Detail, names};
use crate::layout::{Page, Text, text};
use crate::quote::Quote;
use crate::style::{self, BOLD, DIM, GUTTER, NAME, PLAIN};
use crate::{outline, words};

/// One rule's findings: the first `in_full` of them with their evidence, the rest by name, and the fix once.
pub(super) fn write(page: &mut Page, findings: &[&Finding], in_full: usize, detail: Detail) {
    let (shown, folded) = findings.split_at(in_full.min(findings.len()));
    for same_grade in shown.chunk_by(|a, b| a.severity == b.severity) {
        page.gap();
        page.hanging(&heading(same_grade[0]), 6);
        for same_message in same_grade.chunk_by(|a, b| a.message == b.message) {
            for finding in same_message {
                let quote = Quote::of(finding);
                page.item(text("  --> ", GUTTER), &place(finding, quote.pointer));
                write_evidence(page, finding, &quote, detail);
                write_trace(page, &quote);
                quote.replay.iter().for_each(|it| page.command(side_note(words::REPLAY.get()), &text(it, PLAIN)));
            }
            page.item(side_note(words::WHY.get()), &text(&same_message[0].message, PLAIN));
        }
    }
    if !folded.is_empty() {
        let (lead, count) = (side_note(words::ALSO.get()), text(&words::more_findings(folded.len()), PLAIN));
        let names = names::subject_list(folded, page.room(lead.width() + count.width()));
        page.item(lead, &count.join(names));
    }
    if let Some(first) = shown.first() {
        page.item(side_note(words::FIX.get()), &text(&first.fix, PLAIN));
        if let Some(suppression) = &first.suppressed {
            page.item(side_note(words::SUPPRESSED.get()), &text(&words::suppression(suppression), PLAIN));
        }
    }
}

fn side_note(label: &str) -> Text {
    text("   = ", GUTTER).then(label, BOLD).then(": ", PLAIN)
}

fn heading(finding: &Finding) -> Text {
    let grade = format!("{}[{}]", words::grade(finding.severity, finding.kind), finding.rule);
    let grade = match finding.suppressed {
        Some(_) => text(&format!("{} {grade}", words::SUPPRESSED.get()), DIM),
        None => text(&grade, style::severity(finding.severity)),
    };
    grade.then(": ", BOLD).then(&finding.title, BOLD)
}

fn place(finding: &Finding, pointer: &str) -> Text {
    let file = finding.location.as_ref().map(|location| outline::position(location) + ", ");
    let subject = text(&file.unwrap_or_default(), PLAIN)
        .then(words::subject_kind(finding.subject.kind), PLAIN)
        .then(" ", PLAIN)
        .then(&finding.subject.name, NAME);
    if pointer.is_empty() { subject } else { subject.then(", ", PLAIN).then(pointer, DIM) }
}

fn write_trace(page: &mut Page, quote: &Quote<'_>) {
    if !quote.steps.is_empty() {
        page.item(text("   = ", GUTTER), &text(words::source::PATH.get(), BOLD).then(":", PLAIN));
    }
    for (number, (place, code)) in (1..).zip(&quote.steps) {
        page.item(text(&format!("{number:>6}. "), GUTTER), &text(place, DIM).then("  ", PLAIN).then(code, PLAIN));
    }
}

fn write_evidence(page: &mut Page, finding: &Finding, excerpt: &Quote<'_>, detail: Detail) {
    if let Some(change) = &finding.change {
        return super::history::write_change(page, change);
    }
    let colour = style::severity(finding.severity);
    let mut remarks = outline::remarks(finding);
    remarks.extend(finding.baseline.map(|state| words::document::baseline_state(state).to_string()));
    remarks.extend((detail == Detail::Verbose && finding.points > 0).then(|| words::costs(finding.points)));
    let remarks = remarks.join("; ");
    if excerpt.evidence.is_empty() {
        if !remarks.is_empty() {
            page.item(side_note(words::NOTE.get()), &text(&remarks, PLAIN));
        }
        return;
    }
    let evidence = text(&excerpt.evidence, BOLD).underlined();
    let body = text(excerpt.before, PLAIN).join(evidence).then(excerpt.after, PLAIN);
    page.snippet(&text("   | ", GUTTER), &body, colour, &text(&remarks, colour));
}
