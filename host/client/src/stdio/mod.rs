//! The stdio transport: one message on each line of a child process.

mod environment;
mod lines;
#[cfg(target_os = "linux")]
mod orphans;
mod process;
mod tail;

use std::collections::VecDeque;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use assay_model::Phrase;
use assay_model::json::{ParseError, Problem};
use futures_util::{FutureExt, StreamExt};
use tokio::io::AsyncWriteExt;
use tokio::process::{ChildStdin, ChildStdout};
use tokio::time::{Instant, timeout, timeout_at};
use tokio_util::codec::FramedRead;

pub(crate) use environment::Environment;
pub use process::stop_all_servers;

pub use self::lines::{Line, Lines};
use self::process::Process;
use self::tail::Tail;
use crate::connection::Event;
use crate::error::Labelled;
use crate::{Arrival, Error, Sandbox, message};

/// How long after a server's exit its last output may take to arrive, when its own children keep the pipes open.
const LAST_WORDS: Duration = Duration::from_millis(200);
/// Many times what a pipe holds.
const CONGESTED_BYTES: usize = 1 << 20;

pub(crate) struct Launch<'a> {
    pub(crate) program: &'a str,
    pub(crate) arguments: &'a [String],
    pub(crate) env: &'a [(String, String)],
    pub(crate) cwd: Option<&'a Path>,
    pub(crate) sandbox: &'a Sandbox,
    /// For a user's real session: the server gets the whole environment and stderr, and may outlive a long line.
    pub(crate) is_relayed: bool,
}

impl Launch<'_> {
    /// The working folder, as an absolute path.
    pub(crate) fn folder(&self) -> PathBuf {
        let here = std::env::current_dir().unwrap_or_default();
        self.cwd.map(|cwd| here.join(cwd)).unwrap_or(here)
    }
}

/// What happens to the queued lines while one from the server is waited for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Outbox {
    Waits,
    Drains,
    WakesWhenEmpty,
}

pub(crate) struct Stdio {
    process: Process,
    stdin: Option<ChildStdin>,
    /// Queued lines, or what is left of them.
    outbox: VecDeque<u8>,
    lines: FramedRead<ChildStdout, Lines>,
    stderr: Tail,
    /// The last line that looked like a message but was not JSON. It may be the reply that never came.
    garbled: Option<ParseError>,
    /// Whether stdin is to be closed once `outbox` is empty.
    is_finishing: bool,
    /// How long the next line of a server that has exited is waited for.
    silent_until: Option<Instant>,
}

impl Stdio {
    pub(crate) fn launch(launch: &Launch<'_>) -> Result<Self, Error> {
        let environment = environment::for_server(launch.env, launch.is_relayed);
        let (process, stdin, stdout, stderr) = Process::launch(launch, &environment)?;
        let (lines, stderr) = match stderr {
            Some(stderr) if !launch.is_relayed => (Lines::default(), Tail::follow(stderr)),
            stderr => (Lines::skipping_long_ones(), Tail::pass_on(stderr)),
        };
        let (outbox, lines) = (VecDeque::new(), FramedRead::with_capacity(stdout, lines, 64 << 10));
        Ok(Self {
            process,
            stdin: Some(stdin),
            outbox,
            lines,
            stderr,
            garbled: None,
            is_finishing: false,
            silent_until: None,
        })
    }

    pub(crate) async fn send(&mut self, line: String) {
        self.queue(&[&line]);
        flush(&mut self.stdin, &mut self.outbox).await;
    }

    /// The line is written while the next one from the server is waited for.
    pub(crate) fn queue(&mut self, parts: &[&str]) {
        parts.iter().chain(&["\n"]).for_each(|part| self.outbox.extend(part.as_bytes()));
    }

    pub(crate) fn is_congested(&self) -> bool {
        self.outbox.len() > CONGESTED_BYTES
    }

    pub(crate) async fn receive(&mut self) -> Event {
        self.receive_until(std::future::pending(), 0).await.unwrap_or(Event::Broken(Error::Interrupted))
    }

    /// None if `wake` comes first. While a line is there to be read, up to `held_bytes` wait to be written together.
    pub(crate) async fn receive_until(&mut self, wake: impl Future<Output = ()>, held_bytes: usize) -> Option<Event> {
        let mut wake = std::pin::pin!(wake);
        loop {
            let holds = self.outbox.len() < held_bytes && self.lines.read_buffer().ends_with(b"\n");
            let line = tokio::select! {
                biased;
                () = &mut wake => return None,
                line = self.next_line(if holds { Outbox::Waits } else { Outbox::Drains }) => line.flatten(),
            };
            match line {
                // JavaScript clients replace malformed bytes and carry on, so such a line can reach a model.
                Some(Ok(Line::Whole(line))) => {
                    match str::from_utf8(&line).map_or_else(|_| String::from_utf8_lossy(&line), Into::into).trim() {
                        "" => {}
                        line => return Some(self.read(line)),
                    }
                }
                Some(Err(error)) if error.kind() == ErrorKind::FileTooLarge => {
                    return Some(Event::Broken(Error::TooLarge));
                }
                Some(_) | None => return Some(Event::Broken(self.ended().await)),
            }
        }
    }

    /// None when it is no longer congested. It can be cancelled without losing a line.
    pub(crate) async fn receive_raw(&mut self) -> Option<Arrival> {
        let outbox = if self.is_congested() { Outbox::WakesWhenEmpty } else { Outbox::Drains };
        Some(match self.next_line(outbox).await? {
            Some(Ok(line)) => Arrival::Message(line, None),
            Some(Err(_)) | None => Arrival::Ended(match self.ended().await {
                _ if self.process.exit().now_or_never().flatten().is_some_and(|status| status.success()) => None,
                error => Some(error),
            }),
        })
    }

    pub(crate) fn finish(&mut self) {
        self.is_finishing = true;
    }

    /// None only for [`Outbox::WakesWhenEmpty`].
    async fn next_line(&mut self, outbox: Outbox) -> Option<Option<std::io::Result<Line>>> {
        let line = loop {
            // Lines that are already buffered never yield, and a flood of them must not outlast a deadline.
            tokio::task::coop::consume_budget().await;
            self.stdin.take_if(|_| self.is_finishing && self.outbox.is_empty());
            let writes = outbox != Outbox::Waits && !self.outbox.is_empty();
            tokio::select! {
                biased;
                // First, so that a server which never stops talking still hears a cancellation.
                () = flush(&mut self.stdin, &mut self.outbox), if writes => if outbox == Outbox::WakesWhenEmpty {
                    return None;
                },
                line = self.lines.next() => break line,
                _ = self.process.exit() => {
                    // Being cancelled must not start the wait anew.
                    let deadline = *self.silent_until.get_or_insert_with(|| Instant::now() + LAST_WORDS);
                    break timeout_at(deadline, self.lines.next()).await.ok().flatten();
                }
            }
        };
        self.silent_until.take_if(|_| line.is_some());
        Some(line)
    }

    fn read(&mut self, line: &str) -> Event {
        match message::parse(line.to_owned()) {
            Ok(document) => Event::Json(document),
            Err(Error::Malformed(error)) if error.problem != Problem::TooDeep => {
                if line.contains("\"jsonrpc\"") {
                    self.garbled = Some(error);
                }
                Event::Noise(line.to_owned())
            }
            Err(error) => Event::Broken(error),
        }
    }

    async fn ended(&mut self) -> Error {
        let (status, _) =
            tokio::join!(timeout(LAST_WORDS, self.process.exit()), timeout(LAST_WORDS, self.stderr.end()));
        let how = match status {
            Ok(Some(status)) => crate::Ending::Exited(status),
            _ => crate::Ending::ClosedStdout,
        };
        Error::Ended { how, clues: self.clues() }
    }

    /// What may explain a missing reply, to be put at the end of a sentence.
    pub(crate) fn clues(&self) -> String {
        let garbled = self.garbled.as_ref().map(ToString::to_string).unwrap_or_default();
        let garbled = Labelled(
            Phrase(". One of its messages was not valid JSON: ", ". Uno de sus mensajes no era JSON válido: ").get(),
            &garbled,
        );
        let hint = Labelled(". ", &self.process.hint);
        format!(
            "{garbled}{hint}{}",
            Labelled(Phrase(". Its stderr ends:\n", ". Su stderr termina así:\n").get(), &self.stderr.lines())
        )
    }

    pub(crate) async fn close(&mut self) {
        self.stdin = None;
        self.process.stop().await;
    }

    pub(crate) async fn close_gently(&mut self) {
        let _ = timeout(LAST_WORDS, flush(&mut self.stdin, &mut self.outbox)).await;
        self.stdin = None;
        self.process.stop_gently().await;
    }
}

/// If it is cancelled, `outbox` holds just what was not written.
async fn flush(stdin: &mut Option<ChildStdin>, outbox: &mut VecDeque<u8>) {
    if let Some(stdin) = stdin {
        // A closed pipe means that the server has ended, which `receive` reports with the reason.
        let _ = stdin.write_all_buf(outbox).await;
    }
    outbox.clear();
}
