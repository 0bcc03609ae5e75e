//! Stops launched servers when the user interrupts. They are in process groups of their own, so the terminal's
//! signal does not reach them.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use anyhow::Context;

/// Held by the signal thread from the signal until the process ends.
static EXITING: Mutex<()> = Mutex::new(());

/// From now on, Ctrl-C, SIGTERM and SIGHUP stop every server and exit with 128 plus the signal's number.
pub(crate) fn stop_servers_on_signal() -> anyhow::Result<()> {
    static INSTALLED: AtomicBool = AtomicBool::new(false);
    if INSTALLED.swap(true, Ordering::Relaxed) {
        return Ok(());
    }
    let install = || -> io::Result<()> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build()?;
        // The handlers are in place before this returns, and so before any server starts.
        let signal = {
            let _inside = runtime.enter();
            next_signal()?
        };
        let watch = move || {
            let number = runtime.block_on(signal);
            let _exiting = EXITING.lock().unwrap_or_else(PoisonError::into_inner);
            assay_scan::stop_all_servers();
            std::process::exit(128 + number);
        };
        std::thread::Builder::new().name("signals".to_owned()).spawn(watch).map(drop)
    };
    install().context("could not prepare to stop servers on Ctrl-C")
}

/// While the result lives, Ctrl-C does not end this process. It is caught and not ignored, since a child would
/// inherit the ignoring.
pub(crate) fn outlive_interrupts() -> io::Result<impl Sized> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build()?;
    let _inside = runtime.enter();
    #[cfg(unix)]
    let listeners = {
        use tokio::signal::unix::{SignalKind, signal};
        (signal(SignalKind::interrupt())?, signal(SignalKind::quit())?)
    };
    #[cfg(windows)]
    let listeners = (tokio::signal::windows::ctrl_c()?, tokio::signal::windows::ctrl_break()?);
    Ok((listeners, runtime))
}

/// Never returns after a signal: the servers died by our own hand, which is nothing to report.
pub(crate) fn yield_to_signal() {
    drop(EXITING.lock());
}

#[cfg(unix)]
fn next_signal() -> io::Result<impl Future<Output = i32>> {
    use tokio::signal::unix::{SignalKind, signal};

    let kinds = [SignalKind::interrupt(), SignalKind::terminate(), SignalKind::hangup()];
    let (mut interrupt, mut terminate, mut hangup) = (signal(kinds[0])?, signal(kinds[1])?, signal(kinds[2])?);
    Ok(async move {
        let kind = tokio::select! {
            _ = interrupt.recv() => kinds[0],
            _ = terminate.recv() => kinds[1],
            _ = hangup.recv() => kinds[2],
        };
        kind.as_raw_value()
    })
}

#[cfg(windows)]
fn next_signal() -> io::Result<impl Future<Output = i32>> {
    use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close};
    const SIGHUP: i32 = 1;
    const SIGINT: i32 = 2;

    let (mut interrupt, mut stop, mut close) = (ctrl_c()?, ctrl_break()?, ctrl_close()?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => SIGINT,
            _ = stop.recv() => SIGINT,
            _ = close.recv() => SIGHUP,
        }
    })
}
