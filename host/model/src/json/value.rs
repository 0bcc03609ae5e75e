//! Reading a parsed document.

use std::borrow::Cow;
use std::ops::Range;

use super::string::{self, Mark, STRIDE};
use super::{Document, Node, NodeId};
use crate::Phrase;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Null,
    Boolean,
    Number,
    String,
    Array,
    Object,
}

impl Type {
    /// For messages: "an array".
    pub fn described(self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Boolean => Phrase("a boolean", "un booleano").get(),
            Self::Number => Phrase("a number", "un número").get(),
            Self::String => Phrase("a string", "una cadena").get(),
            Self::Array => Phrase("an array", "una lista").get(),
            Self::Object => Phrase("an object", "un objeto").get(),
        }
    }
}

/// A value or a key inside a [`Document`].
#[derive(Clone, Copy)]
pub struct Value<'a> {
    pub(super) document: &'a Document,
    pub(super) index: u32,
}

impl<'a> Value<'a> {
    #[inline]
    pub(super) fn node(self) -> &'a Node {
        &self.document.nodes[self.index as usize]
    }

    #[inline]
    pub(super) fn at(self, index: u32) -> Self {
        Self { index, ..self }
    }

    pub fn document(self) -> &'a Document {
        self.document
    }

    #[inline]
    pub fn id(self) -> NodeId {
        NodeId(self.index)
    }

    /// The array or object that holds it. The root is its own parent.
    pub fn parent(self) -> Self {
        if self.index == 0 { self } else { self.at(self.node().parent) }
    }

    #[inline]
    pub fn kind(self) -> Type {
        self.node().kind
    }

    /// Where the value is written in the document's text.
    #[inline]
    pub fn range(self) -> Range<usize> {
        self.node().start as usize..self.node().end as usize
    }

    /// The value as it is written.
    #[inline]
    pub fn source(self) -> &'a str {
        &self.document.text[self.range()]
    }

    #[inline]
    fn literal(self) -> &'a str {
        let Range { start, end } = self.range();
        &self.document.text[start + 1..end - 1]
    }

    #[inline]
    pub fn as_str(self) -> Option<Cow<'a, str>> {
        match self.node() {
            Node { kind: Type::String, escaped: false, .. } => Some(Cow::Borrowed(self.literal())),
            Node { kind: Type::String, .. } => Some(Cow::Owned(string::unescape(self.literal()))),
            _ => None,
        }
    }

    /// A string's text, or any other value as it is written.
    #[inline]
    pub fn text(self) -> Cow<'a, str> {
        self.as_str().unwrap_or_else(|| Cow::Borrowed(self.source()))
    }

    /// At least the first `bytes` of [`Self::text`], without reading the rest.
    pub fn text_head(self, bytes: usize) -> Cow<'a, str> {
        let head = |text: &'a str, end: usize| &text[..text.ceil_char_boundary(end)];
        match self.node() {
            Node { escaped: true, .. } => {
                string::unescape(head(self.literal(), Mark::default().advance(self.literal(), bytes).at)).into()
            }
            Node { kind: Type::String, .. } => head(self.literal(), bytes).into(),
            _ => head(self.source(), bytes).into(),
        }
    }

    /// Whether this is the string `text`.
    #[inline]
    pub fn is(self, text: &str) -> bool {
        match self.node() {
            Node { escaped: true, .. } => self.text_head(text.len() + 1) == text,
            node => node.kind == Type::String && self.literal() == text,
        }
    }

    pub fn as_bool(self) -> Option<bool> {
        (self.kind() == Type::Boolean).then(|| self.source() == "true")
    }

    pub fn as_f64(self) -> Option<f64> {
        (self.kind() == Type::Number).then(|| self.source().parse().ok())?
    }

    /// Where in the document the byte at `offset` of [`Self::text`] is written.
    pub fn source_offset(self, offset: usize) -> usize {
        let start = self.range().start + usize::from(self.kind() == Type::String);
        if !self.node().escaped {
            return start + offset;
        }
        let mut mark = Mark::default();
        if offset >= STRIDE {
            let marks = self.document.marks.of(self.index, || string::marks(self.literal()));
            mark = marks[(offset / STRIDE).min(marks.len() - 1)];
        }
        start + mark.advance(self.literal(), offset % STRIDE).at
    }

    /// An array's items. Any other value has none.
    #[inline]
    pub fn items(self) -> impl Iterator<Item = Self> + use<'a> {
        self.children(Type::Array, 0)
    }

    /// An object's keys and values in source order, duplicates included. Any other value has none.
    #[inline]
    pub fn members(self) -> impl Iterator<Item = (Self, Self)> + use<'a> {
        self.children(Type::Object, 1).map(|value| (value.at(value.index - 1), value))
    }

    #[inline]
    fn children(self, of: Type, key_nodes: u32) -> impl Iterator<Item = Self> + use<'a> {
        let end = if self.kind() == of { self.node().next } else { 0 };
        let mut next = self.index + 1;
        std::iter::from_fn(move || {
            let child = (next < end).then(|| self.at(next + key_nodes))?;
            next = child.node().next;
            Some(child)
        })
    }

    /// Every value under `key`. Clients disagree on which duplicate counts, so a scanner reads them all.
    #[inline]
    pub fn get_all(self, key: &str) -> impl Iterator<Item = Self> {
        self.members().filter(move |(name, _)| name.is(key)).map(|(_, value)| value)
    }

    /// The last value under `key`, which is the one that most clients keep.
    #[inline]
    pub fn get(self, key: &str) -> Option<Self> {
        self.get_all(key).last()
    }
}

impl std::fmt::Debug for Value<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(self.source())
    }
}
