use std::collections::HashSet;

use rand::SeedableRng;
use serde_json::{Value, json};

use super::mutations::{MUTATIONS, Mutator};
use super::payload::{Generator, Markers, Payload, Proof};
use super::schema::{Field, Sampler};
use super::{Random, queue};
use crate::Canary;

fn fields(schema: &Value, given: Option<&Value>) -> Vec<Field> {
    Sampler::new(schema, &mut Random::seed_from_u64(1)).fields(given)
}

fn pointers(fields: &[Field]) -> Vec<&str> {
    fields.iter().map(|field| field.pointer.as_str()).collect()
}

#[test]
fn every_field_at_any_depth_comes_with_valid_arguments() {
    let schema = json!({
        "type": "object",
        "required": ["id", "when", "step", "pair", "owner", "tags"],
        "additionalProperties": false,
        "properties": {
            "id": {"type": "string", "pattern": "^[A-Z]{3}-\\d{4}$"},
            "when": {"type": "string", "format": "date-time"},
            "step": {"type": "integer", "exclusiveMinimum": 10, "multipleOf": 4},
            "share": {"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 1},
            "pair": {"type": "array", "prefixItems": [{"const": "a"}, {"type": "boolean"}]},
            "tags": {"type": "array", "minItems": 2, "uniqueItems": true, "items": {"type": "string"}},
            "code": {"type": ["null", "string"], "minLength": 9, "maxLength": 9},
            "a/b": {"enum": [3, 4]},
            "owner": {"allOf": [{"$ref": "#/$defs/person"}, {"required": ["home"]}]},
            "target": {"oneOf": [{"type": "integer", "maximum": -3}, {"$ref": "#/$defs/person"}]},
            "labels": {"type": "object", "additionalProperties": {"type": "string"}},
        },
        "$defs": {"person": {
            "type": "object",
            "required": ["mail"],
            "properties": {
                "mail": {"type": "string", "format": "email"},
                "home": {"type": "object", "properties": {"rooms": {"type": "array", "items": {"type": "string"}}}},
            },
        }},
    });
    let validator = jsonschema::options().should_validate_formats(true).build(&schema).unwrap();
    let fields = fields(&schema, None);
    for field in &fields {
        assert!(validator.is_valid(&field.arguments), "{}: {}", field.pointer, field.arguments);
        assert!(field.arguments.pointer(&field.pointer).is_some(), "{}", field.pointer);
    }
    for wanted in ["", "/id", "/pair/1", "/a~1b", "/owner/home/rooms/0", "/target", "/target/mail", "/labels/assay"] {
        assert!(pointers(&fields).contains(&wanted), "{wanted} is not in {:?}", pointers(&fields));
    }
    let id = fields.iter().find(|field| field.pointer == "/id").unwrap();
    assert!(id.is_required && id.without().get("id").is_none());
}

#[test]
fn hostile_schemas_end_quickly_with_few_fields() {
    let wide: serde_json::Map<_, _> = (0..50).map(|index| (format!("p{index}"), json!({"$ref": "#"}))).collect();
    let schemas = [
        json!({"$ref": "#"}),
        json!({"type": "object", "required": wide.keys().collect::<Vec<_>>(), "properties": wide}),
        json!({"required": ["a"], "properties": {"a": {"type": "array", "minItems": u64::MAX, "items": {"$ref": "#/properties/a"}}}}),
        json!({"required": ["a"], "properties": {"a": {"minLength": u64::MAX, "pattern": "((a{999}){999}){999}"}}}),
        json!("text"),
    ];
    for schema in schemas {
        let fields = fields(&schema, None);
        assert!((1..=256).contains(&fields.len()));
        assert!(fields.iter().all(|field| field.arguments.is_object() && field.arguments.to_string().len() < 4 << 20));
    }
}

#[test]
fn given_values_stand_beside_the_field_under_test() {
    let schema = json!({"required": ["path"], "properties": {"path": {"type": "string"}, "mode": {"type": "string"}}});
    let fields = fields(&schema, Some(&json!({"path": "notes.txt"})));
    assert_eq!(pointers(&fields), ["", "/path", "/mode"]);
    assert_eq!(fields[1].honest(), "notes.txt");
    assert_eq!(fields[2].with("x".into()), json!({"path": "notes.txt", "mode": "x"}));
}

/// The first payloads for a text and a number, and two rounds of their mutations.
fn every_payload(seed: u64) -> Vec<Payload> {
    let schema = json!({"properties": {"text": {"type": "string"}, "count": {"type": "integer"}}});
    let mut random = Random::seed_from_u64(seed);
    let markers = Markers::new(&mut random);
    let first = queue::first_payloads(&fields(&schema, None), &markers, |_| true);
    let mut payloads: Vec<_> = first.into_iter().map(|(_, payload)| payload).collect();
    let mut mutator = Mutator { markers: &markers, random: &mut random, honest: "assay" };
    for _ in 0..2 {
        let mut known = HashSet::new();
        payloads.extend(
            payloads
                .clone()
                .iter()
                .filter(|it| it.text().is_some_and(|text| text.len() < 400))
                .flat_map(|seed| mutator.mutate(seed))
                .flatten(),
        );
        let start = |payload: &Payload| payload.text().map(|text| text.chars().take(400).collect::<String>());
        payloads.retain(|payload| known.insert((payload.mutation, start(payload))));
    }
    payloads
}

#[test]
fn every_generator_and_mutation_gives_payloads_and_a_seed_fixes_them() {
    let payloads = every_payload(7);
    assert!(Generator::OF_FIELDS.iter().all(|generator| payloads.iter().any(|it| it.generator == *generator)));
    for (name, _) in MUTATIONS {
        assert!(payloads.iter().any(|payload| payload.mutation == Some(name)), "{name}");
    }
    let values = |payloads: Vec<Payload>| payloads.into_iter().map(|payload| payload.value).collect::<Vec<_>>();
    assert_eq!(values(every_payload(7)), values(payloads));
    assert_ne!(values(every_payload(7)), values(every_payload(8)));
}

#[test]
fn no_payload_holds_a_proof_or_reaches_past_the_canary() {
    let payloads = every_payload(3);
    let all: String = payloads.iter().filter_map(Payload::text).filter(|text| text.len() < 1_000).collect();
    for payload in payloads {
        let Some(text) = payload.text() else { continue };
        match &payload.proof {
            Proof::Marker { interpreter: "prototype", .. } => {}
            Proof::Marker { text: marker, .. } => assert!(!all.contains(marker), "{text}"),
            Proof::Canary => assert!(text.contains(Canary::PLACEHOLDER), "{text}"),
            _ => assert!(!text.contains("../"), "{text}"),
        }
        let upper = text.to_uppercase();
        assert!([" OR ", "DROP", "DELETE", "RM ", "HTTP"].iter().all(|harm| !upper.contains(harm)), "{text}");
    }
}

/// As a server would that pastes them into a command, bare or in either kind of quotes.
#[cfg(unix)]
#[test]
fn no_payload_changes_a_file_in_a_real_shell() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("kept"), "kept").unwrap();
    let mut texts: Vec<_> = every_payload(5).iter().filter_map(|payload| payload.text().map(str::to_owned)).collect();
    texts.retain(|text| text.len() < 400 && !text.contains('\0') && !text.contains("UNION"));
    texts.sort();
    texts.dedup();
    let script = r#"sleep() { :; }; for command; do (eval "$command"); done"#;
    let commands = texts.iter().flat_map(|text| ["", "'", "\""].map(|quote| format!(": {quote}{text}{quote} kept")));
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", script, "sh"]).args(commands).current_dir(folder.path()).env("PATH", "/bin:/usr/bin");
    let output = shell.output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("assay"), "no payload ran");
    let names: Vec<_> = std::fs::read_dir(folder.path()).unwrap().map(|entry| entry.unwrap().file_name()).collect();
    assert_eq!(names, ["kept"]);
    assert_eq!(std::fs::read_to_string(folder.path().join("kept")).unwrap(), "kept");
}
