//! What a launched server may reach. `docs/sandbox.md` says what that is, and what is not stopped.

#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
#[path = "linux/mod.rs"]
mod system;
#[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))))]
#[path = "unsupported.rs"]
mod system;

use std::path::{Path, PathBuf};

use assay_model::say;
use tokio::process::Command;

pub(crate) use self::system::Scratch;
use crate::stdio::{Environment, Launch};

/// These hand the server to a daemon or a helper with more rights, so confining them would confine nothing.
const CONTAINERS: &[&str] =
    &["apptainer", "docker", "docker-compose", "finch", "nerdctl", "podman", "podman-compose", "singularity"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SandboxMode {
    Off,
    /// Files and other processes are out of reach. A launch with an [obstacle](Sandbox::obstacle) runs unconfined.
    #[default]
    Standard,
    /// So is the network. A launch with an obstacle fails.
    Strict,
}

#[derive(Clone, Debug, Default)]
pub struct Sandbox {
    pub mode: SandboxMode,
    /// What the user opened to the server, for reading and writing.
    pub allowed: Vec<PathBuf>,
    /// The server's source, as the user named it. Secrets in it stay closed.
    pub readable: Vec<PathBuf>,
    /// What a test planted, which it may read wherever that is.
    pub planted: Vec<PathBuf>,
    /// Where each server's packages are kept between launches. Without it they are fetched every time.
    pub caches: Option<PathBuf>,
}

/// A launch that is confined.
pub(crate) struct Confined {
    pub(crate) scratch: Scratch,
    /// What to tell the user if the server fails.
    pub(crate) hint: String,
}

impl Sandbox {
    /// Why this launch would not be confined although a sandbox is wanted, as a clause without a full stop.
    pub fn obstacle(&self, program: &str, arguments: &[String]) -> Option<String> {
        let name = Path::new(program).file_stem().unwrap_or_default();
        match CONTAINERS.iter().find(|known| name.eq_ignore_ascii_case(known)) {
            _ if self.mode == SandboxMode::Off => None,
            Some(name) => Some(say!(
                "`{name}` runs the server in a container, which the sandbox cannot confine",
                "`{name}` ejecuta el servidor en un contenedor, que el entorno aislado no puede confinar"
            )),
            None => system::obstacle(program, arguments),
        }
    }

    /// Makes `command` start inside the sandbox, if there is to be one. The error is a cause for the user.
    pub(crate) fn confine(
        &self,
        launch: &Launch<'_>,
        environment: &Environment,
        command: &mut Command,
    ) -> Result<Option<Confined>, String> {
        match (self.mode, self.obstacle(launch.program, launch.arguments)) {
            (SandboxMode::Off, _) | (SandboxMode::Standard, Some(_)) => Ok(None),
            (SandboxMode::Strict, Some(obstacle)) => Err(say!(
                "--sandbox strict cannot be kept: {obstacle}",
                "no se puede cumplir --sandbox strict: {obstacle}"
            )),
            (_, None) => system::confine(launch, environment, command).map(Some).map_err(|error| {
                say!(
                    "its sandbox could not be set up ({error}); if you trust it, pass --no-sandbox",
                    "no se pudo preparar su entorno aislado ({error}); si confías en él, usa --no-sandbox"
                )
            }),
        }
    }
}
