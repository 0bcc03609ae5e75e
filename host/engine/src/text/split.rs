//! Cutting a text's shape into words and sentences.

use std::ops::Range;

use super::shape::{AFTER_INVISIBLE, LETTER_TAIL, SOLO, SOLO_TAIL, STOP};

/// A word, or one part of an identifier such as `apiKey`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Word {
    pub(crate) start: u32,
    pub(crate) end: u32,
    /// On a word's first part, how many parts it has. Zero on the later ones.
    ///
    /// The matcher tries the whole word as well as its parts, so odd capitals do not hide it.
    pub(crate) parts: u32,
}

impl Word {
    #[inline]
    pub(crate) fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Gap,
    /// Carries a word on: small letters, digits and the later bytes of a letter.
    Small,
    Capital,
    AfterInvisible,
    Solo,
}

static CLASSES: [Class; 256] = {
    let mut classes = [Class::Gap; 256];
    let mut byte = 0;
    while byte < 256 {
        classes[byte] = match byte as u8 {
            b'a'..=b'z' | b'0'..=b'9' | LETTER_TAIL => Class::Small,
            b'A'..=b'Z' => Class::Capital,
            AFTER_INVISIBLE => Class::AfterInvisible,
            SOLO => Class::Solo,
            _ => Class::Gap,
        };
        byte += 1;
    }
    classes
};

pub(crate) fn words(shape: &[u8], words: &mut Vec<Word>) {
    words.clear();
    let class = |at: usize| shape.get(at).map_or(Class::Gap, |byte| CLASSES[usize::from(*byte)]);
    let mut at = 0;
    while at < shape.len() {
        match class(at) {
            // The space of an address.
            Class::Gap if shape[at] == b'%' && shape[at + 1..].starts_with(b"20") => at += 3,
            Class::Gap => at += 1,
            Class::Solo => {
                let end = at + 1 + shape[at + 1..].iter().take_while(|byte| **byte == SOLO_TAIL).count();
                words.push(Word { start: at as u32, end: end as u32, parts: 1 });
                at = end;
            }
            _ => {
                let first = words.len();
                while !matches!(class(at), Class::Gap | Class::Solo) {
                    let end = part_end(shape, at);
                    words.push(Word { start: at as u32, end: end as u32, parts: 0 });
                    at = end;
                }
                let start = words[first].start as usize;
                if words.len() - first > 1 && is_shredded(&shape[start..at], &words[first..]) {
                    words.truncate(first + 1);
                    words[first].end = at as u32;
                }
                words[first].parts = (words.len() - first) as u32;
            }
        }
    }
}

/// Whether invisible characters cut one word into scraps, and do not stand for the spaces between several.
/// A scrap such as the `no` of `now` would read as a word of its own.
fn is_shredded(word: &[u8], parts: &[Word]) -> bool {
    let has_scrap = || parts.iter().any(|part| part.range().len() < 3);
    word[1..].contains(&AFTER_INVISIBLE) && (word.len() < 3 * parts.len() || (word.len() <= 14 && has_scrap()))
}

/// `APIKey` has the parts `API` and `Key`.
#[inline]
fn part_end(shape: &[u8], start: usize) -> usize {
    let mut at = start + 1;
    if shape[start].is_ascii_uppercase() {
        while shape.get(at).is_some_and(|byte| byte.is_ascii_uppercase() || *byte == LETTER_TAIL) {
            if shape[at] != LETTER_TAIL && shape.get(at + 1).is_some_and(u8::is_ascii_lowercase) {
                return at;
            }
            at += 1;
        }
    }
    while shape.get(at).is_some_and(|byte| CLASSES[usize::from(*byte)] == Class::Small) {
        at += 1;
    }
    at
}

/// Bounds the work of rules that pair up the hits of a sentence.
pub(crate) const LONGEST_SENTENCE_WORDS: usize = 160;

/// Calls `emit` with each sentence's span and its positions in `words`.
pub(crate) fn sentences(shape: &[u8], folded: &str, words: &[Word], mut emit: impl FnMut(Range<u32>, Range<usize>)) {
    let mut close = |span: Range<usize>, positions: Range<usize>| {
        let text = &shape[span.clone()];
        let start = span.end - text.trim_ascii_start().len();
        let end = span.start + text.trim_ascii_end().len();
        if start < end {
            emit(start as u32..end as u32, positions);
        }
    };
    let (mut start, mut first, mut line_first) = (0, 0, 0);
    for index in 1..words.len() {
        let (before, word) = (words[index - 1], words[index]);
        let gap = &shape[before.end as usize..word.start as usize];
        let mut cut = None;
        if !matches!(gap, [] | [b' ']) {
            cut = stop_in(gap).filter(|_| !is_abbreviation(&folded[..before.end as usize], before));
            if let Some(line_end) = memchr::memchr(b'\n', gap) {
                let breaks = line_breaks(gap, line_end, index - line_first, &shape[word.start as usize..]);
                cut = cut.or(breaks.then_some(line_end));
                line_first = index;
            }
        }
        if index - first >= LONGEST_SENTENCE_WORDS {
            cut = cut.or(Some(gap.len()));
        }
        if let Some(cut) = cut {
            let end = before.end as usize + cut;
            close(start..end, first..index);
            (start, first) = (end, index);
        }
    }
    close(start..shape.len(), first..words.len());
}

/// Where a sentence ends inside the gap between two words: after its stop and any closing quotes.
fn stop_in(gap: &[u8]) -> Option<usize> {
    if let Some(stop) = gap.iter().rposition(|byte| *byte == STOP) {
        return Some(stop + 1);
    }
    let space = gap.iter().position(u8::is_ascii_whitespace)?;
    gap[..space].iter().any(|byte| matches!(byte, b'.' | b'!' | b'?')).then_some(space)
}

/// `text` ends with `word`, which a full stop follows. A list's number counts too.
fn is_abbreviation(text: &str, word: Word) -> bool {
    let before = &text[..word.start as usize];
    match &text[word.start as usize..] {
        "g" => before.ends_with("e."),
        "e" => before.ends_with("i."),
        "eg" | "vs" | "ej" | "ex" => true,
        number if number.len() == 1 && number.as_bytes()[0].is_ascii_digit() => {
            before.trim_end_matches(' ').bytes().next_back().is_none_or(|byte| matches!(byte, b'\n' | b':' | b'.'))
        }
        _ => false,
    }
}

/// Docstrings wrap sentences over lines, and also put one item on each line with no full stop.
fn line_breaks(gap: &[u8], line_end: usize, words_on_line: usize, next: &[u8]) -> bool {
    let (ending, opening) = (gap[..line_end].trim_ascii(), gap[line_end + 1..].trim_ascii());
    let label = next.iter().take(48).take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'_').count();
    let is_item = matches!(opening.first(), Some(b'-' | b'*' | b'#' | b'<' | b'|' | b'@' | b':' | 0x80..))
        || matches!(next[label..], [b':', b' ' | b'\r' | b'\n', ..] | [b' ', b'(', ..]);
    // A word or two on each line is a sentence that was broken up to hide it.
    let is_long = words_on_line > 2;
    let is_wrapped = !gap[line_end + 1..].contains(&b'\n')
        && (next[0].is_ascii_lowercase() || !opening.is_empty() || ending == b",");
    is_item || (is_long && !is_wrapped) || matches!(ending.last(), Some(b'>'))
}
