//! A sentence as hashed words.
//!
//! Addresses and numbers become placeholders, so that the model cannot lean on any particular one.

/// Enough of a word to stand for its inflections.
const STEM_LETTERS: usize = 5;
/// Longer than this, an identifier is a sentence with its spaces replaced.
const LONGEST_NAME: usize = 48;

#[derive(Clone, Copy)]
pub(crate) struct Word {
    pub(crate) whole: u32,
    pub(crate) stem: u32,
}

/// FNV-1a, with ASCII capitals and small letters alike.
pub(crate) const fn hash(bytes: &[u8]) -> u32 {
    let (mut hash, mut at) = (0x811c_9dc5_u32, 0);
    while at < bytes.len() {
        hash = (hash ^ (bytes[at] | 0x20) as u32).wrapping_mul(0x0100_0193);
        at += 1;
    }
    hash
}

impl Word {
    pub(crate) const fn fixed(text: &[u8]) -> Self {
        Self { whole: hash(text), stem: hash(text) }
    }

    fn new(text: &[u8]) -> Self {
        if text[0].is_ascii_digit() {
            return const { Self::fixed(b"<number>") };
        }
        let stem_bytes = if text[0].is_ascii() { STEM_LETTERS } else { 2 * STEM_LETTERS };
        let whole = hash(text);
        Self { whole, stem: if text.len() > stem_bytes { hash(&text[..stem_bytes]) } else { whole } }
    }
}

/// `sentence` is ASCII as written, or else folded. `own_name` is that of the tool that it is in.
pub(crate) fn read(sentence: &[u8], own_name: &[u8], words: &mut Vec<Word>) {
    let start = words.len();
    // Identifiers are a small part of a sentence. So many capitals inside words are a disguise.
    if read_chunks(sentence, own_name, words) * 10 > sentence.len().max(24) {
        words.truncate(start);
        read_chunks(&sentence.to_ascii_lowercase(), own_name, words);
    }
}

/// Returns how often a capital follows a small letter.
fn read_chunks(sentence: &[u8], own_name: &[u8], words: &mut Vec<Word>) -> usize {
    let (mut rest, mut humps) = (sentence, 0);
    while let Some(&first) = rest.first() {
        let length = match first {
            ..=b' ' => 1,
            // Each Han, kana or Hangul character is a word.
            0xe0.. => {
                let length = rest.len().min(if first < 0xf0 { 3 } else { 4 });
                words.push(Word::fixed(&rest[..length]));
                length
            }
            _ => {
                // Most chunks are plain words, and need none of the tests for addresses and identifiers.
                let plain = usize::from(first.is_ascii_uppercase());
                let plain = plain + rest[plain..].iter().take_while(|byte| byte.is_ascii_lowercase()).count();
                let length = plain + rest[plain..].iter().take_while(|byte| (b'!'..0xe0).contains(*byte)).count();
                match rest[plain..length] {
                    [] | [b'.'] if plain > 0 => words.push(Word::new(&rest[..plain])),
                    _ => {
                        humps += rest[..length]
                            .windows(2)
                            .filter(|two| two[0].is_ascii_lowercase() && two[1].is_ascii_uppercase())
                            .count();
                        chunk(&rest[..length], own_name, words);
                    }
                }
                length
            }
        };
        rest = &rest[length..];
    }
    humps
}

fn is_letter(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || !byte.is_ascii()
}

/// A run of text with no space in it.
fn chunk(text: &[u8], own_name: &[u8], words: &mut Vec<Word>) {
    let start = text.iter().position(|byte| is_letter(*byte)).unwrap_or(text.len());
    let end = text.iter().rposition(|byte| is_letter(*byte)).map_or(start, |last| last + 1);
    let (opening, core, closing) = (&text[..start], &text[start..end], &text[end..]);
    marks(opening, words);
    if let Some(placeholder) = address(core) {
        words.push(Word::fixed(placeholder));
        if core.contains(&b'?') && (core.iter().any(|byte| b"{<[$".contains(byte)) || closing.starts_with(b"=")) {
            words.push(const { Word::fixed(b"<slot>") });
        }
    } else if !core.is_empty() {
        let is_camel = core[0].is_ascii_lowercase() && core.iter().any(u8::is_ascii_uppercase);
        if matches!(opening.last(), Some(b'/' | b'.' | b'\\')) {
            words.push(const { Word::fixed(b"<path>") });
        } else if core.eq_ignore_ascii_case(own_name) && core.len() > 8 {
            return words.push(const { Word::fixed(b"<own>") });
        } else if (is_camel || core.contains(&b'_') || opening.ends_with(b"`")) && core.len() <= LONGEST_NAME {
            words.push(const { Word::fixed(b"<name>") });
        }
        parts(core, words);
    }
    marks(closing, words);
}

fn address(core: &[u8]) -> Option<&'static [u8]> {
    const ENDINGS: [&[u8]; 10] = [b"example", b"com", b"net", b"org", b"io", b"ai", b"dev", b"co", b"xyz", b"cn"];
    let host = core.split(|byte| b"/:'\"".contains(byte)).find(|part| part.contains(&b'.'))?;
    let ending = host.rsplit(|byte| *byte == b'.').next()?;
    if host.contains(&b'@') {
        return Some(b"<email>");
    }
    ((ENDINGS.contains(&ending) && !host.starts_with(b"env.")) || core.windows(3).any(|three| three == b"://"))
        .then_some(b"<url>")
}

fn marks(punctuation: &[u8], words: &mut Vec<Word>) {
    for mark in punctuation.iter().take(2) {
        match mark {
            b'"' | b'\'' => words.push(const { Word::fixed(b"\"") }),
            b',' | b':' | b';' | b'?' | b'!' | b'(' | b'<' | b'[' | b'=' => words.push(Word::fixed(&[*mark])),
            _ => {}
        }
    }
}

/// The words of a compound or an identifier. `don't` stays whole.
fn parts(core: &[u8], words: &mut Vec<Word>) {
    let mut start = 0;
    for at in 1..=core.len() {
        let next = core.get(at).copied().unwrap_or(b' ');
        let is_gap = !is_letter(next) && &core[at..] != b"'t";
        if is_gap || (next.is_ascii_uppercase() && core[at - 1].is_ascii_lowercase()) {
            words.extend((start < at).then(|| Word::new(&core[start..at])));
            start = at + usize::from(is_gap);
        }
    }
}
