//! Characters that a reader could not see, or that a terminal would obey.

use std::borrow::Cow;

pub(crate) use assay_model::is_hidden;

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

pub enum Piece<'a> {
    Plain(&'a str),
    /// The label that stands for hidden characters.
    Hidden(String),
}

/// `text` as a person is shown it, in any format.
pub fn pieces(text: &str) -> impl Iterator<Item = Piece<'_>> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let hidden = rest.char_indices().find_map(|(at, first)| Some((at, first, hidden_run(&rest[at..], first)?)));
        let (piece, length) = match hidden {
            _ if rest.is_empty() => return None,
            Some((0, first, count)) => (Piece::Hidden(code_point(first, count)), count * first.len_utf8()),
            Some((at, ..)) => (Piece::Plain(&rest[..at]), at),
            None => (Piece::Plain(rest), rest.len()),
        };
        rest = &rest[length..];
        Some(piece)
    })
}

/// How many characters one label stands for at the start of `text`, if it starts with one.
/// Padding pushes text out of sight, so a long run is shown once, with its length.
fn hidden_run(text: &str, first: char) -> Option<usize> {
    let run = || text.chars().take_while(|character| *character == first).count();
    match first {
        ' ' => Some(run()).filter(|run| *run >= 24),
        _ => is_hidden(first).then(|| Some(run()).filter(|run| *run >= 4).unwrap_or(1)),
    }
}

/// One line, with hidden characters by code point.
pub(crate) fn visible(text: &str) -> String {
    let shown = pieces(text).map(|piece| match piece {
        Piece::Plain(plain) => Cow::Borrowed(plain),
        Piece::Hidden(label) => Cow::Owned(label),
    });
    shown.collect()
}

/// The parts of a sentence, each with whether it stood between backticks. Backticks that do not pair up stay.
pub(crate) fn spans(text: &str) -> impl Iterator<Item = (bool, &str)> {
    let are_paired = text.matches('`').count().is_multiple_of(2);
    text.split(move |character| are_paired && character == '`').enumerate().map(|(index, part)| (index % 2 == 1, part))
}

/// The first `most` characters, and an ellipsis if there were more.
pub fn clipped(text: &str, most: usize) -> Cow<'_, str> {
    text.char_indices().nth(most).map_or(text.into(), |(end, _)| format!("{}…", &text[..end]).into())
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
