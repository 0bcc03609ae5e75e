//! `fingerprint`, against real servers whose command hides their language.

use std::process::Command;

use assay_tests::Listening;
use serde_json::json;

use crate::checks::{python_over_http, python_server};
use crate::real_servers::{EVERYTHING, RMCP, everything_over, installed};
use crate::support::{Scan, UNRULY, mcp_assay};

#[track_caller]
fn assert_identifies(server: &[&str], expected: [Option<&str>; 3]) {
    let hidden: &[&str] = if server[0].starts_with("http") { &[] } else { &["--", "env"] };
    let run = Scan::run(mcp_assay().args(["fingerprint", "--format", "json"]).args(hidden).args(server), b"");
    let found = ["language", "sdk", "revision"].map(|key| run.report[key].as_str());
    assert_eq!((run.code, found), (Some(0), expected), "{}", run.printed);
    let evidence = run.report["evidence"].as_array().expect("there is evidence");
    assert!(expected[1].is_none_or(|sdk| evidence.iter().any(|it| it["indicates"] == json!(sdk))), "{}", run.printed);
}

#[test]
fn the_typescript_sdk() {
    let expected = ["javascript", "@modelcontextprotocol/sdk", "2025-11-25"].map(Some);
    assert_identifies(&["node", &installed(EVERYTHING), "stdio"], expected);
    assert_identifies(&[&everything_over("streamableHttp").url("/mcp")], expected);
}

#[test]
fn the_python_sdk() {
    let [python, script] = python_server();
    assert_identifies(&[&python, &script], ["python", "mcp", "2026-07-28"].map(Some));

    let server = python_over_http();
    let flags = ["fingerprint", "--format=json", "--header=Authorization: Bearer open-sesame", &server.url("/mcp")];
    let run = Scan::run(mcp_assay().args(flags), b"");
    assert_eq!([&run.report["sdk"], &run.report["evidence"][0]["text"]], ["mcp", "server: uvicorn"]);
}

#[test]
fn the_rust_sdk() {
    let expected = ["rust", "rmcp", "2026-07-28"].map(Some);
    assert_identifies(&[RMCP, "modern-only"], expected);
    assert_identifies(&[&Listening::start(Command::new(RMCP).args(["http", "modern-only"])).url("/mcp")], expected);
}

#[test]
fn a_server_on_no_sdk_is_unknown() {
    let output = mcp_assay().args(["fingerprint", "--", UNRULY]).output().expect("the binary runs");
    let text = String::from_utf8_lossy(&output.stdout);
    assert!(
        output.status.success() && text.starts_with("language  unknown\nsdk       unknown\nrevision  202"),
        "{text}"
    );
}
