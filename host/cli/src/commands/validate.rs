//! `mcp-assay validate`.

use assay_scan::{Progress, Scanner, Settings};

use super::Exit;
use super::scan::history::HistoryOptions;
use crate::added_packs::PackOptions;
use crate::gates::GateOptions;
use crate::llm::LlmOptions;
use crate::outputs::OutputOptions;
use crate::server::{SERVERS, ServerOptions};
use crate::{progress, signals};

const EPILOGUE: &str = "\
Examples:
  mcp-assay validate -- node server.js
  mcp-assay validate http://localhost:3000/mcp --deny protocol

Exit codes:
  0  allow or warn
  1  block
  2  a usage error, or something could not be checked";

/// Scan a running server, and check how it keeps to the protocol. No tool is called
#[derive(clap::Args)]
#[command(after_help = EPILOGUE)]
pub(crate) struct Arguments {
    #[command(flatten)]
    server: ServerOptions,
    /// The address that the server listens on, such as 0.0.0.0:8080
    #[arg(long, value_name = "ADDRESS", help_heading = SERVERS)]
    bind: Option<String>,
    #[command(flatten)]
    gates: GateOptions,
    #[command(flatten)]
    history: HistoryOptions,
    #[command(flatten)]
    llm: LlmOptions,
    #[command(flatten)]
    output: OutputOptions,
    #[command(flatten)]
    packs: PackOptions,
}

pub(super) fn run(arguments: Arguments) -> anyhow::Result<Exit> {
    let mut settings = Settings { packs: arguments.packs.validate()?, ..arguments.gates.settings() };
    settings.llm = arguments.llm.validate()?;
    let server = arguments.server.validate(&mut settings)?;
    settings.collect.bind_address = arguments.bind;
    let outputs = arguments.output.validate(std::slice::from_ref(&server.source), &mut settings)?;
    let history = arguments.history.open(false, &mut settings, &outputs)?;

    let scanner = Scanner::new(settings);
    let mut report = match server.admit(&scanner, outputs.is_quiet())? {
        Ok(mut admitted) => progress::show(!outputs.is_quiet(), |progress| {
            admitted.preload(progress);
            progress(Progress::Waiting);
            assay_probe::validate::run(&mut admitted);
            admitted.report()
        }),
        Err(refusal) => *refusal,
    };
    signals::yield_to_signal();
    Ok(history.conclude(&mut report, &scanner.manifests(), &outputs))
}
