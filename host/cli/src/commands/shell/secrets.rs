//! Keeping secrets out of what the shell stores and shows. The packs know what one looks like, and this file only
//! knows where the user puts one.

use assay_scan::{MASKED, Scanner, Settings};

use super::context::Context;
use super::line::{self, Line, Word};
use crate::credentials;

pub(super) struct Secrets {
    scanner: Scanner,
    /// The values of `--env`, `--header` and variables in this session.
    given: Vec<String>,
}

/// What the word after a flag or a key holds.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Holder {
    Variable,
    Header,
}

impl Holder {
    fn named(flag: &str) -> Option<Self> {
        match flag.trim_start_matches('-') {
            "env" => Some(Self::Variable),
            "header" => Some(Self::Header),
            _ => None,
        }
    }

    /// The secret end of such a word. It is empty when the word only names a variable.
    fn value(self, text: &str) -> &str {
        match self {
            Self::Variable => text.split_once('=').map_or("", |(_, value)| value),
            Self::Header => text.split_once(':').map_or(text, |(_, value)| value.trim_start()),
        }
    }
}

impl Secrets {
    /// Only the built-in packs are asked, so that no mistake in a settings file stops the masking.
    pub(super) fn new() -> Self {
        Self { scanner: Scanner::new(Settings::default()), given: Vec::new() }
    }

    pub(super) fn learn(&mut self, values: impl IntoIterator<Item = String>) {
        self.given.extend(values);
        self.given.sort_unstable();
        self.given.dedup();
    }

    pub(super) fn mask(&self, words: &[String]) -> Vec<String> {
        let masked = self.scanner.mask_words(words, &self.given);
        let masked = masked.unwrap_or_else(|_| vec![MASKED.to_owned(); words.len()]);
        // By place too, since a value may be too short for the mask.
        let by_place = held(&words.iter().map(String::as_str).collect::<Vec<_>>());
        let each = words.iter().zip(masked).zip(by_place);
        each.map(|((word, masked), value)| if value.is_empty() { masked } else { without(word, value) }).collect()
    }

    /// The line as it was typed, but for its secrets and its comment.
    pub(super) fn mask_line(&mut self, typed: &str, line: &Line) -> String {
        let texts: Vec<&str> = line.words.iter().map(|word| &*word.text).collect();
        let is_variable = |word: &Word, value: &str| {
            let token = value.strip_prefix("Bearer ").or(value.strip_prefix("Basic ")).unwrap_or(value);
            word.ends_in_variable(token)
        };
        let values = line.words.iter().zip(held(&texts));
        let values: Vec<&str> = values.map(|(word, value)| if is_variable(word, value) { "" } else { value }).collect();
        let literal = values.iter().filter(|value| !value.is_empty() && !value.contains(MASKED));
        self.learn(literal.map(|value| (*value).to_owned()));

        let texts: Vec<String> = texts.into_iter().map(str::to_owned).collect();
        let masked = self.scanner.mask_words(&texts, &self.given).unwrap_or_default();
        let (mut kept, mut end) = (String::new(), line.words.first().map_or(0, |word| word.span.start));
        for ((word, masked), value) in line.words.iter().zip(masked).zip(values) {
            let masked = if value.is_empty() { masked } else { without(&word.text, value) };
            kept += &typed[end..word.span.start];
            kept += &if masked == word.text { typed[word.span.clone()].to_owned() } else { line::quote(&masked) };
            end = word.span.end;
        }
        kept
    }

    /// The parts of a context that hold no secret.
    pub(super) fn storable(&self, context: &Context) -> Context {
        let is_clean = |words: &[String]| self.mask(words) == words;
        let mut kept = context.clone();
        kept.target = kept.target.filter(|target| is_clean(&target.words()));
        kept.settings.retain(|key, values| {
            let is_switch = values.is_empty();
            values.retain(|value| is_clean(&[format!("--{key}={value}")]));
            is_switch || !values.is_empty()
        });
        kept
    }
}

fn without(text: &str, value: &str) -> String {
    format!("{}{MASKED}", &text[..text.len() - value.len()])
}

/// For each word, the end of it that is the value of a variable or a header.
fn held<'a>(words: &[&'a str]) -> Vec<&'a str> {
    let set = words.iter().position(|word| *word != "mcp-assay").filter(|first| words[*first] == "set");
    let of_set = set.and_then(|set| Some((set + 2, Holder::named(words.get(set + 1)?)?)));
    let mut has_fallen_apart = false;
    let values = words.iter().enumerate().map(|(index, word)| {
        let flag = |text: &str| Holder::named(text).filter(|_| text.starts_with("--"));
        let joined = word.split_once('=').and_then(|(name, text)| Some((flag(name)?, text)));
        let before = || flag(words[index.checked_sub(1)?]).or(of_set.filter(|it| index >= it.0).map(|it| it.1));
        match joined.or_else(|| Some((before()?, *word))) {
            _ if has_fallen_apart => *word,
            Some((holder, text)) => {
                // Without its quotes, a header's value is in the words that follow.
                has_fallen_apart = holder == Holder::Header && credentials::headers(&[text.to_owned()]).is_err();
                holder.value(text)
            }
            None => "",
        }
    });
    values.collect()
}
