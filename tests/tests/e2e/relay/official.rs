//! The official clients and conformance suite must not notice the proxy.

use std::collections::BTreeMap;
use std::process::Command;

use assay_tests::Listening;
use serde_json::{Value, json};

use super::{Front, MODERN, messages, script, words};
use crate::real_servers::{EVERYTHING, everything_over, installed};
use crate::support::{PATIENCE, mcp_assay};

/// What the client prints, with `target` after its own words.
fn seen(client: &[String], target: &[String]) -> Vec<Value> {
    let mut command = assert_cmd::Command::new(&client[0]);
    command.envs(mcp_assay().get_envs().filter_map(|(name, value)| Some((name, value?))));
    let output = command.args(&client[1..]).args(target).timeout(PATIENCE).output().expect("the client runs");
    assert!(output.status.success(), "{target:?}: {}", String::from_utf8_lossy(&output.stderr));
    messages(&output.stdout[..]).collect()
}

/// With stdio in front, and with HTTP.
fn assert_sees(client: &[String], server: &[String], expected: &[Value]) {
    let proxy = words(&[&mcp_assay().get_program().to_string_lossy(), "proxy"]);
    assert_eq!(seen(client, &[&proxy, server].concat()), expected, "stdio to {server:?}");
    let front = Front::start(&[], server);
    assert_eq!(seen(client, std::slice::from_ref(&front.url)), expected, "HTTP to {server:?}");
    assert!(!front.said().contains("mcp-assay:"), "{}", front.said());
}

#[test]
fn the_typescript_client_sees_the_same_over_every_pairing() {
    let (client, launch) =
        (words(&["node", &installed("node/relayed.mjs")]), words(&["--", "node", &installed(EVERYTHING)]));
    let direct = seen(&client, &launch[1..]);
    assert!(direct[0]["progress"] == json!([1]) && direct[0]["sampling"].to_string().contains("Sunny."));
    let (streamable, sse) = (everything_over("streamableHttp"), everything_over("sse"));
    for server in [launch, vec![streamable.url("/mcp")], vec![sse.url("/sse")]] {
        assert_sees(&client, &server, &direct);
    }
}

#[test]
fn the_python_client_sees_the_same_over_every_pairing_in_both_eras() {
    let (python, chores) = (installed("python/bin/python"), script("chores.py"));
    let serve = |transport| Listening::start(Command::new(&python).args([&chores, "serve", transport]));
    let legacy = json!({
        "revision": "2025-11-25", "tools": ["locate", "count", "change"], "located": "in Málaga", "counted": "2",
        "progress": [1.0],
    });
    let mut modern = legacy.clone();
    (modern["revision"], modern["event"]) = (MODERN.into(), "ToolsListChanged".into());
    let (client, both) = (words(&[&python, &chores, "auto", "legacy", "--"]), [modern, legacy.clone()]);
    assert_sees(&client, &words(&["--", &python, &chores, "serve", "stdio"]), &both);
    assert_sees(&client, &[serve("http").url("/mcp")], &both);
    // It finds out through the proxy that this server is older.
    assert_sees(&words(&[&python, &chores, "auto", "--"]), &[serve("sse").url("/sse")], &[legacy]);
}

/// Whether each scenario passed.
fn conformance(url: &str) -> BTreeMap<String, bool> {
    let results = tempfile::tempdir().expect("a temporary folder");
    let mut suite = assert_cmd::Command::new("node");
    suite.args([&script("conformance/suite.mjs"), "server", "--url", url, "--output-dir"]).arg(results.path());
    suite.timeout(PATIENCE).output().expect("node runs");
    let runs = results.path().read_dir().expect("it is readable").flatten().map(|run| {
        let checks = std::fs::read(run.path().join("checks.json")).expect("each run has checks");
        let checks: Vec<Value> = serde_json::from_slice(&checks).expect("they are JSON");
        let name = run.file_name().to_string_lossy().into_owned();
        // The folder's name ends with the time.
        let name = name[..name.len() - "-2027-01-02T03-04-05-678Z".len()].to_owned();
        (name, checks.iter().all(|check| check["status"] != "FAILURE"))
    });
    runs.collect()
}

#[test]
fn server_everything_passes_the_same_conformance_scenarios() {
    let server = everything_over("streamableHttp");
    let mut expected = conformance(&server.url("/mcp"));
    assert!(expected.values().filter(|passed| **passed).count() >= 10, "{expected:#?}");
    // Unlike the server, the proxy checks Host and Origin, and answers 404 for a session that has ended.
    for mended in ["server-dns-rebinding-protection", "server-server-session-lifecycle"] {
        assert_eq!(expected.insert(mended.to_owned(), true), Some(false));
    }
    assert_eq!(conformance(&Front::start(&[], &[server.url("/mcp")]).url), expected);
}
