//! Reports in Spanish: how the language is chosen, that no English is left, and that machines see no difference.

mod rules;
mod sources;

use std::sync::LazyLock;

use serde_json::Value;

use self::sources::{MESSAGES, SLOT};
use crate::support::{UNRULY, mcp_assay, repository};
use crate::workshop::{Ran, Workshop};

/// Shorter ones turn up by chance in the servers' own words.
const SHORTEST_FRAGMENT: usize = 10;
/// The members of JSON reports that are for people, or that differ from run to run.
const NOT_COMPARED: [&str; 9] =
    ["title", "message", "fix", "errors", "notes", "warnings", "detail", "advice", "elapsed_ms"];

/// The fixed parts of every English message and rule text, but for commands and other words that Spanish shares.
static ENGLISH: LazyLock<Vec<String>> = LazyLock::new(|| {
    let own = MESSAGES.iter().filter_map(|it| Some([it.english.clone(), it.spanish.clone()?]));
    let of_rules = rules::built_in().into_iter().map(|(_, rule)| {
        ["en", "es"].map(|code| &rule.text[code]).map(|it| format!("{}{{}}{}{{}}{}", it.title, it.message, it.fix))
    });
    let fragments = own.chain(of_rules).flat_map(|[english, spanish]| {
        let fragments = SLOT.split(&english).map(flowed);
        fragments
            .filter(|it| it.len() >= SHORTEST_FRAGMENT && it.contains(' ') && !spanish.contains(it))
            .collect::<Vec<_>>()
    });
    fragments.collect()
});

/// As one line, however it was wrapped.
fn flowed(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn english_in(text: &str) -> Vec<&'static String> {
    let text = flowed(text);
    ENGLISH.iter().filter(|fragment| text.contains(*fragment)).collect()
}

fn run(shop: &Workshop, language: &str, arguments: &[&str]) -> Ran {
    let (own, server) = arguments.split_at(arguments.iter().position(|it| *it == "--").unwrap_or(arguments.len()));
    Ran::of(shop.program("mcp-assay").args(own).args(["--lang", language]).args(server))
}

/// Returns what was printed in English and in Spanish.
#[track_caller]
fn assert_translated(shop: &Workshop, arguments: &[&str]) -> [Ran; 2] {
    let [english, spanish] = ["en", "es"].map(|language| run(shop, language, arguments));
    assert!(!english_in(&english.printed).is_empty(), "{arguments:?} shows nothing: {}", english.printed);
    assert_eq!(english_in(&spanish.printed), [""; 0], "{arguments:?}: {}", spanish.printed);
    assert_eq!(english.code, spanish.code, "{arguments:?}");
    [english, spanish]
}

#[track_caller]
fn assert_same_for_machines(shop: &Workshop, command: &str, arguments: &[&str]) {
    fn strip(value: &mut Value) {
        value.as_object_mut().into_iter().for_each(|it| it.retain(|key, _| !NOT_COMPARED.contains(&key.as_str())));
        value.as_object_mut().into_iter().flat_map(|it| it.values_mut()).for_each(strip);
        value.as_array_mut().into_iter().flatten().for_each(strip);
    }
    let [english, spanish] =
        assert_translated(shop, &[&[command, "--format", "json"], arguments].concat()).map(|ran| {
            let mut report = serde_json::from_str(&ran.stdout).unwrap_or_else(|_| panic!("{}", ran.printed));
            strip(&mut report);
            report
        });
    assert_eq!(english, spanish, "{command} {arguments:?}");
}

fn with_listings() -> Workshop {
    let shop = Workshop::new();
    ["poisoned.json", "clean.json"].iter().for_each(|name| shop.copy(&format!("fixtures/{name}"), name));
    shop
}

#[test]
fn the_flag_comes_before_the_settings_and_those_before_the_locale() {
    let shop = with_listings();
    let is_spanish = |variables: &[(&str, &str)], flags: &[&str]| {
        let mut command = shop.program("mcp-assay");
        ["LC_ALL", "LC_MESSAGES", "LANG", "LANGUAGE"].iter().for_each(|name| _ = command.env_remove(name));
        let ran = Ran::of(command.envs(variables.iter().copied()).args(["rules", "explain", "SEC-004"]).args(flags));
        ran.expect(0, &[]).stdout.contains("Gravedad")
    };
    assert!(is_spanish(&[("LANG", "es_MX.UTF-8")], &[]));
    assert!(is_spanish(&[("LC_ALL", ""), ("LC_MESSAGES", "es"), ("LANG", "en_GB")], &[]));
    assert!(!is_spanish(&[("LC_ALL", "C"), ("LANG", "es_ES"), ("LANGUAGE", "es")], &[]));
    assert!(!is_spanish(&[("LANG", "est_EE")], &[]));
    assert!(!is_spanish(&[("LANG", "es_ES")], &["--lang", "en"]));
    shop.write("mcp-assay.toml", "lang = 'en'");
    assert!(!is_spanish(&[("LANG", "es_ES")], &[]));
    assert!(is_spanish(&[], &["--lang", "es"]));
    shop.write("mcp-assay.toml", "lang = 'es'");
    assert!(is_spanish(&[("LANG", "C")], &[]));
}

#[test]
fn a_scan_is_in_spanish_in_every_format() {
    let shop = with_listings();
    shop.write("cut.json", r#"{"tools": [1"#);
    shop.write("mcp.json", r#"{"mcpServers": {"off": {"command": "off", "disabled": true}, "odd": {}}}"#);
    shop.write("mcp-assay.toml", "fail_on = 'none'\nignore = ['poisoning']");
    let fixtures = ["skills", "source/python"].map(|name| format!("{}/fixtures/{name}", repository().display()));
    let targets = ["poisoned.json", "cut.json", "mcp.json", &fixtures[0], &fixtures[1], "--min-score=90", "--verbose"];
    assert_same_for_machines(&shop, "scan", &targets);
    for format in ["text", "html", "markdown"] {
        assert_translated(&shop, &[&["scan", "--format", format], &targets[..]].concat());
    }
    // The rules' pages in a log are tested with the bundle.
    let mut log = run(&shop, "es", &[&["scan", "--format", "sarif"], &targets[..]].concat()).json();
    log["runs"][0]["tool"].take();
    assert!(log["runs"][0]["results"][0].is_object());
    assert_eq!(english_in(&log.to_string()), [""; 0], "{log}");
}

#[test]
fn an_incomplete_scan_says_why_in_spanish_and_quotes_the_server_as_it_spoke() {
    let shop = Workshop::new();
    for quirk in ["stuck-cursor", "refuse-prompts"] {
        assert_same_for_machines(&shop, "scan", &["--", UNRULY, quirk]);
    }
    assert_translated(&shop, &["scan", "--timeout", "0.5", "--", UNRULY, "mute"]);
    assert_translated(&shop, &["scan", "--", "no-such-mcp-server"]);
    assert_translated(&shop, &["scan", "--select", "no-such-rule", "--", UNRULY]);
    let [_, died] = assert_translated(&shop, &["scan", "--format", "json", "--", UNRULY, "die"]);
    died.expect(2, &["el servidor terminó (exit status: ", "fatal: the database refused"]);
}

#[test]
fn pins_and_baselines_are_reported_in_spanish_and_stored_alike() {
    let shop = with_listings();
    for language in ["en", "es"] {
        run(&shop, language, &["scan", "poisoned.json", "--save-baseline", language]).expect(1, &[]);
        run(&shop, language, &["pin", "clean.json", "--pins", &format!("{language}.pins")]).expect(0, &[]);
    }
    assert!(shop.read("en") == shop.read("es") && shop.read("en.pins") == shop.read("es.pins"));
    assert_translated(&shop, &["scan", "clean.json", "--compare-baseline", "en", "--save-baseline", "next", "-v"]);
    assert_translated(&shop, &["pin", "clean.json", "--pins", "en.pins"]);
    shop.copy("fixtures/poisoned.json", "clean.json");
    assert_translated(&shop, &["scan", "clean.json", "poisoned.json", "--pins", "en.pins"]);
}

#[test]
fn the_probes_report_in_spanish() {
    let shop = Workshop::new();
    assert_same_for_machines(&shop, "validate", &["--", UNRULY, "banner", "no-schema"]);
    let binary = mcp_assay().get_program().to_string_lossy().into_owned();
    assert_same_for_machines(&shop, "fuzz", &["--profile", "light", "--", UNRULY]);
    assert_translated(&shop, &["fuzz", "--profile", "light", "--tool", "add", "--", UNRULY]);
    assert_translated(&shop, &["fingerprint", "--", &binary, "mock"]);
    assert_translated(&shop, &["stress", "--duration", "100ms", "--users", "2", "--", UNRULY]);
    assert_translated(&shop, &["stress", "--tool", "absent", "--", UNRULY]);

    let check = "{name: sum, tool: {name: add}, expected: rejected, assert: {contains: [seven]}}";
    shop.write("checks.yaml", format!("version: 1\nchecks: [{check}]"));
    let [_, checked] = assert_translated(&shop, &["check", "--config", "checks.yaml", "--", UNRULY]);
    checked.expect(1, &["sum: FAIL: Se esperaba", "Resumen: 0 con éxito, 1 con fallo"]);
    assert_translated(&shop, &["check", "--config", "checks.yaml", "--format", "junit", "--", UNRULY, "die"]);
}

#[test]
fn the_doctor_and_the_list_of_rules_are_in_spanish() {
    let shop = Workshop::new();
    assert_translated(&shop, &["rules", "list"]);
    // With no PATH no runtime is started, and the first run's record of the binary serves the others.
    let doctor = |format| {
        let mut command = mcp_assay();
        command.env("MCP_ASSAY_HOME", shop.home()).env("PATH", "");
        Ran::of(command.args(["doctor", "--lang", "es", "--format", format, "--", UNRULY, "banner"])).printed
    };
    for (format, own) in [("text", "por revisar"), ("html", r#"<html lang="es">"#), ("markdown", "| Estado |")] {
        let report = doctor(format);
        assert!(report.contains(own) && english_in(&report).is_empty(), "{:?} in {report}", english_in(&report));
    }
}
