//! The binary on a real pseudo-terminal, to which a test types.

use std::io::{Read, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};

use crate::support::PATIENCE;
use crate::workshop::Workshop;

/// Python's pty module passes bytes between its own streams and a program whose three streams are a terminal.
const RELAY: &str = "import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))";
/// The line editor asks for bracketed paste once the terminal is raw, and so ready for keys.
const READY: &str = "\x1b[?2004h";

pub(crate) const CTRL_C: &str = "\x03";
pub(crate) const UP: &str = "\x1b[A";
/// Ctrl-U.
pub(crate) const ERASE_LINE: &str = "\x15";

pub(crate) struct Terminal {
    relay: Child,
    output: Receiver<Vec<u8>>,
    /// All that was printed since the last keys.
    fresh: Vec<u8>,
}

impl Terminal {
    /// Waits for the first prompt.
    #[track_caller]
    pub(crate) fn open(shop: &Workshop, arguments: &[&str], texts: &[&str]) -> Self {
        let mut command = shop.program("python3");
        command.args(["-c", RELAY, "mcp-assay"]).args(arguments).env("TERM", "xterm");
        let mut relay = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("python3 runs");
        let (mut stdout, (sender, output)) = (relay.stdout.take().expect("stdout is piped"), mpsc::channel());
        std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(length @ 1..) = stdout.read(&mut buffer) {
                let _ = sender.send(buffer[..length].to_vec());
            }
        });
        let mut terminal = Self { relay, output, fresh: Vec::new() };
        terminal.wait(READY, texts);
        terminal
    }

    /// Types a line, and returns what was printed until the next prompt, which must hold each of `texts`.
    #[track_caller]
    pub(crate) fn enter(&mut self, line: &str, texts: &[&str]) -> String {
        self.send(&format!("{line}\r"));
        self.wait(READY, texts)
    }

    /// For keys after which no new prompt comes.
    #[track_caller]
    pub(crate) fn press(&mut self, keys: &str, texts: &[&str]) -> String {
        self.send(keys);
        self.wait("", texts)
    }

    #[track_caller]
    pub(crate) fn interrupt(&mut self, texts: &[&str]) {
        self.send(CTRL_C);
        self.wait(READY, texts);
    }

    /// With what was printed since the last keys, control sequences included.
    pub(crate) fn raw(&self) -> String {
        String::from_utf8_lossy(&self.fresh).into_owned()
    }

    /// Types Ctrl-D, and returns the exit code.
    pub(crate) fn leave(mut self) -> Option<i32> {
        self.send("\x04");
        while self.output.recv_timeout(PATIENCE).is_ok() {}
        assert_eq!(self.output.try_recv(), Err(mpsc::TryRecvError::Disconnected), "the program has not ended");
        self.relay.wait().expect("the relay ends").code()
    }

    fn send(&mut self, keys: &str) {
        self.fresh.clear();
        self.relay.stdin.as_mut().expect("stdin is piped").write_all(keys.as_bytes()).expect("the relay reads");
    }

    #[track_caller]
    fn wait(&mut self, sequence: &str, texts: &[&str]) -> String {
        loop {
            let (raw, shown) = (self.raw(), readable(&self.raw()));
            if raw.contains(sequence) && texts.iter().all(|text| shown.contains(text)) {
                return shown;
            }
            // Once the prompt is back, little more can come.
            let patience = if !sequence.is_empty() && raw.contains(sequence) { PATIENCE / 12 } else { PATIENCE };
            match self.output.recv_timeout(patience) {
                Ok(more) => self.fresh.extend(more),
                Err(cause) => panic!("{cause}: expected {texts:?}, but the terminal shows: {shown}"),
            }
        }
    }
}

/// Without control sequences, and however it was wrapped.
fn readable(raw: &str) -> String {
    let mut parts = raw.split("\x1b[");
    let first = parts.next().unwrap_or_default();
    let rest = parts.map(|part| part.split_once(|it: char| it.is_ascii_alphabetic()).map_or("", |(_, text)| text));
    [first].into_iter().chain(rest).collect::<String>().split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The terminal closes with the relay, which hangs up on the program.
impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.relay.kill();
        let _ = self.relay.wait();
    }
}
