//! The review of what passes a proxy.

use std::sync::Arc;

use assay_engine::{Detection, Outcome};
use assay_model::{Subject, SubjectKind};

use super::{Case, LlmError, is_named, tidied};
use crate::judge::judge;
use crate::{Admitted, Ruling};

impl Admitted<'_> {
    /// Whether a model was named.
    pub fn has_reviewer(&self) -> bool {
        self.pending.rules.reviewer.is_some()
    }

    /// What the model alone says of each of these definitions, or of one exchange. The error says why it did not.
    pub async fn review(&self, name: &str, subjects: Vec<Subject>) -> Result<Vec<Ruling>, String> {
        let (plan, mut rulings) = (&self.pending.rules.plan, vec![Ruling::default(); subjects.len()]);
        let Some(reviewer) = &self.pending.rules.reviewer else { return Ok(rulings) };
        let subjects: Arc<[Subject]> = subjects.into();
        let exchange = subjects.first().filter(|subject| subject.kind == SubjectKind::Exchange);
        // Only a stream masks personal data. It is a new one, so that the session's rules see no message twice.
        let streamed = exchange.and_then(|_| self.stream().inspect(&subjects, true));
        let Outcome { failures, mask, .. } = streamed.unwrap_or_else(|| self.run(subjects.to_vec(), &[]));
        if !failures.is_empty() {
            return Err(reviewer.failure_text(&LlmError::Unmasked));
        }
        let description = exchange.and_then(|it| it.facts.as_ref()?.root().lookup("/tool/definition/description"));
        let purpose = description.map(|it| tidied(&reviewer.masked(&self.mask(&[&it.text()]).concat(), &mask)));

        let review = reviewer.review(&Case { subjects: &subjects, mask: &mask, plan, flags: &[], purpose }).await;
        if let Some(failure) = &review.failure {
            return Err(mask.apply(&reviewer.failure_text(failure)).into_owned());
        }
        let mut detections = review.detections;
        detections.sort_by_key(|detection| detection.subject);
        for own in detections.chunk_by(|a, b| a.subject == b.subject) {
            let index = own[0].subject;
            let detections = own.iter().map(|it| Detection { subject: 0, ..it.clone() }).collect();
            let outcome = Outcome { detections, failures: Vec::new(), mask: Arc::clone(&mask) };
            let mut target = judge(self.named(name), &subjects[index..=index], outcome, plan, &self.waiting.standing);
            target.findings.retain(|finding| finding.decides() && is_named(&finding.rule));
            rulings[index].findings = target.findings;
        }
        Ok(rulings)
    }
}
