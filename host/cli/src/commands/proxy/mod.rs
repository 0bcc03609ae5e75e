//! `mcp-assay proxy`.

mod front;
mod guardrails;
mod install;
mod notices;
mod records;
mod verify;

use std::sync::Arc;

use assay_proxy::dashboard::{Board, Dashboard};
use assay_proxy::{Guard, Sink, relay};
use assay_report::escape::clipped;
use assay_scan::{Scanner, Settings};

use self::front::FrontOptions;
use self::guardrails::GuardrailOptions;
use self::notices::Notices;
use self::records::RecordOptions;
use super::{Exit, dashboard};
use crate::added_packs::PackOptions;
use crate::gates::GateOptions;
use crate::language::LanguageOption;
use crate::llm::LlmOptions;
use crate::server::ServerOptions;
use crate::{console, signals};

/// Of the server's command or URL, which is in each line of the log.
const LONGEST_NAME: usize = 160;

const EPILOGUE: &str = "\
Examples:
  mcp-assay proxy -- npx -y @modelcontextprotocol/server-filesystem ~/notes
  mcp-assay proxy https://mcp.example/mcp --rate-limit 30/min --redact
  mcp-assay proxy --port 8080 -- node server.js
  mcp-assay proxy install ~/.cursor/mcp.json -- --dashboard

Exit codes:
  0  the client or the server ended the session
  2  a usage error, or the server was refused or failed";

/// Stand between a client and a server, and check every message with the packs
#[derive(clap::Args)]
#[group(skip)]
#[command(after_help = EPILOGUE, args_conflicts_with_subcommands = true, disable_help_subcommand = true)]
#[command(subcommand_value_name = "ACTION", subcommand_help_heading = "Actions")]
pub(crate) struct Command {
    #[command(subcommand)]
    action: Option<Action>,
    #[command(flatten)]
    arguments: Arguments,
}

#[derive(clap::Subcommand)]
enum Action {
    Install(install::Install),
    Uninstall(install::Choice),
    Verify(verify::Arguments),
}

#[derive(clap::Args)]
#[command(mut_arg("sandbox", |it| it.num_args(0..=1).default_missing_value("standard").help(SANDBOX_HELP)))]
#[command(mut_arg("timeout", |it| it.help(TIMEOUT_HELP)), mut_arg("env", |it| it.help(ENV_HELP)))]
pub(crate) struct Arguments {
    #[command(flatten)]
    server: ServerOptions,
    #[command(flatten)]
    language: LanguageOption,
    #[command(flatten)]
    front: FrontOptions,
    #[command(flatten)]
    guardrails: GuardrailOptions,
    #[command(flatten)]
    records: RecordOptions,
    #[command(flatten)]
    gates: GateOptions,
    #[command(flatten)]
    llm: LlmOptions,
    #[command(flatten)]
    packs: PackOptions,
}

const SANDBOX_HELP: &str = "Confine a launched server: `standard`, or `strict`, which also cuts the network [default: it \
    runs with all your rights]";
const TIMEOUT_HELP: &str = "How long to wait for a client that has stopped reading, and for replies after the end of \
    stdin. A call itself may take any time [default: 30]";
const ENV_HELP: &str = "Give a launched server this variable, on top of all of your own (repeatable)";

impl Arguments {
    pub(super) fn names_a_server(&self) -> bool {
        self.server.names_a_server()
    }
}

pub(super) fn run(command: Command) -> anyhow::Result<Exit> {
    match command.action {
        Some(Action::Install(arguments)) => install::install(arguments),
        Some(Action::Uninstall(arguments)) => install::uninstall(arguments),
        Some(Action::Verify(arguments)) => verify::run(arguments),
        None => serve(command.arguments, None),
    }
}

/// How the `dashboard` command shows its page.
type Announce<'a> = &'a dyn Fn(&Dashboard) -> anyhow::Result<()>;

/// With `announce`, there is a dashboard in any case, and the server is scanned for it first.
pub(super) fn serve(arguments: Arguments, announce: Option<Announce>) -> anyhow::Result<Exit> {
    let mut settings = Settings { packs: arguments.packs.validate()?, ..arguments.gates.settings() };
    settings.language = arguments.language.or(settings.packs.language()).code().to_owned();
    let server = arguments.server.unconfined_by_default().validate(&mut settings)?;
    let options = arguments.guardrails.validate(&mut settings)?;
    let front = arguments.front.validate(&mut settings)?;
    arguments.llm.validate_for_proxy(&mut settings)?;

    let notices = Arc::new(Notices::start()?);
    // Sessions borrow it until the process ends.
    let scanner = Box::leak(Box::new(Scanner::new(settings)));
    let admitted = server.require_unasked(scanner)?;
    let name = std::cell::LazyCell::new(|| clipped(&admitted.shown_origin(), LONGEST_NAME).into_owned());
    // The log is first, so that the others are told when it fails.
    let mut sinks = Vec::from_iter(arguments.records.open_log(|| &name)?);
    let board = arguments.records.dashboard_port().or(announce.map(|_| 0)).map(|port| (Board::new(&name), port));
    sinks.extend(board.iter().map(|(board, _)| board.clone() as Arc<dyn Sink>));
    sinks.push(notices.clone());
    let guard = Guard::new(admitted, options, sinks)?;

    let url = front.as_ref().map(|(listener, _)| format!("http://{}{}", listener.address(), relay::PATH));
    let page = board.map(|(board, port)| {
        url.iter().for_each(|url| board.show_address(url));
        let page = Dashboard::serve(board.clone(), guard.clone(), port, &dashboard::folder()?)?;
        match announce {
            Some(announce) => {
                let mut scanned = server.require_unasked(scanner)?;
                scanned.list();
                board.show_scan(&scanned.report());
                announce(&page)?;
            }
            None => notices.say(&format!("the dashboard is at {}", page.file().display())),
        }
        anyhow::Ok(page)
    });
    let _page = page.transpose()?;
    url.iter().try_for_each(|url| console::say(url))?;

    let served = match front {
        Some((listener, options)) => {
            let notices = notices.clone();
            relay::serve_http(guard, listener, options, move |text| notices.say(text))
        }
        None => relay::serve_stdio(guard),
    };
    signals::yield_to_signal();
    notices.flush();
    served?;
    Ok(Exit::Passed)
}
