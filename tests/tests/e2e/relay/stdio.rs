//! Stdio in front.

use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use super::{act, assert_error, initialize, is_running, messages, wayward, wayward_on_http};
use crate::support::{PATIENCE, mcp_assay};

struct Run {
    code: Option<i32>,
    lines: Vec<String>,
    stderr: String,
}

impl Run {
    /// Sends everything at once, and closes stdin.
    fn of(arguments: &[String], lines: &[String]) -> Self {
        let mut command = assert_cmd::Command::from_std(mcp_assay());
        command.arg("proxy").args(arguments).env("WAYWARD_WORD", "inherited").timeout(PATIENCE);
        let output =
            command.write_stdin(format!("{}\n{}\n", initialize(), lines.join("\n"))).output().expect("it runs");
        let lines = String::from_utf8_lossy(&output.stdout).lines().map(str::to_owned).collect();
        Self { code: output.status.code(), lines, stderr: String::from_utf8_lossy(&output.stderr).into() }
    }

    fn reply(&self, id: u64) -> Value {
        let mut messages = self.lines.iter().map(|line| serde_json::from_str::<Value>(line).expect("only protocol"));
        messages.find(|message| message["id"] == id).unwrap_or_else(|| panic!("no reply to {id}: {}", self.stderr))
    }
}

#[test]
fn frames_pass_byte_for_byte_in_both_directions() {
    let reply =
        r#"{"id":2, "x-new":[1.0e0,"\u00e9"],"result":{"content":[],"n":12345678901234567890},"jsonrpc":"2.0"}"#;
    let call = r#"{"method":"tools/call" ,"x-new":1.50,"params":{"name":"act","arguments":{"a":"\/"}},"id":1,"jsonrpc":"2.0"}"#;
    let remote = wayward_on_http();
    for server in [wayward(), vec![remote.url("/mcp")]] {
        let run =
            Run::of(&server, &[format!("\u{feff}{call}\r"), String::new(), act(2, json!({"raw": reply})).to_string()]);
        assert_eq!(run.reply(1)["result"]["line"], call);
        assert!(run.lines.iter().any(|line| line == reply), "{:?}", run.lines);
        assert_eq!((run.code, run.lines.len(), run.stderr.as_str()), (Some(0), 3, ""));
    }
}

#[test]
fn the_server_gets_the_environment_and_stderr_and_is_not_left_behind() {
    let run = Run::of(&wayward(), &[act(1, json!({"variable": "WAYWARD_WORD", "stderr": "Working."})).to_string()]);
    let result = &run.reply(1)["result"];
    assert_eq!((&result["value"], run.stderr.as_str()), (&json!("inherited"), "Working.\n"));
    assert!(!is_running(&result["pid"]));
}

#[test]
fn a_killed_server_fails_what_is_open_and_ends_the_proxy() {
    let mut command = mcp_assay();
    command.arg("proxy").args(wayward()).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.spawn().expect("it runs");
    let mut stdin = child.stdin.take().expect("it is piped");
    writeln!(stdin, "{}\n{}", initialize(), act(1, json!({"die": true}))).expect("it is sent");
    assert_error(&messages(child.stdout.take().expect("it is piped")).last().expect("a reply"), 1, "SIGKILL");
    assert_eq!(child.wait().expect("it ends").code(), Some(2));
}

#[test]
fn an_oversized_frame_from_either_side_fails_alone() {
    let calls = [json!({"text": " ".repeat(17 << 20)}), json!({"bytes": 17 << 20}), json!({})];
    let run = Run::of(&wayward(), &(1..).zip(calls).map(|(id, call)| act(id, call).to_string()).collect::<Vec<_>>());
    assert_error(&run.reply(1), 1, "size limit of 16 MiB");
    assert_error(&run.reply(2), 2, "size limit of 16 MiB");
    assert!(run.reply(3)["result"]["pid"].is_number());
}

#[test]
fn a_refusal_is_one_escaped_line_on_stderr_and_monitoring_only_says_so() {
    let mut call = act(1, json!({}));
    call["params"]["name"] = "act\n\u{1b}[2J".into();
    for (flags, said, is_refused) in [(&[][..], "refused", true), (&["--monitor"][..], "would refuse", false)] {
        let run = Run::of(
            &[super::words(flags), super::words(&["--block-tool=act?*"]), wayward()].concat(),
            &[call.to_string()],
        );
        assert_eq!(run.reply(1)["result"]["isError"] == true, is_refused);
        assert!(run.stderr.starts_with(&format!("mcp-assay: {said} tools/call `act")), "{}", run.stderr);
        assert!(run.stderr.contains("policy/blocked-tool") && !run.stderr.contains('\u{1b}'));
        assert_eq!(run.stderr.lines().count(), 1);
    }
}

#[test]
fn what_cannot_be_started_says_why() {
    for (arguments, cause) in [
        (&["--", "no-such-server"][..], "was not found"),
        (&["http://mcp.example/mcp"], "--allow-http"),
        (&["--port=0", "--bind=192.0.2.1", "--", "node"], "needs a token"),
        (&["--rate-limit=often", "--", "node"], "COUNT/s"),
    ] {
        let run = Run::of(&super::words(arguments), &[]);
        assert!(run.code == Some(2) && run.lines.is_empty() && run.stderr.contains(cause), "{}", run.stderr);
    }
}
