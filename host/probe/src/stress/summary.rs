//! The result of a load test, as `docs/stress.md` describes its JSON. Fields are only ever added.

use std::time::Duration;

use assay_model::say;
use serde::Serialize;

const SCHEMA_VERSION: u32 = 1;

pub struct Gates {
    pub max_p95: Option<Duration>,
    pub max_p99: Option<Duration>,
    pub max_error_percent: f64,
    pub min_rps: Option<f64>,
}

#[derive(Serialize)]
pub struct Summary {
    pub schema_version: u32,
    /// Whether the server answered, and the run lasted to its end.
    pub complete: bool,
    /// Complete, and within every gate.
    pub passed: bool,
    pub server: Option<String>,
    #[serde(flatten)]
    pub measured: Option<Measured>,
    pub gates: Vec<Gate>,
    /// Why it is not complete.
    pub errors: Vec<String>,
}

#[derive(Serialize)]
pub struct Measured {
    pub transport: &'static str,
    pub revision: String,
    pub method: &'static str,
    pub tool: Option<String>,
    pub users: usize,
    pub rate: Option<f64>,
    pub duration_s: f64,
    #[serde(flatten)]
    pub figures: Figures,
}

#[derive(Serialize)]
pub struct Figures {
    pub elapsed_s: f64,
    /// All that fell due, whether or not they were sent.
    pub requests: u64,
    pub answered: u64,
    pub succeeded: u64,
    pub failed: u64,
    pub error_percent: f64,
    /// Successes only.
    pub requests_per_second: f64,
    pub latency_ms: Option<Latency>,
    /// The most frequent first.
    pub causes: Vec<Cause>,
}

#[derive(Clone, Copy, Serialize)]
pub struct Latency {
    pub min: f64,
    pub mean: f64,
    pub p50: f64,
    pub p90: f64,
    pub p95: f64,
    pub p99: f64,
    pub p999: f64,
    pub max: f64,
}

#[derive(Clone, Serialize)]
pub struct Cause {
    pub cause: &'static str,
    /// A JSON-RPC code or an HTTP status.
    pub code: Option<i32>,
    pub count: u64,
    /// What the first one said. It is hostile text.
    pub example: Option<String>,
}

#[derive(Serialize)]
pub struct Gate {
    /// Its flag, without the dashes.
    pub gate: &'static str,
    pub unit: &'static str,
    pub limit: f64,
    pub value: f64,
    pub passed: bool,
}

impl Summary {
    pub fn not_started(cause: String) -> Self {
        Self::of(None, Vec::new(), vec![cause])
    }

    pub(super) fn judge(measured: Measured, breakdown: Option<String>, gates: &Gates) -> Self {
        let figures = &measured.figures;
        let mut errors = Vec::from_iter(
            breakdown
                .map(|cause| say!("the run ended early: {cause}", "la ejecución terminó antes de tiempo: {cause}")),
        );
        let Some(latency) = figures.latency_ms.filter(|_| figures.answered > 0) else {
            errors.push(say!(
                "no request was answered, so nothing was measured",
                "ninguna petición obtuvo respuesta, así que no se midió nada"
            ));
            return Self::of(Some(measured), Vec::new(), errors);
        };
        let at_most = |gate, unit, limit, value| Gate { gate, unit, limit, value, passed: value <= limit };
        let at_least = |gate, unit, limit, value| Gate { gate, unit, limit, value, passed: value >= limit };
        let milliseconds = |limit: Duration| limit.as_nanos() as f64 / 1e6;
        let gates = [
            gates.max_p95.map(|limit| at_most("max-p95", "ms", milliseconds(limit), latency.p95)),
            gates.max_p99.map(|limit| at_most("max-p99", "ms", milliseconds(limit), latency.p99)),
            Some(at_most("max-error-rate", "%", gates.max_error_percent, figures.error_percent)),
            gates.min_rps.map(|limit| at_least("min-rps", "/s", limit, figures.requests_per_second)),
        ];
        Self::of(Some(measured), gates.into_iter().flatten().collect(), errors)
    }

    fn of(measured: Option<Measured>, gates: Vec<Gate>, errors: Vec<String>) -> Self {
        let complete = errors.is_empty();
        let passed = complete && gates.iter().all(|gate| gate.passed);
        Self { schema_version: SCHEMA_VERSION, complete, passed, server: None, measured, gates, errors }
    }

    /// All the text that came from the server or the user.
    pub(super) fn texts(&mut self) -> impl Iterator<Item = &mut String> {
        let of_run = self.measured.iter_mut().flat_map(|Measured { revision, tool, figures, .. }| {
            let examples = figures.causes.iter_mut().flat_map(|cause| &mut cause.example);
            [revision].into_iter().chain(tool).chain(examples)
        });
        self.server.iter_mut().chain(&mut self.errors).chain(of_run)
    }
}
