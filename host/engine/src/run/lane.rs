//! Streaming batches through some of one pack's rules.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use assay_model::{Phrase, SubjectKind};

use super::scene::{Batch, Scene};
use crate::PackFailure;
use crate::limits::{REPORTED_BYTES, SECRETS};
use crate::matcher::NOT_ITS_OWN;
use crate::prepare::{LABELS, Tables};
use crate::ruleset::kinds_of;
use crate::sandbox::{self, Instance, Row, wit};

/// What one pack has said about one target.
#[derive(Default)]
pub(super) struct Answers {
    pub(super) outcomes: Mutex<Vec<wit::Outcome>>,
    pub(super) failure: OnceLock<PackFailure>,
    findings: AtomicUsize,
    secrets: AtomicUsize,
    bytes: AtomicUsize,
}

/// Threads that feed one lane at the same time each get an instance of their own.
pub(super) struct Lane<'a> {
    scene: &'a Arc<Scene>,
    servers: &'a [&'a str],
    pack: usize,
    rules: Vec<u32>,
    kinds: Vec<SubjectKind>,
    masks: bool,
    answers: &'a Answers,
    idle: Mutex<Vec<Instance>>,
}

/// Which of a pack's rules a lane runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Share {
    All,
    /// Masking goes with these, since it needs no state.
    Stateless,
    Stateful,
}

impl<'a> Lane<'a> {
    pub(super) fn new(
        scene: &'a Arc<Scene>,
        servers: &'a [&'a str],
        pack: usize,
        share: Share,
        answers: &'a Answers,
    ) -> Self {
        let own = || {
            let rules = scene.rules.packs[pack].active_rules();
            rules.filter(move |(_, rule)| share == Share::All || rule.stateless == (share == Share::Stateless))
        };
        let masks = share != Share::Stateful && scene.rules.masks(pack);
        let kinds = if masks { SubjectKind::ALL.to_vec() } else { kinds_of(own().map(|(_, rule)| rule)) };
        let rules = own().map(|(position, _)| position as u32).collect();
        Self { scene, servers, pack, rules, kinds, masks, answers, idle: Mutex::default() }
    }

    pub(super) fn feed(&self, batch: &Batch) {
        if self.kinds.contains(&batch.kind) && self.answers.failure.get().is_none() {
            self.record(self.inspect(batch));
        }
    }

    pub(super) fn finish(self) {
        let deadline = self.scene.rules.engine.limits().deadline_for(self.scene.bytes);
        let instances = std::mem::take(&mut *self.idle.lock().unwrap_or_else(PoisonError::into_inner));
        for instance in instances.into_iter().take_while(|_| self.answers.failure.get().is_none()) {
            self.record(instance.finish(deadline));
        }
    }

    /// Feeds the whole scene to an instance that outlives it. One that fails is not given back.
    pub(super) fn feed_kept(self, kept: &mut Option<Instance>) {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        kept.iter_mut().for_each(|instance| instance.show(Some((Arc::clone(self.scene), self.pack))));
        idle().extend(kept.take());
        self.scene.batches.iter().for_each(|batch| self.feed(batch));
        *kept = idle().pop();
        kept.iter_mut().for_each(|instance| instance.show(None));
    }

    fn start(&self) -> Result<Instance, PackFailure> {
        let rules = &self.scene.rules;
        let settings = rules.settings[self.pack].as_ref().map_err(PackFailure::clone)?.text();
        let loaded = rules.load(self.pack, &|_| ())?;
        let mut instance = Instance::new(&rules.engine, loaded, Some((Arc::clone(self.scene), self.pack)))?;
        instance.begin(wit::Target { rules: &self.rules, settings, servers: self.servers })?;
        Ok(instance)
    }

    fn inspect(&self, batch: &Batch) -> Result<wit::Outcome, PackFailure> {
        let matcher = self.scene.matcher(batch);
        let tables = self.scene.prepared(batch);
        if let Some(failure) = matcher.failure(self.pack).or_else(|| self.scene.overruns[self.pack].get()) {
            return Err(failure.clone());
        }
        let idle = self.idle.lock().unwrap_or_else(PoisonError::into_inner).pop();
        let mut instance = idle.map_or_else(|| self.start(), Ok)?;
        let (subjects, hits) = own_hits(tables, matcher.numbers(self.pack));
        let tables = sandbox::Batch {
            kind: batch.kind.as_str(),
            server: batch.server,
            text: tables.text.as_bytes(),
            labels: LABELS,
            subjects: &subjects,
            fields: &tables.fields,
            sentences: &tables.sentences,
            hits: &hits,
            params: &tables.params,
        };
        let outcome = instance.inspect(tables, self.scene.rules.engine.limits().deadline_for(batch.bytes))?;
        self.idle.lock().unwrap_or_else(PoisonError::into_inner).push(instance);
        Ok(outcome)
    }

    fn record(&self, outcome: Result<wit::Outcome, PackFailure>) {
        match outcome.and_then(|outcome| self.admit(outcome)) {
            Ok(outcome) => self.answers.outcomes.lock().unwrap_or_else(PoisonError::into_inner).push(outcome),
            Err(failure) => drop(self.answers.failure.set(failure)),
        }
    }

    fn admit(&self, mut outcome: wit::Outcome) -> Result<wit::Outcome, PackFailure> {
        let count = |total: &AtomicUsize, more: usize, what: &'static str, limit: usize| {
            let within = total.fetch_add(more, Ordering::Relaxed) + more <= limit;
            if within { Ok(()) } else { Err(PackFailure::Flood { what, limit }) }
        };
        // A pack may ignore the list of rules that it was given. The lane of the other rules reports those.
        let known = self.scene.rules.packs[self.pack].pack.manifest().rules.len() as u32;
        outcome.findings.retain(|finding| finding.rule >= known || self.rules.contains(&finding.rule));
        outcome.secrets.retain(|_| self.masks);
        let most = self.scene.most_findings();
        count(&self.answers.findings, outcome.findings.len(), Phrase("findings", "hallazgos").get(), most)?;
        count(&self.answers.secrets, outcome.secrets.len(), Phrase("secrets", "secretos").get(), SECRETS)?;
        count(
            &self.answers.bytes,
            reported_bytes(&outcome),
            Phrase("bytes of text", "bytes de texto").get(),
            REPORTED_BYTES,
        )?;
        Ok(outcome)
    }
}

/// The text that the host will have to keep or read.
fn reported_bytes(outcome: &wit::Outcome) -> usize {
    let findings = outcome.findings.iter().map(|finding| {
        let args: usize = finding.args.iter().map(|arg| size_of::<String>() + arg.len()).sum();
        match &finding.place {
            wit::Place::Body(pointer) | wit::Place::Fact(pointer) => args + pointer.len(),
            wit::Place::Text(_) => args,
        }
    });
    let spans = outcome.secrets.iter().map(|secret| secret.excerpt.span);
    findings.chain(spans.map(|span| span.end.saturating_sub(span.start) as usize)).sum()
}

/// The hits of one pack's patterns, by its own numbers, and subjects whose rows point at those.
fn own_hits(tables: &Tables, numbers: &[u16]) -> (Vec<Row<wit::Subject>>, Vec<Row<wit::Hit>>) {
    const CHUNK: usize = 128;
    let mut kept = [Row(wit::Hit { pattern: 0, span: wit::Range { start: 0, end: 0 } }); CHUNK];
    let mut hits = Vec::with_capacity(tables.hits.len() / 2);
    let subjects = tables.subjects.iter().map(|subject| {
        let start = hits.len() as u32;
        for chunk in tables.hits[subject.hits.start as usize..subject.hits.end as usize].chunks(CHUNK) {
            let mut count = 0;
            // Whose hit comes next cannot be predicted, so each is written, and kept or not without a branch.
            for found in chunk {
                let number = numbers[found.pattern as usize];
                kept[count % CHUNK] = Row(found.numbered(number));
                count += usize::from(number != NOT_ITS_OWN);
            }
            hits.extend_from_slice(&kept[..count]);
        }
        Row(wit::Subject { hits: wit::Range { start, end: hits.len() as u32 }, ..*subject })
    });
    (subjects.collect(), hits)
}
