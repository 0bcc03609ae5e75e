//! A spinner on stderr, for work that turns out to be slow.

use std::io::IsTerminal;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use assay_scan::Progress;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

/// Work that ends sooner shows nothing.
const DELAY: Duration = Duration::from_millis(300);
const TICK: Duration = Duration::from_millis(100);

/// Runs `work` with a callback for its progress. The spinner is gone when this returns.
pub(crate) fn show<T>(wanted: bool, work: impl FnOnce(&(dyn Fn(Progress) + Sync)) -> T) -> T {
    if !wanted || !std::io::stderr().is_terminal() {
        return work(&|_| {});
    }
    let spinner = &ProgressBar::hidden().with_style(ProgressStyle::default_spinner()).with_message("Scanning");
    let (working, finished) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let still_working = |wait| finished.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
            if still_working(DELAY) {
                spinner.set_draw_target(ProgressDrawTarget::stderr());
                spinner.tick();
                while still_working(TICK) {
                    spinner.tick();
                }
                spinner.finish_and_clear();
            }
        });
        let _until_done = working;
        work(&|progress| spinner.set_message(describe(progress)))
    })
}

fn describe(progress: Progress) -> String {
    match progress {
        Progress::Compiling { pack } => format!("Compiling the {pack} pack for this machine"),
        Progress::Waiting => "Waiting for the server".to_owned(),
        Progress::Judged { done, total } => format!("Scanned {done} of {total}"),
    }
}
