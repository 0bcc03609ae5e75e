//! The digests of the last builds that ran `doctor` here.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use assay_model::{PackSummary, say};
use assay_registry::{Digest, StoredError, StoredFormat, files};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

const KEPT: usize = 20;
const FORMAT: StoredFormat = StoredFormat {
    name: "history of builds",
    version: 1,
    remedy: "`mcp-assay doctor --fix-integrity` sets it aside and starts a new one",
};

#[derive(Debug, thiserror::Error)]
pub enum HistoryError {
    #[error("{}", say!(
        "there is no home folder to keep a history of builds in; set MCP_ASSAY_HOME",
        "no hay carpeta personal donde guardar el historial de compilaciones; define MCP_ASSAY_HOME"
    ))]
    NoHome,
    #[error("{}", say!(
        "nothing can be recorded in {}: {cause}",
        "no se puede registrar nada en {}: {cause}",
        path.display()
    ))]
    Unwritable { path: PathBuf, cause: io::Error },
    #[error(transparent)]
    Stored(#[from] StoredError),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Build {
    pub version: String,
    pub path: String,
    pub digest: Digest,
    pub recorded: Timestamp,
    pub packs: Vec<PackRecord>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PackRecord {
    pub name: String,
    pub version: String,
    pub digest: String,
}

#[derive(Default, Serialize, Deserialize)]
struct Content {
    /// Oldest first.
    builds: Vec<Build>,
}

pub(super) enum Standing {
    First,
    Same,
    /// One clause for each difference from the record.
    Changed(Vec<String>),
}

pub struct History(PathBuf);

impl Build {
    /// An unsigned pack is one in the making, so it is left out.
    pub(super) fn of(binary: &Path, version: &str, packs: &[PackSummary]) -> io::Result<Self> {
        let signed = packs.iter().filter(|pack| pack.signed).cloned();
        Ok(Self {
            version: version.to_owned(),
            path: binary.display().to_string(),
            digest: Digest::of(&fs::read(binary)?),
            recorded: Timestamp::now().round(jiff::Unit::Second).map_err(io::Error::other)?,
            packs: signed
                .map(|PackSummary { name, version, digest, .. }| PackRecord { name, version, digest })
                .collect(),
        })
    }

    fn differences_from(&self, old: &Self) -> Vec<String> {
        let binary = (self.digest != old.digest).then(|| {
            let Self { path, digest, version, .. } = self;
            say!(
                "{path} is {digest}, but {version} was recorded there on {} as {}",
                "{path} es {digest}, pero {version} se registró allí el {} como {}",
                old.recorded,
                old.digest
            )
        });
        let packs = self.packs.iter().filter_map(|pack @ PackRecord { name, version, digest }| {
            let known = old.packs.iter().find(|it| (&it.name, &it.version) == (name, version) && *it != pack)?;
            Some(say!(
                "the pack {name} {version} is {digest}, but was recorded as {}",
                "el paquete {name} {version} es {digest}, pero se registró como {}",
                known.digest
            ))
        });
        binary.into_iter().chain(packs).collect()
    }
}

impl History {
    pub fn of_this_user() -> Result<Self, HistoryError> {
        Ok(Self(assay_scan::data_folder().ok_or(HistoryError::NoHome)?.join("builds.json")))
    }

    /// Oldest first.
    pub fn builds(&self) -> Result<Vec<Build>, StoredError> {
        Ok(FORMAT.read::<Content>(&self.0)?.unwrap_or_default().builds)
    }

    /// Returns how many builds were forgotten.
    pub fn keep_newest(&self, count: usize) -> Result<usize, HistoryError> {
        let _turn = self.take_turn()?;
        let builds = self.builds()?;
        let forgotten = builds.len().saturating_sub(count);
        self.write(builds, count)?;
        Ok(forgotten)
    }

    /// A build that differs from its record is recorded only when it is accepted.
    pub(super) fn record(&self, build: Build, accepts: bool) -> Result<Standing, HistoryError> {
        // A history that is read-only can still show a change.
        let turn = self.take_turn();
        let mut builds = match self.builds() {
            Err(StoredError::Damaged { .. }) if accepts => {
                fs::rename(&self.0, self.0.with_extension("damaged")).map_err(|cause| self.unwritable(cause))?;
                Vec::new()
            }
            Err(StoredError::File { .. }) if turn.is_err() => Vec::new(),
            builds => builds?,
        };
        let known = builds.iter_mut().rev().find(|old| (&old.version, &old.path) == (&build.version, &build.path));
        let standing = match known.map(|old| (build.differences_from(old), old)) {
            Some((differences, old)) if differences.is_empty() => {
                // Which packs are added depends on the working folder.
                let added: Vec<_> = build.packs.into_iter().filter(|pack| !old.packs.contains(pack)).collect();
                if added.is_empty() {
                    return Ok(Standing::Same);
                }
                old.packs.extend(added);
                Standing::Same
            }
            Some((differences, _)) if !accepts => return Ok(Standing::Changed(differences)),
            known => {
                let standing = known.map_or(Standing::First, |(differences, _)| Standing::Changed(differences));
                builds.push(build);
                standing
            }
        };
        let _turn = turn?;
        self.write(builds, KEPT)?;
        Ok(standing)
    }

    fn write(&self, mut builds: Vec<Build>, count: usize) -> Result<(), StoredError> {
        builds.drain(..builds.len().saturating_sub(count));
        FORMAT.write(&self.0, &Content { builds })
    }

    fn take_turn(&self) -> Result<File, HistoryError> {
        files::take_turn(&self.0.with_extension("lock")).map_err(|cause| self.unwritable(cause))
    }

    fn unwritable(&self, cause: io::Error) -> HistoryError {
        HistoryError::Unwritable { path: self.0.clone(), cause }
    }
}

#[cfg(test)]
mod tests {
    use super::{Build, Digest, History, KEPT, PackRecord, Standing};

    fn build(version: usize, pack_version: &str, pack_digest: &str) -> Build {
        let pack = PackRecord { name: "acme/rules".into(), version: pack_version.into(), digest: pack_digest.into() };
        let (path, digest, recorded) = ("/bin/a".to_owned(), Digest::of(b""), jiff::Timestamp::UNIX_EPOCH);
        Build { version: version.to_string(), path, digest, recorded, packs: vec![pack] }
    }

    #[test]
    fn runs_at_once_lose_no_record_and_the_oldest_give_way() {
        let folder = tempfile::tempdir().unwrap();
        let history = &History(folder.path().join("builds.json"));
        std::thread::scope(|scope| {
            for version in 0..KEPT {
                scope.spawn(move || history.record(build(version, "1", "a"), false).unwrap());
            }
        });
        let versions = || history.builds().unwrap().into_iter().map(|build| build.version).collect::<Vec<_>>();
        let before = versions();
        assert_eq!(before.len(), KEPT);
        history.record(build(99, "1", "a"), false).unwrap();
        assert_eq!(versions(), [&before[1..], &["99".to_owned()]].concat());
    }

    #[test]
    fn a_pack_may_change_only_with_its_version() {
        let folder = tempfile::tempdir().unwrap();
        let history = History(folder.path().join("builds.json"));
        let record = |version, digest| history.record(build(1, version, digest), false).unwrap();
        assert!(matches!([record("1", "a"), record("2", "b")], [Standing::First, Standing::Same]));
        assert!(matches!([record("2", "c"), record("2", "c")], [Standing::Changed(_), Standing::Changed(_)]));
    }
}
