//! `mcp-assay serve`: the scanner as an MCP server. The agent that calls it may itself be under attack.
//!
//! `tools` is what it offers, `reach` decides what a call may touch, and `results` is what goes back.

mod reach;
mod results;
mod tools;
mod turns;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Context;
use assay_scan::{Scanner, Settings};
use rmcp::ServiceExt;

use self::reach::Reach;
use self::tools::Tools;
use super::Exit;
use crate::added_packs::PackOptions;
use crate::gates::GateOptions;
use crate::language::LanguageOption;
use crate::sandbox::SandboxOptions;
use crate::signals;

/// Serve the scanner to an agent, as an MCP server on stdio
#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Let the agent scan the files under this folder (repeatable) [default: no files]
    #[arg(long, value_name = "DIR")]
    root: Vec<PathBuf>,
    /// Let the agent start a command of its own choice, in the sandbox
    #[arg(long)]
    allow_commands: bool,
    /// Let the agent reach a URL, a package or a git repository of its own choice
    #[arg(long)]
    allow_urls: bool,
    #[command(flatten)]
    language: LanguageOption,
    #[command(flatten)]
    sandbox: SandboxOptions,
    #[command(flatten)]
    gates: GateOptions,
    #[command(flatten)]
    packs: PackOptions,
}

pub(super) fn run(arguments: Arguments) -> anyhow::Result<Exit> {
    let open =
        |root: &PathBuf| root.canonicalize().with_context(|| format!("--root {} could not be opened", root.display()));
    let roots = arguments.root.iter().map(open).collect::<anyhow::Result<_>>()?;
    let sandbox = arguments.sandbox.validate()?;
    let language = arguments.language.or(arguments.packs.clone().validate()?.language());
    language.get().adopt();
    let scanner = |live| {
        let mut settings =
            Settings { packs: arguments.packs.clone().validate()?, live, ..arguments.gates.clone().settings() };
        language.code().clone_into(&mut settings.language);
        (settings.collect.timeout, settings.collect.sandbox) = (settings.packs.timeout(), sandbox.clone());
        anyhow::Ok(Scanner::new(settings))
    };
    let mut reach = Reach {
        reader: scanner(false)?,
        live: scanner(true)?,
        language: language.get(),
        roots,
        approved: Vec::new(),
        allows_commands: arguments.allow_commands,
        allows_urls: arguments.allow_urls,
    };
    reach.approve_installed()?;
    signals::stop_servers_on_signal()?;

    assay_probe::block_on(async {
        // It fails when the client leaves before it has opened a session.
        if let Ok(service) = Tools(Arc::new(reach)).serve(rmcp::transport::stdio()).await {
            let _ = service.waiting().await;
        }
    })?;
    assay_scan::stop_all_servers();
    Ok(Exit::Passed)
}
