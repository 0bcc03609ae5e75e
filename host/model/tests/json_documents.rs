//! The JSON reader, against serde_json wherever the two should agree.
#![cfg(test)]

use assay_model::json::{Document, ParseError, Position, Problem, Syntax, Type, Value};
use assay_model::limits::NESTING;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde::de::IgnoredAny;

fn strict(text: &str) -> Result<Document, ParseError> {
    Document::parse(text.to_owned(), Syntax::Strict)
}

fn one_of(choices: &'static str) -> impl Strategy<Value = String> + Clone {
    prop::sample::select(choices.split('|').collect::<Vec<_>>()).prop_map(str::to_owned)
}

/// The pieces of a string literal, each of which stands for one character.
fn characters(most: usize) -> impl Strategy<Value = Vec<String>> + Clone {
    let character = one_of(r#"a|b|0|1| |~|/|é|漢|😀|\"|\\|\/|\b|\f|\n|\r|\t|\u0061|\u0000|\u00E9|\u6f22|\ud83d\uDE00"#);
    prop::collection::vec(character, 0..most)
}

fn texts() -> impl Strategy<Value = String> {
    let string = |most| characters(most).prop_map(|characters| format!("\"{}\"", characters.concat()));
    let leaf = prop_oneof![string(12), one_of("null|true|false|0|-0|7|-12|1.5|0.25e2|1E-2|1e+3|18446744073709551616")];
    leaf.prop_recursive(4, 30, 5, move |inner| {
        let spaced = (one_of("|| |\n|\r\n|\t"), inner).prop_map(|(space, value)| format!("{space}{value}{space}"));
        let member = (string(3), spaced.clone()).prop_map(|(key, value)| format!("{key}:{value}"));
        prop_oneof![
            prop::collection::vec(spaced, 0..5).prop_map(|items| format!("[{}]", items.join(","))),
            prop::collection::vec(member, 0..5).prop_map(|members| format!("{{{}}}", members.join(","))),
        ]
    })
}

/// Each value that a client which keeps the last of duplicate keys can reach.
fn reachable<'a>(value: Value<'a>, out: &mut Vec<Value<'a>>) {
    out.push(value);
    let kept = value.members().filter(|(key, member)| value.get(&key.text()).unwrap().id() == member.id());
    value.items().chain(kept.map(|(_, member)| member)).for_each(|child| reachable(child, out));
}

fn assert_pointers_round_trip(text: &str) {
    let (document, tree) = (strict(text).unwrap(), serde_json::from_str::<serde_json::Value>(text).unwrap());
    let (root, mut values) = (document.root(), Vec::new());
    reachable(root, &mut values);
    for value in values {
        let pointer = value.pointer_from(root.id());
        assert_eq!(root.lookup(&pointer).map(Value::id), Some(value.id()), "{pointer}");
        assert_eq!(tree.pointer(&pointer), Some(&serde_json::from_str(value.source()).unwrap()), "{pointer}");
        let head = value.pointer_head(root.id(), 5);
        assert!(pointer.starts_with(&head) && head.len() >= pointer.len().min(5), "{head} of {pointer}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn values_agree_with_serde_json(text in texts()) {
        let (document, tree) = (strict(&text).unwrap(), serde_json::from_str::<serde_json::Value>(&text).unwrap());
        prop_assert_eq!(&document.root().to_serde(), &tree);
        let canonical = document.root().canonical();
        prop_assert_eq!(&serde_json::from_str::<serde_json::Value>(&canonical).unwrap(), &tree);
        prop_assert_eq!(strict(&canonical).unwrap().root().canonical(), canonical);
    }

    #[test]
    fn damaged_texts_are_accepted_just_when_serde_json_accepts_them(
        text in texts(),
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..3_usize, one_of("||,|:|\"|\\|[|]|{|}|0|-|+|.|e|u|t|/|//|\n|\u{1f}|\u{7f}|\u{c}|\u{a0}|\u{feff}|é")), 12),
    ) {
        for (at, removed, inserted) in edits {
            let at = text.floor_char_boundary(at.index(text.len() + 1));
            let damaged = [&text[..at], &inserted, &text[text.ceil_char_boundary(at + removed)..]].concat();
            // Skipping a value checks its grammar alone, so it too allows lone surrogates and huge numbers.
            let expected = serde_json::from_str::<IgnoredAny>(&damaged).is_ok();
            prop_assert_eq!(strict(&damaged).map(|document| document.root().to_serde()).is_ok(), expected, "{}", damaged);
        }
    }

    #[test]
    fn every_cut_is_named_as_one(text in texts(), at: prop::sample::Index) {
        let text = format!("[{text}]");
        let cut = &text[..text.floor_char_boundary(1 + at.index(text.len() - 1))];
        prop_assert_eq!(strict(cut).unwrap_err().problem, Problem::CutOff);
    }

    #[test]
    fn pointers_round_trip(text in texts()) {
        assert_pointers_round_trip(&text);
    }

    #[test]
    fn each_character_maps_to_where_it_is_written(characters in characters(40), repeats in prop::sample::select(vec![1, 1, 1, 90])) {
        let document = strict(&format!("  \"{}\"", characters.concat().repeat(repeats))).unwrap();
        let (value, text) = (document.root(), document.root().text());
        let mut written = 3;
        for ((offset, _), character) in text.char_indices().zip(characters.iter().cycle()) {
            prop_assert_eq!(value.source_offset(offset), written);
            written += character.len();
        }
        prop_assert_eq!((value.source_offset(text.len()), written), (document.text().len() - 1, document.text().len() - 1));
        for bytes in [0, 1, 7, usize::MAX] {
            let head = value.text_head(bytes);
            prop_assert!(text.starts_with(&*head) && head.len() >= bytes.min(text.len()) && head.len() <= bytes.saturating_add(3));
        }
        prop_assert!(value.is(&text) && !value.is(&(text.to_string() + "a")));
        prop_assert_eq!(value.is(&text[..text.floor_char_boundary(text.len() / 2)]), text.is_empty());
    }
}

#[test]
fn wide_arrays_and_objects_give_the_same_pointers() {
    let members: Vec<String> = (0..300).map(|index| format!(r#""k\/{}": [{index}]"#, index % 200)).collect();
    let items: Vec<String> = (0..300).map(|index| format!("[{index}]")).collect();
    let text = format!("[{{{}}}, [{}]]", members.join(","), items.join(","));
    assert_pointers_round_trip(&text);
    let document = strict(&text).unwrap();
    let nearest = |pointer| document.root().lookup_nearest(pointer).map(Value::source);
    assert_eq!([nearest("/0/k~17/9"), nearest("/0/k~1150/9"), nearest("/1/300")], [Some("[207]"), None, None]);
}

#[test]
fn a_pointer_has_one_spelling() {
    let document = strict(r#"{"a": [1, 2], "": {"": 3}, "~1": 4}"#).unwrap();
    let at = |pointer| document.root().lookup(pointer).map(Value::source);
    assert_eq!(["/a/1", "//", "/~01"].map(at), [Some("2"), Some("3"), Some("4")]);
    assert_eq!(["a", "/a/01", "/a/+1", "/a/-", "/a/2", "/a/", "/a/0/0"].map(at), [None; 7]);
}

#[test]
fn duplicate_keys_are_all_kept() {
    let document = strict(r#"{"b": {"x": 1}, "a": 0, "\u0062": 2}"#).unwrap();
    let root = document.root();
    assert_eq!(root.get_all("b").map(Value::source).collect::<Vec<_>>(), [r#"{"x": 1}"#, "2"]);
    assert_eq!(root.canonical(), r#"{"a":0,"b":{"x":1},"b":2}"#);
    let found = [root.get("b"), root.lookup("/b/x"), root.lookup_nearest("/b/x"), root.lookup_nearest("/a/x")];
    assert_eq!(found.map(|value| value.map(Value::source)), [Some("2"), None, Some("2"), None]);
}

#[test]
fn a_lone_surrogate_hides_nothing_after_it() {
    for (literal, text) in [
        (r#""\ud800a""#, "\u{fffd}a"),
        (r#""\udc00\ud800""#, "\u{fffd}\u{fffd}"),
        (r#""\ud800\u0061""#, "\u{fffd}a"),
        (r#""\ud800\ud83d\ude00""#, "\u{fffd}😀"),
        (r#""\ud800\néééé""#, "\u{fffd}\néééé"),
    ] {
        assert_eq!(strict(literal).unwrap().root().text(), text);
    }
}

#[test]
fn nesting_stops_at_the_limit() {
    let nested = |depth: usize| strict(&("[".repeat(depth) + &"]".repeat(depth)));
    assert_eq!(nested(NESTING).unwrap().root().kind(), Type::Array);
    for depth in [NESTING + 1, 1_000_000] {
        let position = Position { line: 1, column: NESTING + 1 };
        assert_eq!(nested(depth).unwrap_err(), ParseError { problem: Problem::TooDeep, position });
    }
}

#[test]
fn relaxed_syntax_adds_comments_and_trailing_commas_only() {
    let relaxed = |text: &str| Document::parse(text.to_owned(), Syntax::Relaxed).map(|read| read.root().canonical());
    for text in ["// é\r{\"a\": [\"//\"]} // end", "{/**/\"a\"/* \" */: [\"//\"]}", "{\"a\": [\"//\",],/**/}"] {
        assert_eq!(relaxed(text).unwrap(), r#"{"a":["//"]}"#);
        assert!(strict(text).is_err(), "{text}");
    }
    for text in ["[,]", "[1,,]", "{,}", "{a: 1}", "['a']", "[1] /* open", "[1 /*/ ]", "[1] /", "// nothing"] {
        assert!(relaxed(text).is_err(), "{text}");
    }
}

#[test]
fn a_sequence_has_many_roots() {
    let text = "{\"a\": [1]}\n2 \"b\"[]\n";
    let document = Document::parse_sequence(text.to_owned(), Syntax::Strict).unwrap();
    assert_eq!(document.roots().map(Value::source).collect::<Vec<_>>(), ["{\"a\": [1]}", "2", "\"b\"", "[]"]);
    assert_eq!(strict(text).unwrap_err().to_string(), "more text follows the JSON value at line 2, column 1");
}

#[test]
fn positions_count_lines_and_characters() {
    let line = |length: usize| format!("\"{}\",\r\n", "é😀a".repeat(length));
    let text = format!("[{}0]", [0, 3, 700, 1, 146].map(line).concat());
    let document = strict(&text).unwrap();
    let mut expected = Position { line: 1, column: 1 };
    for (offset, character) in text.char_indices() {
        assert_eq!(document.position(offset), expected);
        expected.column += 1;
        if character == '\n' {
            expected = Position { line: expected.line + 1, column: 1 };
        }
    }
    assert_eq!(strict("[\r\n \"é\" 1]").unwrap_err().to_string(), "expected `,` or `]` at line 2, column 6");
}
