//! Baselines: the findings of an earlier scan, and which are new, fixed or unchanged since. One never lifts a block.

mod compare;

use std::path::{Path, PathBuf};

use assay_model::{Confidence, EarlierFinding, Finding, Language, Manifest, Report, Target, TargetKind};
use assay_registry::{StoredError, StoredFormat};
use serde::{Deserialize, Serialize};

use crate::catalog::Catalog;
use crate::place::{self, Places};
use crate::stored;

const FORMAT: StoredFormat = StoredFormat {
    name: "baseline",
    version: 1,
    remedy: "name the right file, restore it, or delete it and scan with --save-baseline",
};

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Content {
    baseline: Vec<Record>,
}

#[derive(Serialize, Deserialize)]
struct Record {
    kind: TargetKind,
    origin: String,
    name: String,
    /// Whether it is a listing, a URL or a command, rather than a part of a config or a skill.
    typed: bool,
    checked: Vec<String>,
    score: Option<u8>,
    findings: Vec<EarlierFinding>,
}

pub struct Baseline {
    path: PathBuf,
    places: Places,
    records: Vec<Record>,
    /// With one, a target blocks when its score falls by more, or when it has a new finding that would earn `warn`.
    pub allowed_score_drop: Option<u8>,
}

impl Baseline {
    pub const DEFAULT_SCORE_DROP: u8 = 5;

    pub fn open(path: &Path) -> Result<Self, StoredError> {
        let Content { baseline: records } = stored::read(FORMAT, path)?;
        Ok(Self { path: path.to_owned(), places: places(path)?, records, allowed_score_drop: None })
    }

    pub(crate) fn has_findings_on(&self, target: &Target) -> bool {
        let origin = self.places.origin(&target.origin);
        self.records.iter().any(|it| it.kind == target.kind && it.origin == origin && !it.findings.is_empty())
    }

    /// Fails unless `path` is free, or holds a baseline.
    pub fn check_destination(path: &Path) -> Result<(), StoredError> {
        stored::read_replaceable::<Content>(FORMAT, path).and_then(|_| places(path)).map(drop)
    }

    /// Whether it was saved. An incomplete scan is not, since what it missed would later look new.
    /// Titles are taken from `manifests` in English, so that the file is the same whoever saves it.
    pub fn save(path: &Path, report: &Report, manifests: &[&Manifest]) -> Result<bool, StoredError> {
        if !report.complete {
            return Ok(false);
        }
        Self::check_destination(path)?;
        let places = places(path)?;
        let english = Catalog::new(manifests, Language::English.code());
        let mut baseline: Vec<Record> = report.targets.iter().map(|target| record(target, &places, &english)).collect();
        baseline.sort_by(|a, b| (&a.origin, &a.name).cmp(&(&b.origin, &b.name)));
        stored::write(FORMAT, path, &Content { baseline }).map(|()| true)
    }
}

fn places(path: &Path) -> Result<Places, StoredError> {
    Places::around(path).map_err(|cause| FORMAT.unusable(path, cause))
}

/// Findings of low confidence are listed only on request, and drift is about the pins.
fn is_tracked(finding: &Finding) -> bool {
    finding.confidence > Confidence::Low && finding.change.is_none()
}

fn record(target: &Target, places: &Places, english: &Catalog) -> Record {
    let findings = target.findings.iter().filter(|finding| is_tracked(finding)).map(|finding| EarlierFinding {
        rule: finding.rule.to_string(),
        title: english.title_of(&finding.rule).unwrap_or(&finding.title).to_owned(),
        kind: finding.kind,
        severity: finding.severity,
        subject_kind: finding.subject.kind,
        subject: finding.subject.name.to_string(),
        pointer: finding.pointer.clone(),
        fingerprint: finding.fingerprint.clone(),
    });
    let mut findings: Vec<EarlierFinding> = findings.collect();
    findings.sort_by(|a, b| (&a.rule, &a.subject, &a.fingerprint).cmp(&(&b.rule, &b.subject, &b.fingerprint)));
    Record {
        kind: target.kind,
        origin: places.origin(&target.origin),
        name: target.name.clone(),
        typed: place::is_typed(target),
        checked: target.checked.clone(),
        score: target.score,
        findings,
    }
}
