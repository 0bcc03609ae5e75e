//! One thing that a rule looks at.

use std::cell::{Cell, OnceCell};
use std::ops::Range;

use crate::{Json, Param, Pattern, Place, Role, Text, Traits, wit};

/// The most patterns that the host accepts from a pack.
const PATTERNS: usize = 2048;
/// A rule may search a subject once for each parameter or hit. Past this many hits, that needs an index.
const FEW_HITS: usize = 1024;

pub(crate) struct Tables<'a> {
    pub(crate) batch: &'a wit::Batch,
    servers: &'a [String],
    /// For each label.
    pub(crate) roles: Vec<Role>,
}

impl<'a> Tables<'a> {
    pub(crate) fn new(batch: &'a wit::Batch, servers: &'a [String]) -> Self {
        Self { batch, servers, roles: batch.labels.iter().map(|label| Role::named(label)).collect() }
    }

    /// Empty unless the span is whole characters. It costs the same for any length.
    pub(crate) fn text(&self, span: wit::Range) -> &'a str {
        // SAFETY: the WIT world promises that a batch's text is UTF-8, and the host builds it as a `String`.
        unsafe { str::from_utf8_unchecked(&self.batch.text) }.get(rows(span)).unwrap_or_default()
    }
}

pub struct Subject<'a> {
    pub(crate) tables: &'a Tables<'a>,
    row: &'a wit::Subject,
    pub(crate) fields: &'a [wit::Field],
    pub(crate) hits: &'a [wit::Hit],
    pub(crate) params: &'a [wit::Param],
    /// A bit for each pattern that has a hit.
    present: [u64; PATTERNS / 64],
    /// For each role, where the search for its first field has got to.
    first_fields: [Cell<u32>; Role::Other as usize + 1],
    by_pattern: OnceCell<Vec<Vec<wit::Hit>>>,
}

pub(crate) fn rows(range: wit::Range) -> Range<usize> {
    range.start as usize..range.end as usize
}

impl<'a> Subject<'a> {
    pub(crate) fn new(tables: &'a Tables<'a>, row: &'a wit::Subject) -> Self {
        let batch = tables.batch;
        let hits = &batch.hits[rows(row.hits)];
        let mut present = [0; PATTERNS / 64];
        for hit in hits {
            present[hit.pattern as usize % PATTERNS / 64] |= 1 << (hit.pattern % 64);
        }
        Self {
            tables,
            row,
            fields: &batch.fields[rows(row.fields)],
            hits,
            params: &batch.params[rows(row.params)],
            present,
            first_fields: Default::default(),
            by_pattern: OnceCell::new(),
        }
    }

    /// Hits in order of their start, among which are all of the pattern's.
    #[inline(never)]
    pub(crate) fn hits_for(&self, pattern: &Pattern) -> &[wit::Hit] {
        if !self.has(pattern) {
            return &[];
        }
        if self.hits.len() <= FEW_HITS {
            return self.hits;
        }
        let by_pattern = self.by_pattern.get_or_init(|| {
            let mut counts = [0; PATTERNS];
            self.hits.iter().for_each(|hit| counts[hit.pattern as usize % PATTERNS] += 1);
            let mut by_pattern: Vec<Vec<wit::Hit>> = counts.iter().map(|count| Vec::with_capacity(*count)).collect();
            self.hits.iter().for_each(|hit| by_pattern[hit.pattern as usize % PATTERNS].push(*hit));
            by_pattern
        });
        &by_pattern[pattern.number() as usize % PATTERNS]
    }

    /// Unique within the target.
    pub fn id(&self) -> u32 {
        self.row.id
    }

    /// One of [`kinds`](crate::kinds).
    pub fn kind(&self) -> &'a str {
        &self.tables.batch.kind
    }

    pub fn name(&self) -> &'a str {
        self.tables.text(self.row.name)
    }

    /// Tells apart the servers that are scanned together.
    pub fn server(&self) -> u32 {
        self.tables.batch.server
    }

    /// How many servers are scanned together.
    pub fn server_count(&self) -> usize {
        self.tables.servers.len()
    }

    pub fn server_name(&self) -> &'a str {
        self.tables.servers.get(self.server() as usize).map_or("", String::as_str)
    }

    /// Whether the pattern is anywhere in the subject. This costs almost nothing, so start a rule with it.
    #[inline]
    pub fn has(&self, pattern: &Pattern) -> bool {
        let number = pattern.number() as usize % PATTERNS;
        self.present[number / 64] >> (number % 64) & 1 == 1
    }

    #[inline(never)]
    pub fn has_any(&self, patterns: &[&Pattern]) -> bool {
        patterns.iter().any(|pattern| self.has(pattern))
    }

    /// The pattern's first hit, in any field.
    pub fn find(&self, pattern: &Pattern) -> Option<Text<'_>> {
        self.all(pattern).next()
    }

    /// Every hit of the pattern, in any field.
    pub fn all(&self, pattern: &Pattern) -> Hits<'_> {
        Hits { subject: self, hits: self.hits_for(pattern), pattern: pattern.number(), end: u32::MAX, field: 0 }
    }

    /// Every string and key, each followed by whatever was decoded from it.
    pub fn fields(&self) -> impl Iterator<Item = Text<'_>> {
        (0..self.fields.len() as u32).map(|field| Text::whole_field(self, field))
    }

    /// The first field with this role.
    #[inline(never)]
    pub fn field(&self, role: Role) -> Option<Text<'_>> {
        let field = &self.first_fields[role as usize];
        while self.tables.roles[usize::from(self.fields.get(field.get() as usize)?.role)] != role {
            field.set(field.get() + 1);
        }
        Some(Text::whole_field(self, field.get()))
    }

    /// The subject's own description.
    pub fn description(&self) -> Option<Text<'_>> {
        self.field(Role::Description)
    }

    /// The input and output parameters, at any depth.
    pub fn params(&self) -> impl Iterator<Item = Param<'_>> {
        (0..self.params.len() as u32).map(|number| Param { subject: self, number })
    }

    pub fn inputs(&self) -> impl Iterator<Item = Param<'_>> {
        self.params().filter(|param| !param.is(Traits::OUTPUT))
    }

    pub fn outputs(&self) -> impl Iterator<Item = Param<'_>> {
        self.params().filter(|param| param.is(Traits::OUTPUT))
    }

    /// The value at a JSON Pointer into the subject. This calls the host.
    pub fn get(&self, pointer: &str) -> Option<Json> {
        Json::read(wit::Source::Body(self.id()), pointer.to_owned())
    }

    /// The subject's own members, duplicate keys included, in one call to the host.
    pub fn members(&self) -> Vec<Json> {
        Json::read_children(wit::Source::Body(self.id()), "", 0)
    }

    /// Whether the host recorded any facts about the subject.
    pub fn has_facts(&self) -> bool {
        self.row.has_facts
    }

    /// The value at a JSON Pointer into what the host observed, which a server cannot forge.
    pub fn fact(&self, pointer: &str) -> Option<Json> {
        self.has_facts().then(|| Json::read(wit::Source::Facts(self.id()), pointer.to_owned()))?
    }
}

impl From<&Subject<'_>> for Place {
    fn from(subject: &Subject<'_>) -> Self {
        Self { subject: subject.id(), within: wit::Place::Body(String::new()) }
    }
}

/// The hits of one pattern that start before `end`.
#[derive(Clone)]
pub struct Hits<'a> {
    pub(crate) subject: &'a Subject<'a>,
    pub(crate) hits: &'a [wit::Hit],
    pub(crate) pattern: u32,
    pub(crate) end: u32,
    /// The field of the next hit is this one or a later one.
    pub(crate) field: u32,
}

impl<'a> Iterator for Hits<'a> {
    type Item = Text<'a>;

    #[inline(never)]
    fn next(&mut self) -> Option<Text<'a>> {
        loop {
            let hit = self.hits.split_off_first().filter(|hit| hit.span.start < self.end)?;
            if hit.pattern == self.pattern {
                let is_earlier = |field: &wit::Field| field.span.end <= hit.span.start;
                if is_earlier(self.subject.fields.get(self.field as usize)?) {
                    self.field = self.subject.fields.partition_point(is_earlier) as u32;
                }
                return Some(Text {
                    subject: self.subject,
                    field: self.field,
                    start: hit.span.start,
                    end: hit.span.end,
                });
            }
        }
    }
}
