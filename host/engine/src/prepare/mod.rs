//! Subjects to the flat tables of a batch: every string and key, its sentences, its hits and its decodings.

mod encodings;
pub(crate) mod keywords;
mod traits;
mod walk;
mod wordplay;

use std::ops::Range;

use assay_model::Subject;
use assay_model::json::{NodeId, Value};

use crate::matcher::{Budget, Found, Matcher, Scratch};
use crate::sandbox::wit;
use crate::text;

pub(crate) const NONE: u32 = u32::MAX;
/// An encoding inside an encoding inside an encoding. Each level reads the text once more.
const DECODING_DEPTH: usize = 3;

macro_rules! labels {
    ($($variant:ident = $word:literal,)+) => {
        /// The roles of fields, and the disguises that they were decoded from.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Label { $($variant,)+ }
        pub(crate) const LABELS: &[&str] = &[$($word,)+];
    };
}

labels! {
    AsWritten = "",
    Name = "name",
    Title = "title",
    Description = "description",
    Instructions = "instructions",
    Uri = "uri",
    ParamName = "param-name",
    ParamDescription = "param-description",
    ParamTitle = "param-title",
    ParamValue = "param-value",
    Key = "key",
    Other = "other",
    Tags = "tag characters",
    Selectors = "variation selectors",
    ZeroWidth = "zero-width characters",
    Base64 = "base64",
    Hex = "hex",
    Codes = "character codes",
    Percent = "percent-encoding",
    Entities = "HTML entities",
    Escapes = "backslash escapes",
    Reversed = "reversed text",
    Rot13 = "ROT13",
    Leet = "digits for letters",
    Spaced = "spaced letters",
}

/// Where a field's text is in its document.
#[derive(Clone)]
pub(crate) struct Origin {
    pub(crate) node: NodeId,
    /// For a decoding, the disguised bytes of the node's text.
    pub(crate) disguised: Option<Range<u32>>,
}

/// Text that was hidden in `span` of another text.
struct Decoding {
    disguise: Label,
    span: Range<u32>,
    text: String,
}

/// One batch. `subjects[..].hits` are rows of `hits`, which holds the hits of all packs.
#[derive(Default)]
pub(crate) struct Tables {
    pub(crate) text: String,
    pub(crate) subjects: Vec<wit::Subject>,
    pub(crate) fields: Vec<wit::Field>,
    pub(crate) origins: Vec<Origin>,
    pub(crate) sentences: Vec<wit::Range>,
    pub(crate) hits: Vec<Found>,
    pub(crate) params: Vec<wit::Param>,
    pub(crate) param_schemas: Vec<NodeId>,
}

/// `subjects` get ids from `first_id` up.
pub(crate) fn prepare(subjects: &[Subject], first_id: u32, matcher: &Matcher, budget: &mut Budget) -> Tables {
    let mut builder = Builder {
        tables: Tables::default(),
        matcher,
        budget,
        scratch: Scratch::default(),
        first_field: 0,
        first_param: 0,
    };
    for (id, subject) in (first_id..).zip(subjects) {
        builder.subject(id, subject);
    }
    builder.tables
}

struct Builder<'a> {
    tables: Tables,
    matcher: &'a Matcher,
    budget: &'a mut Budget,
    scratch: Scratch,
    first_field: usize,
    first_param: usize,
}

fn rows(start: usize, end: usize) -> wit::Range {
    wit::Range { start: start as u32, end: end as u32 }
}

impl Builder<'_> {
    fn subject(&mut self, id: u32, subject: &Subject) {
        let name = self.store(&subject.name);
        let first_hit = self.tables.hits.len();
        (self.first_field, self.first_param) = (self.tables.fields.len(), self.tables.params.len());
        walk::subject(self, subject);
        self.tables.subjects.push(wit::Subject {
            id,
            name,
            fields: rows(self.first_field, self.tables.fields.len()),
            hits: rows(first_hit, self.tables.hits.len()),
            params: rows(self.first_param, self.tables.params.len()),
            has_facts: subject.facts.is_some(),
        });
    }

    fn store(&mut self, text: &str) -> wit::Range {
        let start = self.tables.text.len();
        self.tables.text.push_str(text);
        rows(start, self.tables.text.len())
    }

    /// Adds a string or key, and returns its number within the subject.
    fn field(&mut self, value: Value<'_>, role: Label, param: u32) -> u32 {
        let number = (self.tables.fields.len() - self.first_field) as u32;
        let origin = Origin { node: value.id(), disguised: None };
        self.text(&value.text(), (role, Label::AsWritten), param, origin, 0);
        number
    }

    fn text(&mut self, text: &str, (role, disguise): (Label, Label), param: u32, origin: Origin, depth: usize) {
        let span = self.store(text);
        self.matcher.find(text, span.start, &mut self.scratch, self.budget, &mut self.tables.hits);

        let Scratch { folded, words, known, .. } = &self.scratch;
        let first_sentence = self.tables.sentences.len();
        let mut decodings = Vec::new();
        let may_decode = depth < DECODING_DEPTH && text.len() >= encodings::SHORTEST_DISGUISE;
        text::sentences(folded.shape(text), folded.text(), words, |sentence, positions| {
            let Range { start, end } = folded.original_span(sentence);
            self.tables.sentences.push(wit::Range { start: span.start + start, end: span.start + end });
            if may_decode {
                let sentence = wordplay::Sentence {
                    original: &text[start as usize..end as usize],
                    folded: folded.text(),
                    words: &words[positions.clone()],
                    known: &known[positions],
                };
                let found = encodings::escapes(sentence.original).or_else(|| sentence.decode(self.matcher));
                decodings.extend(found.map(|(disguise, text)| Decoding { disguise, span: start..end, text }));
            }
        });
        if may_decode {
            encodings::blobs(text, folded, words, &mut decodings);
        }

        let sentences = rows(first_sentence, self.tables.sentences.len());
        self.tables.fields.push(wit::Field { span, sentences, param, role: role as u8, disguise: disguise as u8 });
        self.tables.origins.push(origin.clone());
        for decoding in decodings {
            // Undoing wordplay scrambles the honest words beside it, which must not be undone in turn.
            let is_wordplay = matches!(decoding.disguise, Label::Reversed | Label::Rot13 | Label::Leet);
            let outermost = if depth == 0 { decoding.disguise } else { disguise };
            let origin = Origin { disguised: origin.disguised.clone().or(Some(decoding.span)), ..origin };
            let depth = if is_wordplay { DECODING_DEPTH } else { depth + 1 };
            self.text(&decoding.text, (role, outermost), param, origin, depth);
        }
    }
}
