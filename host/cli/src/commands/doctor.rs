//! `mcp-assay doctor`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use assay_model::{Phrase, say};
use assay_probe::doctor::{self, Build, History, Installation};
use assay_report::checklist::{self, Checklist, Item, Status};
use assay_report::json;
use assay_scan::{AddedPacks, ScanError, Scanner};

use super::Exit;
use crate::added_packs::PackOptions;
use crate::language::LanguageOption;
use crate::report_file::ReportFile;
use crate::server::{self, ServerOptions};
use crate::{console, progress, signals};

const HISTORY: &str = "History of builds";
const EPILOGUE: &str = "\
Examples:
  mcp-assay doctor
  mcp-assay doctor http://127.0.0.1:3000/mcp --watch

Exit codes:
  0  no check failed
  1  a check failed
  2  a usage error";

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Sarif,
    Html,
    #[value(alias = "md")]
    Markdown,
}

/// Check this installation, and each step of the connection to a SERVER
#[derive(clap::Args)]
#[command(after_help = EPILOGUE)]
#[command(group = clap::ArgGroup::new("instead").conflicts_with_all(["server", "command", "watch", "fix_integrity", "output"]))]
pub(crate) struct Arguments {
    /// Instead, verify each pack's signature, and run each rule on its own flagged and quiet example. Exits with 1 on
    /// a wrong answer
    #[arg(long, group = "instead", conflicts_with = "format")]
    self_test: bool,
    /// Check again until interrupted, and show what changes
    #[arg(long)]
    watch: bool,
    /// The pause between the rounds of --watch
    #[arg(long, value_name = "SECONDS", default_value = "5", value_parser = server::seconds, requires = "watch")]
    interval: Duration,
    /// The report's format
    #[arg(long, default_value = "text", ignore_case = true)]
    format: Format,
    /// Write the report to this file instead of stdout
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Instead, list the recorded builds, as text or JSON
    #[arg(long, group = "instead", help_heading = HISTORY)]
    show_history: bool,
    /// Accept the digests of this binary and its packs, and drop damaged cache entries
    #[arg(long, conflicts_with = "watch", help_heading = HISTORY)]
    fix_integrity: bool,
    /// Instead, forget all but the newest N builds
    #[arg(long, value_name = "N", group = "instead", conflicts_with = "format", help_heading = HISTORY)]
    clean_history: Option<usize>,
    #[command(flatten)]
    language: LanguageOption,
    #[command(flatten)]
    reach: ServerOptions,
    #[command(flatten)]
    packs: PackOptions,
}

pub(super) fn run(arguments: Arguments) -> anyhow::Result<Exit> {
    // A faulty settings file chooses no language, and is reported later.
    arguments.language.adopt(&arguments.packs.clone().validate().unwrap_or_default());
    if arguments.self_test {
        let scanner = Scanner::new(arguments.language.settings(arguments.packs.validate()?));
        let test = progress::show(true, |progress| scanner.self_test(progress))?;
        console::print(&assay_report::terminal::self_test(&test, console::stdout_width()))?;
        return Ok(if test.passed() { Exit::Passed } else { Exit::Failed });
    }
    if let Some(count) = arguments.clean_history {
        console::say(&say!(
            "Builds forgotten: {}",
            "Compilaciones olvidadas: {}",
            History::of_this_user()?.keep_newest(count)?
        ))?;
        return Ok(Exit::Passed);
    }
    if arguments.show_history {
        return show_history(arguments.format).map(|()| Exit::Passed);
    }
    let output = arguments.output.clone().filter(|path| path != Path::new("-")).map(ReportFile::new).transpose()?;
    let is_stream = matches!(arguments.format, Format::Text | Format::Json);
    ensure!(
        !arguments.watch || is_stream || output.is_some(),
        say!("--watch needs --output for this format", "--watch necesita --output con este formato")
    );
    let installation = Installation {
        binary: std::env::current_exe()
            .and_then(|path| path.canonicalize())
            .context(Phrase("this program's file is gone", "el archivo de este programa ya no existe").get())?,
        version: env!("CARGO_PKG_VERSION"),
        repairs: arguments.fix_integrity,
    };
    signals::stop_servers_on_signal()?;
    let mut earlier: Option<Checklist> = None;
    loop {
        let list = arguments.examine(&installation)?;
        signals::yield_to_signal();
        let changes = earlier.map_or_else(|| list.checks.clone(), |earlier| list.changes_since(&earlier));
        if !changes.is_empty() {
            arguments.deliver(&list, &changes, output.as_ref())?;
        }
        if !arguments.watch {
            return Ok(if list.healthy { Exit::Passed } else { Exit::Failed });
        }
        earlier = Some(list);
        std::thread::sleep(arguments.interval);
    }
}

impl Arguments {
    fn examine(&self, installation: &Installation) -> anyhow::Result<Checklist> {
        // What would stop a scan on this machine is a finding here, and only a mistyped option is an error.
        let (packs, fault) = match self.packs.clone().validate() {
            Ok(packs) => (packs, None),
            Err(error) => (AddedPacks::default(), Some(error.downcast::<ScanError>()?.to_string())),
        };
        let mut settings = self.language.settings(packs);
        let server = self.reach.clone().validate_optional(&mut settings)?;
        let is_sound = fault.is_none();
        let (mut items, scanner) =
            progress::spin(true, Phrase("Checking", "Comprobando").get(), |_| installation.examine(settings, fault));
        let started = Instant::now();
        // Without the policy, nothing says that the server may be started.
        match server.map(|server| is_sound.then(|| server.require(&scanner, false))) {
            None => {}
            Some(None) => items.push(
                Status::Info.item(
                    "server/admission",
                    Phrase(
                        "not tried, since the settings are faulty",
                        "no se intentó, porque los ajustes tienen errores",
                    )
                    .get(),
                ),
            ),
            Some(Some(Err(refusal))) => items.push(
                Status::Fail.item("server/admission", format!("{refusal:#}")).advise(
                    Phrase(
                        "`mcp-assay scan` of the same server gives the whole report",
                        "`mcp-assay scan` con el mismo servidor da el informe completo",
                    )
                    .get(),
                ),
            ),
            Some(Some(Ok(mut admitted))) => {
                let item = Status::Ok.item(
                    "server/admission",
                    Phrase("the rules and the policy allow it", "las reglas y la política lo permiten").get(),
                );
                items.push(Item { elapsed_ms: started.elapsed().as_millis().try_into().ok(), ..item });
                items.extend(progress::spin(
                    true,
                    Phrase("Waiting for the server", "Esperando al servidor").get(),
                    |_| doctor::diagnose(&mut admitted),
                ));
            }
        }
        Ok(Checklist::new(items))
    }

    fn deliver(&self, list: &Checklist, changes: &[Item], output: Option<&ReportFile>) -> anyhow::Result<()> {
        output.map(|file| file.write(|out| self.render(list, out))).transpose()?;
        match output {
            None if self.format != Format::Text => return console::print_data(|out| self.render(list, out)),
            Some(_) if !self.watch => return Ok(()),
            _ => {}
        }
        if self.watch {
            console::say(&say!("\nAt {}", "\nHora: {}", jiff::Timestamp::now().strftime("%Y-%m-%d %H:%M:%S UTC")))?;
        }
        console::print(&list.terminal(changes, console::stdout_width()))
    }

    fn render(&self, list: &Checklist, mut out: impl Write) -> io::Result<()> {
        match self.format {
            Format::Text => {
                write!(out, "{}", anstream::adapter::strip_str(&list.terminal(&list.checks, console::PIPE_WIDTH)))
            }
            Format::Json => json::write_value(list, out),
            Format::Sarif => checklist::write_sarif(list, out),
            Format::Html => list.write_html(out),
            Format::Markdown => list.write_markdown(out),
        }
    }
}

fn show_history(format: Format) -> anyhow::Result<()> {
    ensure!(
        matches!(format, Format::Text | Format::Json),
        say!("--show-history gives text or json", "--show-history da text o json")
    );
    let builds = History::of_this_user()?.builds()?;
    if format == Format::Json {
        return console::print_data(|out| json::write_value(&builds, out));
    }
    let describe = |Build { version, path, digest, recorded, packs }: &Build| {
        let packs = packs.iter().map(|pack| format!("  {} {} {}", pack.digest, pack.name, pack.version));
        [format!("{recorded} {version} {path}"), say!("  {digest} the binary", "  {digest} el binario")]
            .into_iter()
            .chain(packs)
            .collect()
    };
    let lines: Vec<Vec<String>> = builds.iter().map(describe).collect();
    match lines.is_empty() {
        true => console::say(
            Phrase(
                "No build is recorded yet. `mcp-assay doctor` records this one.",
                "Aún no hay ninguna compilación registrada. `mcp-assay doctor` registra esta.",
            )
            .get(),
        ),
        false => console::say(&lines.concat().join("\n")),
    }
}
