//! The numbers that `stress` takes.

use std::time::Duration;

const DAY_SECONDS: f64 = 86_400.0;
/// `ms` comes before `s`, with which it ends.
const UNITS: [(&str, f64); 4] = [("ms", 1e-3), ("s", 1.0), ("m", 60.0), ("h", 3600.0)];

pub(super) fn seconds(text: &str) -> Result<Duration, &'static str> {
    time(text, 1.0)
}

pub(super) fn milliseconds(text: &str) -> Result<Duration, &'static str> {
    time(text, 1e-3)
}

fn time(text: &str, bare_unit: f64) -> Result<Duration, &'static str> {
    let with_unit = UNITS.into_iter().find_map(|(name, unit)| Some((text.strip_suffix(name)?, unit)));
    let (number, unit) = with_unit.unwrap_or((text, bare_unit));
    let seconds = number.trim().parse::<f64>().ok().map(|number| number * unit);
    let seconds = seconds.filter(|seconds| (1e-6..=DAY_SECONDS).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("give a time above 0 and of at most a day, such as 250ms, 30s or 5m")
}

pub(super) fn rate(text: &str) -> Result<f64, &'static str> {
    let rate = text.parse().ok().filter(|rate| *rate > 0.0 && *rate <= 1e6);
    rate.ok_or("give a number of requests a second, above 0 and at most 1000000")
}

pub(super) fn percent(text: &str) -> Result<f64, &'static str> {
    let percent = text.strip_suffix('%').unwrap_or(text).trim().parse().ok();
    percent.filter(|percent| (0.0..=100.0).contains(percent)).ok_or("give a percentage from 0 to 100, such as 0.5")
}
