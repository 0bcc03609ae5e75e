//! One matcher for the patterns of all packs. Identical patterns are matched once.

mod budget;
mod literals;
mod phrases;
mod regexes;

use std::borrow::Cow;
use std::ops::Range;
use std::time::{Duration, Instant};

use assay_model::json::{Type, Value};
use assay_model::{Manifest, PatternSpec, say};
use foldhash::{HashMap, HashMapExt};

use crate::limits::{PATTERNS, PHRASES};
use crate::ruleset::leading;
use crate::sandbox::wit;
use crate::text::{self, Folded, Word};
use crate::{Limits, PackFailure};
use budget::Allowance;
pub(crate) use budget::Budget;
use phrases::Phrases;
use regexes::{Awake, Expression, Regexes};

/// A hit of a merged pattern.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Found {
    pub(crate) pattern: u32,
    pub(crate) start: u32,
    pub(crate) end: u32,
}

/// In a pack's numbers, a pattern that only other packs declared.
pub(crate) const NOT_ITS_OWN: u16 = u16::MAX;

impl Found {
    /// The hit as one pack knows it, given that pack's [`Matcher::numbers`].
    pub(crate) fn for_pack(&self, numbers: &[u16]) -> Option<wit::Hit> {
        let number = numbers[self.pattern as usize];
        (number != NOT_ITS_OWN).then(|| self.numbered(number))
    }

    #[inline]
    pub(crate) fn numbered(&self, number: u16) -> wit::Hit {
        wit::Hit { pattern: number.into(), span: wit::Range { start: self.start, end: self.end } }
    }
}

pub(crate) struct Matcher {
    phrases: Phrases,
    regexes: Regexes,
    /// For each pack, its own number for each merged pattern.
    numbers: Vec<Vec<u16>>,
    failures: Vec<Option<PackFailure>>,
}

/// The analysis of the text that was matched last. Its buffers serve the next one.
#[derive(Default)]
pub(crate) struct Scratch {
    pub(crate) folded: Folded,
    pub(crate) words: Vec<Word>,
    /// For each word, whether a leading pack's phrase starts with it.
    pub(crate) known: Vec<bool>,
    awake: Awake,
}

/// One pack's part in a matcher.
pub(crate) struct Patterns<'a> {
    pub(crate) manifest: &'a Manifest,
    pub(crate) settings: Option<Value<'a>>,
    /// A pack that is not needed keeps its place, and has no patterns.
    pub(crate) is_needed: bool,
}

impl Matcher {
    /// A pack with an unusable pattern has a [`Self::failure`].
    pub(crate) fn new(packs: &[Patterns<'_>], limits: &Limits) -> Self {
        let mut builder = Builder {
            phrases: Phrases::with_capacity(
                packs.iter().filter(|it| it.is_needed).map(|it| phrase_count(it.manifest)).sum::<usize>().min(PHRASES)
                    / 2,
            ),
            expressions: Vec::new(),
            merged: HashMap::new(),
            count: 0,
        };
        let leading = leading(packs.iter().map(|it| it.manifest));
        let mut added = Vec::with_capacity(packs.len());
        for Patterns { manifest, settings, is_needed } in packs {
            added.push(if *is_needed { builder.add(manifest, *settings, limits.deadline) } else { Ok(Vec::new()) });
            if added.len() == leading {
                builder.phrases.close_vocabulary();
            }
        }
        builder.phrases.seal();
        let numbers = added.iter().map(|merged| {
            let mut numbers = vec![NOT_ITS_OWN; builder.count as usize];
            (0..).zip(merged.iter().flatten()).for_each(|(number, merged)| numbers[*merged as usize] = number);
            numbers
        });
        Self {
            numbers: numbers.collect(),
            failures: added.into_iter().map(|added| added.err().map(PackFailure::Pattern)).collect(),
            phrases: builder.phrases,
            regexes: Regexes::new(builder.expressions),
        }
    }

    pub(crate) fn failure(&self, pack: usize) -> Option<&PackFailure> {
        self.failures[pack].as_ref()
    }

    pub(crate) fn numbers(&self, pack: usize) -> &[u16] {
        &self.numbers[pack]
    }

    pub(crate) fn knows(&self, folded_word: &str) -> bool {
        self.phrases.knows(folded_word)
    }

    /// What the packs that it `serves` may spend on this much text.
    pub(crate) fn budget(&self, limits: &Limits, text_bytes: usize, serves: impl Fn(usize) -> bool) -> Budget<'_> {
        Budget::new(&self.numbers, Allowance { time: limits.deadline_for(text_bytes), hits: limits.hits() }, serves)
    }

    /// Appends the hits in `text` in order of their start, with `offset` added to their spans.
    pub(crate) fn find(
        &self,
        text: &str,
        offset: u32,
        scratch: &mut Scratch,
        budget: &mut Budget<'_>,
        found: &mut Vec<Found>,
    ) {
        let Scratch { folded, words, known, awake } = scratch;
        folded.load(text);
        text::words(folded.shape(text), words);
        let first = found.len();
        self.phrases.find(folded.text(), words, known, budget, found);
        if !folded.is_plain() {
            for hit in &mut found[first..] {
                Range { start: hit.start, end: hit.end } = folded.original_span(hit.start..hit.end);
            }
        }
        self.regexes.find((text, folded), awake, budget, found);
        let found = &mut found[first..];
        found.sort_by_key(|hit| hit.start);
        found.iter_mut().for_each(|hit| (hit.start, hit.end) = (hit.start + offset, hit.end + offset));
    }
}

struct Builder<'a> {
    phrases: Phrases,
    expressions: Vec<Expression>,
    merged: HashMap<Cow<'a, PatternSpec>, u32>,
    count: u32,
}

impl<'a> Builder<'a> {
    /// Returns the merged number of each of the pack's patterns.
    fn add(
        &mut self,
        manifest: &'a Manifest,
        settings: Option<Value<'_>>,
        deadline: Duration,
    ) -> Result<Vec<u32>, String> {
        if manifest.patterns.len() > PATTERNS || phrase_count(manifest) > PHRASES {
            return Err(say!(
                "a pack may have {PATTERNS} patterns, with {PHRASES} phrases in all",
                "un paquete puede tener {PATTERNS} patrones, con {PHRASES} frases en total"
            ));
        }
        let mut own: Vec<u32> = Vec::with_capacity(manifest.patterns.len());
        let (began, first_own) = (Instant::now(), self.count);
        for declared in &manifest.patterns {
            if began.elapsed() > deadline {
                return Err(say!(
                    "reading its patterns ran past the deadline",
                    "la lectura de sus patrones superó el plazo"
                ));
            }
            let spec = match declared {
                PatternSpec::Setting(pointer) => Cow::Owned(PatternSpec::Words(phrases_in(settings, pointer)?)),
                _ => Cow::Borrowed(declared),
            };
            // A hit has one number for each pack, so twins within a pack stay apart.
            if let Some(merged) = self.merged.get(&spec).filter(|merged| !own.contains(merged)) {
                own.push(*merged);
                continue;
            }
            let merged = self.count;
            self.count += 1;
            match &*spec {
                PatternSpec::Words(phrases) => {
                    phrases.iter().try_for_each(|phrase| self.phrases.insert(phrase, merged, first_own))?
                }
                PatternSpec::Regex(source) => self.expressions.push(Expression::parse(merged, source, false)?),
                PatternSpec::ExactRegex(source) => self.expressions.push(Expression::parse(merged, source, true)?),
                PatternSpec::Setting(_) => {}
            }
            self.merged.insert(spec, merged);
            own.push(merged);
        }
        Ok(own)
    }
}

fn phrase_count(manifest: &Manifest) -> usize {
    let count = |spec: &PatternSpec| if let PatternSpec::Words(phrases) = spec { phrases.len() } else { 0 };
    manifest.patterns.iter().map(count).sum()
}

/// A setting that is absent has no phrases.
fn phrases_in(settings: Option<Value<'_>>, pointer: &str) -> Result<Vec<String>, String> {
    let Some(setting) = settings.and_then(|settings| settings.lookup(pointer)) else {
        return Ok(Vec::new());
    };
    let values: Vec<Value<'_>> = if setting.kind() == Type::Array { setting.items().collect() } else { vec![setting] };
    let phrases: Option<Vec<String>> = values.into_iter().map(|value| value.as_str().map(Cow::into_owned)).collect();
    phrases.ok_or_else(|| {
        say!(
            "the setting `{pointer}` must be a string or a list of strings",
            "el ajuste `{pointer}` debe ser una cadena o una lista de cadenas"
        )
    })
}

/// Compiles all of a pack's patterns, as a scan does only when it needs them, so that an author hears of a bad one.
pub fn check_patterns(manifest: &Manifest) -> Result<(), PackFailure> {
    let matcher = Matcher::new(&[Patterns { manifest, settings: None, is_needed: true }], &Limits::default());
    matcher.failure(0).cloned().map_or_else(|| matcher.regexes.compile_all().map_err(PackFailure::Pattern), Err)
}
