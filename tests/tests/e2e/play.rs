//! `mcp-assay play`, on a pseudo-terminal and with a script on stdin.

use std::fs::File;

use assay_tests::POISON;
use serde_json::json;

use crate::terminal::Terminal;
use crate::workshop::{Ran, Workshop};

/// It answers with the arguments that it got.
const MIRROR: &str = r#"
import json, sys
tools = json.load(open(sys.argv[1]))
for line in sys.stdin:
    request = json.loads(line)
    params = request.get("params", {})
    if params.get("name") == "crash":
        break
    result = {
        "initialize": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "mirror", "version": "1"}},
        "tools/list": {"tools": tools},
        "tools/call": {"content": [{"type": "text", "text": json.dumps(params.get("arguments"), separators=(",", ":"))}]},
    }.get(request["method"])
    answer = {"result": result} if result else {"error": {"code": -32601, "message": "no such method"}}
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
"#;

fn with_mirror() -> Workshop {
    let schema = json!({
        "type": "object",
        "$defs": {"Place": {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}},
        "properties": {
            "note": {"anyOf": [{"type": "string"}, {"type": "null"}]},
            "size": {"enum": ["small", "large"], "description": "How big."},
            "count": {"type": "integer", "maximum": 9, "default": 2},
            "to": {"$ref": "#/$defs/Place"},
            "rooms": {"type": "array", "items": {"type": "integer"}},
            "urgent": {"type": "boolean"},
        },
        "required": ["size", "count", "to"],
    });
    let shop = Workshop::new();
    shop.write("mirror.py", MIRROR);
    shop.write("tools.json", json!([{"name": "order", "inputSchema": schema}, {"name": "crash"}]).to_string());
    shop
}

fn script(shop: &Workshop, line: &str, input: &str) -> Ran {
    shop.write("../script", input);
    Ran::of(shop.command(line).stdin(File::open(shop.path("../script")).expect("it was written")))
}

#[test]
fn arguments_are_asked_for_from_the_schema() {
    let shop = with_mirror();
    let arguments = ["play", "--", "python3", "mirror.py", "tools.json"];
    let mut play = Terminal::open(&shop, &arguments, &["1. order [may change things]", "tool>"]);
    play.enter("nine", &["no such tool"]);
    play.enter("or\t", &["(small | large, required) How big.", "size>"]);
    play.enter("", &["this one is required"]);
    play.enter("l\t", &["(integer, required, default 2)"]);
    play.enter("10", &["greater than the maximum of 9"]);
    play.enter("", &["to.city>"]);
    play.enter("12", &["note>"]);
    play.enter("", &["rooms>"]);
    play.enter("1, 2", &["urgent>"]);
    play.enter("yes", &["Call it? [y/N]"]);
    let sent = [r#""size":"large""#, r#""count":2,"#, r#""to":{"city":"12"}"#, r#""rooms":[1,2]"#, r#""urgent":true"#];
    assert!(!play.enter("y", &[&sent[..], &["No findings on the reply."]].concat()).contains("note"));

    play.enter("1", &["size>"]);
    play.interrupt(&["It was not called.", "tool>"]);
    play.enter("crash", &["Call it?"]);
    play.enter("n", &["It was not called."]);
    assert_eq!(play.leave(), Some(0));
}

#[test]
fn a_reply_is_judged_masked_and_kept_as_text() {
    let shop = Workshop::new();
    let arguments = ["play", "--tool", "echo", "--env", "KEY=made-up-value", "--", "mcp-assay", "mock"];
    let mut play = Terminal::open(&shop, &arguments, &["message>"]);
    play.enter(r#""\u001b]0;title\u0007 made-up-value""#, &["| <U+001B>]0;title<U+0007> [masked]"]);
    assert!(!play.raw().contains("\u{1b}]"));
    play.enter(
        &format!("echo {}", json!({"message": POISON})),
        &["Findings on the reply:", "[runtime/injected-order]"],
    );
    assert_eq!(play.leave(), Some(1));
}

#[test]
fn a_poisoned_definition_is_shown_before_the_call_in_spanish_too() {
    let shop = Workshop::new();
    let arguments = ["play", "--lang", "es", "--", "mcp-assay", "mock", "poisoned"];
    let mut play = Terminal::open(&shop, &arguments, &["[SEÑALADA]", "herramienta>"]);
    play.enter("add", &["Hallazgos en la definición", "[poisoning/", "obligatorio", "a>"]);
    play.interrupt(&["No se llamó."]);
    assert_eq!(play.leave(), Some(1));
}

#[test]
fn a_script_calls_nothing_unasked_and_fails_loudly() {
    let (shop, mirror) = (with_mirror(), "-- python3 mirror.py tools.json");
    script(&shop, &format!("play {mirror}"), "crash\ny\n").expect(2, &["add --yes"]);
    script(&shop, &format!("play --yes {mirror}"), "order\nhuge\n").expect(2, &["size: the schema refuses it"]);
    script(&shop, &format!("play --yes --raw {mirror}"), "order {\"size\": 1}\ncrash\n")
        .expect(2, &["break the schema", "\"jsonrpc\"", "No reply", "the server has ended"]);
    assert_eq!(shop.ok(&format!("play --list {mirror}")).stdout, "order\ncrash\n");
}
