//! The arguments of `scan`: as typed, and validated.

use anyhow::Context;
use assay_model::Shard;
use assay_scan::{CollectOptions, Settings, Source};

use crate::added_packs::PackOptions;
use crate::gates::GateOptions;
use crate::llm::LlmOptions;
use crate::outputs::{OutputOptions, Outputs};
use crate::server::{ReachOptions, SERVERS};

const EPILOGUE: &str = "\
Examples:
  mcp-assay scan
  mcp-assay scan . --live
  mcp-assay scan tools.json
  mcp-assay scan -- npx -y @modelcontextprotocol/server-everything
  mcp-assay scan https://mcp.example/mcp --header \"Authorization: Bearer $TOKEN\"

Exit codes:
  0  allow or warn
  1  block
  2  a usage error, or something could not be checked";

/// Scan servers, client configs and skills. No tool is called
#[derive(clap::Args)]
#[command(after_help = EPILOGUE)]
pub(crate) struct Arguments {
    /// A client config, a skill, a saved listing, a folder, a source file, `-` for stdin, a server's URL, a git URL,
    /// npm:NAME[@VERSION] or pypi:NAME[==VERSION] [default: every client's config and skills on this machine]
    #[arg(value_name = "TARGET")]
    targets: Vec<String>,
    /// The command that starts a stdio server, with its arguments
    #[arg(last = true, value_name = "COMMAND")]
    command: Vec<String>,

    /// Scan only the Ith of N shares of the targets. `merge` joins their JSON reports, and takes the baseline flags
    #[arg(long, value_name = "I/N", conflicts_with_all = ["save_baseline", "compare_baseline"])]
    shard: Option<Shard>,

    #[command(flatten)]
    gates: GateOptions,
    #[command(flatten)]
    pub(super) history: super::history::HistoryOptions,

    /// Also start or contact each enabled server of a client config, and scan its tools. It asks first
    #[arg(long, help_heading = SERVERS)]
    live: bool,
    /// Do not ask before --live, or before starting a server that cannot be sandboxed
    #[arg(long, short, help_heading = SERVERS)]
    yes: bool,
    /// A stdio server's command line as one argument, split as a shell would (repeatable)
    #[arg(long, value_name = "COMMAND", help_heading = SERVERS)]
    stdio: Vec<String>,
    /// How many times to list a live server, to catch definitions that change [default: 3]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100), help_heading = SERVERS)]
    repeat: Option<u32>,
    #[command(flatten)]
    reach: ReachOptions,
    /// Where the server comes from, such as its package or repository
    #[arg(long, value_name = "SOURCE", help_heading = SERVERS)]
    source: Option<String>,
    /// The transport that the server uses, such as stdio or http
    #[arg(long, value_name = "TRANSPORT", help_heading = SERVERS)]
    transport: Option<String>,
    /// The address that the server listens on, such as 0.0.0.0:8080
    #[arg(long, value_name = "ADDRESS", help_heading = SERVERS)]
    bind: Option<String>,

    #[command(flatten)]
    llm: LlmOptions,
    #[command(flatten)]
    output: OutputOptions,
    #[command(flatten)]
    packs: PackOptions,
}

pub(super) struct Request {
    pub(super) sources: Vec<Source>,
    pub(super) settings: Settings,
    pub(super) outputs: Outputs,
    pub(super) has_consent: bool,
}

impl Arguments {
    pub(super) fn validate(self) -> anyhow::Result<Request> {
        // These come first: an unquoted value falls apart into targets, which later errors would show.
        let reach = self.reach.validate()?;

        let mut sources: Vec<Source> = self.targets.iter().map(|target| Source::parse(target)).collect();
        for line in &self.stdio {
            sources.push(Source::command_line(line).context("--stdio could not be read")?);
        }
        if !self.command.is_empty() {
            sources.push(Source::Command(self.command));
        }

        let packs = self.packs.validate()?;
        let collect = CollectOptions {
            source: self.source,
            transport: self.transport,
            bind_address: self.bind,
            repeat: self.repeat.unwrap_or(packs.repeat()),
            ..reach.with_defaults_of(&packs)
        };
        let mut settings = Settings {
            live: self.live,
            shard: self.shard,
            llm: self.llm.validate()?,
            packs,
            collect,
            ..self.gates.settings()
        };
        let outputs = self.output.validate(&sources, &mut settings)?;
        Ok(Request { sources, settings, outputs, has_consent: self.yes })
    }
}
