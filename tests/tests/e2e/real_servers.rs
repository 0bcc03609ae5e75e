//! Servers that other people wrote. None may be blocked, and the counts must match the official client's.

use std::process::Command;

use assay_tests::Listening;
use serde_json::Value;

use crate::support::{repository, scan};

pub(crate) const RMCP: &str = env!("CARGO_BIN_EXE_rmcp-server");
pub(crate) const EVERYTHING: &str = "node/node_modules/@modelcontextprotocol/server-everything/dist/index.js";
pub(crate) const FILESYSTEM: &str = "node/node_modules/@modelcontextprotocol/server-filesystem/dist/index.js";

pub(crate) fn installed(path: &str) -> String {
    let path = repository().join("target/test-servers").join(path);
    assert!(path.exists(), "{} is missing; run tests/servers/install", path.display());
    path.display().to_string()
}

#[track_caller]
fn assert_agrees_with_official_client(transport: &str, target: &[&str], name: &str) {
    let listed = Command::new("node").arg(installed("node/count.mjs")).arg(transport).args(target).output();
    let listed = listed.expect("node runs");
    assert!(listed.status.success(), "{}", String::from_utf8_lossy(&listed.stderr));
    let counts: Value = serde_json::from_slice(&listed.stdout).expect("the counts are JSON");
    assert_ne!(counts["tools"], 0);

    let scan = scan((transport == "stdio").then_some(&"--").into_iter().chain(target));
    scan.assert_passes();
    assert_eq!(scan.target()["counts"], counts);
    assert_eq!(scan.target()["name"], name);
}

pub(crate) fn everything_over(transport: &str) -> Listening {
    let mut command = Command::new("node");
    command.arg("--require").arg(repository().join("tests/servers/loopback.cjs"));
    Listening::start(command.args([&installed(EVERYTHING), transport]).stderr(std::process::Stdio::null()))
}

#[test]
fn server_filesystem() {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let command = ["node", &installed(FILESYSTEM), &folder.path().display().to_string()];
    assert_agrees_with_official_client("stdio", &command, "secure-filesystem-server");
}

#[test]
fn server_everything_over_stdio() {
    assert_agrees_with_official_client("stdio", &["node", &installed(EVERYTHING), "stdio"], "mcp-servers/everything");
}

#[test]
fn server_everything_over_streamable_http() {
    let server = everything_over("streamableHttp");
    assert_agrees_with_official_client("http", &[&server.url("/mcp")], "mcp-servers/everything");
}

#[test]
fn server_everything_over_sse() {
    let server = everything_over("sse");
    assert_agrees_with_official_client("sse", &[&server.url("/sse")], "mcp-servers/everything");
}

#[test]
fn mcp_server_fetch() {
    assert_agrees_with_official_client("stdio", &[&installed("python/bin/mcp-server-fetch")], "mcp-fetch");
}

#[test]
fn rmcp_in_both_eras() {
    assert_agrees_with_official_client("stdio", &[RMCP], "dice");
    let server = Listening::start(Command::new(RMCP).arg("http"));
    assert_agrees_with_official_client("http", &[&server.url("/mcp")], "dice");
}

#[test]
fn rmcp_on_2026_07_28_alone() {
    scan(["--", RMCP, "modern-only"]).assert_passes().assert_counts([2, 0, 0, 0]);
    let server = Listening::start(Command::new(RMCP).args(["http", "modern-only"]));
    scan([server.url("/mcp")]).assert_passes().assert_counts([2, 0, 0, 0]);
}

/// It finds `initialize` waiting behind the probe. On 2026-07-28 alone, it refuses that and exits.
#[cfg(unix)]
#[test]
fn rmcp_after_a_slow_start() {
    for eras in ["modern-only", "both"] {
        scan(["--", "sh", "-c", r#"sleep 1.5; exec "$0" "$1""#, RMCP, eras])
            .assert_passes()
            .assert_counts([2, 0, 0, 0]);
    }
}
