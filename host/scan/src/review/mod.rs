//! The opt-in review by a language model.
//!
//! Each subject becomes a masked `passage`. Those go out in batches, as data under a fixed `prompt`, through the
//! `client`. A remark that quotes its passage becomes a detection of one of the host's `rules`, and is judged like any
//! other. Nothing here can take a detection away.

mod client;
mod error;
mod passage;
mod prompt;
mod provider;
mod rules;
mod targets;
#[cfg(test)]
mod tests;
mod traffic;

use std::ops::Range;

use assay_engine::{Detection, Mask};
use assay_model::json::NodeId;
use assay_model::{Confidence, Excerpt, Severity, Subject, say};
use futures_util::{StreamExt, stream};
use serde_json::{Value, json};

use self::client::{AT_ONCE, Client};
pub use self::error::LlmError;
use self::passage::{Passage, one_line};
use self::prompt::Answer;
pub use self::provider::Llm;
use self::rules::Concern;
pub(crate) use self::rules::{MANIFEST, is_named};
use crate::judge::shown_name;
use crate::plan::Plan;

/// The most text of one target, page or message. It bounds what a server can make the user pay.
const TEXT_BYTES: usize = 1 << 20;
/// Of a quotation, a reason or a provider's error.
const SHOWN_CHARACTERS: usize = 300;
const POINTER_BYTES: usize = 1_000;

pub(crate) struct Reviewer {
    client: Client,
    /// The place of [`MANIFEST`] in the catalog.
    pack: usize,
}

/// Subjects to review, and what goes with them.
struct Case<'a> {
    subjects: &'a [Subject],
    mask: &'a Mask,
    plan: &'a Plan,
    /// Other rules' findings to give an opinion on, in order of subject.
    flags: &'a [Flag],
    /// For a message: what its tool says that it does. Masked.
    purpose: Option<String>,
}

struct Flag {
    subject: usize,
    detection: usize,
    title: String,
    evidence: String,
}

#[derive(Default)]
struct Review {
    detections: Vec<Detection>,
    /// A position among the case's flags, and what to add to that finding's message.
    opinions: Vec<(usize, String)>,
    subjects: usize,
    requests: usize,
    dropped: usize,
    /// What was found before it still stands.
    failure: Option<LlmError>,
}

/// One part of one subject's passage. Its id is its position in its batch.
struct Item {
    subject: usize,
    part: Range<usize>,
    flags: Vec<usize>,
    written: Value,
}

/// Outside words, fit to be put in a sentence of ours. They are still hostile, and are escaped where they are shown.
fn tidied(text: &str) -> String {
    clipped(&one_line(text).replace('`', "'"))
}

fn clipped(text: &str) -> String {
    text.char_indices().nth(SHOWN_CHARACTERS).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

impl Reviewer {
    /// [`MANIFEST`] is the last in the plan's catalog.
    pub(crate) fn new(llm: &Llm, plan: &Plan) -> Result<Self, LlmError> {
        let reviewer = Self { client: Client::new(llm.clone())?, pack: plan.catalog.packs.len() - 1 };
        if reviewer.concerns(plan).next().is_some() { Ok(reviewer) } else { Err(LlmError::RulesOff) }
    }

    fn label(&self) -> &str {
        &self.client.llm.label
    }

    fn concerns(&self, plan: &Plan) -> impl Iterator<Item = Concern> {
        let first = plan.catalog.packs[self.pack].first_rule;
        Concern::ALL.into_iter().filter(move |concern| plan.runs(first + *concern as usize))
    }

    fn masked(&self, text: &str, mask: &Mask) -> String {
        self.client.llm.without_key(&mask.apply(text))
    }

    fn failure_text(&self, failure: &LlmError) -> String {
        say!("the review by {} failed: {failure}", "falló la revisión de {}: {failure}", self.label())
    }

    async fn review(&self, case: &Case<'_>) -> Review {
        let is_asked = |concern: &Concern| case.subjects.iter().any(|it| concern.subjects().contains(&it.kind));
        let concerns: Vec<Concern> = self.concerns(case.plan).filter(is_asked).collect();
        let passages = match self.passages(case, &concerns) {
            Ok(passages) => passages,
            Err(failure) => return Review { failure: Some(failure), ..Review::default() },
        };
        let batches = self.batches(case, &passages);
        let (orders, schema) = (prompt::orders(&concerns, &case.plan.language), prompt::schema(&concerns));
        let question = |batch: &Vec<Item>| {
            let flags = batch.iter().map(|item| item.flags.len()).sum();
            let schema = match self.client.llm.takes_bounds() {
                true => prompt::bounded(schema.clone(), batch.len(), flags),
                false => schema.clone(),
            };
            (Value::from_iter(batch.iter().map(|item| item.written.clone())).to_string(), schema)
        };
        let questions: Vec<_> = batches.iter().map(question).collect();
        let requests: Vec<_> = questions.iter().map(|(data, schema)| self.client.ask(&orders, data, schema)).collect();
        let mut answers = stream::iter(requests).buffered(AT_ONCE);

        let mut review =
            Review { subjects: passages.iter().filter(|it| !it.text.is_empty()).count(), ..Review::default() };
        while let Some(answer) = answers.next().await {
            let reading = Reading { reviewer: self, case, passages: &passages, batch: &batches[review.requests] };
            let Answer { findings, opinions } = match answer.and_then(|text| Answer::read(&text)) {
                Ok(answer) => answer,
                Err(failure) => return Review { failure: Some(failure), ..review },
            };
            let kept = review.detections.len() + review.opinions.len();
            review.detections.extend(findings.iter().filter_map(|remark| reading.finding(remark, &concerns)));
            review.opinions.extend(opinions.iter().filter_map(|remark| reading.opinion(remark)));
            review.dropped += findings.len() + opinions.len() + kept - review.detections.len() - review.opinions.len();
            review.requests += 1;
        }
        review
    }

    /// One for each subject. It is empty for one that is not to be sent.
    fn passages(&self, case: &Case<'_>, concerns: &[Concern]) -> Result<Vec<Passage>, LlmError> {
        let mut left = TEXT_BYTES;
        let passages = case.subjects.iter().map(|subject| {
            if !concerns.iter().any(|concern| concern.subjects().contains(&subject.kind)) {
                return Ok(Passage::default());
            }
            if case.mask.withholds() {
                return Err(LlmError::Unmasked);
            }
            let passage = Passage::of(subject, &|text| self.masked(text, case.mask), left);
            left = left.checked_sub(passage.text.len()).ok_or(LlmError::TooMuch(TEXT_BYTES))?;
            Ok(passage)
        });
        passages.collect()
    }

    fn batches(&self, case: &Case<'_>, passages: &[Passage]) -> Vec<Vec<Item>> {
        let most = self.client.llm.provider.batch_bytes();
        let (mut batches, mut batch, mut bytes) = (Vec::new(), Vec::<Item>::new(), 0);
        for (subject, passage) in passages.iter().enumerate() {
            let Subject { kind, name, .. } = &case.subjects[subject];
            let name = shown_name(&self.masked(name, case.mask), case.mask);
            let own = case.flags.partition_point(|it| it.subject < subject)
                ..case.flags.partition_point(|it| it.subject <= subject);
            let mut unasked: Vec<usize> = own.collect();
            for part in passage.parts(most) {
                let text = &passage.text[part.clone()];
                // A flag goes with the part that shows it, or else with the last.
                let is_here =
                    |flag: &mut usize| part.end == passage.text.len() || text.contains(&case.flags[*flag].evidence);
                let flags: Vec<usize> = unasked.extract_if(.., is_here).collect();
                let mut written = json!({"id": 0, "kind": kind, "name": name, "text": text});
                case.purpose.iter().for_each(|purpose| written["tool_description"] = purpose.as_str().into());
                if !flags.is_empty() {
                    let shown = flags.iter().map(|flag| &case.flags[*flag]).enumerate();
                    written["flags"] =
                        shown.map(|(id, it)| json!({"id": id, "claim": it.title, "evidence": it.evidence})).collect();
                }
                let size = written.to_string().len();
                if !batch.is_empty() && bytes + size > most {
                    batches.push(std::mem::take(&mut batch));
                    bytes = 0;
                }
                bytes += size;
                written["id"] = batch.len().into();
                batch.push(Item { subject, part, flags, written });
            }
        }
        batches.extend((!batch.is_empty()).then_some(batch));
        batches
    }
}

/// Checks the remarks of one answer against what was sent. A remark that fails any check is dropped.
struct Reading<'a> {
    reviewer: &'a Reviewer,
    case: &'a Case<'a>,
    passages: &'a [Passage],
    batch: &'a [Item],
}

impl Reading<'_> {
    fn quoted(&self, remark: &Value) -> Option<(&Item, String, NodeId)> {
        let item = self.batch.get(usize::try_from(remark["item"].as_u64()?).ok()?)?;
        let quote = one_line(remark["quote"].as_str()?);
        let node = self.passages[item.subject].find(item.part.clone(), &quote)?;
        Some((item, quote, node))
    }

    fn reason(&self, remark: &Value) -> Option<String> {
        Some(tidied(&self.reviewer.masked(remark["reason"].as_str()?, self.case.mask)))
    }

    fn finding(&self, remark: &Value, concerns: &[Concern]) -> Option<Detection> {
        let (item, quote, node) = self.quoted(remark)?;
        // Anthropic does not promise the letter case of an enum.
        let (named, severity) = (remark["concern"].as_str()?, remark["severity"].as_str()?.to_lowercase());
        let rule = *concerns.iter().find(|concern| concern.id().eq_ignore_ascii_case(named))? as usize;
        let subject = &self.case.subjects[item.subject];
        let value = subject.document.value(node);
        let pointer = self.case.mask.for_names().apply(&value.pointer_from(subject.node)).into_owned();
        let pointer = self.reviewer.client.llm.without_key(&pointer);
        Some(Detection {
            pack: self.reviewer.pack,
            rule,
            subject: item.subject,
            severity: severity.parse::<Severity>().ok()?.min(MANIFEST.rules[rule].severity),
            confidence: Confidence::Medium,
            args: vec![self.reviewer.label().to_owned(), self.reason(remark)?],
            pointer: pointer[..pointer.floor_char_boundary(POINTER_BYTES)].to_owned(),
            excerpt: Excerpt { evidence: clipped(&quote), ..Excerpt::default() },
            // A model quotes other words each time, so the fingerprint rests on all that it was shown.
            lasting_evidence: Some(self.passages[item.subject].text[item.part.clone()].to_owned()),
            extent: Some(passage::extent(value, clipped(&quote).trim_end_matches('…').trim_end())),
        })
    }

    fn opinion(&self, remark: &Value) -> Option<(usize, String)> {
        let (item, ..) = self.quoted(remark)?;
        let flag = *item.flags.get(usize::try_from(remark["flag"].as_u64()?).ok()?)?;
        let (agrees, reason) = (remark["agrees"].as_bool()?, self.reason(remark)?);
        Some((flag, rules::second_opinion(self.reviewer.label(), agrees, &reason, &self.case.plan.language)))
    }
}
