//! What a server says about itself, in the result of `initialize` or `server/discover`, or at the top of a file.

use std::borrow::Cow;

use assay_model::json::{Type, Value};

use crate::list::{List, present, word};

/// A longer name is no use as a heading.
const LONGEST_NAME: usize = 200;

pub(crate) fn server_info(greeting: Value<'_>) -> Option<Value<'_>> {
    let modern = || greeting.get("_meta")?.get("io.modelcontextprotocol/serverInfo");
    present(greeting, "serverInfo").or_else(|| present(greeting, "server_info")).or_else(modern)
}

/// The name for the target.
pub(crate) fn name(info: Value<'_>) -> Option<String> {
    word(info, "name").filter(|name| name.len() <= LONGEST_NAME && !name.trim().is_empty()).map(Cow::into_owned)
}

/// What a live server calls itself in its greeting.
pub fn server_name(greeting: Value<'_>) -> Option<String> {
    name(server_info(greeting)?)
}

pub(crate) fn has_instructions(greeting: Value<'_>) -> bool {
    greeting.get_all("instructions").any(|text| text.kind() != Type::Null && !text.text().trim().is_empty())
}

/// The settings of the capability that `list` belongs to, if it is declared.
pub(crate) fn capability(greeting: Value<'_>, list: List) -> Option<Value<'_>> {
    present(greeting.get("capabilities")?, list.capability()).filter(|settings| settings.as_bool() != Some(false))
}
