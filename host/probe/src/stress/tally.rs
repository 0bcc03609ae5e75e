//! What came of each request, in constant memory.

use std::collections::BTreeMap;
use std::time::Duration;

use assay_client::{Error, Reply};
use assay_model::Phrase;
use assay_model::json::{Type, Value};
use hdrhistogram::Histogram;

use super::{Cause, Figures, Latency};

/// Longer than a request can wait to be sent, and then to be answered.
const LONGEST_MICROSECONDS: u64 = 3 * 86_400 * 1_000_000;
const SIGNIFICANT_DIGITS: u8 = 3;
/// A server can make up codes without end. Further ones are counted together.
const CODES_KEPT: usize = 32;
/// A longer example is left out, not cut: half a secret would get past masking.
const EXAMPLE_BYTES: usize = 2_000;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    ToolError,
    Refused,
    Status,
    Invalid,
    Broken,
    Timeout,
    Unsent,
}

impl Kind {
    fn name(self) -> &'static str {
        match self {
            Self::ToolError => "tool-error",
            Self::Refused => "rpc-error",
            Self::Status => "http-status",
            Self::Invalid => "invalid-reply",
            Self::Broken => "connection",
            Self::Timeout => "timeout",
            Self::Unsent => "unsent",
        }
    }

    fn is_answer(self) -> bool {
        !matches!(self, Self::Broken | Self::Timeout | Self::Unsent)
    }
}

pub(super) struct Tally {
    /// The member that a good result has, if it is a list.
    list: Option<&'static str>,
    microseconds: Histogram<u64>,
    succeeded: u64,
    last_success: Duration,
    causes: BTreeMap<(Kind, Option<i32>), Cause>,
}

impl Tally {
    pub(super) fn new(list: Option<&'static str>) -> Self {
        let microseconds =
            Histogram::new_with_max(LONGEST_MICROSECONDS, SIGNIFICANT_DIGITS).expect("the bounds are valid");
        Self { list, microseconds, succeeded: 0, last_success: Duration::ZERO, causes: BTreeMap::new() }
    }

    pub(super) fn settled(&mut self, reply: &Result<Reply, Error>, waited: Duration, now: Duration) {
        self.record(waited);
        let result = match reply {
            Ok(reply) => reply.result(),
            Err(error) => {
                let (kind, code) = match error {
                    Error::Status { status, .. } => (Kind::Status, Some(status.as_u16().into())),
                    Error::Refused(refusal) => (Kind::Refused, refusal.code),
                    Error::Network(_) | Error::Ended { .. } => (Kind::Broken, None),
                    _ => (Kind::Invalid, None),
                };
                return self.failed(kind, code, || Some(error.to_string()));
            }
        };
        if result.get("isError").and_then(Value::as_bool) == Some(true) {
            self.failed(Kind::ToolError, None, || Some(result.lookup("/content/0/text")?.text().into_owned()));
        } else if let Some(fault) = self.fault(result) {
            self.failed(Kind::Invalid, None, || Some(fault.to_owned()));
        } else {
            (self.succeeded, self.last_success) = (self.succeeded + 1, now);
        }
    }

    /// A request that got no answer. It has waited at least this long, so it belongs in the percentiles.
    pub(super) fn lost(&mut self, kind: Kind, waited: Duration) {
        self.record(waited);
        self.failed(kind, None, || None);
    }

    fn fault(&self, result: Value<'_>) -> Option<&'static str> {
        // Go writes an empty list as null.
        let has_list = |key| result.get(key).is_some_and(|items| matches!(items.kind(), Type::Array | Type::Null));
        match result.get("resultType") {
            _ if result.kind() != Type::Object => {
                Some(Phrase("the result is no object", "el resultado no es un objeto").get())
            }
            Some(kind) if !kind.is("complete") => Some(
                Phrase(
                    "the result is not complete; the server may want more input",
                    "el resultado no está completo; puede que el servidor quiera más datos",
                )
                .get(),
            ),
            _ => (!self.list.is_none_or(has_list))
                .then_some(Phrase("the result holds no list", "el resultado no contiene ninguna lista").get()),
        }
    }

    fn record(&mut self, waited: Duration) {
        self.microseconds.saturating_record(waited.as_micros().try_into().unwrap_or(u64::MAX));
    }

    fn failed(&mut self, kind: Kind, code: Option<i32>, example: impl FnOnce() -> Option<String>) {
        let code = code.filter(|_| self.causes.len() < CODES_KEPT || self.causes.contains_key(&(kind, code)));
        let first = || {
            let example = example().filter(|text| text.len() <= EXAMPLE_BYTES);
            Cause { cause: kind.name(), code, count: 0, example }
        };
        self.causes.entry((kind, code)).or_insert_with(first).count += 1;
    }

    /// The throughput is over `span`, or up to the last success if that came later.
    pub(super) fn figures(&self, span: Duration) -> Figures {
        let (requests, succeeded) = (self.microseconds.len(), self.succeeded);
        let elapsed_s = span.max(self.last_success).as_secs_f64();
        let refused: u64 = self.causes.iter().filter(|((kind, _), _)| kind.is_answer()).map(|(_, it)| it.count).sum();
        let mut causes: Vec<Cause> = self.causes.values().cloned().collect();
        causes.sort_by_key(|cause| std::cmp::Reverse(cause.count));
        let at = |quantile| self.microseconds.value_at_quantile(quantile) as f64 / 1e3;
        let latency = || Latency {
            min: self.microseconds.min() as f64 / 1e3,
            mean: self.microseconds.mean().round() / 1e3,
            p50: at(0.5),
            p90: at(0.9),
            p95: at(0.95),
            p99: at(0.99),
            p999: at(0.999),
            max: at(1.0),
        };
        Figures {
            elapsed_s,
            requests,
            answered: succeeded + refused,
            succeeded,
            failed: requests - succeeded,
            error_percent: 100.0 * (requests - succeeded) as f64 / requests.max(1) as f64,
            requests_per_second: if succeeded == 0 { 0.0 } else { succeeded as f64 / elapsed_s },
            latency_ms: (requests > 0).then(latency),
            causes,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_are_right_to_three_digits() {
        let mut tally = Tally::new(None);
        (1..=1000).for_each(|milliseconds| tally.lost(Kind::Timeout, Duration::from_millis(milliseconds)));
        let Latency { min, mean, p50, p90, p95, p99, max, .. } =
            tally.figures(Duration::from_secs(1)).latency_ms.expect("there are requests");
        for (found, exact) in
            [min, mean, p50, p90, p95, p99, max].into_iter().zip([1., 500.5, 500., 900., 950., 990., 1e3])
        {
            assert!((found / exact - 1.0).abs() <= 0.001, "{found} for {exact}");
        }
    }

    #[test]
    fn endless_codes_are_all_counted_in_bounded_memory() {
        let mut tally = Tally::new(None);
        (0..1000).for_each(|code| tally.failed(Kind::Refused, Some(code), || None));
        assert_eq!(tally.causes.len(), CODES_KEPT + 1);
        assert_eq!(tally.causes.values().map(|cause| cause.count).sum::<u64>(), 1000);
    }
}
