//! Characters that a reader could not see, or that a terminal would obey.

use icu_properties::props::{BinaryProperty, DefaultIgnorableCodePoint, EnumeratedProperty, GeneralCategory};

/// Whether a character is shown by its code point.
pub(crate) fn is_hidden(character: char) -> bool {
    use GeneralCategory::{Control, Format, LineSeparator, ParagraphSeparator, PrivateUse, SpaceSeparator, Unassigned};
    /// A symbol to Unicode, and a blank to everyone else.
    const BRAILLE_BLANK: char = '\u{2800}';

    if character.is_ascii() {
        return character.is_ascii_control();
    }
    character == BRAILLE_BLANK
        || DefaultIgnorableCodePoint::for_char(character)
        || matches!(
            GeneralCategory::for_char(character),
            Control | Format | LineSeparator | ParagraphSeparator | PrivateUse | SpaceSeparator | Unassigned
        )
}

/// How a run of one hidden character is shown.
pub(crate) fn code_point(character: char, count: usize) -> String {
    match (character, count) {
        ('\n', 1) => r"\n".to_owned(),
        ('\r', 1) => r"\r".to_owned(),
        ('\t', 1) => r"\t".to_owned(),
        (_, 1) => format!("<U+{:04X}>", u32::from(character)),
        _ => format!("<U+{:04X} x{count}>", u32::from(character)),
    }
}

/// One line of Markdown that shows `text` and does nothing else, fit for a table cell. Code spans are kept.
pub(crate) fn markdown(text: &str) -> String {
    // Only where backticks pair up one by one is it certain which text a renderer takes for code.
    let keeps_code = text.matches('`').count().is_multiple_of(2) && !text.contains("``");
    let mut in_code = false;
    let mut out = String::with_capacity(text.len());
    let mut previous = ' ';
    for character in text.chars() {
        match character {
            '`' if keeps_code => {
                in_code = !in_code;
                out.push('`');
            }
            '\n' => out.push(' '),
            '|' => out.push_str(r"\|"),
            _ if is_hidden(character) => out.push_str(&code_point(character, 1).replace(['<', '>'], "")),
            _ if in_code => out.push(character),
            '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '&' | '#' | '~' => out.extend(['\\', character]),
            // Keeps a bare address from becoming a link.
            '/' if previous == ':' => out.push_str(r"\/"),
            _ => out.push(character),
        }
        previous = character;
    }
    out
}
