#![cfg(test)]

use assay_registry::{ManifestError, parse_manifest};
use serde_json::{Value, json};

fn manifest() -> Value {
    let rule = |id: &str, alias: &str| {
        json!({"id": id, "aliases": [alias], "kind": "threat", "severity": "high", "subjects": ["tool", "later-kind"],
               "supersedes": ["rules/other"], "tags": ["CWE-78", "LLM01:2025"], "about": "",
               "text": {"en": {"title": "T", "message": "M", "fix": "F"}}})
    };
    json!({"manifest_version": 1, "name": "acme/rules", "version": "1.0.0-rc.1", "description": "", "settings": {},
           "rules": [rule("first", "ACME-001"), rule("second-2", "ACME-002")]})
}

fn parse_with(edits: &[(&str, Value)]) -> Result<assay_model::Manifest, ManifestError> {
    let mut manifest = manifest();
    for (pointer, value) in edits {
        *manifest.pointer_mut(pointer).unwrap() = value.clone();
    }
    parse_manifest(manifest.to_string().as_bytes())
}

#[test]
fn each_broken_rule_is_named() {
    assert_eq!(parse_with(&[]).unwrap().rules.len(), 2);
    let wording = json!({"title": "T", "message": "M", "fix": "F"});
    for (pointer, value, cause) in [
        ("/name", json!("rules"), "`publisher/name`"),
        ("/name", json!("acme/../rules"), "`publisher/name`"),
        ("/name", json!("Acme/rules"), "`publisher/name`"),
        ("/name", json!("\u{430}cme/rules"), "`\\u{430}cme/rules`"),
        ("/name", json!("owasp/ssrf"), "a part of mcp-assay"),
        ("/name", json!("mcpassay/rules"), "a part of mcp-assay"),
        ("/name", json!("mcp-assay-official/rules"), "a part of mcp-assay"),
        ("/version", json!("1.0"), "semantic version"),
        ("/description", json!("x".repeat(3000)), "past the limit"),
        ("/settings", json!([]), "JSON Schema object"),
        ("/rules", json!(vec![manifest()["rules"][0].clone(); 1001]), "1001 rules"),
        ("/rules/0/id", json!(""), "rule id"),
        ("/rules/0/id", json!("a--b"), "rule id"),
        ("/rules/0/id", json!("a".repeat(65)), "rule id"),
        ("/rules/0/id", json!("second-2"), "given twice"),
        ("/rules/0/aliases/0", json!("ACME-002"), "given twice"),
        ("/rules/0/aliases/0", json!("SEC-900"), "kept for built-in"),
        ("/rules/0/aliases/0", json!("sec-004"), "like ACME-001"),
        ("/rules/0/aliases/0", json!("5EC-004"), "like ACME-001"),
        ("/rules/0/aliases/0", json!("owasp/ssrf"), "like ACME-001"),
        ("/rules/0/aliases/0", json!("THREAT"), "like ACME-001"),
        ("/rules/0/subjects", json!([]), "at least one kind"),
        ("/rules/0/subjects/0", json!("Tool"), "subject kind"),
        ("/rules/0/supersedes/0", json!("mcp-assay/owasp/ssrf"), "`pack/rule`"),
        ("/rules/0/tags/0", json!("a\u{1b}[2J"), "`a\\u{1b}[2J`"),
        ("/rules/0/tags", json!(vec!["a"; 65]), "65 entries"),
        ("/rules/0/text", json!({"es": wording}), "English wording"),
        ("/rules/0/text", json!({"en": wording, "e s": wording}), "language tag"),
        ("/rules/0/text/en/fix", json!(" "), "the fix in `en` is empty"),
        ("/rules/0/text/en/title", json!("x".repeat(201)), "the title has 201 bytes"),
        (
            "/rules/0/text/en",
            json!({"title": "T", "message": "M", "fix": "F", "about": "x".repeat(70_000)}),
            "`about` has",
        ),
        (
            "/rules/0/text/en",
            json!({"title": "T", "message": "M", "fix": "F", "terms": {"a": "x".repeat(201)}}),
            "a term has",
        ),
        ("/rules/0/about", json!("x".repeat(70_000)), "`about` has"),
        ("/rules/0/kind", json!("\u{1b}"), "unknown variant `\\u{1b}`"),
    ] {
        let error = parse_with(&[(pointer, value)]).unwrap_err().to_string();
        assert!(error.contains(cause), "{pointer}: {error}");
    }
}

#[test]
fn built_in_packs_may_use_their_aliases() {
    let manifest = parse_with(&[("/name", json!("mcp-assay/owasp")), ("/rules/0/aliases/0", json!("SEC-004"))]);
    assert_eq!(manifest.unwrap().rules[0].aliases, ["SEC-004"]);
}

#[test]
fn a_later_version_is_named_whatever_its_shape() {
    assert!(matches!(parse_with(&[("/manifest_version", json!(2))]), Err(ManifestError::Version(2))));
    assert!(matches!(parse_manifest(br#"{"manifest_version":3,"rules":{}}"#), Err(ManifestError::Version(3))));
}
