//! `mcp-assay proxy`.

mod front;
mod guardrails;
mod notices;

use std::sync::Arc;

use assay_proxy::{Guard, Sink, relay};
use assay_scan::{Scanner, Settings};

use self::front::FrontOptions;
use self::guardrails::GuardrailOptions;
use self::notices::Notices;
use super::Exit;
use crate::added_packs::PackOptions;
use crate::gates::GateOptions;
use crate::language::LanguageOption;
use crate::llm::LlmOptions;
use crate::server::ServerOptions;
use crate::{console, signals};

const EPILOGUE: &str = "\
Examples:
  mcp-assay proxy -- npx -y @modelcontextprotocol/server-filesystem ~/notes
  mcp-assay proxy https://mcp.example/mcp --rate-limit 30/min --redact
  mcp-assay proxy --port 8080 -- node server.js

Exit codes:
  0  the client or the server ended the session
  2  a usage error, or the server was refused or failed";

/// Stand between a client and a server, and check every message with the packs
#[derive(clap::Args)]
#[command(after_help = EPILOGUE)]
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

pub(super) fn run(arguments: Arguments) -> anyhow::Result<Exit> {
    let mut settings = Settings { packs: arguments.packs.validate()?, ..arguments.gates.settings() };
    settings.language = arguments.language.or(settings.packs.language()).code().to_owned();
    let server = arguments.server.unconfined_by_default().validate(&mut settings)?;
    let options = arguments.guardrails.validate(&mut settings)?;
    let front = arguments.front.validate(&mut settings)?;
    arguments.llm.validate_for_proxy(&mut settings)?;

    let notices = Arc::new(Notices::start()?);
    let sinks: Vec<Arc<dyn Sink>> = vec![notices.clone()];
    // Sessions borrow it until the process ends.
    let scanner = Box::leak(Box::new(Scanner::new(settings)));
    let guard = Guard::new(server.require_unasked(scanner)?, options, sinks)?;

    let served = match front {
        Some((listener, options)) => {
            console::say(&format!("http://{}{}", listener.address(), relay::PATH))?;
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
