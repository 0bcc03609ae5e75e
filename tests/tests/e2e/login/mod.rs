//! `login` against the official TypeScript SDK's authorization server. The test is the browser.

mod flows;
mod metadata;
mod refusals;

use std::io::{BufRead, BufReader, Read};
use std::path::PathBuf;
use std::process::{Child, ChildStderr, Command, Stdio};

use assay_tests::Listening;
use reqwest::Url;
use reqwest::blocking::{Client, ClientBuilder};
use serde_json::Value;
use tempfile::TempDir;

use crate::support::{Scan, mcp_assay, repository};

/// Every token and secret of the server starts so.
const SECRET: &str = "made-up-";

struct Server(Listening);

impl Server {
    fn start() -> Self {
        // Given as text, the script finds the SDK from its working folder.
        let script = include_str!("../../../servers/oauth.mjs");
        let mut node = Command::new("node");
        node.args(["--input-type=module", "--eval", script]).current_dir(repository().join("target/test-servers/node"));
        Self(Listening::start(&mut node))
    }

    fn url(&self) -> String {
        self.0.url("/mcp")
    }

    fn browser(&self) -> Client {
        let client = assay_registry::net::client_for(&self.url().parse().expect("a URL"));
        ClientBuilder::from(client).build().expect("a client")
    }

    /// Also empties the log.
    fn behave(&self, quirks: Value) {
        let request = self.browser().post(self.0.url("/test/quirks")).header("content-type", "application/json");
        request.body(quirks.to_string()).send().expect("the server answers");
    }

    fn requests(&self, path: &str) -> Vec<Value> {
        let log = self.browser().get(self.0.url("/test/log")).send().expect("the server answers");
        let log: Vec<Value> = serde_json::from_reader(log).expect("the log is JSON");
        log.into_iter().filter(|request| request["path"].as_str().is_some_and(|it| it.starts_with(path))).collect()
    }
}

struct User {
    home: TempDir,
}

impl User {
    fn new() -> Self {
        let home = tempfile::tempdir().expect("a temporary folder");
        // The first call fills the shared cache.
        mcp_assay();
        let cache = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("home/cache");
        std::os::unix::fs::symlink(cache, home.path().join("cache")).expect("a link");
        Self { home }
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = mcp_assay();
        command.env("MCP_ASSAY_HOME", self.home.path()).env("CLIENT_SECRET", "made-up-client-secret");
        command.env("BROWSER", "false").args(arguments);
        command
    }

    fn scan(&self, arguments: &[&str]) -> Scan {
        let scan = Scan::run(self.command(&["scan", "--format", "json"]).args(arguments), b"");
        scan.assert_hides(SECRET);
        scan
    }

    fn run(&self, arguments: &[&str]) -> Finished {
        Running::start(&mut self.command(arguments)).finish()
    }

    fn start_login(&self, server: &Server, flags: &[&str]) -> Running {
        Running::start(self.command(&["login", &server.url(), "--timeout", "100"]).args(flags))
    }

    fn log_in(&self, server: &Server, flags: &[&str]) -> Finished {
        let mut login = self.start_login(server, flags);
        if let Some(address) = login.address() {
            assert_eq!(address.origin().ascii_serialization(), server.0.origin);
            server.browser().get(address).send().expect("the page loads");
        }
        login.finish()
    }

    fn logins(&self) -> Value {
        serde_json::from_str(&self.run(&["login", "--list", "--format", "json"]).succeeds().printed).expect("JSON")
    }

    fn login_file(&self) -> PathBuf {
        let files = std::fs::read_dir(self.home.path().join("logins")).expect("the folder exists");
        let mut paths = files.flatten().map(|file| file.path());
        paths.find(|path| path.extension().is_some_and(|it| it == "json")).expect("a login")
    }
}

struct Running {
    child: Child,
    stderr: BufReader<ChildStderr>,
    printed: String,
}

impl Running {
    fn start(command: &mut Command) -> Self {
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().expect("the binary runs");
        Self { stderr: BufReader::new(child.stderr.take().expect("stderr is piped")), child, printed: String::new() }
    }

    /// None when the login ends without asking for a browser.
    fn address(&mut self) -> Option<Url> {
        while !self.printed.ends_with("visit:\n") {
            self.stderr.read_line(&mut self.printed).ok().filter(|bytes| *bytes > 0)?;
        }
        self.stderr.read_line(&mut self.printed).ok()?;
        Some(self.printed.lines().last()?.parse().expect("the address is a URL"))
    }

    fn finish(mut self) -> Finished {
        self.stderr.read_to_string(&mut self.printed).expect("stderr is text");
        let output = self.child.wait_with_output().expect("the binary ends");
        let printed = self.printed + &String::from_utf8_lossy(&output.stdout);
        assert!(!printed.contains(SECRET) && !printed.contains('\x1b'), "{printed}");
        Finished { code: output.status.code(), printed }
    }
}

struct Finished {
    code: Option<i32>,
    printed: String,
}

impl Finished {
    #[track_caller]
    fn succeeds(self) -> Self {
        assert_eq!(self.code, Some(0), "{}", self.printed);
        self
    }

    #[track_caller]
    fn fails_with(self, cause: &str) -> Self {
        let unwrapped = self.printed.split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(self.code == Some(2) && unwrapped.contains(cause), "expected {cause}:\n{}", self.printed);
        self
    }
}

fn as_client(issuer: &Server) -> [&str; 7] {
    let origin = &issuer.0.origin;
    ["--client-id", "ci", "--client-secret-env", "CLIENT_SECRET", "--issuer", origin, "--client-credentials"]
}
