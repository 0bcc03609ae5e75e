//! Splitting a line into words as a POSIX shell would, with `~`, `$NAME`, `>` and `>>`.

use std::ops::Range;

use anyhow::{Context, bail};

use super::words;

/// On Windows it separates the parts of a path.
const BACKSLASH_ESCAPES: bool = !cfg!(windows);

#[derive(Default)]
pub(super) struct Word {
    /// Without its quotes, and with `~` and variables as they were typed.
    pub(super) text: String,
    pub(super) span: Range<usize>,
    /// `>`, `>>`, `|` or `<`, outside quotes.
    pub(super) is_operator: bool,
    /// The places in `text` of each `$NAME`, `${NAME}` and leading `~`.
    expansions: Vec<Range<usize>>,
}

pub(super) struct Line {
    pub(super) words: Vec<Word>,
    pub(super) is_unclosed: bool,
}

pub(super) struct Redirect {
    pub(super) file: String,
    pub(super) appends: bool,
}

/// A line that is ready to run.
pub(super) struct Expanded {
    pub(super) words: Vec<String>,
    pub(super) redirect: Option<Redirect>,
    /// Of the variables that it names.
    pub(super) values: Vec<String>,
}

impl Line {
    /// It never fails, since completion reads lines that are half typed.
    pub(super) fn split(typed: &str) -> Self {
        let (mut words, mut is_unclosed, mut at) = (Vec::new(), false, 0);
        loop {
            let rest = typed[at..].trim_start();
            at = typed.len() - rest.len();
            if rest.is_empty() || rest.starts_with('#') {
                return Self { words, is_unclosed };
            }
            let word = match [">>", ">", "|", "<"].into_iter().find(|operator| rest.starts_with(operator)) {
                Some(it) => Word { text: it.to_owned(), span: at..at + it.len(), is_operator: true, ..Word::default() },
                None => Word::read(typed, at, &mut is_unclosed),
            };
            at = word.span.end;
            words.push(word);
        }
    }

    pub(super) fn expand(&self) -> anyhow::Result<Expanded> {
        if self.is_unclosed {
            bail!(words::unclosed());
        }
        let mut values = Vec::new();
        let end = self.words.iter().position(|word| word.is_operator).unwrap_or(self.words.len());
        let (command, rest) = self.words.split_at(end);
        let names_stream = |operator: &Word| {
            command.last().is_some_and(|it| it.span.end == operator.span.start && ["1", "2", "&"].contains(&&*it.text))
        };
        let redirect = match rest {
            [] => None,
            [operator, file] if operator.text.starts_with('>') && !file.is_operator && !names_stream(operator) => {
                Some(Redirect { file: file.expand(&mut values)?, appends: operator.text == ">>" })
            }
            _ => bail!(words::bad_redirect()),
        };
        let words = command.iter().map(|word| word.expand(&mut values)).collect::<anyhow::Result<_>>()?;
        Ok(Expanded { words, redirect, values })
    }
}

impl Word {
    fn read(typed: &str, start: usize, is_unclosed: &mut bool) -> Self {
        let (mut word, mut quote, mut at) = (Self::default(), None, start);
        while let Some(character) = typed[at..].chars().next() {
            let rest = &typed[at + character.len_utf8()..];
            let (mut length, next) = (character.len_utf8(), rest.chars().next());
            let escaped = next.filter(|next| quote.is_none() || "\"\\$".contains(*next));
            match (quote, character) {
                (None, '>' | '|' | '<') => break,
                (None, _) if character.is_whitespace() => break,
                (None, '\'' | '"') => quote = Some(character),
                (Some(open), _) if open == character => quote = None,
                (None | Some('"'), '\\') if let Some(next) = escaped.filter(|_| BACKSLASH_ESCAPES) => {
                    word.text.push(next);
                    length += next.len_utf8();
                }
                (None | Some('"'), '$') if let Some(name) = variable_length(rest) => {
                    length += name;
                    word.push_expansion(&typed[at..at + length]);
                }
                (None, '~') if at == start && next.is_none_or(|next| next == '/' || next.is_whitespace()) => {
                    word.push_expansion("~");
                }
                _ => word.text.push(character),
            }
            at += length;
        }
        *is_unclosed |= quote.is_some();
        Self { span: start..at, ..word }
    }

    fn push_expansion(&mut self, written: &str) {
        self.expansions.push(self.text.len()..self.text.len() + written.len());
        self.text.push_str(written);
    }

    /// Whether `end`, with which its text ends, is one variable and nothing else.
    pub(super) fn ends_in_variable(&self, end: &str) -> bool {
        self.expansions.last().is_some_and(|span| *span == (self.text.len() - end.len()..self.text.len()))
    }

    fn expand(&self, values: &mut Vec<String>) -> anyhow::Result<String> {
        let mut text = self.text.clone();
        for span in self.expansions.iter().rev() {
            let value = match self.text[span.clone()].trim_matches(['$', '{', '}']) {
                "~" => std::env::home_dir().with_context(|| words::no_variable("HOME"))?.display().to_string(),
                name => {
                    let value = std::env::var(name).ok().with_context(|| words::no_variable(name))?;
                    values.push(value.clone());
                    value
                }
            };
            text.replace_range(span.clone(), &value);
        }
        Ok(text)
    }
}

/// Of the `NAME` or `{NAME}` that `text` starts with.
fn variable_length(text: &str) -> Option<usize> {
    let inner = text.strip_prefix('{').unwrap_or(text);
    let name = inner.split(|it: char| !it.is_ascii_alphanumeric() && it != '_').next()?;
    name.chars().next().filter(|first| !first.is_ascii_digit())?;
    match text.starts_with('{') {
        true => inner[name.len()..].starts_with('}').then_some(name.len() + 2),
        false => Some(name.len()),
    }
}

/// A word as it would be typed.
pub(super) fn quote(word: &str) -> String {
    let is_plain = |it: char| !it.is_whitespace() && !"'\"$<>|".contains(it) && (it != '\\' || !BACKSLASH_ESCAPES);
    match !word.is_empty() && word.chars().all(is_plain) && !word.starts_with(['#', '~']) {
        true => word.to_owned(),
        false => format!("'{}'", word.replace('\'', r#"'"'"'"#)),
    }
}

pub(super) fn join(words: &[String]) -> String {
    words.iter().map(|word| quote(word)).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quoted_words_come_back_as_they_were() {
        let words =
            ["", "a b", "it's", "\"", "$PATH", "~", "#x", "a>b", "é\\ñ", "https://a.example/?b=1&c"].map(String::from);
        assert_eq!(Line::split(&join(&words)).expand().unwrap().words, words);
    }

    #[test]
    fn only_a_last_unquoted_arrow_redirects() {
        let expanded = Line::split(r#"scan "a > b" c>>'my file' # note"#).expand().unwrap();
        let redirect = expanded.redirect.unwrap();
        assert_eq!(
            (expanded.words.join(","), &*redirect.file, redirect.appends),
            ("scan,a > b,c".into(), "my file", true)
        );
        for refused in
            ["scan >", "scan > a b", "scan | less", "scan < a", "scan 2> a", "scan 'a", "scan $NOT_SET_ANYWHERE"]
        {
            assert!(Line::split(refused).expand().is_err(), "{refused}");
        }
    }

    #[test]
    fn variables_are_expanded_outside_single_quotes() {
        let path = std::env::var("PATH").unwrap();
        let words = Line::split(r#"$PATH "a ${PATH}b" '$PATH' $1 ${"#).expand().unwrap().words;
        assert_eq!(words, [&path, &format!("a {path}b"), "$PATH", "$1", "${"]);
    }
}
