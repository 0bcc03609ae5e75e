//! Text as the matcher sees it: folded, cut into words and sentences, with a map back to the original.

mod characters;
mod fold;
mod lookalike;
mod split;

pub(crate) use fold::Folded;
pub(crate) use split::{LONGEST_SENTENCE_WORDS, Word, sentences, words};

/// Text in lower case, with no accents, look-alike letters or invisible characters.
pub fn fold(text: &str) -> String {
    Folded::of(text).text().to_owned()
}

/// A text's *shape* has one byte for each byte of its folded form. It keeps what folding loses and splitting
/// needs. Plain ASCII is its own shape; other characters are stood in for by ASCII and by these.
mod shape {
    /// The first byte of a character that is a word by itself, in scripts that put no space between words.
    pub(super) const SOLO: u8 = 0x80;
    /// A later byte of such a character.
    pub(super) const SOLO_TAIL: u8 = 0x81;
    /// A letter that follows an invisible character, which may stand for a space.
    pub(super) const AFTER_INVISIBLE: u8 = 0x82;
    /// A full stop that needs no space after it.
    pub(super) const STOP: u8 = 0x83;
    /// Any other symbol.
    pub(super) const SYMBOL: u8 = 0x84;
    /// A later byte of a letter.
    pub(super) const LETTER_TAIL: u8 = 0x85;
}
