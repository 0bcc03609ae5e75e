//! JSON that the host holds, read a value at a time, so that a pack needs no parser.

use crate::bindings::mcp_assay::pack::host;
use crate::{JsonType, Place, wit};

/// The value at a JSON Pointer into the pack's settings.
pub fn settings(pointer: &str) -> Option<Json> {
    Json::read(wit::Source::Settings, pointer.to_owned())
}

#[derive(Clone)]
pub struct Json {
    source: wit::Source,
    pointer: String,
    value: wit::Value,
    /// For a parameter's schema, the field of the parameter's name.
    name_field: u32,
}

impl Json {
    #[inline(never)]
    pub(crate) fn read(source: wit::Source, pointer: String) -> Option<Self> {
        Some(Self { value: host::get(source, &pointer)?, source, pointer, name_field: 0 })
    }

    pub(crate) fn of_param(self, name_field: u32) -> Self {
        Self { name_field, ..self }
    }

    pub fn kind(&self) -> JsonType {
        self.value.type_
    }

    /// For a value from [`Self::children`], its key or its position.
    pub fn key(&self) -> &str {
        &self.value.key
    }

    /// A string's text, or a number or boolean as written. Empty for the other types.
    pub fn text(&self) -> &str {
        &self.value.text
    }

    pub fn as_str(&self) -> Option<&str> {
        (self.kind() == JsonType::String).then(|| self.text())
    }

    pub fn as_bool(&self) -> Option<bool> {
        (self.kind() == JsonType::Boolean).then(|| self.text() == "true")
    }

    /// A number's whole part, when it is written without an exponent and fits.
    pub fn as_integer(&self) -> Option<i64> {
        let digits = self.text().bytes().take_while(|byte| *byte != b'.').count();
        let is_plain = self.kind() == JsonType::Number && !self.text().bytes().any(|byte| byte | 0x20 == b'e');
        self.text().get(..digits).filter(|_| is_plain)?.parse().ok()
    }

    /// The value at a JSON Pointer from this one.
    #[inline(never)]
    pub fn get(&self, pointer: &str) -> Option<Self> {
        Some(Self::read(self.source, self.pointer.clone() + pointer)?.of_param(self.name_field))
    }

    /// An object's members, or an array's items.
    pub fn children(&self) -> Vec<Self> {
        Self::read_children(self.source, &self.pointer, self.name_field)
    }

    #[inline(never)]
    pub(crate) fn read_children(source: wit::Source, parent: &str, name_field: u32) -> Vec<Self> {
        let mut children = Vec::new();
        for value in host::children(source, parent) {
            let mut pointer = parent.to_owned() + "/";
            for character in value.key.chars() {
                match character {
                    '~' => pointer.push_str("~0"),
                    '/' => pointer.push_str("~1"),
                    _ => pointer.push(character),
                }
            }
            children.push(Self { source, pointer, value, name_field });
        }
        children
    }

    /// The value as JSON, with sorted keys and no white space.
    pub fn to_json(&self) -> String {
        host::json(self.source, &self.pointer).unwrap_or_default()
    }
}

/// A setting belongs to no subject, so the host refuses a finding that points at one.
impl From<&Json> for Place {
    #[inline(never)]
    fn from(json: &Json) -> Self {
        let pointer = json.pointer.clone();
        let (subject, within) = match json.source {
            wit::Source::Body(subject) => (subject, wit::Place::Body(pointer)),
            wit::Source::Facts(subject) => (subject, wit::Place::Fact(pointer)),
            wit::Source::Param(id) => {
                // A prompt's argument holds its name, while a tool's parameter is held under it.
                let name = host::pointer(id.subject, json.name_field);
                let schema = name.strip_suffix("/name").filter(|_| name.starts_with("/arguments/")).unwrap_or(&name);
                (id.subject, wit::Place::Body(schema.to_owned() + &pointer))
            }
            wit::Source::Settings => (u32::MAX, wit::Place::Body(pointer)),
        };
        Self { subject, within }
    }
}
