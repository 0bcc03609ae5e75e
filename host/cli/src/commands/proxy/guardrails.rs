//! The options that say what the proxy stops or changes.

use std::path::PathBuf;
use std::sync::Arc;

use assay_proxy::{Options, RateLimit, Sender};
use assay_scan::{Pins, Settings};

const GUARDRAILS: &str = "Guardrails";

#[derive(Clone, Copy, clap::ValueEnum)]
enum Redact {
    Replies,
    Arguments,
    All,
}

#[derive(clap::Args)]
pub(super) struct GuardrailOptions {
    /// Check and log everything, but refuse, withhold and rewrite nothing
    #[arg(long, help_heading = GUARDRAILS)]
    monitor: bool,
    /// Allow each tool, or the one that is named, this many calls in a second (s), minute (min) or hour (h)
    /// (repeatable)
    #[arg(long, value_name = "[TOOL=]COUNT[/PERIOD]", help_heading = GUARDRAILS)]
    rate_limit: Vec<RateLimit>,
    /// Withhold the tools with this name, in which * and ? are wildcards, and refuse their calls (repeatable)
    #[arg(long, value_name = "NAME", help_heading = GUARDRAILS)]
    block_tool: Vec<String>,
    /// Refuse a call that would run this command (repeatable)
    #[arg(long, value_name = "COMMAND", help_heading = GUARDRAILS)]
    block_command: Vec<String>,
    /// Cut the hostile part out of an argument and mark the place, instead of refusing the call
    #[arg(long, help_heading = GUARDRAILS)]
    sanitize: bool,
    /// Replace secrets and personal data in these messages, or with no value in replies. Logs are always redacted
    #[arg(long, value_name = "WHERE", num_args = 0..=1, require_equals = true, default_missing_value = "replies")]
    #[arg(ignore_case = true, help_heading = GUARDRAILS)]
    redact: Option<Redact>,
    /// Accept a server whose URL is cleartext HTTP on another machine
    #[arg(long, help_heading = GUARDRAILS)]
    allow_http: bool,
    /// Refuse a call with a cleartext URL in its arguments
    #[arg(long, help_heading = GUARDRAILS)]
    require_https: bool,
    /// The file of approved definitions. One that differs is withheld [default: mcp-assay.pins.json, if it is there]
    #[arg(long, value_name = "FILE", help_heading = GUARDRAILS)]
    pins: Option<PathBuf>,
    /// Do not use mcp-assay.pins.json
    #[arg(long, conflicts_with = "pins", help_heading = GUARDRAILS)]
    no_pins: bool,
}

impl GuardrailOptions {
    /// What is for the packs goes into `settings`.
    pub(super) fn validate(self, settings: &mut Settings) -> anyhow::Result<Options> {
        let pins = match &self.pins {
            Some(path) => Some(Pins::open(path)?),
            None if self.no_pins => None,
            None => Pins::find()?,
        };
        settings.pins = pins.map(Arc::new);
        settings.deny.extend(self.require_https.then(|| "runtime/cleartext-url".to_owned()));
        if !self.block_command.is_empty() {
            let addition = ("mcp-assay/runtime".to_owned(), "blocked_commands".to_owned(), self.block_command);
            settings.packs.list_additions.push(addition);
        }
        Ok(Options {
            monitor: self.monitor,
            allows_http: self.allow_http,
            sanitizes: self.sanitize,
            redacts: match self.redact {
                None => Vec::new(),
                Some(Redact::Replies) => vec![Sender::Server],
                Some(Redact::Arguments) => vec![Sender::Client],
                Some(Redact::All) => vec![Sender::Client, Sender::Server],
            },
            rate_limits: self.rate_limit,
            blocked_tools: self.block_tool,
        })
    }
}
