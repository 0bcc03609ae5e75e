//! `mcp-assay stress`. Where a test asserts a latency, it is one that the server's own sleep guarantees.

use std::ffi::OsStr;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::mock::{OnHttp, on_stdio};
use crate::real_servers::everything_over;
use crate::support::{Log, Scan, UNRULY, mcp_assay};

/// `flags` is split at spaces.
#[track_caller]
fn stress(code: i32, flags: &str, server: &[impl AsRef<OsStr>]) -> Value {
    let mut command = mcp_assay();
    command.args(["stress", "--format=json", &Log::flag()]).args(flags.split_whitespace()).args(server);
    let run = Scan::run(&mut command, b"");
    let report = run.report;
    assert_eq!(run.code, Some(code), "{}", run.printed);
    assert_eq!([&report["complete"], &report["passed"]], [code != 2, code == 0], "{report}");
    assert_eq!(report["schema_version"], 1);
    let failed: u64 = causes(&report).iter().map(|(_, count)| count).sum();
    assert_eq!(count(&report["requests"]), count(&report["succeeded"]) + failed, "{report}");
    report
}

fn count(value: &Value) -> u64 {
    value.as_u64().unwrap_or_default()
}

fn causes(report: &Value) -> Vec<(&str, u64)> {
    let causes = report["causes"].as_array().into_iter().flatten();
    causes.map(|cause| (cause["cause"].as_str().unwrap_or_default(), count(&cause["count"]))).collect()
}

#[track_caller]
fn assert_error(report: &Value, words: &str) {
    assert!(report["errors"].to_string().contains(words), "{report}");
}

#[test]
fn it_lists_and_calls_on_every_transport() {
    let (mock, http, sse) = (OnHttp::start(&[]), everything_over("streamableHttp"), everything_over("sse"));
    let servers = [
        (on_stdio(&[]), "stdio"),
        (vec![mock.url.clone()], "http"),
        (vec![http.url("/mcp")], "http"),
        (vec![sse.url("/sse")], "sse"),
    ];
    for (server, transport) in servers {
        for (flags, method) in [("", "tools/list"), (r#"--tool=echo --arguments={"message":"hi"}"#, "tools/call")] {
            let report = stress(0, &format!("--duration=200ms --users=4 --max-error-rate=0 {flags}"), &server);
            assert_eq!([&report["transport"], &report["method"]], [transport, method]);
            assert!(count(&report["succeeded"]) > 0);
        }
    }
}

#[test]
fn the_count_is_what_the_server_saw_and_no_tool_is_called() {
    let log = Log::new();
    let report = stress(0, "--duration=200ms", &["--", UNRULY, "chatty", "batches", &log.quirk]);
    assert_eq!(count(&report["succeeded"]), log.lines("tools/list").len() as u64);
    assert_eq!(log.lines("tools/call").len(), 0);
    let report = stress(0, "--duration=200ms", &["--", UNRULY, "declare=prompts"]);
    assert_eq!(report["method"], "prompts/list");
}

/// One request in 200 is slow. A client that waited for it before it started the next one's clock would report one
/// slow request, and a fast 99th percentile.
#[test]
fn a_stall_counts_against_every_request_that_fell_due_in_it() {
    let flags = "--users=1 --rate=200 --duration=1 --max-p99=400 --max-error-rate=100";
    let report = stress(1, flags, &["--", UNRULY, "twentieth=500"]);
    assert_eq!(report["requests"], 200);
    assert!(report["latency_ms"]["p90"].as_f64() >= Some(390.0), "{report}");
    assert_eq!((&report["gates"][0]["gate"], &report["gates"][0]["passed"]), (&json!("max-p99"), &json!(false)));
}

#[test]
fn requests_that_a_frozen_server_never_got_are_counted() {
    let report = stress(1, "--users=2 --rate=1000 --duration=0.5 --timeout=3", &["--", UNRULY, "twentieth=100000"]);
    assert_eq!((&report["succeeded"], causes(&report)), (&json!(19), vec![("unsent", 479), ("timeout", 2)]));
    assert!(report["latency_ms"]["p50"].as_f64() >= Some(1000.0), "{report}");
}

#[test]
fn failures_are_counted_by_cause() {
    let flags = "--users=40 --rate=400 --duration=100ms --timeout=3 --max-error-rate";
    let report = stress(1, &format!("{flags}=2.4%"), &["--", UNRULY, "twentieth=fail"]);
    assert_eq!((causes(&report), &report["causes"][0]["code"]), (vec![("rpc-error", 1)], &json!(-32603)));
    stress(0, &format!("{flags}=2.5"), &["--", UNRULY, "twentieth=fail"]);

    let report = stress(1, "--tool=echo --duration=100ms", &on_stdio(&[]));
    assert_eq!(causes(&report), [("tool-error", count(&report["requests"]))]);
    assert_eq!(report["causes"][0]["example"], "`message` must be a string");
    assert_eq!(report["requests_per_second"], 0.0);
}

#[test]
fn a_run_in_which_nothing_is_answered_measures_nothing() {
    let server = OnHttp::start(&["vulnerable"]);
    let flags = r#"--tool=ping_host --arguments={"host":"sleep(5)"} --duration=100ms --timeout=2 --max-error-rate=100"#;
    let report = stress(2, flags, &[&server.url]);
    assert_eq!(causes(&report), [("timeout", 10)]);
    assert_error(&report, "nothing was measured");
}

#[test]
fn a_crash_ends_the_run_with_its_figures_and_its_masked_cause() {
    let flags = "--duration=100 --users=3 --env=API_KEY=made-up-secret-1234";
    let report = stress(2, flags, &["--", UNRULY, "descendants", "twentieth=die"]);
    assert_eq!((&report["succeeded"], causes(&report)), (&json!(19), vec![("connection", 3)]));
    assert_error(&report, "the database refused");
    assert!(!report.to_string().contains("made-up-secret"), "{report}");
}

/// Both pipes are full at once, which would hang a client that did not read while it writes.
#[test]
fn many_large_requests_do_not_deadlock() {
    let arguments = json!({"message": "a".repeat(20_000)});
    let flags = format!("--users=300 --duration=200ms --max-error-rate=0 --tool=echo --arguments={arguments}");
    stress(0, &flags, &on_stdio(&[]));
}

#[test]
fn what_cannot_be_tested_is_exit_2_with_its_cause() {
    assert_error(&stress(2, "", &["https://mcp.shop.example/mcp"]), "--authorized");
    assert_error(&stress(2, "", &["no-such-program-anywhere"]), "was not found");
    let server = OnHttp::start(&[]);
    assert_error(&stress(2, "", &[format!("{}/elsewhere", server.url)]), "404");
    for (flags, cause) in [
        ("--tool=ech", "no tool `ech`; it has echo, add"),
        ("--tool=echo --arguments=[]", "must be a JSON object"),
        ("--arguments={}", "--tool"),
        ("--users=0", "--users"),
        ("--rate=NaN", "--rate"),
        ("--duration=5days", "--duration"),
        ("--max-error-rate=101", "--max-error-rate"),
    ] {
        assert_error(&stress(2, flags, &[&server.url]), cause);
    }
}

#[test]
fn a_report_goes_to_a_file_whatever_the_verdict() {
    let folder = TempDir::new().expect("a folder");
    let file = folder.path().join("load.txt");
    let mut command = mcp_assay();
    command.args(["stress", "--rate=50", "--duration=200ms", "--min-rps=51", "--output"]).arg(&file);
    let output = command.args(on_stdio(&[])).output().expect("it runs");
    assert_eq!((output.status.code(), output.stdout.len()), (Some(1), 0));
    let text = std::fs::read_to_string(file).expect("the report is there");
    for part in ["FAIL  ", "10: 10 succeeded, 0 failed", "--min-rps 51 FAILED", "--max-error-rate 1 met"] {
        assert!(text.contains(part), "{text}");
    }
}
