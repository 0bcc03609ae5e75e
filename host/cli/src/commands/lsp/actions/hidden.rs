//! Removes the characters that a reader cannot see, and leaves those that emoji and scripts are written with.

use std::ops::Range;

use assay_model::is_hidden;
use assay_report::editor as words;

use super::super::buffer::Buffer;
use super::Fix;

const ESCAPE: char = '\u{1B}';
const BLACK_FLAG: char = '\u{1F3F4}';
/// As in the flags of England, Scotland and Wales.
const TAGS_OF_A_FLAG: usize = 6;

/// A character, and the bytes that it is written with.
type Written = (Range<usize>, char);

/// The narrowest first. A rule may report only the first of many runs, and is then content only with the whole file.
pub(super) fn fixes(buffer: &Buffer, finding: &Range<usize>) -> Vec<Fix> {
    let text = buffer.text();
    let lines = buffer.line_around(finding.start).start..buffer.line_around(finding.end).end;
    // Elsewhere in source, an escape is as likely to be a colour for the program's log.
    let scopes = [(lines.clone(), 0..0), (lines.clone(), lines.clone()), (0..text.len(), lines.clone())];
    let fixes = scopes.into_iter().filter_map(|(scope, with_escapes)| {
        let (is_whole_file, characters) = (scope != lines, characters(text, scope, &with_escapes));
        let runs = hidden_runs(&characters);
        let count = runs.iter().map(Range::len).sum();
        let edits =
            runs.iter().map(|run| (characters[run.start].0.start..characters[run.end - 1].0.end, String::new()));
        (count > 0).then(|| Fix {
            title: words::remove_hidden(count, is_whole_file),
            edits: edits.collect(),
            reminder: None,
        })
    });
    fixes.collect()
}

fn characters(text: &str, scope: Range<usize>, with_escapes: &Range<usize>) -> Vec<Written> {
    let mut at = scope.start;
    let next = || {
        let rest = text.get(at..scope.end)?;
        let plain = rest.chars().next().map(|character| (character, character.len_utf8()))?;
        let (character, length) = with_escapes.contains(&at).then(|| escaped(rest)).flatten().unwrap_or(plain);
        at += length;
        Some((at - length..at, character))
    };
    std::iter::from_fn(next).collect()
}

/// The escape that `text` starts with, in JSON, TOML, YAML or one of the languages, and its length.
fn escaped(text: &str) -> Option<(char, usize)> {
    let number = |digits: Range<usize>| u32::from_str_radix(text.get(digits)?, 16).ok();
    let (code, length) = match text.as_bytes() {
        [b'\\', b'\\', ..] => (u32::from(b'\\'), 2),
        [b'\\', b'e', b'[', ..] => (ESCAPE.into(), 2),
        [b'\\', b'0', b'3', b'3', ..] => (ESCAPE.into(), 4),
        [b'\\', b'x', ..] => (number(2..4)?, 4),
        [b'\\', b'U', ..] => (number(2..10)?, 10),
        [b'\\', b'u', b'{', rest @ ..] => {
            let digits = rest.iter().take(7).position(|byte| *byte == b'}')?;
            (number(3..3 + digits)?, digits + 4)
        }
        [b'\\', b'u', b'd' | b'D', b'8'..=b'9' | b'a'..=b'b' | b'A'..=b'B', _, _, b'\\', b'u', ..] => {
            let pair = [number(2..6)? as u16, number(8..12)? as u16];
            (char::decode_utf16(pair).next()?.ok()?.into(), 12)
        }
        [b'\\', b'u', ..] => (number(2..6)?, 6),
        _ => return None,
    };
    Some((char::from_u32(code)?, length))
}

/// As positions in `characters`.
fn hidden_runs(characters: &[Written]) -> Vec<Range<usize>> {
    let from = |start: usize| characters[start.min(characters.len())..].iter().map(|(_, character)| *character);
    let (mut runs, mut start) = (Vec::new(), 0);
    while start < characters.len() {
        let mut length = from(start).take_while(|it| is_hidden(*it) && !it.is_whitespace()).count();
        if length == 0 {
            start += 1;
            continue;
        }
        // What follows the escape character is a part of the terminal's code.
        if from(start + length - 1).take(2).eq([ESCAPE, '[']) {
            let end = start + length + 1 + from(start + length + 1).take_while(|it| matches!(it, '0'..='?')).count();
            length = end - start + usize::from(from(end).next().is_some_and(|it| it.is_ascii_alphabetic()));
        }
        let is_joiner = |it: char| matches!(it, '\u{200C}' | '\u{200D}' | '\u{FE0E}' | '\u{FE0F}');
        let is_meant = match start.checked_sub(1).and_then(|before| from(before).next()) {
            Some(BLACK_FLAG) if length == TAGS_OF_A_FLAG => true,
            // A digit is followed by a selector in the emoji of a key.
            Some(before) if !before.is_ascii() || from(start + length).next() == Some('\u{20E3}') => {
                length <= 2 && from(start).take(length).all(is_joiner)
            }
            _ => false,
        };
        runs.extend((!is_meant).then_some(start..start + length));
        start += length;
    }
    runs
}
