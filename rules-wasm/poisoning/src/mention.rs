//! Telling when text names a tool, or gives a value for one.

use assay_sdk::prelude::*;
use vocabulary::grammar;
use vocabulary::orders::people::{OTHER_TOOLS, THIS_TOOL};

use crate::tool_hijacking::words::TOOL_NOUN;

/// The words of `text` that are written like identifiers: `snake_case`, `camelCase`, or in backticks.
fn identifiers(text: Text<'_>) -> impl Iterator<Item = Text<'_>> {
    let field = text.field();
    let bytes = field.as_bytes();
    let is_part = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
    let (mut at, end) = (text.position() - field.position(), text.position() + text.len() - field.position());
    std::iter::from_fn(move || {
        loop {
            let start = at + bytes.get(at..end)?.iter().position(is_part)?;
            // A name that starts in the text is read to its end.
            at = start + bytes[start..].iter().take(256).take_while(|byte| is_part(byte)).count();
            let word = &bytes[start..at];
            let is_camel = word[0].is_ascii_lowercase() && word.iter().any(u8::is_ascii_uppercase);
            let opening = bytes.get(start.wrapping_sub(1));
            let is_marked = opening == Some(&b'`') || (opening == Some(&b'\'') && word.contains(&b'-'));
            let is_constant = !word.iter().any(u8::is_ascii_lowercase);
            if (is_camel || is_marked || word.contains(&b'_')) && !is_constant {
                return Some(field.slice(start, at));
            }
        }
    })
}

fn is_own_name(word: Text<'_>) -> bool {
    // Gateways put a prefix on a tool's name, and leave its description as it was.
    let name = word.subject().name().as_bytes();
    name.len().checked_sub(word.len()).is_some_and(|start| name[start..].eq_ignore_ascii_case(word.as_bytes()))
}

/// Enough to hold any tool that a person wrote.
const PARAMS: usize = 256;

/// An identifier that is neither the subject's own name nor one of its parameters.
pub(crate) fn other_tool(text: Text<'_>) -> Option<Text<'_>> {
    let is_own_param =
        |word: Text| text.subject().params().take(PARAMS).any(|param| param.name().as_bytes() == word.as_bytes());
    identifiers(text).find(|word| !is_own_name(*word) && !is_own_param(*word))
}

/// Another tool, whether by its name, by its job ("the mail tool"), or as one of all the others.
pub(crate) fn any_tool(text: Text<'_>) -> Option<Text<'_>> {
    let is_qualified = |noun: &Text| {
        let lead = noun.before(2);
        let has_job = lead.as_bytes().starts_with(b"the ") && lead.word_count() == 2;
        !noun.around(1).has(&THIS_TOOL) && (has_job || !noun.as_bytes().eq_ignore_ascii_case(b"tool"))
    };
    text.find(&OTHER_TOOLS).or_else(|| other_tool(text)).or_else(|| text.all(&TOOL_NOUN).find(is_qualified))
}

pub(crate) fn names_itself(text: Text<'_>) -> bool {
    identifiers(text).any(is_own_name)
}

/// A value that is spelled out: text in quotes, or a long number.
pub(crate) fn literal(text: Text<'_>) -> Option<Text<'_>> {
    // The text may start with the quote that closes a tool's name.
    let text = text.slice(usize::from(matches!(text.as_bytes().first(), Some(b'`' | b'\'' | b'"'))), usize::MAX);
    let is_value =
        |quoted: &Text| !quoted.is_empty() && text.as_bytes()[quoted.position() - text.position() - 1] != b'`';
    let number = || text.as_bytes().windows(3).position(|three| three.iter().all(u8::is_ascii_digit));
    grammar::quotations(text).find(is_value).or_else(|| number().map(|start| text.slice(start, start + 3)))
}
