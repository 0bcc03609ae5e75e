//! Folding case, width, accents, look-alike letters and invisible characters.

use std::ops::Range;

use unicode_normalization::char::{compose, decompose_compatible, is_combining_mark};

use super::characters::{is_accent, is_invisible, is_solo, joins_previous, plain_form};
use super::{lookalike, shape};

/// One folded character.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub(super) character: char,
    pub(super) capital: bool,
    after_invisible: bool,
    /// The offset of the character that it came from.
    origin: u32,
}

/// The folded form of one text. Loading another text reuses the buffers.
#[derive(Default)]
pub(crate) struct Folded {
    text: String,
    /// Both are empty for plain ASCII, which is its own shape and folds byte for byte.
    shape: Vec<u8>,
    origins: Vec<u32>,
    pieces: Vec<Piece>,
}

impl Folded {
    pub(crate) fn of(original: &str) -> Self {
        let mut folded = Self::default();
        folded.load(original);
        folded
    }

    pub(crate) fn load(&mut self, original: &str) {
        self.text.clear();
        self.shape.clear();
        self.origins.clear();
        // With no early exit, this loop is vectorised.
        if original.bytes().fold(true, |plain, byte| plain & matches!(byte, b' '..=b'~' | b'\t'..=b'\r')) {
            self.text.push_str(original);
            self.text.make_ascii_lowercase();
            return;
        }
        self.pieces.clear();
        decompose(original, &mut self.pieces);
        lookalike::unify(&mut self.pieces);
        for piece in &self.pieces {
            self.text.push(piece.character);
            let (first, rest) = shape_of(piece);
            self.shape.push(first);
            self.shape.resize(self.text.len(), rest);
            self.origins.resize(self.text.len(), piece.origin);
        }
        self.origins.push(original.len() as u32);
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    pub(crate) fn is_plain(&self) -> bool {
        self.origins.is_empty()
    }

    pub(crate) fn shape<'a>(&'a self, original: &'a str) -> &'a [u8] {
        if self.is_plain() { original.as_bytes() } else { &self.shape }
    }

    /// The whole characters of the original that `span` of the folded text came from.
    #[inline]
    pub(crate) fn original_span(&self, span: Range<u32>) -> Range<u32> {
        if self.is_plain() {
            return span;
        }
        let start = self.origins[span.start as usize];
        let last = self.origins[span.end.saturating_sub(1).max(span.start) as usize];
        start..self.origins[span.end as usize..].iter().copied().find(|origin| *origin > last).unwrap_or(last)
    }
}

fn decompose(original: &str, pieces: &mut Vec<Piece>) {
    let mut after_invisible = false;
    let mut resume_at = 0;
    for (offset, written) in original.char_indices() {
        if offset < resume_at {
            continue;
        }
        if is_invisible(written) {
            resume_at = offset + terminal_sequence_length(&original[offset..]);
            after_invisible = true;
            continue;
        }
        let mut push = |character: char, capital: bool| {
            if joins_previous(character)
                && let Some(last) = pieces.last_mut()
                && let Some(joined) = compose(last.character, character)
            {
                last.character = joined;
                return;
            }
            let after_invisible = std::mem::take(&mut after_invisible);
            pieces.push(Piece { character, capital, after_invisible, origin: offset as u32 });
        };
        match written {
            _ if written.is_ascii() => push(written.to_ascii_lowercase(), written.is_ascii_uppercase()),
            'а'..='и' | 'к'..='я' => push(written, false),
            // These two are whole phrases in one character, and would make a text eleven times as long.
            '\u{fdfa}' | '\u{fdfb}' => push(written, false),
            _ if is_solo(written) => push(written, false),
            '！' | '？' => push('。', false),
            'ß' | 'ẞ' => "ss".chars().for_each(|letter| push(letter, false)),
            _ => decompose_compatible(written, |part| {
                if !is_accent(part) {
                    plain_form(part).to_lowercase().for_each(|small| push(small, part.is_uppercase()));
                }
            }),
        }
    }
}

/// The length of the ECMA-48 control sequence, such as a colour change, that `text` starts with. Zero for none.
fn terminal_sequence_length(text: &str) -> usize {
    let Some(rest) = text.strip_prefix("\u{1b}[").or_else(|| text.strip_prefix('\u{9b}')) else {
        return 0;
    };
    let parameters = rest.bytes().take_while(|byte| matches!(byte, b'0'..=b'?')).count();
    let last = rest.as_bytes().get(parameters).is_some_and(|byte| matches!(byte, b'@'..=b'~'));
    text.len() - rest.len() + parameters + usize::from(last)
}

/// The shape of a character's first byte, and of its later ones.
fn shape_of(piece: &Piece) -> (u8, u8) {
    let character = piece.character;
    if is_solo(character) {
        (shape::SOLO, shape::SOLO_TAIL)
    } else if character.is_alphanumeric() || (!character.is_ascii() && is_combining_mark(character)) {
        let first = match character {
            _ if piece.after_invisible => shape::AFTER_INVISIBLE,
            _ if piece.capital => b'A',
            _ if character.is_ascii() => character as u8,
            _ => b'a',
        };
        (first, shape::LETTER_TAIL)
    } else if character.is_ascii() {
        (character as u8, 0)
    } else if character == '。' {
        (shape::STOP, shape::STOP)
    } else {
        (shape::SYMBOL, shape::SYMBOL)
    }
}
