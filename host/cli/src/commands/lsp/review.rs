//! The findings on one text, each with its place in it.

use std::ops::Range;
use std::path::Path;

use assay_model::{FailedGate, Finding, Kind, Location, Severity, Target, Verdict};
use assay_report::editor as words;
use lsp_types::{Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, NumberOrString, Position, Uri};

use super::buffer::Buffer;
use super::editor::{NAME, uri_of};
use super::folder::Outcome;

/// Editors slow down with more, and VS Code shows no more.
const MOST_FINDINGS: usize = 900;
/// How much of a line is underlined for a finding that has no words of its own.
const UNDERLINED_BYTES: usize = 120;
/// These two stand where a rule's id would. SARIF reports have the first too.
const GATE: &str = "gate/failed";
const INCOMPLETE: &str = "scan/incomplete";

pub(super) struct Review {
    pub(super) outcome: Outcome,
    /// In the order of the text.
    pub(super) marks: Vec<Mark>,
    /// What is no finding.
    remarks: Vec<Diagnostic>,
}

pub(super) struct Mark {
    pub(super) bytes: Range<usize>,
    pub(super) diagnostic: Diagnostic,
    target: usize,
    finding: usize,
}

struct Page<'a> {
    uri: &'a Uri,
    buffer: &'a Buffer,
    /// As locations name it.
    file: &'a str,
}

fn level(finding: &Finding) -> DiagnosticSeverity {
    match finding.kind {
        _ if finding.blocks => DiagnosticSeverity::ERROR,
        Kind::Threat | Kind::Weakness if finding.severity >= Severity::Medium => DiagnosticSeverity::WARNING,
        Kind::Hygiene => DiagnosticSeverity::HINT,
        _ => DiagnosticSeverity::INFORMATION,
    }
}

/// Whether the target fails for something that no finding's diagnostic shows.
fn needs_telling(gate: &FailedGate) -> bool {
    match gate {
        FailedGate::FailOn { .. } | FailedGate::Deny { .. } => false,
        FailedGate::Policy { failed, .. } => failed.iter().any(needs_telling),
        _ => true,
    }
}

/// Collectors give causes as sentences, with `line 3` or `line 3, column 7` in them.
fn place_in(cause: &str) -> Option<(usize, usize)> {
    let number = |text: &str| text.split(|it: char| !it.is_ascii_digit()).next()?.parse().ok();
    let after = |words: [&str; 2]| words.iter().find_map(|it| number(cause.rsplit_once(it)?.1));
    Some((after([" at line ", " la línea "])?, after([", column ", ", columna "]).unwrap_or(1)))
}

impl Review {
    pub(super) fn new(outcome: Outcome, uri: &Uri, buffer: &Buffer) -> Self {
        let (page, targets) = (Page { uri, buffer, file: &outcome.checked.file }, &outcome.checked.targets);
        let mut placed = Vec::new();
        for (number, target) in targets.iter().enumerate() {
            let deciding = target.findings.iter().enumerate().filter(|(_, finding)| finding.decides());
            placed.extend(deciding.filter_map(|(index, it)| Some((page.place(it)?, level(it), number, index))));
        }
        placed.sort_by_key(|(_, level, ..)| *level);
        let left_out = placed.split_off(placed.len().min(MOST_FINDINGS)).len();
        placed.sort_by_key(|(bytes, ..)| bytes.start);
        let marks = placed.into_iter().map(|(bytes, level, target, finding)| {
            let found = &targets[target].findings[finding];
            let diagnostic = Diagnostic {
                related_information: page.steps(found),
                ..page.diagnostic(&bytes, level, &found.rule, words::message(found))
            };
            Mark { bytes, diagnostic, target, finding }
        });
        let marks = marks.collect();

        let incomplete = |at: usize, message: String| {
            page.diagnostic(&page.widened(at..at), DiagnosticSeverity::WARNING, INCOMPLETE, message)
        };
        let mut remarks: Vec<_> =
            outcome.failures.iter().map(|cause| incomplete(0, words::not_checked(cause))).collect();
        remarks.extend((left_out > 0).then(|| incomplete(0, words::more_findings(left_out))));
        let is_remarkable = |target: &&Target| !target.complete || target.failed_gates.iter().any(needs_telling);
        for target in targets.iter().filter(is_remarkable).take(MOST_FINDINGS) {
            let start = target.location.as_ref().map_or(0, |location| page.offset(location));
            for cause in &target.errors {
                let at = place_in(cause).map_or(start, |(line, column)| buffer.offset_of_reported(line, column));
                remarks.push(incomplete(at, words::not_checked(cause)));
            }
            if target.failed_gates.iter().any(needs_telling) {
                let blocks = target.verdict == Verdict::Block;
                let level = if blocks { DiagnosticSeverity::ERROR } else { DiagnosticSeverity::WARNING };
                remarks.push(page.diagnostic(&page.widened(start..start), level, GATE, words::failed_gates(target)));
            }
        }
        Self { outcome, marks, remarks }
    }

    /// What could not be checked comes first, for an editor that shows only so many.
    pub(super) fn diagnostics(&self) -> Vec<Diagnostic> {
        self.remarks.iter().chain(self.marks.iter().map(|mark| &mark.diagnostic)).cloned().collect()
    }

    pub(super) fn finding(&self, mark: &Mark) -> (&Target, &Finding) {
        let target = &self.outcome.checked.targets[mark.target];
        (target, &target.findings[mark.finding])
    }

    /// The file that a finding is in, if that is another one.
    pub(super) fn other_file<'a>(&self, finding: &'a Finding) -> Option<&'a Path> {
        finding.location.as_ref().filter(|it| *it.file != self.outcome.checked.file).map(|it| Path::new(&*it.file))
    }
}

impl Page<'_> {
    fn diagnostic(&self, bytes: &Range<usize>, level: DiagnosticSeverity, code: &str, message: String) -> Diagnostic {
        Diagnostic {
            range: self.buffer.range(bytes),
            severity: Some(level),
            code: Some(NumberOrString::String(code.to_owned())),
            source: Some(NAME.to_owned()),
            message,
            ..Diagnostic::default()
        }
    }

    fn offset(&self, location: &Location) -> usize {
        self.buffer.offset_of_reported(location.line, location.column)
    }

    /// A finding in another file is shown where the tool's input leaves this one, if it comes through here.
    fn place(&self, finding: &Finding) -> Option<Range<usize>> {
        let start = match (&finding.location, &finding.extent) {
            (Some(location), _) if *location.file != *self.file => {
                self.offset(&finding.trace.iter().rfind(|step| *step.location.file == *self.file)?.location)
            }
            (Some(_), Some(extent)) => return Some(self.widened(extent.clone())),
            (Some(location), None) => self.offset(location),
            (None, _) => 0,
        };
        Some(self.widened(start..start))
    }

    /// Enough to see and to point at, and not the whole of an object.
    fn widened(&self, bytes: Range<usize>) -> Range<usize> {
        let text = self.buffer.text();
        // A file that ends too soon has its fault on a line with nothing to underline.
        let start = text.floor_char_boundary(bytes.start.min(text.trim_end().len().saturating_sub(1)));
        let (end, line) = (text.ceil_char_boundary(bytes.end.max(start)), self.buffer.line_around(start));
        let is_container = end > line.end && text[start..].starts_with(['{', '[']);
        if bytes.len() > 1 && !is_container {
            return start..end;
        }
        let end = text.floor_char_boundary(line.end.min(start + UNDERLINED_BYTES)).max(start);
        let from = if end - start > 1 {
            start
        } else {
            text.ceil_char_boundary(line.start.max(end.saturating_sub(UNDERLINED_BYTES)))
        };
        end - text[from..end].trim_start().len()..end
    }

    fn steps(&self, finding: &Finding) -> Option<Vec<DiagnosticRelatedInformation>> {
        let steps = finding.trace.iter().enumerate().filter_map(|(index, step)| {
            // Another file's columns cannot be converted without its text.
            let (uri, position) = match *step.location.file == *self.file {
                true => (self.uri.clone(), self.buffer.position(self.offset(&step.location))),
                false => (uri_of(Path::new(&*step.location.file))?, Position::new(step.location.line as u32 - 1, 0)),
            };
            Some(DiagnosticRelatedInformation {
                location: lsp_types::Location::new(uri, lsp_types::Range::new(position, position)),
                message: words::step(index + 1, finding.trace.len()),
            })
        });
        (!finding.trace.is_empty()).then(|| steps.collect())
    }
}
