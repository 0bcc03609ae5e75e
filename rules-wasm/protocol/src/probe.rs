//! One request of `mcp-assay validate`, and what came of it.

use assay_sdk::prelude::*;

/// The outcomes that a finding names where there is neither a status nor an error code.
pub(crate) const OUTCOMES_IN_SPANISH: &[(&str, &str)] = &[
    ("result", "un resultado"),
    ("error", "un error"),
    ("status", "un estado HTTP"),
    ("silence", "silencio"),
    ("crash", "una caída"),
];

pub(crate) struct Probe<'a> {
    exchange: &'a Subject<'a>,
    /// What was unusual about the request. It is the evidence of most findings.
    pub(crate) sent: Json,
}

impl<'a> Probe<'a> {
    /// None unless the exchange belongs to one of these checks.
    #[inline(never)]
    pub(crate) fn of(exchange: &'a Subject<'a>, checks: &[&str]) -> Option<Self> {
        exchange.fact("/origin").filter(|origin| origin.text() == "validate")?;
        exchange.fact("/probe/kind").filter(|kind| checks.contains(&kind.text()))?;
        Some(Self { exchange, sent: exchange.fact("/probe/sent")? })
    }

    /// A fact as text, which is empty when it is absent.
    #[inline(never)]
    pub(crate) fn text(&self, pointer: &str) -> String {
        self.exchange.fact(pointer).map(|fact| fact.text().to_owned()).unwrap_or_default()
    }

    #[inline(never)]
    pub(crate) fn number(&self, pointer: &str) -> Option<i64> {
        self.exchange.fact(pointer)?.as_integer()
    }

    pub(crate) fn is(&self, outcome: &str) -> bool {
        self.text("/outcome") == outcome
    }

    /// None for a success, and over stdio.
    pub(crate) fn status(&self) -> Option<i64> {
        self.number("/http_status")
    }

    pub(crate) fn has_code(&self, code: i64) -> bool {
        self.exchange.get("/reply/error/code").and_then(|code| code.as_integer()) == Some(code)
    }

    /// Whether the server failed the ordinary request that came next.
    pub(crate) fn broke_the_server(&self) -> bool {
        matches!(self.text("/probe/afterwards/outcome").as_str(), "crash" | "silence")
            || self.number("/probe/afterwards/http_status") >= Some(500)
    }

    /// The answer in a few characters that need no translation.
    #[inline(never)]
    pub(crate) fn answer(&self) -> String {
        let status = self.status().map(|_| "HTTP ".to_owned() + &self.text("/http_status"));
        let code = self.exchange.get("/reply/error/code").map(|code| "error ".to_owned() + code.text());
        match (status, code) {
            (Some(status), Some(code)) => status + ", " + &code,
            (Some(one), None) | (None, Some(one)) => one,
            (None, None) => self.text("/outcome"),
        }
    }
}
