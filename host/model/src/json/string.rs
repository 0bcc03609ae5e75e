//! The contents of string literals that the parser has already accepted.

/// Appends the text that `literal`, without its quotes, stands for.
pub(super) fn unescape(mut literal: &str, out: &mut String) {
    while let Some(backslash) = memchr::memchr(b'\\', literal.as_bytes()) {
        let (character, length) = escape(&literal[backslash..]);
        out.push_str(&literal[..backslash]);
        out.push(character);
        literal = &literal[backslash + length..];
    }
    out.push_str(literal);
}

/// Where in `literal` the byte at `offset` of its unescaped text is written.
pub(super) fn source_offset(literal: &str, mut offset: usize) -> usize {
    let mut at = 0;
    loop {
        let plain = &literal.as_bytes()[at..literal.len().min(at + offset)];
        let Some(backslash) = memchr::memchr(b'\\', plain) else {
            return at + plain.len();
        };
        let (character, length) = escape(&literal[at + backslash..]);
        at += backslash + length;
        offset = offset.saturating_sub(backslash + character.len_utf8());
    }
}

/// The character that the escape at the start of `text` stands for, and the escape's length.
fn escape(text: &str) -> (char, usize) {
    let character = match text.as_bytes()[1] {
        b'u' => return unicode_escape(text),
        b'b' => '\u{8}',
        b'f' => '\u{c}',
        b'n' => '\n',
        b'r' => '\r',
        b't' => '\t',
        other => char::from(other),
    };
    (character, 2)
}

/// A lone surrogate becomes U+FFFD, as it does when a client encodes the string for its model.
fn unicode_escape(text: &str) -> (char, usize) {
    let unit = |at: usize| u16::from_str_radix(text.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    match char::decode_utf16([0, 6].into_iter().map_while(unit)).next() {
        Some(Ok(character)) => (character, 6 * character.len_utf16()),
        _ => (char::REPLACEMENT_CHARACTER, 6),
    }
}
