//! The literals that a regular expression cannot match without.

use regex_syntax::hir::{Class, Hir, HirKind};
use regex_syntax::utf8::Utf8Sequences;

/// Longer literals rule out little more, and make the automaton slower to build.
const LONGEST: usize = 5;
/// More spellings of one part cost more in the automaton than they rule out.
const CHOICES: usize = 12;
/// A class with more first bytes than this is in nearly every text.
const CLASS_BYTES: usize = 40;

type Choices = Vec<Vec<u8>>;

/// Every match holds one of these, ignoring ASCII case. `None` when nothing so narrow is true.
pub(super) fn required(hir: &Hir) -> Option<Choices> {
    if let Some(texts) = spelled_out(hir).filter(|texts| texts.iter().all(|text| !text.is_empty())) {
        return Some(texts);
    }
    match hir.kind() {
        HirKind::Empty | HirKind::Look(_) | HirKind::Literal(_) => None,
        HirKind::Class(class) => first_bytes(class),
        HirKind::Capture(capture) => required(&capture.sub),
        HirKind::Repetition(repetition) if repetition.min == 0 => None,
        HirKind::Repetition(repetition) => {
            repeated(&repetition.sub, repetition.min).or_else(|| required(&repetition.sub))
        }
        HirKind::Alternation(branches) => {
            Some(branches.iter().map(required).collect::<Option<Vec<Choices>>>()?.concat())
        }
        HirKind::Concat(parts) => {
            let spelled: Vec<Option<Choices>> = parts.iter().map(spelled_out).collect();
            let starts = |index: usize| -> Option<Choices> {
                let mut texts = spelled[index].clone().or_else(|| required(&parts[index]))?;
                for next in spelled[index..].iter().map_while(Option::as_ref).skip(1).take(LONGEST) {
                    let Some(longer) = joined(&texts, next) else { break };
                    texts = longer;
                }
                texts.iter().all(|text| !text.is_empty()).then_some(texts)
            };
            (0..parts.len()).filter_map(starts).max_by_key(|texts| texts.iter().map(|text| rarity(text)).min())
        }
    }
}

fn shortened(literal: &[u8]) -> Vec<u8> {
    literal[..literal.len().min(LONGEST)].to_ascii_lowercase()
}

fn rarity(literal: &[u8]) -> usize {
    let weight = |byte: &u8| match byte {
        b' ' => 1,
        b'a'..=b'z' | b'0'..=b'9' | b'.' | b',' | b'_' | b'-' => 2,
        _ => 4,
    };
    literal.iter().map(weight).sum()
}

/// The start of every text that `hir` matches, when it matches only a few. A start is the whole text, or else
/// [`LONGEST`] bytes, so what follows can be joined to it.
fn spelled_out(hir: &Hir) -> Option<Choices> {
    let mut texts = match hir.kind() {
        HirKind::Empty | HirKind::Look(_) => vec![Vec::new()],
        HirKind::Literal(literal) => vec![shortened(&literal.0)],
        HirKind::Class(Class::Bytes(class)) => {
            let bytes = class.iter().flat_map(|range| range.start()..=range.end());
            bytes.take(CHOICES + 1).map(|byte| vec![byte.to_ascii_lowercase()]).collect()
        }
        HirKind::Capture(capture) => spelled_out(&capture.sub)?,
        HirKind::Repetition(repetition) if repetition.max == Some(repetition.min) => {
            repeated(&repetition.sub, repetition.min)?
        }
        HirKind::Alternation(branches) => branches.iter().map(spelled_out).collect::<Option<Vec<Choices>>>()?.concat(),
        HirKind::Concat(parts) => {
            parts.iter().try_fold(vec![Vec::new()], |texts, part| joined(&texts, &spelled_out(part)?))?
        }
        HirKind::Class(Class::Unicode(_)) | HirKind::Repetition(_) => return None,
    };
    if texts.len() > CHOICES {
        return None;
    }
    texts.sort_unstable();
    texts.dedup();
    Some(texts)
}

fn repeated(hir: &Hir, times: u32) -> Option<Choices> {
    let once = spelled_out(hir).filter(|texts| texts.iter().all(|text| !text.is_empty()))?;
    (0..times.min(LONGEST as u32)).try_fold(vec![Vec::new()], |texts, _| joined(&texts, &once))
}

fn joined(starts: &[Vec<u8>], ends: &[Vec<u8>]) -> Option<Choices> {
    let pairs = starts.iter().flat_map(|start| ends.iter().map(move |end| shortened(&[&start[..], end].concat())));
    (starts.len() * ends.len() <= CHOICES).then(|| pairs.collect())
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
