//! Putting the proxy in front of the servers of a client's config, and taking it away again.
//!
//! Only the bytes of an entry's launch are edited. The result is read again before it is saved, as a scan would read it.

mod backup;
mod edit;
#[cfg(test)]
mod tests;
mod unwrap;
mod wrap;

use std::io;
use std::path::{Path, PathBuf};

use assay_collect::layout::{Launch, Layout};
use assay_model::limits::LISTING_BYTES;
use assay_registry::files;

use self::edit::{Edit, Pen};

#[derive(Debug, thiserror::Error)]
pub enum InstallError {
    #[error("{0}")]
    Io(#[from] io::Error),
    #[error("{0}")]
    Unreadable(String),
    #[error("it lists no MCP servers; `mcp-assay scan` shows which configs do")]
    NoServers,
    #[error("it has no server named `{name}`; it has {}", .known.join(", "))]
    NoSuchServer { name: String, known: Vec<String> },
    #[error(
        "its layout cannot be edited safely, so nothing was changed; edit it by hand, or choose entries with --server"
    )]
    Unsafe,
    #[error("another program changed it meanwhile, so nothing was changed; close the client and try again")]
    Raced,
}

/// The start of a wrapped entry's command.
pub struct Wrapper {
    /// The absolute path of mcp-assay.
    pub program: String,
    pub flags: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    Changed,
    /// It was as wanted.
    Unchanged,
    /// With the reason.
    LeftAlone(String),
}

/// What would be done to a config.
pub struct Plan {
    /// For each server that was chosen.
    pub outcomes: Vec<(String, Outcome)>,
    path: PathBuf,
    before: Vec<u8>,
    after: Vec<u8>,
    needs_backup: bool,
}

/// The edits of one entry, and what it should say afterwards.
struct Change {
    edits: Vec<Edit>,
    words: Vec<String>,
    url: Option<String>,
}

/// None for an entry that is as wanted. The error says why it is left alone.
type Planned = Result<Option<Change>, String>;

impl Plan {
    /// With no `servers`, all of them.
    pub fn install(path: &Path, servers: &[String], wrapper: &Wrapper) -> Result<Self, InstallError> {
        let plan = Self::new(path, servers, |pen, launch| wrap::plan(pen, launch, wrapper, !servers.is_empty()))?;
        Ok(Self { needs_backup: true, ..plan })
    }

    /// `program` is the path of mcp-assay, in case it goes by another name.
    pub fn uninstall(path: &Path, servers: &[String], program: &str) -> Result<Self, InstallError> {
        let originals = unwrap::Originals::new(backup::layouts(path));
        Self::new(path, servers, |pen, launch| unwrap::plan(pen, launch, program, &originals))
    }

    fn new(path: &Path, servers: &[String], plan: impl Fn(&Pen, &Launch) -> Planned) -> Result<Self, InstallError> {
        let before = files::read_regular(path, LISTING_BYTES)?;
        let layout = Layout::read(before.clone(), path).map_err(InstallError::Unreadable)?;
        if layout.launches.is_empty() {
            return Err(InstallError::NoServers);
        }
        if let Some(name) = servers.iter().find(|name| layout.launches.iter().all(|launch| launch.name != **name)) {
            let known = layout.launches.iter().map(|launch| format!("`{}`", launch.name)).collect();
            return Err(InstallError::NoSuchServer { name: name.clone(), known });
        }
        let (pen, mut outcomes, mut edits, mut expected) = (Pen::new(&layout), Vec::new(), Vec::new(), Vec::new());
        for launch in &layout.launches {
            let mut meaning = meaning(launch);
            if servers.is_empty() || servers.contains(&launch.name) {
                let outcome = match plan(&pen, launch) {
                    Ok(Some(_)) if launch.is_shared => {
                        Outcome::LeftAlone("a YAML alias shares a part of it; write that part out in the entry".into())
                    }
                    Ok(Some(change)) => {
                        edits.extend(change.edits);
                        meaning = (change.words, change.url, None);
                        Outcome::Changed
                    }
                    Ok(None) => Outcome::Unchanged,
                    Err(reason) => Outcome::LeftAlone(reason),
                };
                outcomes.push((launch.name.clone(), outcome));
            }
            expected.push(meaning);
        }
        let after = edit::encode_like(&before, &edit::apply(&layout.text, edits).ok_or(InstallError::Unsafe)?);
        if !Layout::read(after.clone(), path).is_ok_and(|it| it.launches.iter().map(meaning).eq(expected)) {
            return Err(InstallError::Unsafe);
        }
        Ok(Self { outcomes, path: path.to_owned(), before, after, needs_backup: false })
    }

    /// Saves the config, if anything changed, and gives the path of its backup.
    pub fn carry_out(&self) -> Result<Option<PathBuf>, InstallError> {
        if self.before == self.after {
            return Ok(None);
        }
        let backup = self.needs_backup.then(|| backup::save(&self.path, &self.before)).transpose()?;
        // Some clients keep their state in the same file, and write it often.
        if files::read_regular(&self.path, LISTING_BYTES)? != self.before {
            return Err(InstallError::Raced);
        }
        files::replace(&self.path, &self.after)?;
        Ok(backup)
    }
}

fn meaning(launch: &Launch) -> (Vec<String>, Option<String>, Option<&'static str>) {
    (launch.words.clone(), launch.url.as_ref().and_then(|url| url.text.clone()), launch.fault)
}

/// Whether the entry starts `mcp-assay proxy`, from whatever folder.
fn is_wrapped(launch: &Launch, program: &str) -> bool {
    let [first, second, ..] = &launch.words[..] else { return false };
    let name = first.rsplit(['/', '\\']).next().unwrap_or_default().to_ascii_lowercase();
    second == "proxy" && (first == program || name.trim_end_matches(".exe") == "mcp-assay")
}
