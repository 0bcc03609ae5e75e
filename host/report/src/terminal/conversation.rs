//! The pieces that the shell and `play` print between their questions.

use assay_model::Finding;

use super::{Detail, diagnostic};
use crate::layout::{Page, spaces, text};
use crate::outline;
use crate::style::{GUTTER, NAME, PLAIN};

/// Of one rule. The rest are named.
const IN_FULL: usize = 3;

/// Findings with their evidence, outside any report.
pub fn findings(findings: &[Finding], width: usize) -> String {
    let mut page = Page::new(width);
    outline::grouped(findings.iter()).iter().for_each(|it| diagnostic::write(&mut page, it, IN_FULL, Detail::Normal));
    page.finish()
}

/// A server's text. It stands behind a gutter, so that none of its lines can pass for one of ours.
pub fn quoted(outside: &str, width: usize) -> String {
    let mut page = Page::new(width);
    outside.lines().for_each(|line| page.snippet(&text("   | ", GUTTER), &text(line, PLAIN), PLAIN, &spaces(0)));
    page.finish()
}

/// Names, each beside what is said of it.
pub fn columns(rows: &[(String, String)], width: usize) -> String {
    let mut page = Page::new(width);
    page.table(2, rows.iter().map(|(name, _)| [text(name, NAME)]).collect(), |row, _| text(&rows[row].1, PLAIN));
    page.finish()
}
