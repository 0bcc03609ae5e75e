//! A launched server and every process under it.
//!
//! On Unix a server leads a session of its own, which also keeps it away from the user's terminal. On Windows it
//! runs in a job object, which the system ends when this process does.

use std::io;
use std::process::{ExitStatus, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use assay_model::say;
use process_wrap::tokio::{ChildWrapper, CommandWrap};
use tokio::process::{ChildStderr, ChildStdin, ChildStdout};
use tokio::time::timeout;

use super::{Environment, Launch};
use crate::error::Labelled;
use crate::sandbox::Scratch;
use crate::{Error, SandboxMode};

/// From closing stdin to SIGTERM. Many servers keep a timer running and never notice the end of their input.
const EXIT_WAIT: Duration = Duration::from_millis(100);
/// With the next, it is less than the 2 s after which the official clients end a proxy.
const GENTLE_EXIT_WAIT: Duration = Duration::from_secs(1);
/// From SIGTERM to SIGKILL.
const TERMINATE_WAIT: Duration = Duration::from_millis(500);

struct Running {
    /// Each with its scratch folder, which an interrupt must remove too.
    leaders: Vec<(u32, Option<Scratch>)>,
    interrupted: bool,
}

static RUNNING: Mutex<Running> = Mutex::new(Running { leaders: Vec::new(), interrupted: false });

fn running() -> MutexGuard<'static, Running> {
    RUNNING.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Running {
    #[cfg_attr(not(unix), expect(unused_variables, reason = "a job object needs no signal"))]
    fn kill(&mut self, leader: u32) {
        let Some(index) = self.leaders.iter().position(|(known, _)| *known == leader) else { return };
        let (leader, _removed_last) = self.leaders.swap_remove(index);
        #[cfg(unix)]
        signal_group(leader, rustix::process::Signal::KILL);
        // Nothing says whose orphan a process is, and a server that is still running may need its own.
        #[cfg(target_os = "linux")]
        if self.leaders.is_empty() {
            super::orphans::kill_all();
        }
    }
}

/// Kills every launched server with all its descendants, and launches no more. For a program that is about to exit.
pub fn stop_all_servers() {
    let mut running = running();
    running.interrupted = true;
    while let Some(&(leader, _)) = running.leaders.last() {
        running.kill(leader);
    }
}

#[cfg(unix)]
fn signal_group(leader: u32, signal: rustix::process::Signal) {
    if let Some(group) = rustix::process::Pid::from_raw(leader.cast_signed()) {
        // It fails when the group is already empty.
        let _ = rustix::process::kill_process_group(group, signal);
    }
}

pub(super) struct Process {
    child: Box<dyn ChildWrapper>,
    /// None once it has been killed.
    leader: Option<u32>,
    /// What to tell the user if it fails. Empty outside a sandbox.
    pub(super) hint: String,
}

impl Process {
    pub(super) fn launch(
        launch: &Launch<'_>,
        environment: &Environment,
    ) -> Result<(Self, ChildStdin, ChildStdout, Option<ChildStderr>), Error> {
        let program = launch.program;
        let failure = |cause: String| Error::Launch { program: program.to_owned(), cause };
        if let Some(cwd) = launch.cwd.filter(|cwd| !cwd.is_dir()) {
            return Err(failure(say!(
                "its working folder {} was not found",
                "no se encontró su carpeta de trabajo {}",
                cwd.display()
            )));
        }
        // Windows finds `npx.cmd` only by its full name.
        let path = environment.iter().find(|(name, _)| name.eq_ignore_ascii_case("PATH")).map(|(_, path)| path);
        let found = which::which_in(program, path, launch.folder()).ok();
        let mut command = CommandWrap::with_new(found.clone().unwrap_or_else(|| program.into()), |command| {
            command.args(launch.arguments).env_clear().envs(environment);
            if let Some(cwd) = launch.cwd {
                command.current_dir(cwd);
            }
            // Stderr may be the user's terminal, which a confined server must not be able to read.
            let shares_stderr = launch.is_relayed && launch.sandbox.mode == SandboxMode::Off;
            command.stdin(Stdio::piped()).stdout(Stdio::piped());
            command.stderr(if shares_stderr { Stdio::inherit() } else { Stdio::piped() });
        });
        #[cfg(unix)]
        command.wrap(process_wrap::tokio::ProcessSession);
        #[cfg(windows)]
        command.wrap(process_wrap::tokio::KillOnDrop).wrap(process_wrap::tokio::JobObject);

        // The lock is held throughout, so that an interrupt cannot come between the start and its record.
        let mut running = running();
        if running.interrupted {
            return Err(Error::Interrupted);
        }
        let confined = launch.sandbox.confine(launch, environment, command.command_mut()).map_err(failure)?;
        let (scratch, hint) = confined.map(|confined| (Some(confined.scratch), confined.hint)).unwrap_or_default();
        #[cfg(target_os = "linux")]
        super::orphans::adopt();
        let child = command.spawn().map_err(|error| match error.kind() {
            io::ErrorKind::NotFound if found.is_none() => Error::CommandNotFound(program.to_owned()),
            io::ErrorKind::NotFound => failure(say!("its interpreter was not found", "no se encontró su intérprete")),
            io::ErrorKind::PermissionDenied if found.is_some() => failure(format!("{error}{}", Labelled(". ", &hint))),
            _ => failure(error.to_string()),
        })?;
        running.leaders.extend(child.id().map(|leader| (leader, scratch)));
        drop(running);

        let mut process = Self { leader: child.id(), child, hint };
        match (process.child.stdin().take(), process.child.stdout().take(), process.child.stderr().take()) {
            (Some(stdin), Some(stdout), stderr) => Ok((process, stdin, stdout, stderr)),
            _ => Err(failure(say!("it has no pipes", "no tiene tuberías de entrada y salida"))),
        }
    }

    /// Waits for the server itself. The wrapper's own `wait` would also wait for its descendants.
    pub(super) async fn exit(&mut self) -> Option<ExitStatus> {
        self.child.inner_mut().wait().await.ok()
    }

    /// Call it after closing stdin.
    pub(super) async fn stop(&mut self) {
        self.stop_after(EXIT_WAIT).await;
    }

    /// For a server that did real work, and may have some to save.
    pub(super) async fn stop_gently(&mut self) {
        #[cfg(target_os = "linux")]
        let group = self.leader;
        self.stop_after(GENTLE_EXIT_WAIT).await;
        #[cfg(target_os = "linux")]
        if let Some(group) = group.filter(|_| !running().leaders.is_empty()) {
            tokio::time::sleep(EXIT_WAIT).await;
            super::orphans::reap(group);
        }
    }

    async fn stop_after(&mut self, patience: Duration) {
        if self.leader.is_some() && timeout(patience, self.exit()).await.is_err() {
            #[cfg(unix)]
            self.leader.inspect(|leader| signal_group(*leader, rustix::process::Signal::TERM));
            let _ = timeout(TERMINATE_WAIT, self.exit()).await;
        }
        self.kill();
    }

    fn kill(&mut self) {
        if let Some(leader) = self.leader.take() {
            #[cfg(windows)]
            let _ = self.child.start_kill();
            running().kill(leader);
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}
