//! The subjects and facts that saved listings yield.

use assay_collect::{CommandLineError, Options, Source, collect};
use assay_model::{Collected, Subject, SubjectKind, limits};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

fn read_with(content: &str, options: &Options) -> Collected {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let path = folder.path().join("saved.json");
    std::fs::write(&path, content).expect("the file is written");
    collect(&Source::File(path), options)
}

fn read(content: &Value) -> Collected {
    read_with(&content.to_string(), &Options::default())
}

fn facts(subject: &Subject) -> Value {
    subject.facts.as_ref().map(|facts| facts.root().to_serde()).unwrap_or_default()
}

/// How many times `marker` is in a subject, outside its excluded parts.
fn times_scanned(subject: &Subject, marker: &str) -> usize {
    let times = |node| subject.document.value(node).source().matches(marker).count();
    times(subject.node) - subject.excluded.iter().copied().map(times).sum::<usize>()
}

#[test]
fn a_file_gives_its_facts_and_flags_override_them() {
    let content = json!({
        "protocolVersion": "2025-06-18", "serverInfo": {"name": "notes", "version": "2.0"},
        "capabilities": {"tools": {"listChanged": true}, "prompts": {}},
        "source": "npm:notes", "transport": "Streamable-HTTP", "bindAddress": "127.0.0.1", "tools": [{"name": "add"}],
    });
    let mut expected = json!({
        "facts_version": 1, "live": false, "transport": "http", "source": "npm:notes", "bind_address": "127.0.0.1",
        "name": "notes", "version": "2.0", "revision": "2025-06-18", "declared": ["tools", "prompts"],
        "list_changed": ["tools"], "served": ["tools"],
    });
    assert_eq!(facts(&read(&content).subjects[0]), expected);

    let [source, transport, bind_address] = ["pypi:notes", "Pigeon", "::"].map(|flag| Some(flag.to_owned()));
    expected["source"] = json!(source);
    expected["transport"] = json!(transport);
    expected["bind_address"] = json!(bind_address);
    let options = Options { source, transport, bind_address, ..Options::default() };
    assert_eq!(facts(&read_with(&content.to_string(), &options).subjects[0]), expected);
}

#[test]
fn a_bare_array_has_an_empty_server_and_each_item_gets_its_kind_and_name() {
    let collected = read(&json!([
        {"name": "add", "inputSchema": {}}, {"description": "No name."}, {"name": "explain", "arguments": []},
        {"uri": "notes://index"}, {"name": "note", "uriTemplate": "notes://{id}"},
    ]));
    let subjects: Vec<_> =
        collected.subjects.iter().map(|subject| format!("{} {}", subject.kind, subject.name)).collect();
    let expected = ["server saved", "tool add", "tool #1", "prompt explain", "resource notes://index", "resource note"];
    assert_eq!(subjects, expected);
    assert_eq!(collected.subjects[0].body().source(), "{}");
    assert_eq!(facts(&collected.subjects[0])["served"], json!(["tools", "prompts", "resources"]));
}

#[test]
fn the_server_of_a_saved_reply_is_its_result() {
    let result = json!({"serverInfo": {"name": "notes"}, "instructions": "Keeps notes."});
    let collected = read(&json!({"jsonrpc": "2.0", "id": 1, "result": result}));
    assert_eq!((collected.name.as_str(), collected.errors.len(), collected.subjects.len()), ("notes", 0, 1));
    assert_eq!(collected.subjects[0].body().to_serde(), result);
}

#[test]
fn subjects_past_the_limit_are_reported() {
    let listing = |tools| format!(r#"{{"tools": [{}]}}"#, "{},".repeat(tools));
    // The server is a subject too.
    assert_eq!(read_with(&listing(limits::SUBJECTS - 1), &Options::default()).errors, [""; 0]);
    for tools in [limits::SUBJECTS, limits::SUBJECTS * 2] {
        let collected = read_with(&listing(tools), &Options::default());
        assert_eq!(collected.subjects.len(), limits::SUBJECTS);
        assert!(matches!(&collected.errors[..], [error] if error.contains("100000")), "{:?}", collected.errors);
    }
}

#[test]
fn a_fault_that_repeats_is_not_listed_without_end() {
    assert_eq!(read_with(&"1\n".repeat(10_000), &Options::default()).errors.len(), 11);
}

#[test]
fn targets_are_told_apart() {
    assert_eq!(Source::parse("-"), Source::Stdin);
    assert!(Source::parse("HTTPS://notes.example/mcp").is_live());
    assert_eq!(Source::parse("C://saved/http.json"), Source::File("C://saved/http.json".into()));
    let words = ["npx", "my server", "$HOME"].map(str::to_owned);
    assert_eq!(Source::command_line("npx 'my server' $HOME"), Ok(Source::Command(words.into())));
    assert_eq!(Source::command_line("npx 'my"), Err(CommandLineError::Unclosed));
    assert_eq!(Source::command_line("  "), Err(CommandLineError::Empty));
}

#[test]
fn a_password_is_a_secret_even_in_a_url_that_does_not_parse() {
    let collected = collect(&Source::parse("https://ann:made/up@notes.example/mcp"), &Options::default());
    assert!(collected.errors[0].contains("URL is not valid"), "{:?}", collected.errors);
    assert_eq!(collected.secrets, ["made/up"]);
}

/// JSON made of the keys that decide a shape, in any arrangement.
fn arrangement() -> impl Strategy<Value = Value> {
    let keys = vec![
        "tools",
        "prompts",
        "result",
        "jsonrpc",
        "id",
        "name",
        "description",
        "inputSchema",
        "instructions",
        "uri",
        "other",
    ];
    let leaf = prop_oneof![Just(json!("MARK")), Just(json!([{"name": "MARK"}])), Just(Value::Null)];
    leaf.prop_recursive(4, 24, 4, move |inner| {
        let members = prop::collection::vec((prop::sample::select(keys.clone()), inner.clone()), 0..4);
        prop_oneof![1 => prop::collection::vec(inner, 0..3).prop_map(Value::from), 4 => members.prop_map(Value::from_iter)]
    })
}

proptest! {
    #![proptest_config(Config { cases: 3_000, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Config::default() })]

    #[test]
    fn in_a_complete_scan_every_string_is_in_exactly_one_subject(content in arrangement()) {
        let collected = read(&content);
        if collected.errors.is_empty() {
            let scanned: usize = collected.subjects.iter().map(|subject| times_scanned(subject, "MARK")).sum();
            prop_assert_eq!(scanned, content.to_string().matches("MARK").count());
            let with_facts: Vec<_> = collected.subjects.iter().filter(|subject| subject.facts.is_some()).collect();
            prop_assert!(matches!(with_facts[..], [server] if server.kind == SubjectKind::Server));
            prop_assert!(collected.subjects.iter().all(|subject| subject.excluded.is_sorted()));
        }
    }
}
