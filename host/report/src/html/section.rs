//! One target's part of the page.

use assay_model::{Finding, Phrase, SubjectName, Target};

use crate::diff::{self, Run};
use crate::outline;
use crate::quote::Quote;
use crate::words::{self, document};

/// How many of a rule's findings are shown with their evidence: for threats and weaknesses, and for the rest.
const SERIOUS_IN_FULL: usize = 50;
const OTHERS_IN_FULL: usize = 5;
/// How many more are named.
const NAMED: usize = 100;

pub(super) struct Section<'a> {
    pub(super) id: usize,
    pub(super) target: &'a Target,
    pub(super) facts: String,
    pub(super) gates: Vec<String>,
    pub(super) notes: Vec<String>,
    pub(super) costs: Vec<Cost<'a>>,
    pub(super) groups: Vec<Group<'a>>,
    /// Whether some of its rules found no room on the page.
    pub(super) is_cut: bool,
}

/// A finding's stretch of the score's bar.
pub(super) struct Cost<'a> {
    pub(super) finding: &'a Finding,
    pub(super) start: u8,
}

/// One rule's findings.
pub(super) struct Group<'a> {
    pub(super) worst: &'a Finding,
    pub(super) count: usize,
    pub(super) blocks: bool,
    pub(super) is_new: bool,
    pub(super) is_open: bool,
    /// What the filter by kind takes it for.
    pub(super) class: &'static str,
    pub(super) entries: Vec<Entry<'a>>,
    pub(super) named: Vec<&'a SubjectName>,
    /// The words before and after `named`.
    pub(super) more: Option<(String, String)>,
}

pub(super) struct Entry<'a> {
    pub(super) finding: &'a Finding,
    pub(super) quote: Quote<'a>,
    pub(super) position: Option<String>,
    pub(super) remarks: Vec<String>,
    pub(super) suppression: Option<String>,
    pub(super) sides: Vec<Side>,
}

pub(super) struct Side {
    pub(super) label: Phrase,
    pub(super) element: &'static str,
    pub(super) runs: Vec<Run>,
}

impl<'a> Section<'a> {
    /// `room` is how many more findings the page can show in full.
    pub(super) fn new(id: usize, target: &'a Target, room: &mut usize) -> Self {
        let costs = target.findings.iter().filter(|finding| finding.points > 0).scan(100, |start: &mut u8, finding| {
            *start = start.saturating_sub(finding.points);
            Some(Cost { finding, start: *start })
        });
        let all = outline::all_by_rule(target);
        let groups: Vec<Group> = all.iter().map_while(|findings| Group::new(findings, room)).collect();
        Self {
            id,
            target,
            facts: outline::facts(target),
            gates: outline::failed_gates(target),
            notes: target.notes.iter().cloned().chain(target.baseline.iter().map(document::comparison)).collect(),
            costs: costs.collect(),
            is_cut: groups.len() < all.len(),
            groups,
        }
    }
}

impl<'a> Group<'a> {
    fn new(findings: &[&'a Finding], room: &mut usize) -> Option<Self> {
        let worst = findings[0];
        let wanted = if outline::is_serious(worst) { SERIOUS_IN_FULL } else { OTHERS_IN_FULL };
        // As the page fills, each rule gets less, so that the later targets still get some.
        let (shown, rest) = findings.split_at(wanted.min(findings.len()).min(room.div_ceil(50)));
        let mut named = outline::subjects(rest);
        let unnamed = named.len().saturating_sub(NAMED);
        named.truncate(NAMED);
        *room = room.checked_sub(shown.len().max(1) + named.len() / 20)?;
        let after = if unnamed > 0 { words::and_more(unnamed) } else { String::new() };
        Some(Self {
            worst,
            count: findings.len(),
            blocks: findings.iter().any(|finding| finding.blocks),
            is_new: findings.iter().any(|finding| finding.baseline == Some(assay_model::BaselineState::New)),
            is_open: outline::is_serious(worst) && worst.decides(),
            class: if worst.suppressed.is_some() { "suppressed" } else { worst.kind.as_str() },
            entries: shown.iter().map(|finding| Entry::new(finding, worst)).collect(),
            named,
            more: (!rest.is_empty()).then(|| (words::more_findings(rest.len()), after)),
        })
    }
}

impl<'a> Entry<'a> {
    fn new(finding: &'a Finding, worst: &Finding) -> Self {
        let mut remarks = outline::remarks(finding);
        remarks.extend((finding.severity != worst.severity).then(|| words::severity(finding.severity).to_owned()));
        remarks.extend(finding.baseline.map(|state| document::baseline_state(state).to_string()));
        let sides = finding.change.iter().flat_map(|change| diff::sides(change));
        let sides = sides.zip(document::SIDES).zip(["del", "ins"]);
        Self {
            finding,
            quote: Quote::of(finding),
            position: finding.location.as_ref().map(outline::position),
            remarks,
            suppression: finding.suppressed.as_deref().map(words::suppression),
            sides: sides.filter_map(|((runs, label), element)| Some(Side { label, element, runs: runs? })).collect(),
        }
    }
}
