//! Outside text in a page.

use std::fmt;

use askama::filters::{Escaper, Html, HtmlSafe};

use crate::escape::{Piece, clipped, pieces, spans};

const LONGEST: usize = 4000;

/// Escaped, with hidden characters by code point, and isolated so that its direction cannot reorder its neighbours.
pub(crate) struct Shown<'a>(&'a str);

/// Likewise, with what stands between backticks as code.
pub(crate) struct Sentence<'a>(&'a str);

pub(crate) trait Show {
    fn shown(&self) -> Shown<'_>;
    fn sentence(&self) -> Sentence<'_>;
}

impl Show for str {
    fn shown(&self) -> Shown<'_> {
        Shown(self)
    }

    fn sentence(&self) -> Sentence<'_> {
        Sentence(self)
    }
}

impl HtmlSafe for Shown<'_> {}
impl HtmlSafe for Sentence<'_> {}

impl fmt::Display for Sentence<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        spans(&clipped(self.0, LONGEST)).try_for_each(|(is_code, part)| match is_code {
            true => write!(out, "<code>{}</code>", Shown(part)),
            false => write!(out, "{}", Shown(part)),
        })
    }
}

impl fmt::Display for Shown<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [open, close] = if self.0.is_ascii() { ["", ""] } else { ["<bdi>", "</bdi>"] };
        out.write_str(open)?;
        for piece in pieces(&clipped(self.0, LONGEST)) {
            match piece {
                Piece::Plain(text) => Html.write_escaped_str(&mut *out, text)?,
                Piece::Hidden(label) => {
                    out.write_str(r#"<span class="cp">"#)?;
                    Html.write_escaped_str(&mut *out, &label)?;
                    out.write_str(if label == r"\n" { "</span><br>" } else { "</span>" })?;
                }
            }
        }
        out.write_str(close)
    }
}
