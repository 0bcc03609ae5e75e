//! A scan in two steps. Files and launch commands are judged first, and only then is any server started or contacted.

mod clearance;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};
use std::thread::{self, ScopedJoinHandle};

use assay_collect::{Connection, Member, Place, Source};
use assay_model::{Collected, Report, SubjectKind, Target, TargetKind, Verdict, say};
use jiff::Timestamp;
use rayon::prelude::*;

pub use self::clearance::Launch;
use self::clearance::is_configured;
use crate::policy::{self, Standing};
use crate::scanner::Rules;
use crate::shards::Hand;
use crate::{CollectOptions, Progress, ScanError, Scanner, Settings};

/// Each may be a Node or Python process, and too many starting at once would run into their timeouts.
const LIVE_AT_ONCE: usize = 8;
const OF_A_LISTING: [SubjectKind; 4] =
    [SubjectKind::Server, SubjectKind::Tool, SubjectKind::Prompt, SubjectKind::Resource];
const OF_A_MACHINE: [SubjectKind; 3] = [SubjectKind::Launch, SubjectKind::Settings, SubjectKind::Skill];

/// A scan that has read all its files, and has started nothing.
pub struct Pending<'a> {
    pub(crate) scanner: &'a Scanner,
    pub(crate) rules: &'a Rules,
    pub(crate) options: CollectOptions,
    now: Timestamp,
    stages: Vec<Stage>,
    live_command: Option<String>,
    hand: Option<Hand>,
}

enum Stage {
    Judged(Vec<Target>),
    Waiting(Vec<Waiting>),
}

pub(crate) struct Waiting {
    pub(crate) member: Member,
    pub(crate) standing: Standing,
    connection: Option<Connection>,
    /// None when no consent is needed.
    launch: Option<Launch>,
}

impl Waiting {
    pub(crate) fn under_policy(mut member: Member, settings: &Settings, now: Timestamp) -> Self {
        let policy = settings.packs.policy.as_deref();
        let standing = Standing::of_target(policy, &member.identities, member.collected.kind, now);
        if standing.is_barred {
            let Collected { name, origin, kind, client, location, secrets, .. } = member.collected;
            member.collected = Collected { name, origin, kind, client, location, secrets, ..Collected::default() };
            member.server = None;
        }
        Self { member, standing, connection: None, launch: None }
    }

    /// Its connection, unless that needs a consent which was not given.
    pub(crate) fn clear(&mut self, has_consent: bool) -> Option<Connection> {
        let (connection, collected) = (self.connection.take()?, &mut self.member.collected);
        if let Some(launch) = &self.launch {
            if !has_consent {
                collected.errors.push(launch.refusal());
                return None;
            }
            collected.notes.extend(launch.unconfined.iter().map(|cause| {
                say!("it ran without the sandbox: {cause}", "se ejecutó sin el entorno aislado: {cause}")
            }));
        }
        Some(connection)
    }
}

fn joined<T>(handle: ScopedJoinHandle<'_, T>) -> T {
    handle.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

impl Scanner {
    /// With no source, it reads the configs and skills of every client on this machine.
    pub fn prepare(&self, sources: &[Source], progress: &(dyn Fn(Progress) + Sync)) -> Result<Pending<'_>, ScanError> {
        if sources.iter().filter(|source| matches!(source, Source::Stdin)).count() > 1 {
            return Err(ScanError::StdinTwice);
        }
        let now = Timestamp::now();
        self.settings.packs.policy.as_ref().map(|policy| policy.check_fresh(now)).transpose()?;
        let options = policy::collect_options(&self.settings);
        let read = |place: &Place| assay_collect::read(place, &options);

        let (rules, places, mut first, mut hand) = thread::scope(|scope| {
            let reader = scope.spawn(|| {
                let mut places = assay_collect::places(sources);
                let hand = self.settings.shard.map(|shard| Hand::deal(shard, &mut places));
                // Stdin may never end, and a mistake in the settings must not wait for it.
                let first = places.first().filter(|place| place.source != Source::Stdin).map(read);
                (places, first, hand)
            });
            let rules = self.rules()?;
            rules.preload(if sources.is_empty() { &OF_A_MACHINE } else { &OF_A_LISTING }, progress);
            let (places, first, hand) = joined(reader);
            Ok::<_, ScanError>((rules, places, first, hand))
        })?;
        self.settings.pins.iter().for_each(|pins| pins.expect(places.iter().map(|place| &place.source)));
        // No target is judged while the packs load: a pool thread that is compiling a pack must not be handed work
        // that waits for that same pack.
        first = first.or_else(|| places.first().map(read));
        let subjects = first.iter().flatten().flatten().flat_map(|member| &member.collected.subjects);
        let mut kinds: Vec<_> = subjects.map(|subject| subject.kind).collect();
        kinds.dedup();
        rules.preload(&kinds, progress);
        if places.len() > 1 || self.settings.live || places.iter().any(Place::needs_fetching) {
            rules.load_all(progress);
        }

        let mut pending = Pending {
            scanner: self,
            rules,
            options: options.clone(),
            now,
            stages: Vec::new(),
            live_command: None,
            hand: None,
        };
        let (mut read_ahead, done, listable) = (vec![first], AtomicUsize::new(0), AtomicUsize::new(0));
        read_ahead.resize_with(places.len(), || None);
        let stages = places.par_iter().zip(read_ahead).with_max_len(1).map(|(place, ready)| {
            let mut groups = ready.unwrap_or_else(|| read(place));
            if place.needs_fetching() {
                groups = groups.into_iter().flatten().flat_map(|member| pending.fetch(member)).collect();
            }
            listable
                .fetch_add(groups.iter().flatten().filter(|member| is_configured(member)).count(), Ordering::Relaxed);
            let has_servers = groups.iter().flatten().any(|member| member.collected.kind == TargetKind::Server);
            let stages = groups.into_iter().map(|group| pending.stage(group));
            // A config's servers stand for it in the report, unless the rest of it has something to show.
            let stages = stages.map(|it| (has_servers && it.is_quiet_settings(self.settings.baseline.as_ref()), it));
            let stages: Vec<_> = stages.filter(|(is_spare, _)| !is_spare || self.settings.shard.is_some()).collect();
            progress(Progress::Judged { done: done.fetch_add(1, Ordering::Relaxed) + 1, total: places.len() });
            stages
        });
        for (place, stages) in stages.collect::<Vec<_>>().into_iter().enumerate() {
            for (is_spare, stage) in stages {
                hand.iter_mut().for_each(|hand| hand.add(place, is_spare, stage.target_count()));
                pending.stages.push(stage);
            }
        }
        pending.hand = hand;
        if pending.stages.is_empty() && pending.hand.is_none() {
            return Err(ScanError::NoTarget { is_machine: sources.is_empty() });
        }
        pending.live_command = (!self.settings.live && listable.into_inner() > 0).then(|| live_command(sources));
        Ok(pending)
    }
}

fn live_command(sources: &[Source]) -> String {
    let files = sources.iter().filter(|source| !source.is_live()).map(Source::to_string);
    let quoted = files.map(|file| shlex::try_quote(&file).map_or(file.clone(), Into::into));
    ["mcp-assay scan".to_owned()].into_iter().chain(quoted).chain(["--live".to_owned()]).collect::<Vec<_>>().join(" ")
}

impl Stage {
    fn target_count(&self) -> usize {
        match self {
            Self::Judged(targets) => targets.len(),
            Self::Waiting(members) => members.len(),
        }
    }

    fn is_quiet_settings(&self, baseline: Option<&crate::Baseline>) -> bool {
        let is_quiet = |it: &Target| {
            let has_fixes =
                it.kind == TargetKind::Settings && baseline.is_some_and(|baseline| baseline.has_findings_on(it));
            it.kind == TargetKind::Settings
                && it.findings.is_empty()
                && it.notes.is_empty()
                && it.verdict == Verdict::Allow
                && !has_fixes
        };
        matches!(self, Self::Judged(targets) if targets.iter().all(is_quiet))
    }
}

impl Pending<'_> {
    fn judge(&self, members: Vec<Waiting>) -> Vec<Target> {
        let (collected, standings): (Vec<_>, Vec<_>) =
            members.into_iter().map(|it| (it.member.collected, it.standing)).unzip();
        self.rules.assess_with(collected.into_iter().zip(&standings).collect(), self.rules.reviewer.as_ref()).targets
    }

    fn waiting(&self) -> impl Iterator<Item = &Waiting> {
        self.stages.iter().flat_map(|stage| if let Stage::Waiting(members) = stage { &members[..] } else { &[] })
    }

    /// Leaves out every target but this one.
    pub fn only(mut self, origin: &str, name: &str) -> Self {
        self.stages.retain_mut(|stage| match stage {
            Stage::Judged(targets) => {
                targets.retain(|target| target.origin == origin && target.name == name);
                !targets.is_empty()
            }
            Stage::Waiting(members) => {
                members.retain(|it| it.member.collected.origin == origin && it.member.collected.name == name);
                !members.is_empty()
            }
        });
        self
    }

    /// What needs the user's consent: each entry of a config, and any command that cannot be sandboxed.
    pub fn launches(&self) -> Vec<&Launch> {
        self.waiting().filter_map(|waiting| waiting.launch.as_ref()).collect()
    }

    /// Lists the servers, several at a time. Without consent, those of [`Self::launches`] are left incomplete.
    pub fn finish(mut self, has_consent: bool, progress: &(dyn Fn(Progress) + Sync)) -> Report {
        let mut stages = std::mem::take(&mut self.stages);
        let members = stages
            .iter_mut()
            .flat_map(|stage| if let Stage::Waiting(members) = stage { &mut members[..] } else { &mut [] });
        let queue: Vec<_> =
            members.filter_map(|it| it.clear(has_consent).map(|connection| (&mut it.member, connection))).collect();
        if !queue.is_empty() {
            progress(Progress::Waiting);
        }
        let (workers, queue) = (queue.len().min(LIVE_AT_ONCE), Mutex::new(queue.into_iter()));
        let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
        thread::scope(|scope| {
            for _ in 0..workers {
                scope.spawn(|| {
                    std::iter::from_fn(next).for_each(|(member, connection)| member.connect(connection, &self.options))
                });
            }
        });
        self.conclude(stages)
    }

    /// Takes out the first server that is yet to be started or contacted.
    pub(crate) fn take_waiting(&mut self) -> Option<Waiting> {
        let position = self.stages.iter().position(|it| matches!(it, Stage::Waiting(members) if members.len() == 1))?;
        let Stage::Waiting(mut members) = self.stages.remove(position) else { return None };
        members.pop()
    }

    /// Reports on what [`Self::take_waiting`] left, and on what it took.
    pub(crate) fn finish_with(mut self, waiting: Option<Waiting>) -> Report {
        let mut stages = std::mem::take(&mut self.stages);
        stages.extend(waiting.map(|waiting| Stage::Waiting(vec![waiting])));
        self.conclude(stages)
    }

    fn conclude(self, stages: Vec<Stage>) -> Report {
        let targets = stages.into_par_iter().with_max_len(1).flat_map_iter(|stage| match stage {
            Stage::Judged(targets) => targets,
            Stage::Waiting(members) => self.judge(members),
        });
        let mut report = self.rules.report(targets.collect(), &self.scanner.settings, self.now);
        report.shard = self.hand.map(|it| it.record(&report.targets, &self.scanner.settings, self.rules.plan.blocks));
        let report = crate::stored::conclude(report, &self.scanner.settings, &self.rules.plan);
        Report { live_command: self.live_command, ..report }
    }
}
