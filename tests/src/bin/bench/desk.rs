//! A temporary folder and home in which the binary is run and timed.

use std::fs::{self, File};
use std::io::Read;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use tempfile::TempDir;

use crate::Outcome;
use crate::gauge::{self, Run};

const RUNS: RangeInclusive<usize> = 3..=11;
/// After this long, the least number of runs will do.
const ENOUGH: Duration = Duration::from_secs(4);

/// Of data, in KiB. Address space cannot be capped, since Wasmtime reserves far more than it uses.
const MEMORY_CAP: usize = 2 << 20;
const CPU_SECONDS_CAP: usize = 60;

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
        self.placed(Command::new(&self.binary))
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) -> Outcome {
        let path = self.path(name);
        path.parent().map(fs::create_dir_all).transpose()?;
        Ok(fs::write(path, content)?)
    }

    fn placed(&self, mut command: Command) -> Command {
        command.current_dir(self.path("")).env("MCP_ASSAY_HOME", self.path("state"));
        command.env("HOME", self.path("home")).env_remove("XDG_CONFIG_HOME");
        command
    }

    /// `line` is split at spaces. Exit code 2 is a failure, since a run that checked nothing would be quick.
    pub(crate) fn run(&self, line: &str) -> Outcome<Run> {
        let (mut command, said) = (self.placed(gauge::command()?), self.path("said"));
        match gauge::read(command.arg(&self.binary).args(line.split(' ')).stderr(File::create(&said)?))? {
            run @ Run { code: Some(0 | 1), .. } => Ok(run),
            _ => Err(format!("`{line:.200}` failed: {}", fs::read_to_string(said)?).into()),
        }
    }

    /// Runs a shell line once, with capped memory and time, and prints its CPU time. In it, `$0` is the binary.
    /// With a `refusal` it must exit with 2 and say that, and without one it must give a verdict.
    #[expect(clippy::print_stdout, reason = "this is the result")]
    pub(crate) fn capped(&self, label: &str, line: &str, refusal: Option<&str>) -> Outcome {
        let script = format!("ulimit -d {MEMORY_CAP} && ulimit -t {CPU_SECONDS_CAP} && exec \"$0\" {line} >said 2>&1");
        let run = gauge::read(self.placed(gauge::command()?).args(["sh", "-c", &script]).arg(&self.binary))?;
        let mut said = Vec::new();
        File::open(self.path("said"))?.take(4096).read_to_end(&mut said)?;
        let said = String::from_utf8_lossy(&said).split_whitespace().collect::<Vec<_>>().join(" ");
        match (run.code, refusal) {
            (Some(0 | 1), None) => {}
            (Some(2), Some(words)) if said.contains(words) => {}
            _ => return Err(format!("{label}: exit code {:?}: {said:.600}", run.code).into()),
        }
        println!("{:>9.1} ms of CPU {:>4} MB  {label}", run.cpu_time.as_secs_f64() * 1e3, run.peak_bytes / 1_000_000);
        Ok(())
    }

    /// Prints the median of several runs, each after `prepare`.
    #[expect(clippy::print_stdout, reason = "this is the result")]
    pub(crate) fn time(&self, label: &str, line: &str, prepare: impl Fn() -> Outcome) -> Outcome {
        let (mut runs, started) = (Vec::new(), Instant::now());
        while runs.len() < *RUNS.start() || runs.len() < *RUNS.end() && started.elapsed() < ENOUGH {
            runs.push(prepare().and_then(|()| self.run(line))?);
        }
        runs.sort_unstable_by_key(|run| run.time);
        let Run { time, peak_bytes, .. } = runs[runs.len() / 2];
        println!("{:>9.1} ms {:>4} MB  {label}", time.as_secs_f64() * 1e3, peak_bytes / 1_000_000);
        Ok(())
    }
}
