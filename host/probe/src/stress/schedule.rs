//! When each request is due. All times count from the start of the run.

use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use tokio::sync::Notify;

/// How often the clock is looked at while nothing happens.
const LONGEST_SLEEP: Duration = Duration::from_millis(20);
/// At higher rates, requests leave in small groups.
const SHORTEST_SLEEP: Duration = Duration::from_micros(50);

/// At a fixed rate it does not depend on the server, so a stall cannot thin out the requests that would show it.
#[derive(Clone, Copy)]
pub(super) struct Schedule {
    rate: Option<f64>,
    duration: Duration,
    taken: u64,
}

impl Schedule {
    pub(super) fn new(rate: Option<f64>, duration: Duration) -> Self {
        Self { rate, duration, taken: 0 }
    }

    /// When the next request is or was due. None once there are no more.
    pub(super) fn next(&self, now: Duration) -> Option<Duration> {
        let due = match self.rate {
            Some(rate) => Duration::try_from_secs_f64(self.taken as f64 / rate).ok()?,
            None => now,
        };
        (due < self.duration).then_some(due)
    }

    pub(super) fn advance(&mut self) {
        self.taken += 1;
    }

    /// Wakes the driver whenever a request is due, until the sender is dropped. It is a thread because tokio's timers
    /// round up to a millisecond, which would count as the server's latency.
    pub(super) fn start_clock(self, start: Instant, alarm: Arc<Notify>) -> mpsc::Sender<()> {
        let (running, stopped) = mpsc::channel();
        let sleep = move || {
            let now = start.elapsed();
            let coming =
                self.rate.and_then(|rate| Self { taken: (now.as_secs_f64() * rate) as u64 + 1, ..self }.next(now));
            coming.map_or(LONGEST_SLEEP, |due| due.saturating_sub(now).clamp(SHORTEST_SLEEP, LONGEST_SLEEP))
        };
        std::thread::spawn(move || {
            while stopped.recv_timeout(sleep()) == Err(RecvTimeoutError::Timeout) {
                alarm.notify_one();
            }
        });
        running
    }
}
