//! `mcp-assay stress`.

mod display;
mod units;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{anyhow, ensure};
use assay_model::say;
use assay_probe::stress::{self, Call, Gates, Load, Summary};
use assay_report::json;
use assay_scan::Scanner;

use super::{Exit, Format};
use crate::added_packs::PackOptions;
use crate::language::LanguageOption;
use crate::report_file::ReportFile;
use crate::server::{Permission, ServerOptions};
use crate::{console, signals};

const LOAD: &str = "Load";
const GATES: &str = "Gates";
const OUTPUT: &str = "Output";

/// Put a server under load, and measure its throughput, errors and latency
#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// How many requests may be in flight at once
    #[arg(long, value_name = "N", default_value_t = 10, help_heading = LOAD)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=10_000))]
    users: u16,
    /// How long to send requests, in seconds or with a unit: 500ms, 30s, 5m, 1h
    #[arg(long, value_name = "TIME", default_value = "10", value_parser = units::seconds, help_heading = LOAD)]
    duration: Duration,
    /// Send this many requests a second in all, and count latency from when each was due [default: as many as the
    /// server takes]
    #[arg(long, value_name = "N", value_parser = units::rate, help_heading = LOAD)]
    rate: Option<f64>,
    /// Call this tool, instead of listing
    #[arg(long, value_name = "NAME", help_heading = LOAD)]
    tool: Option<String>,
    /// The tool's arguments [default: {}]
    #[arg(long, value_name = "JSON", requires = "tool", help_heading = LOAD)]
    arguments: Option<String>,

    /// Fail if the 95th percentile of latency is above this, in milliseconds or with a unit
    #[arg(long, value_name = "TIME", value_parser = units::milliseconds, help_heading = GATES)]
    max_p95: Option<Duration>,
    /// Likewise for the 99th
    #[arg(long, value_name = "TIME", value_parser = units::milliseconds, help_heading = GATES)]
    max_p99: Option<Duration>,
    /// Fail if more than this percentage of requests fail
    #[arg(long, value_name = "PERCENT", default_value = "1", value_parser = units::percent, help_heading = GATES)]
    max_error_rate: f64,
    /// Fail if fewer requests than this succeed each second
    #[arg(long, value_name = "N", value_parser = units::rate, help_heading = GATES)]
    min_rps: Option<f64>,

    /// The report's format
    #[arg(long, default_value = "text", ignore_case = true, help_heading = OUTPUT)]
    format: Format,
    /// Write the report to this file instead of stdout
    #[arg(long, short, value_name = "FILE", help_heading = OUTPUT)]
    output: Option<PathBuf>,
    /// Show no progress
    #[arg(long, short, help_heading = OUTPUT)]
    quiet: bool,
    #[command(flatten)]
    language: LanguageOption,

    #[command(flatten)]
    server: ServerOptions,
    #[command(flatten)]
    permission: Permission,
    #[command(flatten)]
    packs: PackOptions,
}

pub(super) fn run(arguments: Arguments) -> anyhow::Result<Exit> {
    let Arguments { users, duration, rate, tool, max_p95, max_p99, min_rps, format, quiet, .. } = arguments;
    // clap would quote them in its error, and they may hold a secret.
    let given = arguments.arguments.map(|text| text.parse()).transpose();
    let given = given.map_err(|cause: String| {
        anyhow!(say!("--arguments must be a JSON object: {cause}", "--arguments debe ser un objeto JSON: {cause}"))
    })?;
    let call = tool.map(|tool| Call { tool, arguments: given.unwrap_or_default() });
    let load = Load { users: users.into(), duration, rate, call };
    let gates = Gates { max_p95, max_p99, max_error_percent: arguments.max_error_rate, min_rps };

    let mut settings = arguments.language.settings(arguments.packs.validate()?);
    let server = arguments.server.validate(&mut settings)?;
    arguments.permission.check(&server.source)?;
    let output = arguments.output.filter(|path| path != Path::new("-")).map(ReportFile::new).transpose()?;
    if let Some(file) = &output {
        let is_used = settings.packs.paths().any(|read| file.would_replace(read));
        ensure!(
            !is_used,
            say!(
                "the test reads {}, and a report would replace it; choose another file",
                "la prueba lee {}, y un informe lo sustituiría; elige otro archivo",
                file.path().display()
            )
        );
    }

    let scanner = Scanner::new(settings);
    let summary = match server.require(&scanner, quiet) {
        Ok(mut server) => display::live(!quiet, duration, |show| stress::run(&mut server, &load, &gates, show)),
        Err(error) => Summary::not_started(format!("{error:#}")),
    };
    signals::yield_to_signal();
    deliver(&summary, format, output.as_ref())?;
    Ok(match summary {
        Summary { complete: false, .. } => Exit::Unchecked,
        Summary { passed: false, .. } => Exit::Failed,
        _ => Exit::Passed,
    })
}

fn deliver(summary: &Summary, format: Format, output: Option<&ReportFile>) -> anyhow::Result<()> {
    match (format, output) {
        (Format::Text, None) => console::print(&display::text(summary))?,
        (Format::Json, None) => console::print_data(|out| json::write_value(summary, out))?,
        (format, Some(file)) => {
            // The figures are not lost if the file cannot be written.
            console::notice(&display::text(summary));
            file.write(|out| match format {
                Format::Text => write!(out, "{}", anstream::adapter::strip_str(&display::text(summary))),
                Format::Json => json::write_value(summary, out),
            })?;
        }
    }
    summary.errors.iter().for_each(|error| console::error(error));
    Ok(())
}

/// Keeps the promise of one JSON document after a usage error.
pub(crate) fn print_not_started(error: &anyhow::Error) {
    // The cause is on stderr already, and the exit code is 2 either way.
    let _ = console::print_data(|out| json::write_value(&Summary::not_started(format!("{error:#}")), out));
}
