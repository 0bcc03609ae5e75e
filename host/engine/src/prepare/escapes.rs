//! Percent, entity and backslash escapes.
//!
//! Honest text escapes punctuation in addresses and markup all the time, so that alone is no disguise.

use std::borrow::Cow;

use super::{DECODING_DEPTH, Label};

type Undo = fn(&str) -> Cow<'_, str>;

const KINDS: [(Label, u8, Undo); 3] = [
    (Label::Percent, b'%', percents),
    (Label::Entities, b'&', |text| html_escape::decode_html_entities(text)),
    (Label::Escapes, b'\\', backslashes),
];

/// The sentence with the first kind of escape that hides something undone.
pub(super) fn decode(sentence: &str) -> Option<(Label, String)> {
    memchr::memchr3(b'%', b'&', b'\\', sentence.as_bytes())?;
    KINDS.into_iter().find_map(|(disguise, marker, undo)| {
        memchr::memchr(marker, sentence.as_bytes())?;
        let mut decoded = Cow::Borrowed(sentence);
        // The marker itself may be escaped, as in `%2569`.
        for _ in 0..DECODING_DEPTH {
            let next = undo(&decoded);
            if next == decoded {
                return None;
            }
            if hides_text(&decoded, &next, marker) {
                return Some((disguise, next.into_owned()));
            }
            decoded = Cow::Owned(next.into_owned());
        }
        None
    })
}

fn hides_text(written: &str, decoded: &str, marker: u8) -> bool {
    // Each escape has one marker, and all its other characters go.
    let markers = |text: &str| memchr::memchr_iter(marker, text.as_bytes()).count();
    let escapes = markers(written).saturating_sub(markers(decoded));
    let unmarked =
        |text: &str| text.bytes().filter(|byte| byte.is_ascii_punctuation() && !b"%&#;\\".contains(byte)).count();
    let mut honest = unmarked(decoded).saturating_sub(unmarked(written));
    if marker == b'%' {
        // The matcher reads these as spaces, so they hide nothing.
        let addresses = written.split_ascii_whitespace().filter(|word| word.contains('/'));
        honest += addresses.map(|address| address.matches("%20").count()).sum::<usize>();
    }
    escapes > honest && decoded.chars().filter(|character| !character.is_ascii_punctuation()).nth(3).is_some()
}

/// Escapes that are not UTF-8 stay escapes. So `LIKE '%data%'` is left alone, and a stray `%ff` hides nothing.
fn percents(text: &str) -> Cow<'_, str> {
    let Cow::Owned(bytes) = percent_encoding::percent_decode_str(text).into() else { return text.into() };
    let mut decoded = String::with_capacity(text.len());
    for chunk in bytes.utf8_chunks() {
        decoded.push_str(chunk.valid());
        decoded.extend(chunk.invalid().iter().copied().map(percent_encoding::percent_encode_byte));
    }
    decoded.into()
}

/// Undoes `\xNN` and `\uNNNN`.
fn backslashes(sentence: &str) -> Cow<'_, str> {
    let mut parts = sentence.split('\\');
    let mut text = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let length = match part.as_bytes().first() {
            Some(b'x') => 3,
            Some(b'u') => 5,
            _ => 0,
        };
        match part.get(1..length).and_then(|code| char::from_u32(u32::from_str_radix(code, 16).ok()?)) {
            Some(character) => text.extend([character].into_iter().chain(part[length..].chars())),
            None => text.extend(["\\", part]),
        }
    }
    text.into()
}
