//! A file's text in the editor, and the way between its bytes and the protocol's positions.

use std::cell::Cell;
use std::ops::Range;

use lsp_types::{Position, TextDocumentContentChangeEvent};

const BYTE_ORDER_MARK: char = '\u{FEFF}';

/// What a position's `character` counts.
#[derive(Clone, Copy)]
pub(super) enum Encoding {
    Utf8,
    Utf16,
    Utf32,
}

impl Encoding {
    fn units(self, character: char) -> usize {
        match self {
            Self::Utf8 => character.len_utf8(),
            Self::Utf16 => character.len_utf16(),
            Self::Utf32 => 1,
        }
    }

    fn count(self, text: &str) -> usize {
        if text.is_ascii() { text.len() } else { text.chars().map(|character| self.units(character)).sum() }
    }
}

/// Offsets are into [`Self::text`]. Positions count a byte order mark, if the editor sent one.
pub(super) struct Buffer {
    sent: String,
    /// Into `sent`, like the next.
    line_starts: Vec<usize>,
    /// The last offset that was converted, and its column. A listing is often one long line with many findings.
    recent: Cell<(usize, usize)>,
    encoding: Encoding,
}

impl Buffer {
    pub(super) fn new(sent: String, encoding: Encoding) -> Self {
        let bytes = sent.as_bytes();
        let ends_line = |at: &usize| bytes[*at] == b'\n' || bytes[*at] == b'\r' && bytes.get(at + 1) != Some(&b'\n');
        let line_starts = [0].into_iter().chain((0..bytes.len()).filter(ends_line).map(|end| end + 1)).collect();
        Self { sent, line_starts, recent: Cell::default(), encoding }
    }

    pub(super) fn text(&self) -> &str {
        self.sent.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&self.sent)
    }

    fn mark_bytes(&self) -> usize {
        self.sent.len() - self.text().len()
    }

    pub(super) fn apply(&mut self, change: TextDocumentContentChangeEvent) {
        let sent = match change.range {
            Some(range) => {
                let (start, end) = (self.sent_offset(range.start), self.sent_offset(range.end));
                self.sent.replace_range(start..end.max(start), &change.text);
                std::mem::take(&mut self.sent)
            }
            None => change.text,
        };
        *self = Self::new(sent, self.encoding);
    }

    /// A position past the end of its line stands for that end, and one inside a character for its start.
    fn sent_offset(&self, Position { line, character }: Position) -> usize {
        let Some(&start) = self.line_starts.get(line as usize) else { return self.sent.len() };
        let end = self.line_starts.get(line as usize + 1).copied().unwrap_or(self.sent.len());
        let (line, mut units) = (self.sent[start..end].trim_end_matches(['\r', '\n']), 0);
        let is_past = |found: char| {
            units += self.encoding.units(found);
            units > character as usize
        };
        start + line.find(is_past).unwrap_or(line.len())
    }

    pub(super) fn offset(&self, position: Position) -> usize {
        self.sent_offset(position).saturating_sub(self.mark_bytes())
    }

    pub(super) fn position(&self, offset: usize) -> Position {
        let offset = self.sent.floor_char_boundary(offset + self.mark_bytes());
        let line = self.line_starts.partition_point(|start| *start <= offset) - 1;
        let start = self.line_starts[line];
        let (from, before) =
            Some(self.recent.get()).filter(|it| (start..=offset).contains(&it.0)).unwrap_or((start, 0));
        let column = before + self.encoding.count(&self.sent[from..offset]);
        self.recent.set((offset, column));
        Position::new(line as u32, column as u32)
    }

    pub(super) fn range(&self, bytes: &Range<usize>) -> lsp_types::Range {
        lsp_types::Range::new(self.position(bytes.start), self.position(bytes.end))
    }

    /// The line that holds this offset, without its ending.
    pub(super) fn line_around(&self, offset: usize) -> Range<usize> {
        let next = self.line_starts.partition_point(|start| *start <= offset + self.mark_bytes());
        let start = self.line_starts[next - 1].saturating_sub(self.mark_bytes());
        let end = self.line_starts.get(next).unwrap_or(&self.sent.len()) - self.mark_bytes();
        start..start + self.text()[start..end].trim_end_matches(['\r', '\n']).len()
    }

    /// For a place as reports give it: both numbers start at 1, only `\n` ends a line, and columns count characters.
    pub(super) fn offset_of_reported(&self, line: usize, column: usize) -> usize {
        let text = self.text();
        let start: usize = text.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum();
        let before = text[start..].chars().take(column.saturating_sub(1)).take_while(|it| !matches!(it, '\r' | '\n'));
        start + before.map(char::len_utf8).sum::<usize>()
    }

    pub(super) fn line_ending(&self) -> &'static str {
        if self.sent.contains("\r\n") { "\r\n" } else { "\n" }
    }
}
