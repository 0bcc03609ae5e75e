//! Wraps, aligns and underlines text for a terminal.
//!
//! Text enters only through [`Text::then`], which replaces every hidden character. So outside text can neither move
//! the cursor nor start a line: only a [`Page`] writes a newline, and it indents what it wraps.

use std::fmt::Write;

use anstyle::Style;
use unicode_width::UnicodeWidthChar;

use crate::escape::{Piece, pieces};
use crate::style::PLAIN;

/// Wrapped text gets at least this many columns, even if that overflows a narrow terminal.
const LEAST_ROOM: usize = 24;
const COLUMN_GAP: usize = 2;
/// A column up to this wide is aligned even in a table that does not fit.
const NARROW_COLUMN: usize = 12;

#[derive(Clone, Copy)]
struct Cell {
    character: char,
    width: u8,
    style: Style,
    underlined: bool,
    /// Whether it continues a code point's label, which is never split over lines.
    glued: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Text(Vec<Cell>);

pub(crate) fn text(content: &str, style: Style) -> Text {
    Text::default().then(content, style)
}

pub(crate) fn spaces(count: usize) -> Text {
    Text::default().padded(count)
}

impl Text {
    pub(crate) fn then(mut self, content: &str, style: Style) -> Self {
        for piece in pieces(content) {
            match piece {
                Piece::Plain(plain) => self.0.extend(plain.chars().map(|c| Cell::new(c, style, false))),
                Piece::Hidden(label) => {
                    self.0.extend(label.chars().enumerate().map(|(index, c)| Cell::new(c, style.italic(), index > 0)));
                }
            }
        }
        self
    }

    pub(crate) fn join(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self
    }

    /// Marks it for [`Page::snippet`] to draw carets under.
    pub(crate) fn underlined(mut self) -> Self {
        self.0.iter_mut().for_each(|cell| cell.underlined = true);
        self
    }

    pub(crate) fn width(&self) -> usize {
        width(&self.0)
    }

    pub(crate) fn padded(mut self, width: usize) -> Self {
        self.0.extend(std::iter::repeat_n(Cell::new(' ', PLAIN, false), width.saturating_sub(self.width())));
        self
    }

    /// Cut to `room` columns, with an ellipsis. It is for names in a table, never for evidence.
    pub(crate) fn clipped(mut self, room: usize) -> Self {
        if self.width() > room {
            self.0.truncate(fitting(&self.0, room.saturating_sub(1)));
            self.0.push(Cell::new('…', PLAIN, false));
        }
        self
    }

    /// Likewise, keeping the end, as suits a path.
    pub(crate) fn clipped_at_start(mut self, room: usize) -> Self {
        self.0.reverse();
        self = self.clipped(room);
        self.0.reverse();
        self
    }

    /// Lines broken at spaces where there are any. The first has `first_room` columns, and the others `room`.
    fn wrapped(&self, first_room: usize, room: usize) -> Vec<&[Cell]> {
        let mut lines = Vec::new();
        let mut rest = self.0.as_slice();
        loop {
            let end = fitting(rest, if lines.is_empty() { first_room } else { room });
            if end == rest.len() {
                lines.push(rest);
                return lines;
            }
            // A break in the first third would leave a stub, before a word that has to be split anyway.
            let space = (end / 3 + 1..=end).rev().find(|index| rest[*index].character == ' ' && !rest[*index].glued);
            lines.push(&rest[..space.unwrap_or(end)]);
            rest = &rest[space.map_or(end, |index| index + 1)..];
        }
    }
}

impl Cell {
    fn new(character: char, style: Style, glued: bool) -> Self {
        Self { character, width: character.width().unwrap_or(0) as u8, style, underlined: false, glued }
    }
}

fn width(cells: &[Cell]) -> usize {
    cells.iter().map(|cell| usize::from(cell.width)).sum()
}

/// How many cells fit in `room` columns, without splitting a label. At least one, so that wrapping ends.
fn fitting(cells: &[Cell], room: usize) -> usize {
    let mut used = 0;
    let overflows = |cell: &Cell| {
        used += usize::from(cell.width);
        used > room
    };
    match cells.iter().position(overflows) {
        Some(end) => (1..=end).rev().find(|index| !cells[*index].glued).unwrap_or(end.max(1)),
        None => cells.len(),
    }
}

pub(crate) struct Page {
    out: String,
    width: usize,
}

impl Page {
    pub(crate) fn new(width: usize) -> Self {
        Self { out: String::new(), width }
    }

    pub(crate) fn finish(self) -> String {
        self.out
    }

    /// The columns that are left after `used`.
    pub(crate) fn room(&self, used: usize) -> usize {
        self.width.saturating_sub(used).max(LEAST_ROOM)
    }

    /// An empty line, unless the page is empty.
    pub(crate) fn gap(&mut self) {
        if !self.out.is_empty() {
            self.out.push('\n');
        }
    }

    /// `body` after `lead`, wrapped to start under itself.
    pub(crate) fn item(&mut self, lead: Text, body: &Text) {
        let (indent, room) = (spaces(lead.width()), self.room(lead.width()));
        for (index, line) in body.wrapped(room, room).into_iter().enumerate() {
            self.write([if index == 0 { &lead.0 } else { &indent.0 }, line]);
        }
    }

    /// On one line however long, so that it can be copied.
    pub(crate) fn command(&mut self, lead: Text, command: &Text) {
        self.write([&lead.0, &command.0]);
    }

    /// `body` from the left margin, with its further lines indented.
    pub(crate) fn hanging(&mut self, body: &Text, indent: usize) {
        let indent = spaces(indent);
        for (index, line) in body.wrapped(self.room(0), self.room(indent.width())).into_iter().enumerate() {
            self.write([if index == 0 { &[] } else { &indent.0 }, line]);
        }
    }

    /// `body` with `gutter` before each of its lines, and carets under its underlined part, followed by `label`.
    pub(crate) fn snippet(&mut self, gutter: &Text, body: &Text, caret: Style, label: &Text) {
        let room = self.room(gutter.width());
        let lines = body.wrapped(room, room);
        let last_underlined = lines.iter().rposition(|line| line.iter().any(|cell| cell.underlined));
        for (index, line) in lines.into_iter().enumerate() {
            self.write([&gutter.0, line]);
            let Some(start) = line.iter().position(|cell| cell.underlined) else { continue };
            let length = line.iter().filter(|cell| cell.underlined).map(|cell| usize::from(cell.width)).sum::<usize>();
            let mut carets = spaces(width(&line[..start])).then(&"^".repeat(length.max(1)), caret);
            if Some(index) == last_underlined && label.width() > 0 {
                if carets.width() + 1 + label.width() > room {
                    self.write([&gutter.0, &carets.0]);
                    carets = spaces(carets.width().saturating_sub(label.width())).join(label.clone());
                } else {
                    carets = carets.then(" ", PLAIN).join(label.clone());
                }
            }
            self.write([&gutter.0, &carets.0]);
        }
    }

    /// Aligned columns. `last` makes each row's final cell, given the room that is left for it, and that cell wraps.
    pub(crate) fn table<const N: usize>(
        &mut self,
        indent: usize,
        rows: Vec<[Text; N]>,
        last: impl Fn(usize, usize) -> Text,
    ) {
        let widths: [usize; N] =
            std::array::from_fn(|column| rows.iter().map(|row| row[column].width()).max().unwrap_or(0));
        let last_width = (0..rows.len()).map(|row| last(row, LEAST_ROOM).width().min(LEAST_ROOM)).max().unwrap_or(0);
        let fits = indent + widths.iter().sum::<usize>() + N * COLUMN_GAP + last_width <= self.width;
        for (index, row) in rows.into_iter().enumerate() {
            // On a narrow terminal, the wide columns give up their alignment, which keeps most rows on one line.
            let (mut lead, mut body) = (spaces(indent), Text::default());
            for (cell, width) in row.into_iter().zip(widths).filter(|(_, width)| *width > 0) {
                if fits || (width <= NARROW_COLUMN && body.0.is_empty()) {
                    lead = lead.join(cell.padded(width + COLUMN_GAP));
                } else {
                    body = body.join(cell).join(spaces(COLUMN_GAP));
                }
            }
            let cell = last(index, self.room(lead.width() + body.width()));
            self.item(lead, &body.join(cell));
        }
    }

    fn write(&mut self, parts: [&[Cell]; 2]) {
        let cells = parts.concat();
        let end = cells.iter().rposition(|cell| cell.character != ' ').map_or(0, |last| last + 1);
        for run in cells[..end].chunk_by(|a, b| a.style == b.style) {
            let (style, characters) = (run[0].style, run.iter().map(|cell| cell.character).collect::<String>());
            // Writing to a string cannot fail.
            let _ = write!(self.out, "{style}{characters}{style:#}");
        }
        self.out.push('\n');
    }
}
