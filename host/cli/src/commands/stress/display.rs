//! A load test for people: while it runs, and afterwards.

use std::io::IsTerminal;
use std::time::Duration;

use assay_model::{Phrase, say};
use assay_probe::stress::{Cause, Figures, Gate, Latency, Measured, Summary};
use assay_report::terminal;
use indicatif::{ProgressBar, ProgressStyle};

/// Runs `work` with a bar on stderr, if that is a terminal. The bar is gone when this returns.
pub(super) fn live<T>(wanted: bool, duration: Duration, work: impl FnOnce(&dyn Fn(&Figures)) -> T) -> T {
    if !wanted || !std::io::stderr().is_terminal() {
        return work(&|_| {});
    }
    let style = ProgressStyle::with_template("{bar:16} {wide_msg}").expect("the template is valid");
    let bar = ProgressBar::new(duration.as_millis() as u64).with_style(style);
    bar.set_message(Phrase("Waiting for the server", "Esperando al servidor").get());
    let outcome = work(&|Figures { elapsed_s, requests_per_second, failed, latency_ms, .. }| {
        let latency =
            latency_ms.map(|it| format!(" · p50 {} · p99 {}", time(it.p50), time(it.p99))).unwrap_or_default();
        bar.set_message(say!(
            "{elapsed_s:.0} s · {}/s · {failed} failed{latency}",
            "{elapsed_s:.0} s · {}/s · {failed} con fallo{latency}",
            number(*requests_per_second)
        ));
        bar.set_position((elapsed_s * 1e3) as u64);
    });
    bar.finish_and_clear();
    outcome
}

/// Without the errors, which go to stderr.
pub(super) fn text(summary: &Summary) -> String {
    let verdict = match summary {
        Summary { complete: false, .. } => Phrase("INCOMPLETE", "INCOMPLETO").get(),
        Summary { passed: false, .. } => Phrase("FAIL", "FALLO").get(),
        _ => Phrase("PASS", "SUPERADA").get(),
    };
    let mut lines = vec![format!("{verdict}  {}", summary.server.as_deref().unwrap_or_default())];
    lines.extend(summary.measured.iter().flat_map(measurements));
    lines.extend(summary.gates.iter().map(|Gate { gate, unit, limit, value, passed }| {
        let (verdict, gap) = (
            if *passed { Phrase("met", "cumplido").get() } else { Phrase("FAILED", "INCUMPLIDO").get() },
            if *unit == "ms" { " " } else { "" },
        );
        row(Phrase("gate", "umbral").get(), &format!("--{gate} {limit} {verdict}: {}{gap}{unit}", number(*value)))
    }));
    // A server's text must not start a line of its own.
    lines.iter().map(|line| terminal::lines(line.replace(['\n', '\r'], " ").trim_end())).collect()
}

fn measurements(measured: &Measured) -> Vec<String> {
    let Measured { transport, revision, method, tool, users, rate, duration_s, figures } = measured;
    let Figures { requests, succeeded, failed, .. } = figures;
    let tool = tool.as_ref().map(|tool| format!(" {tool}")).unwrap_or_default();
    let pace =
        rate.map_or_else(|| say!("at full speed", "a máxima velocidad"), |rate| say!("at {rate}/s", "a {rate}/s"));
    let users = if *users == 1 { say!("1 user", "1 usuario") } else { say!("{users} users", "{users} usuarios") };
    let mut rows = vec![
        row(
            Phrase("load", "carga").get(),
            &say!(
                "{method}{tool} · {users} {pace} for {duration_s} s · {transport}, {revision}",
                "{method}{tool} · {users} {pace} durante {duration_s} s · {transport}, {revision}"
            ),
        ),
        row(
            Phrase("requests", "peticiones").get(),
            &say!(
                "{requests}: {succeeded} succeeded, {failed} failed",
                "{requests}: {succeeded} con éxito, {failed} con fallo"
            ),
        ),
        row(Phrase("throughput", "rendimiento").get(), &format!("{}/s", number(figures.requests_per_second))),
    ];
    rows.extend(figures.latency_ms.map(|Latency { p50, p90, p95, p99, p999, max, .. }| {
        let named = [
            ("p50", p50),
            ("p90", p90),
            ("p95", p95),
            ("p99", p99),
            ("p99.9", p999),
            (Phrase("max", "máx.").get(), max),
        ];
        row(
            Phrase("latency", "latencia").get(),
            &named.map(|(name, value)| format!("{name} {}", time(value))).join(" · "),
        )
    }));
    rows.extend(figures.causes.iter().map(|Cause { cause, code, count, example }| {
        let code = code.map(|code| format!(" {code}")).unwrap_or_default();
        let note = match (example, *cause) {
            (Some(example), _) => format!(": {example}"),
            (None, "unsent") => say!(
                ": every user was still waiting for the server",
                ": todos los usuarios seguían esperando al servidor"
            ),
            (None, _) => String::new(),
        };
        row(Phrase("failed", "fallos").get(), &format!("{count} {cause}{code}{note}"))
    }));
    rows
}

fn row(label: &str, text: &str) -> String {
    format!("  {label:<12}{text}")
}

fn time(milliseconds: f64) -> String {
    if milliseconds < 1e3 {
        format!("{} ms", number(milliseconds))
    } else {
        format!("{} s", number(milliseconds / 1e3))
    }
}

/// To three digits, as the histogram has them, or whole.
fn number(value: f64) -> String {
    let decimals = [100.0, 10.0, 1.0].into_iter().filter(|bound| value < *bound && value != 0.0).count();
    format!("{value:.decimals$}")
}
