//! One target, cut into batches. The packs' instances share it.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use assay_model::json::{Document, Value};
use assay_model::{Phrase, Subject, SubjectKind, say};

use crate::PackFailure;
use crate::matcher::Matcher;
use crate::prepare::{Origin, Tables, prepare};
use crate::ruleset::Rules;
use crate::sandbox::wit;

/// Large enough that the matcher's and each pack's tables are fetched into the processor's cache once for many
/// subjects, and small enough to share a thousand tools among cores.
const BATCH_SUBJECTS: usize = 250;
/// Keeps a batch's tables in the processor's cache while each pack reads them.
const BATCH_BYTES: usize = 256 << 10;

pub(crate) struct Scene {
    pub(crate) rules: Arc<Rules>,
    subjects: Arc<[Subject]>,
    /// The id that packs know the first subject by.
    pub(crate) first_id: u32,
    /// The text that is about to be shown. Its id follows those of `subjects`.
    output: Option<Subject>,
    pub(super) batches: Vec<Batch>,
    pub(super) bytes: usize,
    /// For each pack, why its patterns are no longer matched in this target.
    pub(super) overruns: Vec<OnceLock<PackFailure>>,
}

pub(super) struct Batch {
    pub(super) kind: SubjectKind,
    pub(super) server: u32,
    ids: Range<usize>,
    pub(super) bytes: usize,
    prepared: OnceLock<Tables>,
}

/// A subject with its rows.
#[derive(Clone, Copy)]
pub(crate) struct Seen<'a> {
    pub(crate) subject: &'a Subject,
    tables: &'a Tables,
    row: &'a wit::Subject,
}

/// A field of a subject.
pub(crate) struct FieldText<'a> {
    pub(crate) text: &'a str,
    /// The whole string or key that it is, or was decoded from.
    pub(crate) written: &'a str,
    /// For a decoding, the text and bytes that it was decoded from.
    pub(crate) source: (&'a str, Range<usize>),
    pub(crate) disguise: u8,
    pub(crate) origin: &'a Origin,
}

impl Scene {
    pub(super) fn new(rules: &Arc<Rules>, subjects: &Arc<[Subject]>, outgoing: &[&str], first_id: u32) -> Self {
        let output = Document::compose(&outgoing.into()).ok().filter(|_| !outgoing.is_empty()).map(|document| {
            let root = document.root().id();
            Subject::new(SubjectKind::Output, String::new(), Arc::new(document), root)
        });
        let mut batches: Vec<Batch> = Vec::new();
        for (id, subject) in subjects.iter().chain(&output).enumerate() {
            let excluded = subject.excluded.iter().map(|node| subject.document.value(*node).range().len());
            let bytes = subject.body().range().len().saturating_sub(excluded.sum());
            let Subject { kind, server, .. } = *subject;
            match batches.last_mut() {
                Some(last) if (last.kind, last.server) == (kind, server) && last.has_room() => {
                    last.ids.end += 1;
                    last.bytes += bytes;
                }
                _ => batches.push(Batch { kind, server, ids: id..id + 1, bytes, prepared: OnceLock::new() }),
            }
        }
        let bytes = batches.iter().map(|batch| batch.bytes).sum();
        let overruns = rules.packs.iter().map(|_| OnceLock::new()).collect();
        Self { rules: Arc::clone(rules), subjects: Arc::clone(subjects), first_id, output, batches, bytes, overruns }
    }

    pub(crate) fn subject_count(&self) -> usize {
        self.subjects.len()
    }

    pub(super) fn most_findings(&self) -> usize {
        // An honest reply can be nothing but a list of addresses, each of which is to be redacted.
        let is_exchange = matches!(&*self.subjects, [only] if only.kind == SubjectKind::Exchange);
        self.rules.engine.limits().findings_for(self.subjects.len(), self.bytes * if is_exchange { 8 } else { 1 })
    }

    fn subjects_of(&self, batch: &Batch) -> &[Subject] {
        self.subjects.get(batch.ids.clone()).unwrap_or(self.output.as_slice())
    }

    /// Only masking packs read the output, and every matcher has those, so it takes one that is there already.
    pub(super) fn matcher(&self, batch: &Batch) -> &Matcher {
        self.rules.matcher(if batch.kind == SubjectKind::Output { self.batches[0].kind } else { batch.kind })
    }

    /// One that has this pack's patterns.
    pub(crate) fn matcher_of(&self, pack: usize) -> &Matcher {
        let own = self.batches.iter().find(|batch| self.rules.receives(pack, batch.kind));
        own.map_or_else(|| self.rules.matcher(SubjectKind::Output), |batch| self.matcher(batch))
    }

    pub(super) fn prepared<'a>(&self, batch: &'a Batch) -> &'a Tables {
        batch.prepared.get_or_init(|| {
            let matcher = self.matcher(batch);
            let serves = |pack: usize| self.rules.receives(pack, batch.kind) && self.overruns[pack].get().is_none();
            let budget = matcher.budget(self.rules.engine.limits(), batch.bytes, serves);
            let (tables, failures) =
                prepare(self.subjects_of(batch), self.first_id + batch.ids.start as u32, matcher, budget);
            failures.into_iter().for_each(|(pack, failure)| drop(self.overruns[pack].set(failure)));
            tables
        })
    }

    /// Every decoded field that some pack was shown.
    pub(crate) fn decodings(&self) -> impl Iterator<Item = FieldText<'_>> {
        self.batches.iter().filter_map(|batch| batch.prepared.get()).flat_map(|tables| {
            let rows = (0..tables.origins.len()).filter(|row| tables.origins[*row].disguised.is_some());
            rows.map(|row| FieldText::new(tables, row))
        })
    }

    /// The subject that `pack` calls `id`.
    pub(crate) fn seen(&self, pack: usize, id: u32) -> Result<Seen<'_>, PackFailure> {
        let find = || {
            let id = id.checked_sub(self.first_id)?;
            let batch = self.batches.get(self.batches.partition_point(|batch| batch.ids.end <= id as usize))?;
            let tables = self.rules.receives(pack, batch.kind).then(|| self.prepared(batch))?;
            let index = id as usize - batch.ids.start;
            Some(Seen { subject: &self.subjects_of(batch)[index], tables, row: &tables.subjects[index] })
        };
        find()
            .ok_or_else(|| PackFailure::Invalid(say!("it was given no subject {id}", "no se le dio el elemento {id}")))
    }
}

impl Batch {
    fn has_room(&self) -> bool {
        self.ids.len() < BATCH_SUBJECTS && self.bytes < BATCH_BYTES
    }
}

fn row(rows: wit::Range, number: u32, what: &str) -> Result<usize, PackFailure> {
    let row = (number < rows.end - rows.start).then(|| (rows.start + number) as usize);
    row.ok_or_else(|| {
        PackFailure::Invalid(say!("its subject has no {what} {number}", "en su elemento no existe {what} {number}"))
    })
}

fn widen(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

impl<'a> FieldText<'a> {
    fn new(tables: &'a Tables, row: usize) -> Self {
        let text = |row: usize| &tables.text[widen(&(tables.fields[row].0.span.start..tables.fields[row].0.span.end))];
        let origin = &tables.origins[row];
        Self {
            text: text(row),
            written: text(origin.row as usize),
            source: (text(origin.source.0 as usize), widen(&origin.source.1)),
            disguise: tables.fields[row].0.disguise,
            origin,
        }
    }

    /// The bytes of `written` that it stands for.
    pub(crate) fn disguised(&self) -> Range<usize> {
        self.origin.disguised.as_ref().map_or(0..self.written.len(), widen)
    }
}

impl<'a> Seen<'a> {
    pub(crate) fn field(self, number: u32) -> Result<FieldText<'a>, PackFailure> {
        Ok(FieldText::new(self.tables, row(self.row.fields, number, Phrase("field", "el campo").get())?))
    }

    pub(crate) fn param_schema(self, number: u32) -> Result<Value<'a>, PackFailure> {
        Ok(self
            .subject
            .document
            .value(self.tables.param_schemas[row(self.row.params, number, Phrase("parameter", "el parámetro").get())?]))
    }
}
