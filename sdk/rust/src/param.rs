//! A tool's parameters and a prompt's arguments.

use crate::{Json, Pattern, Place, Subject, Text, Traits, wit};

/// A property of a schema, at any depth.
#[derive(Clone, Copy)]
pub struct Param<'a> {
    pub(crate) subject: &'a Subject<'a>,
    pub(crate) number: u32,
}

impl<'a> Param<'a> {
    pub(crate) fn numbered(subject: &'a Subject<'a>, number: u32) -> Option<Self> {
        ((number as usize) < subject.params.len()).then_some(Self { subject, number })
    }

    fn row(self) -> &'a wit::Param {
        &self.subject.params[self.number as usize]
    }

    #[inline(never)]
    pub fn name(self) -> Text<'a> {
        Text::whole_field(self.subject, self.row().name)
    }

    #[inline(never)]
    pub fn description(self) -> Option<Text<'a>> {
        let field = self.row().description;
        ((field as usize) < self.subject.fields.len()).then(|| Text::whole_field(self.subject, field))
    }

    /// The parameter that this one is nested in.
    pub fn parent(self) -> Option<Self> {
        Self::numbered(self.subject, self.row().parent)
    }

    /// Whether it has any of these traits.
    pub fn is(self, traits: Traits) -> bool {
        self.row().traits.intersects(traits)
    }

    /// Whether its schema names no type.
    pub fn is_untyped(self) -> bool {
        let scalar = Traits::ACCEPTS_STRING | Traits::ACCEPTS_NUMBER | Traits::ACCEPTS_BOOLEAN;
        !self.is(scalar | Traits::ACCEPTS_ARRAY | Traits::ACCEPTS_OBJECT)
    }

    /// Whether the caller may put any text in it, or in its items.
    pub fn is_free_text(self) -> bool {
        (self.is(Traits::ACCEPTS_STRING | Traits::STRING_ITEMS) || self.is_untyped())
            && !self.is(Traits::ENUMERATED | Traits::HAS_PATTERN)
    }

    /// A hit in its name, or else in its description.
    #[inline(never)]
    pub fn find(self, pattern: &Pattern) -> Option<Text<'a>> {
        self.name().find(pattern).or_else(|| self.description()?.find(pattern))
    }

    /// The value at a JSON Pointer into its schema, such as `/default`. This calls the host.
    pub fn get(self, pointer: &str) -> Option<Json> {
        let source = wit::Source::Param(wit::ParamId { subject: self.subject.id(), param: self.number });
        Some(Json::read(source, pointer.to_owned())?.of_param(self.row().name))
    }
}

impl From<Param<'_>> for Place {
    fn from(param: Param<'_>) -> Self {
        param.name().into()
    }
}
