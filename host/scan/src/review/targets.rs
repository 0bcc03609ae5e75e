//! The review of one of a scan's targets.

use assay_engine::Outcome;
use assay_model::{Collected, Kind, Subject, Target};
use foldhash::HashMap;

use super::{Case, Flag, LlmError, Review, Reviewer, one_line, rules, tidied};
use crate::judge::{judge, shown_name, sort_worst_first};
use crate::overlap;
use crate::plan::Plan;
use crate::policy::Standing;

/// A subject's worst findings get a second opinion, up to this many.
const FLAGS: usize = 3;

impl Reviewer {
    /// [`judge`], with the model's remarks added. It blocks, and cannot be called from async code.
    pub(crate) fn judge(
        &self,
        mut collected: Collected,
        subjects: &[Subject],
        mut outcome: Outcome,
        plan: &Plan,
        standing: &Standing,
    ) -> Target {
        let flags = self.flags(&outcome, plan);
        let case = Case { subjects, mask: &outcome.mask, plan, flags: &flags, purpose: None };
        let review = match assay_collect::block_on(self.review(&case)) {
            Ok(review) => review,
            Err(error) => {
                let failure = LlmError::Unreachable { origin: self.label().to_owned(), cause: error.to_string() };
                Review { failure: Some(failure), ..Review::default() }
            }
        };
        match &review.failure {
            Some(failure) => collected.errors.push(self.failure_text(failure)),
            None if review.requests == 0 => {}
            None => {
                let counts = [review.subjects, review.requests, review.dropped];
                collected.notes.push(rules::summary(self.label(), counts, &plan.language));
            }
        }
        let mut opinions = HashMap::default();
        for (flag, opinion) in review.opinions {
            let it = &outcome.detections[flags[flag].detection];
            let subject = (subjects[it.subject].kind, shown_name(&subjects[it.subject].name, &outcome.mask));
            let place = (plan.catalog.id_of(it).clone(), subject, it.pointer.clone(), it.excerpt.evidence.clone());
            opinions.entry(place).or_insert(opinion);
        }
        outcome.detections.extend(review.detections);

        let mut target = judge(collected, subjects, outcome, plan, standing);
        // After the verdict, so that an opinion can change nothing but words.
        for it in &mut target.findings {
            let subject = (it.subject.kind, it.subject.name.to_string());
            let place = (it.rule.clone(), subject, it.pointer.clone(), it.excerpt.evidence.clone());
            if let Some(opinion) = opinions.remove(&place) {
                it.message = [it.message.trim_end_matches('.'), &opinion].concat();
            }
        }
        target
    }

    fn flags(&self, outcome: &Outcome, plan: &Plan) -> Vec<Flag> {
        let mut candidates = overlap::distinct(&outcome.detections, plan);
        candidates.retain(|it| it.decides() && plan.catalog.rules[it.rule].kind >= Kind::Weakness);
        sort_worst_first(&mut candidates, plan);
        candidates.sort_by_key(|candidate| candidate.subject);
        let worst = candidates.chunk_by(|a, b| a.subject == b.subject).flat_map(|own| own.iter().take(FLAGS));
        let flags = worst.map(|it| Flag {
            subject: it.subject,
            detection: it.detection,
            title: tidied(&plan.catalog.rules[it.rule].title),
            evidence: one_line(&self.masked(&outcome.detections[it.detection].excerpt.evidence, &outcome.mask))
                .chars()
                .take(100)
                .collect(),
        });
        flags.collect()
    }
}
