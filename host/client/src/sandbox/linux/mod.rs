//! Landlock and seccomp. Neither needs root, a helper program or user namespaces, which many systems restrict.
//!
//! - `needs` works out what a launch has to read. A stranger may have written the launch, so it only asks.
//! - `places` knows what must stay closed, and `grants` opens what was asked for around that.
//! - `scratch` is what the server may write, and `registries` copies package settings there without their tokens.
//! - `kernel` and `syscalls` enforce it.

mod grants;
mod kernel;
mod needs;
mod places;
mod registries;
mod scratch;
mod syscalls;

use std::io;
use std::path::Path;

use assay_model::{Phrase, say};
use tokio::process::Command;

use self::grants::{Access, Grants};
use self::needs::Needs;
use self::places::Places;
pub(crate) use self::scratch::Scratch;
use super::{Confined, SandboxMode};
use crate::stdio::{Environment, Launch};

pub(super) fn obstacle(program: &str, arguments: &[String]) -> Option<String> {
    let reason = match kernel::version() {
        ..=0 => Phrase(
            "this system has no Landlock, which the sandbox needs (Linux 5.13 or later, with Landlock enabled)",
            "este sistema no tiene Landlock, que el entorno aislado necesita (Linux 5.13 o posterior, con Landlock \
             activado)",
        )
        .get(),
        // The first version lets no file move to another folder, which is how packages are installed.
        1 if needs::fetches_packages(program, arguments) => Phrase(
            "package managers need Linux 5.19 to work in the sandbox",
            "los gestores de paquetes necesitan Linux 5.19 para funcionar en el entorno aislado",
        )
        .get(),
        _ => return None,
    };
    Some(reason.to_owned())
}

pub(super) fn confine(launch: &Launch<'_>, environment: &Environment, command: &mut Command) -> io::Result<Confined> {
    let is_offline = launch.sandbox.mode == SandboxMode::Strict;
    let folder = launch.folder().canonicalize()?;
    let places = Places::of_this_user(launch.sandbox.caches.as_deref());
    let mut grants = Grants::new(&places);
    let needs = Needs::find(launch, &folder, environment, &places, &mut grants);

    launch.sandbox.readable.iter().for_each(|path| grants.ask(path));
    launch.sandbox.planted.iter().for_each(|path| grants.trust(path, Access::Read));

    let scratch = Scratch::new()?;
    let cache = scratch.cache_for(launch, &folder)?;
    let mut settings = scratch.furnish(&cache, &places)?;
    settings.extend(registries::copy(&scratch.home(), &folder, &places, &mut grants)?);
    if let Some(project) = &needs.python_project {
        // `uv run` would bring the project's own environment and lock file up to date.
        if project.join(".venv/pyvenv.cfg").exists() {
            settings.insert("UV_NO_SYNC".into(), "1".into());
        } else {
            settings.insert("UV_PROJECT_ENVIRONMENT".into(), cache.join("venv").into());
            settings.extend(project.join("uv.lock").exists().then(|| ("UV_FROZEN".into(), "1".into())));
        }
    }
    if is_offline {
        settings.extend(["NPM_CONFIG_OFFLINE", "UV_OFFLINE"].map(|name| (name.into(), "true".into())));
    }
    let is_given = |name: &std::ffi::OsStr| launch.env.iter().any(|(given, _)| name.eq_ignore_ascii_case(given));
    command.envs(settings.iter().filter(|(name, _)| !is_given(name)));
    command.env("HOME", scratch.home()).envs(["TMPDIR", "TEMP", "TMP"].map(|name| (name, scratch.temporary())));

    // Landlock refuses a file but cannot hide it, and many servers die of a `.env` that they cannot read.
    let dotenv = folder.join(".env");
    let is_allowed = |path: &Path| launch.sandbox.allowed.iter().any(|allowed| path.starts_with(allowed));
    let meets_dotenv = dotenv.is_file() && !is_allowed(&dotenv);
    if meets_dotenv && !needs.working_folder {
        command.current_dir(scratch.home());
    }

    for path in launch.sandbox.allowed.iter().map(AsRef::as_ref).chain([scratch.path(), &cache]) {
        grants.trust(path, Access::Write);
    }
    kernel::restrict(command, &grants.into_rules(), kernel::version(), is_offline)?;

    let network = if is_offline { Phrase(" with no network", " y sin red").get() } else { "" };
    let example =
        if meets_dotenv && needs.working_folder { Phrase(", such as its .env", ", como su .env").get() } else { "" };
    let hint = say!(
        "It ran in a sandbox{network}: if it needs a file or folder{example}, pass --allow-path PATH, or if you trust \
         it, --no-sandbox",
        "Se ejecutó en un entorno aislado{network}: si necesita un archivo o una carpeta{example}, usa --allow-path \
         RUTA o, si confías en él, --no-sandbox"
    );
    Ok(Confined { scratch, hint })
}

/// The entries of a folder, or none if it cannot be listed.
fn entries(folder: &Path) -> impl Iterator<Item = std::fs::DirEntry> + use<> {
    std::fs::read_dir(folder).into_iter().flatten().flatten()
}

fn name_of(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

/// The start of a regular file, or nothing. A stranger's path may lead to a pipe or a huge file.
fn start_of(path: &Path, bytes: u64) -> String {
    use std::io::Read;
    let mut start = Vec::new();
    if path.is_file() {
        let _ = std::fs::File::open(path).and_then(|file| file.take(bytes).read_to_end(&mut start));
    }
    String::from_utf8_lossy(&start).trim_start_matches('\u{feff}').to_owned()
}

fn text_of(path: &Path) -> String {
    start_of(path, 1 << 20)
}
