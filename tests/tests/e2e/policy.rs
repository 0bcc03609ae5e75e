//! An enrolled machine's policy, and each way in which a project might try to loosen it.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::pack_trust::renamed;
use crate::support::{Log, Scan, UNRULY, repository, unruly_over_http};
use crate::workshop::{Ran, Workshop, findings_of};

const HEAD: &str = "version = 1\nname = 'acme'\nserial = 1\n";
/// The kept listing names a host in `acme.test`.
const REQUIRED: &str = "packs.'acme/rules'.settings.hosts = ['acme.test']\n";
const KEY: &str = "test-only.key";

struct Enrolled(Workshop);

impl Enrolled {
    fn under(body: &str) -> Self {
        Self::until("2999-01-01", body)
    }

    fn until(expires: &str, body: &str) -> Self {
        let shop = Workshop::with_kept_pack();
        shop.write("policy.toml", format!("{HEAD}expires = {expires}\n{body}"));
        shop.ok(&format!("policy sign policy.toml --key {KEY}"));
        shop.ok(&format!("registry init registry --key {KEY} --vouch acme={KEY}.pub"));
        shop.ok(&format!("registry publish registry rules.wasm --key {KEY}"));
        shop.ok(&format!("policy publish registry policy.signed.json --key {KEY}"));
        let machine = Self(shop);
        machine.run("rules sync").expect(0, &[]);
        machine
    }

    fn command(&self, line: &str) -> std::process::Command {
        let (mut command, key) = (self.0.command(line), self.0.path(&format!("{KEY}.pub")));
        command.env("MCP_ASSAY_REGISTRY", self.0.path("registry"));
        command.env("MCP_ASSAY_REGISTRY_KEY", &key).env("MCP_ASSAY_POLICY_KEY", &key);
        command
    }

    fn run(&self, line: &str) -> Ran {
        Ran::of(&mut self.command(line))
    }

    /// Every report must also meet the published schema.
    fn scan(&self, line: &str) -> Scan {
        let scan = Scan::run(&mut self.command(&format!("scan --format json {line}")), b"");
        let schema = std::fs::read(repository().join("docs/report.schema.json")).expect("the schema is there");
        let schema: Value = serde_json::from_slice(&schema).expect("the schema is JSON");
        jsonschema::validate(&schema, &scan.report).expect("the report meets the schema");
        scan
    }
}

#[test]
fn no_flag_or_project_file_loosens_the_policy() {
    let machine = Enrolled::under(REQUIRED);
    let shop = &machine.0;
    shop.write("lax.toml", "packs.'acme/rules'.settings.hosts = ['other.test']");
    shop.write("unsigned.wasm", renamed(shop, "acme/rules"));
    let routes = [
        ("", None),
        ("--no-settings", None),
        ("--min-score 0", None),
        ("--pack unsigned.wasm --allow-unsigned", None),
        ("--fail-on none", Some("fail_on")),
        ("--profile light", Some("fail_on")),
        ("--ignore acme/rules", Some("ignore")),
        ("--select owasp", Some("select")),
        ("--settings lax.toml", Some("settings")),
        ("--repeat 1", Some("repeat")),
    ];
    for (flags, overridden) in routes {
        let scan = machine.scan(&format!("tools.json {flags}"));
        scan.assert_blocks();
        assert_eq!(findings_of(&scan, "acme/")[0]["evidence"], "acme.test", "{flags}");
        assert_eq!(scan.report["policy"]["overridden"][0]["name"].as_str(), overridden, "{flags}");
    }
    shop.write("mcp-assay.toml", "packs.'acme/rules' = { file = 'rules.wasm', settings.hosts = ['other.test'] }");
    let notes =
        ["blocked by the policy: 1 finding", "The policy overrides: fail_on none (flag); settings for acme/rules"];
    machine.run("scan tools.json --fail-on none --quiet").expect(1, &notes);
    let rows = ["fail_on flag none (the policy overrides it)", "acme/rules.hosts policy [\"acme.test\"]"];
    machine.run("policy explain --fail-on none").expect(0, &rows);
}

#[test]
fn a_flag_does_not_hide_what_a_listing_states() {
    let machine = Enrolled::under("gate.deny = ['weakness']");
    let tools = json!([{"name": "add", "description": "Adds two numbers.", "inputSchema": {"type": "object"}}]);
    machine.0.write("open.json", json!({"transport": "http", "bindAddress": "0.0.0.0:80", "tools": tools}).to_string());
    let line = "open.json --transport stdio --bind 127.0.0.1:80";
    machine.0.scan(&format!("{line} --deny weakness")).assert_passes();
    machine.scan(line).assert_blocks();
    machine.0.write("open.json", json!({"bindAddress": "0.0.0.0:80", "tools": tools}).to_string());
    assert_eq!(machine.scan(line).assert_blocks().report["targets"], machine.scan("open.json").report["targets"]);
}

#[test]
fn a_pack_of_another_publisher_stops_the_scan() {
    let machine = Enrolled::under("publishers = ['platform']");
    machine.run("scan tools.json").expect(0, &["Under the policy acme, serial 1"]);
    machine.run("scan tools.json --pack rules.wasm").expect(2, &["`acme` is not among its publishers"]);
    machine.0.write("own.wasm", renamed(&machine.0, "platform/rules"));
    machine.run("scan tools.json --pack own.wasm --allow-unsigned").expect(2, &["it is unsigned"]);
}

#[test]
fn a_barred_server_is_neither_launched_nor_contacted() {
    let machine = Enrolled::under("servers = { allow = [{ command = '*' }], deny = [{ command = 'unruly-server' }] }");
    let log = Log::new();
    let server = unruly_over_http(&[&log.quirk]);
    let before = log.lines("");
    let url = server.url("/mcp").replace("://", "://user:made-up-password@");
    for (target, gate) in
        [(format!("{} -- {UNRULY} {}", Log::flag(), log.quirk), "server_denied"), (url, "server_not_allowed")]
    {
        let scan = machine.scan(&format!("--fail-on none {target}"));
        scan.assert_blocks().assert_hides("made-up-password");
        assert_eq!(scan.target()["failed_gates"][0]["failed"][0]["gate"], gate);
        assert_eq!(scan.target()["score"], Value::Null);
    }
    assert_eq!(log.lines(""), before);
    machine.0.scan(&format!("{} -- {UNRULY} {}", Log::flag(), log.quirk)).assert_passes();
    assert_ne!(log.lines(""), before);
}

#[test]
fn an_exception_is_listed_and_a_policy_near_its_end_warns() {
    let exception = "[[exceptions]]\nrule = 'acme/rules'\nserver.file = 'tools.json'\nowner = 'platform'\n\
                     reason = 'our own wiki'\nexpires = 2999-01-01";
    let next_week = Timestamp::now() + SignedDuration::from_hours(7 * 24);
    let machine = Enrolled::until(&next_week.to_string(), &format!("{REQUIRED}{exception}"));
    let marked = "by the policy, for platform, until 2999-01-01T23:59:59Z: our own wiki";
    machine.run("scan tools.json").expect(0, &["score 100/100", "1 suppressed", marked]);
    machine.run("scan tools.json --quiet").expect(0, &["warning: the policy `acme` expires at"]);
    machine.run("doctor").expect(0, &["ok policy `acme` is verified", "warn warnings the policy `acme` expires at"]);
    let scan = machine.scan("tools.json");
    assert_eq!(findings_of(&scan, "acme/")[0]["suppressed"]["owner"], "platform");
    assert_eq!(scan.report["warnings"].as_array().map(Vec::len), Some(1));
    // The same server's name, from another file.
    machine.0.write("copy.json", machine.0.read("tools.json"));
    machine.scan("copy.json").assert_blocks();
}

#[test]
fn an_audit_reports_and_does_not_block() {
    let machine = Enrolled::under(&format!("mode = 'audit'\n{REQUIRED}servers.deny = [{{ name = 'wiki' }}]"));
    let notes = [
        "would be blocked by the policy: the server is denied by name wiki; 1 finding under fail_on high",
        "The policy would override: ignore acme/rules (flag)",
    ];
    machine.run("scan tools.json --ignore acme/rules").expect(0, &notes);
}

#[test]
fn signing_refuses_mistakes_and_replaces_no_input() {
    let shop = Workshop::with_kept_pack();
    let sign = |rest: &str, flags: &str| {
        shop.write("policy.toml", format!("\u{feff}{HEAD}{rest}").replace('\n', "\r\n"));
        shop.run(&format!("policy sign policy.toml --key {KEY} {flags}"))
    };
    sign("expires = 2001-01-01", "").expect(2, &["set a later `expires`"]);
    sign("expires = 2999-01-01\ngates = 1", "").expect(2, &["policy.toml", "line 5, column 1", "`gates`"]);
    sign("expires = 2999-01-01", &format!("--out {KEY}")).expect(2, &["would replace"]);
    assert!(!shop.path("policy.signed.json").exists());
    sign("expires = 2999-01-01", "").expect(0, &["Signed the policy acme, serial 1"]);
}

#[test]
fn a_denied_package_or_repository_is_not_fetched() {
    let site = crate::fetch::Site::start();
    let machine =
        Enrolled::under(&format!("servers.deny = [{{ package = 'npm:notes' }}, {{ url = '{}' }}]\n", site.origin));
    for target in ["npm:notes@1".to_owned(), format!("{}/notes.git", site.origin)] {
        let mut command = machine.command(&format!("scan --format json {target}"));
        Scan::run(command.env("npm_config_registry", &site.origin), b"").assert_blocks();
    }
    assert!(site.requests().is_empty());
}
