//! `mcp-assay check`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use assay_model::say;
use assay_probe::check::{self, Check, CheckResult, File, Patience, Results, Status};
use assay_report::junit::{self, Case, Problem};
use assay_report::{json, terminal};
use assay_scan::{Scanner, Settings};

use super::Exit;
use crate::added_packs::PackOptions;
use crate::language::LanguageOption;
use crate::report_file::ReportFile;
use crate::server::{Server, ServerOptions};
use crate::{console, signals};

const EPILOGUE: &str = "\
Examples:
  mcp-assay check --config checks.yaml
  mcp-assay check --config checks.yaml --format junit --output junit.xml -- node build/index.js

Exit codes:
  0  every check passed
  1  some failed, and none had an error
  2  a check had an error, the file is not valid, or the report could not be written";

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    #[value(alias = "human")]
    Text,
    Json,
    Junit,
}

/// Call a server's tools as a YAML file says, and check the answers. A SERVER replaces the file's
#[derive(clap::Args)]
#[command(after_help = EPILOGUE)]
#[command(mut_arg("timeout", |arg| arg.help("For checks with no `timeout` [default: 10 to connect, 300 for a call]")))]
pub(crate) struct Arguments {
    /// The file of checks
    #[arg(long, value_name = "FILE")]
    config: PathBuf,
    /// The report's format
    #[arg(long, default_value = "text", ignore_case = true)]
    format: Format,
    /// Write the report to this file instead of stdout
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    language: LanguageOption,
    #[command(flatten)]
    server: ServerOptions,
    #[command(flatten)]
    packs: PackOptions,
}

/// The results, or why there are none, with its code.
type Outcome = Result<Results, (&'static str, String)>;

pub(super) fn run(arguments: Arguments) -> anyhow::Result<Exit> {
    let unwritten = |error: anyhow::Error| Err(("report_write_error", format!("{error:#}")));
    let (output, mut outcome) = match arguments.report_file() {
        Ok(output) => (output, arguments.run_all().map_err(|error| ("configuration_error", format!("{error:#}")))),
        Err(error) => (None, unwritten(error)),
    };
    signals::yield_to_signal();
    outcome.as_ref().err().iter().for_each(|(_, message)| console::error(message));
    let mut is_delivered = output.is_none() && arguments.format == Format::Text;
    match output.map(|file| file.write(|out| arguments.render(&outcome, out))) {
        Some(Ok(())) => is_delivered = true,
        Some(Err(error)) => {
            console::error(&format!("{error:#}"));
            outcome = unwritten(error);
        }
        None => {}
    }
    match (&outcome, arguments.format) {
        (Ok(results), Format::Text) => console::say(&summary(results))?,
        (_, Format::Json | Format::Junit) if !is_delivered => {
            console::print_data(|out| arguments.render(&outcome, out))?
        }
        _ => {}
    }
    Ok(match outcome {
        Ok(results) if results.count(Status::Pass) == results.0.len() => Exit::Passed,
        Ok(results) if results.count(Status::Error) == 0 => Exit::Failed,
        _ => Exit::Unchecked,
    })
}

impl Arguments {
    fn report_file(&self) -> anyhow::Result<Option<ReportFile>> {
        let Some(path) = self.output.clone().filter(|path| path != Path::new("-")) else { return Ok(None) };
        let made = path.parent().map(std::fs::create_dir_all).transpose();
        made.with_context(|| {
            say!("cannot write a report to {}", "no se puede escribir un informe en {}", path.display())
        })?;
        let file = ReportFile::new(path)?;
        ensure!(
            !file.would_replace(&self.config),
            say!(
                "the report would replace the checks; choose another file",
                "el informe sustituiría las comprobaciones; elige otro archivo"
            )
        );
        Ok(Some(file))
    }

    fn settings(&self) -> anyhow::Result<(Settings, Option<Server>)> {
        let mut settings = self.language.settings(self.packs.clone().validate()?);
        let named = self.server.clone().validate_optional(&mut settings)?;
        Ok((settings, named))
    }

    fn run_all(&self) -> anyhow::Result<Results> {
        let in_file = || self.config.display().to_string();
        let parsed = File::read(&self.config).with_context(in_file)?;
        parsed.warnings.iter().for_each(|warning| console::warning(&format!("{}: {warning}", in_file())));

        // No server is started unless every check can be.
        let (settings, named) = self.settings()?;
        let mut planned = Vec::new();
        for check in &parsed.file.checks {
            let server = parsed.file.server_of(check, named.as_ref().map(|it| &it.source)).with_context(in_file)?;
            server.supply(&mut settings.collect.clone()).with_context(in_file)?;
            planned.push(((server, check.expected_http_status.is_some()), check));
        }

        let mut results = Results::default();
        for alike in planned.chunk_by(|(one, _), (other, _)| one == other) {
            let ((server, is_status), _) = &alike[0];
            let (mut settings, _) = self.settings()?;
            server.supply(&mut settings.collect)?;
            // A check that expects 401 must not be let in by a login that happens to be stored.
            settings.collect.logins.take_if(|_| *is_status);
            let scanner = Scanner::new(settings);
            let server = Server { source: server.source(), has_consent: self.server.has_consent() };
            let mut admitted = server.require(&scanner, false);
            let mut run_one = |check: &Check| match &mut admitted {
                Ok(admitted) => check::run(admitted, check, Patience::of(self.server.timeout())),
                Err(refusal) => CheckResult::not_started(check, format!("{refusal:#}")),
            };
            for (_, check) in alike {
                let result = run_one(check);
                signals::yield_to_signal();
                self.announce(&result)?;
                results.0.push(result);
            }
        }
        Ok(results)
    }

    fn announce(&self, result: &CheckResult) -> anyhow::Result<()> {
        match result.status {
            _ if self.format != Format::Text => {}
            Status::Error => console::notice(&line(result)),
            Status::Pass | Status::Fail => console::print(&line(result))?,
        }
        Ok(())
    }

    fn render(&self, outcome: &Outcome, mut out: impl Write) -> io::Result<()> {
        let suite = self.config.to_string_lossy();
        match (self.format, outcome) {
            (Format::Text, Ok(results)) => {
                let lines: String = results.0.iter().map(line).collect();
                writeln!(out, "{}{}", anstream::adapter::strip_str(&lines), summary(results))
            }
            (Format::Text, Err((_, message))) => {
                write!(out, "{}", anstream::adapter::strip_str(&terminal::error(message, usize::MAX)))
            }
            (Format::Json, Ok(results)) => json::write_indented(&results.document(), out),
            (Format::Json, Err((code, message))) => json::write_indented(&check::failure_document(code, message), out),
            (Format::Junit, Ok(results)) => junit::write(&suite, &results.0.iter().map(case).collect::<Vec<_>>(), out),
            (Format::Junit, Err((code, message))) => {
                let problem = Some(Problem { is_error: true, code, message });
                junit::write(&suite, &[Case { name: code, elapsed: Default::default(), problem }], out)
            }
        }
    }
}

fn line(CheckResult { name, status, message, .. }: &CheckResult) -> String {
    terminal::line(&format!("{name}: {}: {message}", status.as_str()))
}

fn summary(results: &Results) -> String {
    let [passed, failed, errored] = [Status::Pass, Status::Fail, Status::Error].map(|status| results.count(status));
    say!(
        "Summary: {passed} passed, {failed} failed, {errored} errored",
        "Resumen: {passed} con éxito, {failed} con fallo, {errored} con error"
    )
}

fn case(result: &CheckResult) -> Case<'_> {
    let problem = (result.status != Status::Pass).then(|| Problem {
        is_error: result.status == Status::Error,
        code: result.diagnostic_code.map_or("", check::Code::as_str),
        message: &result.message,
    });
    Case { name: &result.name, elapsed: result.elapsed, problem }
}
