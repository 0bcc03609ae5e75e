//! A target's differences from its record, as findings.

use assay_model::{Change, Confidence, Excerpt, Finding, Location, Subject, SubjectKind, SubjectName, Target};
use serde_json::{Map, Value};

use super::diff::{self, Difference};
use super::record::{Record, Sighting};
use super::rules::{Drift, MANIFEST};
use super::snapshot::{DUPLICATE, is_single};
use crate::catalog::Rule;
use crate::fingerprint;
use crate::judge::shown_name;

const EVIDENCE_CHARACTERS: usize = 600;

/// Only what was both pinned and read is compared, and nothing is called removed unless all was read.
pub(super) fn findings(record: &Record, now: &Sighting<'_>, target: &Target, language: &str) -> Vec<Finding> {
    let rules: Vec<Rule> = MANIFEST.rules.iter().map(|spec| Rule::worded(&MANIFEST, spec, language)).collect();
    let (sections, empty) = (&now.snapshot.sections, Map::new());
    let both_have = |kind| record.pinned.contains_key(&kind) && sections.contains_key(&kind);
    let mut findings = Vec::new();
    for &kind in SubjectKind::ALL {
        let is_definition = matches!(kind, SubjectKind::Tool | SubjectKind::Prompt | SubjectKind::Resource);
        if !both_have(if is_definition { SubjectKind::Server } else { kind }) {
            continue;
        }
        let (old, new) = (record.pinned.get(&kind).unwrap_or(&empty), sections.get(&kind).unwrap_or(&empty));
        for (key, old, new) in diff::paired(old, new).filter(|(_, _, new)| new.is_some() || now.is_whole) {
            for mut difference in diff::between(old, new, now.sealer(kind)) {
                let drift = match (old, new) {
                    (None, _) if !is_single(kind) => Drift::Added,
                    (_, None) if !is_single(kind) => Drift::Removed,
                    _ => Drift::Changed,
                };
                let name = if is_single(kind) { "" } else { key };
                difference.path.splice(..0, is_single(kind).then(|| key.to_owned()));
                findings.push(finding(&rules[drift as usize], (kind, name), &difference, now, target));
            }
        }
    }
    fingerprint::number(&mut findings);
    findings.sort_by_key(|finding| rules.iter().position(|rule| rule.id == finding.rule));
    findings
}

/// An entry that its config did not have when it was pinned. It is shown as it would be stored.
pub(super) fn added_entry(now: &Sighting<'_>, target: &Target, language: &str) -> Vec<Finding> {
    let rule = Rule::worded(&MANIFEST, &MANIFEST.rules[Drift::Added as usize], language);
    let sealer = now.sealer(SubjectKind::Launch);
    let launch = now.snapshot.sections.get(&SubjectKind::Launch).cloned().unwrap_or_default();
    let shown = Value::from(sealer.display(&sealer.value(&launch.into()), true));
    let difference = Difference { path: Vec::new(), old: None, new: Some(&shown) };
    let mut findings = vec![finding(&rule, (SubjectKind::Launch, ""), &difference, now, target)];
    fingerprint::number(&mut findings);
    findings
}

fn finding(
    rule: &Rule,
    (kind, key): (SubjectKind, &str),
    difference: &Difference<'_>,
    now: &Sighting<'_>,
    target: &Target,
) -> Finding {
    let subject = now.snapshot.subjects.get(&(kind, key.to_owned())).copied();
    let name = match subject {
        _ if is_single(kind) => target.name.clone(),
        Some(subject) => shown_name(&subject.name, now.mask),
        None => shown_name(as_written(key), now.mask),
    };
    let display = |value: &Value, is_stored| now.sealer(kind).display(value, is_stored);
    let change =
        Change { old: difference.old.map(|it| display(it, true)), new: difference.new.map(|it| display(it, false)) };
    let evidence = change.new.as_ref().or(change.old.as_ref()).into_iter().flat_map(|text| text.chars());
    let steps = difference.path.iter().map(|step| pointer_step(&shown_name(as_written(step), now.mask)));
    let location = subject.and_then(|subject| locate(subject, &difference.path)).or_else(|| {
        // What is gone has no place of its own.
        now.snapshot.subjects.get(&(SubjectKind::Server, String::new())).and_then(|server| locate(server, &[]))
    });
    let location = location.map(|it| Location { file: now.mask.for_names().apply(&it.file).into(), ..it });
    let mut finding = Finding {
        rule: rule.id.clone(),
        aliases: rule.aliases.clone(),
        title: rule.title.clone(),
        kind: rule.kind,
        severity: rule.severity,
        confidence: Confidence::High,
        blocks: false,
        suppressed: None,
        points: 0,
        subject: SubjectName { kind, name: name.into() },
        pointer: steps.collect(),
        excerpt: Excerpt { evidence: evidence.take(EVIDENCE_CHARACTERS).collect(), ..Excerpt::default() },
        message: rule.message.clone(),
        fix: rule.fix.clone(),
        fingerprint: String::new(),
        trace: Vec::new(),
        replay: None,
        extent: None,
        is_held: false,
        location: location.or_else(|| target.location.clone()),
        change: Some(Box::new(change)),
        baseline: None,
    };
    finding.fingerprint = fingerprint::of(&finding, "");
    finding
}

fn as_written(key: &str) -> &str {
    key.rsplit_once(DUPLICATE).map_or(key, |(written, _)| written)
}

fn pointer_step(key: &str) -> String {
    format!("/{}", key.replace('~', "~0").replace('/', "~1"))
}

/// The deepest part of the path that the subject still has.
fn locate(subject: &Subject, path: &[String]) -> Option<Location> {
    let mut value = subject.body();
    for step in path {
        let Some(child) = value.lookup(&pointer_step(as_written(step))) else { break };
        value = child;
    }
    subject.document.location(value.range().start)
}
