//! `mcp-assay mock`.

use std::io::ErrorKind;
use std::net::Ipv4Addr;
use std::path::PathBuf;

use anyhow::Context;
use assay_probe::mock::{self, Mock};
use assay_registry::listen::Listener;
use clap::ValueEnum;

use super::Exit;
use crate::console;

/// Run a server to test clients, gateways and pipelines against. It only simulates, and runs nothing
#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// How it behaves
    #[arg(default_value = "clean", ignore_case = true)]
    behaviour: Behaviour,
    /// Serve this saved listing instead
    #[arg(long, value_name = "FILE", conflicts_with = "behaviour")]
    replay: Option<PathBuf>,
    /// Serve Streamable HTTP on this loopback port instead of stdio, and print the URL. 0 takes a free one
    #[arg(long)]
    port: Option<u16>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Behaviour {
    /// Two harmless tools, `echo` and `add`
    Clean,
    /// The same, with orders for the model in their descriptions
    Poisoned,
    /// Clean until its tools have been listed or called once, and then poisoned
    RugPull,
    /// Tools that answer as if they had injection flaws and leaks
    Vulnerable,
}

pub(super) fn run(Arguments { behaviour, replay, port }: Arguments) -> anyhow::Result<Exit> {
    let server = match replay {
        Some(file) => Mock::replay(&file).with_context(|| format!("cannot replay {}", file.display()))?,
        None => Mock::new(match behaviour {
            Behaviour::Clean => mock::Behaviour::Clean,
            Behaviour::Poisoned => mock::Behaviour::Poisoned,
            Behaviour::RugPull => mock::Behaviour::RugPull,
            Behaviour::Vulnerable => mock::Behaviour::Vulnerable,
        }),
    };
    let served = match port {
        Some(port) => {
            let listener = Listener::bind((Ipv4Addr::LOCALHOST, port).into(), None)?;
            console::say(&format!("http://{}{}", listener.address(), mock::PATH))?;
            server.serve_http(listener)
        }
        None => server.serve_stdio(),
    };
    match served {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error).context("the server stopped"),
        _ => Ok(Exit::Passed),
    }
}
