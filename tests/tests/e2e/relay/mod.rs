//! The transports of `mcp-assay proxy`.

mod faults;
mod http;
mod official;
mod stdio;

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use assay_tests::Listening;
use reqwest::Method;
use reqwest::blocking::{Client, RequestBuilder, Response};
use rustix::process::{Pid, Signal, kill_process, test_kill_process};
use serde_json::{Value, json};
use tempfile::NamedTempFile;

use crate::support::{PATIENCE, mcp_assay, repository};

const MODERN: &str = "2026-07-28";

fn script(name: &str) -> String {
    repository().join("tests/servers").join(name).display().to_string()
}

fn words(words: &[&str]) -> Vec<String> {
    words.iter().map(|word| (*word).to_owned()).collect()
}

fn wayward() -> Vec<String> {
    words(&["--", "node", &script("wayward.mjs")])
}

fn wayward_on_http() -> Listening {
    Listening::start(Command::new("node").args([&script("wayward.mjs"), "http"]))
}

fn initialize() -> Value {
    let params =
        json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
    json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": params})
}

fn act(id: u64, arguments: Value) -> Value {
    let params = json!({"name": "act", "arguments": arguments, "_meta": {"progressToken": format!("token-{id}")}});
    json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params})
}

#[track_caller]
fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < PATIENCE, "{what} never happened");
        std::thread::sleep(Duration::from_millis(20));
    }
}

fn is_running(pid: &Value) -> bool {
    test_kill_process(Pid::from_raw(pid.as_i64().expect("a process id") as i32).expect("above zero")).is_ok()
}

#[track_caller]
fn assert_error(reply: &Value, id: impl Into<Value>, cause: &str) {
    let message = reply["error"]["message"].as_str().unwrap_or_default();
    assert!(reply["id"] == id.into() && message.contains(cause), "expected an error with {cause:?}: {reply}");
}

/// The proxy on a loopback port. Dropping it ends it and its servers.
struct Front {
    child: Child,
    url: String,
    stderr: NamedTempFile,
}

impl Front {
    fn start(flags: &[&str], server: &[String]) -> Self {
        Self::run(mcp_assay().args(["proxy", "--port=0"]).args(flags).args(server))
    }

    fn run(command: &mut Command) -> Self {
        let stderr = NamedTempFile::new().expect("a temporary file");
        command.stdout(Stdio::piped()).stderr(stderr.reopen().expect("it opens"));
        let mut child = command.spawn().expect("it runs");
        let line = BufReader::new(child.stdout.take().expect("stdout is piped")).lines().next();
        let front = Self { child, url: line.and_then(Result::ok).unwrap_or_default(), stderr };
        assert!(front.url.starts_with("http://"), "{}", front.said());
        front
    }

    fn said(&self) -> String {
        std::fs::read_to_string(&self.stderr).expect("it is readable")
    }

    fn visitor(&self, headers: &[(&'static str, &str)]) -> Visitor {
        // It installs the TLS provider, without which no client can be built.
        drop(assay_registry::net::client_for(&self.url.parse().expect("a URL")));
        let client = Client::builder().no_proxy().tls_certs_only([]).timeout(PATIENCE).build().expect("a client");
        let headers = headers.iter().map(|(name, value)| (*name, (*value).to_owned())).collect();
        Visitor { client, url: self.url.clone(), headers }
    }

    /// A client of the legacy era, in a session of its own.
    fn join(&self, headers: &[(&'static str, &str)]) -> Visitor {
        let mut visitor = self.visitor(headers);
        let response = visitor.post(&initialize());
        let session = response.headers().get("mcp-session-id").cloned();
        let greeting = last(response);
        let session = session.unwrap_or_else(|| panic!("no session: {greeting}"));
        visitor.headers.push(("mcp-session-id", session.to_str().expect("it is text").to_owned()));
        assert_eq!(visitor.post(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"})).status(), 202);
        visitor
    }
}

impl Drop for Front {
    fn drop(&mut self) {
        let _ = (kill_process(Pid::from_child(&self.child), Signal::TERM), self.child.wait());
    }
}

struct Visitor {
    client: Client,
    url: String,
    headers: Vec<(&'static str, String)>,
}

impl Visitor {
    fn request(&self, method: Method) -> RequestBuilder {
        let request = self.client.request(method, &self.url).header("content-type", "application/json");
        self.headers.iter().fold(request, |request, (name, value)| request.header(*name, value))
    }

    fn post(&self, message: &Value) -> Response {
        self.request(Method::POST).body(message.to_string()).send().expect("the proxy answers")
    }

    fn call(&self, arguments: Value) -> Value {
        last(self.post(&act(1, arguments)))
    }

    /// In the modern revision, with the headers that it needs unless `headers` has them.
    fn post_modern(&self, mut message: Value, headers: &[(&'static str, &str)]) -> Response {
        message["params"]["_meta"]["io.modelcontextprotocol/protocolVersion"] = MODERN.into();
        let usual = [("mcp-protocol-version", MODERN), ("mcp-method", "tools/call"), ("mcp-name", "act")];
        let all = usual.iter().chain(headers).map(|(name, value)| (*name, *value));
        let all: std::collections::BTreeMap<_, _> = all.collect();
        let request =
            all.into_iter().fold(self.request(Method::POST), |request, (name, value)| request.header(name, value));
        request.body(message.to_string()).send().expect("the proxy answers")
    }
}

/// Of a JSON body or an event stream.
fn messages(body: impl Read) -> impl Iterator<Item = Value> {
    let lines = BufReader::new(body).lines().map_while(Result::ok);
    lines.filter_map(|line| serde_json::from_str(line.trim_start_matches("data: ")).ok())
}

fn last(response: Response) -> Value {
    messages(response).last().unwrap_or_default()
}
