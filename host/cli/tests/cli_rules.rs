//! `rules` and `doctor`.

mod common;

use common::Desk;
use serde_json::json;

#[test]
fn the_list_has_the_same_rules_in_both_formats() {
    let desk = Desk::new();
    let rules = desk.run(&["rules", "list", "--format", "json"]).json();
    let rules = rules.as_array().unwrap();
    let rule = rules.iter().find(|rule| rule["aliases"] == json!(["SEC-013"])).unwrap();
    let facts = ["id", "pack", "kind", "severity"].map(|key| rule[key].as_str().unwrap());
    assert_eq!(facts, ["owasp/prompt-injection", "owasp", "threat", "high"]);

    let text = desk.run(&["rules", "list"]).stdout;
    for (rule, line) in rules.iter().zip(text.lines().skip(1)) {
        assert!(line.starts_with(rule["id"].as_str().unwrap()) && line.ends_with(rule["title"].as_str().unwrap()));
    }
    assert!(text.contains(&format!("{} rules in ", rules.len())));
}

#[test]
fn a_rule_is_explained_by_id_or_alias() {
    let desk = Desk::new();
    let page = desk.run(&["rules", "explain", "sec-013"]).stdout;
    assert_eq!(page, desk.run(&["rules", "explain", "owasp/prompt-injection"]).stdout);
    assert!(
        ["owasp/prompt-injection: ", "\nFix\n", "\nFlagged\n  {", "\nNot flagged\n  {"]
            .iter()
            .all(|part| page.contains(part))
    );
    assert_ne!(page, desk.run(&["rules", "explain", "sec-013", "--lang", "es"]).stdout);

    let unknown = desk.run(&["rules", "explain", "owasp/prompt-injecton"]);
    assert!(unknown.code == 2 && unknown.stderr.contains("`owasp/prompt-injection`?"), "{}", unknown.stderr);
}

#[test]
fn the_self_test_runs_two_examples_for_every_rule() {
    let desk = Desk::new();
    let rules = desk.run(&["rules", "list", "--format", "json"]).json().as_array().unwrap().len();
    // `runtime/blocked-command` flags nothing until it is given a list.
    let rules = rules - 1;
    let run = desk.run(&["doctor", "--self-test"]);
    assert!(run.code == 0 && run.stdout.contains(&format!("all {} examples", 2 * rules)), "{}", run.all());
    assert_eq!(desk.run(&["doctor", "--self-test", "--watch"]).code, 2);
}
