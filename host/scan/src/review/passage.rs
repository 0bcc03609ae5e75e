//! A subject as the model reads it, and the way back from a quotation to its place.

use std::ops::Range;

use assay_model::Subject;
use assay_model::json::{NodeId, Type, Value};

/// The parts of a long passage share this much, so that no sentence is seen only in halves.
const OVERLAP_BYTES: usize = 400;
const SHORTEST_QUOTE: usize = 3;

/// Like JSON on one line, but masked, with no escapes and no runs of white space, so that it is easy to quote.
#[derive(Default)]
pub(super) struct Passage {
    pub(super) text: String,
    /// Where each key and scalar ends in `text`, ascending, and the value that it is or names.
    places: Vec<(usize, NodeId)>,
}

pub(super) fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

impl Passage {
    /// It stops soon after `most` bytes.
    pub(super) fn of(subject: &Subject, mask: &dyn Fn(&str) -> String, most: usize) -> Self {
        let mut passage = Self::default();
        passage.write(subject.body(), subject, mask, most);
        if passage.places.is_empty() { Self::default() } else { passage }
    }

    fn write(&mut self, value: Value<'_>, subject: &Subject, mask: &dyn Fn(&str) -> String, most: usize) {
        let (open, close) = match value.kind() {
            Type::Object => ("{", "}"),
            Type::Array => ("[", "]"),
            _ => {
                let quote = if value.kind() == Type::String { "\"" } else { "" };
                self.text.extend([quote, &one_line(&mask(&value.text())), quote]);
                return self.places.push((self.text.len(), value.id()));
            }
        };
        self.text.push_str(open);
        let members = value.members().map(|(key, member)| (Some(key), member));
        let children = members.chain(value.items().map(|item| (None, item)));
        for (index, (key, child)) in
            children.filter(|(_, child)| subject.excluded.binary_search(&child.id()).is_err()).enumerate()
        {
            if self.text.len() > most {
                return;
            }
            self.text.push_str(if index == 0 { "" } else { ", " });
            if let Some(key) = key {
                self.text.extend([&one_line(&mask(&key.text())), ": "]);
                self.places.push((self.text.len(), child.id()));
            }
            self.write(child, subject, mask, most);
        }
        self.text.push_str(close);
    }

    /// They cover the whole text, and each has at most `bytes`.
    pub(super) fn parts(&self, bytes: usize) -> impl Iterator<Item = Range<usize>> {
        let from = move |start: usize| start..self.text.floor_char_boundary(start + bytes);
        std::iter::successors((!self.text.is_empty()).then(|| from(0)), move |last| {
            (last.end < self.text.len()).then(|| from(self.text.floor_char_boundary(last.end - OVERLAP_BYTES)))
        })
    }

    /// The value in which a quotation ends its first word. None when this part does not hold it.
    pub(super) fn find(&self, part: Range<usize>, quote: &str) -> Option<NodeId> {
        if quote.chars().filter(|it| it.is_alphanumeric()).count() < SHORTEST_QUOTE {
            return None;
        }
        let start = part.start + self.text[part].find(quote)?;
        let first_word = start + quote.find(' ').unwrap_or(quote.len());
        let place = self.places.partition_point(|(end, _)| *end < first_word);
        self.places.get(place).or(self.places.last()).map(|(_, node)| *node)
    }
}

/// Where the words of `quote` are written in the document, or else all of `value`.
pub(super) fn extent(value: Value<'_>, quote: &str) -> Range<usize> {
    let within = |text: &str| {
        let words = quote.split(' ');
        text.match_indices(words.clone().next()?).find_map(|(start, _)| {
            let rest = words.clone().try_fold(&text[start..], |rest, word| rest.trim_start().strip_prefix(word))?;
            Some(value.source_offset(start)..value.source_offset(text.len() - rest.len()))
        })
    };
    value.as_str().and_then(|text| within(&text)).unwrap_or_else(|| value.range())
}
