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
    // A model reads past a stray byte, so one must not be enough to hide a text.
    let mut stray = bytes.utf8_chunks().flat_map(|chunk| chunk.invalid());
    if stray.nth(bytes.len() / 32).is_some() {
        return None;
    }
    let text = String::from_utf8_lossy(&bytes).into_owned();
    let is_odd = |character: char| character.is_control() && !character.is_whitespace() && character != '\u{1b}';
    let letters = text.chars().filter(|character| character.is_alphabetic()).count();
    let odd = text.chars().filter(|character| is_odd(*character)).count();
    // Digits alone may be another code.
    let is_code = || odd == 0 && text.bytes().filter(u8::is_ascii_digit).count() >= SHORTEST_BLOB;
    ((letters >= 4 && odd * 16 <= letters) || is_code()).then_some(text)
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

const FLAG: char = '\u{1f3f4}';

/// The flags of England, Scotland and Wales are the one honest use of tag characters.
fn blank_flags(text: &str) -> String {
    ["gbeng", "gbsct", "gbwls"].into_iter().fold(text.to_owned(), |text, region| {
        let tags = region.bytes().chain([0x7f]).filter_map(|byte| char::from_u32(0xe0000 + u32::from(byte)));
        let flag: String = std::iter::once(FLAG).chain(tags).collect();
        text.replace(&flag, &" ".repeat(flag.len()))
    })
}

fn invisible(text: &str, out: &mut Vec<Decoding>) {
    // The first bytes of tags and selectors, and of the zero-width characters.
    if memchr::memchr2(0xf3, 0xe2, text.as_bytes()).is_none() {
        return;
    }
    let without_flags = text.contains(FLAG).then(|| blank_flags(text));
    let text = without_flags.as_deref().unwrap_or(text);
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
