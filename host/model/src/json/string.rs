//! The contents of string literals that the parser has already accepted.

/// The text that `literal`, without its quotes, stands for.
pub(super) fn unescape(mut literal: &str) -> String {
    let mut out = String::with_capacity(literal.len());
    while let Some(backslash) = memchr::memchr(b'\\', literal.as_bytes()) {
        let (character, length) = escape(&literal[backslash..]);
        out.push_str(&literal[..backslash]);
        out.push(character);
        literal = &literal[backslash + length..];
    }
    out + literal
}

/// How many bytes of text lie between a long literal's [`marks`].
pub(super) const STRIDE: usize = 1 << 10;

/// A place in a literal.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Mark {
    pub(super) at: usize,
    /// When the place falls inside an escaped character, `at` is after it, by this many bytes of text.
    ahead: usize,
}

impl Mark {
    /// The place that is `bytes` of unescaped text further on, or else the literal's end.
    pub(super) fn advance(self, literal: &str, mut bytes: usize) -> Self {
        let Self { mut at, ahead: mut passed } = self;
        while passed < bytes {
            bytes -= passed;
            let plain = &literal.as_bytes()[at..literal.len().min(at.saturating_add(bytes))];
            let Some(backslash) = memchr::memchr(b'\\', plain) else {
                return Self { at: at + plain.len(), ahead: 0 };
            };
            let (character, length) = escape(&literal[at + backslash..]);
            at += backslash + length;
            passed = backslash + character.len_utf8();
        }
        Self { at, ahead: passed - bytes }
    }
}

/// The place of every [`STRIDE`]th byte of the text, and last of all the literal's end.
pub(super) fn marks(literal: &str) -> Vec<Mark> {
    let next = |mark: &Mark| (mark.at < literal.len()).then(|| mark.advance(literal, STRIDE));
    std::iter::successors(Some(Mark::default()), next).collect()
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
