//! SARIF 2.1.0, within what GitHub's code scanning requires and keeps.

mod places;
mod rules;

use std::cmp::Reverse;
use std::collections::HashMap;
use std::io::{self, Write};

use assay_model::{BaselineState, FailedGate, Finding, Manifest, Report, RuleSpec, Target, Verdict};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

pub use self::places::Files;
use self::places::{Place, Places};
use crate::escape::{clipped, visible};
use crate::quote::Quote;
use crate::words::{self, document};
use crate::{json, outline};

/// GitHub keeps this many results of a run, and refuses a file with five times as many.
const MOST_RESULTS: usize = 5000;
/// GitHub's limit for a description. It also keeps the whole file within the limit on uploads.
const LONGEST_TEXT: usize = 1024;

pub fn write(report: &Report, manifests: &[&Manifest], files: &Files<'_>, out: impl Write) -> io::Result<()> {
    let specs = manifests.iter().flat_map(|pack| pack.rules.iter().map(|rule| (pack.rule_id(rule), rule))).collect();
    let mut run = Run {
        places: Places::new(files, report.pins_file.as_deref()),
        specs,
        rules: Vec::new(),
        results: Vec::new(),
        indexes: HashMap::new(),
        repeats: HashMap::new(),
    };
    let gated = report.targets.iter().filter(|target| target.failed_gates.iter().any(has_no_finding));
    let gated: Vec<&Target> = gated.collect();
    gated.iter().take(MOST_RESULTS).for_each(|target| run.add_gates(target));

    let mut findings: Vec<(&Target, &Finding)> =
        report.targets.iter().flat_map(|target| target.findings.iter().map(move |it| (target, it))).collect();
    findings.sort_by_key(|(_, it)| Reverse((it.blocks, it.decides(), it.kind, it.severity)));
    let room = MOST_RESULTS - run.results.len();
    findings.iter().take(room).for_each(|(target, finding)| run.add_finding(target, finding));

    let notifications = run.notifications(report, gated.len() + findings.len() > MOST_RESULTS);
    let mut described = json!({
        "tool": { "driver": { "name": "mcp-assay", "semanticVersion": env!("CARGO_PKG_VERSION"), "rules": run.rules } },
        "invocations": [{ "executionSuccessful": report.complete, "toolExecutionNotifications": notifications }],
        "originalUriBaseIds": Places::bases(),
        "columnKind": "unicodeCodePoints",
        "properties": { "verdict": report.verdict, "summary": outline::total(report) },
    });
    if let Some(target) = report.targets.iter().find(|target| !target.protocol_checks.is_empty()) {
        described["properties"]["protocol_score"] = json!(target.protocol_score);
        described["properties"]["protocol_checks"] = json!(target.protocol_checks);
    }
    // An empty list would say that the scan ran and found nothing.
    if !report.targets.is_empty() {
        described["results"] = Value::Array(run.results);
    }
    write_log(described, out)
}

pub(crate) fn write_log(run: Value, out: impl Write) -> io::Result<()> {
    let mut log = json!({ "$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0" });
    log["runs"] = Value::Array(vec![run]);
    json::write_value(&log, out)
}

struct Run<'a> {
    places: Places<'a>,
    specs: HashMap<String, &'a RuleSpec>,
    rules: Vec<Value>,
    results: Vec<Value>,
    /// Each rule's position in `rules`.
    indexes: HashMap<&'a str, usize>,
    /// How often each fingerprint has been given.
    repeats: HashMap<String, usize>,
}

impl<'a> Run<'a> {
    fn add_finding(&mut self, target: &Target, finding: &'a Finding) {
        let (Finding { rule, subject, .. }, excerpt) = (finding, Quote::of(finding));
        let mut text =
            format!("{} ({}: {} {})", finding.message, target.name, words::subject_kind(subject.kind), subject.name);
        match &finding.change {
            Some(change) => {
                for (label, side) in document::SIDES.into_iter().zip([&change.old, &change.new]) {
                    text.extend(side.as_ref().map(|side| format!(" {label}: \"{}\"", clipped(side, 300))));
                }
            }
            None if excerpt.evidence.is_empty() => {}
            None => text += &format!(" \"{}\"", excerpt.evidence),
        }
        text.extend(outline::remarks(finding).iter().map(|remark| format!("; {remark}")));

        let spec = self.specs.get(&**rule).copied();
        let index = self.index(rule, || rules::describe(finding, spec));
        let place = self.places.find(target, finding.location.as_ref());
        let mut result = self.result(target, &place, &finding.fingerprint, index, rules::level(finding), &text);
        result["locations"][0]["logicalLocations"] = json!([{
            "name": clipped(&subject.name, 200),
            "fullyQualifiedName": clipped(&format!("{}/{}{}", target.name, subject.name, finding.pointer), 400),
            "kind": subject.kind,
        }]);
        if !finding.trace.is_empty() {
            let steps = finding.trace.iter().zip(&excerpt.steps).map(|(step, (place, code))| {
                let physical = self.places.find(target, Some(&step.location)).physical();
                json!({ "location": { "physicalLocation": physical, "message": message(&format!("{place}: {code}")) } })
            });
            let threads = json!([{ "locations": steps.collect::<Vec<_>>() }]);
            result["codeFlows"] = json!([{ "message": message(words::source::PATH.get()), "threadFlows": threads }]);
        }
        result["properties"]["severity"] = finding.severity.as_str().into();
        result["properties"]["confidence"] = finding.confidence.as_str().into();
        finding.replay.iter().for_each(|file| result["properties"]["replay"] = visible(file).into());
        if let Some(suppression) = &finding.suppressed {
            let justification = visible(&words::suppression(suppression));
            result["suppressions"] =
                json!([{ "kind": "external", "status": "accepted", "justification": justification }]);
        }
        if finding.baseline == Some(BaselineState::Unchanged) {
            result["baselineState"] = "unchanged".into();
        }
        self.results.push(result);
    }

    fn add_gates(&mut self, target: &Target) {
        let text = format!("{}: {}", target.name, outline::failed_gates(target).join("; "));
        let level = if target.verdict == Verdict::Block { "error" } else { "warning" };
        let (index, place) = (self.index(rules::GATE, rules::describe_gate), self.places.find(target, None));
        let result = self.result(target, &place, rules::GATE, index, level, &text);
        self.results.push(result);
    }

    fn index(&mut self, rule: &'a str, describe: impl FnOnce() -> Value) -> usize {
        *self.indexes.entry(rule).or_insert_with(|| {
            self.rules.push(describe());
            self.rules.len() - 1
        })
    }

    fn result(&mut self, target: &Target, place: &Place, key: &str, rule: usize, level: &str, text: &str) -> Value {
        // The file's URI stands for the origin, which depends on the folder that the scan was started in.
        let hash = hex::encode(&Sha256::digest([place.uri.as_str(), target.name.as_str(), key].join("\0"))[..12]);
        let repeat = *self.repeats.entry(hash.clone()).and_modify(|count| *count += 1).or_insert(1);
        let mut result = json!({
            "ruleId": self.rules[rule]["id"],
            "ruleIndex": rule,
            "level": level,
            "message": message(text),
            "locations": [{ "physicalLocation": place.physical() }],
            "partialFingerprints": { "primaryLocationLineHash": format!("{hash}:{repeat}") },
            // SARIF wants these two on every result or on none.
            "suppressions": [],
            "properties": { "target": clipped(&target.name, 200), "origin": clipped(&target.origin, 400) },
        });
        if target.baseline.is_some() {
            result["baselineState"] = "new".into();
        }
        result
    }

    fn notifications(&mut self, report: &Report, is_cut: bool) -> Vec<Value> {
        let notice = |level: &str, text: &str| json!({ "level": level, "message": message(text) });
        let mut all: Vec<Value> = report.errors.iter().map(|error| notice("error", error)).collect();
        all.extend(is_cut.then(|| notice("warning", document::CUT.get())));
        all.extend(report.warnings.iter().map(|warning| notice("warning", warning)));
        all.extend(outline::conditions(report).iter().map(|line| notice("note", line)));
        all.extend(report.live_command.iter().map(|it| notice("note", &format!("{} {it}", words::LIVE_HINT))));
        for target in outline::worst_first(report) {
            let errors = target.errors.iter().map(|error| ("error", error.as_str()));
            let launch_only = target.is_launch_only().then(|| ("warning", words::LAUNCH_ONLY.get()));
            let files = target.files.map(words::source::files);
            let notes = files.iter().chain(&target.notes).map(|note| ("note", &**note));
            for (level, text) in errors.chain(launch_only).chain(notes) {
                let mut notice = notice(level, &format!("{}: {text}", target.name));
                notice["locations"] = json!([{ "physicalLocation": self.places.find(target, None).physical() }]);
                all.push(notice);
            }
        }
        all.truncate(MOST_RESULTS);
        all
    }
}

/// Whether no finding stands for this gate's failure.
fn has_no_finding(gate: &FailedGate) -> bool {
    match gate {
        FailedGate::FailOn { .. } | FailedGate::Deny { .. } | FailedGate::Pins { .. } => false,
        FailedGate::Policy { failed, .. } => failed.iter().any(has_no_finding),
        _ => true,
    }
}

/// A message within [`LONGEST_TEXT`], once it is escaped.
pub(crate) fn message(text: &str) -> Value {
    let mut escaped = (0..10).map(|halvings| plain(&clipped(text, (LONGEST_TEXT - 1) >> halvings)));
    json!({ "text": escaped.find(|escaped| escaped.chars().count() <= LONGEST_TEXT) })
}

/// SARIF reads `[a](b)` as a link, and viewers make one of a bare address.
fn plain(text: &str) -> String {
    let defanged = visible(text).replace("://", "[:]//").replace("www.", "www[.]");
    braces(&defanged.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]"))
}

/// SARIF reads `{0}` as a placeholder.
fn braces(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}")
}
