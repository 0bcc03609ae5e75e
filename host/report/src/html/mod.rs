//! One page that needs nothing else. Its policy allows its own style and script, by their hashes, and no request.

mod section;
pub(crate) mod text;

use std::cmp::Reverse;
use std::collections::HashMap;
use std::io::{self, Write};

use askama::Template;
use assay_model::{Finding, Kind, Phrase, Report, Severity, Target};
use base64::prelude::{BASE64_STANDARD, Engine};
use sha2::{Digest, Sha256};

use self::section::Section;
use self::text::Show;
use crate::outline::{self, Row};
use crate::words::{self, document};
use crate::{Cover, Language};

pub const STYLE: &str = include_str!("../../templates/report.css");

/// How many findings the page shows in full. A browser opens that many at once.
const MOST_FINDINGS: usize = 3000;
const MOST_PRIORITIES: usize = 5;

#[derive(Template)]
#[template(path = "report.html", whitespace = "minimize")]
struct Page<'a> {
    report: &'a Report,
    language: &'static str,
    cover: Vec<(Phrase, &'a str)>,
    style: Inline,
    script: Inline,
    total: String,
    tiles: Vec<Tile>,
    priorities: Vec<Priority<'a>>,
    /// Each with the id of its section.
    rows: Vec<(Row<'a>, Option<usize>)>,
    sections: Vec<Section<'a>>,
    severities: [Severity; 4],
    conditions: Vec<String>,
}

pub(crate) struct Inline {
    pub(crate) source: String,
    pub(crate) hash: String,
}

struct Tile {
    class: &'static str,
    count: usize,
    name: Phrase,
    meaning: Phrase,
}

struct Priority<'a> {
    section: usize,
    group: usize,
    target: &'a Target,
    finding: &'a Finding,
}

pub fn write(report: &Report, cover: &Cover, mut out: impl Write) -> io::Result<()> {
    let mut room = MOST_FINDINGS;
    let detailed = outline::worst_first(report).into_iter().filter(|target| outline::has_section(target, report));
    let sections: Vec<Section> = detailed.enumerate().map(|(id, it)| Section::new(id, it, &mut room)).collect();
    let ids: HashMap<_, _> = sections.iter().map(|it| (std::ptr::from_ref(it.target), it.id)).collect();
    let rows = outline::rows(report).into_iter().map(|row| {
        let id = row.target.and_then(|target| ids.get(&std::ptr::from_ref(target)).copied());
        (row, id)
    });
    let page = Page {
        report,
        language: Language::current().code(),
        cover: cover.entries(),
        style: Inline::style(),
        script: Inline::new(include_str!("../../templates/report.js")),
        total: outline::total(report),
        tiles: Kind::ALL.iter().rev().map(|kind| Tile::new(report, *kind)).collect(),
        priorities: priorities(&sections),
        rows: rows.collect(),
        sections,
        severities: [Severity::Critical, Severity::High, Severity::Medium, Severity::Low],
        conditions: outline::conditions(report),
    };
    page.write_into(&mut out)
}

impl Inline {
    pub(crate) fn style() -> Self {
        Self::new(STYLE)
    }

    fn new(source: &str) -> Self {
        // A browser hashes the text after doing the same, and a checkout may have either line ending.
        let source = source.replace("\r\n", "\n");
        Self { hash: BASE64_STANDARD.encode(Sha256::digest(&source)), source }
    }
}

impl Tile {
    fn new(report: &Report, kind: Kind) -> Self {
        let [name, meaning] = document::kinds(kind);
        let count = report.targets.iter().map(|target| outline::count(target, kind)).sum();
        Self { class: kind.as_str(), count, name, meaning }
    }
}

/// The worst finding of each of the targets that most need attention.
fn priorities<'a>(sections: &[Section<'a>]) -> Vec<Priority<'a>> {
    let worst = sections.iter().filter_map(|section| {
        let (group, found) = section.groups.iter().enumerate().find(|(_, group)| group.is_open)?;
        Some(Priority { section: section.id, group, target: section.target, finding: found.worst })
    });
    let mut worst: Vec<Priority> = worst.filter(|_| sections.len() > 1).collect();
    worst.sort_by_key(|it| Reverse((it.finding.blocks, it.finding.severity, it.finding.kind)));
    worst.truncate(MOST_PRIORITIES);
    worst
}
