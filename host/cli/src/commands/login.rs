//! `mcp-assay login` and `mcp-assay logout`.

use std::time::Duration;

use anyhow::{Context, bail, ensure};
use assay_scan::oauth::{Flow, LoginRequest, LoginSummary, Registration};

use super::{Exit, Format};
use crate::{browser, console};

/// Log in to a server with OAuth, so that scans of its URL are authorized
#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The server's MCP endpoint, as you would scan it
    #[arg(required_unless_present = "list")]
    url: Option<String>,
    /// Ask for these scopes instead of those that the server names (repeatable)
    #[arg(long, value_name = "SCOPES")]
    scope: Vec<String>,
    /// Use a client that is registered already
    #[arg(long, value_name = "ID")]
    client_id: Option<String>,
    /// The variable that holds that client's secret. Needs --issuer
    #[arg(long, value_name = "NAME", requires = "client_id", group = "proof")]
    client_secret_env: Option<String>,
    /// The variable that holds that client's private key as PEM, for --client-credentials. Needs --issuer
    #[arg(long, value_name = "NAME", requires_all = ["client_id", "client_credentials"], group = "proof")]
    client_key_env: Option<String>,
    /// Use the client id metadata document at this URL, if the authorization server reads them
    #[arg(long, value_name = "URL", conflicts_with = "client_id")]
    client_metadata_url: Option<String>,
    /// Log in as the client itself, with no browser, as in CI
    #[arg(long, requires = "proof", conflicts_with_all = ["no_browser", "port"])]
    client_credentials: bool,
    /// Accept only this authorization server
    #[arg(long, value_name = "URL")]
    issuer: Option<String>,
    /// Only print the address to visit
    #[arg(long)]
    no_browser: bool,
    /// The browser comes back to http://127.0.0.1:PORT/callback [default: a free port]
    #[arg(long)]
    port: Option<u16>,
    /// How long to wait for the browser
    #[arg(long, value_name = "SECONDS", default_value_t = 300, value_parser = clap::value_parser!(u64).range(1..=86_400))]
    timeout: u64,
    /// List the stored logins
    #[arg(long, conflicts_with = "url")]
    list: bool,
    /// For --list. `json` is an array of {url, issuer, scopes, expires, renewable}
    #[arg(long, default_value = "text", ignore_case = true, conflicts_with = "url")]
    format: Format,
}

/// Forget the login to a server
#[derive(clap::Args)]
pub(crate) struct Logout {
    url: String,
}

pub(super) fn run(arguments: Arguments) -> anyhow::Result<Exit> {
    let Some(url) = arguments.url.clone() else { return list(arguments.format) };
    let request = LoginRequest {
        url,
        flow: arguments.flow()?,
        scopes: arguments.scope.iter().flat_map(|scopes| scopes.split_whitespace()).map(str::to_owned).collect(),
        issuer: arguments.issuer,
        timeout: Duration::from_secs(arguments.timeout),
    };
    let visit = |address: &str| {
        console::notice(&assay_report::terminal::lines(&format!("To log in, visit:\n{address}")));
        if !arguments.no_browser
            && let Err(error) = browser::open(address)
        {
            console::warning(&format!("no browser could be opened ({error:#}); visit the address yourself"));
        }
    };
    let login = assay_scan::logins()?.log_in(&request, &visit)?;
    console::say(&format!("Logged in to {}", describe(&login.summary())))?;
    Ok(Exit::Passed)
}

pub(super) fn log_out(Logout { url }: Logout) -> anyhow::Result<Exit> {
    ensure!(assay_scan::logins()?.remove(&url)?, "that URL has no login; `mcp-assay login --list` shows which do");
    console::say(&format!("Logged out of {url}"))?;
    Ok(Exit::Passed)
}

impl Arguments {
    fn flow(&self) -> anyhow::Result<Flow> {
        // The name is not shown, since it may be the secret itself.
        let read = |name: &String, flag: &str| {
            let secret = std::env::var(name).ok().map(|secret| secret.trim().to_owned());
            secret.filter(|secret| !secret.is_empty()).with_context(|| format!("the variable of {flag} is not set"))
        };
        if let (Some(id), Some(name)) = (self.client_id.clone(), &self.client_key_env) {
            return Ok(Flow::Assertion { id, key: read(name, "--client-key-env")? });
        }
        let secret = self.client_secret_env.as_ref().map(|name| read(name, "--client-secret-env")).transpose()?;
        let registration = match (self.client_id.clone(), secret, &self.client_metadata_url) {
            (Some(id), Some(secret), _) if self.client_credentials => {
                return Ok(Flow::ClientCredentials { id, secret });
            }
            (Some(id), secret, _) => Registration::Existing { id, secret },
            (None, _, Some(url)) if is_document(url) => Registration::Document(url.clone()),
            (None, _, Some(_)) => bail!("--client-metadata-url must start with https:// and have a path"),
            (None, _, None) => Registration::Dynamic,
        };
        Ok(Flow::Browser { registration, port: self.port.unwrap_or(0) })
    }
}

fn list(format: Format) -> anyhow::Result<Exit> {
    let (mut summaries, mut exit) = (Vec::new(), Exit::Passed);
    for login in assay_scan::logins()?.all()? {
        match login {
            Ok(login) => summaries.push(login.summary()),
            Err(error) => {
                console::error(&error.to_string());
                exit = Exit::Unchecked;
            }
        }
    }
    match format {
        Format::Json => console::print_data(|out| assay_report::json::write_value(&summaries, out))?,
        Format::Text if summaries.is_empty() => console::say("There is no login. `mcp-assay login URL` adds one.")?,
        Format::Text => console::say(&summaries.iter().map(describe).collect::<String>())?,
    }
    Ok(exit)
}

fn describe(LoginSummary { url, issuer, scopes, expires, renewable }: &LoginSummary) -> String {
    let scopes = if scopes.is_empty() { "none named".to_owned() } else { scopes.join(" ") };
    let lasts = match expires {
        Some(end) if !renewable => format!("until {end}"),
        _ => "until it is revoked".to_owned(),
    };
    // The server chose these two, and must not start a line.
    let [issuer, scopes] = [issuer, &scopes].map(|text| text.replace('\n', " "));
    format!("{url}\n  issuer  {issuer}\n  scopes  {scopes}\n  lasts   {lasts}\n")
}

/// Whether it can be a client id, as MCP has it.
fn is_document(url: &str) -> bool {
    let address = url.strip_prefix("https://").and_then(|rest| rest.split(['?', '#']).next()?.split_once('/'));
    address.is_some_and(|(_, path)| !path.is_empty())
}
