//! A spinner on stderr, for work that turns out to be slow.

use std::io::IsTerminal;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use assay_model::{Phrase, say};
use assay_report::terminal;
use assay_scan::Progress;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::console;

/// Work that ends sooner shows nothing.
const DELAY: Duration = Duration::from_millis(300);
const TICK: Duration = Duration::from_millis(100);
/// A pack of this size holds an interpreter, and takes seconds to compile.
const SLOW_BYTES: usize = 4 << 20;

pub(crate) struct Spinner {
    wanted: bool,
    /// Only a terminal has one.
    bar: Option<ProgressBar>,
}

impl Spinner {
    fn set(&self, message: &str) {
        self.bar.iter().for_each(|bar| bar.set_message(terminal::lines(message).trim_end().to_owned()));
    }

    /// For a step that is always slow. Off a terminal it gets a line, so that a log shows what the wait was for.
    pub(crate) fn announce(&self, message: &str) {
        if self.wanted && self.bar.is_none() {
            console::notice(&terminal::lines(message));
        }
        self.set(message);
    }

    pub(crate) fn compiling(&self, pack: &str, bytes: usize) {
        let message = say!("Compiling {pack} for this machine", "Compilando {pack} para este equipo");
        if bytes >= SLOW_BYTES {
            self.announce(&say!(
                "{message}: {} MB, which takes a while",
                "{message}: {} MB, lo que lleva un rato",
                bytes / 1_000_000
            ));
        } else {
            self.set(&message);
        }
    }
}

/// Runs `work`. The spinner is gone when this returns.
pub(crate) fn spin<T>(wanted: bool, message: &'static str, work: impl FnOnce(&Spinner) -> T) -> T {
    if !wanted || !std::io::stderr().is_terminal() {
        return work(&Spinner { wanted, bar: None });
    }
    let style = ProgressStyle::with_template("{spinner} {msg} ({elapsed})").expect("the template is valid");
    let bar = &ProgressBar::hidden().with_style(style).with_message(message);
    let (working, finished) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let still_working = |wait| finished.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
            if still_working(DELAY) {
                bar.set_draw_target(ProgressDrawTarget::stderr());
                bar.tick();
                while still_working(TICK) {
                    bar.tick();
                }
                bar.finish_and_clear();
            }
        });
        let _until_done = working;
        work(&Spinner { wanted, bar: Some(bar.clone()) })
    })
}

/// Runs `work` with a callback for a scan's progress.
pub(crate) fn show<T>(wanted: bool, work: impl FnOnce(&(dyn Fn(Progress) + Sync)) -> T) -> T {
    spin(wanted, Phrase("Scanning", "Analizando").get(), |spinner| {
        work(&|progress| match progress {
            Progress::Compiling { pack, bytes } => {
                spinner.compiling(&say!("the {pack} pack once", "una sola vez el paquete {pack}"), bytes)
            }
            Progress::Waiting => spinner.set(Phrase("Waiting for the server", "Esperando al servidor").get()),
            Progress::Judged { done, total } => {
                spinner.set(&say!("Scanned {done} of {total}", "Analizados {done} de {total}"))
            }
        })
    })
}
