//! Fetches one commit with the user's `git`, into a bare repository of our own, and unpacks it as an archive.
//!
//! Nothing is checked out, and git never runs in the working folder. So only the user's and the system's git settings
//! apply, and no hook, filter or submodule has a say.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use assay_model::{Phrase, say};
use assay_registry::net;
use url::Url;

use super::archive::Tree;
use super::remote::Repository;
use super::scratch::Scratch;
use super::{DOWNLOAD_BYTES, FetchError};

/// `info/attributes` overrides the repository's own, which could start a filter, or hide or rewrite a file.
const ATTRIBUTES: &str = "* -export-ignore -export-subst -filter -ident -text -working-tree-encoding\n";
const SETTINGS: [&str; 8] = [
    "core.hooksPath=/dev/null",
    "core.fsmonitor=false",
    "gc.auto=0",
    "maintenance.auto=false",
    // The download stays one file, whose size can be watched.
    "fetch.unpackLimit=1",
    "fetch.bundleURI=",
    "http.lowSpeedLimit=1000",
    "http.lowSpeedTime=60",
];
/// A git hook that runs a scan passes these on, and they point into the working folder.
const OF_ANOTHER_REPOSITORY: [&str; 10] = [
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_ATTR_SOURCE",
    "GIT_COMMON_DIR",
    "GIT_GRAFT_FILE",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
];
const SILENCE: Duration = Duration::from_secs(120);
const LONGEST: Duration = Duration::from_secs(15 * 60);
const LONGEST_PAUSE: Duration = Duration::from_millis(50);
const MESSAGE_BYTES: u64 = 2 << 10;

struct Git<'a> {
    program: PathBuf,
    scratch: &'a Scratch,
    protocols: &'static str,
}

/// Whether a program was found in a proper entry of `PATH`, and not through `.` in the working folder.
pub(super) fn is_installed(program: &Path) -> bool {
    let path = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&path).any(|folder| folder.is_absolute() && program.parent() == Some(&folder))
}

/// Says what was fetched.
pub(super) fn fetch(repository: &Repository, scratch: &Scratch, tree: &mut Tree) -> Result<String, FetchError> {
    let refusal = |cause: &str| FetchError::Git(cause.to_owned());
    let url = Url::parse(&repository.url()).map_err(|_| {
        refusal(Phrase("this is not a repository's address", "esto no es la dirección de un repositorio").get())
    })?;
    let protocols = match url.scheme() {
        "https" | "ssh" | "file" => "https:ssh:file",
        "http" if net::is_loopback(&url) => "http:https",
        _ => {
            return Err(refusal(
                Phrase(
                    "a repository is fetched only over https or ssh, or from a file:// folder",
                    "un repositorio solo se descarga por https o ssh, o desde una carpeta file://",
                )
                .get(),
            ));
        }
    };
    let program = which::which_all("git").ok().and_then(|mut found| found.find(|path| is_installed(path)));
    let git = Git {
        program: program.ok_or_else(|| refusal(Phrase("git is not installed", "git no está instalado").get()))?,
        scratch,
        protocols,
    };

    git.run(&["init", "--quiet", "--bare", "--template="])?;
    fs::create_dir_all(git.file("repository/info"))?;
    fs::write(git.file("repository/info/attributes"), ATTRIBUTES)?;
    let Repository { address, place, folder } = repository;
    let references =
        if place.is_empty() { String::new() } else { git.run(&["ls-remote", "--heads", "--tags", "--", address])? };
    let (revision, below) = split(place, &references).ok_or_else(|| {
        FetchError::Git(say!(
            "`{place}` starts with no branch or tag of the repository, and with no full commit id",
            "`{place}` no empieza por una rama o etiqueta del repositorio, ni por un identificador de commit completo"
        ))
    })?;
    git.run(&["fetch", "--quiet", "--depth=1", "--no-tags", "--no-recurse-submodules", "--", address, revision])?;
    let commit = git.run(&["rev-parse", "--verify", "FETCH_HEAD^{commit}"])?.trim().to_owned();

    let steps = below.split('/').chain(folder.split('/')).filter(|step| !step.is_empty());
    let folder = steps.collect::<Vec<_>>().join("/");
    let wanted = format!("{commit}:{folder}");
    if !git.run(&["cat-file", "-t", &wanted]).is_ok_and(|kind| kind.trim() == "tree") {
        return Err(FetchError::Git(say!(
            "the repository has no folder `{folder}` at that revision",
            "el repositorio no tiene la carpeta `{folder}` en esa revisión"
        )));
    }
    let archive = scratch.start(git.command(&["archive", "--format=tar", &wanted])?.stdout(Stdio::piped()))?;
    let mut archive =
        archive.ok_or_else(|| refusal(Phrase("git gave no output", "git no produjo ninguna salida").get()))?;
    tree.add_tar(&mut archive, 0)?;
    std::io::copy(&mut archive, &mut std::io::sink())?;
    git.wait()?;
    Ok(say!("commit {commit} was fetched", "se descargó el commit {commit}"))
}

/// The revision that `place` starts with, and the rest.
fn split<'a>(place: &'a str, references: &'a str) -> Option<(&'a str, &'a str)> {
    let named = references.lines().filter_map(|line| {
        let (_, reference) = line.split_once('\t')?;
        let rest =
            place.strip_prefix(reference.strip_prefix("refs/heads/").or(reference.strip_prefix("refs/tags/"))?)?;
        (rest.is_empty() || rest.starts_with('/')).then_some((reference, rest))
    });
    match place.split_once('/').unwrap_or((place, "")) {
        ("" | "HEAD", rest) => Some(("HEAD", rest)),
        // A branch that is named like a commit must not stand in for it.
        (commit, rest) if commit.len() == 40 && commit.bytes().all(|it| it.is_ascii_hexdigit()) => Some((commit, rest)),
        _ => named.min_by_key(|(_, rest)| rest.len()),
    }
}

impl Git<'_> {
    fn file(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    fn command(&self, arguments: &[&str]) -> std::io::Result<Command> {
        let mut command = Command::new(&self.program);
        command.args(SETTINGS.iter().flat_map(|setting| ["-c", setting])).args(arguments);
        command.current_dir(self.scratch.path()).env("GIT_DIR", self.file("repository"));
        command.env("GIT_ALLOW_PROTOCOL", self.protocols).env("GIT_TERMINAL_PROMPT", "0").env("GIT_NO_LAZY_FETCH", "1");
        OF_ANOTHER_REPOSITORY.iter().for_each(|name| _ = command.env_remove(name));
        command.stdin(Stdio::null()).stderr(File::create(self.file("errors"))?);
        Ok(command)
    }

    fn run(&self, arguments: &[&str]) -> Result<String, FetchError> {
        self.scratch.start(self.command(arguments)?.stdout(File::create(self.file("output"))?))?;
        self.wait()?;
        Ok(String::from_utf8_lossy(&fs::read(self.file("output"))?).into_owned())
    }

    /// All that git has written.
    fn bytes(&self) -> u64 {
        let packs = fs::read_dir(self.file("repository/objects/pack")).into_iter().flatten().flatten();
        let files = packs.map(|entry| entry.path()).chain(["output", "errors"].map(|name| self.file(name)));
        files.filter_map(|file| file.metadata().ok()).map(|it| it.len()).sum()
    }

    fn wait(&self) -> Result<(), FetchError> {
        let started = Instant::now();
        let mut progress = (0, started);
        loop {
            let (status, bytes) = (self.scratch.status()?, self.bytes());
            if bytes != progress.0 {
                progress = (bytes, Instant::now());
            }
            match status {
                _ if bytes > DOWNLOAD_BYTES as u64 => {
                    return Err(FetchError::Limit(
                        DOWNLOAD_BYTES >> 20,
                        Phrase("MiB for a download", "MiB por descarga").get(),
                    ));
                }
                Some(status) if status.success() => return Ok(()),
                Some(_) => {
                    let mut said = Vec::new();
                    File::open(self.file("errors"))?.take(MESSAGE_BYTES).read_to_end(&mut said)?;
                    let said = String::from_utf8_lossy(&said).split_whitespace().collect::<Vec<_>>().join(" ");
                    return Err(FetchError::Git(say!("git says: {said}", "git dice: {said}")));
                }
                None if progress.1.elapsed() > SILENCE => {
                    return Err(FetchError::Limit(
                        SILENCE.as_secs() as usize,
                        Phrase("s of silence", "s de silencio").get(),
                    ));
                }
                None if started.elapsed() > LONGEST => {
                    return Err(FetchError::Limit(
                        LONGEST.as_secs() as usize,
                        Phrase("s for a download", "s por descarga").get(),
                    ));
                }
                None => std::thread::sleep((started.elapsed() / 4).clamp(Duration::from_millis(1), LONGEST_PAUSE)),
            }
        }
    }
}
