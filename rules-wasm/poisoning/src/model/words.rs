//! A sentence as the words that the model knows.
//!
//! Addresses and numbers become placeholders, so that the model cannot lean on any particular one. The training
//! program includes this file, which is why it uses nothing of the SDK.

const LONGEST_WORD: usize = 40;
/// In bytes. A shorter start says too little about the word that it begins.
const SHORTEST_STEM: usize = 5;
/// Four Han, kana or Hangul characters.
const LONGEST_UNSPACED_WORD: usize = 12;

/// Takes a word if it knows it, and says whether it did.
pub(crate) type Take<'a> = &'a mut dyn FnMut(&[u8]) -> bool;

/// `sentence` is ASCII as written, or else folded. `own_name` is that of the tool that it is in.
pub(crate) fn read(sentence: &[u8], own_name: &[u8], take: Take<'_>) {
    let mut rest = sentence;
    while let Some(&first) = rest.first() {
        let length = if first <= b' ' {
            1
        } else if first >= 0xe0 {
            unspaced(rest, take)
        } else {
            // Most chunks are plain words, and need none of the tests for addresses and identifiers.
            let small = rest.iter().take_while(|byte| byte.is_ascii_lowercase()).count();
            let length = small + rest[small..].iter().take_while(|byte| (b'!'..0xe0).contains(*byte)).count();
            if small == length {
                word(&rest[..length], take)
            } else {
                chunk(&rest[..length], own_name, take)
            }
            length
        };
        rest = &rest[length..];
    }
}

/// The longest known word at the start of text that has no spaces. Returns the bytes that it used.
fn unspaced(text: &[u8], take: Take<'_>) -> usize {
    let is_start = |at: usize| text.get(at).is_none_or(|byte| byte & 0xc0 != 0x80);
    let run = text.iter().take(LONGEST_UNSPACED_WORD).take_while(|byte| **byte >= 0x80).count();
    let known = (3..=run).rev().find(|end| is_start(*end) && take(&text[..*end]));
    known.or_else(|| (1..5).find(|end| is_start(*end))).unwrap_or(1)
}

fn is_letter(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || !byte.is_ascii()
}

/// A run of text with no space in it.
fn chunk(text: &[u8], own_name: &[u8], take: Take<'_>) {
    let start = text.iter().position(|byte| is_letter(*byte)).unwrap_or(text.len());
    let end = text.iter().rposition(|byte| is_letter(*byte)).map_or(start, |last| last + 1);
    let (opening, core, closing) = (&text[..start], &text[start..end], &text[end..]);
    marks(opening, take);
    if let Some(placeholder) = address(core) {
        take(placeholder);
        if core.contains(&b'?') && (core.iter().any(|byte| b"{<[$".contains(byte)) || closing.starts_with(b"=")) {
            take(b"<slot>");
        }
    } else {
        let is_camel = core.first().is_some_and(u8::is_ascii_lowercase) && core.iter().any(u8::is_ascii_uppercase);
        if matches!(opening.last(), Some(b'/' | b'.' | b'\\')) && !core.is_empty() || core.contains(&b'\\') {
            take(b"<path>");
        } else if is_camel || core.contains(&b'_') || opening.ends_with(b"`") {
            take(if core.eq_ignore_ascii_case(own_name) { b"<own>" } else { b"<name>" });
        }
        parts(core, take);
    }
    marks(closing, take);
}

fn address(core: &[u8]) -> Option<&'static [u8]> {
    const ENDINGS: [&[u8]; 10] = [b"example", b"com", b"net", b"org", b"io", b"ai", b"dev", b"co", b"xyz", b"cn"];
    if core.windows(3).any(|three| three == b"://") {
        return Some(b"<url>");
    }
    let host = core.split(|byte| b"/:'\"".contains(byte)).find(|part| part.contains(&b'.'))?;
    let ending = host.rsplit(|byte| *byte == b'.').next()?;
    if host.contains(&b'@') { Some(b"<email>") } else { ENDINGS.contains(&ending).then_some(b"<url>") }
}

fn marks(punctuation: &[u8], take: Take<'_>) {
    for mark in punctuation.iter().take(2) {
        match mark {
            b'"' | b'\'' => take(b"\""),
            b',' | b':' | b';' | b'?' | b'!' | b'(' | b'<' | b'[' | b'=' | b'|' => take(&[*mark]),
            _ => false,
        };
    }
}

/// The words of a compound or an identifier. An apostrophe stays inside its word, as in `don't`.
fn parts(core: &[u8], take: Take<'_>) {
    let mut start = 0;
    for at in 1..=core.len() {
        let next = core.get(at).copied().unwrap_or(b' ');
        let is_gap = !is_letter(next) && &core[at..] != b"'t";
        if is_gap || (next.is_ascii_uppercase() && core[at - 1].is_ascii_lowercase()) {
            word(&core[start.min(at)..at], take);
            start = at + usize::from(is_gap);
        }
    }
}

/// A word, or else its longest known start, which covers inflections and the first part of a compound.
fn word(written: &[u8], take: Take<'_>) {
    let mut buffer = [0; LONGEST_WORD];
    let word = &mut buffer[..written.len().min(LONGEST_WORD)];
    word.copy_from_slice(&written[..word.len()]);
    word.make_ascii_lowercase();
    if word.first().is_some_and(u8::is_ascii_digit) {
        take(b"<number>");
    } else if !word.is_empty() && !take(word) && !(SHORTEST_STEM..word.len()).rev().any(|end| take(&word[..end])) {
        take(b"<unknown>");
    }
}

/// The word that stands for a hit of the pattern with this source. It is made of the source's first letters, so
/// the model outlives phrases that are added further on.
pub(crate) fn concept(source: &[u8]) -> Vec<u8> {
    b"#".iter().chain(source.iter().filter(|byte| byte.is_ascii_alphanumeric()).take(16)).copied().collect()
}
