//! Small readers for what several rules look at.

use assay_sdk::prelude::*;

/// The items of a fact that is a list.
#[inline(never)]
pub(crate) fn list(server: &Subject, pointer: &str) -> Vec<Json> {
    server.fact(pointer).map(|list| list.children()).unwrap_or_default()
}

/// Whether the text is one of the space-separated words, in any case.
#[inline(never)]
pub(crate) fn is_among(text: &str, words: &str) -> bool {
    words.split_ascii_whitespace().any(|word| word.eq_ignore_ascii_case(text))
}

/// What a switch's value says.
#[inline(never)]
pub(crate) fn truth(value: &str) -> Option<bool> {
    let is_on = is_among(value, "true 1 yes on enabled");
    (is_on || is_among(value, "false 0 no off none disable disabled /dev/null nul")).then_some(is_on)
}
