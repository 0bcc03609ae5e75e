//! Dealing a scan's places out to shards, and making one report of theirs.

use std::path::{Path, PathBuf};

use assay_collect::Place;
use assay_model::{Manifest, PackSummary, Report, SCHEMA_VERSION, Shard, ShardRecord, Slot, Target, Verdict, say};
use assay_registry::{Digest, files};
use foldhash::HashSet;
use jiff::Timestamp;
use rayon::prelude::*;

use crate::scanner::{planned, summary};
use crate::{Installed, ScanError, Settings, stored, suppressions};

/// A hundred times the report of 100,000 ordinary tools.
const REPORT_BYTES: usize = 2 << 30;

/// One scan's share of the places.
pub(crate) struct Hand {
    shard: Shard,
    places: String,
    /// One for each target.
    slots: Vec<Slot>,
}

impl Hand {
    /// Leaves only the shard's own in `places`.
    pub(crate) fn deal(shard: Shard, places: &mut Vec<Place>) -> Self {
        let names: String = places.iter().map(|place| format!("{}\0", place.source)).collect();
        let mut positions = 0..;
        places.retain(|_| positions.next().is_some_and(|position| shard.holds(position)));
        Self { shard, places: Digest::of(names.as_bytes()).to_string(), slots: Vec::new() }
    }

    /// Notes that the next targets are of the place at this position among the shard's own.
    pub(crate) fn add(&mut self, own: usize, is_spare: bool, targets: usize) {
        let slot = Slot { place: own * self.shard.count + self.shard.index - 1, is_spare, surroundings: Vec::new() };
        self.slots.extend(std::iter::repeat_n(slot, targets));
    }

    pub(crate) fn record(self, targets: &[Target], settings: &Settings, blocks: bool) -> ShardRecord {
        let Self { shard, places, mut slots } = self;
        for (slot, target) in slots.iter_mut().zip(targets) {
            let excerpts = target.findings.iter().map(|finding| &finding.excerpt);
            slot.surroundings = excerpts.map(|excerpt| (excerpt.before.clone(), excerpt.after.clone())).collect();
        }
        let (language, lists_low_confidence) = (settings.language.clone(), settings.list_low_confidence);
        ShardRecord { shard, places, language, blocks, lists_low_confidence, unpinned: None, slots }
    }
}

/// The report of every shard of one scan.
pub struct Shards(Vec<Part>);

struct Part {
    path: PathBuf,
    record: ShardRecord,
    report: Report,
}

/// The whole scan.
pub struct Merged {
    pub report: Report,
    pub packs: Installed,
}

impl Installed {
    /// With those of the host's own rules, which any report may name.
    pub fn all_manifests(&self) -> Vec<&Manifest> {
        [self.manifests(), vec![&*crate::pins::MANIFEST, &*crate::review::MANIFEST]].concat()
    }
}

fn refused(path: &Path, cause: String) -> ScanError {
    ScanError::Merge(format!("{}: {cause}", path.display()))
}

impl Part {
    fn read(path: &Path) -> Result<Self, ScanError> {
        let text = files::read_text_within(path, REPORT_BYTES).map_err(|error| refused(path, error.to_string()))?;
        let mut report: Report = serde_json::from_str(&text).map_err(|error| {
            refused(
                path,
                say!("it is not a JSON report of a scan: {error}", "no es un informe JSON de un análisis: {error}"),
            )
        })?;
        let is_whole =
            |it: &ShardRecord| it.slots.len() == report.targets.len() && report.schema_version == SCHEMA_VERSION;
        let record = report.shard.take().filter(is_whole).ok_or_else(|| {
            let cause = match report.errors.first().filter(|_| report.gates.is_none()) {
                Some(error) => say!("its scan did not start: {error}", "su análisis no empezó: {error}"),
                None => say!("it is not the report of a `scan --shard`", "no es el informe de un `scan --shard`"),
            };
            refused(path, cause)
        })?;
        Ok(Self { path: path.to_owned(), record, report })
    }

    /// What all shards of one scan have alike, each under its name in the report.
    fn marks(&self) -> [(&'static str, serde_json::Value); 9] {
        let Self { record, report, .. } = self;
        [
            ("shard.count", record.shard.count.into()),
            ("shard.places", record.places.as_str().into()),
            ("shard.language", record.language.as_str().into()),
            ("shard.lists_low_confidence", record.lists_low_confidence.into()),
            ("packs", serde_json::json!(report.packs)),
            ("gates", serde_json::json!((&report.gates, &report.policy))),
            ("rules_off", serde_json::json!(report.rules_off)),
            ("settings_files", serde_json::json!(report.settings_files)),
            ("pins_file", serde_json::json!(report.pins_file)),
        ]
    }
}

impl Shards {
    /// Fails unless the files are each shard of one scan, once.
    pub fn read(paths: &[PathBuf]) -> Result<Self, ScanError> {
        let parts: Vec<_> = paths.par_iter().map(|path| Part::read(path)).collect();
        let mut parts = parts.into_iter().collect::<Result<Vec<_>, _>>()?;
        parts.sort_by_key(|part| part.record.shard.index);
        for [earlier, part] in parts.array_windows() {
            let other = earlier.path.display();
            if let Some(((name, _), _)) = part.marks().into_iter().zip(earlier.marks()).find(|(own, its)| own != its) {
                let cause = say!(
                    "it is not of the same scan as {other}, since `{name}` differs; give each shard the same targets \
                     and flags",
                    "no es del mismo análisis que {other}, porque `{name}` difiere; da a cada fragmento los mismos \
                     objetivos y opciones"
                );
                return Err(refused(&part.path, cause));
            }
            if part.record.shard == earlier.record.shard {
                let shard = part.record.shard;
                let cause =
                    say!("it is shard {shard}, and so is {other}", "es el fragmento {shard}, igual que {other}");
                return Err(refused(&part.path, cause));
            }
        }
        let count = parts.first().map_or(1, |part| part.record.shard.count.max(parts.len()));
        match (1..=count).find(|index| parts.get(index - 1).is_none_or(|part| part.record.shard.index != *index)) {
            Some(index) => Err(ScanError::Merge(say!(
                "the report of shard {index}/{count} is missing, so its targets were not checked",
                "falta el informe del fragmento {index}/{count}, así que sus objetivos no se revisaron"
            ))),
            None => Ok(Self(parts)),
        }
    }

    /// The language of their findings.
    pub fn language(&self) -> &str {
        &self.0[0].record.language
    }

    /// `settings` has the packs and settings files of the scans, and any baseline. Its gates are not used.
    pub fn merge(mut self, settings: &Settings) -> Result<Merged, ScanError> {
        let (installed, mut plan) = planned(settings)?;
        let mut targets: Vec<_> = self.0.iter_mut().flat_map(Part::take_targets).collect();
        let is_listed = |target: &Target| settings.baseline.as_ref().is_some_and(|it| it.has_findings_on(target));
        targets.retain(|(slot, target)| !slot.is_spare || is_listed(target));
        targets.sort_by_key(|(slot, _)| slot.place);

        let is_unpinned = self.0.iter().all(|part| part.record.unpinned.is_some());
        let Part { path, record, mut report } = self.0.remove(0);
        let named = |packs: &[PackSummary]| packs.iter().map(|it| it.digest.clone()).collect::<Vec<_>>();
        let own: Vec<_> = installed.packs.iter().map(|pack| summary(pack)).collect();
        if named(&own) != named(&report.packs) || settings.packs.settings_files() != report.settings_files {
            let cause = say!(
                "it was scanned with other packs or settings files; run the same release in the same folder, with the \
                 same --pack, --settings and --lock",
                "se analizó con otros paquetes o archivos de ajustes; ejecuta la misma versión en la misma carpeta, \
                 con los mismos --pack, --settings y --lock"
            );
            return Err(refused(&path, cause));
        }
        if targets.is_empty() {
            return Err(ScanError::NoTarget { is_machine: false });
        }
        report.targets = targets.into_iter().map(|(_, target)| target).collect();
        self.0.into_iter().for_each(|part| absorb(&mut report, part.report));
        report.errors.sort();
        report.complete = report.errors.is_empty();
        report.verdict = if report.complete { Verdict::Allow } else { Verdict::Incomplete };
        stored::sum_up(&mut report);
        record.unpinned.filter(|_| is_unpinned && report.complete).into_iter().for_each(|error| report.fail(error));

        let off: HashSet<_> = report.rules_off.iter().collect();
        plan.enabled = plan.catalog.rules.iter().map(|rule| !off.contains(&rule.id)).collect();
        plan.blocks = record.blocks;
        suppressions::review(&mut report, &plan, Timestamp::now());
        Ok(Merged { report: stored::conclude(report, settings, &plan), packs: installed })
    }
}

impl Part {
    fn take_targets(&mut self) -> impl Iterator<Item = (Slot, Target)> {
        self.record.slots.drain(..).zip(self.report.targets.drain(..)).map(|(mut slot, mut target)| {
            for (finding, surroundings) in target.findings.iter_mut().zip(slot.surroundings.drain(..)) {
                (finding.excerpt.before, finding.excerpt.after) = surroundings;
            }
            (slot, target)
        })
    }
}

/// Adds what another shard says of no target in particular.
fn absorb(whole: &mut Report, part: Report) {
    let known: HashSet<String> = whole.warnings.iter().chain(&whole.errors).cloned().collect();
    whole.warnings.extend(part.warnings.into_iter().filter(|warning| !known.contains(warning)));
    whole.errors.extend(part.errors.into_iter().filter(|error| !known.contains(error)));
    whole.awaiting_consent.extend(part.awaiting_consent);
    whole.live_command = whole.live_command.take().or(part.live_command);
    for (sum, effect) in whole.settings_effects.iter_mut().zip(part.settings_effects) {
        sum.suppressed += effect.suppressed;
    }
}
