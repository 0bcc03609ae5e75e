//! The options that say what a launched server may reach.

use std::path::PathBuf;

use anyhow::Context;
use assay_scan::{Sandbox, SandboxMode};

pub(crate) const SANDBOX: &str = "Sandbox";

#[derive(Clone, Copy, clap::ValueEnum)]
enum Level {
    Standard,
    Strict,
}

#[derive(Clone, clap::Args)]
pub(crate) struct SandboxOptions {
    /// How to confine a launched server: `strict` also cuts the network, and fails if it cannot [default: standard]
    #[arg(long, value_name = "LEVEL", ignore_case = true, help_heading = SANDBOX)]
    sandbox: Option<Level>,
    /// Let a launched server read and write this folder or file (repeatable)
    #[arg(long, value_name = "DIR", help_heading = SANDBOX)]
    allow_path: Vec<PathBuf>,
    /// Launch servers with all your rights
    #[arg(long, conflicts_with = "sandbox", help_heading = SANDBOX)]
    no_sandbox: bool,
}

impl SandboxOptions {
    /// For a command that sandboxes only on request.
    pub(crate) fn off_by_default(&mut self) {
        self.no_sandbox |= self.sandbox.is_none() && self.allow_path.is_empty();
    }

    pub(crate) fn validate(self) -> anyhow::Result<Sandbox> {
        let mode = match self.sandbox {
            _ if self.no_sandbox => SandboxMode::Off,
            Some(Level::Strict) => SandboxMode::Strict,
            Some(Level::Standard) | None => SandboxMode::Standard,
        };
        let find = |path: &PathBuf| {
            path.canonicalize().with_context(|| format!("--allow-path {} could not be opened", path.display()))
        };
        let allowed = self.allow_path.iter().map(find).collect::<Result<_, _>>()?;
        Ok(Sandbox {
            mode,
            allowed,
            caches: assay_scan::cache_folder().map(|cache| cache.join("servers")),
            ..Sandbox::default()
        })
    }
}
