//! Exchanges that come one at a time, through instances that stay.

use std::sync::{Arc, PoisonError};

use assay_model::{Subject, SubjectKind};

use super::lane::{Answers, Lane, Share};
use super::{Scene, conclude};
use crate::ruleset::{Rules, kinds_of, leading};
use crate::sandbox::{Instance, wit};
use crate::{Outcome, PackFailure};

/// What a built-in rule with this tag points at is masked like a secret.
pub const REDACT_TAG: &str = "redact";

/// An instance with no state to lose is replaced after this many exchanges, so that a pack's leaks do not add up.
const LIFETIME: u32 = 20_000;

/// One session's exchanges. A rule that keeps state sees them all, in order, and its `finish` is never called.
pub struct Stream {
    rules: Arc<Rules>,
    server: String,
    secrets: Vec<String>,
    seats: Vec<Seat>,
    next_id: u32,
}

struct Seat {
    pack: usize,
    share: Share,
    /// Whether it is there only to find secrets, which matter only when there is something to show.
    only_masks: bool,
    instance: Option<Instance>,
    /// A pack whose state was lost cannot vouch for the rest of the session.
    failure: Option<PackFailure>,
}

impl Stream {
    pub(crate) fn new(rules: Arc<Rules>, server: String, secrets: Vec<String>) -> Self {
        let shares = (0..rules.packs.len()).flat_map(|pack| [(pack, Share::Stateless), (pack, Share::Stateful)]);
        let seats = shares.filter_map(|(pack, share)| {
            let is_stateless = share == Share::Stateless;
            let own = rules.packs[pack].active_rules().map(|(_, rule)| rule).filter(|it| it.stateless == is_stateless);
            let only_masks = !kinds_of(own).contains(&SubjectKind::Exchange);
            (!only_masks || is_stateless && rules.masks(pack)).then_some(Seat {
                pack,
                share,
                only_masks,
                instance: None,
                failure: None,
            })
        });
        Self { seats: seats.collect(), rules, server, secrets, next_id: 0 }
    }

    /// None when no pack has anything to say. Without `is_new`, only the rules that keep state are asked.
    pub fn inspect(&mut self, subjects: &Arc<[Subject]>, is_new: bool) -> Option<Outcome> {
        if !is_new && self.seats.iter().all(|seat| seat.share == Share::Stateless) {
            return None;
        }
        if self.next_id.is_multiple_of(LIFETIME) {
            self.seats.iter_mut().filter(|seat| seat.share == Share::Stateless).for_each(|seat| seat.instance = None);
        }
        let scene = Arc::new(Scene::new(&self.rules, subjects, &[], self.next_id));
        self.next_id = (self.next_id + subjects.len() as u32) % (u32::MAX / 2);
        let mut answers: Vec<Answers> = self.rules.packs.iter().map(|_| Answers::default()).collect();
        self.feed(&scene, &answers, |seat| !seat.only_masks && (is_new || seat.share == Share::Stateful));
        let is_silent = |answers: &mut Answers| {
            answers.failure.get().is_none() && outcomes(answers).iter().all(|outcome| outcome.findings.is_empty())
        };
        if answers.iter_mut().all(is_silent) {
            return None;
        }
        // What is shown needs the secrets and the personal data that the stateless rules find.
        self.feed(&scene, &answers, |seat| seat.only_masks || !is_new && seat.share == Share::Stateless);
        self.mask_redacted(&mut answers);
        Some(conclude(&scene, answers, &self.secrets))
    }

    fn feed(&mut self, scene: &Arc<Scene>, answers: &[Answers], is_asked: impl Fn(&Seat) -> bool) {
        let servers = [self.server.as_str()];
        for seat in self.seats.iter_mut().filter(|seat| is_asked(seat)) {
            let answers = &answers[seat.pack];
            if let Some(failure) = &seat.failure {
                drop(answers.failure.set(failure.clone()));
            }
            Lane::new(scene, &servers, seat.pack, seat.share, answers).feed_kept(&mut seat.instance);
            if seat.share == Share::Stateful {
                seat.failure = answers.failure.get().cloned();
            }
        }
    }

    fn mask_redacted(&self, answers: &mut [Answers]) {
        let manifests = || self.rules.packs.iter().map(|active| active.pack.manifest());
        for (manifest, answers) in manifests().zip(answers).take(leading(manifests())) {
            let redacts = |rule: u32| {
                manifest.rules.get(rule as usize).is_some_and(|it| it.tags.iter().any(|tag| tag == REDACT_TAG))
            };
            for wit::Outcome { findings, secrets } in outcomes(answers) {
                secrets.extend(findings.iter().filter_map(|finding| match finding.place {
                    wit::Place::Text(excerpt) if redacts(finding.rule) => {
                        Some(wit::Secret { subject: finding.subject, excerpt })
                    }
                    _ => None,
                }));
            }
        }
    }
}

fn outcomes(answers: &mut Answers) -> &mut Vec<wit::Outcome> {
    answers.outcomes.get_mut().unwrap_or_else(PoisonError::into_inner)
}
