//! The project's saved contexts, and which of them the user has agreed to.
//!
//! The project's file may be a stranger's. So the user's own folder keeps a copy of each context that they wrote or
//! approved, and only a context that equals such a copy is used without a question.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::ensure;
use assay_registry::{StoredFormat, files};
use serde::{Deserialize, Serialize};

use super::context::Context;
use super::words;

pub(super) const FILE: &str = "mcp-assay.contexts.json";
pub(super) const DEFAULT: &str = "default";
const LONGEST_NAME: usize = 40;

const CONTEXTS: StoredFormat = StoredFormat { name: "file of contexts", version: 1, remedy: "fix it or delete it" };
const APPROVALS: StoredFormat = StoredFormat { name: "file of approved contexts", version: 1, remedy: "delete it" };

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Saved {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) current: Option<String>,
    #[serde(default)]
    pub(super) contexts: BTreeMap<String, Context>,
}

#[derive(Default, Serialize, Deserialize)]
struct Approvals {
    /// By the project's real path, since a command means something else in another folder.
    projects: BTreeMap<String, BTreeMap<String, Context>>,
}

pub(super) struct Store {
    /// None when the user has no home, and so approves for one session at a time.
    approvals: Option<PathBuf>,
    project: String,
}

pub(super) fn is_name(name: &str) -> bool {
    name.len() <= LONGEST_NAME
        && name.starts_with(|first: char| first.is_ascii_alphanumeric())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
}

/// A link in a stranger's clone could lead to any file of the user's.
pub(super) fn refuse_link(name: &str) -> anyhow::Result<()> {
    ensure!(!Path::new(name).symlink_metadata().is_ok_and(|it| !it.is_file()), words::not_a_file(name));
    Ok(())
}

impl Store {
    pub(super) fn new(own_folder: Option<&Path>) -> std::io::Result<Self> {
        let project = Path::new(".").canonicalize()?.to_string_lossy().into_owned();
        Ok(Self { approvals: own_folder.map(|folder| folder.join("approved.json")), project })
    }

    pub(super) fn read(&self) -> anyhow::Result<Saved> {
        refuse_link(FILE)?;
        let saved: Saved = CONTEXTS.read(Path::new(FILE))?.unwrap_or_default();
        let are_named = saved.contexts.keys().all(|name| is_name(name));
        ensure!(are_named, CONTEXTS.damaged(Path::new(FILE), words::bad_name()));
        Ok(saved)
    }

    /// The file is read again, so that what another shell or an editor wrote stays.
    pub(super) fn change(&self, edit: impl FnOnce(&mut Saved)) -> anyhow::Result<()> {
        let _turn = self.take_turn()?;
        let mut saved = self.read()?;
        edit(&mut saved);
        Ok(CONTEXTS.write(Path::new(FILE), &saved)?)
    }

    pub(super) fn approved(&self) -> anyhow::Result<BTreeMap<String, Context>> {
        let Some(file) = &self.approvals else { return Ok(BTreeMap::new()) };
        let mut approvals: Approvals = APPROVALS.read(file)?.unwrap_or_default();
        Ok(approvals.projects.remove(&self.project).unwrap_or_default())
    }

    /// With no context, the name's approval is withdrawn.
    pub(super) fn approve(&self, name: &str, context: Option<Context>) -> anyhow::Result<()> {
        let Some(file) = &self.approvals else { return Ok(()) };
        let _turn = self.take_turn()?;
        let mut approvals: Approvals = APPROVALS.read(file)?.unwrap_or_default();
        let own = approvals.projects.entry(self.project.clone()).or_default();
        own.remove(name);
        own.extend(context.map(|context| (name.to_owned(), context)));
        Ok(APPROVALS.write_secret(file, &approvals)?)
    }

    fn take_turn(&self) -> anyhow::Result<Option<std::fs::File>> {
        let turn = |file: &PathBuf| {
            files::take_turn(&file.with_extension("lock")).map_err(|cause| APPROVALS.unusable(file, cause))
        };
        Ok(self.approvals.as_ref().map(turn).transpose()?)
    }
}
