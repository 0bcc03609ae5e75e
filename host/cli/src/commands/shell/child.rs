//! Running a command in a process of its own, since commands set signal handlers and exit when interrupted.

use std::fs::File;
use std::io::{self, IsTerminal};
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, ensure};

use super::line::Redirect;
use super::{store, words};
use crate::commands::Exit;
use crate::report_file::ReportFile;

fn command(arguments: &[String]) -> io::Result<Command> {
    let mut command = Command::new(std::env::current_exe()?);
    command.args(arguments);
    Ok(command)
}

/// None when a signal ended it.
pub(super) fn run(arguments: &[String], stdout: Option<File>) -> anyhow::Result<Option<Exit>> {
    // The rest of a script is the shell's to read.
    let stdin = if io::stdin().is_terminal() { Stdio::inherit() } else { Stdio::null() };
    let stdout = stdout.map_or_else(Stdio::inherit, Stdio::from);
    let status = command(arguments).and_then(|mut command| command.stdin(stdin).stdout(stdout).status());
    Ok(match status.with_context(words::not_started)?.code() {
        Some(0) => Some(Exit::Passed),
        Some(1) => Some(Exit::Failed),
        Some(2..128) => Some(Exit::Unchecked),
        _ => None,
    })
}

/// It cannot ask anything, and so gets no consent that its arguments do not give.
pub(super) fn lines_of(arguments: &[String]) -> Vec<String> {
    let output = command(arguments).and_then(|mut command| command.stdin(Stdio::null()).output());
    let stdout = output.map(|output| output.stdout).unwrap_or_default();
    anstream::adapter::strip_str(&String::from_utf8_lossy(&stdout)).to_string().lines().map(str::to_owned).collect()
}

impl Redirect {
    /// The file is emptied before the command runs, so it may not be one that the command or the shell reads.
    pub(super) fn open(&self, arguments: &[String]) -> anyhow::Result<File> {
        let file = ReportFile::new(self.file.clone().into())?;
        let values = arguments.iter().skip(1).flat_map(|it| [&**it, it.split_once('=').map_or("", |(_, value)| value)]);
        let mut read = values.chain([store::FILE, assay_scan::SettingsFile::PROJECT_NAME]);
        ensure!(!read.any(|path| file.would_replace(Path::new(path))), words::would_replace(&self.file));
        let opened =
            File::options().create(true).write(true).append(self.appends).truncate(!self.appends).open(&self.file);
        opened.with_context(|| words::cannot_write(&self.file))
    }
}
