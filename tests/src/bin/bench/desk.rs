//! A temporary folder and home in which the binary is run and timed.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use tempfile::TempDir;

use crate::Outcome;

const RUNS: usize = 11;

pub(crate) struct Desk {
    binary: PathBuf,
    folder: TempDir,
}

impl Desk {
    pub(crate) fn new(binary: &Path) -> Outcome<Self> {
        Ok(Self { binary: binary.canonicalize()?, folder: TempDir::new()? })
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub(crate) fn command(&self) -> Command {
        let mut command = Command::new(&self.binary);
        command.current_dir(self.path("")).env("MCP_ASSAY_HOME", self.path("state"));
        command.env("HOME", self.path("home")).env_remove("XDG_CONFIG_HOME");
        command
    }

    /// `line` is split at spaces. Exit code 2 is a failure, since a run that checked nothing would be quick.
    pub(crate) fn run(&self, line: &str) -> Outcome<Duration> {
        let started = Instant::now();
        let output = self.command().args(line.split(' ')).output()?;
        match output.status.code() {
            Some(0 | 1) => Ok(started.elapsed()),
            _ => Err(format!("`{line}` failed: {}", String::from_utf8_lossy(&output.stderr)).into()),
        }
    }

    /// Prints the median of several runs, each after `prepare`.
    #[expect(clippy::print_stdout, reason = "this is the result")]
    pub(crate) fn time(&self, label: &str, line: &str, prepare: impl Fn() -> Outcome) -> Outcome {
        let mut times = (0..RUNS).map(|_| prepare().and_then(|()| self.run(line))).collect::<Outcome<Vec<_>>>()?;
        times.sort_unstable();
        println!("{:>9.1} ms  {label}", times[RUNS / 2].as_secs_f64() * 1e3);
        Ok(())
    }
}
