//! The scanner, and its packs. `pending` schedules its work.

use std::sync::{Arc, OnceLock};

use assay_collect::Source;
use assay_engine::{ActivePack, CacheFolder, Detection, Engine, Input, Mask, Outcome, REDACT_TAG, Ruleset};
use assay_model::{
    BUILT_IN_PUBLISHER, Collected, Manifest, PackSummary, Report, SCHEMA_VERSION, Subject, SubjectKind, Target, Verdict,
};
use assay_registry::Pack;
use jiff::Timestamp;

use crate::catalog::Catalog;
use crate::judge::judge;
use crate::plan::Plan;
use crate::policy::{self, Standing};
use crate::review::{self, Reviewer};
use crate::{Installed, ScanError, Settings, suppressions};

/// What a scan is doing. It holds no text from a target, since that has not been masked yet.
#[derive(Clone, Copy, Debug)]
pub enum Progress<'a> {
    /// A pack is being compiled, because the cache does not have it.
    Compiling { pack: &'a str, bytes: usize },
    /// The packs are ready, and a live server has yet to answer.
    Waiting,
    /// One more file or server has been read.
    Judged { done: usize, total: usize },
}

/// Scans targets with one set of settings. Its packs are verified and loaded by the first scan, and then kept.
pub struct Scanner {
    pub(crate) settings: Settings,
    rules: OnceLock<Rules>,
}

/// The packs, ready to run, and the plan for judging what they find. Both number the packs alike.
pub(crate) struct Rules {
    pub(crate) ruleset: Ruleset,
    pub(crate) plan: Plan,
    pub(crate) reviewer: Option<Reviewer>,
    /// About the packs.
    pub(crate) warnings: Vec<String>,
}

pub(crate) struct Assessed {
    pub(crate) targets: Vec<Target>,
    /// Whether no pack failed.
    pub(crate) is_sound: bool,
    pub(crate) mask: Arc<Mask>,
}

impl Scanner {
    pub fn new(settings: Settings) -> Self {
        Self { settings, rules: OnceLock::new() }
    }

    /// The manifests of the packs that its scans have used.
    pub fn manifests(&self) -> Vec<&Manifest> {
        let packs = self.rules.get().into_iter().flat_map(|rules| rules.ruleset.packs());
        let drift = self.settings.pins.as_ref().map(|_| &*crate::pins::MANIFEST);
        let review = self.settings.llm.as_ref().map(|_| &*review::MANIFEST);
        packs.map(|active| active.pack.manifest()).chain(drift).chain(review).collect()
    }

    /// Reports on each source, in order. No server is started or reached unless the settings are valid, and none that
    /// needs the user's consent: for those, see [`Self::prepare`].
    pub fn scan(&self, sources: &[Source], progress: &(dyn Fn(Progress) + Sync)) -> Result<Report, ScanError> {
        Ok(self.prepare(sources, progress)?.finish(false, progress))
    }

    pub(crate) fn rules(&self) -> Result<&Rules, ScanError> {
        if let Some(rules) = self.rules.get() {
            return Ok(rules);
        }
        // Built outside the lock: it uses the CPU pool, whose threads may be running another scan of this scanner.
        let rules = Rules::new(&self.settings, |plan, manifest| {
            let mut settings = policy::packs::settings_of(plan, &self.settings.packs, manifest)?;
            for (_, key, items) in self.settings.packs.list_additions.iter().filter(|(pack, ..)| *pack == manifest.name)
            {
                let known = settings[key].as_array().into_iter().flatten().cloned();
                settings[key] = known.chain(items.iter().map(|item| item.as_str().into())).collect();
            }
            Ok(settings)
        })?;
        Ok(self.rules.get_or_init(|| rules))
    }
}

fn announce(pack: &Pack, progress: &(dyn Fn(Progress) + Sync)) {
    progress(Progress::Compiling { pack: pack.manifest().short_name(), bytes: pack.bytes().len() });
}

pub(crate) fn summary(pack: &Pack) -> PackSummary {
    PackSummary {
        name: pack.manifest().short_name().to_owned(),
        version: pack.manifest().version.clone(),
        digest: pack.digest().to_string(),
        built_in: pack.manifest().publisher() == BUILT_IN_PUBLISHER,
        signed: pack.is_signed(),
    }
}

/// The packs and the plan, once both have met the policy.
pub(crate) fn planned(settings: &Settings) -> Result<(Installed, Plan), ScanError> {
    let mut installed = Installed::load(&settings.packs)?;
    // This comes first: a missing pack explains why its rules are unknown.
    if let Some(policy) = &settings.packs.policy {
        installed.warnings.extend(policy::packs::check(policy, &installed.packs)?);
    }
    let mut manifests = installed.manifests();
    // It comes last, so that the packs keep their numbers.
    manifests.extend(settings.llm.as_ref().map(|_| &*review::MANIFEST));
    let mut plan = Plan::new(Catalog::new(&manifests, &settings.language), settings)?;
    let without_found = plan.without_found.iter_mut().flat_map(|plan| &mut plan.policy);
    plan.policy.iter_mut().chain(without_found).for_each(|policy| policy.own_packs.clone_from(&installed.policy_only));
    Ok((installed, plan))
}

impl Rules {
    pub(crate) fn new(
        settings: &Settings,
        settings_of: impl Fn(&Plan, &Manifest) -> Result<serde_json::Value, ScanError>,
    ) -> Result<Self, ScanError> {
        let (installed, plan) = planned(settings)?;
        let engine = Engine::new(settings.limits, settings.cache_folder.clone().map(CacheFolder::new))?;
        // A pack with no rule switched on stays in the set, because the engine still asks it for secrets to mask.
        let active = installed.packs.iter().enumerate().map(|(index, pack)| {
            let first = plan.catalog.packs[index].first_rule;
            // Logs are redacted whichever rules are on.
            let redacts = |position: usize| pack.manifest().rules[position].tags.iter().any(|tag| tag == REDACT_TAG);
            let rules = (0..pack.manifest().rules.len()).filter(|it| plan.runs(first + it) || redacts(*it)).collect();
            Ok(ActivePack { pack: Arc::clone(pack), rules, settings: settings_of(&plan, pack.manifest())?.to_string() })
        });
        Ok(Self {
            ruleset: Ruleset::new(&engine, active.collect::<Result<_, ScanError>>()?),
            reviewer: settings.llm.as_ref().map(|llm| Reviewer::new(llm, &plan)).transpose()?,
            plan,
            warnings: installed.warnings,
        })
    }

    pub(crate) fn preload(&self, kinds: &[SubjectKind], progress: &(dyn Fn(Progress) + Sync)) {
        self.ruleset.preload(kinds, &|pack| announce(pack, progress));
    }

    /// For targets whose kinds are not known yet. Their patterns are read when they are first needed.
    pub(crate) fn load_all(&self, progress: &(dyn Fn(Progress) + Sync)) {
        self.ruleset.load(SubjectKind::ALL, &|pack| announce(pack, progress));
    }

    /// Shows the packs these targets together, and judges each on its own. Their documents are dropped on return, so
    /// that memory does not grow with the number of targets.
    pub(crate) fn assess(&self, group: Vec<(Collected, &Standing)>) -> Assessed {
        self.assess_with(group, None)
    }

    pub(crate) fn assess_with(&self, mut group: Vec<(Collected, &Standing)>, reviewer: Option<&Reviewer>) -> Assessed {
        let (mut subjects, mut ends) = (Vec::new(), Vec::new());
        for (server, (collected, _)) in (0..).zip(&mut group) {
            subjects.extend(std::mem::take(&mut collected.subjects).into_iter().map(|it| Subject { server, ..it }));
            ends.push(subjects.len());
        }
        let subjects: Arc<[Subject]> = subjects.into();
        let all = || group.iter().map(|(collected, _)| collected);
        let shown = all().flat_map(|it| [&it.name, &it.origin].into_iter().chain(&it.errors).chain(&it.notes));
        let Outcome { detections, failures, mask } = self.ruleset.run(Input {
            servers: &all().map(|collected| collected.name.clone()).collect::<Vec<_>>(),
            subjects: &subjects,
            secrets: &all().flat_map(|collected| collected.secrets.iter().cloned()).collect::<Vec<_>>(),
            outgoing: &shown.map(String::as_str).collect::<Vec<_>>(),
        });
        let (mut detections, mut start) = (detections.into_iter().peekable(), 0);
        let targets = group.into_iter().zip(ends).map(|((collected, standing), end)| {
            let start = std::mem::replace(&mut start, end);
            let own = std::iter::from_fn(|| detections.next_if(|detection| detection.subject < end));
            let detections = own.map(|it| Detection { subject: it.subject - start, ..it }).collect();
            let outcome = Outcome { detections, failures: failures.clone(), mask: mask.clone() };
            let plan = self.plan.without_found.as_deref().filter(|_| standing.disregards_found).unwrap_or(&self.plan);
            match reviewer {
                Some(reviewer) => reviewer.judge(collected, &subjects[start..end], outcome, plan, standing),
                None => judge(collected, &subjects[start..end], outcome, plan, standing),
            }
        });
        Assessed { targets: targets.collect(), is_sound: failures.is_empty(), mask }
    }

    pub(crate) fn packs(&self) -> Vec<PackSummary> {
        self.ruleset.packs().iter().map(|active| summary(&active.pack)).collect()
    }

    pub(crate) fn report(&self, targets: Vec<Target>, settings: &Settings, now: Timestamp) -> Report {
        let manifests: Vec<_> = self.ruleset.packs().iter().map(|active| active.pack.manifest()).collect();
        // There may be more shards than places.
        let of_nothing = if settings.shard.is_some() { Verdict::Allow } else { Verdict::Incomplete };
        let mut report = Report {
            schema_version: SCHEMA_VERSION,
            complete: targets.iter().all(|target| target.complete),
            verdict: targets.iter().map(|target| target.verdict).max().unwrap_or(of_nothing),
            gates: Some(self.plan.gates.clone()),
            policy: policy::explain::summary(settings, &self.plan, &manifests),
            packs: self.packs(),
            settings_files: settings.packs.settings_files(),
            settings_effects: Vec::new(),
            pins_file: None,
            baseline_file: None,
            rules_off: self.plan.rules(false).map(|rule| rule.id.clone()).collect(),
            targets,
            errors: Vec::new(),
            live_command: None,
            awaiting_consent: Vec::new(),
            shard: None,
            warnings: [self.warnings.clone(), self.plan.warnings(now)].concat(),
        };
        report.settings_effects = suppressions::effects(&report.targets, &self.plan);
        // One shard cannot tell what is stale.
        if settings.shard.is_none() {
            suppressions::review(&mut report, &self.plan, now);
        }
        report
    }
}
