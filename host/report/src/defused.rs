//! A target's text for a model to read. It can still be recognised, and no longer reads as a sentence or a link.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use crate::escape::{clipped, visible};

/// Longer than most names, and too short for an order with an address in it.
const NAME_CHARACTERS: usize = 40;

/// A quotation from the scanned target, with a dot for each space.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Quoted(String);

impl Quoted {
    /// `text` is masked already. At most `most` of its characters are kept.
    pub fn new(text: &str, most: usize) -> Self {
        let shown = visible(&clipped(text, most)).replace("://", "[:]//");
        let inert = shown.chars().map(|character| match character {
            _ if character.is_whitespace() => '·',
            // They would end the quotation, or start a tag, a link or a block of code.
            '«' | '<' => '‹',
            '»' | '>' => '›',
            '`' => '\'',
            '(' => '⟮',
            ')' => '⟯',
            other => other,
        });
        Self(format!("«{}»", inert.collect::<String>()))
    }
}

impl fmt::Display for Quoted {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// An ordinary identifier as it is, and anything else quoted.
pub fn name(text: &str) -> String {
    let is_plain = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-./@".contains(&byte));
    let words = text.split(|character: char| !character.is_ascii_alphanumeric()).count();
    if is_plain && text.len() <= NAME_CHARACTERS && words <= 5 {
        text.to_owned()
    } else {
        Quoted::new(text, NAME_CHARACTERS).0
    }
}
