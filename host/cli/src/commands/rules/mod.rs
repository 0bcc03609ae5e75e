//! `mcp-assay rules`.

mod install;

use assay_report::rules;
use assay_scan::Installed;

use super::{Exit, Format};
use crate::added_packs::PackOptions;
use crate::console;
use crate::language::LanguageOption;

/// List, explain and install rules
#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// List the installed rules
    List {
        /// `json` is an array of {id, aliases, pack, kind, severity, title}
        #[arg(long, default_value = "text", ignore_case = true)]
        format: Format,
        #[command(flatten)]
        language: LanguageOption,
        #[command(flatten)]
        packs: PackOptions,
    },
    /// Show what a rule looks for, how to fix it, and an example
    Explain {
        /// A rule's id or alias, such as owasp/prompt-injection or SEC-013
        rule: String,
        #[command(flatten)]
        language: LanguageOption,
        #[command(flatten)]
        packs: PackOptions,
    },
    #[command(flatten)]
    Install(install::Command),
}

pub(super) fn run(command: Command) -> anyhow::Result<Exit> {
    match command {
        Command::List { format, language, packs } => {
            let packs = packs.validate()?;
            let (language, installed) = (language.adopt(&packs), Installed::load(&packs)?);
            let manifests = installed.manifests();
            match format {
                Format::Text => console::print(&rules::list(&manifests, language.code(), console::stdout_width()))?,
                Format::Json => console::print_data(|out| rules::write_list_json(&manifests, language.code(), out))?,
            }
        }
        Command::Explain { rule, language, packs } => {
            let packs = packs.validate()?;
            let (language, installed) = (language.adopt(&packs), Installed::load(&packs)?);
            let (manifest, rule) = installed.rule(&rule)?;
            console::print(&rules::explain(manifest, rule, language.code(), console::stdout_width()))?;
        }
        Command::Install(command) => install::run(command)?,
    }
    Ok(Exit::Passed)
}
