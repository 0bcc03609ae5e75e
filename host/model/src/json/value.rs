//! Reading a parsed document.

use std::borrow::Cow;
use std::ops::Range;

use super::{Document, Node, NodeId, string};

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
    pub const fn described(self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Boolean => "a boolean",
            Self::Number => "a number",
            Self::String => "a string",
            Self::Array => "an array",
            Self::Object => "an object",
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
    fn node(self) -> &'a Node {
        &self.document.nodes[self.index as usize]
    }

    #[inline]
    fn at(self, index: u32) -> Self {
        Self { index, ..self }
    }

    pub fn document(self) -> &'a Document {
        self.document
    }

    #[inline]
    pub fn id(self) -> NodeId {
        NodeId(self.index)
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
            Node { kind: Type::String, .. } => {
                let mut text = String::with_capacity(self.range().len());
                string::unescape(self.literal(), &mut text);
                Some(Cow::Owned(text))
            }
            _ => None,
        }
    }

    /// A string's text, or any other value as it is written.
    #[inline]
    pub fn text(self) -> Cow<'a, str> {
        self.as_str().unwrap_or_else(|| Cow::Borrowed(self.source()))
    }

    /// Whether this is the string `text`.
    #[inline]
    pub fn is(self, text: &str) -> bool {
        self.as_str().is_some_and(|own| own == text)
    }

    pub fn as_bool(self) -> Option<bool> {
        (self.kind() == Type::Boolean).then(|| self.source() == "true")
    }

    pub fn as_f64(self) -> Option<f64> {
        (self.kind() == Type::Number).then(|| self.source().parse().ok())?
    }

    /// Where in the document the byte at `offset` of [`Self::text`] is written.
    pub fn source_offset(self, offset: usize) -> usize {
        match self.kind() {
            Type::String => self.range().start + 1 + string::source_offset(self.literal(), offset),
            _ => self.range().start + offset,
        }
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

    /// Follows a JSON Pointer (RFC 6901).
    pub fn lookup(self, pointer: &str) -> Option<Self> {
        if pointer.is_empty() {
            return Some(self);
        }
        pointer.strip_prefix('/')?.split('/').try_fold(self, |value, step| match value.kind() {
            Type::Array => value.items().nth(step.parse().ok()?),
            _ if step.contains('~') => value.get(&step.replace("~1", "/").replace("~0", "~")),
            _ => value.get(step),
        })
    }

    /// The JSON Pointer from `ancestor` to this value. A key has the pointer of its value.
    pub fn pointer_from(self, ancestor: NodeId) -> String {
        let mut pointer = String::new();
        self.at(self.index + u32::from(self.node().is_key)).write_pointer(ancestor, &mut pointer);
        pointer
    }

    fn write_pointer(self, ancestor: NodeId, pointer: &mut String) {
        if self.id() <= ancestor {
            return;
        }
        let parent = self.at(self.node().parent);
        parent.write_pointer(ancestor, pointer);
        pointer.push('/');
        if parent.kind() == Type::Array {
            pointer.push_str(&parent.items().take_while(|item| item.index != self.index).count().to_string());
            return;
        }
        for character in self.at(self.index - 1).text().chars() {
            match character {
                '~' => pointer.push_str("~0"),
                '/' => pointer.push_str("~1"),
                _ => pointer.push(character),
            }
        }
    }
}

impl std::fmt::Debug for Value<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(self.source())
    }
}
