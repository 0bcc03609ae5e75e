//! The options that say how clients reach the proxy.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use assay_proxy::relay::HttpOptions;
use assay_registry::files;
use assay_registry::listen::{ListenError, Listener};
use assay_scan::Settings;

use crate::server::seconds;

const HTTP: &str = "Serving HTTP";

#[derive(clap::Args)]
pub(super) struct FrontOptions {
    /// Serve Streamable HTTP on this port instead of stdio, and print the URL. 0 takes a free one
    #[arg(long, help_heading = HTTP)]
    port: Option<u16>,
    /// The address to listen on. Any but loopback needs a token, and a gateway in front that adds TLS [default:
    /// 127.0.0.1]
    #[arg(long, value_name = "ADDRESS", requires = "port", help_heading = HTTP)]
    bind: Option<IpAddr>,
    /// Require the bearer token that is in this variable
    #[arg(long, value_name = "NAME", requires = "port", help_heading = HTTP)]
    token_env: Option<String>,
    /// Require one of the bearer tokens in this file, which has one on each line. Each is a client of its own
    #[arg(long, value_name = "FILE", requires = "port", conflicts_with = "token_env", help_heading = HTTP)]
    token_file: Option<PathBuf>,
    /// Believe the x-client-id and x-forwarded-for headers of the peer at this address (repeatable)
    #[arg(long, value_name = "ADDRESS", requires = "port", help_heading = HTTP)]
    trusted_proxy: Vec<IpAddr>,
    /// How many sessions may be open. Each has its own process or session of the server
    #[arg(long, value_name = "N", default_value = "64", requires = "port", help_heading = HTTP)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..))]
    max_sessions: u16,
    /// End a session that has had no request or stream open for this long
    #[arg(long, value_name = "SECONDS", default_value = "1800", value_parser = seconds, requires = "port")]
    #[arg(help_heading = HTTP)]
    idle_timeout: Duration,
}

impl FrontOptions {
    /// None for stdio.
    pub(super) fn validate(self, settings: &mut Settings) -> anyhow::Result<Option<(Listener, HttpOptions)>> {
        let Some(port) = self.port else { return Ok(None) };
        let text = match (self.token_env, self.token_file) {
            (Some(name), _) => {
                let token = std::env::var(&name).ok().context("the variable of --token-env is not set")?;
                // The server inherits everything else.
                settings.collect.env.insert(0, (name, String::new()));
                Some(token)
            }
            (_, Some(path)) => {
                Some(files::read_text(&path).with_context(|| format!("cannot read {}", path.display()))?)
            }
            (None, None) => None,
        };
        let lines = text.iter().flat_map(|text| text.lines()).map(str::trim);
        let tokens: Vec<&str> = lines.filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
        ensure!(text.is_none() || !tokens.is_empty(), "there is no token in what --token-env or --token-file names");
        let is_sendable = |token: &&str| token.bytes().all(|byte| byte.is_ascii_graphic());
        ensure!(tokens.iter().all(is_sendable), "a token must be one word of printable ASCII, alone on its line");

        let address = SocketAddr::new(self.bind.unwrap_or(Ipv4Addr::LOCALHOST.into()), port);
        let listener = match Listener::bind_for(address, &tokens) {
            Err(error @ ListenError::NeedsToken(_)) => bail!("{error}; give one with --token-env or --token-file"),
            other => other?,
        };
        let options = HttpOptions {
            max_sessions: self.max_sessions.into(),
            idle_timeout: self.idle_timeout,
            trusted_proxies: self.trusted_proxy,
        };
        Ok(Some((listener, options)))
    }
}
