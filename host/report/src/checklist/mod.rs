//! The report of `doctor`: a list of things that were looked at, in each format.

mod sarif;

use std::io::{self, Write};

use askama::Template;
use assay_model::{Phrase, say};
use serde::Serialize;

pub use self::sarif::write as write_sarif;
use crate::html::Inline;
use crate::html::text::Show;
use crate::layout::{Page, text};
use crate::markdown::inline::{cell, code, prose};
use crate::style::{BAD, BOLD, CAUTION, DIM, GOOD, PLAIN};

const SCHEMA_VERSION: u32 = 1;
const CHECKS: Phrase = Phrase("Checks", "Comprobaciones");
const STATUS: Phrase = Phrase("Status", "Estado");
const CHECK: Phrase = Phrase("Check", "Comprobación");
const TIME: Phrase = Phrase("Time", "Tiempo");
const RESULT: Phrase = Phrase("Result", "Resultado");
const COLUMNS: [Phrase; 4] = [STATUS, TIME, CHECK, RESULT];
const NEXT: Phrase = Phrase("Next", "Qué hacer");

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Ok,
    /// Neither good nor bad.
    Info,
    Warn,
    Fail,
}

#[derive(Clone, Debug, Serialize)]
pub struct Item {
    /// Such as `runtime/node`. No two items of a list share one.
    pub id: String,
    pub status: Status,
    pub detail: String,
    /// What to do about it.
    pub advice: Option<String>,
    pub elapsed_ms: Option<u64>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Checklist {
    schema_version: u32,
    pub healthy: bool,
    pub checks: Vec<Item>,
}

impl Status {
    fn word(self) -> &'static str {
        let phrase = match self {
            Self::Ok => Phrase("ok", "bien"),
            Self::Info => Phrase("info", "info"),
            Self::Warn => Phrase("warn", "aviso"),
            Self::Fail => Phrase("fail", "fallo"),
        };
        phrase.get()
    }

    /// In the style sheet of the scan's report.
    fn class(self) -> &'static str {
        match self {
            Self::Ok => "allow",
            Self::Info => "info",
            Self::Warn => "warn",
            Self::Fail => "block",
        }
    }

    pub fn item(self, id: impl Into<String>, detail: impl ToString) -> Item {
        Item { id: id.into(), status: self, detail: detail.to_string(), advice: None, elapsed_ms: None }
    }
}

impl Item {
    pub fn advise(self, advice: impl Into<String>) -> Self {
        Self { advice: Some(advice.into()), ..self }
    }

    fn time(&self) -> String {
        self.elapsed_ms.map(|elapsed| format!("{elapsed} ms")).unwrap_or_default()
    }

    fn sentence(&self) -> String {
        self.detail.clone()
            + &self.advice.as_ref().map(|advice| say!(". Next: {advice}", ". Qué hacer: {advice}")).unwrap_or_default()
    }
}

#[derive(Template)]
#[template(path = "checklist.html", whitespace = "minimize")]
struct HtmlPage<'a> {
    list: &'a Checklist,
    overall: Status,
    style: Inline,
}

impl Checklist {
    pub fn new(checks: Vec<Item>) -> Self {
        Self { schema_version: SCHEMA_VERSION, healthy: checks.iter().all(|it| it.status != Status::Fail), checks }
    }

    /// The items that are new or say something else, and a note for each that is gone. Times do not count.
    pub fn changes_since(&self, earlier: &Self) -> Vec<Item> {
        let says =
            |one: &Item, other: &Item| (&one.id, one.status, &one.detail) == (&other.id, other.status, &other.detail);
        let changed = self.checks.iter().filter(|item| !earlier.checks.iter().any(|old| says(old, item))).cloned();
        let gone = earlier.checks.iter().filter(|old| self.checks.iter().all(|item| item.id != old.id));
        changed
            .chain(gone.map(|old| Status::Info.item(&old.id, Phrase("no longer applies", "ya no se aplica").get())))
            .collect()
    }

    fn total(&self) -> String {
        let count = |status| self.checks.iter().filter(|item| item.status == status).count();
        say!(
            "{} ok, {} to look at, {} failed",
            "{} bien, {} por revisar, {} con fallos",
            count(Status::Ok),
            count(Status::Warn),
            count(Status::Fail)
        )
    }

    /// Shows `items`, which are its own or its changes, and then its totals.
    pub fn terminal(&self, items: &[Item], width: usize) -> String {
        let mut page = Page::new(width);
        let rows = items.iter().map(|item| {
            let style = match item.status {
                Status::Ok => GOOD,
                Status::Info => DIM,
                Status::Warn => CAUTION,
                Status::Fail => BAD,
            };
            [text(item.status.word(), style), text(&item.id, BOLD), text(&item.time(), DIM)]
        });
        page.table(0, rows.collect(), |row, _| text(&items[row].sentence(), PLAIN));
        page.gap();
        page.hanging(&text(&self.total(), if self.healthy { GOOD } else { BAD }), 2);
        page.finish()
    }

    pub fn write_markdown(&self, mut out: impl Write) -> io::Result<()> {
        writeln!(
            out,
            "# mcp-assay doctor\n\n{}\n\n| {STATUS} | {CHECK} | {TIME} | {RESULT} |\n|---|---|---|---|",
            self.total()
        )?;
        self.checks.iter().try_for_each(|item| {
            let (id, result) = (cell(&code(&item.id)), cell(&prose(&item.sentence())));
            writeln!(out, "| {} | {id} | {} | {result} |", item.status.word(), item.time())
        })
    }

    pub fn write_html(&self, mut out: impl Write) -> io::Result<()> {
        let overall = if self.healthy { Status::Ok } else { Status::Fail };
        HtmlPage { list: self, overall, style: Inline::style() }.write_into(&mut out)
    }
}
