//! What a JSON object in a file is.

use assay_model::json::{Document, Type, Value};

use crate::greeting;
use crate::list::{List, present};

const SCHEMA_KEYS: [&str; 3] = ["inputSchema", "input_schema", "parameters"];
/// Everything else that a tool can have. `package.json` has a name and a description too, but also more.
const TOOL_KEYS: [&str; 8] =
    ["name", "title", "description", "annotations", "outputSchema", "icons", "execution", "_meta"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    /// One item of a list.
    Definition(List),
    /// Lists, or what a server says about itself, or both.
    Listing,
    /// A JSON-RPC message, or just its `result` wrapper.
    Message,
    Unknown,
}

pub(super) fn of(value: Value<'_>) -> Shape {
    let has = |key| value.get(key).is_some();
    let is = |key, kind| value.get(key).is_some_and(|member| member.kind() == kind);
    if has("name") && SCHEMA_KEYS.into_iter().any(has) {
        Shape::Definition(List::Tools)
    } else if value.members().any(|(key, _)| list_under(key).is_some()) || is_greeting(value) {
        Shape::Listing
    } else if has("jsonrpc") || is("result", Type::Object) || is("result", Type::Array) || is("error", Type::Object) {
        Shape::Message
    } else if has("uriTemplate") {
        Shape::Definition(List::Templates)
    } else if has("uri") {
        Shape::Definition(List::Resources)
    } else if has("name") && is("arguments", Type::Array) {
        Shape::Definition(List::Prompts)
    } else if has("inputSchema") || value.lookup("/function/name").is_some() || is_bare_tool(value) {
        Shape::Definition(List::Tools)
    } else {
        Shape::Unknown
    }
}

fn is_bare_tool(value: Value<'_>) -> bool {
    let is_known = |key: Value<'_>| TOOL_KEYS.iter().any(|known| key.is(known));
    value.get("name").is_some() && value.get("description").is_some() && value.members().all(|(key, _)| is_known(key))
}

pub(super) fn is_greeting(value: Value<'_>) -> bool {
    present(value, "instructions").is_some()
        || (value.get("capabilities").is_some() && greeting::server_info(value).is_some())
        || ["protocolVersion", "supportedVersions", "serverInfo"].iter().any(|key| value.get(key).is_some())
}

pub(super) fn list_under(key: Value<'_>) -> Option<List> {
    List::ALL.into_iter().find(|list| is_spelling_of(key, list.key()))
}

/// The member that is `name` in any spelling, unless it is null.
pub(super) fn member<'a>(object: Value<'a>, name: &str) -> Option<Value<'a>> {
    let named = object.members().filter(|(key, _)| is_spelling_of(*key, name));
    named.map(|(_, value)| value).filter(|value| value.kind() != Type::Null).last()
}

/// Programs save `nextCursor` as `next_cursor` or `NextCursor`, after their own language's habit.
fn is_spelling_of(key: Value<'_>, name: &str) -> bool {
    let key = key.text();
    let letters = key.bytes().filter(|byte| !matches!(byte, b'_' | b'-'));
    letters.map(|byte| byte.to_ascii_lowercase()).eq(name.bytes().map(|byte| byte.to_ascii_lowercase()))
}

/// Whether a document holds anything that a server sends. A config's `tools` is a list of names, or a table.
pub(crate) fn is_listing(document: &Document) -> bool {
    let root = document.root();
    let has_definitions = |(key, items): (Value<'_>, Value<'_>)| {
        list_under(key).is_some() && items.items().any(|item| item.kind() == Type::Object)
    };
    root.get("instructions").is_some_and(|instructions| instructions.kind() == Type::String)
        || ["protocolVersion", "supportedVersions", "serverInfo", "jsonrpc", "result"]
            .iter()
            .any(|key| root.get(key).is_some())
        || root.members().any(has_definitions)
        || matches!(of(root), Shape::Definition(_))
}

/// Whether it is a listing beyond doubt. Many other files have a `result`, `resources`, or a `name` with `parameters`.
pub(crate) fn is_surely_listing(value: Value<'_>) -> bool {
    let has = |value: Value<'_>, keys: &[&str]| keys.iter().any(|key| value.get(key).is_some());
    let is_item = |list: List, item: Value<'_>| match list {
        List::Tools => has(item, &["name"]) && has(item, &["description", "parameters"]) || is_surely_listing(item),
        List::Prompts => has(item, &["name"]) && has(item, &["arguments"]),
        List::Resources | List::Templates => has(item, &["name"]) && has(item, &["uri", "uriTemplate"]),
    };
    let holds_items = |(key, items): (Value<'_>, Value<'_>)| {
        items.kind() == Type::Array && list_under(key).is_some_and(|list| items.items().any(|item| is_item(list, item)))
    };
    has(value, &["name"]) && has(value, &["inputSchema", "input_schema"])
        || value.get("type").is_some_and(|kind| kind.is("function"))
            && (value.lookup("/function/name").is_some() || has(value, &["name"]) && has(value, &["parameters"]))
        || value.lookup("/serverInfo/name").is_some() && has(value, &["protocolVersion", "instructions"])
        || value.members().any(holds_items)
        || value.items().chain(value.get("result")).any(is_surely_listing)
}

/// Whether it may be meant as a listing, though a faulty one.
pub(crate) fn has_a_shape(root: Value<'_>) -> bool {
    of(root) != Shape::Unknown
}
