//! Reading case files. Nothing here needs a toolchain.
#![cfg(test)]

use std::fs;

use assay_author::{Draft, Suite};
use assay_model::{Example, Manifest};
use assay_registry::Pack;
use serde_json::{Value, json};

const FILE: &str = "a-rule.cases.toml";
const GOOD: &str = "flagged = ['x']\nquiet = ['y']\n";

fn manifest(name: &str) -> Manifest {
    serde_json::from_value(json!({
        "manifest_version": 1, "name": name, "version": "1.0.0", "settings": {},
        "rules": [{"id": "a-rule", "kind": "threat", "severity": "high", "subjects": ["tool", "server"],
                   "text": {"en": {"title": "T", "message": "M", "fix": "F"}}}],
    }))
    .unwrap()
}

fn load(name: &str, files: &[(&str, &str)]) -> Suite {
    let folder = tempfile::tempdir().unwrap();
    for (path, text) in files {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    Suite::load(folder.path(), &manifest(name)).unwrap()
}

fn problems(files: &[(&str, &str)]) -> Vec<String> {
    load("acme/rules", files).problems.iter().map(ToString::to_string).collect()
}

fn example(text: &str) -> Example {
    let draft = Draft { component: wasm_encoder::Component::new().finish(), manifest: manifest("acme/rules") };
    let bytes = draft.assemble(&load("acme/rules", &[(FILE, text)])).unwrap();
    Pack::admit_unsigned(bytes.into()).unwrap().manifest().rules[0].example.clone().unwrap()
}

fn expanded(case: &str) -> Value {
    serde_json::from_str(&example(&format!("flagged = [{case}]\nquiet = ['y']")).flagged).unwrap()
}

#[test]
fn shorthand_expands_to_subjects() {
    assert_eq!(
        expanded("'Some text.'"),
        json!([{"kind": "tool", "name": "example",
                "body": {"name": "example", "description": "Some text.", "inputSchema": {"type": "object"}}}])
    );
    assert_eq!(
        expanded("{ tool = { name = 'run', '$params' = { a = 'Text', b = { type = 'integer' } } } }")[0]["body"],
        json!({"name": "run", "inputSchema": {"type": "object", "properties": {
            "a": {"type": "string", "description": "Text"}, "b": {"type": "integer"}}}})
    );
    assert_eq!(
        expanded(
            "{ server = { '$facts' = { live = true }, '$server' = 'other' }, count = 1,
               resource = [{ uri = 'a://b', size = 1.5 }, { name = 'c', '$name' = 'd', at = 2026-01-02 }] }"
        ),
        json!([
            {"kind": "server", "name": "other", "body": {}, "facts": {"live": true}, "server": "other"},
            {"kind": "resource", "name": "a://b", "body": {"uri": "a://b", "size": 1.5}},
            {"kind": "resource", "name": "d", "body": {"name": "c", "at": "2026-01-02"}},
        ])
    );
}

#[test]
fn raw_json_keeps_nulls_and_duplicate_keys() {
    let cases = r#"flagged = [{ tool = '{"name": "a", "k": null, "k": 1, "$server": "s"}' }]
                   quiet = [{ tool = 'null' }]"#;
    let Example { flagged, quiet } = example(cases);
    assert_eq!(flagged, r#"[{"kind":"tool","name":"a","body":{"name":"a","k":null,"k":1},"server":"s"}]"#);
    assert_eq!(quiet, r#"[{"kind":"tool","name":"example","body":null}]"#);
}

#[test]
fn an_example_needs_no_settings() {
    assert_eq!(
        expanded("{ tool = { name = 'first' }, '$settings' = { a = 1 } }, { tool = { name = 'b' } }")[0]["name"],
        "b"
    );
}

#[test]
fn a_bom_and_crlf_change_nothing() {
    let text = "flagged = [\n  {\n    tool = { description = '''one\ntwo''' },\n  },\n]\nquiet = ['y']\n";
    assert_eq!(example(&format!("\u{feff}{}", text.replace('\n', "\r\n"))), example(text));
}

#[test]
fn a_bad_case_names_its_line_and_cause() {
    for (case, cause) in [
        ("'unclosed", "string"),
        ("7", "a string or a table"),
        ("{ tool = {}, evidance = 'x' }", "`evidance` is not one of"),
        ("{ tool = {}, severity = 'dire' }", "in `severity`"),
        ("{ tool = {}, count = 0 }", "in `count`"),
        ("{ tool = {}, evidence = '' }", "`evidence` is empty"),
        ("{ tool = {}, '$settings' = 1 }", "in `$settings`"),
        ("{ tool = { '$param' = {} } }", "`$param` is not one of"),
        ("{ tool = { '$params' = {}, inputSchema = {} } }", "no `inputSchema`"),
        ("{ tool = { '$server' = 1 } }", "`$server` must be a string"),
        ("{ tool = { a = nan } }", "JSON has no number"),
        ("{ tool = 'Not JSON.' }", "raw JSON"),
        ("{ tool = 1 }", "a table or a string of JSON"),
        ("{ prompt = {} }", "no subject that the rule looks at"),
        ("{ tool = {}, shown = 'absent' }", "in none of the case's subjects"),
    ] {
        let text = format!("\u{feff}quiet = ['y']\r\nflagged = [\r\n  'fine',\r\n  {case},\r\n]\r\n");
        let problems = problems(&[(FILE, &text)]);
        assert_eq!(problems.len(), 1, "{case}: {problems:?}");
        assert!(problems[0].contains(&format!("{FILE}:4: ")) && problems[0].contains(cause), "{case}: {problems:?}");
    }
}

#[test]
fn a_file_and_its_rule_must_agree() {
    for (files, cause) in [
        (&[][..], "the rule `a-rule` has no cases"),
        (&[(FILE, GOOD), ("b_rule.cases.toml", GOOD)], "no rule `b-rule`"),
        (&[(FILE, GOOD), ("src/a_rule.cases.toml", GOOD)], "already"),
        (&[(FILE, "flagged = ['x']")], "`quiet` needs at least 1"),
        (&[(FILE, "quiet = ['x']")], "`flagged` needs at least 1"),
        (&[(FILE, "flagged = ['x']\nquite = ['y']")], ":2: unknown field `quite`"),
        (&[(FILE, "flagged = ['x']\nquiet = [{ tool = {}, count = 1 }]")], ":2: a quiet case has no finding"),
    ] {
        let problems = problems(files);
        assert!(problems.len() == 1 && problems[0].contains(cause), "{cause}: {problems:?}");
    }
}

#[test]
fn files_are_found_anywhere_but_in_build_output() {
    let files = [("Cargo.toml", ""), ("src/target/A_Rule.cases.toml", GOOD), ("target/old.cases.toml", GOOD)];
    assert_eq!(problems(&files), [""; 0]);
}

#[test]
fn built_in_rules_need_more() {
    let suite = load("mcp-assay/owasp", &[(FILE, GOOD)]);
    let draft = Draft { component: wasm_encoder::Component::new().finish(), manifest: manifest("mcp-assay/owasp") };
    let error = draft.assemble(&suite).unwrap_err().to_string();
    for need in ["`flagged` needs at least 3", "`quiet` needs at least 3", "Spanish", "tags", "`about`"] {
        assert!(error.contains(need), "{need}: {error}");
    }
}
