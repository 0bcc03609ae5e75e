//! Running cases through the engine, and comparing what came back with what was wanted.

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use assay_engine::{Detection, Input, Mask, Ruleset};
use assay_model::{Confidence, Excerpt, RuleSpec, Sample, Severity, fill_message};

use crate::cases::{Case, Wanted};
use crate::{Author, AuthorError, CaseProblem, Draft, Suite};

#[derive(Debug, Default)]
pub struct TestRun {
    pub passed: usize,
    pub rules: Vec<RuleRun>,
    pub failures: Vec<FailedCase>,
    /// Cases that are missing or could not be read.
    pub problems: Vec<CaseProblem>,
}

impl TestRun {
    pub fn failed(&self) -> usize {
        self.failures.len() + self.problems.len()
    }
}

#[derive(Debug)]
pub struct RuleRun {
    pub id: String,
    pub cases: usize,
    pub failed: usize,
    /// For all its cases, each in a fresh instance. Compiling is left out.
    pub time: Duration,
}

#[derive(Debug)]
pub struct FailedCase {
    pub rule: String,
    pub path: PathBuf,
    pub line: usize,
    /// The case's subjects, as JSON.
    pub subjects: Vec<String>,
    /// Each expectation that was not met.
    pub wanted: Vec<String>,
    pub found: Vec<Found>,
}

/// A finding, as a rule's author needs to see it. Its text is not escaped.
#[derive(Clone, Debug)]
pub struct Found {
    pub server: String,
    pub subject: String,
    pub pointer: String,
    pub severity: Severity,
    pub confidence: Confidence,
    pub message: String,
    pub excerpt: Excerpt,
}

impl Found {
    pub(crate) fn new(detection: Detection, rule: &RuleSpec, sample: &Sample) -> Self {
        let Detection { subject, pointer, severity, confidence, excerpt, args, .. } = detection;
        let subject = &sample.subjects[subject];
        Self {
            server: sample.servers[subject.server as usize].clone(),
            subject: subject.name.clone(),
            message: rule
                .wording("en")
                .map(|wording| fill_message(&wording.message, &args, &wording.terms))
                .unwrap_or_default(),
            pointer,
            severity,
            confidence,
            excerpt,
        }
    }
}

pub(crate) fn run(ruleset: &Ruleset, sample: &Sample) -> assay_engine::Outcome {
    let subjects = sample.subjects.as_slice().into();
    ruleset.run(Input { servers: &sample.servers, subjects: &subjects, secrets: &[], outgoing: &[] })
}

impl Author {
    /// Runs each case with its own rule alone.
    pub fn test(&self, draft: &Draft, suite: &Suite) -> Result<TestRun, AuthorError> {
        let pack = draft.load()?;
        let mut result = TestRun { problems: suite.problems.clone(), ..TestRun::default() };
        for file in &suite.files {
            let rule = &draft.manifest.rules[file.rule];
            let mut rulesets = HashMap::new();
            let (id, failed_before, mut time) = (draft.manifest.rule_id(rule), result.failures.len(), Duration::ZERO);
            for (line, case) in &file.cases {
                let ruleset = (rulesets.entry(&case.settings))
                    .or_insert_with(|| self.ruleset(&pack, vec![file.rule], &case.settings));
                ruleset.load(assay_model::SubjectKind::ALL, &|_| ());
                let start = Instant::now();
                let outcome = run(ruleset, &case.sample);
                time += start.elapsed();
                let found: Vec<_> =
                    outcome.detections.into_iter().map(|it| Found::new(it, rule, &case.sample)).collect();
                let wanted: Vec<_> = match outcome.failures.first() {
                    Some((_, failure)) => vec![format!("the pack to finish, but it {failure}")],
                    None => unmet_findings(case, &found).chain(unmet_masking(case, &outcome.mask)).collect(),
                };
                if wanted.is_empty() {
                    result.passed += 1;
                    continue;
                }
                result.failures.push(FailedCase {
                    rule: id.clone(),
                    path: file.path.clone(),
                    line: *line,
                    subjects: case.sample.subjects.iter().map(|it| format!("{} {:?}", it.kind, it.body())).collect(),
                    wanted,
                    found,
                });
            }
            result.rules.push(RuleRun {
                id,
                cases: file.cases.len(),
                failed: result.failures.len() - failed_before,
                time,
            });
        }
        Ok(result)
    }
}

fn unmet_findings(case: &Case, found: &[Found]) -> impl Iterator<Item = String> {
    let takes_low = case.wanted.as_ref().is_some_and(|wanted| wanted.confidence == Some(Confidence::Low));
    let counted: Vec<_> = found.iter().filter(|found| takes_low || found.confidence > Confidence::Low).collect();
    let unmet = match &case.wanted {
        None => [(!counted.is_empty()).then(|| "no finding above low confidence".to_owned()), None],
        Some(wanted) => [
            (!counted.iter().any(|found| meets(found, wanted))).then(|| describe(wanted)),
            (wanted.count.filter(|count| count.get() != counted.len()))
                .map(|count| format!("a count of {count}, not {}", counted.len())),
        ],
    };
    unmet.into_iter().flatten()
}

fn meets(found: &Found, wanted: &Wanted) -> bool {
    wanted.severity.is_none_or(|severity| severity == found.severity)
        && wanted.confidence.is_none_or(|confidence| confidence == found.confidence)
        && wanted.evidence.as_ref().is_none_or(|words| found.excerpt.evidence.contains(words))
}

fn describe(wanted: &Wanted) -> String {
    let mut text =
        format!("a finding of {} confidence", wanted.confidence.map_or("medium or high", Confidence::as_str));
    text.extend(wanted.severity.map(|severity| format!(" and {severity} severity")));
    text.extend(wanted.evidence.as_ref().map(|words| format!(", with \"{words}\" in its evidence")));
    text
}

fn unmet_masking(case: &Case, mask: &Mask) -> impl Iterator<Item = String> {
    let survives = |text: &String| {
        let strings = case.strings_with(text);
        // A secret that the case holds only in disguise is tried on its own.
        let strings = if strings.is_empty() { std::slice::from_ref(text) } else { &strings };
        strings.iter().any(|string| mask.apply(string).contains(text))
    };
    let leaked = case.masked.as_ref().filter(|text| survives(text)).map(|text| format!("\"{text}\" to be masked"));
    let hidden = case.shown.as_ref().filter(|text| !survives(text)).map(|text| format!("\"{text}\" to be shown"));
    leaked.into_iter().chain(hidden)
}
