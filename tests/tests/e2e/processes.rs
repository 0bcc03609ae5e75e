//! What a launched server can see, and what is left of it afterwards.

use std::process::Stdio;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process, test_kill_process};

use crate::support::{Log, PATIENCE, Scan, UNRULY, scan, scan_command, scan_unruly};

#[track_caller]
fn wait_until(what: &str, patience: Duration, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < patience, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// Each server has two descendants in its own group, then two that start sessions of their own.
#[track_caller]
fn assert_none_left(log: &Log, servers: usize) {
    let pids = log.lines("pid ");
    assert_eq!(pids.len(), servers * 5);
    // Only Linux lets the scanner adopt those that leave the group.
    let reachable = if cfg!(target_os = "linux") { 5 } else { 3 };
    for pid in pids.chunks(5).flat_map(|family| &family[..reachable]) {
        let pid = pid.parse().ok().and_then(Pid::from_raw).expect("a process id");
        wait_until("every process is gone", Duration::from_secs(10), || test_kill_process(pid).is_err());
    }
}

#[test]
fn no_process_outlives_a_scan() {
    for manner in ["obliging", "stubborn"] {
        let log = Log::new();
        scan_unruly(&[], &["descendants", manner, &log.quirk]).assert_passes();
        assert_none_left(&log, 1);
    }
}

#[test]
fn no_process_outlives_a_timeout() {
    let log = Log::new();
    scan_unruly(&["--timeout", "3"], &["descendants", "stubborn", "hang", &log.quirk])
        .assert_incomplete(&["timed out"]);
    assert_none_left(&log, 1);
}

#[test]
fn no_process_outlives_a_restart() {
    let log = Log::new();
    scan_unruly(&[], &["descendants", "unknown=exit", &log.quirk]).assert_passes();
    assert_none_left(&log, 2);
}

#[test]
fn death_is_noticed_while_another_process_holds_the_pipes() {
    let script = r#"sleep 100 & exec "$0" die"#;
    scan(["--timeout", "1000", "--", "sh", "-c", script, UNRULY]).assert_incomplete(&["exited", "fatal"]);
}

#[test]
fn no_process_outlives_an_interrupt() {
    for signal in [Signal::INT, Signal::TERM, Signal::HUP] {
        let log = Log::new();
        let mut command = scan_command();
        command.args(["--timeout", "100", "--", UNRULY, "descendants", "stubborn", "hang", &log.quirk]);
        let mut scanner = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().expect("the binary runs");
        wait_until("the server hangs", PATIENCE, || log.lines("tools/list").len() == 2);
        kill_process(Pid::from_child(&scanner), signal).expect("the scan is still running");
        assert!(!scanner.wait().expect("the scan ends").success());
        assert_none_left(&log, 1);
    }
}

#[test]
fn no_process_outlives_an_interrupted_load_test() {
    let log = Log::new();
    let mut command = crate::support::mcp_assay();
    command.args(["stress", "--duration=100", "--rate=100", &Log::flag()]);
    command.args(["--", UNRULY, "descendants", "stubborn", &log.quirk]);
    let mut driver = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().expect("the binary runs");
    wait_until("the load has begun", PATIENCE, || log.lines("tools/list").len() > 2);
    kill_process(Pid::from_child(&driver), Signal::INT).expect("the test is still running");
    assert_eq!(driver.wait().expect("the test ends").code(), Some(130));
    assert_none_left(&log, 1);
}

#[test]
fn the_server_sees_only_what_it_needs_and_what_it_was_given() {
    let log = Log::new();
    let mut command = scan_command();
    command.envs([
        ("AWS_SECRET_ACCESS_KEY", "made-up-secret"),
        ("ANY_OTHER_NAME", "made-up-secret"),
        ("SSH_AUTH_SOCK", "/made-up-secret"),
        ("HTTPS_PROXY", "http://ann:made-up-secret@proxy.example"),
        ("http_proxy", "http://proxy.example"),
        ("NODE_EXTRA_CA_CERTS", "/company.pem"),
        ("LANG", "C"),
        ("PASSED_ON", "by name"),
    ]);
    command.args(["--env", "GIVEN=a=b", "--env", "PASSED_ON", "--env", "LANG=es_ES.UTF-8"]);
    Scan::run(command.args(["--", UNRULY, "show-environment", &log.quirk]), b"").assert_passes();

    let seen = log.lines("env ");
    assert!(!seen.iter().any(|line| line.contains("made-up-secret") || line.starts_with("MCP_ASSAY")), "{seen:?}");
    let path = format!("PATH={}", std::env::var("PATH").expect("PATH is set"));
    let company = ["http_proxy=http://proxy.example", "NODE_EXTRA_CA_CERTS=/company.pem"];
    for wanted in ["GIVEN=a=b", "PASSED_ON=by name", "LANG=es_ES.UTF-8", &path].into_iter().chain(company) {
        assert!(seen.iter().any(|line| line == wanted), "{wanted} is missing from {seen:?}");
    }
}

#[test]
fn a_file_that_cannot_be_run_is_named() {
    scan(["--", "./Cargo.toml"]).assert_incomplete(&["`./Cargo.toml` could not be started", "ermission denied"]);
}
