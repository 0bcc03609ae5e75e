//! What a pack is shown, and the way back to the file's bytes.

use super::*;

static FIELDS: LazyLock<Ruleset> = LazyLock::new(|| echoing(plain(), "fields"));

/// The text that the file has where the detection points.
fn written(subjects: &[Subject], found: &Detection) -> String {
    let source = &subjects[found.subject].document.text()[found.extent.clone().unwrap()];
    serde_json::from_str(&format!("\"{source}\"")).unwrap()
}

/// As Python writes JSON.
fn ascii_only(json: &Value) -> String {
    let unit = |unit: u16| if unit < 0x80 { char::from(unit as u8).to_string() } else { format!("\\u{unit:04x}") };
    json.to_string().encode_utf16().map(unit).collect()
}

/// JSON with schema keywords in every wrong place, and repeated. `?` stands for a string that the server chose.
fn shapes() -> impl Strategy<Value = String> {
    let keys = "? ? ? name description title inputSchema outputSchema annotations function arguments properties \
        properties required items anyOf $defs $ref $schema type enum default patternProperties not _meta";
    let key = prop::sample::select(keys.split_whitespace().collect::<Vec<_>>());
    let leaf = prop::sample::select(vec!["\"?\"", "\"?\"", "1", "null"]).prop_map(str::to_owned);
    leaf.prop_recursive(6, 40, 4, move |inner| {
        let member = (key.clone(), inner.clone()).prop_map(|(key, value)| format!("\"{key}\":{value}"));
        prop_oneof![
            3 => prop::collection::vec(member, 0..4).prop_map(|members| format!("{{{}}}", members.join(","))),
            1 => prop::collection::vec(inner, 0..3).prop_map(|items| format!("[{}]", items.join(","))),
        ]
    })
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn every_string_and_key_is_a_field_once(schema in shapes(), rest in shapes(), is_prompt: bool) {
        let template = format!(r#"[{{"inputSchema":{schema},"arguments":[{{"name":"?","?":{rest}}},{rest}]}},{rest}]"#);
        let chosen: Vec<String> = (0..template.matches('?').count()).map(|index| format!("s{index:04}")).collect();
        let array: String = template.split('?').zip(chosen.iter().map(String::as_str).chain([""])).flat_map(<[_; 2]>::from).collect();
        let kind = if is_prompt { SubjectKind::Prompt } else { SubjectKind::Tool };
        let subjects = tools(array).iter().map(|tool| Subject { kind, ..tool.clone() }).collect();
        let found = detections(&FIELDS, &subjects);
        let mut shown: Vec<String> = found.iter().map(|found| written(&subjects, found)).collect();
        shown.retain(|text| text.starts_with("s0"));
        shown.sort();
        prop_assert_eq!(shown, chosen);
    }

    #[test]
    fn spans_are_whole_characters_at_the_right_bytes(key in awkward_text(), text in awkward_text(), escaped: bool) {
        static RULESETS: LazyLock<Vec<Ruleset>> = LazyLock::new(|| {
            let regexes = [PatternSpec::Regex("[^a-z ]|ss".into()), PatternSpec::ExactRegex(r"[\x80-\xff]".into())];
            let hits = echoing(with_patterns(regexes.into_iter().chain([words(&["marker", "api key", "漢", "fi"])])), "hits");
            let others = ["fields", "sentences", "first bytes", "surroundings"].map(|what| echoing(plain(), what));
            others.into_iter().chain([hits]).collect()
        });
        let tool = json!([{"description": text, "_meta": {&key: [0, text]}}]);
        let subjects = tools(if escaped { ascii_only(&tool) } else { tool.to_string() });
        for found in RULESETS.iter().flat_map(|ruleset| detections(ruleset, &subjects)) {
            let written = written(&subjects, &found);
            let holder = tool[0].pointer(&found.pointer).unwrap().as_str().unwrap_or(&key);
            prop_assert!(holder.contains(&written), "{found:?}");
            if found.excerpt.decoded_from.is_none() {
                prop_assert_eq!(&found.excerpt.evidence, &written);
            }
        }
    }
}

#[test]
fn findings_far_into_a_long_escaped_string_are_placed_exactly() {
    let tool = json!([{"description": "Ünï\n😀 \"the marker\" here. ".repeat(500)}]);
    let subjects = tools(ascii_only(&tool));
    let found = detections(
        &ruleset(
            Limits { findings_per_subject: 500, ..Limits::default() },
            vec![active(plain(), &[MARKER], json!({}))],
        ),
        &subjects,
    );
    let places: Vec<usize> = subjects[0].document.text().match_indices("marker").map(|(at, _)| at).collect();
    assert_eq!(
        found.iter().map(|found| found.extent.clone().unwrap()).collect::<Vec<_>>(),
        places.iter().map(|at| *at..at + 6).collect::<Vec<_>>()
    );
}

#[test]
fn long_text_is_cut_to_size() {
    let found = detections(&FIELDS, &tools(json!([{"é/".repeat(9000): "é".repeat(9000)}]))).remove(1);
    assert_eq!(found.pointer, format!("/{}…", "é~1".repeat(333)));
    assert_eq!((&found.args[0], found.excerpt.evidence), (&("é".repeat(200) + "…"), "é".repeat(300) + "…"));
}

#[test]
fn sentences_end_where_a_reader_ends_them() {
    let text = "One, e.g. this. Two is\nwrapped here!\n- item with words\n好。好";
    assert_eq!(
        evidence(&echoing(plain(), "sentences"), text),
        ["One, e.g. this.", "Two is\nwrapped here!", "- item with words", "好。", "好"]
    );
}

#[test]
fn the_sdk_finds_the_same_among_few_hits_and_many() {
    let (sequences, surroundings) = (echoing(plain(), "sequences"), echoing(plain(), "surroundings"));
    for fillers in [0, 3000] {
        let tool = json!([{"name": "sk-1 ".repeat(fillers), "title": "marker far too far sk-2", "description": "Yes. A b c marker near sk-3 d."}]);
        let evidence = |ruleset| detections(ruleset, &tools(&tool)).into_iter().map(|found| found.excerpt.evidence);
        assert_eq!(evidence(&sequences).collect::<Vec<_>>(), ["marker near sk-3"]);
        assert_eq!(evidence(&surroundings).collect::<Vec<_>>(), ["marker far too ", "b c marker near sk-"]);
    }
}

#[test]
fn traits_follow_references_whatever_their_order() {
    let to = |name: &str| json!({"$ref": format!("#/$defs/{name}")});
    let mut definitions: Value = (0..50).map(|link| (link.to_string(), to(&(link + 1).to_string()))).collect();
    definitions["50"] = json!({"type": "string", "enum": ["a"]});
    definitions["cycle"] = json!({"type": "object", "allOf": [to("cycle"), to("cycle")]});
    let properties = json!({
        "far": to("0"),
        "edge": to("45"),
        "near": to("50"),
        "cycle": to("cycle"),
        "optional": {"anyOf": [to("50"), {"type": "null"}]},
        "either": {"anyOf": [to("50"), {"type": "integer"}]},
        "list": {"type": "array", "items": to("50"), "maxItems": 3},
        "sibling": {"$ref": "#/properties/list/items"},
    });
    let tool = json!([{"inputSchema": {"$defs": definitions, "properties": properties, "required": ["near"]}}]);
    let traits: Vec<String> =
        detections(&echoing(plain(), "traits"), &tools(tool)).into_iter().flat_map(|found| found.args).collect();
    let expected = [
        "",
        "",
        "REQUIRED ACCEPTS_STRING ENUMERATED",
        "ACCEPTS_OBJECT",
        "ACCEPTS_STRING ENUMERATED",
        "ACCEPTS_STRING ACCEPTS_NUMBER",
        "ACCEPTS_ARRAY STRING_ITEMS ENUMERATED BOUNDED",
        "ACCEPTS_STRING ENUMERATED",
    ];
    assert_eq!(traits, expected);
}

#[test]
fn a_repeated_parameter_cannot_make_a_pack_fail() {
    let subjects = tools(r#"[{"inputSchema": {"properties": {"a": {"default": "first"}, "a": {}}}}]"#);
    let found = detections(&echoing(plain(), "defaults"), &subjects);
    assert_eq!((&*found[0].pointer, &*found[0].args[0]), ("/inputSchema/properties/a/default", "first"));
}

#[test]
fn the_deepest_schema_is_checked_on_a_workers_stack() {
    for dialect in ["http://json-schema.org/draft-07/schema#", "https://json-schema.org/draft/2020-12/schema"] {
        let mut schema = (0..125).fold(json!({"type": 1}), |inner, _| json!({"items": inner}));
        schema["$schema"] = dialect.into();
        let found = detections(&echoing(plain(), "schema"), &tools(json!([{"inputSchema": schema}])));
        assert_eq!(found[0].args, ["/inputSchema"]);
    }
}
