//! The options that name one running server and say how to reach it, and the leave to start or test it.

use std::time::Duration;

use anyhow::{Context, bail, ensure};
use assay_model::{Phrase, Report, say};
use assay_registry::net;
use assay_scan::{AddedPacks, Admitted, CollectOptions, Launch, Scanner, Settings, Source};

use crate::sandbox::SandboxOptions;
use crate::{consent, credentials, progress, signals};

pub(crate) const SERVERS: &str = "Servers";

#[derive(Clone, clap::Args)]
pub(crate) struct ReachOptions {
    /// How long to wait for a live server [default: 30]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, help_heading = SERVERS)]
    timeout: Option<Duration>,
    /// Give a launched server this variable; with no value, pass on your own. A config's server gets it only where
    /// its entry refers to it (repeatable)
    #[arg(long, value_name = "NAME[=VALUE]", allow_hyphen_values = true, help_heading = SERVERS)]
    env: Vec<String>,
    /// Send this header to a server's URL (repeatable)
    #[arg(long, value_name = "'NAME: VALUE'", allow_hyphen_values = true, help_heading = SERVERS)]
    header: Vec<String>,
    #[command(flatten)]
    sandbox: SandboxOptions,
}

/// [`ReachOptions`], validated.
pub(crate) struct Reach {
    timeout: Option<Duration>,
    options: CollectOptions,
}

impl ReachOptions {
    pub(crate) fn validate(self) -> anyhow::Result<Reach> {
        let options = CollectOptions {
            env: credentials::variables(&self.env)?,
            headers: credentials::headers(&self.header)?,
            sandbox: self.sandbox.validate()?,
            ..Settings::default().collect
        };
        Ok(Reach { timeout: self.timeout, options })
    }
}

impl Reach {
    pub(crate) fn with_defaults_of(self, packs: &AddedPacks) -> CollectOptions {
        CollectOptions { timeout: self.timeout.unwrap_or(packs.timeout()), repeat: packs.repeat(), ..self.options }
    }
}

#[derive(Clone, clap::Args)]
pub(crate) struct ServerOptions {
    /// The server's URL, or its command line in quotes
    #[arg(value_name = "SERVER", conflicts_with = "command")]
    server: Option<String>,
    /// The command that starts a stdio server, with its arguments
    #[arg(last = true, value_name = "COMMAND")]
    command: Vec<String>,
    /// Do not ask before starting a server that cannot be sandboxed
    #[arg(long, short, help_heading = SERVERS)]
    yes: bool,
    #[command(flatten)]
    reach: ReachOptions,
}

/// A server that the user named.
pub(crate) struct Server {
    pub(crate) source: Source,
    pub(crate) has_consent: bool,
}

impl ServerOptions {
    pub(crate) fn has_consent(&self) -> bool {
        self.yes
    }

    pub(crate) fn names_a_server(&self) -> bool {
        self.server.is_some() || !self.command.is_empty()
    }

    pub(crate) fn unconfined_by_default(mut self) -> Self {
        self.reach.sandbox.off_by_default();
        self
    }

    /// None unless it was given.
    pub(crate) fn timeout(&self) -> Option<Duration> {
        self.reach.timeout
    }

    /// Puts how to reach the server into `settings`, whose packs must be set already.
    pub(crate) fn validate(self, settings: &mut Settings) -> anyhow::Result<Server> {
        let server = self.validate_optional(settings)?;
        server.context(
            Phrase(
                "name a server: its URL, its command line in quotes, or its command after `--`",
                "indica un servidor: su URL, su línea de comandos entre comillas o su comando después de `--`",
            )
            .get(),
        )
    }

    pub(crate) fn validate_optional(self, settings: &mut Settings) -> anyhow::Result<Option<Server>> {
        settings.collect = self.reach.validate()?.with_defaults_of(&settings.packs);
        let source = match self.server {
            // A command may have a URL among its arguments.
            Some(text) if text.split_whitespace().next().is_some_and(|word| word.contains("://")) => Source::Url(text),
            Some(line) => Source::command_line(&line).context(
                Phrase("the server's command could not be read", "no se pudo leer el comando del servidor").get(),
            )?,
            None if self.command.is_empty() => return Ok(None),
            None => Source::Command(self.command),
        };
        Ok(Some(Server { source, has_consent: self.yes }))
    }
}

impl Server {
    /// Judges the launch, and asks for consent where that is needed. The inner error is the report of a refusal.
    pub(crate) fn admit<'a>(
        &self,
        scanner: &'a Scanner,
        is_quiet: bool,
    ) -> anyhow::Result<Result<Admitted<'a>, Box<Report>>> {
        self.admit_by(scanner, is_quiet, |launches| consent::obtain(launches, self.has_consent, is_quiet))
    }

    fn admit_by<'a>(
        &self,
        scanner: &'a Scanner,
        is_quiet: bool,
        consents: impl FnOnce(&[&Launch]) -> bool,
    ) -> anyhow::Result<Result<Admitted<'a>, Box<Report>>> {
        signals::stop_servers_on_signal()?;
        // A spinner would draw over the question.
        let prepared =
            progress::show(!is_quiet, |progress| scanner.prepare(std::slice::from_ref(&self.source), progress));
        Ok(match prepared {
            Ok(pending) => {
                let has_consent = consents(&pending.launches());
                pending.admit(has_consent)
            }
            Err(error) => Err(Report::not_started(error.to_string()).into()),
        })
    }

    /// For a command whose output is no scan report.
    pub(crate) fn require<'a>(&self, scanner: &'a Scanner, is_quiet: bool) -> anyhow::Result<Admitted<'a>> {
        match self.admit(scanner, is_quiet)? {
            Ok(admitted) => Ok(admitted),
            Err(report) => bail!("{}", refusal(&report)),
        }
    }

    /// For a command whose stdin is not the user's.
    pub(crate) fn require_unasked<'a>(&self, scanner: &'a Scanner) -> anyhow::Result<Admitted<'a>> {
        self.admit_by(scanner, true, |_| self.has_consent)?.map_err(|report| anyhow::anyhow!("{}", refusal(&report)))
    }
}

/// Why a server was left alone, in the report's masked words.
fn refusal(report: &Report) -> String {
    let of_targets = report.targets.iter().flat_map(|target| {
        let blocking = target.findings.iter().filter(|finding| finding.blocks);
        let findings = blocking.map(|finding| format!("{}: {}", finding.rule, finding.message));
        target.errors.iter().chain(&target.notes).cloned().chain(findings)
    });
    let causes: Vec<String> = report.errors.iter().cloned().chain(of_targets).collect();
    match causes.is_empty() {
        true => say!(
            "the policy does not allow this server; `mcp-assay scan` says why",
            "la política no permite este servidor; `mcp-assay scan` explica por qué"
        ),
        false => causes.join("; "),
    }
}

#[derive(clap::Args)]
pub(crate) struct Permission {
    /// Confirm that you own this server, or have its owner's leave to test it. Needed for a URL that is not loopback
    #[arg(long, help_heading = SERVERS)]
    authorized: bool,
}

impl Permission {
    pub(crate) fn check(&self, source: &Source) -> anyhow::Result<()> {
        let Source::Url(url) = source else { return Ok(()) };
        // A URL that cannot be read is refused later, with its cause.
        let is_elsewhere = url.parse().is_ok_and(|url| !net::is_loopback(&url));
        ensure!(
            self.authorized || !is_elsewhere,
            say!(
                "this server is not on this machine; if you own it, or have its owner's leave to test it, add \
                 --authorized",
                "este servidor no está en este equipo; si es tuyo, o su propietario te permite probarlo, añade \
                 --authorized"
            )
        );
        Ok(())
    }
}

pub(crate) fn seconds(text: &str) -> Result<Duration, &'static str> {
    const DAY: f64 = 86_400.0;
    let seconds = text.parse().ok().filter(|seconds| *seconds > 0.0 && *seconds <= DAY);
    seconds.map(Duration::from_secs_f64).ok_or("give a number of seconds, above 0 and at most 86400")
}
