//! `mcp-assay play`.

mod questions;
mod reply;
mod tools;
mod words;

use std::collections::HashSet;
use std::io::{self, IsTerminal};

use anyhow::{Context, anyhow, bail, ensure};
use assay_probe::form::Form;
use assay_probe::{Caller, Outcome};
use assay_proxy::{Sender, tool_exchange};
use assay_report::escape::clipped;
use assay_report::terminal;
use assay_scan::{Admitted, Ruling, Scanner, Settings, Stream};
use serde_json::{Value, json};
use tokio::runtime::Runtime;

use self::questions::Choices;
use self::tools::Tool;
use super::Exit;
use crate::added_packs::PackOptions;
use crate::editor::{Editor, Input};
use crate::gates::GateOptions;
use crate::language::LanguageOption;
use crate::server::ServerOptions;
use crate::{console, progress, signals};

const LONGEST_TEXT: usize = 1_000;

const YES_HELP: &str =
    "Do not ask before calling a tool that is not read-only, or before starting a server that cannot be sandboxed";
const EPILOGUE: &str = "\
Examples:
  mcp-assay play -- node server.js
  echo 'add {\"a\": 1, \"b\": 2}' | mcp-assay play -- mcp-assay mock

Exit codes:
  0  nothing blocked
  1  a finding on a reply, or on a tool that was chosen, blocks
  2  a usage error, or a call had no reply or could not be checked";

/// Call a server's tools by hand, and see each reply with the findings on it
#[derive(clap::Args)]
#[command(after_help = EPILOGUE)]
#[command(mut_arg("yes", |it| it.help(YES_HELP)))]
pub(crate) struct Arguments {
    /// Start with this tool
    #[arg(long, value_name = "NAME")]
    tool: Option<String>,
    /// Only print the names of the tools
    #[arg(long, conflicts_with_all = ["tool", "raw"])]
    list: bool,
    /// Show each reply whole, as the server wrote it. Secrets are still masked
    #[arg(long)]
    raw: bool,
    #[command(flatten)]
    language: LanguageOption,
    #[command(flatten)]
    server: ServerOptions,
    #[command(flatten)]
    gates: GateOptions,
    #[command(flatten)]
    packs: PackOptions,
}

struct Player<'a> {
    admitted: &'a Admitted<'a>,
    runtime: &'a Runtime,
    caller: &'a mut Caller,
    stream: Stream,
    editor: Editor<Choices>,
    is_attended: bool,
    is_raw: bool,
    has_consent: bool,
    /// The tools whose findings have been shown.
    visited: HashSet<String>,
    worst: Exit,
}

pub(super) fn run(arguments: Arguments) -> anyhow::Result<Exit> {
    let Arguments { tool: first, list, raw: is_raw, language, server, gates, packs } = arguments;
    let mut settings = Settings { packs: packs.validate()?, ..gates.settings() };
    language.adopt(&settings.packs).code().clone_into(&mut settings.language);
    let server = server.validate(&mut settings)?;
    let scanner = Scanner::new(settings);
    let admitted = server.require(&scanner, false)?;
    let failed = |cause: String| {
        signals::yield_to_signal();
        anyhow!(words::waiting_failed(admitted.mask(&[&cause]).concat()))
    };
    // The worker keeps reading from the server while a person types.
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
    let opening = async {
        let mut caller = Caller::open(admitted.endpoint(), admitted.timeout()).await.map_err(|it| it.to_string())?;
        let definitions = caller.tools().await?.to_vec();
        Ok((caller, definitions))
    };
    let (mut caller, definitions) = progress::show(true, |progress| {
        progress(assay_scan::Progress::Waiting);
        runtime.block_on(opening)
    })
    .map_err(failed)?;
    let outcome = Tool::all(&definitions, &admitted).and_then(|tools| {
        if list {
            let names: String = tools.iter().map(|tool| terminal::line(&tool.shown_name)).collect();
            return console::print(&names).map(|()| Exit::Passed);
        }
        progress::show(true, |progress| admitted.preload(progress));
        let player = Player {
            admitted: &admitted,
            runtime: &runtime,
            caller: &mut caller,
            stream: admitted.stream(),
            editor: Editor::new()?,
            is_attended: io::stdin().is_terminal(),
            is_raw,
            has_consent: server.has_consent,
            visited: HashSet::new(),
            worst: Exit::Passed,
        };
        player.play(&tools, first.as_deref())
    });
    runtime.block_on(caller.close());
    runtime.shutdown_background();
    signals::yield_to_signal();
    outcome
}

/// A line's tool, and the arguments that follow its name, if any do.
fn choice<'a>(tools: &'a [Tool], typed: &str) -> anyhow::Result<(&'a Tool, Option<Value>)> {
    if let Some(tool) = tools::find(tools, typed) {
        return Ok((tool, None));
    }
    let (name, json) = typed.split_once(char::is_whitespace).with_context(words::no_such_tool)?;
    let tool = tools::find(tools, name).with_context(words::no_such_tool)?;
    // Read as any value first, since the error for a wrong type would quote it.
    let arguments: Value = serde_json::from_str(json).map_err(|error| anyhow!(words::bad_json(error)))?;
    ensure!(arguments.is_object(), words::bad_json("{…}"));
    Ok((tool, Some(arguments)))
}

impl Player<'_> {
    fn play(mut self, tools: &[Tool], first: Option<&str>) -> anyhow::Result<Exit> {
        ensure!(!tools.is_empty(), words::no_tools());
        let names = || tools.iter().map(|tool| tool.shown_name.clone()).collect::<Vec<_>>();
        match first.map(|name| tools::find(tools, name)) {
            Some(Some(tool)) => self.visit(tool, None)?,
            Some(None) => {
                bail!(words::no_such_first_tool(clipped(&names().join(", "), LONGEST_TEXT).replace('\n', " ")))
            }
            None if self.is_attended => console::notice(&tools::menu(tools)),
            None => {}
        }
        while let Input::Line(typed) = self.editor.read(&words::tool_prompt(), Some(Choices(names())))? {
            self.editor.remember(&typed)?;
            match (choice(tools, typed.trim()), typed.trim()) {
                (_, "") => {}
                (Ok((tool, arguments)), _) => self.visit(tool, arguments)?,
                (_, "list" | "help" | "?") => console::notice(&tools::menu(tools)),
                (_, "exit" | "quit") => break,
                (Err(error), _) if self.is_attended => console::error(&error.to_string()),
                (Err(error), _) => return Err(error),
            }
        }
        Ok(self.worst)
    }

    fn visit(&mut self, tool: &Tool, given: Option<Value>) -> anyhow::Result<()> {
        if self.is_attended && given.is_none() {
            console::notice(&terminal::quoted(&clipped(&tool.description, LONGEST_TEXT), console::stderr_width()));
        }
        if self.visited.insert(tool.name().to_owned()) {
            self.show(&tool.concerns(), &words::on_definition(), true)?;
        }
        let form = Form::of(&tool.definition["inputSchema"]);
        let arguments = match given {
            Some(arguments) => Some(arguments),
            None => questions::fill(&form, &mut self.editor, self.admitted, self.is_attended)?,
        };
        let Some(arguments) = arguments else { return self.print(&terminal::lines(&words::not_called())) };
        let objections = form.objections(&arguments, None).join("; ");
        if !objections.is_empty() {
            let objections = self.admitted.mask(&[&objections]).concat();
            console::notice(&terminal::line(&words::breaks_schema(clipped(&objections, LONGEST_TEXT))));
        }
        if !tool.is_read_only && !self.has_consent {
            ensure!(self.is_attended, words::needs_yes());
            if !self.editor.confirms(&words::call_it())? {
                return self.print(&terminal::lines(&words::not_called()));
            }
        }
        self.call(tool, arguments)
    }

    fn call(&mut self, tool: &Tool, arguments: Value) -> anyhow::Result<()> {
        // The call is judged too, since some rules follow data from one message to another.
        let request = self.caller.message("tools/call", json!({"name": tool.name(), "arguments": arguments}));
        let on_call = self.rule_on(&request.to_string(), Sender::Client, tool);
        self.show(&on_call, &words::on_call(), false)?;

        let answer = self.runtime.block_on(self.caller.call(tool.name(), arguments, self.admitted.timeout()));
        signals::yield_to_signal();
        self.print(&reply::render(&answer, self.admitted, self.is_raw))?;
        ensure!(answer.outcome() != Outcome::Crash, words::server_gone());
        let Some(written) = answer.written() else {
            self.worst = Exit::Unchecked;
            return Ok(());
        };
        match self.rule_on(written, Sender::Server, tool) {
            clean if clean.findings.is_empty() && clean.errors.is_empty() => {
                self.print(&terminal::lines(&words::clean_reply()))
            }
            ruling => self.show(&ruling, &words::on_reply(), true),
        }
    }

    /// As the proxy would.
    fn rule_on(&mut self, message: &str, sender: Sender, tool: &Tool) -> Ruling {
        match tool_exchange(message, sender, &tool.definition, &tool.ruling) {
            Ok(it) => self.admitted.rule_on(&mut self.stream, self.admitted.name(), it, true).unwrap_or_default(),
            Err(cause) => Ruling { errors: vec![cause], ..Ruling::default() },
        }
    }

    /// What the user typed is no fault of the server's, and so does not count against it.
    fn show(&mut self, ruling: &Ruling, heading: &str, counts: bool) -> anyhow::Result<()> {
        ruling.errors.iter().for_each(|cause| console::error(&words::unchecked(cause)));
        self.worst = self.worst.max(match ruling.errors.is_empty() {
            false => Exit::Unchecked,
            true if counts && ruling.blocks() => Exit::Failed,
            true => Exit::Passed,
        });
        if ruling.findings.is_empty() {
            return Ok(());
        }
        let findings = terminal::findings(&ruling.findings, console::stdout_width());
        self.print(&format!("\n{}{findings}\n", terminal::lines(heading)))
    }

    /// A person decides on the next call from this, so they see it also when stdout is a file.
    fn print(&self, text: &str) -> anyhow::Result<()> {
        if self.is_attended && !io::stdout().is_terminal() {
            console::notice(text);
        }
        console::print(text)
    }
}
