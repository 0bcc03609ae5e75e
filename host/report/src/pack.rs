//! `pack inspect`: what a pack's file says of itself.

use std::io::{self, Write};

use assay_model::{Manifest, Phrase, RuleSpec};
use serde::Serialize;

use crate::layout::{Page, spaces, text};
use crate::style::{BOLD, DIM, NAME, PLAIN};
use crate::{json, rules, words};

#[derive(Serialize)]
pub struct PackFile<'a> {
    pub digest: String,
    pub bytes: usize,
    pub abi: String,
    /// The ids of the keys whose signatures match.
    pub signers: Vec<String>,
    /// Why a scan would refuse it on this machine, or null.
    pub refusal: Option<String>,
    pub manifest: &'a Manifest,
}

pub fn write_json(file: &PackFile<'_>, out: impl Write) -> io::Result<()> {
    json::write_value(file, out)
}

pub fn describe(file: &PackFile<'_>, width: usize) -> String {
    let manifest = file.manifest;
    let mut page = Page::new(width);
    page.hanging(&text(&manifest.name, NAME.bold()).then(" ", PLAIN).then(&manifest.version, BOLD), 2);
    if !manifest.description.is_empty() {
        page.item(spaces(2), &text(&manifest.description, PLAIN));
    }
    let [digest, size, abi, signer, trust, masks, setting] = words::PACK_FACTS.map(Phrase::get);
    let mut facts = vec![(digest, file.digest.clone()), (size, words::bytes(file.bytes)), (abi, file.abi.clone())];
    facts.extend(file.signers.iter().map(|key| (signer, key.clone())));
    facts.push((trust, words::pack_trust(file.refusal.as_deref())));
    facts.extend(manifest.masks.then(|| (masks, words::PACK_MASKS.to_string())));
    let properties = manifest.settings.as_ref().and_then(|schema| schema.get("properties")?.as_object());
    facts.extend(properties.into_iter().flatten().map(|(key, schema)| {
        let default = schema.get("default").map(|default| format!(" = {default}")).unwrap_or_default();
        let about = schema.get("description").and_then(|it| it.as_str()).map(|about| format!("  {about}"));
        (setting, format!("{key}{default}{}", about.unwrap_or_default()))
    }));
    page.gap();
    page.table(2, facts.iter().map(|(label, _)| [text(label, DIM)]).collect(), |row, _| text(&facts[row].1, PLAIN));
    page.finish() + "\n" + &rules::table(&[manifest], "en")
}

/// A line for each rule that was added, removed or changed between two releases of a pack, as unescaped text.
pub fn rule_changes(old: &Manifest, new: &Manifest) -> String {
    let find = |manifest: &Manifest, rule: &RuleSpec| manifest.rules.iter().position(|other| other.id == rule.id);
    let line = |change: &str, rule: &RuleSpec, detail: &str| format!("  {change}  {}  {detail}\n", new.rule_id(rule));
    let summary =
        |rule: &RuleSpec| format!("{} {}: {}", rule.severity, rule.kind, rules::title(rule, "en").replace('\n', " "));
    let mut lines = String::new();
    for rule in &new.rules {
        lines.extend(match find(old, rule).map(|position| &old.rules[position]) {
            None => Some(line("added  ", rule, &summary(rule))),
            Some(before) => (before != rule).then(|| line("changed", rule, &differences(before, rule))),
        });
    }
    lines.extend(
        old.rules.iter().filter(|rule| find(new, rule).is_none()).map(|rule| line("removed", rule, &summary(rule))),
    );
    let shared = [
        (old.patterns != new.patterns, "patterns"),
        (old.settings != new.settings, "settings"),
        (old.masks != new.masks, "masking"),
    ];
    lines.extend(
        shared.iter().filter(|(differs, _)| *differs).map(|(_, part)| format!("  changed  the pack's {part}\n")),
    );
    if lines.is_empty() { "  Its rules are declared as before; their code may differ\n".to_owned() } else { lines }
}

fn differences(old: &RuleSpec, new: &RuleSpec) -> String {
    let parts = [
        (old.kind != new.kind, format!("kind {} -> {}", old.kind, new.kind)),
        (old.severity != new.severity, format!("severity {} -> {}", old.severity, new.severity)),
        ((&old.subjects, old.stateless) != (&new.subjects, new.stateless), "what it looks at".to_owned()),
        (old.supersedes != new.supersedes, "what it replaces".to_owned()),
        ((&old.aliases, &old.tags) != (&new.aliases, &new.tags), "aliases or tags".to_owned()),
        ((&old.text, &old.about, &old.example) != (&new.text, &new.about, &new.example), "wording".to_owned()),
    ];
    parts.into_iter().filter_map(|(differs, part)| differs.then_some(part)).collect::<Vec<_>>().join(", ")
}
