//! One line on stderr for each message that did not simply pass.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use anyhow::Context;
use assay_proxy::{Action, Event, Sender, Sink};
use assay_report::terminal;

use crate::console;

/// A client need not read stderr, and the relay must not wait for it. Past this many lines, they are only counted.
const QUEUED: usize = 1_024;
const FLUSH_WAIT: Duration = Duration::from_secs(1);

enum Item {
    Line(String),
    /// It is dropped when its turn comes.
    Marker(mpsc::Sender<()>),
}

pub(super) struct Notices {
    queue: mpsc::SyncSender<Item>,
    left_out: Arc<AtomicUsize>,
}

impl Notices {
    pub(super) fn start() -> anyhow::Result<Self> {
        let ((queue, items), left_out) = (mpsc::sync_channel(QUEUED), Arc::new(AtomicUsize::new(0)));
        let counter = Arc::clone(&left_out);
        let print = move || {
            for item in items {
                match item {
                    Item::Line(line) => console::notice(&terminal::line(&line)),
                    Item::Marker(marker) => drop(marker),
                }
                if let count @ 1.. = counter.swap(0, Relaxed) {
                    console::warning(&format!("{count} lines were left out, because stderr was not read in time"));
                }
            }
        };
        std::thread::Builder::new().name("notices".to_owned()).spawn(print).context("could not start a thread")?;
        Ok(Self { queue, left_out })
    }

    pub(super) fn say(&self, text: &str) {
        if self.queue.try_send(Item::Line(format!("mcp-assay: {text}"))).is_err() {
            self.left_out.fetch_add(1, Relaxed);
        }
    }

    pub(super) fn flush(&self) {
        let (marker, reached) = mpsc::channel();
        let _ = self.queue.try_send(Item::Marker(marker));
        let _ = reached.recv_timeout(FLUSH_WAIT);
    }
}

impl Sink for Notices {
    fn record(&self, event: &Event) -> Result<(), String> {
        let done = match (event.action, event.enforced) {
            (Action::Passed, _) => return Ok(()),
            (Action::Refused, true) => "refused",
            (Action::Refused, false) => "would refuse",
            (Action::Withheld, true) => "withheld",
            (Action::Withheld, false) => "would withhold",
            (Action::Rewritten, true) => "rewrote",
            (Action::Rewritten, false) => "would rewrite",
        };
        // A listing has none of its own: each definition that was taken out of it has had its line.
        let Some(flag) = event.findings.iter().find(|flag| flag.blocks).or(event.findings.first()) else {
            return Ok(());
        };
        let method = if event.method.is_empty() { "a message" } else { &event.method };
        let name = event.name.as_ref().map(|name| format!(" `{name}`")).unwrap_or_default();
        let way = if event.sender == Sender::Client { "from" } else { "for" };
        self.say(&format!(
            "{done} {method}{name} {way} {}: {} ({}): {}",
            event.client, flag.rule, flag.severity, flag.message
        ));
        Ok(())
    }
}
