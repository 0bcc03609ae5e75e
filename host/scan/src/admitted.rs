//! One server whose launch has passed the packs and the policy, for a caller that talks to it.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use assay_collect::{Connection, Denial, Endpoint};
use assay_engine::{Input, Outcome};
use assay_model::{Collected, Confidence, Excerpt, Report, Severity, Subject, SubjectKind, Verdict};

use crate::judge::failure_text;
use crate::pending::Waiting;
use crate::{Pending, Profile, Progress};

pub struct Admitted<'a> {
    pub(crate) pending: Pending<'a>,
    pub(crate) waiting: Waiting,
    connection: Connection,
    endpoint: Endpoint,
}

/// A rule that fired, before suppressions and gates.
#[derive(Clone, Debug)]
pub struct Hit {
    pub rule: Arc<str>,
    /// Its position among the subjects that were inspected.
    pub subject: usize,
    pub severity: Severity,
    pub confidence: Confidence,
    pub pointer: String,
    /// Masked.
    pub excerpt: Excerpt,
    /// Bytes of the subject's document.
    pub extent: Option<Range<usize>>,
}

impl<'a> Pending<'a> {
    /// For a scan of one URL or command. It starts nothing. The error is the report of why the server is left alone.
    pub fn admit(mut self, has_consent: bool) -> Result<Admitted<'a>, Box<Report>> {
        let Some(mut waiting) = self.take_waiting() else { return Err(self.finish_with(None).into()) };
        let cleared = waiting.clear(has_consent).and_then(|connection| {
            let collected = &mut waiting.member.collected;
            let endpoint = connection.endpoint(&self.options, collected);
            Some((endpoint.map_err(|cause| collected.errors.push(cause)).ok()?, connection))
        });
        match cleared {
            Some((endpoint, connection)) => Ok(Admitted { pending: self, waiting, connection, endpoint }),
            None => Err(self.finish_with(Some(waiting)).into()),
        }
    }
}

impl Admitted<'_> {
    pub fn endpoint(&self) -> Endpoint {
        self.endpoint.clone()
    }

    pub fn timeout(&self) -> Duration {
        self.pending.options.timeout
    }

    pub fn profile(&self) -> Profile {
        self.pending.rules.plan.provenance.profile.unwrap_or(Profile::UNNAMED)
    }

    /// What [`Self::report`] will judge.
    pub fn collected(&mut self) -> &mut Collected {
        &mut self.waiting.member.collected
    }

    /// Lists the server as a scan does. It blocks, and cannot be called from async code.
    pub fn list(&mut self) {
        self.waiting.member.connect(self.connection.clone(), &self.pending.options);
        // The listing may have renewed a stored login.
        if let Ok(endpoint) = self.connection.endpoint(&self.pending.options, &mut self.waiting.member.collected) {
            self.endpoint = endpoint;
        }
    }

    /// What the user can do about a request that was denied. It is not masked.
    pub fn remedy(&self, denial: &Denial) -> Option<String> {
        self.connection.remedy(&self.pending.options, denial)
    }

    /// Whether any rule that is switched on judges this protocol check.
    pub fn judges(&self, check: &str) -> bool {
        self.pending.rules.plan.rules(true).any(|rule| rule.judges(check))
    }

    /// Compiles now what [`Self::inspect`] will need for exchanges.
    pub fn preload(&self, progress: &(dyn Fn(Progress) + Sync)) {
        self.pending.rules.preload(&[SubjectKind::Exchange], progress);
    }

    /// Runs the packs on these subjects alone. The error names a pack that failed.
    pub fn inspect(&self, subjects: Vec<Subject>) -> Result<Vec<Hit>, String> {
        let catalog = &self.pending.rules.plan.catalog;
        let Outcome { detections, failures, mask } = self.run(subjects, &[]);
        if let Some((pack, failure)) = failures.first() {
            return Err(failure_text(&catalog.packs[*pack].name, failure, &mask));
        }
        let hits = detections.into_iter().map(|detection| Hit {
            rule: catalog.id_of(&detection).clone(),
            subject: detection.subject,
            severity: detection.severity,
            confidence: detection.confidence,
            pointer: detection.pointer,
            excerpt: detection.excerpt,
            extent: detection.extent,
        });
        Ok(hits.collect())
    }

    /// Whether this subject alone would block the server, under the gates, the suppressions and the policy.
    pub fn would_block(&self, subject: Subject) -> bool {
        let Collected { name, origin, .. } = &self.waiting.member.collected;
        let alone =
            Collected { name: name.clone(), origin: origin.clone(), subjects: vec![subject], ..Collected::default() };
        let assessed = self.pending.rules.assess(vec![(alone, &self.waiting.standing)]);
        assessed.targets.iter().any(|target| target.verdict == Verdict::Block)
    }

    /// The texts without the secrets that the user gave, or that the packs find in them.
    pub fn mask(&self, texts: &[&str]) -> Vec<String> {
        let mask = self.run(Vec::new(), texts).mask;
        texts.iter().map(|text| mask.apply(text).into_owned()).collect()
    }

    /// Its command or URL, masked as in a report.
    pub fn shown_origin(&self) -> String {
        let Collected { origin, subjects, .. } = &self.waiting.member.collected;
        self.run(subjects.clone(), &[origin]).mask.apply(origin).into_owned()
    }

    pub(crate) fn run(&self, subjects: Vec<Subject>, outgoing: &[&str]) -> Outcome {
        let Collected { name, secrets, .. } = &self.waiting.member.collected;
        let servers = std::slice::from_ref(name);
        self.pending.rules.ruleset.run(Input { servers, subjects: &subjects.into(), secrets, outgoing })
    }

    pub fn report(self) -> Report {
        self.pending.finish_with(Some(self.waiting))
    }
}
