//! JSON as evidence.
//!
//! A typed or map-based reader keeps one of two duplicate keys, refuses a lone surrogate that a JavaScript
//! client accepts, and forgets where a string stood. Each of those hides text from a scanner. A [`Document`]
//! keeps its source and a flat list of nodes in source order, so it loses nothing and allocates once.

mod memo;
mod parse;
mod pointer;
mod position;
mod string;
mod transcript;
mod value;
mod write;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

pub use parse::{ParseError, Problem, Syntax};
pub use position::Position;
pub use transcript::{Content, Placed};
pub use value::{Type, Value};

use crate::Location;
use memo::Memo;

/// A value's place in its document. Ids ascend in source order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(u32);

/// An object's children alternate: key, value.
#[derive(Clone, Copy, Debug)]
struct Node {
    start: u32,
    end: u32,
    /// The first node that is not inside this one.
    next: u32,
    parent: u32,
    kind: Type,
    escaped: bool,
    is_key: bool,
}

#[derive(Debug)]
pub struct Document {
    text: String,
    nodes: Vec<Node>,
    file: Option<Arc<str>>,
    /// For a file that is not JSON.
    origin: Option<Box<transcript::Origin>>,
    positions: OnceLock<position::Index>,
    items: Memo<Vec<u32>>,
    members: Memo<pointer::Members>,
    marks: Memo<Vec<string::Mark>>,
}

impl Document {
    pub fn parse(text: String, syntax: Syntax) -> Result<Self, ParseError> {
        Self::read(text, syntax, false)
    }

    /// One or more values in a row, as in JSON Lines. [`Self::roots`] gives them all.
    pub fn parse_sequence(text: String, syntax: Syntax) -> Result<Self, ParseError> {
        Self::read(text, syntax, true)
    }

    fn read(text: String, syntax: Syntax, many: bool) -> Result<Self, ParseError> {
        Ok(Self {
            nodes: parse::parse(&text, syntax, many)?,
            text,
            file: None,
            origin: None,
            positions: OnceLock::new(),
            items: Memo::default(),
            members: Memo::default(),
            marks: Memo::default(),
        })
    }

    /// A document that the host itself composed.
    pub fn compose(value: &serde_json::Value) -> Result<Self, ParseError> {
        Self::parse(value.to_string(), Syntax::Strict)
    }

    /// Names the file that the text came from, so that findings get a location.
    pub fn in_file(self, file: &str) -> Self {
        Self { file: Some(file.into()), ..self }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn root(&self) -> Value<'_> {
        self.value(NodeId(0))
    }

    pub fn roots(&self) -> impl Iterator<Item = Value<'_>> {
        let after =
            |index: &u32| Some(self.nodes[*index as usize].next).filter(|next| (*next as usize) < self.nodes.len());
        std::iter::successors(Some(0), after).map(|index| self.value(NodeId(index)))
    }

    /// `id` must come from this document.
    #[inline]
    pub fn value(&self, id: NodeId) -> Value<'_> {
        Value { document: self, index: id.0 }
    }

    /// Where a byte of [`Self::text`] is in the file.
    pub fn position(&self, offset: usize) -> Position {
        let (text, offset) =
            self.origin.as_ref().map_or((&*self.text, offset), |it| (&it.source, it.source_offset(offset)));
        self.positions.get_or_init(|| position::Index::new(text)).position(text, offset)
    }

    /// Where these bytes of [`Self::text`] are in the file.
    pub fn extent(&self, bytes: Range<usize>) -> Range<usize> {
        let Some(origin) = &self.origin else { return bytes };
        let start = origin.source_offset(bytes.start);
        start..origin.source_offset(bytes.end).max(start)
    }

    pub fn location(&self, offset: usize) -> Option<Location> {
        let file = self.file.clone()?;
        let Position { line, column } = self.position(offset);
        Some(Location { file, line, column })
    }
}
