//! Stdout and stderr. Styles are kept only where the terminal and the user want them.

use std::io::{self, BufWriter, StdoutLock, Write};

use anyhow::Context;
use assay_model::{Phrase, say};
use terminal_size::{Width, terminal_size_of};

/// For a pipe or a file, so that the output does not depend on the window it was made in.
pub(crate) const PIPE_WIDTH: usize = 100;
/// Longer lines are hard to read.
const GREATEST_WIDTH: usize = 120;
pub(crate) const BUFFER_BYTES: usize = 64 << 10;

pub(crate) fn stdout_width() -> usize {
    width(terminal_size_of(io::stdout()))
}

pub(crate) fn stderr_width() -> usize {
    width(terminal_size_of(io::stderr()))
}

fn width<Height>(size: Option<(Width, Height)>) -> usize {
    size.map_or(PIPE_WIDTH, |(Width(columns), _)| usize::from(columns).min(GREATEST_WIDTH))
}

/// Prints styled text.
pub(crate) fn print(text: &str) -> anyhow::Result<()> {
    let mut out = anstream::stdout().lock();
    quiet_if_closed(out.write_all(text.as_bytes()).and_then(|()| out.flush()))
}

/// Prints what a command did.
pub(crate) fn say(message: &str) -> anyhow::Result<()> {
    print(&assay_report::terminal::lines(message))
}

/// Prints bytes as they are.
pub(crate) fn print_data(write: impl FnOnce(&mut BufWriter<StdoutLock>) -> io::Result<()>) -> anyhow::Result<()> {
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, io::stdout().lock());
    quiet_if_closed(write(&mut out).and_then(|()| out.flush()))
}

/// A reader that has seen enough, such as `head`, is no failure.
fn quiet_if_closed(written: io::Result<()>) -> anyhow::Result<()> {
    match written {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other.context(Phrase("could not write to stdout", "no se pudo escribir en stdout").get()),
    }
}

/// Prints styled text on stderr.
pub(crate) fn notice(text: &str) {
    // If stderr fails, there is nowhere left to say so.
    let _ = anstream::stderr().write_all(text.as_bytes());
}

pub(crate) fn error(message: &str) {
    notice(&assay_report::terminal::error(message, stderr_width()));
}

pub(crate) fn warning(message: &str) {
    notice(&assay_report::terminal::lines(&say!("warning: {message}", "aviso: {message}")));
}
