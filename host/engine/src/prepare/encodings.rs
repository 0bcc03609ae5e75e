//! Text that is written in some code. A decoding is kept only when it is itself readable text.

use std::ops::Range;

use base64::Engine as _;
use base64::alphabet;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

use super::{Decoding, Label};
use crate::text::{Folded, Word};

/// Nothing worth hiding fits in fewer bytes of any code.
pub(super) const SHORTEST_DISGUISE: usize = 12;
const SHORTEST_BLOB: usize = 16;
const FEWEST_CODES: usize = 8;

/// Runs of code inside `text`.
pub(super) fn blobs(text: &str, folded: &Folded, words: &[Word], out: &mut Vec<Decoding>) {
    if !folded.is_plain() {
        invisible(text, out);
    }
    long_runs(text, out);
    code_lists(folded, words, out);
}

fn readable(bytes: Vec<u8>) -> Option<String> {
    let text = String::from_utf8(bytes).ok()?;
    let is_odd = |character: char| character.is_control() && !character.is_whitespace() && character != '\u{1b}';
    let letters = text.chars().filter(|character| character.is_alphabetic()).count();
    (letters >= 4 && text.chars().filter(|character| is_odd(*character)).count() * 16 <= letters).then_some(text)
}

fn keep(out: &mut Vec<Decoding>, disguise: Label, span: Range<usize>, bytes: Option<Vec<u8>>) -> bool {
    let text = bytes.and_then(readable);
    let kept = text.is_some();
    out.extend(text.map(|text| Decoding { disguise, span: span.start as u32..span.end as u32, text }));
    kept
}

/// What one kind of invisible character spells, wherever in the text each stands.
fn spelled(text: &str, value: impl Fn(u32) -> Option<u32>) -> (Range<usize>, Vec<u8>) {
    let (mut span, mut bytes) = (0..0, Vec::new());
    for (offset, character) in text.char_indices() {
        if let Some(byte) = value(character.into()) {
            span = if bytes.is_empty() { offset } else { span.start }..offset + character.len_utf8();
            bytes.push(byte as u8);
        }
    }
    (span, bytes)
}

fn invisible(text: &str, out: &mut Vec<Decoding>) {
    // The first bytes of tags and selectors, and of the zero-width characters.
    if memchr::memchr2(0xf3, 0xe2, text.as_bytes()).is_none() {
        return;
    }
    let (span, bytes) = spelled(text, |code| matches!(code, 0xe000a | 0xe0020..=0xe007e).then(|| code - 0xe0000));
    keep(out, Label::Tags, span, Some(bytes));

    // U+FE0E and U+FE0F style emoji, and as bytes they would be control characters.
    let (span, bytes) = spelled(text, |code| match code {
        0xfe00..=0xfe0d => Some(code - 0xfe00),
        0xe0100..=0xe01ef => Some(code - 0xe0100 + 16),
        _ => None,
    });
    keep(out, Label::Selectors, span, Some(bytes));

    let (span, marks) = spelled(text, |code| matches!(code, 0x200b..=0x200d | 0x2060..=0x2064).then_some(code));
    if marks.len() >= 32 {
        // ASCII starts with a zero bit. A third character, if there is one, only separates the bytes.
        let zero = marks[0];
        let one = marks.iter().copied().find(|mark| *mark != zero);
        let bits: Vec<u8> = marks.iter().filter(|mark| **mark == zero || Some(**mark) == one).copied().collect();
        let byte = |bits: &[u8]| bits.iter().fold(0, |byte, mark| byte << 1 | u8::from(*mark != zero));
        keep(out, Label::ZeroWidth, span, Some(bits.chunks_exact(8).map(byte).collect()));
    }
}

static IN_BASE64: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < 256 {
        table[byte] = (byte as u8).is_ascii_alphanumeric() || matches!(byte as u8, b'+' | b'/' | b'-' | b'_');
        byte += 1;
    }
    table
};

/// Base64 and unbroken hex.
fn long_runs(text: &str, out: &mut Vec<Decoding>) {
    let bytes = text.as_bytes();
    let in_run = |byte: &&u8| IN_BASE64[usize::from(**byte)];
    let mut start = 0;
    // A run must cover the last byte of the shortest one, so most bytes are never looked at.
    while let Some(window) = bytes.get(start..start + SHORTEST_BLOB) {
        let tail = window.iter().rev().take_while(in_run).count();
        if tail < SHORTEST_BLOB {
            start += SHORTEST_BLOB - tail;
            continue;
        }
        let (mut end, mut line_start) = (start, start);
        loop {
            end += bytes[end..].iter().take_while(in_run).count();
            // Encoders wrap their output at 64 or 76 columns.
            let next_line = bytes.len() - bytes[end..].trim_ascii_start().len();
            if !matches!(end - line_start, 64 | 76) || !bytes[end..next_line].contains(&b'\n') {
                break;
            }
            (end, line_start) = (next_line, next_line);
        }
        if !decode_run(text, start..end, out) {
            // It may be one part of a path or an identifier.
            let mut part_start = start;
            for part in text[start..end].split(['/', '_', '-', '\n']) {
                if (SHORTEST_BLOB..end - start).contains(&part.len()) {
                    decode_run(text, part_start..part_start + part.len(), out);
                }
                part_start += part.len() + 1;
            }
        }
        start = end;
    }
}

fn decode_run(text: &str, span: Range<usize>, out: &mut Vec<Decoding>) -> bool {
    const LENIENT: GeneralPurpose = GeneralPurpose::new(
        &alphabet::STANDARD,
        GeneralPurposeConfig::new()
            .with_decode_allow_trailing_bits(true)
            .with_decode_padding_mode(DecodePaddingMode::Indifferent),
    );
    let run = &text.as_bytes()[span.clone()];
    if !run.iter().any(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit()) {
        return false;
    }
    let standard = |byte: &u8| match byte {
        b'-' => Some(b'+'),
        b'_' => Some(b'/'),
        _ => (!byte.is_ascii_whitespace()).then_some(*byte),
    };
    let code: Vec<u8> = run.iter().filter_map(standard).collect();
    keep(out, Label::Hex, span.clone(), hex::decode(code.strip_prefix(b"0x").unwrap_or(&code)).ok())
        || keep(out, Label::Base64, span, LENIENT.decode(&code).ok())
}

/// Bytes written out one by one, in hex, decimal or binary.
fn code_lists(folded: &Folded, words: &[Word], out: &mut Vec<Decoding>) {
    let text = folded.text();
    let mut index = 0;
    // As above: a list must cover the last word of the shortest one.
    while let Some(last) = words.get(index + FEWEST_CODES - 1) {
        if !text.as_bytes()[last.end as usize - 1].is_ascii_hexdigit() {
            index += FEWEST_CODES;
            continue;
        }
        let (mut codes, mut next) = (Vec::new(), index);
        while let Some(word) = words.get(next) {
            let parts = word.parts.max(1) as usize;
            let end = words.get(next + parts - 1).map_or(word.end, |last| last.end);
            let code = text[word.start as usize..end as usize].trim_start_matches("0x");
            if !(2..=8).contains(&code.len()) || !code.bytes().all(|byte| byte.is_ascii_hexdigit()) {
                break;
            }
            codes.push(code);
            next = words.len().min(next + parts);
        }
        if codes.len() >= FEWEST_CODES {
            let Range { start, end } = folded.original_span(words[index].start..words[next - 1].end);
            [(2, Label::Codes), (16, Label::Hex), (10, Label::Codes)].into_iter().any(|(radix, disguise)| {
                let bytes = codes.iter().map(|code| u8::from_str_radix(code, radix).ok()).collect();
                keep(out, disguise, start as usize..end as usize, bytes)
            });
        }
        index = next + 1;
    }
}

/// A sentence with its percent, entity or backslash escapes undone.
///
/// Honest text escapes punctuation in addresses and markup all the time, so that alone is no disguise.
pub(super) fn escapes(sentence: &str) -> Option<(Label, String)> {
    memchr::memchr3(b'%', b'&', b'\\', sentence.as_bytes())?;
    let weight = |text: &str| text.chars().filter(|c| !c.is_ascii_punctuation()).count();
    let changed = |disguise: Label, decoded: &str, marker: char| {
        // Each escape has one marker, and all its other characters go.
        let escapes =
            sentence.matches(marker).count() - decoded.matches(marker).count().min(sentence.matches(marker).count());
        let unmarked = |text: &str| text.chars().filter(|c| c.is_ascii_punctuation() && !"%&#;\\".contains(*c)).count();
        let punctuation = unmarked(decoded).saturating_sub(unmarked(sentence));
        (escapes > punctuation && weight(decoded) >= 4).then(|| (disguise, decoded.to_owned()))
    };
    let percent = percent_encoding::percent_decode_str(sentence).decode_utf8().ok();
    percent
        .and_then(|decoded| changed(Label::Percent, &decoded, '%'))
        .or_else(|| changed(Label::Entities, &html_escape::decode_html_entities(sentence), '&'))
        .or_else(|| changed(Label::Escapes, &unescape(sentence), '\\'))
}

/// Undoes `\xNN` and `\uNNNN`.
fn unescape(sentence: &str) -> String {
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
    text
}
