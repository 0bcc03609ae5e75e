//! Byte offsets as lines and columns.

use crate::say;

/// Lines and columns start at 1, and columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

impl Position {
    pub(super) const START: Self = Self { line: 1, column: 1 };

    pub(super) fn after(self, bytes: &[u8]) -> Self {
        match memchr::memrchr(b'\n', bytes) {
            Some(last) => Self {
                line: self.line + memchr::memchr_iter(b'\n', bytes).count(),
                column: 1 + characters(&bytes[last + 1..]),
            },
            None => Self { column: self.column + characters(bytes), ..self },
        }
    }
}

impl std::fmt::Display for Position {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}", say!("line {}, column {}", "la línea {}, columna {}", self.line, self.column))
    }
}

fn characters(bytes: &[u8]) -> usize {
    if bytes.is_ascii() { bytes.len() } else { bytes.iter().filter(|byte| **byte & 0xC0 != 0x80).count() }
}

/// The position at every block's start. A table of lines would not do: listings are often one long line.
#[derive(Debug)]
pub(super) struct Index(Vec<Position>);

const BLOCK: usize = 1024;

impl Index {
    pub(super) fn new(text: &str) -> Self {
        let mut starts = vec![Position::START];
        let mut position = Position::START;
        for block in text.as_bytes().chunks_exact(BLOCK) {
            position = position.after(block);
            starts.push(position);
        }
        Self(starts)
    }

    pub(super) fn position(&self, text: &str, offset: usize) -> Position {
        let offset = offset.min(text.len());
        let block = offset / BLOCK;
        self.0[block].after(&text.as_bytes()[block * BLOCK..offset])
    }
}
