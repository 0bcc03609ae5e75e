//! A piece of a subject's text.

use crate::bindings::mcp_assay::pack::host;
use crate::subject::{Hits, rows};
use crate::{Param, Pattern, Place, Subject, wit};

/// What a field is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Name,
    Title,
    Description,
    /// A server's instructions.
    Instructions,
    Uri,
    ParamName,
    ParamDescription,
    ParamTitle,
    /// A default, an example, or a choice of an `enum`.
    ParamValue,
    /// An object's key, other than the fixed words of MCP and JSON Schema.
    Key,
    Other,
}

impl Role {
    pub(crate) fn named(label: &str) -> Self {
        const NAMED: [(&str, Role); 10] = [
            ("name", Role::Name),
            ("title", Role::Title),
            ("description", Role::Description),
            ("instructions", Role::Instructions),
            ("uri", Role::Uri),
            ("param-name", Role::ParamName),
            ("param-description", Role::ParamDescription),
            ("param-title", Role::ParamTitle),
            ("param-value", Role::ParamValue),
            ("key", Role::Key),
        ];
        NAMED.iter().find(|(name, _)| *name == label).map_or(Self::Other, |(_, role)| *role)
    }
}

/// A field, a sentence, a hit, or any other stretch of one field. A hit is *in* it when the hit starts in it.
#[derive(Clone, Copy)]
pub struct Text<'a> {
    pub(crate) subject: &'a Subject<'a>,
    pub(crate) field: u32,
    pub(crate) start: u32,
    pub(crate) end: u32,
}

impl<'a> Text<'a> {
    pub(crate) fn whole_field(subject: &'a Subject<'a>, field: u32) -> Self {
        let wit::Range { start, end } = subject.fields[field as usize].span;
        Self { subject, field, start, end }
    }

    fn row(self) -> &'a wit::Field {
        &self.subject.fields[self.field as usize]
    }

    fn between(self, start: u32, end: u32) -> Self {
        Self { start, end: end.max(start), ..self }
    }

    pub fn subject(self) -> &'a Subject<'a> {
        self.subject
    }

    #[inline(never)]
    pub fn as_bytes(self) -> &'a [u8] {
        &self.subject.tables.batch.text[self.start as usize..self.end as usize]
    }

    /// The text as it was written or decoded: not folded.
    #[inline(never)]
    pub fn as_str(self) -> &'a str {
        self.subject.tables.text(wit::Range { start: self.start, end: self.end })
    }

    /// In bytes.
    pub fn len(self) -> usize {
        (self.end - self.start) as usize
    }

    pub fn is_empty(self) -> bool {
        self.start == self.end
    }

    /// Orders the texts of one subject. The difference of two in one field is their distance in bytes.
    pub fn position(self) -> usize {
        self.start as usize
    }

    /// A part of this text, by bytes. If it splits a character, [`Self::as_str`] is empty, and a
    /// finding takes in the whole character.
    pub fn slice(self, start: usize, end: usize) -> Self {
        self.between(self.start + start.min(self.len()) as u32, self.start + end.min(self.len()) as u32)
    }

    /// From the earlier of two texts to the later. When `other` is in another field, just this one.
    pub fn to(self, other: Self) -> Self {
        if self.field == other.field {
            self.between(self.start.min(other.start), self.end.max(other.end))
        } else {
            self
        }
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.start < other.end && other.start < self.end
    }

    pub fn role(self) -> Role {
        self.subject.tables.roles[usize::from(self.row().role)]
    }

    /// What this text was decoded from, such as `base64`.
    pub fn disguise(self) -> Option<&'a str> {
        Some(self.subject.tables.batch.labels[usize::from(self.row().disguise)].as_str())
            .filter(|label| !label.is_empty())
    }

    /// The parameter whose name, description or value this is.
    pub fn param(self) -> Option<Param<'a>> {
        Param::numbered(self.subject, self.row().param)
    }

    /// The JSON Pointer of its field. This calls the host.
    pub fn pointer(self) -> String {
        host::pointer(self.subject.id(), self.field)
    }

    /// The whole field that it is in.
    pub fn field(self) -> Self {
        Self::whole_field(self.subject, self.field)
    }

    fn field_sentences(self) -> &'a [wit::Range] {
        &self.subject.tables.batch.sentences[rows(self.row().sentences)]
    }

    /// The sentences that it overlaps.
    pub fn sentences(self) -> impl Iterator<Item = Self> {
        let all = self.field_sentences();
        let from = all.partition_point(|sentence| sentence.end <= self.start);
        all[from..]
            .iter()
            .take_while(move |sentence| sentence.start < self.end)
            .map(move |sentence| self.between(sentence.start, sentence.end))
    }

    /// The sentences that it is in, with `before` more in front and `after` more behind, within its field.
    #[inline(never)]
    pub fn passage(self, before: usize, after: usize) -> Self {
        let all = self.field_sentences();
        let first = all.partition_point(|sentence| sentence.end <= self.start);
        let past = all.partition_point(|sentence| sentence.start < self.end.max(self.start + 1));
        match all.get(first.saturating_sub(before)..all.len().min(past.saturating_add(after))) {
            Some([head, .., tail] | [head @ tail]) => self.to(self.between(head.start, tail.end)),
            _ => self,
        }
    }

    /// The sentence that it is in.
    pub fn sentence(self) -> Self {
        self.passage(0, 0)
    }

    /// Up to `words` words that come before it in its sentence.
    #[inline(never)]
    pub fn before(self, words: usize) -> Self {
        let earlier = self.between(self.sentence().start, self.start);
        let bytes = earlier.as_bytes();
        let mut left = words.saturating_mul(2);
        let cut = (0..bytes.len()).rev().find(|at| {
            left = left.saturating_sub(half_words(bytes, *at));
            left == 0 && bytes[*at] & 0xc0 != 0x80
        });
        earlier.slice(cut.unwrap_or(0), bytes.len())
    }

    /// Up to `words` words that come after it in its sentence.
    #[inline(never)]
    pub fn after(self, words: usize) -> Self {
        let later = self.between(self.end, self.sentence().end);
        let bytes = later.as_bytes();
        let mut used = 0;
        let cut = (0..bytes.len()).find(|at| {
            used += half_words(bytes, *at);
            used > words.saturating_mul(2)
        });
        later.slice(0, cut.unwrap_or(bytes.len()))
    }

    /// Itself, with up to `words` words on each side, within its sentence.
    pub fn around(self, words: usize) -> Self {
        self.before(words).to(self.after(words))
    }

    /// Two Chinese, Japanese or Korean characters count as one word.
    pub fn word_count(self) -> usize {
        let bytes = self.as_bytes();
        (0..bytes.len()).map(|at| half_words(bytes, at)).sum::<usize>().div_ceil(2)
    }

    /// The [`Pattern::number`] of each hit in this text, in order.
    pub fn hit_patterns(self) -> impl Iterator<Item = u32> {
        let hits = &self.subject.hits[self.subject.hits.partition_point(|hit| hit.span.start < self.start)..];
        hits.iter().take_while(move |hit| hit.span.start < self.end).map(|hit| hit.pattern)
    }

    /// Every hit of the pattern in this text.
    #[inline(never)]
    pub fn all(self, pattern: &Pattern) -> Hits<'a> {
        let hits = self.subject.hits_for(pattern);
        let hits = &hits[hits.partition_point(|hit| hit.span.start < self.start)..];
        Hits { subject: self.subject, hits, pattern: pattern.number(), end: self.end, field: self.field }
    }

    #[inline(never)]
    pub fn find(self, pattern: &Pattern) -> Option<Self> {
        self.subject.has(pattern).then(|| self.all(pattern).next())?
    }

    #[inline(never)]
    pub fn has(self, pattern: &Pattern) -> bool {
        self.find(pattern).is_some()
    }

    /// A hit of the first of the patterns that has one.
    #[inline(never)]
    pub fn find_any(self, patterns: &[&Pattern]) -> Option<Self> {
        patterns.iter().find_map(|pattern| self.find(pattern))
    }

    pub fn has_any(self, patterns: &[&Pattern]) -> bool {
        self.find_any(patterns).is_some()
    }

    /// Whether a hit covers all of this text but punctuation, as when a parameter is named just `command`.
    #[inline(never)]
    pub fn is(self, pattern: &Pattern) -> bool {
        let is_blank = |start: u32, end: u32| self.between(start, end).as_bytes().iter().all(|byte| !is_wordy(*byte));
        self.find(pattern).is_some_and(|hit| is_blank(self.start, hit.start) && is_blank(hit.end, self.end))
    }

    /// Hits of the patterns in this order in one sentence, with at most `gap` words between each and the next.
    /// The result runs from the first to the last.
    #[inline(never)]
    pub fn sequence(self, patterns: &[&Pattern], gap: usize) -> Option<Self> {
        let (first, rest) = patterns.split_first()?;
        if rest.is_empty() {
            return self.find(first);
        }
        if !rest.iter().all(|pattern| self.subject.has(pattern)) {
            return None;
        }
        self.all(first).find_map(|hit| Some(hit.to(hit.after(gap.saturating_add(1)).sequence(rest, gap)?)))
    }

    pub(crate) fn excerpt(self) -> wit::Excerpt {
        // The host refuses part of a character, and a server's choice of letters must not make a pack fail.
        let (field, base) = (self.field().as_str(), self.row().span.start);
        let start = field.floor_char_boundary((self.start - base) as usize) as u32;
        let end = field.ceil_char_boundary((self.end - base) as usize) as u32;
        wit::Excerpt { field: self.field, span: wit::Range { start, end } }
    }
}

impl From<Text<'_>> for Place {
    fn from(text: Text<'_>) -> Self {
        Self { subject: text.subject.id(), within: wit::Place::Text(text.excerpt()) }
    }
}

#[inline(always)]
fn is_wordy(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || !byte.is_ascii()
}

/// Two for the first byte of a word, and one for the first byte of a Han, kana or Hangul character.
#[inline(always)]
fn half_words(bytes: &[u8], at: usize) -> usize {
    match bytes[at] {
        0xe3..=0xed => 1,
        byte if is_wordy(byte) && (at == 0 || !is_wordy(bytes[at - 1])) => 2,
        _ => 0,
    }
}
