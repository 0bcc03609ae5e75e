//! Pins: what was approved of each target, and how a scan differs from it.
//!
//! - `snapshot` is what is pinned, and `seal` keeps its secrets out of the file.
//! - `record` finds a target's pins, `diff` compares, and `drift` words the result with `rules`.

mod diff;
mod drift;
mod record;
mod rules;
mod seal;
mod snapshot;

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use assay_collect::Source;
use assay_engine::Mask;
use assay_model::{
    Collected, FailedGate, Finding, Kind, Phrase, Report, Subject, SubjectKind, Target, TargetKind, Verdict, say,
};
use assay_registry::{StoredError, StoredFormat, files};
use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use self::record::{Form, Key, Record, Records, Sighting};
pub(crate) use self::rules::MANIFEST;
use crate::place::{self, Places};
use crate::plan::Plan;
use crate::{gate, stored};

const FORMAT: StoredFormat = StoredFormat {
    name: "pins file",
    version: 1,
    remedy: "name the right file, restore it, or delete it and run `mcp-assay pin`",
};

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Content {
    pins: Vec<Record>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    /// The file lay in the working folder.
    Found,
    Named,
    /// Drift is shown, and blocks nothing.
    Update,
}

/// A pins file, for one scan at a time.
pub struct Pins {
    path: PathBuf,
    purpose: Purpose,
    places: Places,
    records: Records,
    seen: Mutex<Seen>,
}

#[derive(Default)]
struct Seen {
    /// A target's second judgement takes the place of its first.
    targets: BTreeMap<Key, Reading>,
    /// The files and folders that were read.
    paths: HashSet<PathBuf>,
}

struct Reading {
    /// The target's origin and name in the report.
    shown: (String, String),
    record: Option<usize>,
    /// Whether the record has definitions that were not read.
    is_partial: bool,
    update: Option<Record>,
}

/// What a target is known by. The masked forms will not do, since a server has a say in what is masked.
pub(crate) struct Unmasked {
    origin: String,
    name: String,
    is_whole: bool,
}

impl Unmasked {
    pub(crate) fn of(collected: &Collected) -> Self {
        Self { origin: collected.origin.clone(), name: collected.name.clone(), is_whole: collected.errors.is_empty() }
    }
}

/// What [`Pins::save`] did.
#[derive(Debug, PartialEq, Eq)]
pub struct Pinned {
    pub targets: usize,
    /// How many of them were pinned without their tools being read.
    pub launch_only: usize,
}

impl Pins {
    pub const DEFAULT_FILE: &str = "mcp-assay.pins.json";

    /// The working folder's, if it has any. They may be a stranger's, which is safe: pins only add reasons to fail.
    pub fn find() -> Result<Option<Self>, StoredError> {
        let path = Path::new(Self::DEFAULT_FILE);
        if path.symlink_metadata().is_err() {
            return Ok(None);
        }
        files::require_regular(path).map_err(|cause| FORMAT.unusable(path, cause))?;
        Self::new(path, Purpose::Found, stored::read(FORMAT, path)?).map(Some)
    }

    pub fn open(path: &Path) -> Result<Self, StoredError> {
        Self::new(path, Purpose::Named, stored::read(FORMAT, path)?)
    }

    /// For a scan that is followed by [`Self::save`]. The file need not exist.
    pub fn for_update(path: &Path) -> Result<Self, StoredError> {
        Self::new(path, Purpose::Update, stored::read_replaceable(FORMAT, path)?)
    }

    fn new(path: &Path, purpose: Purpose, content: Content) -> Result<Self, StoredError> {
        let places = Places::around(path).map_err(|cause| FORMAT.unusable(path, cause))?;
        let records = Records::new(content.pins).map_err(|cause| FORMAT.damaged(path, cause))?;
        Ok(Self { path: path.to_owned(), purpose, places, records, seen: Mutex::default() })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    fn seen(&self) -> MutexGuard<'_, Seen> {
        self.seen.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Notes what is about to be read, since an emptied config or a deleted skill leaves no target to check.
    pub(crate) fn expect<'a>(&self, sources: impl Iterator<Item = &'a Source>) {
        let files = sources.filter_map(|source| if let Source::File(path) = source { path.to_str() } else { None });
        self.seen().paths.extend(files.map(|file| self.places.file(&self.places.portable(file))));
    }

    /// Adds its drift to a target that has been judged.
    pub(crate) fn check(
        &self,
        target: &mut Target,
        unmasked: &Unmasked,
        subjects: &[Subject],
        mask: &Mask,
        plan: &Plan,
    ) {
        let file = self.places.file(&self.places.origin(&unmasked.origin));
        match place::is_typed(target) {
            // A config that could not be read has lost nothing.
            true if !unmasked.is_whole => _ = self.seen().paths.remove(&file),
            true => {}
            false => _ = self.seen().paths.insert(file),
        }
        if target.kind == TargetKind::Settings {
            return;
        }
        let now = Sighting::of(target, unmasked, subjects, mask, &self.places);
        let (key, is_update) = (now.key(), self.purpose == Purpose::Update);
        let exact = self.records.exact(&key);
        let index = exact.or_else(|| self.records.similar(&now, &self.places, self.purpose == Purpose::Named));
        let record = index.map(|index| &self.records.all[index]);

        let was_listed = now.snapshot.sections.contains_key(&SubjectKind::Server);
        let has_definitions = record.is_some_and(|record| record.pinned.contains_key(&SubjectKind::Server));
        match record {
            Some(record) => {
                if exact.is_none() {
                    target.notes.push(
                        mask.apply(&say!(
                            "compared with the pins of {}",
                            "se comparó con lo fijado para {}",
                            record.described()
                        ))
                        .into(),
                    );
                }
                if was_listed && !has_definitions && !is_update {
                    target.notes.push(say!(
                        "only its launch is pinned; `mcp-assay pin --live` pins its tools",
                        "solo su arranque está fijado; `mcp-assay pin --live` fija sus herramientas"
                    ));
                }
                let findings = drift::findings(record, &now, target, &plan.language);
                self.add_drift(target, findings, plan);
            }
            None if subjects.is_empty() => {}
            None if self.records.has_config_of(&now) => {
                let findings = drift::added_entry(&now, target, &plan.language);
                self.add_drift(target, findings, plan);
            }
            None if is_update => {}
            None => target.notes.push(say!("it has no pins in {}", "no tiene nada fijado en {}", self.path.display())),
        }
        let reading = Reading {
            shown: (target.origin.clone(), target.name.clone()),
            record: index,
            is_partial: has_definitions && !was_listed && !now.snapshot.is_disabled && now.is_whole,
            update: (is_update && !now.snapshot.sections.is_empty()).then(|| now.into_record()),
        };
        self.seen().targets.insert(key, reading);
    }

    fn add_drift(&self, target: &mut Target, mut findings: Vec<Finding>, plan: &Plan) {
        if !findings.is_empty() && self.purpose != Purpose::Update {
            findings.iter_mut().for_each(|finding| finding.blocks = plan.blocks);
            gate::fail(target, FailedGate::Pins { changes: findings.len() }, plan);
        }
        let threats = target.findings.iter().take_while(|it| it.decides() && it.kind == Kind::Threat).count();
        target.findings.splice(threats..threats, findings);
    }

    /// The pinned entries that their configs no longer have, and what was deleted from a scanned folder.
    fn missing(&self, seen: &Seen) -> Vec<&Record> {
        let found: HashSet<usize> = seen.targets.values().filter_map(|reading| reading.record).collect();
        let is_lost = |record: &Record| {
            let file = self.places.file(seal::shown(&record.origin));
            let is_deleted = || file.ancestors().skip(1).any(|folder| seen.paths.contains(folder)) && !file.exists();
            match record.kind {
                Form::Entry => seen.paths.contains(&file) || is_deleted(),
                Form::Skill => is_deleted(),
                _ => false,
            }
        };
        let records = self.records.all.iter().enumerate();
        records.filter(|(index, record)| !found.contains(index) && is_lost(record)).map(|(_, record)| record).collect()
    }

    /// The error, if the user named this file and it has nothing on a target that has been judged.
    pub(crate) fn lack_of(&self, target: &Target) -> Option<String> {
        let is_pinned =
            |it: &Reading| it.record.is_some() && (&it.shown.0, &it.shown.1) == (&target.origin, &target.name);
        (self.purpose == Purpose::Named && !self.seen().targets.values().any(is_pinned)).then(|| {
            say!(
                "the server has no pins in {}; run `mcp-assay pin` on it first",
                "el servidor no tiene nada fijado en {}; ejecuta antes `mcp-assay pin` con él",
                self.path.display()
            )
        })
    }

    /// Makes the scan incomplete where something that is pinned was not read again.
    pub(crate) fn conclude(&self, report: &mut Report) {
        let file = self.path.display();
        report.pins_file = (self.purpose != Purpose::Update || !self.records.all.is_empty()).then(|| file.to_string());
        if self.purpose == Purpose::Update {
            let seen = self.seen();
            let gone = self.missing(&seen).into_iter().map(|it| {
                say!("{} is pinned, and is no longer there", "{} está fijado, y ya no existe", it.described())
            });
            return report.warnings.extend(gone);
        }
        let seen = std::mem::take(&mut *self.seen());
        let partial: HashSet<_> = seen.targets.values().filter(|it| it.is_partial).map(|it| &it.shown).collect();
        for target in report.targets.iter_mut().filter(|it| partial.contains(&(it.origin.clone(), it.name.clone()))) {
            let advice = match target.verdict {
                Verdict::Block => {
                    Phrase("a server that is blocked is not started", "un servidor bloqueado no se inicia").get()
                }
                _ => Phrase(
                    "add --live to read them, or --no-pins to check the launch alone",
                    "añade --live para leerlas, o --no-pins para revisar solo el arranque",
                )
                .get(),
            };
            gate::leave_incomplete(
                target,
                say!(
                    "its tools are pinned in {file}, and were not read again; {advice}",
                    "sus herramientas están fijadas en {file}, y no se volvieron a leer; {advice}"
                ),
            );
        }
        let mut missing = self.missing(&seen);
        missing.sort_by_cached_key(|record| record.described());
        for record in missing {
            report.fail(say!(
                "{} is pinned in {file}, and is no longer there; if it was removed or renamed on purpose, run \
                 `mcp-assay pin` on its config or folder",
                "{} está fijado en {file}, y ya no existe; si se eliminó o se renombró a propósito, ejecuta `mcp-assay \
                 pin` con su configuración o su carpeta",
                record.described()
            ));
        }
        if self.purpose == Purpose::Named && seen.targets.values().all(|it| it.record.is_none()) {
            let error = say!(
                "nothing that was scanned has pins in {file}; run `mcp-assay pin` on it first",
                "nada de lo analizado está fijado en {file}; ejecuta antes `mcp-assay pin` con ello"
            );
            match &mut report.shard {
                Some(shard) => shard.unpinned = Some(error),
                None if report.complete => report.fail(error),
                None => {}
            }
        }
    }

    /// Records what the scan read, and keeps the pins of everything else. None, with the file untouched, when the scan
    /// blocked or was incomplete.
    pub fn save(&self, report: &Report) -> Result<Option<Pinned>, StoredError> {
        let seen = std::mem::take(&mut *self.seen());
        if !report.complete || report.verdict == Verdict::Block || self.purpose != Purpose::Update {
            return Ok(None);
        }
        // Another `pin` may have written since the scan began. Where a folder cannot be locked, they are not queued.
        let folder = std::path::absolute(&self.path).ok().and_then(|path| File::open(path.parent()?).ok());
        let _turn = folder.filter(|folder| folder.lock().is_ok());
        let Content { pins } = stored::read_replaceable(FORMAT, &self.path)?;
        let mut records: BTreeMap<Key, Record> = pins.into_iter().map(|record| (record.key(), record)).collect();

        self.missing(&seen).into_iter().for_each(|record| _ = records.remove(&record.key()));
        let mut updates = Vec::new();
        let mut launch_only = 0;
        for (key, reading) in seen.targets {
            let Some(mut update) = reading.update else { continue };
            let earlier = reading.record.map(|index| &self.records.all[index]);
            if update.kind != Form::Skill && !update.pinned.contains_key(&SubjectKind::Server) {
                launch_only += 1;
                for (kind, section) in earlier.into_iter().flat_map(|earlier| &earlier.pinned) {
                    update.pinned.entry(*kind).or_insert_with(|| section.clone());
                }
            }
            // A mere likeness must not cost another server its pins.
            let superseded = earlier.filter(|it| it.kind == Form::Skill || it.is_gone(&self.places));
            superseded.into_iter().for_each(|record| _ = records.remove(&record.key()));
            updates.push((key, update));
        }
        let pinned = Pinned { targets: updates.len(), launch_only };
        records.extend(updates);
        let mut pins: Vec<Record> = records.into_values().collect();
        pins.sort_by(|a, b| (&a.origin, &a.name).cmp(&(&b.origin, &b.name)));
        stored::write(FORMAT, &self.path, &Content { pins }).map(|()| Some(pinned))
    }
}
