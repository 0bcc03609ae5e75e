//! Showing what a scan is about to start or contact, and asking for leave.

use std::io::{BufRead, IsTerminal};

use assay_report::terminal;
use assay_scan::Launch;

use crate::console;

/// `is_given` stands for `--yes`. Off a terminal, nothing else counts.
pub(crate) fn obtain(launches: &[&Launch], is_given: bool, is_quiet: bool) -> bool {
    if launches.is_empty() || is_given && is_quiet {
        return is_given;
    }
    console::notice(&terminal::lines("mcp-assay is about to start or contact:"));
    launches.iter().for_each(|launch| console::notice(&terminal::lines(&describe(launch))));
    if is_given || !std::io::stdin().is_terminal() || !std::io::stderr().is_terminal() {
        return is_given;
    }
    console::notice("Go ahead? [y/N] ");
    let answer = std::io::stdin().lock().lines().next().and_then(Result::ok).unwrap_or_default();
    ["y", "yes", "s", "si", "sí"].contains(&answer.trim().to_lowercase().as_str())
}

pub(crate) fn describe(launch: &Launch) -> String {
    let names = |names: &[String]| (!names.is_empty()).then(|| names.join(", "));
    let facts = [
        (if launch.is_remote { "contacts" } else { "runs" }, Some(launch.destination.clone())),
        ("in", launch.folder.clone()),
        (if launch.is_remote { "with the headers" } else { "with the variables" }, names(&launch.given)),
        ("and the values of your", names(&launch.read)),
        ("using", launch.uses_login.then(|| "your stored login".to_owned())),
        ("WITHOUT THE SANDBOX:", launch.unconfined.clone()),
    ];
    let facts = facts.into_iter().filter_map(|(label, value)| Some(format!("      {label} {}", value?)));
    let lines = [format!("  {} ({})", launch.name, launch.origin)].into_iter().chain(facts);
    // A line break in a config must not pass for a line of ours.
    lines.map(|line| line.replace('\n', r"\n")).collect::<Vec<_>>().join("\n")
}
