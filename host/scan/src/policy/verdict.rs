//! The policy's own judgement of a target.

use std::sync::Arc;

use assay_engine::Detection;
use assay_model::{FailedGate, Finding, Origin, Subject, Suppression, Verdict, say};
use foldhash::HashSet;

use super::servers::denies_name;
use super::{Enforcement, Standing};
use crate::judge::{bare_finding, sort_worst_first};
use crate::overlap::{self, Candidate};
use crate::{gate, score};

pub(crate) struct Ruling {
    enforced: bool,
    failed: Vec<FailedGate>,
    /// The positions of the detections that block.
    blocking: HashSet<usize>,
}

impl Enforcement {
    /// Judges the detections anew, and brings the policy to bear on `reported`, which the user's plan chose.
    pub(crate) fn rule(
        &self,
        standing: &Standing,
        name: &str,
        subjects: &[Subject],
        detections: &[Detection],
        reported: &mut Vec<Candidate>,
    ) -> Ruling {
        let plan = &self.plan;
        let mut own = overlap::distinct(detections, plan);
        standing.except(&mut own, subjects, self);
        own.retain(Candidate::decides);
        sort_worst_first(&mut own, plan);
        let mut findings: Vec<Finding> =
            own.iter().map(|it| bare_finding(it, &subjects[it.subject], "".into(), plan)).collect();
        let score = score::attribute(&mut findings);
        let (_, gates) = gate::decide(&mut findings, &own, score, true, plan);

        let by_name = self.policy.servers.deny.iter().find(|pattern| denies_name(pattern, name));
        let by_name = by_name.map(|pattern| FailedGate::ServerDenied { pattern: pattern.to_string() });
        let failed = standing.refusal.clone().or(by_name).into_iter().chain(gates).collect();
        let enforced = self.policy.enforces();
        let mut blocking = HashSet::default();
        if enforced {
            standing.except(reported, subjects, self);
            // What blocks is listed, even if a rule outside the policy supersedes it.
            let listed: HashSet<usize> = reported.iter().map(|candidate| candidate.detection).collect();
            for (candidate, _) in own.into_iter().zip(findings).filter(|(_, finding)| finding.blocks) {
                blocking.insert(candidate.detection);
                reported.extend((!listed.contains(&candidate.detection)).then_some(candidate));
            }
        } else {
            self.set_aside_own_findings(reported);
        }
        Ruling { enforced, failed, blocking }
    }

    /// An audit of a new pack must not block the repositories that it is rolled out to.
    fn set_aside_own_findings(&self, reported: &mut [Candidate]) {
        let reason = say!(
            "the policy that brings this rule is in audit mode",
            "la política que aporta esta regla está en modo de auditoría"
        );
        let suppression = Arc::new(Suppression { origin: Origin::Policy, owner: None, reason, expires: None });
        let is_own =
            |candidate: &&mut Candidate| self.own_packs.contains(&self.plan.catalog.pack_of(candidate.rule).full_name);
        reported.iter_mut().filter(is_own).for_each(|candidate| candidate.suppressed = Some(Arc::clone(&suppression)));
    }
}

impl Ruling {
    /// Whether the policy blocks on this finding, so that no settings file can suppress it.
    pub(crate) fn holds(&self, candidate: &Candidate) -> bool {
        self.blocking.contains(&candidate.detection)
    }

    /// Adds itself to the user's verdict and its reasons. `findings` were made from `candidates`.
    pub(crate) fn tighten(
        self,
        findings: &mut [Finding],
        candidates: &[Candidate],
        verdict: &mut Verdict,
        failed_gates: &mut Vec<FailedGate>,
    ) {
        let Self { enforced, failed, blocking } = self;
        if failed.is_empty() {
            return;
        }
        if enforced {
            for (finding, candidate) in findings.iter_mut().zip(candidates) {
                finding.blocks |= blocking.contains(&candidate.detection);
            }
            // Gates that `--fail-on none` only lists would now read as reasons.
            failed_gates.retain(|gate| *verdict == Verdict::Block && !failed.contains(gate));
            *verdict = Verdict::Block;
        }
        failed_gates.push(FailedGate::Policy { enforced, failed });
    }
}
