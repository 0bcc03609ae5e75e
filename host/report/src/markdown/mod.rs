//! The report in GitHub's Markdown, for a client or a job summary.

pub(crate) mod inline;

use std::io::{self, Write};

use assay_model::{Finding, Kind, Report, Target};

use self::inline::{cell, code, prose};
use crate::outline::{self, Row};
use crate::quote::Quote;
use crate::words::{self, document};
use crate::{Cover, diff};

/// GitHub refuses a job summary of more than 1 MiB. Each part of the report ends by its share of that.
const HEAD_ENDS: usize = 100_000;
const TABLE_ENDS: usize = 400_000;
const FINDINGS_END: usize = 900_000;
const ALL_ENDS: usize = 1_000_000;
/// How many of a rule's findings are shown with their evidence, and how many more are named.
const IN_FULL: usize = 10;
const NAMED: usize = 10;

pub fn write(report: &Report, cover: &Cover, mut out: impl Write) -> io::Result<()> {
    let mut page = Page::default();
    page.part(HEAD_ENDS, |page| write_head(page, report, cover));
    page.part(TABLE_ENDS, |page| write_summary(page, report));
    page.part(FINDINGS_END, |page| {
        let targets = outline::worst_first(report).into_iter().filter(|target| outline::has_section(target, report));
        targets.for_each(|target| write_target(page, target));
    });
    page.part(ALL_ENDS, |page| write_conditions(page, report));
    out.write_all(page.text.as_bytes())
}

#[derive(Default)]
struct Page {
    text: String,
    end: usize,
    is_cut: bool,
}

impl Page {
    /// What `write` adds stops before the page has `end` bytes, and then says so.
    fn part(&mut self, end: usize, write: impl FnOnce(&mut Self)) {
        (self.end, self.is_cut) = (end, false);
        write(self);
        if self.is_cut {
            self.text += &format!("\n**{}**\n", document::CUT);
        }
    }

    fn line(&mut self, line: &str) {
        self.is_cut |= self.text.len() + line.len() >= self.end;
        if !self.is_cut {
            self.text.extend([line, "\n"]);
        }
    }

    fn block(&mut self, block: &str) {
        self.line(&format!("\n{block}"));
    }

    fn labelled(&mut self, label: impl std::fmt::Display, sentences: &[String]) {
        sentences.iter().for_each(|sentence| self.block(&format!("**{label}:** {}", prose(sentence))));
    }
}

fn write_head(page: &mut Page, report: &Report, cover: &Cover) {
    page.line(&format!("# {}\n", document::TITLE));
    cover.entries().iter().for_each(|(label, value)| page.line(&format!("- **{label}:** {}", prose(value))));
    page.block(&format!("## {}: {}", words::VERDICT, words::verdict(report.verdict)));
    page.block(&format!("{} {}", document::advice(report.verdict), outline::total(report)));
    if !report.complete && !report.targets.is_empty() {
        page.block(&format!("**{}**", document::NOT_COMPLETE));
    }
    if let Some(command) = &report.live_command {
        page.block(&format!("{} {}", words::LIVE_HINT, code(command)));
    }
    page.labelled(words::ERROR, &report.errors);
    page.labelled(words::WARNING, &report.warnings);
}

fn write_summary(page: &mut Page, report: &Report) {
    if report.targets.is_empty() {
        return;
    }
    let columns = [words::VERDICT, words::SCORE, words::TARGET, words::WHERE, words::FINDINGS];
    page.block(&format!("| {} |\n|---|--:|---|---|---|", columns.map(|column| column.get()).join(" | ")));
    for row @ Row { verdict, score, name, target } in &outline::rows(report) {
        let score = score.map_or("-".to_owned(), |score| score.to_string());
        let (name, place) = target.map_or((name.clone(), String::new()), |target| (code(name), place(target)));
        let (verdict, tally) = (words::verdict(*verdict), row.tally());
        page.line(&format!("| **{verdict}** | {score} | {} | {} | {tally} |", cell(&name), cell(&place)));
    }
}

fn place(target: &Target) -> String {
    let client = target.client.as_ref().map(|client| prose(client) + ", ");
    client.unwrap_or_default() + &code(&target.origin)
}

fn write_target(page: &mut Page, target: &Target) {
    if page.is_cut {
        return;
    }
    page.block(&format!("## {} {}", words::verdict(target.verdict), code(&target.name)));
    page.block(&format!("{} · {}", place(target), outline::facts(target)));
    let comparison = target.baseline.iter().map(document::comparison);
    page.labelled(words::WHY, &outline::failed_gates(target));
    page.labelled(words::NOTE, &target.notes.iter().cloned().chain(comparison).collect::<Vec<_>>());
    page.labelled(words::ERROR, &target.errors);

    let (in_full, brief): (Vec<_>, Vec<_>) = outline::all_by_rule(target)
        .into_iter()
        .partition(|group| outline::is_serious(group[0]) || !group[0].decides());
    in_full.iter().for_each(|group| write_group(page, group));
    for (kind, title) in [(Kind::Capability, words::CAPABILITIES), (Kind::Hygiene, words::HYGIENE)] {
        for (index, group) in brief.iter().filter(|group| group[0].kind == kind).enumerate() {
            if index == 0 {
                page.block(&format!("### {title}\n"));
            }
            let Finding { severity, title, rule, .. } = group[0];
            page.line(&format!(
                "- **{}** {} ({}): {}",
                words::severity(*severity),
                prose(title),
                code(rule),
                names(group)
            ));
        }
    }
    for (index, check) in target.protocol_checks.iter().enumerate() {
        if index == 0 {
            page.block(&format!("### {}\n", words::protocol::CHECKS));
        }
        let (status, detail) = (words::protocol::status(check), prose(&words::protocol::detail(check)));
        page.line(format!("- {}: **{status}** {detail}", code(check.name)).trim_end());
    }
    for (index, fixed) in target.baseline.iter().flat_map(|baseline| &baseline.fixed).enumerate() {
        if index == 0 {
            page.block(&format!("### {}\n", document::FIXED));
        }
        page.line(&format!("- {} {}: {}", code(&fixed.rule), prose(&fixed.title), code(&fixed.subject)));
    }
}

fn write_group(page: &mut Page, group: &[&Finding]) {
    let first = group[0];
    let suppressed = first.suppressed.as_ref().map(|_| format!("{} ", words::SUPPRESSED)).unwrap_or_default();
    let grade = words::grade(first.severity, first.kind);
    page.block(&format!("### {} ({suppressed}{grade}, {})\n", prose(&first.title), code(&first.rule)));
    let (shown, rest) = group.split_at(IN_FULL.min(group.len()));
    shown.iter().for_each(|finding| write_finding(page, finding, first));
    if !rest.is_empty() {
        page.line(&format!("- {}{}", words::more_findings(rest.len()), names(rest)));
    }
    page.block(&format!("**{}:** {}", words::RULE_FIX, prose(&first.fix)));
}

fn write_finding(page: &mut Page, finding: &Finding, worst: &Finding) {
    let mut facts = vec![format!("{} {}", words::subject_kind(finding.subject.kind), code(&finding.subject.name))];
    let quote = Quote::of(finding);
    facts.extend((!quote.pointer.is_empty()).then(|| code(quote.pointer)));
    facts.extend(finding.location.as_ref().map(|location| code(&outline::position(location))));
    facts.extend((finding.severity != worst.severity).then(|| words::severity(finding.severity).to_owned()));
    facts.extend(outline::remarks(finding));
    facts.extend((finding.points > 0).then(|| words::costs(finding.points)));
    facts.extend(finding.baseline.map(|state| document::baseline_state(state).to_string()));
    page.line(&format!("- {}: {}", facts.join(", "), prose(&finding.message)));
    if let Some(change) = &finding.change {
        for (label, runs) in document::SIDES.into_iter().zip(diff::sides(change)) {
            let Some(runs) = runs else { continue };
            let runs = runs.iter().filter(|run| !run.text.trim_ascii().is_empty());
            let runs = runs.map(|run| if run.differs { format!("**{}**", code(&run.text)) } else { code(&run.text) });
            page.line(&format!("  - {label}: {}", runs.collect::<Vec<_>>().join(" ")));
        }
    } else if !finding.excerpt.evidence.trim_ascii().is_empty() {
        page.line(&format!("  > {}", code(&quote.evidence)));
    }
    quote.replay.iter().for_each(|command| page.line(&format!("  - {}: {}", words::REPLAY, code(command))));
    if !quote.steps.is_empty() {
        page.line(&format!("  - {}:", words::source::PATH));
    }
    for (number, (place, step)) in (1..).zip(&quote.steps) {
        page.line(&format!("    {number}. {}: {}", code(place), code(step)));
    }
    if let Some(suppression) = &finding.suppressed {
        page.line(&format!("  - {} {}", words::SUPPRESSED, prose(&words::suppression(suppression))));
    }
}

fn names(findings: &[&Finding]) -> String {
    let subjects = outline::subjects(findings);
    let names: Vec<String> = subjects.iter().take(NAMED).map(|subject| code(&subject.name)).collect();
    names.join(", ") + &if subjects.len() > NAMED { words::and_more(subjects.len() - NAMED) } else { String::new() }
}

fn write_conditions(page: &mut Page, report: &Report) {
    page.block(&format!("## {}\n", document::CONDITIONS));
    outline::conditions(report).iter().for_each(|line| page.line(&format!("- {}", prose(line))));
    let packs: Vec<String> = report.packs.iter().map(|pack| code(&format!("{} {}", pack.name, pack.version))).collect();
    if !packs.is_empty() {
        page.line(&format!("- {}: {}", document::PACKS, packs.join(", ")));
    }
    page.block(&format!("{}. {}", Cover::TOOL, document::LEGEND));
}
