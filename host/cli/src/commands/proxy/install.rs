//! `mcp-assay proxy install` and `uninstall`.

use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, ensure};
use assay_proxy::install::{InstallError, Outcome, Plan, Wrapper};
use clap::Args;
use clap::error::ContextKind;

use crate::commands::Exit;
use crate::console;

const EPILOGUE: &str = "\
Exit codes:
  0  done, or there was nothing to do
  1  a server that --server named was left alone, or all were
  2  a usage error, or the config cannot be read or written";

/// Put the proxy in front of the servers of a client's config, which is backed up first
#[derive(clap::Args)]
#[command(after_help = EPILOGUE)]
pub(super) struct Install {
    #[command(flatten)]
    choice: Choice,
    /// The flags for each proxy, such as --audit-log FILE
    #[arg(last = true, value_name = "PROXY FLAGS")]
    flags: Vec<String>,
}

/// Take the proxy out of a client's config
#[derive(clap::Args)]
#[command(after_help = EPILOGUE)]
pub(super) struct Choice {
    /// The client's config file
    config: PathBuf,
    /// Only this server (repeatable)
    #[arg(long, value_name = "NAME")]
    server: Vec<String>,
    /// Say what would be done, and write nothing
    #[arg(long)]
    dry_run: bool,
}

pub(super) fn install(Install { choice, flags }: Install) -> anyhow::Result<Exit> {
    check(&flags).context("the proxy's flags would not work in a config")?;
    let plan = Plan::install(&choice.config, &choice.server, &Wrapper { program: own_path()?, flags });
    choice.carry_out(plan, ["wrapped", "would be wrapped", "wrapped already"])
}

pub(super) fn uninstall(choice: Choice) -> anyhow::Result<Exit> {
    let plan = Plan::uninstall(&choice.config, &choice.server, &own_path()?);
    choice.carry_out(plan, ["unwrapped", "would be unwrapped", "not wrapped"])
}

/// A package manager's link outlives an upgrade, and the file that it leads to does not.
fn own_path() -> anyhow::Result<String> {
    let real = std::env::current_exe().context("cannot find the path of mcp-assay")?;
    let folders = std::env::var_os("PATH").unwrap_or_default();
    let mut links = std::env::split_paths(&folders).filter_map(|folder| Some(folder.join(real.file_name()?)));
    let link = links.find(|link| link.is_absolute() && link.canonicalize().ok() == real.canonicalize().ok());
    link.unwrap_or(real).into_os_string().into_string().map_err(|_| anyhow!("the path of mcp-assay is not Unicode"))
}

/// A mistake would otherwise show only as a server that fails to start, in some log of the client's.
fn check(flags: &[String]) -> anyhow::Result<()> {
    ensure!(flags.iter().all(|flag| flag != "--"), "give only flags: each entry has its own command");
    let command = super::Arguments::augment_args(clap::Command::new("mcp-assay proxy")).disable_help_flag(true);
    let words = ["proxy"].into_iter().chain(flags.iter().map(String::as_str)).chain(["--", "COMMAND"]);
    let given = command.clone().try_get_matches_from(words).map_err(|mut error| {
        error.remove(ContextKind::Suggested);
        anyhow!("{}", error.to_string().trim_start_matches("error: ").split("\n\n").next().unwrap_or_default())
    })?;
    ensure!(!given.contains_id("port"), "with --port the proxy would not answer the client on stdio");
    for option in command.get_arguments() {
        let takes_path = option.get_value_names().into_iter().flatten().any(|name| name == "FILE" || name == "DIR");
        for path in given.get_raw(option.get_id().as_str()).into_iter().flatten().filter(|_| takes_path) {
            ensure!(
                Path::new(path).is_absolute() || path.to_string_lossy().starts_with(['$', '{']),
                "give --{} an absolute path: the client chooses the folder that a proxy starts in",
                option.get_long().unwrap_or_default()
            );
        }
    }
    Ok(())
}

impl Choice {
    fn carry_out(&self, plan: Result<Plan, InstallError>, [done, due, as_wanted]: [&str; 3]) -> anyhow::Result<Exit> {
        let context = || format!("cannot edit {}", self.config.display());
        let plan = plan.with_context(context)?;
        let backup = if self.dry_run { None } else { plan.carry_out().with_context(context)? };
        for (name, outcome) in &plan.outcomes {
            let said = match outcome {
                Outcome::Changed => if self.dry_run { due } else { done }.to_owned(),
                Outcome::Unchanged => as_wanted.to_owned(),
                Outcome::LeftAlone(reason) => format!("left alone: {reason}"),
            };
            console::print(&assay_report::terminal::line(&format!("{name}: {said}")))?;
        }
        if let Some(backup) = backup {
            console::say(&format!("The config as it was, with any secrets in it, is in {}", backup.display()))?;
        }
        let outcomes = || plan.outcomes.iter().map(|(_, outcome)| outcome);
        if !self.dry_run && outcomes().any(|outcome| *outcome == Outcome::Changed) {
            console::say("Restart the client for this to take effect.")?;
        }
        let left = outcomes().filter(|outcome| matches!(outcome, Outcome::LeftAlone(_))).count();
        Ok(if left == plan.outcomes.len() || left > 0 && !self.server.is_empty() { Exit::Failed } else { Exit::Passed })
    }
}
