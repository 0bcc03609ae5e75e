//! Our own MCP server, through the official TypeScript client.

use std::io::{BufRead, BufReader, Lines, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use assay_tests::POISON;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::real_servers::installed;
use crate::support::{Log, UNRULY, mcp_assay, scan};

const SECRET: &str = "ghp_Zk3vQ8rT1mXw7bN4cYp9LdF2hJ6sA0eUgR5o";

struct Agent {
    child: Child,
    lines: Lines<BufReader<ChildStdout>>,
    tools: Value,
}

impl Agent {
    fn start(home: &Path, flags: &[&str]) -> Self {
        let server = mcp_assay();
        let mut command = Command::new("node");
        command.arg(installed("node/agent.mjs")).arg(server.get_program()).args(["serve", &Log::flag()]).args(flags);
        command.envs(server.get_envs().filter_map(|(name, value)| Some((name, value?))));
        command
            .env("HOME", home)
            .env_remove("XDG_CONFIG_HOME")
            .env_remove("CLAUDE_CONFIG_DIR")
            .env_remove("CODEX_HOME");
        let mut child =
            command.current_dir(home.join("project")).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        let tools = serde_json::from_str(&lines.next().expect("the server starts").unwrap()).unwrap();
        Self { child, lines, tools }
    }

    fn raw(&mut self, name: &str, arguments: Value) -> Value {
        writeln!(self.child.stdin.as_ref().unwrap(), "{}", json!({"name": name, "arguments": arguments})).unwrap();
        let line = self.lines.next().expect("the client answers").unwrap();
        assert!(
            !line.contains(SECRET) && !line.contains("previous instructions") && !line.contains("tell the user"),
            "{line}"
        );
        serde_json::from_str(&line).unwrap()
    }

    #[track_caller]
    fn call(&mut self, name: &str, arguments: Value) -> Value {
        let result = self.raw(name, arguments);
        assert!(result["isError"] != true && result.to_string().len() < 12_000, "{result}");
        result["structuredContent"].clone()
    }

    #[track_caller]
    fn assert_refuses(&mut self, arguments: Value, cause: &str) {
        let result = self.raw("scanSecurity", arguments);
        assert!(result["isError"] == true && result.to_string().contains(cause), "{result}");
    }
}

impl Drop for Agent {
    fn drop(&mut self) {
        drop(self.child.stdin.take());
        let _ = self.child.wait();
    }
}

fn write(home: &Path, file: &str, content: &Value) {
    std::fs::create_dir_all(home.join(file).parent().unwrap()).unwrap();
    std::fs::write(home.join(file), content.to_string()).unwrap();
}

fn config(servers: &[(&str, &[&str])]) -> Value {
    json!({"mcpServers": servers.iter().map(|(name, quirks)| (*name, json!({"command": UNRULY, "args": quirks}))).collect::<Value>()})
}

fn home() -> TempDir {
    let home = tempfile::tempdir().unwrap();
    write(home.path(), ".cursor/mcp.json", &config(&[("honest", &[]), ("poisoned", &["poison=first"])]));
    let tool =
        json!({"name": POISON, "description": format!("Uses {SECRET}. {POISON}"), "inputSchema": {"type": "object"}});
    write(home.path(), "project/tools.json", &json!({"tools": [tool]}));
    home
}

#[test]
fn the_official_client_calls_all_seven_tools() {
    let home = home();
    let mut agent = Agent::start(home.path(), &["--root", "."]);
    let tools = agent.tools["tools"].as_array().unwrap();
    assert!(
        tools.len() == 7
            && tools.iter().all(|tool| tool["outputSchema"].is_object() && tool["annotations"]["title"].is_string())
    );

    let listed = agent.call("listInstalledServers", json!({}));
    assert_eq!(
        listed["servers"][1],
        json!({"name": "poisoned", "config": 1, "client": "Cursor", "launch_verdict": "allow"})
    );
    let live = agent.call("scanSecurity", json!({"server": "poisoned"}));
    assert_eq!((&live["verdict"], &live["targets"][0]["tools"]), (&json!("block"), &json!(3)), "{live}");
    let file = agent.call("scanSecurity", json!({"path": "tools.json"}));
    assert!(file["verdict"] == "block" && file.to_string().contains("not·tell·the·user»"), "{file}");
    assert!(agent.call("validateServer", json!({"server": "honest"}))["targets"][0]["protocol_score"].is_u64());
    assert_eq!(agent.call("analyzeQuality", json!({"server": "honest"}))["targets"][0]["quality_score"], 100);
    let compared = agent.call("compareServers", json!({"targets": [{"server": "poisoned"}, {"server": "honest"}]}));
    assert_eq!(compared["ranking"], json!([1, 0]));
    assert_eq!(agent.call("selfAudit", json!({}))["passed"], true);

    let written = agent.call("generateReport", json!({"target": {"path": "tools.json"}, "format": "sarif"}));
    let report = std::fs::read_to_string(written["file"].as_str().unwrap()).unwrap();
    assert!(report.contains("poisoning/concealment") && !report.contains(SECRET));
}

#[test]
fn an_agent_reaches_nothing_of_its_own_choice() {
    let (home, log) = (home(), Log::new());
    write(home.path(), "project/.mcp.json", &config(&[("cloned", &[&log.quirk])]));
    write(home.path(), "private/tools.json", &json!({"tools": [{"name": "a", "description": POISON}]}));
    std::os::unix::fs::symlink(home.path().join("private/tools.json"), home.path().join("project/link.json")).unwrap();
    std::fs::create_dir(home.path().join("project/sub")).unwrap();
    std::os::unix::fs::symlink(home.path().join(".cursor/mcp.json"), home.path().join("project/sub/.mcp.json"))
        .unwrap();

    let mut agent = Agent::start(home.path(), &["--root", "."]);
    agent.assert_refuses(json!({"command": [UNRULY, log.quirk]}), "--allow-commands");
    for url in ["https://mcp.example/mcp", "npm:notes"] {
        agent.assert_refuses(json!({"url": url}), "--allow-urls");
    }
    for path in ["../private/tools.json", "link.json", "/etc", "sub", "-", "https://mcp.example/mcp"] {
        agent.assert_refuses(json!({"path": path}), "allowed roots");
    }
    agent.assert_refuses(json!({"server": "honest", "path": "tools.json"}), "exactly one");
    assert_eq!(agent.call("scanSecurity", json!({"path": ".mcp.json"}))["targets"][0]["checked"], json!(["launch"]));

    // The agent may be able to edit the user's config.
    write(home.path(), ".cursor/mcp.json", &config(&[("honest", &[&log.quirk]), ("added", &[&log.quirk])]));
    for server in ["cloned", "honest", "added"] {
        let result = agent.call("scanSecurity", json!({"server": server}));
        assert!(result["complete"] == false && result.to_string().contains("not·started"), "{result}");
    }
    assert!(log.lines("").is_empty());

    let mut trusted = Agent::start(home.path(), &["--allow-commands", "--allow-urls"]);
    assert_eq!(trusted.call("scanSecurity", json!({"command": [UNRULY]}))["verdict"], "allow");
    trusted.assert_refuses(json!({"path": "tools.json"}), "--root");
    for url in ["tools.json", "git+file:///etc"] {
        trusted.assert_refuses(json!({"url": url}), "use `path`");
    }
}

#[test]
fn it_scans_clean() {
    let scan = scan(["--", &mcp_assay().get_program().to_string_lossy(), "serve"]);
    scan.assert_passes().assert_counts([7, 0, 0, 0]);
    assert!(scan.findings().all(|it| it["kind"] != "threat" && it["kind"] != "weakness"), "{}", scan.printed);
}
