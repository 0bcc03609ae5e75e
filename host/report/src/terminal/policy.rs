//! The policy's part of a report, and `policy explain`.

use assay_model::{Explanation, Phrase, Target};

use super::{Detail, diagnostic, write_warnings};
use crate::layout::{Page, text};
use crate::style::{BOLD, DIM, NAME, PLAIN};
use crate::words;

/// Each setting with its origin, wrapped to `width` columns.
pub fn explanation(explanation: &Explanation, width: usize) -> String {
    let Explanation { policy, settings, .. } = explanation;
    let mut page = Page::new(width);
    page.hanging(&text(&policy.as_ref().map_or(words::NO_POLICY.to_string(), words::under_policy), BOLD), 2);
    explanation.settings_files.iter().for_each(|file| page.hanging(&text(&words::settings_from(file), PLAIN), 2));
    page.gap();

    let [columns @ .., last_column] = words::SETTING_COLUMNS.map(Phrase::get);
    let mut rows = vec![columns.map(|column| text(column, DIM))];
    rows.extend(settings.iter().map(|it| [text(&it.name, NAME), text(words::origin(it.origin), PLAIN)]));
    let overridden = words::overridden(policy.as_ref().is_some_and(|policy| policy.enforced));
    page.table(0, rows, |row, _| match row.checked_sub(1).map(|row| &settings[row]) {
        None => text(last_column, DIM),
        Some(setting) if setting.overridden => text(&setting.value, DIM).then(overridden, BOLD),
        Some(setting) => text(&setting.value, PLAIN),
    });
    write_warnings(&mut page, &explanation.warnings);
    page.finish()
}

/// Each with who accepted it, why and until when.
pub(super) fn write_suppressed(page: &mut Page, target: &Target, detail: Detail) {
    let suppressed: Vec<_> = target.findings.iter().filter(|finding| finding.suppressed.is_some()).collect();
    for group in suppressed.chunk_by(|a, b| (&a.rule, &a.suppressed) == (&b.rule, &b.suppressed)) {
        diagnostic::write(page, group, if detail == Detail::Verbose { usize::MAX } else { 1 }, detail);
    }
}
