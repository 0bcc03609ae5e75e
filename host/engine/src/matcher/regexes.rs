//! The regular expressions of all packs, behind one Aho-Corasick prefilter.
//!
//! An expression is compiled when its literal is first seen, which for most of them is never.

use std::ops::Range;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use assay_model::say;
use foldhash::{HashMap, HashMapExt};
use regex::bytes::{Regex, RegexBuilder};

use super::{Budget, Found, literals};
use crate::PackFailure;
use crate::limits::{REGEX_COMPILED_BYTES, REGEX_SOURCE_BYTES};
use crate::text::Folded;

/// A search cannot be interrupted, so a long text is searched a window at a time with the clock read between.
const WINDOW: usize = 64 << 10;
/// A match up to this long is found whole wherever it starts.
const OVERLAP: usize = 8 << 10;
/// Past this many literals a DFA takes longer to build than it saves.
const DFA_LITERALS: usize = 1_000;

pub(super) struct Expression {
    pattern: u32,
    source: String,
    /// Whether it reads the text as written, and not folded.
    exact: bool,
    shortest_match: usize,
    literals: Option<Vec<Vec<u8>>>,
    compiled: OnceLock<Result<Regex, String>>,
}

impl Expression {
    pub(super) fn parse(pattern: u32, source: &str, exact: bool) -> Result<Self, String> {
        if source.len() > REGEX_SOURCE_BYTES {
            return Err(say!(
                "a regex is longer than the limit of {REGEX_SOURCE_BYTES} bytes",
                "una expresión regular supera el límite de {REGEX_SOURCE_BYTES} bytes"
            ));
        }
        let hir = regex_syntax::ParserBuilder::new().unicode(false).utf8(false).build().parse(source);
        let hir = hir.map_err(|error| match error {
            regex_syntax::Error::Parse(error) => format!("`{source}`: {}", error.kind()),
            regex_syntax::Error::Translate(error) => say!(
                "`{source}`: {}; try the flag `(?u)`",
                "`{source}`: {}; prueba con el indicador `(?u)`",
                error.kind()
            ),
            other => format!("`{source}`: {other}"),
        })?;
        let shortest_match = hir.properties().minimum_len().unwrap_or(usize::MAX);
        if shortest_match == 0 {
            return Err(say!("`{source}` matches empty text", "`{source}` coincide con el texto vacío"));
        }
        let mut literals = literals::required(&hir);
        if let Some(literals) = &mut literals {
            literals.sort_unstable();
            literals.dedup();
        }
        Ok(Self { pattern, source: source.to_owned(), exact, shortest_match, literals, compiled: OnceLock::new() })
    }

    fn compiled(&self) -> Result<&Regex, String> {
        let build = || {
            RegexBuilder::new(&self.source).unicode(false).size_limit(REGEX_COMPILED_BYTES).build().map_err(|_| {
                say!(
                    "`{}` is too costly: it compiles to more than {} KiB",
                    "`{}` es demasiado costosa: compilada ocupa más de {} KiB",
                    self.source,
                    REGEX_COMPILED_BYTES >> 10
                )
            })
        };
        self.compiled.get_or_init(build).as_ref().map_err(String::clone)
    }

    /// Returns how long it took. It gives up once that is longer than `time_left`.
    fn find(&self, text: &str, time_left: Duration, mut emit: impl FnMut(Range<u32>)) -> Result<Duration, String> {
        let began = Instant::now();
        let regex = self.compiled()?;
        let mut at = 0;
        while at < text.len() {
            let end = text.len().min(at + WINDOW + OVERLAP);
            let trusted = if end == text.len() { end } else { at + WINDOW };
            at = match regex.find_at(&text.as_bytes()[..end], at).filter(|found| found.start() < trusted) {
                // The window's end may have cut it short, or passed for the text's end. It gets a window of its own.
                Some(found) if found.end() == end && end < text.len() && found.start() > at => found.start(),
                Some(found) => {
                    let end = text.ceil_char_boundary(found.end());
                    emit(text.floor_char_boundary(found.start()) as u32..end as u32);
                    end
                }
                None => trusted,
            };
            if at < text.len() && began.elapsed() > time_left {
                break;
            }
        }
        Ok(began.elapsed())
    }
}

pub(super) struct Regexes {
    expressions: Vec<Expression>,
    prefilter: Option<AhoCorasick>,
    /// For each literal of the prefilter, the expressions that it wakes.
    woken: Vec<Vec<u32>>,
    /// Those with no literal, which run on any text that is long enough.
    sleepless: Vec<u32>,
}

/// The expressions to run on one text.
#[derive(Default)]
pub(super) struct Awake {
    expressions: Vec<u32>,
    /// Counts the texts.
    round: u32,
    /// For each literal, the last round that saw it. However often it is in a text, it wakes its expressions once.
    seen: Vec<u32>,
}

impl Regexes {
    pub(super) fn new(mut expressions: Vec<Expression>) -> Self {
        let mut positions: HashMap<Vec<u8>, usize> = HashMap::new();
        let (mut literals, mut woken, mut sleepless) = (Vec::new(), Vec::<Vec<u32>>::new(), Vec::new());
        for (index, expression) in expressions.iter_mut().enumerate() {
            let Some(required) = expression.literals.take() else {
                sleepless.push(index as u32);
                continue;
            };
            for literal in required {
                let position = *positions.entry(literal).or_insert_with_key(|literal| {
                    literals.push(literal.clone());
                    woken.push(Vec::new());
                    woken.len() - 1
                });
                woken[position].push(index as u32);
            }
        }
        let kind = (literals.len() <= DFA_LITERALS).then_some(AhoCorasickKind::DFA);
        let prefilter =
            AhoCorasick::builder().ascii_case_insensitive(true).kind(kind).prefilter(false).build(&literals).ok();
        if prefilter.is_none() {
            sleepless = (0..expressions.len() as u32).collect();
        }
        Self { expressions, prefilter, woken, sleepless }
    }

    pub(super) fn compile_all(&self) -> Result<(), String> {
        self.expressions.iter().try_for_each(|expression| expression.compiled().map(drop))
    }

    /// Appends hits, with spans in `original`.
    pub(super) fn find(
        &self,
        (original, folded): (&str, &Folded),
        awake: &mut Awake,
        budget: &mut Budget<'_>,
        found: &mut Vec<Found>,
    ) {
        awake.round += 1;
        awake.seen.resize(self.woken.len(), 0);
        awake.expressions.clone_from(&self.sleepless);
        self.wake(original, awake);
        if !folded.is_plain() {
            self.wake(folded.text(), awake);
        }
        awake.expressions.sort_unstable();
        awake.expressions.dedup();
        for index in &awake.expressions {
            let expression = &self.expressions[*index as usize];
            let Expression { pattern, exact, ref source, .. } = *expression;
            let text = if exact { original } else { folded.text() };
            if text.len() < expression.shortest_match {
                continue;
            }
            let Some(time_left) = budget.time_for(pattern) else { continue };
            let fresh = found.len();
            let took = expression.find(text, time_left, |span| {
                let Range { start, end } = if exact { span } else { folded.original_span(span) };
                found.push(Found { pattern, start, end });
            });
            budget.charge(pattern, |left| {
                let late = || {
                    PackFailure::Pattern(say!(
                        "`{source}` is too costly: matching ran past the deadline",
                        "`{source}` es demasiado costosa: la búsqueda superó el plazo"
                    ))
                };
                left.time = left.time.checked_sub(took.clone().map_err(PackFailure::Pattern)?).ok_or_else(late)?;
                Ok(())
            });
            budget.admit(found, fresh);
        }
    }

    fn wake(&self, text: &str, awake: &mut Awake) {
        for literal in self.prefilter.iter().flat_map(|prefilter| prefilter.find_overlapping_iter(text)) {
            if std::mem::replace(&mut awake.seen[literal.pattern()], awake.round) != awake.round {
                awake.expressions.extend(&self.woken[literal.pattern()]);
            }
        }
    }
}
