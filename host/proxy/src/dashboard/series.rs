//! Traffic and latency over the last ten minutes.

use std::collections::VecDeque;
use std::time::Duration;

use hdrhistogram::Histogram;
use serde::Serialize;

pub(super) const STEP_SECONDS: i64 = 2;
pub(super) const STEPS: i64 = 300;

/// In microseconds, to two digits.
pub(super) struct Latencies(Histogram<u64>);

#[derive(Clone, Copy, Serialize)]
pub(super) struct Latency {
    median_ms: f64,
    p95_ms: f64,
}

impl Default for Latencies {
    fn default() -> Self {
        const HOUR: u64 = 3_600_000_000;
        Self(Histogram::new_with_max(HOUR, 2).expect("the bounds are valid"))
    }
}

impl Latencies {
    pub(super) fn add(&mut self, elapsed: Duration) {
        self.0.saturating_record(elapsed.as_micros().try_into().unwrap_or(u64::MAX));
    }

    pub(super) fn summary(&self) -> Option<Latency> {
        let at = |quantile| self.0.value_at_quantile(quantile) as f64 / 1e3;
        (!self.0.is_empty()).then(|| Latency { median_ms: at(0.5), p95_ms: at(0.95) })
    }
}

/// Only those with traffic are kept.
#[derive(Clone, Copy, Serialize)]
pub(super) struct Step {
    /// In steps since 1970.
    index: i64,
    passed: u64,
    stopped: u64,
    latency: Option<Latency>,
}

#[derive(Default)]
pub(super) struct Series {
    steps: VecDeque<Step>,
    /// Of the last step.
    latencies: Latencies,
}

impl Series {
    pub(super) fn add(&mut self, time: jiff::Timestamp, is_stopped: bool, elapsed: Option<Duration>) {
        let index = time.as_second() / STEP_SECONDS;
        // Sessions may report a moment out of order. More than that, and the clock was set back.
        if self.steps.back().is_none_or(|last| !(last.index - 1..=last.index).contains(&index)) {
            self.close_step();
            self.latencies.0.reset();
            self.steps.retain(|step| (index - STEPS + 1..index).contains(&step.index));
            self.steps.push_back(Step { index, passed: 0, stopped: 0, latency: None });
        }
        if let Some(step) = self.steps.back_mut() {
            *(if is_stopped { &mut step.stopped } else { &mut step.passed }) += 1;
        }
        elapsed.into_iter().for_each(|elapsed| self.latencies.add(elapsed));
    }

    pub(super) fn steps(&mut self) -> Vec<Step> {
        self.close_step();
        self.steps.iter().copied().collect()
    }

    fn close_step(&mut self) {
        if let Some(step) = self.steps.back_mut() {
            step.latency = self.latencies.summary();
        }
    }
}
