//! What the dashboard remembers. All of it is bounded, and the lock is held only to copy it.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex, OnceLock};

use assay_model::{Kind, Report, Severity};
use assay_report::escape::clipped;
use jiff::Timestamp;
use serde::Serialize;
use serde_json::{Value, json};

use super::series::{Latencies, STEP_SECONDS, STEPS, Series};
use crate::clients::locked;
use crate::{Action, Event, Sender, Sink};

pub(super) const MOST_ROWS: usize = 100;
const MOST_FINDINGS: usize = 16;
const LONGEST_TEXT: usize = 1000;

pub struct Board {
    server: String,
    started: Timestamp,
    /// Where clients connect.
    address: OnceLock<String>,
    scan: Mutex<Value>,
    record: Mutex<Record>,
}

#[derive(Default)]
struct Record {
    totals: Totals,
    recent: VecDeque<Arc<Numbered>>,
    /// Apart from the rest, so that a flood of honest calls does not push them out.
    stopped: VecDeque<Arc<Numbered>>,
    rules: BTreeMap<Arc<str>, Tally>,
    series: Series,
    latencies: Latencies,
}

#[derive(Clone, Copy, Default, Serialize)]
struct Totals {
    messages: u64,
    calls: u64,
    stopped: u64,
    rewritten: u64,
}

#[derive(Serialize)]
struct Numbered {
    number: u64,
    #[serde(flatten)]
    event: Event,
}

#[derive(Clone, Serialize)]
struct Tally {
    rule: Arc<str>,
    title: Arc<str>,
    kind: Kind,
    /// The worst so far.
    severity: Severity,
    count: u64,
}

impl Board {
    pub fn new(server: &str) -> Arc<Self> {
        let (address, scan, record) = Default::default();
        Arc::new(Self { server: server.to_owned(), started: Timestamp::now(), address, scan, record })
    }

    pub fn show_address(&self, address: &str) {
        self.address.get_or_init(|| address.to_owned());
    }

    /// For the scan of this one server.
    pub fn show_scan(&self, report: &Report) {
        let target = report.targets.first();
        let findings = || target.into_iter().flat_map(|target| &target.findings).filter(|finding| finding.decides());
        *locked(&self.scan) = json!({
            "verdict": report.verdict,
            "score": target.and_then(|target| target.score),
            "counts": target.map(|target| target.counts),
            "errors": report.errors.iter().chain(target.into_iter().flat_map(|it| &it.errors)).collect::<Vec<_>>(),
            "finding_count": findings().count(),
            "findings": findings().take(MOST_ROWS).collect::<Vec<_>>(),
        });
    }

    pub(super) fn snapshot(&self, now: Timestamp) -> Value {
        let mut record = locked(&self.record);
        let (totals, latency, steps) = (record.totals, record.latencies.summary(), record.series.steps());
        let (recent, stopped) = (record.recent.clone(), record.stopped.clone());
        let mut rules: Vec<Tally> = record.rules.values().cloned().collect();
        drop(record);
        rules.sort_by_key(|tally| std::cmp::Reverse((tally.severity, tally.count)));
        let [first, last] = [self.started, now].map(|time| time.as_second() / STEP_SECONDS);
        json!({
            "server": self.server,
            "started": self.started,
            "address": self.address.get(),
            "scan": *locked(&self.scan),
            "totals": totals,
            "latency": latency,
            "series": {"seconds": STEP_SECONDS, "first": first.max(last - STEPS + 1), "last": last, "steps": steps},
            "recent": recent,
            "stopped": stopped,
            "rules": rules,
        })
    }
}

impl Sink for Board {
    fn record(&self, event: &Event) -> Result<(), String> {
        let is_call = &*event.method == "tools/call";
        // A listing that lost definitions has no findings of its own: each of those has had its event.
        let is_stopped = matches!(event.action, Action::Refused | Action::Withheld) && !event.findings.is_empty();
        let (kept, elapsed) = (bounded(event), event.elapsed.filter(|_| is_call && event.sender == Sender::Server));

        let record = &mut *locked(&self.record);
        record.totals.messages += 1;
        record.totals.calls += u64::from(is_call && event.sender == Sender::Client);
        record.totals.stopped += u64::from(is_stopped);
        record.totals.rewritten += u64::from(event.action == Action::Rewritten);
        record.series.add(event.time, is_stopped, elapsed);
        elapsed.into_iter().for_each(|elapsed| record.latencies.add(elapsed));
        for flag in &event.findings {
            let tally = record.rules.entry(flag.rule.clone()).or_insert_with(|| {
                let (rule, title) = (flag.rule.clone(), flag.title.clone());
                Tally { rule, title, kind: flag.kind, severity: flag.severity, count: 0 }
            });
            (tally.severity, tally.count) = (tally.severity.max(flag.severity), tally.count + 1);
        }
        let numbered = Arc::new(Numbered { number: record.totals.messages, event: kept });
        for list in is_stopped.then_some(&mut record.stopped).into_iter().chain([&mut record.recent]) {
            list.truncate(MOST_ROWS - 1);
            list.push_front(Arc::clone(&numbered));
        }
        Ok(())
    }
}

fn bounded(event: &Event) -> Event {
    let mut event = event.clone();
    event.findings.truncate(MOST_FINDINGS);
    event.findings.shrink_to_fit();
    for flag in &mut event.findings {
        for text in [&mut flag.message, &mut flag.pointer, &mut flag.evidence] {
            *text = clipped(text, LONGEST_TEXT).into_owned();
        }
    }
    event
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::reason::Reason;

    #[test]
    fn a_long_session_is_counted_in_full_and_kept_in_part() {
        let board = Board::new("notes");
        let at = |second: u64| board.started + Duration::from_secs(second);
        let findings = vec![Reason::Unchecked.flag("x".repeat(100_000)); 40];
        board.record(&Event { action: Action::Refused, findings, ..Event::sample("first") }).unwrap();
        for second in 0..2000 {
            let elapsed = Some(Duration::from_millis(if second % 10 == 0 { 100 } else { 10 }));
            board.record(&Event { time: at(second), ..Event::sample("echo") }).unwrap();
            board
                .record(&Event { time: at(second), sender: Sender::Server, elapsed, ..Event::sample("echo") })
                .unwrap();
        }
        let state = board.snapshot(at(2000));
        assert_eq!(state["totals"], json!({"messages": 4001, "calls": 2001, "stopped": 1, "rewritten": 0}));
        let lengths = ["/recent", "/stopped", "/stopped/0/findings", "/series/steps"];
        assert_eq!(lengths.map(|it| state.pointer(it).unwrap().as_array().unwrap().len()), [100, 1, 16, 300]);
        assert_eq!(["median_ms", "p95_ms"].map(|it| state["latency"][it].as_f64().unwrap().round()), [10.0, 100.0]);
        assert_eq!([&state["recent"][0]["number"], &state["rules"][0]["count"]], [4001, 40]);
        assert!(state.to_string().len() < 100_000);
    }
}
