//! `mcp-assay doctor`.

use assay_scan::{Scanner, Settings};

use super::Exit;
use crate::added_packs::PackOptions;
use crate::{console, progress};

/// Check this installation
#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Verify each pack's signature, and run each rule on its own flagged and quiet example. Exits with 1 on a wrong
    /// answer
    #[arg(long)]
    self_test: bool,
    #[command(flatten)]
    packs: PackOptions,
}

pub(super) fn run(arguments: Arguments) -> anyhow::Result<Exit> {
    anyhow::ensure!(arguments.self_test, "nothing to check: add --self-test");
    let scanner = Scanner::new(Settings { packs: arguments.packs.validate()?, ..Settings::default() });
    let test = progress::show(true, |progress| scanner.self_test(progress))?;
    console::print(&assay_report::terminal::self_test(&test, console::stdout_width()))?;
    Ok(if test.passed() { Exit::Passed } else { Exit::Failed })
}
