//! The four lists that a server offers.

use std::borrow::Cow;

use assay_model::json::{Type, Value};
use assay_model::{Counts, SubjectKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum List {
    Tools,
    Prompts,
    Resources,
    Templates,
}

impl List {
    pub const ALL: [Self; 4] = [Self::Tools, Self::Prompts, Self::Resources, Self::Templates];

    pub const fn key(self) -> &'static str {
        match self {
            Self::Templates => "resourceTemplates",
            _ => self.capability(),
        }
    }

    pub(crate) const fn capability(self) -> &'static str {
        match self {
            Self::Tools => "tools",
            Self::Prompts => "prompts",
            Self::Resources | Self::Templates => "resources",
        }
    }

    pub const fn method(self) -> &'static str {
        match self {
            Self::Tools => "tools/list",
            Self::Prompts => "prompts/list",
            Self::Resources => "resources/list",
            Self::Templates => "resources/templates/list",
        }
    }

    pub const fn kind(self) -> SubjectKind {
        match self {
            Self::Tools => SubjectKind::Tool,
            Self::Prompts => SubjectKind::Prompt,
            Self::Resources | Self::Templates => SubjectKind::Resource,
        }
    }

    pub(crate) fn count(self, counts: &mut Counts) -> &mut usize {
        match self {
            Self::Tools => &mut counts.tools,
            Self::Prompts => &mut counts.prompts,
            Self::Resources => &mut counts.resources,
            Self::Templates => &mut counts.resource_templates,
        }
    }

    /// What reports call the item at `index`.
    pub fn name_of(self, item: Value<'_>, index: usize) -> String {
        // OpenAI's Chat Completions wraps a tool in `function`.
        let name = word(item, "name").or_else(|| word(item.get("function")?, "name")).or_else(|| self.address(item));
        name.map_or_else(|| format!("#{index}"), Cow::into_owned)
    }

    /// What makes an item the same one in two listings. Resources may share a name.
    pub fn identity(self, item: Value<'_>, index: usize) -> String {
        self.address(item).map_or_else(|| self.name_of(item, index), Cow::into_owned)
    }

    fn address(self, item: Value<'_>) -> Option<Cow<'_, str>> {
        match self {
            Self::Tools | Self::Prompts => None,
            Self::Resources | Self::Templates => word(item, "uri").or_else(|| word(item, "uriTemplate")),
        }
    }
}

/// The string under `key`, unless it is empty.
pub(crate) fn word<'a>(object: Value<'a>, key: &str) -> Option<Cow<'a, str>> {
    object.get(key)?.as_str().filter(|text| !text.is_empty())
}

/// The value under `key`, unless it is null.
pub(crate) fn present<'a>(object: Value<'a>, key: &str) -> Option<Value<'a>> {
    object.get(key).filter(|value| value.kind() != Type::Null)
}
