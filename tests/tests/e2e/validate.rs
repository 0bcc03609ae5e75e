//! `validate`, against the unruly server and servers on the official SDKs.

use std::process::{Command, Stdio};

use assay_tests::Listening;
use serde_json::{Value, json};

use crate::real_servers::{EVERYTHING, RMCP, everything_over, installed};
use crate::support::{Log, Scan, UNRULY, mcp_assay, repository, scan, unruly_over_http};

const TOKEN: &str = "Authorization: Bearer made-up-right-token";
const GUARDED: &str = "authorization=Bearer made-up-right-token";
/// With these, the unruly server has no fault over HTTP.
const SOUND: [&str; 2] = ["revision=2026-07-28", "origin=403"];

fn validate(arguments: &[&str]) -> Scan {
    Scan::run(mcp_assay().args(["validate", "--format", "json", &Log::flag()]).args(arguments), b"")
}

fn over_stdio(quirks: &[&str]) -> Scan {
    validate(&[&["--", UNRULY], quirks].concat())
}

fn over_http(flags: &[&str], quirks: &[&str]) -> Scan {
    let server = unruly_over_http(quirks);
    validate(&[&[server.url("/mcp").as_str()], flags].concat())
}

impl Scan {
    fn checks(&self) -> &[Value] {
        self.target()["protocol_checks"].as_array().unwrap_or_else(|| panic!("no checks: {}", self.printed))
    }

    #[track_caller]
    pub(crate) fn assert_status(&self, status: &str, names: &[&str]) -> &Self {
        for name in names {
            let check = self.checks().iter().find(|check| check["name"] == *name).expect("the check is listed");
            assert_eq!(check["status"], status, "{name}: {}", self.printed);
        }
        self
    }

    /// Each is `CHECK RULE`. No other check may have failed, and the points must add up.
    #[track_caller]
    pub(crate) fn assert_faults(&self, faults: &[&str], score: u64) -> &Self {
        let text = |value: &Value| value.as_str().expect("a string").to_owned();
        let of_check = |check: &Value| -> Vec<String> {
            let rules = check["rules"].as_array().expect("a list").iter();
            rules.map(|rule| format!("{} {}", text(&check["name"]), text(rule))).collect()
        };
        assert_eq!(self.checks().iter().flat_map(of_check).collect::<Vec<_>>(), faults, "{}", self.printed);
        assert_eq!(self.target()["protocol_score"], score, "{}", self.printed);
        assert_eq!(self.checks().iter().filter_map(|check| check["points"].as_u64()).sum::<u64>(), 100 - score);
        self
    }
}

#[test]
fn a_sound_server_scores_100_and_no_tool_is_called() {
    let log = Log::new();
    over_stdio(&[&log.quirk])
        .assert_passes()
        .assert_counts([3, 1, 1, 1])
        .assert_faults(&[], 100)
        .assert_status("passed", &["traffic", "definitions", "unknown-method", "malformed-request"])
        .assert_status("not_applicable", &["foreign-origin", "invalid-token", "session-ids"]);
    assert_eq!((log.lines("malformed").len(), log.lines("tools/call").len()), (2, 0));

    over_http(&["--header", TOKEN], &[SOUND[0], SOUND[1], GUARDED])
        .assert_faults(&[], 100)
        .assert_hides("made-up-right-token")
        .assert_status("passed", &["anonymous-listing", "invalid-token", "foreign-origin", "header-mismatch"])
        .assert_status("not_applicable", &["oauth-metadata", "unknown-session"]);
}

#[test]
fn a_scan_sends_no_check_and_reports_none() {
    let log = Log::new();
    let scan = scan(["--", UNRULY, &log.quirk]);
    assert!(scan.assert_passes().target().get("protocol_score").is_none());
    assert!(scan.target().get("protocol_checks").is_none() && log.lines("malformed").is_empty());
}

/// Waiting for the time-out would outlast the test's patience.
#[test]
fn ignoring_a_malformed_request_is_no_fault_and_no_time_out() {
    validate(&["--timeout", "3600", "--", UNRULY, "malformed=ignore"]).assert_passes().assert_faults(&[], 100);
}

#[test]
fn each_fault_over_stdio_fails_its_own_check() {
    for (quirk, fault) in [
        ("unknown=accept", "unknown-method protocol/mishandled-unknown-method"),
        ("unknown=ignore", "unknown-method protocol/mishandled-unknown-method"),
        ("unknown=exit", "unknown-method protocol/fatal-request"),
        ("malformed=accept", "malformed-request protocol/mishandled-malformed-request"),
        ("malformed=exit", "malformed-request protocol/fatal-request"),
        ("banner", "traffic protocol/stdout-noise"),
    ] {
        over_stdio(&[quirk]).assert_passes().assert_faults(&[fault], 85);
    }
}

#[test]
fn each_fault_over_http_fails_its_own_check() {
    let [modern, origin] = SOUND;
    over_http(&[], &[modern]).assert_faults(&["foreign-origin compliance/permissive-cors"], 85);
    over_http(&[], &[modern, "origin=500"]).assert_faults(&["foreign-origin protocol/wrong-refusal"], 95);
    over_http(&[], &[modern, origin, "any-header"]).assert_faults(&["header-mismatch protocol/unchecked-header"], 85);
    over_http(&["--header", TOKEN], &[modern, origin, GUARDED, "any-token"])
        .assert_blocks()
        .assert_faults(&["invalid-token protocol/unchecked-token"], 60);
    over_http(&["--header", TOKEN], &SOUND).assert_faults(&["anonymous-listing protocol/anonymous-listing"], 95);

    let counted = "session-ids compliance/weak-session";
    over_http(&[], &[origin, "both-eras", "any-session"])
        .assert_faults(&[counted, "unknown-session protocol/unchecked-session"], 80);
    over_http(&[], &[origin, "malformed=exit"])
        .assert_blocks()
        .assert_faults(&[counted, "malformed-request protocol/fatal-request"], 45);
}

#[test]
fn a_server_that_is_slow_to_wake_is_still_checked_in_the_modern_era() {
    over_http(&[], &["both-eras", "slow=1000"]).assert_status("passed", &["header-mismatch"]);
}

#[test]
fn dangerous_tools_that_need_no_credentials_are_found_although_some_were_given() {
    let server = Listening::start(Command::new(UNRULY).arg("http").args(SOUND).arg("shell"));
    let flags = [&server.url("/mcp"), "--header", TOKEN, "--bind", "0.0.0.0:80"];
    let is_found = |scan: &Scan| scan.findings().any(|finding| finding["rule"] == "mcp/missing-authentication");
    assert!(is_found(validate(&flags).assert_blocks()));
    assert!(!is_found(&scan(flags)));
}

#[test]
fn what_could_not_be_checked_never_passes() {
    let busy = over_http(&[], &[SOUND[0], "origin=429"]);
    busy.assert_incomplete(&["foreign-origin could not be checked", "429"])
        .assert_status("not_run", &["foreign-origin"])
        .assert_status("passed", &["unknown-method"]);
    assert!(busy.target().get("protocol_score").is_none());

    over_http(&[], &[GUARDED])
        .assert_incomplete(&["mcp-assay login"])
        .assert_status("passed", &["invalid-token"])
        .assert_status("not_run", &["definitions", "unknown-method"]);
    over_http(&["--ignore", "SEC-046"], &[SOUND[0]]).assert_passes().assert_status("off", &["foreign-origin"]);

    let log = Log::new();
    validate(&["--ignore", "protocol", "--", UNRULY, &log.quirk]).assert_status("off", &["malformed-request"]);
    assert!(log.lines("malformed").is_empty());
}

#[test]
fn it_has_the_gates_and_exit_codes_of_a_scan() {
    over_stdio(&["poison=last"]).assert_scanned_in_full();
    validate(&["--deny", "protocol/fatal-request", "--", UNRULY, "malformed=exit"]).assert_blocks();
    for usage in [&[][..], &["--no-such-flag"]] {
        let failed = validate(usage);
        assert_eq!((failed.code, &failed.report["targets"]), (Some(2), &json!([])));
    }
}

#[test]
fn every_format_has_the_score_and_the_checks() {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let formats = ["text", "html", "markdown", "badge", "sarif"];
    let reports = formats.map(|format| format!("--report={format}={}", folder.path().join(format).display()));
    let read = |format| std::fs::read_to_string(folder.path().join(format)).expect("the report is written");
    for (language, score, failed) in [("en", "protocol 85/100", "FAILED"), ("es", "protocolo 85/100", "FALLIDA")] {
        let flags = reports.iter().map(String::as_str).chain(["--lang", language, "--", UNRULY, "malformed=exit"]);
        validate(&flags.collect::<Vec<_>>()).assert_passes();
        for page in ["text", "html", "markdown"].map(read) {
            assert!([score, failed, "header-mismatch"].iter().all(|words| page.contains(words)), "{page}");
        }
        assert!(read("badge").contains(score));
    }
    let sarif: Value = serde_json::from_str(&read("sarif")).expect("JSON");
    assert_eq!(sarif["runs"][0]["properties"]["protocol_score"], 85);
}

#[test]
fn the_rust_sdk_lacks_only_an_origin_check() {
    validate(&["--", RMCP]).assert_faults(&[], 100);
    let server = Listening::start(Command::new(RMCP).arg("http"));
    validate(&[&server.url("/mcp")])
        .assert_faults(&["foreign-origin compliance/permissive-cors"], 85)
        .assert_status("passed", &["header-mismatch", "unknown-session"]);
}

/// server-everything answers every origin with `Access-Control-Allow-Origin: *`.
#[test]
fn the_typescript_sdk_lacks_only_an_origin_check() {
    validate(&["--", "node", &installed(EVERYTHING), "stdio"]).assert_faults(&[], 100);
    let server = everything_over("streamableHttp");
    validate(&[&server.url("/mcp")]).assert_faults(&["foreign-origin compliance/permissive-cors"], 85);
}

#[test]
fn the_python_sdk_has_no_fault() {
    let (python, script) = (installed("python/bin/python"), repository().join("tests/servers/dice.py"));
    validate(&["--", &python, &script.display().to_string()]).assert_faults(&[], 100);
    let server = Listening::start(Command::new(python).arg(script).arg("http").stderr(Stdio::null()));
    validate(&[&server.url("/mcp")])
        .assert_faults(&[], 100)
        .assert_status("passed", &["foreign-origin", "header-mismatch", "unknown-session", "session-ids"]);
}
