//! What an agent may have scanned. Each error is for the agent, and says what the user could allow.

use std::path::{Path, PathBuf};

use assay_model::{Report, Target, TargetKind};
use assay_scan::{Launch, Pending, ScanError, Scanner, Source};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::outputs::real_file;

/// What to scan. Give exactly one of `server`, `path`, `url` and `command`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Choice {
    /// The name of an installed server, as listInstalledServers gives it.
    #[schemars(length(max = 256))]
    server: Option<String>,
    /// The number that listInstalledServers gives the server's config, when several have that name.
    #[schemars(range(max = 10_000))]
    config: Option<usize>,
    /// A listing, client config, skill or source folder. It must be under one of the allowed root folders.
    #[schemars(length(max = 4096))]
    path: Option<PathBuf>,
    /// Refused unless the user passed --allow-urls: a server's address, a git address, npm:NAME or pypi:NAME.
    #[schemars(length(max = 2048))]
    url: Option<String>,
    /// Refused unless the user passed --allow-commands: the program that starts a server, and its arguments.
    #[schemars(length(max = 64))]
    command: Option<Vec<String>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Depth {
    Scan,
    Validate,
}

pub(super) struct Reach {
    /// It starts no server of a config.
    pub(super) reader: Scanner,
    pub(super) live: Scanner,
    pub(super) language: assay_report::Language,
    pub(super) roots: Vec<PathBuf>,
    /// The entries of the user's own configs, as they were before the agent could have edited them.
    pub(super) approved: Vec<Launch>,
    pub(super) allows_commands: bool,
    pub(super) allows_urls: bool,
}

impl Reach {
    /// Notes which servers may be started. It is called before the agent is heard.
    pub(super) fn approve_installed(&mut self) -> Result<(), ScanError> {
        match self.live.prepare(&[], &|_| {}) {
            Ok(pending) => {
                self.approved = pending.launches().into_iter().filter(|it| it.is_users_own).cloned().collect()
            }
            Err(ScanError::NoTarget { .. }) => {}
            Err(error) => return Err(error),
        }
        Ok(())
    }

    /// Each server of this machine's configs, with the number of its config. Nothing is started.
    pub(super) fn installed(&self) -> Result<Vec<(usize, Target)>, String> {
        let targets = match self.reader.scan(&[], &|_| {}) {
            Err(ScanError::NoTarget { .. }) => Vec::new(),
            report => report.map_err(|error| error.to_string())?.targets,
        };
        let mut configs: Vec<String> = Vec::new();
        let numbered = targets.into_iter().filter(|target| target.kind == TargetKind::Server).map(|target| {
            configs.extend((!configs.contains(&target.origin)).then(|| target.origin.clone()));
            (configs.iter().take_while(|known| **known != target.origin).count() + 1, target)
        });
        Ok(numbered.collect())
    }

    pub(super) fn scan(&self, choice: &Choice, depth: Depth) -> Result<Report, String> {
        let source = match (&choice.server, &choice.path, &choice.url, &choice.command) {
            (Some(name), None, None, None) => return self.scan_installed(name, choice.config, depth),
            (None, Some(_), None, None) if depth == Depth::Validate => {
                return Err("Only a running server can be validated; use scanSecurity for files.".to_owned());
            }
            (None, Some(path), None, None) => return self.scan_files(path),
            (None, None, Some(_), None) if !self.allows_urls => {
                return Err("No URL or package may be reached, unless the user starts this server with --allow-urls."
                    .to_owned());
            }
            (None, None, None, Some(_)) if !self.allows_commands => {
                return Err(
                    "No command may be started, unless the user starts this server with --allow-commands.".to_owned()
                );
            }
            (None, None, Some(url), None) => Source::parse(url),
            (None, None, None, Some(words)) => Source::Command(words.clone()),
            _ => return Err("Give exactly one of `server`, `path`, `url` and `command`.".to_owned()),
        };
        let is_local = |url: &str| url.to_ascii_lowercase().contains("file:");
        if matches!(source, Source::File(_) | Source::Stdin) || choice.url.as_deref().is_some_and(is_local) {
            return Err("`url` is no address on the network; use `path` for files.".to_owned());
        }
        // A command that cannot be sandboxed needs a person's consent.
        finish(self.reader.prepare(&[source], &|_| {}), depth, false)
    }

    fn scan_installed(&self, name: &str, config: Option<usize>, depth: Depth) -> Result<Report, String> {
        let installed = self.installed()?;
        let is_meant = |(number, target): &&(usize, Target)| {
            config.is_none_or(|config| config == *number) && super::results::name(&target.name) == name
        };
        let target = match installed.iter().filter(is_meant).collect::<Vec<_>>()[..] {
            [(_, target)] => target,
            [] => return Err("No installed server has that name; listInstalledServers gives the names.".to_owned()),
            _ => return Err("Several configs have a server of that name; give `config` too.".to_owned()),
        };
        let prepare = |scanner| Scanner::prepare(scanner, &[], &|_| {}).map(|it| it.only(&target.origin, &target.name));
        let pending = prepare(&self.live).map_err(|error| error.to_string())?;
        if pending.launches().iter().all(|launch| self.approved.contains(launch)) {
            return finish(Ok(pending), depth, true);
        }
        let cause = "it was not started, since it is in a project's config or has changed since this server started; \
            the user can run `mcp-assay scan --live`";
        let mut report = finish(prepare(&self.reader), Depth::Scan, false)?;
        report.fail(cause.to_owned());
        Ok(report)
    }

    fn scan_files(&self, path: &Path) -> Result<Report, String> {
        let outside = || match self.roots.is_empty() {
            true => "No file may be read, unless the user starts this server with --root DIR.".to_owned(),
            // The same words for a missing file, so that nothing is learnt of the rest of the machine.
            false => "There is no such file or folder under the allowed roots, which selfAudit lists.".to_owned(),
        };
        let is_inside = |path: &Path| self.roots.iter().any(|root| path.starts_with(root));
        let mut real = self.roots.iter().filter_map(|root| root.join(path).canonicalize().ok());
        let real = real.find(|path| is_inside(path) && (path.is_dir() || path.is_file())).ok_or_else(outside)?;
        let report = self.reader.scan(&[Source::File(real)], &|_| {}).map_err(|error| error.to_string())?;

        let findings = report.targets.iter().flat_map(|target| &target.findings);
        let places = findings.flat_map(|it| it.location.iter().chain(it.trace.iter().map(|step| &step.location)));
        let mut read = report.targets.iter().map(|target| &*target.origin).chain(places.map(|place| &*place.file));
        match read.all(|file| real_file(file).is_none_or(|file| is_inside(&file))) {
            true => Ok(report),
            false => Err("A link or an import there leads out of the allowed roots; scan a narrower path.".to_owned()),
        }
    }
}

fn finish(pending: Result<Pending<'_>, ScanError>, depth: Depth, has_consent: bool) -> Result<Report, String> {
    let pending = pending.map_err(|error| error.to_string())?;
    Ok(match depth {
        Depth::Scan => pending.finish(has_consent, &|_| {}),
        Depth::Validate => pending.admit(has_consent).map_or_else(
            |refusal| *refusal,
            |mut admitted| {
                assay_probe::validate::run(&mut admitted);
                admitted.report()
            },
        ),
    })
}
