//! Reaching one server, step by step, up to the first step that fails.

use std::fmt::Display;
use std::time::{Duration, Instant};

use assay_client::{Client, Endpoint, Era, Error, Session, Transport};
use assay_model::Counts;
use assay_registry::net;
use assay_report::checklist::{Item, Status};
use assay_scan::Admitted;
use futures_util::future::select_ok;
use rmcp::model::ProtocolVersion;
use tokio::net::{TcpStream, lookup_host};
use url::Url;

use crate::block_on;

/// It blocks, and cannot be called from async code. The items are masked.
pub fn diagnose(server: &mut Admitted<'_>) -> Vec<Item> {
    let mut steps = Steps { items: Vec::new(), since: Instant::now(), timeout: server.timeout() };
    match block_on(steps.connect(server.endpoint(), &mut server.collected().secrets)) {
        Ok(Some(())) => steps.list(server),
        Ok(None) => {}
        Err(error) => steps.add(Status::Fail.item("session", error)),
    }
    let details = server.mask(&steps.items.iter().map(|item| item.detail.as_str()).collect::<Vec<_>>());
    steps.items.into_iter().zip(details).map(|(item, detail)| Item { detail, ..item }).collect()
}

struct Steps {
    items: Vec<Item>,
    /// When the last step ended.
    since: Instant,
    timeout: Duration,
}

impl Steps {
    fn add(&mut self, item: Item) {
        let elapsed = std::mem::replace(&mut self.since, Instant::now()).elapsed();
        self.items.push(Item {
            id: format!("server/{}", item.id),
            elapsed_ms: elapsed.as_millis().try_into().ok(),
            ..item
        });
    }

    /// Records a failure.
    fn attempt<T>(&mut self, step: &str, outcome: Result<T, impl Display>, advice: &str) -> Option<T> {
        outcome.map_err(|error| self.add(Status::Fail.item(step, error).advise(advice))).ok()
    }

    async fn connect(&mut self, endpoint: Endpoint, secrets: &mut Vec<String>) -> Option<()> {
        let is_command = match &endpoint {
            Endpoint::Command { program, env, .. } => self.find(program, env).map(|()| true)?,
            Endpoint::Url { url, .. } => self.reach(url).await.map(|()| false)?,
        };
        let (step, advice) = match is_command {
            true => ("launch", "check that the file is executable, and that its interpreter is installed"),
            false => ("session", "check the URL and each --header"),
        };
        let mut client = self.attempt(step, Client::new(endpoint, self.timeout), advice)?;
        if is_command {
            self.add(Status::Ok.item("launch", "the process started"));
        }
        let opened = client.open().await;
        let advice = opened.as_ref().err().map_or("", |error| advice_on(error, is_command));
        let session = self.attempt("session", opened, advice);
        session.iter().for_each(|session| self.describe(&client, session));
        secrets.extend_from_slice(&client.connection.observed().session_ids);
        client.connection.close().await;
        session.map(drop)
    }

    fn find(&mut self, program: &str, env: &[(String, String)]) -> Option<()> {
        let given = env.iter().rev().find(|(name, _)| name == "PATH").map(|(_, folders)| folders.into());
        let here = std::env::current_dir().unwrap_or_default();
        let found = which::which_in(program, given.or_else(|| std::env::var_os("PATH")), here);
        let found = found.map_err(|_| format!("`{program}` was not found, or is not executable"));
        let path = self.attempt("command", found, "install it, or give its full path")?;
        self.add(Status::Ok.item("command", path.display()));
        Some(())
    }

    async fn reach(&mut self, url: &str) -> Option<()> {
        let parsed = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = self.attempt("name", parsed.ok_or("this is no HTTP URL"), "write it as https://HOST/PATH")?;
        let is_proxy =
            |name: &str| ["all", url.scheme()].iter().any(|it| name.eq_ignore_ascii_case(&format!("{it}_proxy")));
        let has_proxy = std::env::vars_os().any(|(name, value)| is_proxy(&name.to_string_lossy()) && !value.is_empty());
        if has_proxy && !net::is_loopback(&url) {
            self.add(Status::Info.item("name", "a proxy is set, so the name and the port are not tried directly"));
        } else {
            self.dial(&url).await?;
        }
        if url.scheme() == "https" {
            let advice = "check that the port speaks TLS; for a private authority, name its file in SSL_CERT_FILE";
            let shaken = self.bounded(handshake(&url)).await;
            self.attempt("tls", shaken, advice)?;
            self.add(Status::Ok.item("tls", "the certificate is trusted, and is for this name"));
        }
        Some(())
    }

    async fn dial(&mut self, url: &Url) -> Option<()> {
        let (host, port) = (url.host_str().unwrap_or_default(), url.port_or_known_default().unwrap_or_default());
        let found = self.bounded(lookup_host(format!("{host}:{port}"))).await.map(Vec::from_iter);
        let found = found.and_then(|all| if all.is_empty() { Err("it has no address".to_owned()) } else { Ok(all) });
        let addresses = self.attempt("name", found, "check the host's spelling, your DNS and any VPN")?;
        // Some resolvers rotate their answers, which is no change.
        let mut shown: Vec<_> = addresses.iter().map(|address| address.ip().to_string()).collect();
        shown.sort_unstable();
        self.add(Status::Ok.item("name", format!("{host} is {}", shown.join(", "))));

        let connected = self.bounded(select_ok(addresses.iter().map(|it| Box::pin(TcpStream::connect(it))))).await;
        self.attempt("tcp", connected, "check that the server runs, that the port is right, and any firewall")?;
        self.add(Status::Ok.item("tcp", format!("port {port} is open")));
        Some(())
    }

    async fn bounded<T>(&self, work: impl Future<Output = Result<T, impl Display>>) -> Result<T, String> {
        match tokio::time::timeout(self.timeout, work).await {
            Ok(outcome) => outcome.map_err(|error| error.to_string()),
            Err(_) => Err(format!("no answer within {} s", self.timeout.as_secs_f64())),
        }
    }

    fn describe(&mut self, client: &Client, session: &Session) {
        let opened = |transport| format!("`{}` was answered over {transport}", session.method());
        self.add(match client.connection.transport() {
            Transport::Stdio => Status::Ok.item("session", opened("stdio")),
            Transport::Http => Status::Ok.item("session", opened("Streamable HTTP")),
            Transport::Sse => Status::Warn
                .item("session", opened("HTTP+SSE"))
                .advise("move to Streamable HTTP, since this transport is deprecated"),
        });
        let is_named = session.era == Era::Modern || session.greeting.result().get("protocolVersion").is_some();
        let is_known = ProtocolVersion::KNOWN_VERSIONS.iter().any(|known| known.as_str() == session.revision);
        let advice = "answer with a published revision, since clients disconnect from one that they do not know";
        self.add(match (is_named, is_known) {
            (true, true) => Status::Ok.item("revision", &session.revision),
            (true, false) => Status::Warn.item("revision", format!("`{}` is unknown", session.revision)).advise(advice),
            (false, _) => Status::Warn.item("revision", "the server named none").advise(advice),
        });
        if !client.connection.observed().stdout_noise.is_empty() {
            let noise = Status::Warn.item("stdout", "the server prints lines that are no messages");
            self.add(noise.advise("log to stderr, since some clients fail on such lines"));
        }
    }

    fn list(&mut self, server: &mut Admitted<'_>) {
        self.since = Instant::now();
        server.list();
        let collected = server.collected();
        let Counts { tools, prompts, resources, resource_templates } = collected.counts;
        self.add(match collected.errors.is_empty() {
            true => Status::Ok.item(
                "listing",
                format!("tools: {tools}, prompts: {prompts}, resources: {resources}, templates: {resource_templates}"),
            ),
            false => Status::Fail
                .item("listing", collected.errors.join("; "))
                .advise("look at the server's own log; until this is mended, a scan is incomplete"),
        });
    }
}

/// Any response proves the handshake, so no credential and no path is sent.
async fn handshake(url: &Url) -> Result<(), String> {
    let cause = |error: reqwest::Error| net::root_cause(&error.without_url());
    let client = net::client_for(url).redirect(reqwest::redirect::Policy::none()).build().map_err(cause)?;
    match client.head(url.origin().ascii_serialization()).send().await {
        Err(error) if error.is_connect() => Err(cause(error)),
        _ => Ok(()),
    }
}

fn advice_on(error: &Error, is_command: bool) -> &'static str {
    match error {
        Error::Status { denial: Some(_), .. } => "run `mcp-assay login URL`, or give a valid token with --header",
        Error::Ended { .. } if is_command => "run the command by hand; it may need --env NAME or --allow-path DIR",
        Error::Timeout { .. } if is_command => "check that the command speaks MCP on stdio, rather than HTTP",
        _ if is_command => "run the command by hand, and check that it prints only MCP messages",
        _ => "check that the URL is the MCP endpoint, and look at the server's own log",
    }
}
