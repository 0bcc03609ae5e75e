//! `mcp-assay fuzz`.

use std::io::IsTerminal;
use std::path::PathBuf;

use assay_model::Phrase;
use assay_probe::fuzz::{self, Offer, Options, Progress};
use assay_report::terminal;
use assay_scan::{Scanner, Settings};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use serde_json::Value;

use super::Exit;
use crate::added_packs::PackOptions;
use crate::gates::GateOptions;
use crate::outputs::OutputOptions;
use crate::server::{Permission, ServerOptions};
use crate::{console, progress, signals};

const FUZZING: &str = "Fuzzing";

const EPILOGUE: &str = "\
Examples:
  mcp-assay fuzz -- node server.js
  mcp-assay fuzz http://localhost:3000/mcp --tool search --profile aggressive

Exit codes:
  0  allow or warn
  1  block
  2  a usage error, no tool was called, or the run could not be finished";

/// Call a server's tools with harmless payloads, and report the flaws that its replies prove
#[derive(clap::Args)]
#[command(after_help = EPILOGUE)]
pub(crate) struct Arguments {
    #[command(flatten)]
    server: ServerOptions,
    #[command(flatten)]
    permission: Permission,

    /// Call only these tools, read-only or not (repeatable) [default: those annotated read-only]
    #[arg(long, value_name = "NAME", help_heading = FUZZING)]
    tool: Vec<String>,
    /// Call every tool, even one that changes or deletes data
    #[arg(long, conflicts_with = "tool", help_heading = FUZZING)]
    all_tools: bool,
    /// Honest values for a tool that refuses made-up ones, such as 'read={"path":"notes.txt"}' (repeatable)
    #[arg(long, value_name = "TOOL=JSON", value_parser = honest_arguments, help_heading = FUZZING)]
    arguments: Vec<(String, Value)>,
    /// How many tools to fuzz at once, each in its own session or process
    #[arg(long, value_name = "N", default_value = "1", value_parser = clap::value_parser!(u8).range(1..=32))]
    #[arg(help_heading = FUZZING)]
    concurrency: u8,
    /// End the run at the first finding that blocks
    #[arg(long, help_heading = FUZZING)]
    stop_on_first: bool,
    /// The same seed sends the same inputs
    #[arg(long, value_name = "N", default_value = "0", help_heading = FUZZING)]
    seed: u64,
    /// Find out the server's language first, and leave out the payloads for others
    #[arg(long, help_heading = FUZZING)]
    fingerprint: bool,
    /// Where to save each finding's input, as a file for `check`
    #[arg(long, value_name = "DIR", default_value = "mcp-assay-fuzz", help_heading = FUZZING)]
    save: PathBuf,

    #[command(flatten)]
    gates: GateOptions,
    #[command(flatten)]
    output: OutputOptions,
    #[command(flatten)]
    packs: PackOptions,
}

pub(super) fn run(arguments: Arguments) -> anyhow::Result<Exit> {
    let mut settings = Settings { packs: arguments.packs.validate()?, ..arguments.gates.settings() };
    let server = arguments.server.validate(&mut settings)?;
    arguments.permission.check(&server.source)?;
    let outputs = arguments.output.validate(std::slice::from_ref(&server.source), &mut settings)?;
    let options = Options {
        tools: arguments.tool,
        all_tools: arguments.all_tools,
        arguments: arguments.arguments,
        concurrency: arguments.concurrency.into(),
        stops_on_first: arguments.stop_on_first,
        seed: arguments.seed,
        fingerprints: arguments.fingerprint,
        replays: arguments.save,
    };
    let scanner = Scanner::new(settings);
    let mut report = match server.admit(&scanner, outputs.is_quiet())? {
        Ok(admitted) => {
            progress::show(!outputs.is_quiet(), |progress| admitted.preload(progress));
            let bar = bar(outputs.is_quiet());
            fuzz::run(admitted, &options, choose, &|Progress { tools_done, tools, inputs }| {
                bar.set_length(tools as u64);
                bar.set_position(tools_done as u64);
                bar.set_message(inputs.to_string());
            })
        }
        Err(report) => *report,
    };
    signals::yield_to_signal();
    outputs.deliver(&mut report, &scanner.manifests());
    Ok(Exit::of(&report))
}

/// It is drawn only on a terminal, and clears itself when it is dropped.
fn bar(is_quiet: bool) -> ProgressBar {
    let style = ProgressStyle::with_template(
        Phrase(
            "Fuzzing [{bar:30}] {pos}/{len} tools, {msg} inputs ({elapsed})",
            "Probando [{bar:30}] {pos}/{len} herramientas, {msg} entradas ({elapsed})",
        )
        .get(),
    );
    let target = if is_quiet { ProgressDrawTarget::hidden() } else { ProgressDrawTarget::stderr() };
    ProgressBar::with_draw_target(None, target).with_style(style.expect("the template is valid").progress_chars("=> "))
}

fn choose(offers: &[Offer]) -> Vec<usize> {
    if !std::io::stdin().is_terminal() || !std::io::stderr().is_terminal() {
        return Vec::new();
    }
    console::notice(
        Phrase(
            "No tool is annotated read-only. Fuzzing calls a tool many times, and it does what it does.\n",
            "Ninguna herramienta está anotada como de solo lectura. El fuzzing llama muchas veces a una herramienta, \
             con todos sus efectos.\n",
        )
        .get(),
    );
    for (number, Offer { name, description }) in (1..).zip(offers) {
        let line: String =
            format!("{number:>3}. {name}  {description}").chars().take(console::stderr_width()).collect();
        console::notice(&terminal::lines(&line.replace('\n', " ")));
    }
    loop {
        console::notice(
            Phrase(
                "Which are safe to call? Give their numbers or `all`, or nothing to stop: ",
                "¿Cuáles es seguro llamar? Escribe sus números o `all`, o nada para salir: ",
            )
            .get(),
        );
        let Some(Ok(answer)) = std::io::stdin().lines().next() else { return Vec::new() };
        if answer.trim().eq_ignore_ascii_case("all") {
            return (0..offers.len()).collect();
        }
        let position = |word: &str| word.parse::<usize>().ok()?.checked_sub(1).filter(|it| *it < offers.len());
        let words = answer.split([' ', ',']).filter(|word| !word.is_empty());
        if let Some(chosen) = words.map(position).collect::<Option<std::collections::BTreeSet<_>>>() {
            return chosen.into_iter().collect();
        }
    }
}

fn honest_arguments(text: &str) -> Result<(String, Value), String> {
    let (tool, json) = text.split_once('=').ok_or("write TOOL=JSON")?;
    let members = serde_json::from_str(json).map_err(|error| format!("what follows `=` is no JSON object: {error}"))?;
    Ok((tool.to_owned(), Value::Object(members)))
}
