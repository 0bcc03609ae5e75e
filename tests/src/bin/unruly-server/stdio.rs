//! The server as a child process.

use std::io::{self, BufRead, Write};
use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use crate::protocol::Peer;
use crate::{has, log, value};

/// Whatever a failing test leaves behind ends by itself.
pub(crate) const LIFETIME: Duration = Duration::from_secs(120);

pub(crate) fn serve() -> io::Result<()> {
    if let Some(generations) = value("linger") {
        return linger(generations.parse().unwrap_or(0));
    }
    log(&format!("pid {}", std::process::id()));
    if has("show-environment") {
        std::env::vars().for_each(|(name, value)| log(&format!("env {name}={value}")));
    }
    crate::attempts::make();
    if has("descendants") {
        spawn_lingering(1, false)?;
        spawn_lingering(1, true)?;
    }
    if let Some(milliseconds) = value("slow") {
        sleep(Duration::from_millis(milliseconds.parse().unwrap_or(0)));
    }

    let mut stdout = io::stdout().lock();
    if has("banner") {
        stdout.write_all(
            b"Unruly 1.2.3 is ready \xff\n\n{\"level\":\"info\",\"error\":\"none\",\"method\":\"start\"}\n",
        )?;
    }
    // If `initialize` is already waiting behind the probe, it exits before it has answered either.
    if has("die-of-initialize") && String::from_utf8_lossy(io::stdin().lock().fill_buf()?).contains("initialize") {
        return Ok(());
    }
    let mut peer = Peer::default();
    for line in io::stdin().lock().lines() {
        if has("stderr-flood") {
            io::stderr().write_all("a line of chatter\n".repeat(100_000).as_bytes())?;
        }
        for message in peer.handle(&serde_json::from_str(&line?).unwrap_or_default()) {
            let (start, end) = if has("windows-lines") { ("\u{feff}", "\r\n") } else { ("", "\n") };
            let mut message = message.to_string();
            if has("garbled") {
                message = message.replace("\"nextCursor\":null", "\"nextCursor\":NaN");
            }
            stdout.write_all(format!("{start}{message}{end}").as_bytes())?;
        }
        while has("stdout-flood") {
            stdout.write_all("noise\n".repeat(10_000).as_bytes())?;
        }
    }
    if has("stubborn") {
        resist();
    }
    Ok(())
}

/// Starts a descendant, and returns once it and its own descendants have logged themselves.
fn spawn_lingering(generations: u32, detached: bool) -> io::Result<()> {
    let mut command = Command::new(std::env::current_exe()?);
    command.arg(format!("linger={generations}")).args(value("log").map(|path| format!("log={path}")));
    // It keeps the server's stderr open, as a careless helper does.
    let mut child = command.args(detached.then_some("detached")).stdin(Stdio::null()).stdout(Stdio::piped()).spawn()?;
    child.stdout.take().and_then(|ready| io::BufReader::new(ready).lines().next()).transpose().map(drop)
}

fn linger(generations: u32) -> io::Result<()> {
    #[cfg(unix)]
    if has("detached") {
        rustix::process::setsid()?;
    }
    log(&format!("pid {}", std::process::id()));
    if generations > 0 {
        spawn_lingering(generations - 1, has("detached"))?;
    }
    io::stdout().write_all(b"ready\n")?;
    resist();
    Ok(())
}

/// Lives on, deaf to SIGTERM.
fn resist() {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().expect("a runtime");
    runtime.block_on(async {
        #[cfg(unix)]
        let _caught = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate());
        tokio::time::sleep(LIFETIME).await;
    });
}
