//! Showing what a scan is about to start or contact, and asking for leave.

use std::io::{BufRead, IsTerminal};

use assay_model::{Phrase, say};
use assay_report::terminal;
use assay_scan::Launch;

use crate::console;

/// `is_given` stands for `--yes`. Off a terminal, nothing else counts.
pub(crate) fn obtain(launches: &[&Launch], is_given: bool, is_quiet: bool) -> bool {
    if launches.is_empty() || is_given && is_quiet {
        return is_given;
    }
    console::notice(&terminal::lines(&say!(
        "mcp-assay is about to start or contact:",
        "mcp-assay va a iniciar o contactar:"
    )));
    launches.iter().for_each(|launch| console::notice(&terminal::lines(&describe(launch))));
    if is_given || !std::io::stdin().is_terminal() || !std::io::stderr().is_terminal() {
        return is_given;
    }
    console::notice(Phrase("Go ahead? [y/N] ", "¿Continuar? [s/N] ").get());
    let answer = std::io::stdin().lock().lines().next().and_then(Result::ok).unwrap_or_default();
    is_yes(&answer)
}

pub(crate) fn is_yes(answer: &str) -> bool {
    ["y", "yes", "s", "si", "sí"].contains(&answer.trim().to_lowercase().as_str())
}

pub(crate) fn describe(launch: &Launch) -> String {
    let names = |names: &[String]| (!names.is_empty()).then(|| names.join(", "));
    let facts = [
        (
            if launch.is_remote { Phrase("contacts", "contacta con").get() } else { Phrase("runs", "ejecuta").get() },
            Some(launch.destination.clone()),
        ),
        (Phrase("in", "en").get(), launch.folder.clone()),
        (
            if launch.is_remote {
                Phrase("with the headers", "con las cabeceras").get()
            } else {
                Phrase("with the variables", "con las variables").get()
            },
            names(&launch.given),
        ),
        (Phrase("and the values of your", "y tus valores de").get(), names(&launch.read)),
        (Phrase("using", "usando").get(), launch.uses_login.then(|| say!("your stored login", "tu sesión guardada"))),
        (Phrase("WITHOUT THE SANDBOX:", "SIN EL ENTORNO AISLADO:").get(), launch.unconfined.clone()),
    ];
    let facts = facts.into_iter().filter_map(|(label, value)| Some(format!("      {label} {}", value?)));
    let lines = [format!("  {} ({})", launch.name, launch.origin)].into_iter().chain(facts);
    // A line break in a config must not pass for a line of ours.
    lines.map(|line| line.replace('\n', r"\n")).collect::<Vec<_>>().join("\n")
}
