//! Test runs and surveys as text, for both `mcp-assay` and `assay-author` to print.

use std::collections::{BTreeMap, HashSet};
use std::io::{Result, Write};

use crate::{Found, RuleRun, Survey, TestRun};

pub fn failures(out: &mut dyn Write, run: &TestRun) -> Result<()> {
    for problem in &run.problems {
        writeln!(out, "FAILED {}\n", escaped(&problem.to_string()))?;
    }
    for case in &run.failures {
        writeln!(out, "FAILED {}:{}: {}", escaped(&case.path.to_string_lossy()), case.line, case.rule)?;
        for subject in &case.subjects {
            writeln!(out, "    {}", escaped(subject))?;
        }
        for wanted in &case.wanted {
            // A crash brings its log, which may have several lines.
            writeln!(out, "  - wanted {}", escaped_lines(wanted).replace('\n', "\n      "))?;
        }
        for found in &case.found {
            finding(out, "  + found ", found)?;
        }
        writeln!(out, "{}", if case.found.is_empty() { "  + found nothing\n" } else { "" })?;
    }
    Ok(())
}

/// Each rule's cases and time, and the total.
pub fn totals(out: &mut dyn Write, run: &TestRun) -> Result<()> {
    let width = run.rules.iter().map(|rule| rule.id.len()).max().unwrap_or(0);
    for RuleRun { id, cases, failed, time } in &run.rules {
        let status = if *failed == 0 { "ok" } else { "FAILED" };
        let milliseconds = time.as_secs_f64() * 1e3;
        writeln!(out, "{status:<6}  {id:<width$}  {:>3} of {cases} cases  {milliseconds:>7.1} ms", cases - failed)?;
    }
    writeln!(out, "{} passed, {} failed", run.passed, run.failed())
}

pub fn survey(out: &mut dyn Write, survey: &Survey, shown: usize) -> Result<()> {
    writeln!(out, "{} tools of {} servers", survey.tools, survey.servers)?;
    for rule in &survey.rules {
        writeln!(out, "\n{}: {}", rule.id, tally(rule.found.iter()))?;
        let mut grades = BTreeMap::<_, Vec<_>>::new();
        for found in &rule.found {
            grades.entry((found.confidence, found.severity)).or_default().push(found);
        }
        for ((confidence, severity), found) in grades.into_iter().rev() {
            writeln!(out, "  confidence {confidence:<6}  severity {severity:<8}  {}", tally(found.into_iter()))?;
        }
        let shown = shown.min(rule.found.len());
        for step in 0..shown {
            finding(out, "  * ", &rule.found[step * rule.found.len() / shown])?;
        }
    }
    for (server, cause) in &survey.failures {
        writeln!(out, "FAILED on {}: the pack {}", escaped(server), escaped(cause))?;
    }
    Ok(())
}

fn tally<'a>(found: impl ExactSizeIterator<Item = &'a Found>) -> String {
    let findings = found.len();
    format!("{findings} findings in {} servers", found.map(|found| &found.server).collect::<HashSet<_>>().len())
}

fn finding(out: &mut dyn Write, lead: &str, found: &Found) -> Result<()> {
    let Found { server, subject, pointer, severity, confidence, message, excerpt } = found;
    let heading = format!("{server} > {subject} {pointer} [{severity} severity, {confidence} confidence] {message}");
    let mut quote = format!("{}«{}»{}", excerpt.before, excerpt.evidence, excerpt.after);
    quote.extend(excerpt.decoded_from.as_deref().map(|disguise| format!(" (decoded from {disguise})")));
    writeln!(out, "{lead}{}\n      {}", escaped(&heading), escaped(&quote))
}

/// One line, with control and invisible characters spelled out.
fn escaped(text: &str) -> String {
    let spell = |it: char| if matches!(it, '"' | '\'' | '\\') { it.to_string() } else { it.escape_debug().to_string() };
    text.chars().map(spell).collect()
}

/// For a toolchain's output, whose layout matters.
pub fn escaped_lines(text: &str) -> String {
    text.lines().map(escaped).collect::<Vec<_>>().join("\n")
}
