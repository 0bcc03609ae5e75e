//! The report's last lines.

use std::collections::HashSet;

use assay_model::{Phrase, Report, Target, Verdict};

use crate::layout::{Page, Text, text};
use crate::outline::{self, tally};
use crate::style::{self, BOLD, DIM, PLAIN};
use crate::words;

const TARGET_COLUMN: usize = 40;

pub(super) fn verdict(verdict: Verdict) -> Text {
    text(words::verdict(verdict), style::verdict(verdict))
}

pub(super) fn write_line(page: &mut Page, target: &Target) {
    page.gap();
    page.item(verdict(target.verdict).then("  ", PLAIN), &text(&tally(target), PLAIN));
}

/// One row for each target, worst first, and the verdict on them all.
pub(super) fn write_table(page: &mut Page, report: &Report) {
    let targets = outline::worst_first(report);
    // A server chooses its own name, so the origin stands in wherever names do not tell the rows apart.
    let names_differ = targets.iter().map(|target| &target.name).collect::<HashSet<_>>().len() == targets.len();

    let [columns @ .., last_column] = words::SUMMARY_COLUMNS.map(Phrase::get);
    let mut rows = vec![columns.map(|column| text(column, DIM))];
    rows.extend(targets.iter().map(|target| {
        let name =
            if names_differ { text(&target.name, BOLD).clipped(TARGET_COLUMN) } else { text(&target.origin, BOLD) };
        [verdict(target.verdict), number(target.score), number(target.quality_score), name]
    }));
    page.gap();
    page.table(0, rows, |row, _| match row {
        0 => text(last_column, DIM),
        _ => text(&tally(targets[row - 1]), PLAIN),
    });

    write_total(page, report);
}

pub(super) fn write_total(page: &mut Page, report: &Report) {
    page.gap();
    page.item(verdict(report.verdict).then("  ", PLAIN), &text(&outline::total(report), PLAIN));
}

pub(super) fn number(score: Option<u8>) -> Text {
    text(&score.map_or("  -".to_owned(), |score| format!("{score:>3}")), PLAIN)
}
