//! A token bucket for each tool.

use std::num::NonZeroU32;
use std::str::FromStr;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use governor::clock::Clock;
use governor::{DefaultKeyedRateLimiter, Quota};
use sha2::{Digest, Sha256};

/// Full buckets are forgotten once in this many calls, since a client can make up any number of names.
const SWEEP: usize = 4_096;

/// `[TOOL=]COUNT[/s|/min|/h]`: that many calls at once, and that many in each period. The default period is a minute.
#[derive(Clone, Debug)]
pub struct RateLimit {
    tool: Option<String>,
    quota: Quota,
}

impl FromStr for RateLimit {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const FORM: &str =
            "write COUNT/s, COUNT/min or COUNT/h with a count above 0, after TOOL= if it is for one tool";
        let (tool, rate) = text.rsplit_once('=').map_or((None, text), |(tool, rate)| (Some(tool.to_owned()), rate));
        let (count, period) = rate.split_once('/').unwrap_or((rate, "min"));
        let count: NonZeroU32 = count.trim().parse().map_err(|_| FORM)?;
        let quota = match period.trim().to_ascii_lowercase().as_str() {
            "s" | "sec" | "second" => Quota::per_second(count),
            "m" | "min" | "minute" => Quota::per_minute(count),
            "h" | "hour" => Quota::per_hour(count),
            _ => return Err(FORM),
        };
        Ok(Self { tool, quota })
    }
}

pub(crate) struct Buckets {
    /// Those for one tool come first.
    limiters: Vec<(Option<String>, DefaultKeyedRateLimiter<[u8; 32]>)>,
    calls: AtomicUsize,
}

impl Buckets {
    pub(crate) fn new(limits: &[RateLimit]) -> Self {
        let mut limiters: Vec<_> =
            limits.iter().rev().map(|it| (it.tool.clone(), DefaultKeyedRateLimiter::keyed(it.quota))).collect();
        limiters.sort_by_key(|(tool, _)| tool.is_none());
        Self { limiters, calls: AtomicUsize::new(0) }
    }

    /// Takes a token. The error is how long it is until there is one.
    pub(crate) fn take(&self, tool: &str) -> Result<(), Duration> {
        let own = self.limiters.iter().find(|(name, _)| name.as_ref().is_none_or(|name| name == tool));
        let Some((_, limiter)) = own else { return Ok(()) };
        if self.calls.fetch_add(1, Ordering::Relaxed).is_multiple_of(SWEEP) {
            limiter.retain_recent();
        }
        limiter.check_key(&Sha256::digest(tool).into()).map_err(|until| until.wait_time_from(limiter.clock().now()))
    }
}
