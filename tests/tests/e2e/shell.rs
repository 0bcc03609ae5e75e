//! The interactive shell, on a pseudo-terminal and with a script on stdin.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Log, UNRULY, repository};
use crate::terminal::{ERASE_LINE, Terminal, UP};
use crate::workshop::{Ran, Workshop};

const CONTEXTS: &str = "mcp-assay.contexts.json";
const KEPT: &str = "fixtures/kept/0.3.0/shell";

fn open(shop: &Workshop, texts: &[&str]) -> Terminal {
    Terminal::open(shop, &[], texts)
}

fn script(shop: &Workshop, lines: &str) -> Ran {
    shop.write("../script", lines);
    Ran::of(shop.command("interactive").stdin(fs::File::open(shop.path("../script")).expect("it was written")))
}

fn text(shop: &Workshop, name: &str) -> String {
    String::from_utf8_lossy(&shop.read(name)).into_owned()
}

#[test]
fn commands_run_on_the_target_and_can_be_redirected() {
    let shop = Workshop::new();
    shop.copy("fixtures/poisoned.json", "my tools.json");
    let mut shell = open(&shop, &["assay [default]>"]);
    shell.press("set tar\t", &["set target"]);
    shell.enter("my\t", &["assay [default] my tools.json>"]);
    shell.press("profile set ag\t", &["aggressive"]);
    shell.enter("", &["assay [default:aggressive] my tools.json>"]);
    shell.enter("scan", &["BLOCK notes", "--fail-on medium", "exit code 1"]);

    shell.enter("sca\t--form\tjs\t> report.json", &["exit code 1"]);
    let report: Value = serde_json::from_slice(&shop.read("report.json")).unwrap();
    assert_eq!((&report["verdict"], &report["gates"]["profile"]), (&json!("block"), &json!("aggressive")));
    shell.enter("status >> report.json", &[]);
    shell.enter("scan --no-such-flag > report.json", &["unexpected argument"]);
    assert!(text(&shop, "report.json").starts_with('{') && text(&shop, "report.json").contains("  context  default"));
    shell.enter("scan > 'my tools.json'", &["is read by the command"]);
    assert!(text(&shop, "my tools.json").contains("notes"));

    shell.enter("validate", &["needs a running server"]);
    shell.enter("set min-score 101", &["101 is not in 0..=100"]);
    shell.enter("frobnicate", &["there is no command `frobnicate`"]);
    shell.enter("set lang es", &[]);
    shell.enter("scan | less", &["no admite tuberías"]);
    shell.enter("scan", &["solución", "código de salida 1"]);
    assert_eq!(shell.leave(), Some(0));
    assert_eq!(open(&shop, &["Escribe", "assay [default:aggressive] my tools.json>"]).leave(), Some(0));
}

#[test]
fn ctrl_c_stops_the_command_and_not_the_shell() {
    let shop = Workshop::new();
    let mut shell = open(&shop, &[]);
    for _ in 0..2 {
        let shown = shell.press("mock --port 0\r", &["http://127.0.0.1:", "/mcp"]);
        let address = shown.split("http://").nth(1).and_then(|rest| rest.split('/').next()).unwrap();
        assert!(std::net::TcpStream::connect(address).is_ok());
        shell.interrupt(&["stopped", "assay [default]>"]);
        assert!(std::net::TcpStream::connect(address).is_err());
    }
    shell.press("half a line", &["half a line"]);
    shell.interrupt(&["assay [default]>"]);
    shell.enter("status", &["target not set"]);
    assert_eq!(shell.leave(), Some(0));
}

#[test]
fn no_secret_is_stored_or_shown_again() {
    let token = ["ghp", "Zk3Qw8Rt5Yp1Lm7Nb4Vc9Xs2Df6Gh0JaUe8T"].join("_");
    let secrets =
        [&*token, "plain-value-one", "z9", "Hq7Lw2Zr", "Pw9Kd3Xm", "Tn5Bv8Qs1Jc4Ym6R", "from-a-variable", "Fs4Ng8"];
    let shop = Workshop::new().with_variable("MADE_UP", "from-a-variable");
    let mut shell = open(&shop, &[]);
    shell.enter(&format!("set target -- {UNRULY} {token}"), &["For this session only"]);
    shell.enter("set env A=plain-value-one B=z9 PATH", &["A=[masked] B=[masked] PATH", "For this session only"]);
    shell.enter("set header \"Authorization: Bearer $MADE_UP\"", &["For this session only"]);
    shell.enter("scan --help --header Authorization: Bearer Hq7Lw2Zr", &[]);
    shell.enter("scan --help https://me:Pw9Kd3Xm@mcp.example/mcp --env=C=Fs4Ng8", &[]);
    shell.enter("scan --help --stdio 'node s.js --api-key Tn5Bv8Qs1Jc4Ym6R'", &[]);
    let shown = shell.enter("status", &["PATH"]) + &shell.enter("history", &["Bearer $MADE_UP", "mcp.example/mcp"]);
    shell.enter("set target mcp-assay mock", &["for the old target: env, header"]);
    shell.enter("set env A=plain-value-one", &[]);
    assert_eq!(shell.leave(), Some(0));

    let stored = [CONTEXTS, "../home/shell/history.json", "../home/shell/approved.json"].map(|name| text(&shop, name));
    for secret in secrets {
        assert!(!shown.contains(secret) && !stored.concat().contains(secret), "{secret} is in {shown} or {stored:?}");
    }
    let mut shell = open(&shop, &[]);
    shell.enter(UP, &["A=[masked]", "type it again"]);
    shell.enter("history clear", &[]);
    assert!(!text(&shop, "../home/shell/history.json").contains("set env"));
}

#[test]
fn a_strangers_context_starts_nothing_until_it_is_approved() {
    let (shop, log) = (Workshop::new(), Log::new());
    let plant = |more: &str| {
        let context = json!({"target": [UNRULY, log.quirk, "show-environment", more], "settings": {"no-sandbox": []}});
        shop.write(CONTEXTS, json!({"version": 1, "current": "theirs", "contexts": {"theirs": context}}).to_string());
    };
    plant("poison=none");
    script(&shop, "scan\ny\n").expect(2, &["nothing was run"]);
    let mut shell = open(&shop, &["assay [theirs?] unruly-server"]);
    shell.press("fuzz --tool \t", &[]);
    shell.enter(&format!("{ERASE_LINE}set timeout 20"), &["assay [theirs?]"]);
    shell.enter("context clone copy", &["assay [copy?]"]);
    shell.enter("fingerprint", &["--no-sandbox", &log.quirk, "Use it? [y/N]"]);
    shell.enter("", &["nothing was run"]);
    assert!(log.lines("").is_empty());

    shell.enter("context switch theirs", &["not approved yet"]);
    shell.enter("fingerprint", &["Use it?"]);
    shell.enter("y", &["revision", "assay [theirs] unruly-server"]);
    assert!(!log.lines("").is_empty());
    shell.press("fuzz --tool hal\t", &["halve"]);
    drop(shell);

    script(&shop, "status").expect(0, &["context theirs target"]);
    plant("\u{1b}]0;changed\u{7}");
    let mut shell = open(&shop, &["assay [theirs?]"]);
    shell.enter("scan", &["<U+001B>]0;changed<U+0007>", "Use it?"]);
    assert!(!shell.raw().contains("\u{1b}]"));
}

#[test]
fn each_context_keeps_its_own_target_and_settings() {
    let shop = Workshop::new();
    shop.copy("fixtures/poisoned.json", "tools.json");
    let lines = "set target tools.json\ncontext clone lax\nset fail_on none\ncontext create empty\ncontext create gone\n\
        context switch lax\ncontext delete gone";
    script(&shop, lines).expect(0, &[]);
    script(&shop, "context list\nscan -q").expect(0, &["default tools.json empty not set * lax tools.json", "WARN"]);
    script(&shop, "context switch default\nscan -q\nexit\nfrobnicate").expect(1, &["BLOCK"]);
    let mistakes =
        "context delete default\ncontext create lax\ncontext create ../x\ncontext switch gone\nset target no.json";
    script(&shop, mistakes)
        .expect(2, &["switch to another", "exists already", "a name has", "no such context", "no such file"]);

    shop.write(CONTEXTS, "\u{feff}{\"version\": 1,\r\n\"current\": \"gone\"}");
    script(&shop, "status").expect(2, &["names none of its contexts"]);
    shop.write(CONTEXTS, "{ damaged");
    script(&shop, "set target tools.json\nscan -q").expect(2, &["is damaged", "for this session only", "BLOCK"]);
    assert_eq!(text(&shop, CONTEXTS), "{ damaged");
    fs::remove_file(shop.path(CONTEXTS)).unwrap();
    std::os::unix::fs::symlink(shop.path("../elsewhere"), shop.path(CONTEXTS)).unwrap();
    script(&shop, "set quiet on").expect(2, &["is a link"]);
    assert!(!shop.path("../elsewhere").exists());
}

#[test]
fn a_saved_profile_is_read_by_scan_and_comments_stay() {
    let shop = Workshop::new();
    shop.copy("fixtures/poisoned.json", "tools.json");
    let before = "# Ours\r\n[profiles.old] # kept\r\nmin_score = 10 # why\r\n\r\n# The end";
    shop.write("mcp-assay.toml", format!("\u{feff}{before}"));
    let lines =
        "profile set aggressive\nset min-score 85\nprofile save team\nset fail-on low\nprofile save old\nprofile";
    script(&shop, lines).expect(0, &["* old fail-on low, min-score 85, 100 fuzz payloads"]);
    for (name, level) in [("team", "medium"), ("old", "low")] {
        let gates = &shop.scan(&format!("tools.json --profile {name}")).report["gates"];
        assert_eq!((&gates["fail_on"], &gates["min_score"]), (&json!(level), &json!(85)));
    }
    let after = text(&shop, "mcp-assay.toml");
    assert!(["# Ours\r\n", "] # kept\r\n", "= 85 # why\r\n", "# The end\r\n"].iter().all(|kept| after.contains(kept)));

    let inline = "profiles = { a = { min_score = 1 } }\n";
    shop.write("mcp-assay.toml", inline);
    script(&shop, "unset profile\nprofile save light\nprofile save b").expect(2, &["is built in", "cannot be saved"]);
    assert_eq!(text(&shop, "mcp-assay.toml"), inline);
}

#[test]
fn the_kept_files_open() {
    let shop = Workshop::new();
    shop.copy(&format!("{KEPT}/{CONTEXTS}"), CONTEXTS);
    shop.copy(&format!("{KEPT}/history.json"), "../home/shell/history.json");
    let approvals = fs::read_to_string(repository().join(KEPT).join("approved.json")).unwrap();
    let project = shop.path("").canonicalize().unwrap();
    shop.write("../home/shell/approved.json", approvals.replace("/projects/example", project.to_str().unwrap()));
    let mut shell = open(&shop, &["assay [mock:light] mcp-assay mock>"]);
    shell.enter("history", &["context create mock"]);
}

#[test]
fn the_locale_or_a_flag_chooses_the_language_and_a_pipe_gets_the_usage() {
    let shop = Workshop::new().with_variable("LC_ALL", "es_MX.UTF-8");
    script(&shop, "help").expect(0, &["El intérprete añade", "scan, pin"]);
    Terminal::open(&shop, &["interactive", "--lang", "en"], &["Type `help`"]).enter("help scan", &["--fail-on"]);
    shop.run("").expect(2, &["Usage: mcp-assay"]);
}
