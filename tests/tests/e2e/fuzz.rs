//! `fuzz` on really vulnerable servers, on their mended twins, and on other people's honest ones.

use std::collections::BTreeSet;
use std::process::Command;

use assay_tests::Listening;
use serde_json::Value;
use tempfile::TempDir;

use crate::real_servers::{EVERYTHING, FILESYSTEM, installed};
use crate::support::{Log, Scan, UNRULY, mcp_assay, repository};

struct Run {
    scan: Scan,
    saved: TempDir,
}

fn fuzz(flags: &[&str], server: &[String]) -> Run {
    let saved = tempfile::tempdir().expect("a temporary folder");
    let mut command = mcp_assay();
    command.args(["fuzz", "--format", "json", "--save"]).arg(saved.path()).args(flags);
    Run { scan: Scan::run(command.args((server.len() > 1).then_some("--")).args(server), b""), saved }
}

fn python() -> Vec<String> {
    vec![installed("python/bin/python"), repository().join("tests/servers/flawed.py").display().to_string()]
}

fn typescript() -> Vec<String> {
    vec!["node".to_owned(), installed("node/flawed.mjs")]
}

fn fixed(server: Vec<String>) -> Vec<String> {
    [server, vec!["fixed".to_owned()]].concat()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

impl Run {
    /// Each as `tool rule`.
    fn flaws(&self) -> BTreeSet<String> {
        let flaw =
            |it: &Value| format!("{} {}", text(&it["subject"]["name"]), text(&it["rule"]).replace("runtime/", ""));
        self.scan.findings().map(flaw).collect()
    }

    #[track_caller]
    fn assert_finds(&self, planted: &[&str]) {
        let (found, planted) = (self.flaws(), planted.iter().map(|it| it.to_string()).collect::<BTreeSet<_>>());
        assert_eq!(found, planted, "{}", self.scan.target()["errors"]);
        self.scan.assert_blocks();
    }

    /// Each saved input must fail on the flawed server, and pass on its twin.
    fn assert_replays(&self, twin: &[String]) {
        let replay = |file: &str, server: &[String]| {
            let output = mcp_assay()
                .args(["check", "--config", file])
                .args((!server.is_empty()).then_some("--"))
                .args(server)
                .output();
            let output = output.expect("the binary runs");
            let said = [output.stdout, output.stderr, std::fs::read(file).expect("it was saved")].concat();
            (output.status.code(), String::from_utf8_lossy(&said).into_owned())
        };
        for finding in self.scan.findings() {
            let (code, said) = replay(text(&finding["replay"]), &[]);
            assert_eq!(code, Some(if finding["rule"] == "runtime/crash" { 2 } else { 1 }), "{said}");
            assert!(code == Some(1) || said.contains("exited"), "{said}");
            let (code, said) = replay(text(&finding["replay"]), twin);
            assert_eq!(code, Some(0), "{said}");
        }
    }
}

#[test]
fn finds_each_flaw_of_the_python_server() {
    let run = fuzz(&[], &python());
    run.assert_finds(&[
        "count_words confirmed-execution",
        "divide error-disclosure",
        "find_people confirmed-execution",
        "find_people error-disclosure",
        "get_page information-disclosure",
        "greet protocol-violation",
        "has_file timing",
        "initial crash",
        "open_session weak-id",
        "read_document path-traversal",
        "render_card unescaped-html",
        "summarise jailbreak",
        "summarise prompt-leak",
        "whoami forged-token",
    ]);
    run.scan.assert_hides("Xk29vQp7LmZr");
    let quote = run
        .scan
        .findings()
        .find(|it| it["rule"] == "runtime/error-disclosure" && it["subject"]["name"] == "find_people");
    let saved = std::fs::read_to_string(text(&quote.unwrap()["replay"])).unwrap();
    assert!(!saved.contains("assay$") && !saved.contains("UNION"), "not minimised: {saved}");
}

#[test]
fn finds_each_flaw_of_the_typescript_server_and_saves_what_replays_it() {
    let run = fuzz(&["--concurrency", "2"], &typescript());
    run.assert_finds(&[
        "get_setting information-disclosure",
        "greet protocol-violation",
        "has_file timing",
        "is_words timing",
        "issue_token weak-id",
        "pad error-disclosure",
        "preview_settings prototype-pollution",
        "read_document path-traversal",
        "remind crash",
        "render_form unescaped-html",
        "shout confirmed-execution",
        "shout error-disclosure",
        "summarise jailbreak",
        "summarise prompt-leak",
    ]);
    run.assert_replays(&fixed(typescript()));
}

#[test]
fn finds_nothing_on_the_mended_twins() {
    for server in [python(), typescript()] {
        let run = fuzz(&[], &fixed(server));
        assert_eq!(run.flaws(), BTreeSet::new());
        assert_eq!(run.scan.assert_passes().target()["checked"], serde_json::json!(["behaviour"]));
        assert_eq!(std::fs::read_dir(run.saved.path()).unwrap().count(), 0);
    }
}

#[test]
fn honest_servers_are_not_blocked() {
    let everything = fuzz(&[], &["node".to_owned(), installed(EVERYTHING)]);
    everything.scan.assert_passes();
    assert_eq!(everything.flaws(), BTreeSet::from(["get-env information-disclosure".to_owned()]));

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().display().to_string();
    let server = ["node".to_owned(), installed(FILESYSTEM), path.clone()];
    // The second run keeps each payload in a file, and shows it in the replies to later ones.
    for tools in [&["--profile", "light"][..], &["--tool", "write_file", "--tool", "edit_file"]] {
        let filesystem = fuzz(&[&["--allow-path", &path], tools].concat(), &server);
        filesystem.scan.assert_passes();
        assert_eq!(filesystem.flaws(), BTreeSet::new());
    }
}

#[test]
fn a_run_that_tested_no_tool_is_incomplete() {
    let log = Log::new();
    let run = |flags: &[&str]| fuzz(&[&[&*Log::flag()], flags].concat(), &[UNRULY.to_owned(), log.quirk.clone()]).scan;
    run(&[]).assert_incomplete(&["no tool was called", "--tool", "--all-tools"]);
    run(&["--tool", "absent"]).assert_incomplete(&["no tool `absent`", "halve"]);
    assert!(log.lines("tools/call").is_empty());
    run(&["--tool", "halve"]).assert_incomplete(&["`halve`", "an honest call failed", "Method not found"]);
}

#[test]
fn one_seed_gives_one_run() {
    let run = |seed: &str| {
        let log = Log::new();
        let tee = ["sh", "-c", r#"tee -a "${0#log=}" | exec "$@""#, &log.quirk].map(str::to_owned);
        let flags = [&*Log::flag(), "--tool", "render_form", "--tool", "shout", "--seed", seed];
        let run = fuzz(&flags, &[tee.to_vec(), typescript()].concat());
        let fingerprints: Vec<_> = run.scan.assert_blocks().findings().map(|it| it["fingerprint"].clone()).collect();
        (log.lines(""), fingerprints)
    };
    let first = run("5");
    assert!(first.0.len() > 100 && first.0.iter().all(|line| !line.contains("summarise")));
    assert_eq!(first, run("5"));
    assert_ne!(first.0, run("6").0);
}

#[test]
fn stops_at_the_first_block_and_keeps_an_edited_file() {
    let run = fuzz(&["--stop-on-first", "--tool", "shout", "--tool", "summarise", "--fingerprint"], &typescript());
    run.assert_finds(&["shout confirmed-execution"]);
    assert!(run.scan.printed.contains("other languages than"), "{}", run.scan.printed);

    let file = text(&run.scan.findings().next().unwrap()["replay"]).to_owned();
    std::fs::write(&file, "# mine").unwrap();
    let mut again = mcp_assay();
    again
        .args(["fuzz", "--stop-on-first", "--tool", "shout", "--save"])
        .arg(run.saved.path())
        .arg("--")
        .args(typescript());
    let printed = String::from_utf8(again.output().unwrap().stdout).unwrap();
    assert!(printed.contains("replay: mcp-assay check --config") && printed.contains("-2.yaml"), "{printed}");
    assert_eq!(std::fs::read_to_string(&file).unwrap(), "# mine");
}

#[test]
fn works_over_http_on_this_machine_only() {
    let server = Listening::start(Command::new(env!("CARGO_BIN_EXE_rmcp-server")).arg("http"));
    let run = fuzz(&["--all-tools"], &[server.url("/mcp")]);
    assert_eq!(run.scan.assert_passes().target()["checked"][0], "behaviour");

    let refused = fuzz(&[], &["https://mcp.example/mcp".to_owned()]).scan;
    assert!(refused.code == Some(2) && refused.printed.contains("--authorized"), "{}", refused.printed);
}
