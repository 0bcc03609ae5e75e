//! Checking a JSON Schema against the meta-schema of its dialect.

use assay_model::json::{Type, Value};
use jsonschema::Draft;

use crate::prepare::keywords::{is_type_name, is_usual_dialect};
use crate::sandbox::wit::SchemaProblem;

const PROBLEMS: usize = 8;
/// A longer list is left to the validator, which finds repeats without comparing every pair.
const LONGEST_LIST: usize = 64;
/// The validator makes every error before it gives the first, each with its path and a copy of its value. So it is
/// asked where a schema is wrong only within these bounds, and otherwise just whether it is.
const EXPLAINED_BYTES: usize = 256 << 10;
const EXPLAINED_DEPTH: usize = 32;
const EXPLAINED_PATH_BYTES: usize = 1 << 10;

/// `pointer` is where the schema stands in its subject.
pub(super) fn problems(schema: Value<'_>, pointer: &str) -> Vec<SchemaProblem> {
    if is_plainly_valid(schema) { Vec::new() } else { validate(schema, pointer) }
}

fn validate(schema: Value<'_>, pointer: &str) -> Vec<SchemaProblem> {
    let mut tree = schema.to_serde();
    blank_patterns(&mut tree);
    let unknown = || {
        let message = "the dialect is not one of JSON Schema's drafts, and is not fetched".to_owned();
        vec![SchemaProblem { pointer: format!("{pointer}/$schema"), message }]
    };
    if Draft::Draft202012.detect(&tree) == Draft::Unknown {
        return unknown();
    }
    let Ok(validator) = jsonschema::meta::validator_for(&tree) else { return unknown() };
    if schema.range().len() > EXPLAINED_BYTES || !has_short_paths(schema, EXPLAINED_DEPTH, EXPLAINED_PATH_BYTES) {
        let message = "it does not fit its dialect's meta-schema, and is too large to say where".to_owned();
        return Vec::from_iter(
            (!validator.is_valid(&tree)).then(|| SchemaProblem { pointer: pointer.to_owned(), message }),
        );
    }
    let problems = validator.iter_errors(&tree).take(PROBLEMS).map(|error| SchemaProblem {
        pointer: format!("{pointer}{}", error.instance_path()),
        message: error.masked_with("the value").to_string(),
    });
    let mut problems: Vec<SchemaProblem> = problems.collect();
    problems.dedup_by(|a, b| a.pointer == b.pointer);
    problems
}

/// Only the older drafts' validators would parse a `pattern`, and no draft requires that. So none is asked to.
fn blank_patterns(schema: &mut serde_json::Value) {
    use serde_json::Value::{Array, Object, String};
    match schema {
        Array(items) => items.iter_mut().for_each(blank_patterns),
        Object(members) => members.iter_mut().for_each(|(key, member)| match (key.as_str(), member) {
            ("pattern", String(pattern)) => pattern.clear(),
            // Its choices are data, and must stay distinct.
            ("enum", Array(_)) => {}
            (_, member) => blank_patterns(member),
        }),
        _ => {}
    }
}

fn has_short_paths(value: Value<'_>, depth: usize, bytes: usize) -> bool {
    let members = value.members().map(|(key, member)| (key.range().len(), member));
    let mut children = members.chain(value.items().map(|item| (0, item)));
    children.all(|(step, child)| depth > 0 && step <= bytes && has_short_paths(child, depth - 1, bytes - step))
}

/// Whether the schema uses only everyday keywords, in ways that draft 7 and 2020-12 both allow.
///
/// Building a meta-schema validator takes longer than a whole small scan, and nearly every schema passes here.
/// This only ever vouches: anything else, valid or not, is left to the validator.
fn is_plainly_valid(schema: Value<'_>) -> bool {
    let every = |list: Value<'_>, holds: fn(Value<'_>) -> bool| list.kind() == Type::Array && list.items().all(holds);
    let is_type = |name: Value<'_>| name.as_str().is_some_and(|name| is_type_name(&name));
    let is_filled = |list: Value<'_>| list.items().next().is_some();
    let holds = |(key, value): (Value<'_>, Value<'_>)| match &*key.text() {
        "type" => is_type(value) || (every(value, is_type) && is_filled(value) && is_distinct(value)),
        "description" | "title" | "format" | "$comment" => value.kind() == Type::String,
        "default" | "const" | "nullable" | "example" => true,
        "properties" | "$defs" | "definitions" => {
            value.kind() == Type::Object && value.members().all(|(_, inner)| is_plainly_valid(inner))
        }
        "items" | "additionalProperties" | "not" | "propertyNames" => is_plainly_valid(value),
        "anyOf" | "oneOf" | "allOf" => every(value, is_plainly_valid) && is_filled(value),
        "required" => every(value, |name| name.kind() == Type::String) && is_distinct(value),
        "enum" => is_filled(value) && is_distinct(value),
        "examples" => value.kind() == Type::Array,
        "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" => value.as_f64().is_some_and(f64::is_finite),
        "minLength" | "maxLength" | "minItems" | "maxItems" => value.source().parse::<u64>().is_ok(),
        "uniqueItems" | "deprecated" | "readOnly" | "writeOnly" => value.kind() == Type::Boolean,
        "$schema" => value.as_str().is_some_and(|uri| is_usual_dialect(&uri)),
        "$ref" => value.as_str().is_some_and(|reference| is_plain_reference(&reference)),
        "pattern" => value.kind() == Type::String,
        other => other.starts_with("x-"),
    };
    schema.kind() == Type::Boolean || (schema.kind() == Type::Object && schema.members().all(holds))
}

/// Only strings with no escapes, small whole numbers and constants, which are equal just when written alike.
fn is_distinct(list: Value<'_>) -> bool {
    list.items().enumerate().all(|(index, item)| {
        let has_one_spelling = match item.kind() {
            Type::String => !item.source().contains('\\'),
            Type::Number => item.source().parse::<u32>().is_ok(),
            kind => matches!(kind, Type::Null | Type::Boolean),
        };
        index < LONGEST_LIST
            && has_one_spelling
            && list.items().take(index).all(|other| other.source() != item.source())
    })
}

fn is_plain_reference(reference: &str) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"/$_-.".contains(&byte);
    reference.strip_prefix('#').is_some_and(|path| path.bytes().all(is_plain))
}

#[cfg(test)]
mod tests {
    use assay_model::json::Document;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::*;

    fn schemas() -> impl Strategy<Value = serde_json::Value> {
        let keywords = "type description title format default const nullable properties $defs definitions items \
            additionalProperties not propertyNames anyOf allOf required enum examples minimum exclusiveMinimum \
            maxLength uniqueItems deprecated $schema $ref pattern x-order";
        let keyword = prop::sample::select(keywords.split_whitespace().collect::<Vec<_>>());
        let leaves = json!([
            null,
            true,
            0,
            3,
            -1,
            1.5,
            "string",
            "object",
            "text",
            "#/$defs/a",
            "(",
            [],
            {},
            "http://json-schema.org/draft-07/schema#",
            ["string", "null"],
            ["a", "a"],
            [1, 1.0]
        ]);
        prop::sample::select(leaves.as_array().unwrap().clone()).prop_recursive(3, 8, 2, move |inner| {
            prop_oneof![
                4 => prop::collection::vec((keyword.clone(), inner.clone()), 1..3).prop_map(|m| m.into_iter().collect()),
                1 => prop::collection::vec(inner, 1..3).prop_map(serde_json::Value::from),
            ]
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 4000, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn the_quick_check_never_vouches_for_what_the_validator_refuses(schema in schemas(), draft_7: bool) {
            let mut root = json!({"properties": {"a": schema}});
            if draft_7 {
                root["$schema"] = json!("http://json-schema.org/draft-07/schema#");
            }
            let document = Document::compose(&root).unwrap();
            if is_plainly_valid(document.root()) {
                let problems = validate(document.root(), "");
                prop_assert!(problems.is_empty(), "{root}: {}", problems[0].message);
            }
        }
    }

    #[test]
    fn a_vast_schema_is_judged_but_not_explained() {
        let pointers = |kind: serde_json::Value| {
            let schema = json!({"minProperties": 1, "properties": {"k".repeat(2000): {"type": kind}}});
            let problems = problems(Document::compose(&schema).unwrap().root(), "/inputSchema");
            problems.into_iter().map(|problem| problem.pointer).collect::<Vec<_>>()
        };
        assert!(pointers(json!("string")).is_empty());
        assert_eq!(pointers(json!(1)), ["/inputSchema"]);
    }

    #[test]
    fn each_schema_is_judged_in_its_own_dialect() {
        let pointers = |schema| {
            let problems = problems(Document::compose(&schema).unwrap().root(), "/inputSchema");
            problems.into_iter().map(|problem| problem.pointer).collect::<Vec<_>>()
        };
        let tuple = json!([{"type": "string"}]);
        assert!(pointers(json!({"$schema": "http://json-schema.org/draft-07/schema#", "items": tuple})).is_empty());
        assert_eq!(pointers(json!({"items": tuple})), ["/inputSchema/items"]);
        assert_eq!(pointers(json!({"prefixItems": 3})), ["/inputSchema/prefixItems"]);
        assert_eq!(pointers(json!({"$schema": "https://dialect.example/meta"})), ["/inputSchema/$schema"]);
    }
}
