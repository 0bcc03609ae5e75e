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

use assay_model::json::{ParseError, Problem};
use futures_util::StreamExt;
use tokio::io::AsyncWriteExt;
use tokio::process::{ChildStdin, ChildStdout};
use tokio::time::timeout;
use tokio_util::codec::FramedRead;

pub(crate) use environment::Environment;
pub use process::stop_all_servers;

use self::lines::Lines;
use self::process::Process;
use self::tail::Tail;
use crate::connection::Event;
use crate::error::Labelled;
use crate::{Error, Sandbox, message};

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
}

impl Launch<'_> {
    /// The working folder, as an absolute path.
    pub(crate) fn folder(&self) -> PathBuf {
        let here = std::env::current_dir().unwrap_or_default();
        self.cwd.map(|cwd| here.join(cwd)).unwrap_or(here)
    }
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
}

impl Stdio {
    pub(crate) fn launch(launch: &Launch<'_>) -> Result<Self, Error> {
        let (process, stdin, stdout, stderr) = Process::launch(launch, &environment::for_server(launch.env))?;
        let lines = FramedRead::with_capacity(stdout, Lines::default(), 64 << 10);
        let (outbox, stderr) = (VecDeque::new(), Tail::follow(stderr));
        Ok(Self { process, stdin: Some(stdin), outbox, lines, stderr, garbled: None })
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
        self.receive_until(std::future::pending()).await.unwrap_or(Event::Broken(Error::Interrupted))
    }

    /// None if `wake` comes first. It does not cut short the wait for a dead server's last words.
    pub(crate) async fn receive_until(&mut self, wake: impl Future<Output = ()>) -> Option<Event> {
        let mut wake = std::pin::pin!(wake);
        loop {
            // Lines that are already buffered never yield, and a flood of them must not outlast a deadline.
            tokio::task::coop::consume_budget().await;
            let line = tokio::select! {
                biased;
                () = &mut wake => return None,
                line = self.lines.next() => line,
                () = flush(&mut self.stdin, &mut self.outbox), if !self.outbox.is_empty() => continue,
                _ = self.process.exit() => timeout(LAST_WORDS, self.lines.next()).await.ok().flatten(),
            };
            match line {
                // JavaScript clients replace malformed bytes and carry on, so such a line can reach a model.
                Some(Ok(line)) => {
                    match str::from_utf8(&line).map_or_else(|_| String::from_utf8_lossy(&line), Into::into).trim() {
                        "" => {}
                        line => return Some(self.read(line)),
                    }
                }
                Some(Err(error)) if error.kind() == ErrorKind::FileTooLarge => {
                    return Some(Event::Broken(Error::TooLarge));
                }
                Some(Err(_)) | None => return Some(Event::Broken(self.ended().await)),
            }
        }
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
            Ok(Some(status)) => format!("exited ({status})"),
            _ => "closed its stdout".to_owned(),
        };
        Error::Ended { how, clues: self.clues() }
    }

    /// What may explain a missing reply, to be put at the end of a sentence.
    pub(crate) fn clues(&self) -> String {
        let garbled = self.garbled.as_ref().map(ToString::to_string).unwrap_or_default();
        let garbled = Labelled(". One of its messages was not valid JSON: ", &garbled);
        let hint = Labelled(". ", &self.process.hint);
        format!("{garbled}{hint}{}", Labelled(". Its stderr ends:\n", &self.stderr.lines()))
    }

    pub(crate) async fn close(&mut self) {
        self.stdin = None;
        self.process.stop().await;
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
