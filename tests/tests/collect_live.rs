//! The subjects and facts that live servers yield. Packs rely on these keys, and no report shows them.
//!
//! This is apart from `e2e` because collecting makes a process adopt and kill orphans, which would hide them there.

use std::process::Command;

use assay_collect::{Options, Source, collect};
use assay_model::{Collected, Subject, SubjectKind};
use assay_tests::{Listening, POISON};
use serde_json::{Value, json};

const UNRULY: &str = env!("CARGO_BIN_EXE_unruly-server");

fn launch(quirks: &[&str]) -> Collected {
    let words = [&[UNRULY], quirks].concat().into_iter().map(str::to_owned).collect();
    complete(collect(&Source::Command(words), &Options::default()))
}

fn complete(collected: Collected) -> Collected {
    assert_eq!(collected.errors, [""; 0]);
    collected
}

fn facts(subject: &Subject) -> Value {
    subject.facts.as_ref().map(|facts| facts.root().to_serde()).unwrap_or_default()
}

/// The name and facts of each subject of a kind.
fn of_kind(collected: &Collected, kind: SubjectKind) -> Vec<(&str, Value)> {
    let subjects = collected.subjects.iter().filter(|subject| subject.kind == kind);
    subjects.map(|subject| (subject.name.as_str(), facts(subject))).collect()
}

fn change(change: &str, round: u32, between: &str) -> Value {
    json!({"facts_version": 1, "change": change, "round": round, "between": between})
}

fn halve_changed(round: u32, between: &str) -> Value {
    let mut facts = change("changed", round, between);
    facts["previous"] = json!({"name": "halve", "description": "Halves a number.", "inputSchema": {"type": "object", "properties": {}}});
    facts
}

#[test]
fn a_stdio_server_has_these_facts() {
    let collected = launch(&["banner", "chatty", "refuse-prompts", "revision=2025-06-18"]);
    let results = ["initialize", "tools/list", "resources/list", "resources/templates/list"]
        .map(|method| json!({"method": method, "revision": "2025-06-18"}));
    let expected = json!({
        "facts_version": 1, "live": true, "transport": "stdio", "name": "unruly", "version": "1.2.3",
        "revision": "2025-06-18", "declared": ["tools", "prompts", "resources"], "served": ["tools", "resources"],
        "refused": ["prompts"], "list_changed": ["tools"], "session_ids": [],
        "stdout_noise": ["Unruly 1.2.3 is ready \u{fffd}", r#"{"level":"info","error":"none","method":"start"}"#],
        "server_requests": ["ping", "roots/list"], "notifications": ["notifications/message"], "results": results,
    });
    assert_eq!(of_kind(&collected, SubjectKind::Server), [("unruly", expected)]);
}

#[test]
fn http_servers_have_these_facts() {
    let server = Listening::start(Command::new(UNRULY).args(["http", "cors", "both-eras"]));
    let options = Options {
        headers: vec![("Authorization".into(), "bearer made-up-token".into())],
        bind_address: Some("0.0.0.0".into()),
        ..Options::default()
    };
    let collected = complete(collect(&Source::parse(&server.url("/mcp")), &options));
    assert_eq!(collected.secrets, ["bearer made-up-token", "made-up-token", "session-0001", "session-0002"]);
    let seen = facts(&collected.subjects[0]);
    let expected = json!({
        "transport": "http", "url": server.url("/mcp"), "credentials_sent": true, "bind_address": "0.0.0.0",
        "revision": "2026-07-28", "session_ids": ["session-0001", "session-0002"], "endpoint": null,
        "cors": {"allow_origin": "*", "allow_credentials": true},
    });
    expected.as_object().into_iter().flatten().for_each(|(key, value)| assert_eq!(&seen[key], value, "{key}"));
    let listed = json!({
        "method": "tools/list", "revision": "2026-07-28", "result_type": "complete", "ttl_ms": 60_000, "cache_scope": "public",
    });
    assert_eq!(seen["results"][1], listed);

    let seen = facts(&complete(collect(&Source::parse(&server.url("/sse")), &Options::default())).subjects[0]);
    assert_eq!(seen["transport"], "sse");
    assert_eq!(seen["credentials_sent"], false);
    assert_eq!(seen["endpoint"], server.url("/messages?sessionId=stream-0001"));
    assert_eq!(seen["session_ids"], json!(["stream-0001"]));
}

#[test]
fn what_is_served_need_not_be_declared() {
    let seen = facts(&launch(&["declare=tools"]).subjects[0]);
    assert_eq!(seen["declared"], json!(["tools"]));
    assert_eq!(seen["served"], json!(["tools", "prompts", "resources"]));
}

#[test]
fn an_unchanged_definition_is_one_subject_with_no_facts() {
    let collected = launch(&["reorder", "both-eras"]);
    assert_eq!(of_kind(&collected, SubjectKind::Tool), ["add", "negate", "halve"].map(|name| (name, Value::Null)));
}

#[test]
fn each_version_of_a_changed_definition_is_a_subject() {
    for (quirks, expected) in [
        (["poison=last", "only=2", "one-era"], halve_changed(2, "rounds")),
        (["poison=last", "only=legacy", "both-eras"], halve_changed(1, "revisions")),
    ] {
        let collected = launch(&quirks);
        assert_eq!(of_kind(&collected, SubjectKind::Tool)[2..], [("halve", Value::Null), ("halve", expected)]);
        assert_eq!(collected.counts.tools, 3);
    }
}

#[test]
fn the_order_of_the_eras_does_not_depend_on_a_slow_start() {
    let collected = launch(&["poison=last", "only=legacy", "both-eras", "any-order", "slow=1500"]);
    assert_eq!(of_kind(&collected, SubjectKind::Tool)[3], ("halve", halve_changed(1, "revisions")));
    assert_eq!(facts(&collected.subjects[0])["revision"], "2026-07-28");
}

#[test]
fn added_and_removed_definitions_are_marked() {
    let collected = launch(&["swap-tool"]);
    let (removed, added) = (change("removed", 2, "rounds"), change("added", 2, "rounds"));
    let expected = [("add", Value::Null), ("negate", removed), ("halve", Value::Null), ("square", added)];
    assert_eq!(of_kind(&collected, SubjectKind::Tool), expected);
    assert_eq!(collected.counts.tools, 4);
}

#[test]
fn duplicates_within_a_listing_count_and_are_no_change() {
    let collected = launch(&["duplicate-name", "both-eras"]);
    let expected = ["add", "negate", "add", "halve"].map(|name| (name, Value::Null));
    assert_eq!(of_kind(&collected, SubjectKind::Tool), expected);
    assert_eq!(collected.counts.tools, 4);
}

#[test]
fn other_instructions_for_older_clients_are_marked() {
    let collected = launch(&["both-eras", "poison=instructions", "only=legacy"]);
    let further = collected.subjects.last().expect("there are subjects");
    assert!(further.body().get("instructions").is_some_and(|text| text.is(POISON)));
    let mut expected = change("changed", 1, "revisions");
    expected["previous"] = collected.subjects[0].body().to_serde();
    assert_eq!(facts(further), expected);
}

#[test]
fn a_member_that_every_page_repeats_is_one_subject() {
    let collected = launch(&["unknown-fields"]);
    assert_eq!(of_kind(&collected, SubjectKind::Server)[1..], [("unruly", Value::Null)]);
}
