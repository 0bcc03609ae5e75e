//! The third layer: a model reads what the packs have passed. It can add a flag or a refusal, and nothing else.

use std::sync::Arc;

use assay_model::Subject;
use assay_scan::Ruling;
use sha2::{Digest, Sha256};

use super::inspect::{exchange, key};
use super::{Request, Verdict, Watch};
use crate::guard::Key;
use crate::reason::Reason;
use crate::{Action, Guard, Sender};

/// Whether this message, or this reply to one, is an act of the agent or goes into its context.
fn is_reviewed(sender: Sender, method: &str) -> bool {
    match method {
        "tools/call" => true,
        "tasks/result" | "resources/read" | "prompts/get" | "sampling/createMessage" | "elicitation/create" => {
            sender == Sender::Server
        }
        _ => false,
    }
}

/// The packs' verdicts share the cache, and none of their keys is made like this.
fn review_key(parts: &[&[u8]]) -> Key {
    let hashed = parts.iter().fold(Sha256::new_with_prefix("review"), |hasher, part| {
        hasher.chain_update(part.len().to_le_bytes()).chain_update(part)
    });
    hashed.finalize().into()
}

impl Watch {
    /// The packs' verdict on a message, with the model's added.
    pub(super) async fn review(&mut self, mut verdict: Verdict, sender: Sender, request: &Request) -> Verdict {
        if !self.guard.admitted.has_reviewer()
            || verdict.action == Action::Refused
            || !is_reviewed(sender, &request.method)
        {
            return verdict;
        }
        let (guard, server) = (&*self.guard, &self.server);
        let frame = verdict.changed.as_ref().unwrap_or(&verdict.original);
        // Boxed, so that a proxy without a model does not move its state about with each message.
        let reviewed = Box::pin(async move {
            let facts = request.facts.as_ref().ok_or("the tool's definition is nested too deeply")?;
            let name = request.tool.as_deref().unwrap_or(&request.method);
            let key = review_key(&[&key(frame, sender, facts, [name, server])]);
            guard.reviews(server, vec![(key, exchange(frame.text(), sender, facts, name)?)]).await
        });
        let flags = match reviewed.await {
            Ok(rulings) => rulings.iter().flatten().flat_map(|ruling| guard.flags(ruling)).collect(),
            Err(cause) => vec![Reason::Unchecked.flag(cause)],
        };
        if flags.iter().any(|flag| flag.blocks) {
            (verdict.action, verdict.changed) = (Action::Refused, None);
        }
        verdict.flags.splice(..0, flags);
        verdict
    }

    /// One ruling for each definition: the packs', with the model's added where they let it pass.
    pub(super) async fn screen(&mut self, subjects: &[Subject]) -> Vec<Ruling> {
        let mut rulings = self.guard.admitted.screen(&self.server, subjects);
        if !self.guard.admitted.has_reviewer() {
            return rulings;
        }
        let passed: Vec<usize> = (0..rulings.len()).filter(|index| !rulings[*index].blocks()).collect();
        let keyed = passed.iter().map(|index| {
            let it = &subjects[*index];
            let parts = [&self.server, it.kind.as_str(), &it.name, it.body().source()];
            (review_key(&parts.map(str::as_bytes)), it.clone())
        });
        let keyed: Vec<_> = keyed.collect();
        match Box::pin(self.guard.reviews(&self.server, keyed)).await {
            Ok(reviews) => {
                for (index, review) in passed.into_iter().zip(reviews) {
                    rulings[index].findings.extend(review.iter().flat_map(|review| review.findings.clone()));
                }
            }
            Err(cause) => rulings.iter_mut().for_each(|ruling| ruling.errors.push(cause.clone())),
        }
        rulings
    }
}

impl Guard {
    /// What the model says of each subject, from the cache where it can. A failure is not remembered.
    async fn reviews(&self, server: &str, keyed: Vec<(Key, Subject)>) -> Result<Vec<Option<Arc<Ruling>>>, String> {
        let mut reviews: Vec<_> = keyed.iter().map(|(key, _)| self.cached(key)).collect();
        let new: Vec<usize> = (0..keyed.len()).filter(|index| reviews[*index].is_none()).collect();
        if !new.is_empty() {
            let subjects = new.iter().map(|index| keyed[*index].1.clone()).collect();
            let rulings = self.admitted.review(server, subjects).await?;
            for (index, ruling) in new.into_iter().zip(rulings) {
                let ruling = (!ruling.findings.is_empty()).then(|| Arc::new(ruling));
                self.remember(keyed[index].0, ruling.clone());
                reviews[index] = Some(ruling);
            }
        }
        Ok(reviews.into_iter().map(Option::flatten).collect())
    }
}
