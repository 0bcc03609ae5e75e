//! `mcp-assay dashboard`.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use assay_proxy::dashboard::{self, Dashboard};
use assay_scan::ScanError;

use super::{Exit, proxy};
use crate::{browser, console};

const EPILOGUE: &str = "\
Examples:
  mcp-assay dashboard -- node server.js    scan it, serve it to clients on a loopback port, and show their calls
  mcp-assay dashboard                      open the page of each proxy that runs with --dashboard

Exit codes:
  0  the running dashboards were listed
  2  a usage error, the server was refused, or no dashboard is running";

/// Scan a server, put the proxy in front of it, and show a live page of its calls and blocks
#[derive(clap::Args)]
#[group(skip)]
#[command(after_help = EPILOGUE, mut_arg("dashboard", |it| it.hide(true)))]
#[command(mut_arg("port", |it| it.default_value("0").help("Serve clients on this port. 0 takes a free one")))]
pub(crate) struct Arguments {
    /// Do not start a browser
    #[arg(long)]
    no_open: bool,
    #[command(flatten)]
    proxy: proxy::Arguments,
}

pub(super) fn folder() -> anyhow::Result<PathBuf> {
    Ok(assay_scan::data_folder().ok_or(ScanError::NoHome)?.join("dashboards"))
}

pub(super) fn run(Arguments { no_open, proxy }: Arguments) -> anyhow::Result<Exit> {
    // A pipe may end in a log, and has no one to look at a browser.
    let is_watched = io::stdout().is_terminal();
    let show = |file: &Path| {
        console::say(&format!("Dashboard: {}", file.display()))?;
        if is_watched && !no_open {
            browser::open(&file.to_string_lossy()).unwrap_or_else(|error| {
                console::warning(&format!("could not start a browser: {error:#}; open that file in one"))
            });
        }
        anyhow::Ok(())
    };
    if proxy.names_a_server() {
        let announce = |dashboard: &Dashboard| {
            show(dashboard.file())?;
            is_watched
                .then(|| console::say(&format!("Or open, and keep to yourself: {}", dashboard.link())))
                .transpose()?;
            Ok(())
        };
        return proxy::serve(proxy, Some(&announce));
    }
    let files = dashboard::running(&folder()?).context("cannot look for running dashboards")?;
    ensure!(!files.is_empty(), "no dashboard is running; name a server, or start a proxy with --dashboard");
    files.iter().try_for_each(|file| show(file))?;
    Ok(Exit::Passed)
}
