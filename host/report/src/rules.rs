//! `rules list` and `rules explain`.

use std::io::{self, Write};

use assay_model::{Kind, Manifest, Phrase, RuleSpec, Sample, Severity};
use serde::Serialize;

use crate::layout::{Page, spaces, text};
use crate::style::{self, BOLD, DIM, NAME, PLAIN};
use crate::{json, words};

#[derive(Serialize)]
struct Entry<'a> {
    id: String,
    aliases: &'a [String],
    pack: &'a str,
    kind: Kind,
    severity: Severity,
    title: &'a str,
}

fn entries<'a>(manifests: &[&'a Manifest], language: &str) -> Vec<Entry<'a>> {
    let rules = manifests.iter().flat_map(|manifest| manifest.rules.iter().map(move |rule| (*manifest, rule)));
    let entries = rules.map(|(manifest, rule)| Entry {
        id: manifest.rule_id(rule),
        aliases: &rule.aliases,
        pack: manifest.short_name(),
        kind: rule.kind,
        severity: rule.severity,
        title: title(rule, language),
    });
    entries.collect()
}

pub(crate) fn title<'a>(rule: &'a RuleSpec, language: &str) -> &'a str {
    rule.wording(language).map_or("", |wording| &wording.title)
}

pub fn write_list_json(manifests: &[&Manifest], language: &str, out: impl Write) -> io::Result<()> {
    json::write_value(&entries(manifests, language), out)
}

pub(crate) fn table(manifests: &[&Manifest], language: &str) -> String {
    let entries = entries(manifests, language);
    let [columns @ .., last_column] = words::RULE_COLUMNS.map(Phrase::get);
    let mut rows = vec![columns.map(|column| text(column, DIM))];
    rows.extend(entries.iter().map(|entry| {
        let severity = text(words::severity(entry.severity), style::severity(entry.severity));
        [text(&entry.id, NAME), text(&entry.aliases.join(", "), PLAIN), text(words::kind(entry.kind), PLAIN), severity]
    }));
    // One line for each rule, however long, so that the list can be searched with grep.
    let mut table = Page::new(usize::MAX);
    table.table(0, rows, |row, _| if row == 0 { text(last_column, DIM) } else { text(entries[row - 1].title, PLAIN) });
    table.finish()
}

pub fn list(manifests: &[&Manifest], language: &str, width: usize) -> String {
    let rules = manifests.iter().map(|manifest| manifest.rules.len()).sum();
    let mut total = Page::new(width);
    total.hanging(
        &text(&format!("{} {}", words::rule_total(rules, manifests.len()), words::EXPLAIN_HINT.get()), PLAIN),
        0,
    );
    table(manifests, language) + "\n" + &total.finish()
}

/// The facts at the top of a rule's page, with their labels.
pub(crate) fn facts(rule: &RuleSpec) -> Vec<(&'static str, String)> {
    let values = [
        rule.aliases.join(", "),
        words::kind(rule.kind).to_owned(),
        words::up_to(rule.severity),
        rule.subjects.iter().map(|kind| words::subject_named(kind)).collect::<Vec<_>>().join(", "),
        rule.supersedes.join(", "),
        rule.tags.join(", "),
    ];
    words::RULE_FACTS.map(Phrase::get).into_iter().zip(values).filter(|(_, value)| !value.is_empty()).collect()
}

/// A rule's page is written with lines that end where its author's did.
pub(crate) fn paragraphs(about: &str) -> impl Iterator<Item = String> {
    let joined = about.split("\n\n").map(|paragraph| paragraph.split_ascii_whitespace().collect::<Vec<_>>().join(" "));
    joined.filter(|paragraph| !paragraph.is_empty())
}

/// Each subject of an example as `{KIND: BODY}`, with its server and its facts where they matter.
pub(crate) fn example_subjects(sample: &str) -> Vec<serde_json::Value> {
    // The self-test is what reports an example that cannot be read.
    let Ok(sample) = Sample::parse(sample) else { return Vec::new() };
    let shown = sample.subjects.iter().map(|subject| {
        let mut shown = serde_json::json!({ subject.kind.as_str(): subject.body().to_serde() });
        if sample.servers.len() > 1 {
            shown["of"] = sample.servers[subject.server as usize].as_str().into();
        }
        if let Some(facts) = &subject.facts {
            shown["observed"] = facts.root().to_serde();
        }
        shown
    });
    shown.collect()
}

pub fn explain(manifest: &Manifest, rule: &RuleSpec, language: &str, width: usize) -> String {
    let mut page = Page::new(width);
    page.hanging(&text(&manifest.rule_id(rule), NAME.bold()).then(": ", BOLD).then(title(rule, language), BOLD), 2);
    let facts = facts(rule);
    page.gap();
    page.table(2, facts.iter().map(|(label, _)| [text(label, DIM)]).collect(), |row, _| text(&facts[row].1, PLAIN));
    for paragraph in paragraphs(rule.page(language)) {
        page.gap();
        page.item(spaces(2), &text(&paragraph, PLAIN));
    }
    if let Some(wording) = rule.wording(language) {
        page.gap();
        page.hanging(&text(words::RULE_FIX.get(), BOLD), 0);
        page.item(spaces(2), &text(&wording.fix, PLAIN));
    }
    let examples = rule
        .example
        .iter()
        .flat_map(|example| [(words::FLAGGED.get(), &example.flagged), (words::QUIET.get(), &example.quiet)]);
    for (label, sample) in examples {
        page.gap();
        page.hanging(&text(label, BOLD), 0);
        for subject in example_subjects(sample) {
            // On one line, but with the spaces of the indented form, so that it wraps between values.
            let spaced = format!("{subject:#}").lines().map(str::trim_start).collect::<Vec<_>>().join(" ");
            page.item(spaces(2), &text(&spaced, PLAIN));
        }
    }
    page.finish()
}
