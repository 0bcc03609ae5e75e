//! `mcp-assay scan`.

mod arguments;
pub(super) mod history;

use std::ffi::OsString;
use std::mem::ManuallyDrop;

use assay_model::Report;
use assay_scan::{Scanner, Source};

pub(crate) use self::arguments::Arguments;
use self::arguments::Request;
use super::Exit;
use crate::{consent, console, progress, signals};

pub(super) fn run(arguments: Arguments) -> anyhow::Result<Exit> {
    run_and_pin(arguments, false)
}

pub(super) fn run_and_pin(mut arguments: Arguments, is_pinning: bool) -> anyhow::Result<Exit> {
    let history = std::mem::take(&mut arguments.history);
    let Request { sources, mut settings, outputs, has_consent } = arguments.validate()?;
    let history = history.open(is_pinning, &mut settings, &outputs)?;
    if settings.live || sources.iter().any(|source| source.is_live() || matches!(source, Source::Remote(_))) {
        signals::stop_servers_on_signal()?;
    }
    // The process is about to end, and freeing these would only delay that.
    let scanner = ManuallyDrop::new(Scanner::new(settings));
    let scanned = progress::show(!outputs.is_quiet(), |progress| scanner.prepare(&sources, progress)).map(|pending| {
        let launches = pending.launches();
        let has_consent = consent::obtain(&launches, has_consent, outputs.is_quiet());
        let awaiting_consent = launches.into_iter().filter(|_| !has_consent).map(consent::describe).collect();
        let report = progress::show(!outputs.is_quiet(), |progress| pending.finish(has_consent, progress));
        Report { awaiting_consent, ..report }
    });
    let mut report = ManuallyDrop::new(scanned.unwrap_or_else(|error| Report::not_started(error.to_string())));
    signals::yield_to_signal();
    Ok(history.conclude(&mut report, &scanner.manifests(), &outputs))
}

/// Whether these raw arguments, valid or not, ask for a report as JSON.
pub(crate) fn promises_json(raw: &[OsString]) -> bool {
    let own: Vec<&OsString> = raw.iter().skip(1).take_while(|argument| *argument != "--").collect();
    own.first().is_some_and(|command| {
        ["scan", "pin", "merge", "stress", "validate", "fuzz"].iter().any(|known| command == known)
    }) && (own.iter().any(|argument| argument.eq_ignore_ascii_case("--format=json"))
        || own.windows(2).any(|pair| pair[0] == "--format" && pair[1].eq_ignore_ascii_case("json")))
}

/// Keeps the promise of one JSON document after a usage error.
pub(crate) fn print_not_started(error: &anyhow::Error) {
    let report = Report::not_started(format!("{error:#}"));
    // The cause is on stderr already, and the exit code is 2 either way.
    let _ = console::print_data(|out| assay_report::json::write(&report, out));
}
