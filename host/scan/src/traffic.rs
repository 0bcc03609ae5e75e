//! Judging an admitted server's live traffic: what it lists, and each message.

use std::ops::Range;
use std::sync::Arc;

use assay_engine::Stream;
use assay_model::{Collected, Confidence, Finding, RuleSpec, Subject, SubjectKind, Target};
use foldhash::HashMap;

use crate::Admitted;
use crate::judge::{judge, shown_name};
use crate::scanner::Assessed;

/// What the packs, the gates and the policy say of one message or definition.
#[derive(Clone, Debug, Default)]
pub struct Ruling {
    /// Worst first, and only those that decide.
    pub findings: Vec<Finding>,
    /// Why it could not be checked.
    pub errors: Vec<String>,
    /// For a message: what each finding points at, in bytes of its subject's document.
    pub spans: Vec<(Arc<str>, Range<usize>)>,
    /// Whether a rule that keeps state had a say, so that the same message may be judged otherwise another time.
    pub depends_on_session: bool,
}

impl Ruling {
    pub fn blocks(&self) -> bool {
        !self.errors.is_empty() || self.findings.iter().any(|finding| finding.blocks)
    }
}

impl Admitted<'_> {
    /// The packs' state for one session.
    pub fn stream(&self) -> Stream {
        let Collected { name, secrets, .. } = &self.waiting.member.collected;
        self.pending.rules.ruleset.stream(name.clone(), secrets.clone())
    }

    /// None when there is nothing to say. Without `is_new`, that goes only for the rules that keep state.
    pub fn rule_on(&self, stream: &mut Stream, name: &str, exchange: Subject, is_new: bool) -> Option<Ruling> {
        let (subjects, plan) = (Arc::from([exchange]), &self.pending.rules.plan);
        let outcome = stream.inspect(&subjects, is_new)?;
        let manifests = self.pending.rules.ruleset.packs();
        let depends_on_session =
            outcome.detections.iter().any(|it| !manifests[it.pack].pack.manifest().rules[it.rule].stateless);
        let sure = outcome.detections.iter().filter(|it| it.confidence > Confidence::Low);
        let spans = sure.filter_map(|it| Some((plan.catalog.id_of(it).clone(), it.extent.clone()?))).collect();
        let has_failed = !outcome.failures.is_empty();
        let Target { mut findings, errors, .. } =
            judge(self.named(name), &subjects, outcome, plan, &self.waiting.standing);
        findings.retain(Finding::decides);
        Some(Ruling { findings, errors: if has_failed { errors } else { Vec::new() }, spans, depends_on_session })
    }

    /// One ruling for each subject, with its drift from the pins. Pins are compared only beside a `server` subject.
    pub fn screen(&self, name: &str, subjects: &[Subject]) -> Vec<Ruling> {
        let launches = self.waiting.member.collected.subjects.iter().filter(|it| it.kind == SubjectKind::Launch);
        let collected = Collected { subjects: launches.chain(subjects).cloned().collect(), ..self.named(name) };
        let Assessed { mut targets, mask, is_sound } =
            self.pending.rules.assess(vec![(collected, &self.waiting.standing)]);
        let Some(target) = targets.pop() else { return Vec::new() };
        let pins =
            self.pending.rules.plan.pins.as_ref().filter(|_| subjects.iter().any(|it| it.kind != SubjectKind::Server));
        let mut errors = if is_sound { Vec::new() } else { target.errors.clone() };
        errors.extend(pins.and_then(|pins| pins.lack_of(&target)));

        // Definitions that share a name share their findings, since a call cannot tell them apart.
        let mut by_subject = HashMap::<_, Vec<Finding>>::default();
        for finding in target.findings.into_iter().filter(Finding::decides) {
            let name = Some(&finding.subject.name).filter(|_| finding.subject.kind != SubjectKind::Server);
            by_subject.entry((finding.subject.kind, name.map(|it| it.to_string()))).or_default().push(finding);
        }
        let rulings = subjects.iter().map(|subject| {
            let name = (subject.kind != SubjectKind::Server).then(|| shown_name(&subject.name, &mask));
            let findings = by_subject.get(&(subject.kind, name)).cloned().unwrap_or_default();
            Ruling { findings, errors: errors.clone(), ..Ruling::default() }
        });
        rulings.collect()
    }

    pub(crate) fn named(&self, name: &str) -> Collected {
        let Collected { origin, secrets, .. } = &self.waiting.member.collected;
        Collected { name: name.to_owned(), origin: origin.clone(), secrets: secrets.clone(), ..Collected::default() }
    }

    /// What it is called until it says so itself.
    pub fn name(&self) -> &str {
        &self.waiting.member.collected.name
    }

    /// Every rule that a finding may name, by its id.
    pub fn rules(&self) -> impl Iterator<Item = (String, &RuleSpec)> {
        let manifests = self.pending.scanner.manifests().into_iter();
        manifests.flat_map(|it| it.rules.iter().map(move |rule| (format!("{}/{}", it.short_name(), rule.id), rule)))
    }
}
