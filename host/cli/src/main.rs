//! The `mcp-assay` binary.
//!
//! Each command is one module of `commands`: it parses raw arguments, converts them to validated ones, calls a
//! library and prints. The other modules are what commands share.
//!
//! This crate holds no logic that another front end would need.

mod added_packs;
mod browser;
mod commands;
mod consent;
mod console;
mod credentials;
mod editor;
mod gates;
mod language;
mod llm;
mod messages;
mod outputs;
mod progress;
mod report_file;
mod sandbox;
mod server;
mod signals;

use std::ffi::OsString;
use std::io::{IsTerminal, stdin, stdout};
use std::process::ExitCode;

use clap::Parser;
use clap::error::{ContextKind, ErrorKind};

use crate::commands::{Command, Exit};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Tells whether an MCP server is safe to hand to an AI agent, and shows the evidence.
#[derive(Parser)]
#[command(name = "mcp-assay", bin_name = "mcp-assay", version, max_term_width = 100)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

fn main() -> ExitCode {
    let mut raw: Vec<OsString> = std::env::args_os().collect();
    if raw.len() == 1 && stdin().is_terminal() && stdout().is_terminal() {
        raw.push("interactive".into());
    }
    let outcome = match Arguments::try_parse_from(&raw) {
        Ok(arguments) => arguments.command.run(),
        Err(error) if !error.use_stderr() => error.exit(),
        Err(error) if error.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand => error.exit(),
        Err(mut error) => {
            // The tip is to put an unknown flag after `--`, where it would be run as a server's command.
            error.remove(ContextKind::Suggested);
            Err(anyhow::anyhow!("{}", error.to_string().trim_start_matches("error: ").trim_end()))
        }
    };
    let exit = outcome.unwrap_or_else(|error| {
        console::error(&format!("{error:#}"));
        if commands::scan::promises_json(&raw) {
            match raw.get(1).is_some_and(|command| command == "stress") {
                true => commands::stress::print_not_started(&error),
                false => commands::scan::print_not_started(&error),
            }
        }
        Exit::Unchecked
    });
    ExitCode::from(exit as u8)
}
