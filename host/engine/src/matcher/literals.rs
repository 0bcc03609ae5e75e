//! The literals that a regular expression cannot match without.

use regex_syntax::hir::{Class, Hir, HirKind};
use regex_syntax::utf8::Utf8Sequences;

/// Longer literals rule out little more, and make the automaton slower to build.
const LONGEST: usize = 6;
/// A class with more first bytes than this is in nearly every text.
const CLASS_BYTES: usize = 40;

type Choices = Vec<Vec<u8>>;

/// Every match holds one of these, ignoring ASCII case. `None` when nothing so narrow is true.
pub(super) fn required(hir: &Hir) -> Option<Choices> {
    match hir.kind() {
        HirKind::Empty | HirKind::Look(_) => None,
        HirKind::Literal(literal) => Some(vec![shortened(&literal.0)]),
        HirKind::Class(class) => first_bytes(class),
        HirKind::Capture(capture) => required(&capture.sub),
        HirKind::Repetition(repetition) => required(&repetition.sub).filter(|_| repetition.min > 0),
        HirKind::Alternation(branches) => {
            Some(branches.iter().map(required).collect::<Option<Vec<Choices>>>()?.concat())
        }
        HirKind::Concat(parts) => parts
            .chunk_by(|a, b| fixed_text(a).is_some() && fixed_text(b).is_some())
            .filter_map(|run| match run.iter().map(fixed_text).collect::<Option<Choices>>() {
                Some(pieces) => Some(vec![shortened(&pieces.concat())]),
                None => required(&run[0]),
            })
            .max_by_key(|choices| choices.iter().map(|literal| rarity(literal)).min()),
    }
}

fn shortened(literal: &[u8]) -> Vec<u8> {
    literal[..literal.len().min(LONGEST)].to_ascii_lowercase()
}

fn rarity(literal: &[u8]) -> usize {
    let weight = |byte: &u8| match byte {
        b' ' => 1,
        b'a'..=b'z' | b'.' | b',' | b'_' | b'-' => 2,
        _ => 4,
    };
    literal.iter().map(weight).sum()
}

/// A literal, or the class that `(?i)` makes of one letter.
fn fixed_text(hir: &Hir) -> Option<Vec<u8>> {
    match hir.kind() {
        HirKind::Literal(literal) => Some(literal.0.to_vec()),
        HirKind::Class(Class::Bytes(class)) => match class.ranges() {
            [capital, small] if capital.len() == 1 && small.len() == 1 => {
                capital.start().eq_ignore_ascii_case(&small.start()).then(|| vec![small.start()])
            }
            _ => None,
        },
        _ => None,
    }
}

fn first_bytes(class: &Class) -> Option<Choices> {
    let mut bytes: Vec<u8> = match class {
        Class::Bytes(class) => class.iter().flat_map(|range| range.start()..=range.end()).collect(),
        Class::Unicode(class) => class
            .iter()
            .flat_map(|range| Utf8Sequences::new(range.start(), range.end()))
            .flat_map(|sequence| sequence.as_slice()[0].start..=sequence.as_slice()[0].end)
            .collect(),
    };
    bytes.dedup();
    let is_rare = bytes.len() <= CLASS_BYTES && !bytes.iter().any(|byte| byte.is_ascii_alphabetic() || *byte == b' ');
    is_rare.then(|| bytes.into_iter().map(|byte| vec![byte.to_ascii_lowercase()]).collect())
}
