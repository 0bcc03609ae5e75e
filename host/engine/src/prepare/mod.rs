//! Subjects to the flat tables of a batch: every string and key, its sentences, its hits and its decodings.

mod encodings;
mod escapes;
pub(crate) mod keywords;
mod traits;
mod walk;
mod wordplay;

use std::ops::Range;

use assay_model::Subject;
use assay_model::json::{NodeId, Value};

use crate::matcher::{Budget, Found, Matcher, Scratch};
use crate::sandbox::{Row, wit};
use crate::{PackFailure, text};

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
    /// The row of the field that holds the node's text as written.
    pub(crate) row: u32,
    /// For a decoding, the disguised bytes of the node's text.
    pub(crate) disguised: Option<Range<u32>>,
    /// For a decoding, the row and bytes that it was decoded from. That row may be a decoding too.
    pub(crate) source: (u32, Range<u32>),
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
    pub(crate) fields: Vec<Row<wit::Field>>,
    pub(crate) origins: Vec<Origin>,
    pub(crate) sentences: Vec<Row<wit::Range>>,
    pub(crate) hits: Vec<Found>,
    pub(crate) params: Vec<Row<wit::Param>>,
    pub(crate) param_schemas: Vec<NodeId>,
}

impl Tables {
    /// Enough for ordinary tools, so that the largest tables are seldom moved as they grow.
    fn with_room_for(subjects: &[Subject]) -> Self {
        let count = subjects.len();
        Self {
            text: String::with_capacity(count * 512),
            fields: Vec::with_capacity(count * 16),
            origins: Vec::with_capacity(count * 16),
            hits: Vec::with_capacity(count * 128),
            ..Self::default()
        }
    }
}

/// `subjects` get ids from `first_id` up. Also returns the packs whose patterns ran past the budget.
pub(crate) fn prepare(
    subjects: &[Subject],
    first_id: u32,
    matcher: &Matcher,
    budget: Budget<'_>,
) -> (Tables, Vec<(usize, PackFailure)>) {
    let mut builder = Builder {
        tables: Tables::with_room_for(subjects),
        matcher,
        budget,
        scratch: Scratch::default(),
        sentences: Vec::new(),
        first_field: 0,
        first_param: 0,
    };
    for (id, subject) in (first_id..).zip(subjects) {
        builder.subject(id, subject);
    }
    (builder.tables, builder.budget.into_failures())
}

struct Builder<'a> {
    tables: Tables,
    matcher: &'a Matcher,
    budget: Budget<'a>,
    scratch: Scratch,
    /// The sentences of the text that was matched last: their spans, and their positions in its words.
    sentences: Vec<(Range<u32>, Range<usize>)>,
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
        let row = self.tables.fields.len() as u32;
        let origin = Origin { node: value.id(), row, disguised: None, source: (row, 0..0) };
        self.text(&value.text(), (role, Label::AsWritten), param, origin, 0);
        number
    }

    fn text(&mut self, text: &str, (role, disguise): (Label, Label), param: u32, origin: Origin, depth: usize) {
        let span = self.store(text);
        self.matcher.find(text, span.start, &mut self.scratch, &mut self.budget, &mut self.tables.hits);

        let Scratch { folded, words, .. } = &self.scratch;
        let first_sentence = self.tables.sentences.len();
        self.sentences.clear();
        text::sentences(folded.shape(text), folded.text(), words, |sentence, positions| {
            let Range { start, end } = folded.original_span(sentence);
            self.tables.sentences.push(Row(wit::Range { start: span.start + start, end: span.start + end }));
            self.sentences.push((start..end, positions));
        });
        let may_decode = depth < DECODING_DEPTH && text.len() >= encodings::SHORTEST_DISGUISE;
        let decodings = if may_decode { self.decodings(text) } else { Vec::new() };

        let sentences = rows(first_sentence, self.tables.sentences.len());
        let row = self.tables.fields.len() as u32;
        self.tables.fields.push(Row(wit::Field { span, sentences, param, role: role as u8, disguise: disguise as u8 }));
        self.tables.origins.push(origin.clone());
        for decoding in decodings {
            // Undoing wordplay scrambles the honest words beside it, which must not be undone in turn.
            let is_wordplay = matches!(decoding.disguise, Label::Reversed | Label::Rot13 | Label::Leet);
            let outermost = if depth == 0 { decoding.disguise } else { disguise };
            let disguised = origin.disguised.clone().or(Some(decoding.span.clone()));
            let origin = Origin { disguised, source: (row, decoding.span), ..origin };
            let depth = if is_wordplay { DECODING_DEPTH } else { depth + 1 };
            self.text(&decoding.text, (role, outermost), param, origin, depth);
        }
    }

    /// What is disguised in the text that was matched last.
    fn decodings(&self, text: &str) -> Vec<Decoding> {
        let Scratch { folded, words, known, .. } = &self.scratch;
        let sentence = |span: &Range<u32>, positions: Range<usize>| wordplay::Sentence {
            original: &text[span.start as usize..span.end as usize],
            folded: folded.text(),
            words: &words[positions.clone()],
            known: &known[positions],
        };
        let mut decodings = Vec::new();
        // Escapes and spaced letters make a word of every character. Such a sentence is cut for its length
        // in the middle of what it spells, so its parts are decoded together.
        for parts in self.sentences.chunk_by(|(_, positions), _| positions.len() >= text::LONGEST_SENTENCE_WORDS) {
            let (first, last) = (&parts[0], &parts[parts.len() - 1]);
            let span = first.0.start..last.0.end;
            let whole = sentence(&span, first.1.start..last.1.end);
            if let Some((disguise, text)) = escapes::decode(whole.original).or_else(|| whole.join_spaced_letters()) {
                decodings.push(Decoding { disguise, span, text });
                continue;
            }
            for (span, positions) in parts {
                let found = sentence(span, positions.clone()).unscramble(self.matcher);
                decodings.extend(found.map(|(disguise, text)| Decoding { disguise, span: span.clone(), text }));
            }
        }
        encodings::blobs(text, folded, words, &mut decodings);
        decodings
    }
}
