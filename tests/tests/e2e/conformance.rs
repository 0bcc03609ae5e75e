//! The client scenarios of the official conformance suite, through `tests/servers/conformance/driver.mjs`.

use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::support::{mcp_assay, repository};

const NOT_APPLICABLE: &str = include_str!("../../servers/conformance/not-applicable.json");
/// The client must give up in these.
const HOSTILE: [&str; 7] = [
    "auth/iss-normalized",
    "auth/iss-supported-missing",
    "auth/iss-unexpected",
    "auth/iss-wrong-issuer",
    "auth/metadata-issuer-mismatch",
    "auth/resource-mismatch",
    "auth/scope-retry-limit",
];

/// Asserts that each scenario that applies passed with no warning, and returns how many did.
fn passed(selection: &[&str]) -> usize {
    let (results, binary) = (tempfile::tempdir().expect("a temporary folder"), mcp_assay());
    let mut suite = Command::new("node");
    suite.current_dir(repository().join("tests/servers/conformance"));
    suite.envs(binary.get_envs().filter_map(|(name, value)| Some((name, value?))));
    suite.env("MCP_ASSAY_BINARY", binary.get_program());
    suite.args(["suite.mjs", "client", "--command", "node driver.mjs", "--timeout", "300000"]).args(selection);
    let output = suite.arg("--output-dir").arg(results.path()).output().expect("node runs");

    let not_applicable: Vec<&str> = serde_json::from_str(NOT_APPLICABLE).expect("a list");
    let mut count = 0;
    for folder in [results.path().to_owned(), results.path().join("auth")] {
        for run in folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()) {
            let name = run.strip_prefix(results.path()).expect("it is inside").to_string_lossy();
            // The folder's name ends with the time.
            let Some(name) = name.get(..name.len().saturating_sub("-2027-01-02T03-04-05-678Z".len())) else { continue };
            if !name.is_empty() && !not_applicable.contains(&name) {
                assert_passed(name, &run);
                count += 1;
            }
        }
    }
    assert!(count > 0, "run tests/servers/install; {}", String::from_utf8_lossy(&output.stderr));
    count
}

fn assert_passed(name: &str, run: &Path) {
    let read = |file| std::fs::read_to_string(run.join(file)).unwrap_or_else(|_| panic!("{name} left no {file}"));
    let checks: Vec<Value> = serde_json::from_str(&read("checks.json")).expect("the checks are JSON");
    let with = |status: &str| checks.iter().filter(|check| check["status"] == status).collect::<Vec<_>>();
    let faults = [with("FAILURE"), with("WARNING")].concat();
    assert!(faults.is_empty() && !with("SUCCESS").is_empty(), "{name}: {faults:#?}\n{}", read("stderr.txt"));
    let ending = if HOSTILE.contains(&name) { "gave up" } else { "succeeded" };
    assert_eq!(read("stdout.txt").trim(), ending, "{name}: {}", read("stderr.txt"));
}

#[test]
fn the_client_passes_every_scenario_that_applies() {
    assert_eq!(passed(&["--suite", "all"]), 38);
    // Above, a scenario that both eras have ran in the older one.
    assert_eq!(passed(&["--requirements", "2026-07-28"]), 34);
}
