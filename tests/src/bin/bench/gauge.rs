//! Measures one run of a program, from a fresh copy of this one.
//!
//! A child's peak memory starts at that of its parent, and the benchmark holds large inputs.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use wait4::Wait4;

use crate::Outcome;

pub(crate) const FLAG: &str = "--gauge";

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Run {
    /// None after a signal.
    pub(crate) code: Option<i32>,
    pub(crate) time: Duration,
    pub(crate) cpu_time: Duration,
    pub(crate) peak_bytes: u64,
}

/// The program and its arguments are still to be added.
pub(crate) fn command() -> Outcome<Command> {
    let mut command = Command::new(std::env::current_exe()?);
    command.arg(FLAG);
    Ok(command)
}

pub(crate) fn read(command: &mut Command) -> Outcome<Run> {
    Ok(serde_json::from_slice(&command.output()?.stdout)?)
}

#[expect(clippy::print_stdout, reason = "the benchmark reads this")]
pub(crate) fn main(program: &str, arguments: &[String]) -> Outcome {
    let started = Instant::now();
    let ended = Command::new(program).args(arguments).stdout(Stdio::null()).spawn()?.wait4()?;
    let (time, cpu_time) = (started.elapsed(), ended.rusage.utime + ended.rusage.stime);
    let run = Run { code: ended.status.code(), time, cpu_time, peak_bytes: ended.rusage.maxrss };
    println!("{}", serde_json::to_string(&run)?);
    Ok(())
}
