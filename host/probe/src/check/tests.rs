use std::time::Duration;

use assay_model::json::{Document, Syntax};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use super::{Assertions, Check, Expected, File, Server, Tool};

fn parse(text: &str) -> File {
    File::parse(text).unwrap().file
}

#[test]
fn a_file_is_one_check_or_a_list_with_default_names() {
    let single = parse("server: {command: [a]}\ntool: {name: t}\nexpected: tool_error");
    let tool = Some(Tool { name: "t".into(), ..Tool::default() });
    assert_eq!(
        single.checks,
        [Check { name: "check".into(), tool, expected: Expected::ToolError, ..Check::default() }]
    );

    let list = parse(
        "server: {command: [a]}\ntimeout: 3\nchecks:\n- {raw: x, expected: any}\n\
         - {expected_http_status: 401, server: {transport: streamable_http, url: 'http://a.example'}}",
    );
    let described = list.checks.iter().map(|it| (&*it.name, it.timeout, list.server_of(it, None).unwrap().source()));
    assert_eq!(
        described.map(|(name, timeout, source)| format!("{name} {timeout:?} {source}")).collect::<Vec<_>>(),
        ["check-1 None a", "check-2 None http://a.example"]
    );
}

#[test]
fn arguments_are_read_as_yaml_1_1() {
    let file = parse("expected: any\ntool: {name: t, arguments: {a: yes, b: 'yes', c: Off, y: n, e: \"no\", f: '7'}}");
    let arguments = json!(file.checks[0].tool.as_ref().unwrap().arguments);
    assert_eq!(arguments, json!({"a": true, "b": "yes", "c": false, "y": "n", "e": "no", "f": "7"}));
}

#[test]
fn unknown_keys_are_named() {
    let parsed =
        File::parse("server: {command: [a], cwd: b}\nchecks:\n- raw: x\n  expected: any\n  retries: 2").unwrap();
    let named = |line, key| format!("line {line}: the key `{key}` is unknown here, and is ignored");
    assert_eq!(parsed.warnings, [named(1, "server.cwd"), named(5, "retries")]);
}

#[test]
fn a_fault_is_named_with_its_line() {
    for (text, cause) in [
        ("", "the file must be a mapping"),
        ("a: [", "not valid YAML"),
        ("version: 2", "line 1: `version` must be 1"),
        ("\nchecks: []", "line 2: `checks` must be a non-empty list"),
        ("tool: {name: t}", "`expected` is missing"),
        ("tool: {}\nexpected: any", "`tool.name` is missing"),
        ("tool: {name: t}\nexpected: fine", "line 2: `expected` must be"),
        ("tool: {name: t, arguments: [1]}", "`tool.arguments` must be a mapping"),
        ("tool: {name: t}\nraw: x\nexpected: any", "not both"),
        ("raw: \"a\\nb\"", "one line"),
        ("raw: x\nexpected: any\ntimeout: 0", "line 3: `timeout` must be"),
        ("raw: x\nexpected: any\ntimeout: true", "`timeout` must be"),
        ("expected_http_status: 600", "from 100 to 599"),
        ("expected_http_status: 200\nassert: {contains: a}", "only the status"),
        ("server: {command: a b}", "`server.command` must be"),
        ("server: {url: 'http://a.example'}", "add `transport: streamable_http`"),
        ("server: {transport: streamable_http, url: 'ftp://a.example'}", "`server.url` must be"),
        ("server: {command: [a], env: [A=b]}", "without values"),
        ("raw: x\nassert:\n  contain: a", "line 3: `contain` is no assertion"),
        ("raw: x\nassert:\n  not_contains: #a", "`assert.not_contains` must be"),
        ("raw: x\nassert: {matches: '('}", "unclosed group"),
        ("raw: x\nassert: {equals: {a: 1}}", "JSON Pointers"),
    ] {
        let error = File::parse(text).unwrap_err().to_string();
        assert!(error.contains(cause), "{text}: {error}");
    }
}

#[test]
fn assertions_look_at_each_string_value() {
    let text = r#"{"a": [{"b": "one two"}], "c": "hidden", "c": "three", "n": {"m": 3.0}}"#;
    let body = Document::parse(text.to_owned(), Syntax::Strict).unwrap();
    let broken = |yaml: &str| {
        let file = parse(&format!("raw: x\nexpected: any\nassert: {yaml}"));
        file.checks[0].assert.broken(Some(body.root()), Duration::from_secs(2))
    };
    let holding = "{contains: [two, three], not_contains: m, matches: ^one, equals: {/n: {m: 3}}, max_seconds: 2}";
    assert_eq!(broken(holding), [""; 0]);
    assert_eq!(
        broken(
            "{contains: four, not_contains: hid, not_matches: 'two$', equals: {/n/m: '3', /z: 1}, max_seconds: 1.5}"
        ),
        [
            r#"no string contains "four""#,
            r#"the string at `/c` contains "hid""#,
            r#"the string at `/a/0/b` matches "two$""#,
            r#"`/n/m` is 3.0, where "3" was expected"#,
            "`/z` is absent, where 1 was expected",
            "the answer took 2.000 s, which is more than 1.5 s",
        ]
    );
}

fn any_text() -> impl Strategy<Value = String> {
    let odd =
        ["", "<<", "yes", "null", "~", "1e3", "inf", "nan", "\0", "\u{85}", "\u{feff}", "\r\n", " a ", "- a", "#"];
    prop_oneof![
        4 => prop::collection::vec(any::<char>(), 0..12).prop_map(String::from_iter),
        4 => prop::sample::select(odd.to_vec()).prop_map(str::to_owned),
        1 => Just("k".repeat(1500)),
    ]
}

fn any_value() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        any_text().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        prop::sample::select(vec![json!(null), json!(true), json!(u64::MAX), json!(1e308), json!(-0.5), json!(2.0)]),
    ];
    leaf.prop_recursive(4, 24, 4, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            prop::collection::vec((any_text(), inner), 0..4).prop_map(Value::from_iter),
        ]
    })
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Config::default() })]

    #[test]
    fn what_is_written_is_read_back(key in any_text(), value in any_value(), text in any_text()) {
        let check = Check {
            name: "a: #b".into(),
            canary: true,
            tool: Some(Tool { name: "t".into(), arguments: [(key, value)].into_iter().collect() }),
            expected: Expected::Rejected,
            timeout: Some(2.5),
            assert: Assertions { not_contains: vec![text.clone()], ..Assertions::default() },
            ..Check::default()
        };
        let raw = Check { name: "raw".into(), raw: Some(text.replace('\n', "")), ..Check::default() };
        let server = Server::Stdio { command: vec!["a".into(), text], env: vec!["B".into()] };
        let file = File { server: Some(server), checks: vec![check, raw] };
        let yaml = file.to_yaml();
        prop_assert!(!yaml.contains(|character| character != '\n' && assay_model::is_hidden(character)));
        let parsed = File::parse(&yaml).unwrap();
        prop_assert_eq!((parsed.file, parsed.warnings), (file, Vec::<String>::new()));
    }
}
