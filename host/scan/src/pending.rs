//! A scan in two steps. Files and launch commands are judged first, and only then is any server started or contacted.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};
use std::thread::{self, ScopedJoinHandle};

use assay_collect::{Connection, Group, Member, Place, Server, Source};
use assay_model::{Collected, Kind, Phrase, Report, Severity, SubjectKind, Target, TargetKind, Verdict, say};
use jiff::Timestamp;
use rayon::prelude::*;
use sha2::{Digest, Sha256};

use crate::policy::{self, Standing};
use crate::scanner::{Assessed, Rules};
use crate::shards::Hand;
use crate::{CollectOptions, Progress, ScanError, Scanner, Settings};

/// Each may be a Node or Python process, and too many starting at once would run into their timeouts.
const LIVE_AT_ONCE: usize = 8;
const OF_A_LISTING: [SubjectKind; 4] =
    [SubjectKind::Server, SubjectKind::Tool, SubjectKind::Prompt, SubjectKind::Resource];
const OF_A_MACHINE: [SubjectKind; 3] = [SubjectKind::Launch, SubjectKind::Settings, SubjectKind::Skill];

/// A server that will be started or contacted only if the user agrees. Its text is masked, and not escaped.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Launch {
    pub name: String,
    pub origin: String,
    pub is_remote: bool,
    /// The command or the URL, as it is written.
    pub destination: String,
    pub folder: Option<String>,
    /// The names of the variables or headers that it gets.
    pub given: Vec<String>,
    /// Whether it gets the token of a stored login.
    pub uses_login: bool,
    /// The names of the user's own variables whose values go to it.
    pub read: Vec<String>,
    /// Why it would run without the sandbox.
    pub unconfined: Option<String>,
    /// Whether it is in the user's own config, and so cannot have come with a clone.
    pub is_users_own: bool,
    /// Of its entry as it is written, values included.
    digest: [u8; 32],
}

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

fn is_configured(member: &Member) -> bool {
    matches!(member.server, Some(Server::Configured(_)))
}

/// A flaw in a server's source is no reason not to list its tools.
fn launch_of(member: &Member) -> Collected {
    let mut collected = member.collected.clone();
    if collected.files.is_some() && member.server.is_some() {
        collected.subjects.retain(|subject| subject.kind == SubjectKind::Launch);
        collected.checked = vec![SubjectKind::Launch.to_string()];
    }
    collected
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

fn holds_threat(target: &Target) -> bool {
    target.findings.iter().any(|it| it.decides() && it.kind == Kind::Threat && it.severity >= Severity::High)
}

impl Pending<'_> {
    /// A release with a known flaw is still fetched: nothing of it runs, and its source shows where the flaw is.
    fn fetch(&self, member: Member) -> Vec<Group> {
        member.fetch(&self.options, &|member| {
            let policy = self.scanner.settings.packs.policy.as_deref();
            let standing = Standing::of_target(policy, &member.identities, member.collected.kind, self.now);
            if standing.is_barred || member.collected.subjects.is_empty() {
                return !standing.is_barred;
            }
            let assessed = self.rules.assess(vec![(member.collected.clone(), &standing)]);
            let Collected { notes, errors, .. } = &mut member.collected;
            match assessed.targets.iter().find(|target| holds_threat(target)) {
                Some(target) if target.verdict == Verdict::Block => notes.push(say!(
                    "it was not fetched, because it is blocked already",
                    "no se descargó, porque ya está bloqueado"
                )),
                Some(_) => errors.push(say!(
                    "it was not fetched, because its launch holds a threat",
                    "no se descargó, porque su arranque contiene una amenaza"
                )),
                None if !assessed.is_sound => errors.push(say!(
                    "it was not fetched, because its launch could not be checked",
                    "no se descargó, porque no se pudo revisar su arranque"
                )),
                None => return true,
            }
            false
        })
    }

    fn stage(&self, group: Group) -> Stage {
        let settings = &self.scanner.settings;
        let mut members: Vec<_> =
            group.into_iter().map(|member| Waiting::under_policy(member, settings, self.now)).collect();
        if !settings.live {
            members.iter_mut().filter(|it| is_configured(&it.member)).for_each(|it| it.member.server = None);
        }
        if members.iter().all(|waiting| waiting.member.server.is_none()) {
            return Stage::Judged(self.judge(members));
        }
        // A URL that the user typed has no launch to judge.
        let is_judged = members.iter().any(|waiting| !waiting.member.collected.subjects.is_empty());
        if is_judged && self.rules.plan.without_found.is_some() {
            self.keep_blocked(&mut members);
        }
        let first = members.iter().map(|waiting| (launch_of(&waiting.member), &waiting.standing)).collect();
        let assessed = is_judged.then(|| self.rules.assess(first));
        for (index, waiting) in members.iter_mut().enumerate() {
            self.plan_connection(waiting, assessed.as_ref().map(|assessed| (assessed, &assessed.targets[index])));
        }
        Stage::Waiting(members)
    }

    /// A found file may suppress a weakness, but not so that a launch that it blocks is started.
    fn keep_blocked(&self, members: &mut [Waiting]) {
        members.iter_mut().for_each(|waiting| waiting.standing.disregards_found = true);
        let assessed = self.rules.assess(members.iter().map(|it| (launch_of(&it.member), &it.standing)).collect());
        for (Waiting { member, standing, .. }, target) in members.iter_mut().zip(assessed.targets) {
            standing.disregards_found = member.server.is_some() && target.verdict == Verdict::Block;
            if standing.disregards_found {
                let note = Phrase(
                    "the working folder's settings apply to a blocked launch only if you name them with --settings",
                    "los ajustes de la carpeta de trabajo solo se aplican a un arranque bloqueado si los indicas con \
                     --settings",
                )
                .get();
                member.collected.notes.push(note.to_owned());
            }
        }
    }

    fn plan_connection(&self, waiting: &mut Waiting, judged: Option<(&Assessed, &Target)>) {
        let Some(server) = &waiting.member.server else { return };
        let collected = &mut waiting.member.collected;
        match judged {
            Some((_, target)) if target.verdict == Verdict::Block => {
                return collected.notes.push(say!(
                    "it was not started or contacted, because it is blocked already",
                    "no se inició ni se contactó, porque ya está bloqueado"
                ));
            }
            Some((assessed, _)) if !assessed.is_sound => {
                return collected.errors.push(say!(
                    "it was not started, because its launch could not be checked",
                    "no se inició, porque no se pudo revisar su arranque"
                ));
            }
            // A gate that is set to report only is no leave to run malware.
            Some((_, target)) if holds_threat(target) => {
                return collected.errors.push(say!(
                    "it was not started, because its launch holds a threat",
                    "no se inició, porque su arranque contiene una amenaza"
                ));
            }
            _ => {}
        }
        let connection = match server.resolve(&self.options) {
            Ok(connection) => connection,
            Err(cause) => return collected.errors.push(cause),
        };
        // A variable's value may lead to a server that the policy denies.
        let filled_in = Standing::of(self.scanner.settings.packs.policy.as_deref(), &connection.source, self.now);
        if filled_in.is_denied() {
            waiting.standing = filled_in;
            if waiting.standing.is_barred {
                return;
            }
        }
        let unconfined = match &connection.source {
            Source::Command(words) => {
                words.split_first().and_then(|(program, rest)| self.options.sandbox.obstacle(program, rest))
            }
            _ => None,
        };
        let is_strict = self.options.sandbox.mode == crate::SandboxMode::Strict;
        if let Some((Assessed { mask, .. }, target)) =
            judged.filter(|_| matches!(server, Server::Configured(_)) || unconfined.is_some() && !is_strict)
        {
            let masked =
                |texts: &[String]| texts.iter().map(|text| mask.for_names().apply(text).into_owned()).collect();
            let entries = || collected.subjects.iter().filter(|subject| subject.kind == SubjectKind::Launch);
            let facts = || entries().filter_map(|entry| entry.facts.as_deref());
            let written = entries().map(|entry| entry.body().source()).chain(facts().map(|facts| facts.text()));
            waiting.launch = Some(Launch {
                is_users_own: facts().any(|facts| facts.root().get("scope").is_some_and(|scope| scope.is("user"))),
                digest: Sha256::digest(written.collect::<String>()).into(),
                name: target.name.clone(),
                origin: target.origin.clone(),
                is_remote: matches!(connection.source, Source::Url(_)),
                uses_login: connection.uses_login(&self.options),
                // A third party's pack must not hide from the user what they are agreeing to.
                destination: mask.for_names().apply(&connection.shown).into_owned(),
                folder: connection
                    .cwd
                    .as_ref()
                    .map(|folder| mask.for_names().apply(&folder.to_string_lossy()).into_owned()),
                given: masked(&connection.given),
                read: masked(&connection.read),
                unconfined: unconfined.filter(|_| !is_strict),
            });
        }
        waiting.connection = Some(connection);
    }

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

impl Launch {
    fn refusal(&self) -> String {
        match &self.unconfined {
            Some(cause) => say!(
                "it was not started, since it cannot be sandboxed ({cause}) and you did not agree; --yes agrees",
                "no se inició, porque no se puede aislar ({cause}) y no diste tu permiso; --yes lo da"
            ),
            None => say!(
                "it was not started or contacted, since you did not agree; --yes agrees",
                "no se inició ni se contactó, porque no diste tu permiso; --yes lo da"
            ),
        }
    }
}
