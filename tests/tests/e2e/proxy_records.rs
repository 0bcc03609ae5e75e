//! The proxy's audit log, its dashboard, and `proxy install`.

use std::fs;
use std::io::{BufRead, BufReader, Lines, Read, Write};
use std::net::TcpStream;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use crate::mock::on_stdio;
use crate::support::{mcp_assay, repository};

const MARKUP: &str = "</td><img src=x onerror=alert(1)><script>alert(1)</script>\u{202e}";

/// Dropping it ends the process.
struct Running {
    child: Child,
    lines: Lines<BufReader<ChildStdout>>,
}

impl Running {
    fn start(command: &mut Command) -> Self {
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().expect("it runs");
        Self { lines: BufReader::new(child.stdout.take().expect("it is piped")).lines(), child }
    }

    /// A proxy in front of the mock, with its session opened.
    fn proxy(flags: &[&str], mock: &[&str]) -> Self {
        let mut proxy = Self::start(mcp_assay().arg("proxy").args(flags).args(on_stdio(mock)));
        let client = json!({"name": "test", "version": "1"});
        proxy.ask("initialize", json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}));
        proxy
    }

    fn line(&mut self) -> String {
        let line = self.lines.next().and_then(Result::ok);
        line.unwrap_or_else(|| panic!("it ended: {:?}", self.child.stderr.take().map(std::io::read_to_string)))
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        let request = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        writeln!(self.child.stdin.as_mut().expect("it is piped"), "{request}").expect("it is sent");
        serde_json::from_str(&self.line()).expect("JSON")
    }

    fn call(&mut self, tool: &str, message: &str) -> String {
        self.ask("tools/call", json!({"name": tool, "arguments": {"message": message}})).to_string()
    }

    /// The rest of the first line on stderr that has these words.
    fn said_after(&mut self, words: &str) -> String {
        let stderr = BufReader::new(self.child.stderr.as_mut().expect("it is piped"));
        let named = |line: String| Some(line.split_once(words)?.1.to_owned());
        stderr.lines().map_while(Result::ok).find_map(named).expect("stderr names it")
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = (self.child.kill(), self.child.wait());
    }
}

/// The exit code, and all that was printed.
fn run(arguments: &[&str]) -> (i32, String) {
    let output = mcp_assay().args(arguments).output().expect("it runs");
    (output.status.code().expect("it exits"), String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into())
}

#[track_caller]
fn assert_says(arguments: &[&str], code: i32, words: &str) {
    let (exit, printed) = run(arguments);
    let printed = printed.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(exit == code && printed.contains(words), "{exit}: {printed}");
}

fn text(path: &Path) -> &str {
    path.to_str().expect("it is Unicode")
}

/// The address and the token in a dashboard's file.
fn link(file: &str) -> (String, String) {
    let page = fs::read_to_string(file).expect("it is there");
    let link = page.split("url=http://").nth(1).and_then(|rest| rest.split('"').next()?.split_once("/#"));
    link.map(|(address, token)| (address.to_owned(), token.to_owned())).expect("it holds a link")
}

fn get(address: &str, path: &str, headers: &str) -> String {
    let (mut socket, mut reply) = (TcpStream::connect(address).expect("it listens"), String::new());
    write!(socket, "GET {path} HTTP/1.1\r\nConnection: close\r\n{headers}\r\n").expect("it is sent");
    socket.read_to_string(&mut reply).expect("it answers");
    reply
}

fn in_chromium(file: &str) -> Value {
    let mut node = Command::new("node");
    node.arg(repository().join("tests/readers/dashboard.cjs")).arg(file);
    let output = node.env("NODE_PATH", repository().join("target/test-readers/node/node_modules")).output();
    let output = output.expect("node runs");
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&output.stderr)))
}

#[test]
fn two_proxies_share_a_log_that_verifies_until_it_is_edited() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("audit.jsonl");
    let mut proxies = [(); 2].map(|()| Running::proxy(&["--audit-log", text(&path), "--block-tool=add"], &[]));
    for tool in ["echo", "add", "echo"] {
        proxies
            .iter_mut()
            .for_each(|proxy| assert_eq!(proxy.call(tool, "marmalade").contains("marmalade"), tool == "echo"));
    }
    drop(proxies);
    let log = fs::read_to_string(&path).unwrap();
    let entries: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let calls = entries.iter().filter(|it| it["method"] == "tools/call" && it["sender"] == "client");
    let actions: Vec<_> = calls.map(|it| &it["action"]).collect();
    assert_eq!(actions, ["passed", "passed", "refused", "refused", "passed", "passed"]);
    assert!(!log.contains("marmalade"));

    let last = entries.last().unwrap()["hash"].as_str().unwrap();
    assert_says(&["proxy", "verify", text(&path)], 0, &format!("Last hash: {last} The chain has no key"));
    fs::write(&path, log.split_inclusive('\n').take(3).collect::<String>()).unwrap();
    assert_says(&["proxy", "verify", text(&path), "--includes", last], 1, "cut short");
    fs::write(&path, log.replacen("refused", "passed", 1)).unwrap();
    let line = 1 + entries.iter().position(|it| it["action"] == "refused").unwrap();
    assert_says(&["proxy", "verify", text(&path)], 1, &format!("line {line} was changed"));
    assert_says(&["proxy", "verify", "README.md"], 2, "no entry of an audit log");
}

#[test]
fn a_log_that_cannot_be_written_closes_the_gate() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("audit.jsonl");
    let mut proxy = Running::proxy(&["--audit-log", text(&path)], &[]);
    assert!(proxy.call("echo", "marmalade").contains("marmalade"));
    folder.close().unwrap();
    let reply = proxy.call("echo", "marmalade");
    assert!(!reply.contains("marmalade") && reply.contains("host/unchecked"), "{reply}");
    proxy.said_after("the audit log cannot be written");
    assert_says(&["proxy", "--audit-log", text(&path), "--", "true"], 2, "as the audit log");
}

#[test]
fn a_kept_log_verifies_and_is_continued() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let kept = fs::read_to_string(repository().join("fixtures/kept/0.3.0/audit.jsonl")).unwrap();
    fs::write(&file, &kept).unwrap();
    drop(Running::proxy(&["--audit-log", text(file.path())], &[]));
    let (hash, count) =
        ("sha256:35491dcf095e5795896e6ff546e5adf09cefc629348625a996faa35f75821bf5", kept.lines().count());
    let arguments = ["proxy", "verify", text(file.path()), "--includes", hash];
    assert_says(&arguments, 0, &format!("Entries: {} ", count + 2));
    assert_says(&arguments, 0, &format!("Up to entry {count},"));
}

#[test]
fn only_the_holder_of_the_dashboards_file_gets_its_data() {
    let mut proxy = Running::proxy(&["--dashboard"], &[]);
    let file = proxy.said_after("the dashboard is at ");
    let (address, token) = link(&file);
    assert!(address.starts_with("127.0.0.1:") && token.len() == 64 && !file.contains(&token));
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o600);
    let (code, listed) = run(&["dashboard"]);
    assert!(code == 0 && listed.contains(&file) && !listed.contains(&token), "{listed}");

    let (host, bearer) = (format!("Host: {address}\r\n"), format!("Authorization: Bearer {token}\r\n"));
    for (headers, status) in [
        (format!("{host}{bearer}"), "200"),
        (host.clone(), "401"),
        (format!("{host}Authorization: Bearer {}\r\n", &token[1..]), "401"),
        (format!("Host: rebound.example\r\n{bearer}"), "403"),
        (format!("{host}{bearer}Origin: http://127.0.0.1:1\r\n"), "403"),
    ] {
        let reply = get(&address, "/state", &headers);
        assert_eq!((&reply[9..12], reply.contains("initialize")), (status, status == "200"), "{headers}");
    }
    let page = get(&address, "/", &host);
    assert!(page.contains("default-src 'none'") && !page.contains(&token) && !page.contains("set-cookie"));

    // A browser that asks and never reads.
    let mut stalled = TcpStream::connect(&address).unwrap();
    stalled.write_all(format!("GET /dashboard.js HTTP/1.1\r\n{host}\r\n").repeat(1000).as_bytes()).unwrap();
    assert!(proxy.call("echo", "marmalade").contains("marmalade"));

    proxy.child.kill().unwrap();
    let mut rest = String::new();
    proxy.child.stderr.take().unwrap().read_to_string(&mut rest).unwrap();
    drop(proxy);
    assert!(!rest.contains(&token) && !run(&["dashboard"]).1.contains(&file) && !Path::new(&file).exists());
}

#[test]
fn in_chromium_the_dashboard_shows_the_scan_and_the_traffic_and_hostile_text_stays_text() {
    let listing = tempfile::NamedTempFile::with_suffix("<img src=x>.json").unwrap();
    let tool = |name: &str, description: &str| json!({"name": name, "description": description, "inputSchema": {"type": "object"}});
    let tools = [tool("echo", "Repeats a message."), tool(MARKUP, &format!("{MARKUP} {}", assay_tests::POISON))];
    fs::write(&listing, json!({"tools": tools}).to_string()).unwrap();
    let mut dashboard =
        Running::start(mcp_assay().arg("dashboard").args(on_stdio(&["--replay", text(listing.path())])));
    let file = dashboard.line().strip_prefix("Dashboard: ").unwrap().to_owned();
    let url = dashboard.line();

    // The official client, which keeps its session open.
    let script = "import {Client} from '@modelcontextprotocol/sdk/client/index.js';
        import {StreamableHTTPClientTransport} from '@modelcontextprotocol/sdk/client/streamableHttp.js';
        const client = new Client({name: 'test', version: '1'});
        await client.connect(new StreamableHTTPClientTransport(new URL(process.argv[1])));
        for (const name of ['echo', 'echo', process.argv[2]]) await client.callTool({name}).catch(() => {});
        console.log('done');";
    let mut node = Command::new("node");
    node.current_dir(repository().join("target/test-servers/node"));
    let mut client = Running::start(node.args(["--input-type=module", "-e", script, &url, MARKUP]));
    assert_eq!(client.line(), "done");

    let (seen, address) = (in_chromium(&file), format!("http://{}/", link(&file).0));
    let words =
        |value: &Value| value.as_array().unwrap().iter().map(|it| it.as_str().unwrap().to_owned()).collect::<Vec<_>>();
    assert_eq!([&seen["complaints"], &seen["cookies"], &seen["url"]], [&json!([]), &json!([]), &json!(address)]);
    assert!(words(&seen["requests"]).iter().all(|request| request.starts_with(&address)));
    assert_eq!([&seen["#verdict strong"][0], &seen["#tiles b"][0], &seen["#tiles b"][1]], ["block", "3", "2"]);
    assert!(words(&seen["#clients tr"])[0].starts_with("active") && seen["marks"][0] != 0 && seen["marks"][1] != 0);
    let shown = MARKUP.replace('\u{202e}', "<U+202E>");
    for part in ["#stopped details", "#scanned summary"] {
        assert!(words(&seen[part]).iter().any(|entry| entry.contains(&shown)), "{}", seen[part]);
    }
    assert!(
        words(&seen["#stopped details"]).iter().all(|entry| entry.contains("poisoning/") && entry.contains("Fix: "))
    );

    let page = &seen["page"];
    assert!(!page["text"].as_str().unwrap().contains('\u{202e}') && words(&seen[".cp"]).contains(&"<U+202E>".into()));
    assert!(words(&page["elements"]).iter().all(|name| name != "img" && name != "script"));
    assert!(words(&page["attributes"]).iter().all(|name| !name.starts_with("on") && name != "src"));
    assert_eq!([&page["overflows"], &seen["parsesMarkup"]], [false; 2]);
    assert!(!seen["stranger"]["text"].as_str().unwrap().contains("echo"));
}

#[test]
fn a_wrapped_entry_starts_through_the_official_client_and_is_guarded() {
    let folder = tempfile::tempdir().unwrap();
    let (config, log) = (folder.path().join("mcp.json"), folder.path().join("audit.jsonl"));
    let remote = crate::mock::OnHttp::start(&[]);
    let wiki = json!({"url": "https://wiki.example/mcp", "headers": {"X-Key": "made-up"}});
    let local = json!({"command": on_stdio(&[])[1], "args": ["mock"]});
    let servers = json!({"local": local, "remote": {"type": "http", "url": remote.url}, "wiki": wiki});
    let original = format!("{:#}\n", json!({"mcpServers": servers}));
    fs::write(&config, &original).unwrap();

    let install = ["proxy", "install", text(&config)];
    for (rest, code, words) in [
        (&["--dry-run"][..], 0, "local: would be wrapped"),
        (&["--server=wiki"], 1, "wiki: left alone"),
        (&["--server=wik"], 2, "it has `local`, `remote`, `wiki`"),
        (&["--", "--monitr"], 2, "--monitr"),
        (&["--", "--port=1"], 2, "stdio"),
        (&["--", "--audit-log", "audit.jsonl"], 2, "absolute path"),
    ] {
        assert_says(&[&install, rest].concat(), code, words);
        assert_eq!(
            (fs::read_to_string(&config).unwrap(), fs::read_dir(&folder).unwrap().count()),
            (original.clone(), 1)
        );
    }
    assert_says(&[&install[..], &["--", "--block-tool=add", "--audit-log", text(&log)]].concat(), 0, "remote: wrapped");

    let wrapped: Value = serde_json::from_slice(&fs::read(&config).unwrap()).unwrap();
    for entry in ["local", "remote"].map(|name| &wrapped["mcpServers"][name]) {
        let words = [&entry["command"]].into_iter().chain(entry["args"].as_array().unwrap()).filter_map(Value::as_str);
        // The client passes on few variables, and the test's state folder is not among them.
        let home = format!("MCP_ASSAY_HOME={}/home", env!("CARGO_TARGET_TMPDIR"));
        let mut node = Command::new("node");
        node.arg(repository().join("target/test-servers/node/count.mjs")).args(["stdio", "env", &home]);
        let output = node.args(words).output().unwrap();
        let counts: Value = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
        assert_eq!(counts, json!({"tools": 1, "prompts": 1, "resources": 1, "resource_templates": 0}));
    }
    assert_says(&["proxy", "verify", text(&log)], 0, "intact");
    assert_says(&["proxy", "uninstall", text(&config)], 0, "remote: unwrapped wiki: not wrapped");
    assert_eq!(fs::read_to_string(&config).unwrap(), original);
}
