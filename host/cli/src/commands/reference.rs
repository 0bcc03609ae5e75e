//! `mcp-assay completions` and `mcp-assay manual`, which are made from the same definitions as `--help`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Context;
use clap::CommandFactory;

use super::Exit;
use crate::console;

/// Print a shell's completion script
#[derive(clap::Args)]
pub(crate) struct Completions {
    #[arg(ignore_case = true)]
    shell: clap_complete::Shell,
}

/// Write a manual page for each command
#[derive(clap::Args)]
pub(crate) struct Manual {
    /// Gets mcp-assay.1, mcp-assay-scan.1 and so on
    folder: PathBuf,
}

pub(super) fn completions(Completions { shell }: Completions) -> anyhow::Result<Exit> {
    // It would panic on a closed stdout.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut crate::Arguments::command(), "mcp-assay", &mut script);
    console::print_data(|out| out.write_all(&script))?;
    Ok(Exit::Passed)
}

pub(super) fn manual(Manual { folder }: Manual) -> anyhow::Result<Exit> {
    std::fs::create_dir_all(&folder)
        .and_then(|()| clap_mangen::generate_to(crate::Arguments::command(), &folder))
        .with_context(|| format!("cannot write the pages to {}", folder.display()))?;
    console::say(&format!("Wrote the manual pages to {}", folder.display()))?;
    Ok(Exit::Passed)
}
