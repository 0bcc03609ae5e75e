//! Running the programs that turn a language into WebAssembly.

use std::env;
use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::{AuthorError, SIGNING_KEY_VARIABLE, bundle};

/// Where a project's own installs put their programs.
const PROJECT_PROGRAMS: [&str; 3] = ["node_modules/.bin", ".venv/bin", ".venv/Scripts"];

/// The first of `names` that is installed in the project, or else on `PATH`.
pub(crate) fn find(project: &Path, names: &[&str]) -> Option<PathBuf> {
    let project = std::path::absolute(project).ok()?;
    let own = env::join_paths(PROJECT_PROGRAMS.map(|folder| project.join(folder))).ok();
    let among = |path: &OsStr| names.iter().find_map(|name| which::which_in(name, Some(path), &project).ok());
    [own, env::var_os("PATH")].iter().flatten().find_map(|path| among(path))
}

/// Returns the command's stdout. `label` names it in an error.
pub(crate) fn run(
    command: &mut Command,
    label: &str,
    not_started: impl FnOnce(io::Error) -> AuthorError,
) -> Result<String, AuthorError> {
    // A build runs code from the project and its dependencies, and none of that may read a key.
    command.env_remove(SIGNING_KEY_VARIABLE).env_remove(bundle::KEY_VARIABLE);
    let output = command.output().map_err(not_started)?;
    if output.status.success() {
        return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
    }
    let said = if output.stderr.is_empty() { &output.stdout } else { &output.stderr };
    Err(AuthorError::Toolchain {
        command: label.to_owned(),
        output: String::from_utf8_lossy(said).trim_end().to_owned(),
    })
}
