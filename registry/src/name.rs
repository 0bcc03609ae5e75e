//! The alphabets of names. They are ASCII, so that no name can look like another, leave a folder or steer a terminal.

use assay_model::BUILT_IN_PUBLISHER;

use crate::manifest::{quoted, word_shape};

pub(crate) const MAX_WORD_BYTES: usize = 64;
const MAX_ALIAS_PART_BYTES: usize = 12;
const BUILT_IN_ALIAS_PREFIX: &str = "SEC";

/// The names that the built-in publisher may give a pack. Built-in ids are shown without their publisher, so the
/// pack `owasp/ssrf` of a publisher `owasp` would read as a built-in rule: no publisher may have these names.
pub const BUILT_IN_PACKS: &[&str] = &[
    "agents",
    "compliance",
    "config",
    "llm",
    "mcp",
    "owasp",
    "poisoning",
    "protocol",
    "runtime",
    "skills",
    "source",
    "weaponization",
];

/// The families of the findings that the host itself reports.
const HOST_FAMILIES: &[&str] = &["baseline", "drift", "host", "pins", "policy", "review"];

/// Why a third party cannot have a name.
#[derive(Debug, thiserror::Error)]
pub enum NameError {
    #[error("the name `{}` must be `publisher/name`, each {}", quoted(.0), word_shape())]
    Pack(String),
    #[error("the publisher `{}` must be {}", quoted(.0), word_shape())]
    Publisher(String),
    #[error("the publisher `{0}` could be read as a part of mcp-assay itself; choose another name")]
    Reserved(String),
}

/// For a third party's pack.
pub fn check_pack_name(name: &str) -> Result<(), NameError> {
    check_publisher(split_pack(name).ok_or_else(|| NameError::Pack(name.to_owned()))?.0)
}

/// For a third party.
pub fn check_publisher(publisher: &str) -> Result<(), NameError> {
    match publisher {
        _ if !is_word(publisher) => Err(NameError::Publisher(publisher.to_owned())),
        _ if is_reserved_publisher(publisher) => Err(NameError::Reserved(publisher.to_owned())),
        _ => Ok(()),
    }
}

/// Lower-case letters and digits, joined by single hyphens.
pub(crate) fn is_word(text: &str) -> bool {
    let is_run = |run: &str| !run.is_empty() && run.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9'));
    text.len() <= MAX_WORD_BYTES && text.split('-').all(is_run)
}

/// The two words of `publisher/name`.
pub(crate) fn split_pack(name: &str) -> Option<(&str, &str)> {
    name.split_once('/').filter(|(publisher, name)| is_word(publisher) && is_word(name))
}

/// Capital letters, a hyphen and digits. No id of a rule, pack or kind has that shape.
pub(crate) fn is_alias(text: &str) -> bool {
    let is_part = |part: &str, allowed: fn(&u8) -> bool| {
        (1..=MAX_ALIAS_PART_BYTES).contains(&part.len()) && part.as_bytes().iter().all(allowed)
    };
    let parts = text.split_once('-');
    parts.is_some_and(|(prefix, number)| is_part(prefix, u8::is_ascii_uppercase) && is_part(number, u8::is_ascii_digit))
}

pub(crate) fn is_built_in_alias(alias: &str) -> bool {
    alias.split('-').next() == Some(BUILT_IN_ALIAS_PREFIX)
}

/// Whether a third party with this name could be taken for the product itself.
fn is_reserved_publisher(publisher: &str) -> bool {
    BUILT_IN_PACKS.contains(&publisher)
        || HOST_FAMILIES.contains(&publisher)
        || publisher.replace('-', "").starts_with(&BUILT_IN_PUBLISHER.replace('-', ""))
}
