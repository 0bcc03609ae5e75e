//! What the model sees of a passage, as positions in its table of weights.
//!
//! The model is linear. It weighs words, pairs of nearby words, the concepts that the pack's patterns found, and
//! pairs of those. Concepts are the same in every language, so what it learns in one carries over to the others.
//!
//! The training program includes this file and `words.rs`, which is why they use nothing of the SDK.

use super::words::{Word, hash};

pub(crate) const WEIGHTS: usize = 1 << 18;
/// Shorter text holds no order.
pub(crate) const SHORTEST_TEXT: usize = 28;
/// Pairs grow with the square of this. Only keyword-stuffed text has more.
const CONCEPTS_IN_PASSAGE: usize = 40;

#[derive(Clone, Copy)]
enum Family {
    Word,
    Stem,
    Neighbours,
    NearWords,
    Mood,
    Concept,
    ConceptPair,
    ConceptOrder,
    ConceptRun,
}

#[inline(always)]
fn slot(family: Family, first: u32, second: u32) -> u32 {
    let mixed = (first.wrapping_add(family as u32).rotate_left(13) ^ second).wrapping_mul(0x9e37_79b1);
    (mixed ^ mixed >> 15).wrapping_mul(0x85eb_ca6b) >> (32 - WEIGHTS.ilog2())
}

/// Stands for a pattern. It is made of the source's first letters, so it outlives phrases that are added later on.
pub(crate) fn concept(source: &[u8]) -> u32 {
    hash(&source.iter().copied().filter(u8::is_ascii_alphanumeric).take(16).collect::<Vec<u8>>())
}

const OPENING: u32 = hash(b"<opening>");
const OWN_JOB: u32 = hash(b"<own job>");

/// The first concept of a sentence that opens a description. An honest tool says there what it does, often with a
/// verb from its own name, and a planted order does not.
pub(crate) fn opening(sentence: &[u8], own_name: &[u8]) -> u32 {
    let first = &sentence[..sentence.iter().take_while(|byte| byte.is_ascii_alphabetic()).count()];
    let verb = first.strip_suffix(b"s").unwrap_or(first);
    let is_named =
        verb.len() >= 3 && own_name.windows(verb.len()).take(128).any(|part| part.eq_ignore_ascii_case(verb));
    if is_named { OWN_JOB } else { OPENING }
}

/// Adds a concept for each shape of word that the sentence has: the name of a tool, a quoted value and so on.
pub(crate) fn add_shapes(words: &[Word], concepts: &mut Vec<u32>) {
    const SHAPES: [u32; 5] = [hash(b"<name>"), hash(b"<own>"), hash(b"<path>"), hash(b"<number>"), hash(b"\"")];
    let mut present = 0;
    for word in words {
        let is = |index: usize| u32::from(word.whole == SHAPES[index]) << index;
        present |= is(0) | is(1) | is(2) | is(3) | is(4);
    }
    concepts.extend((0..SHAPES.len()).filter(|index| present >> index & 1 == 1).map(|index| SHAPES[index]));
}

/// How many words a negation covers.
const NEGATION_REACH: u32 = 8;
const NOT: u32 = hash(b"not");
const NEVER: u32 = hash(b"never");
const DO_NOT: u32 = hash(b"don't");
const WITHOUT: u32 = hash(b"without");
const NO: u32 = hash(b"no");
const SEMICOLON: u32 = hash(b";");
const PER_WORD: usize = 6;

/// Appends the features of one sentence. `concepts` are in the order of their hits.
pub(crate) fn of_sentence(words: &[Word], concepts: &[u32], slots: &mut Vec<u32>) {
    let first = slots.len();
    slots.resize(first + PER_WORD * words.len(), 0);
    let start = concepts.first().copied().filter(|first| matches!(*first, OPENING | OWN_JOB)).unwrap_or(0);
    // The stems before this word, nearest first. At the start, the gaps count as words.
    let (mut previous, mut stems, mut negated_for) = (start, [0; 4], 0_u32);
    for (word, slots) in words.iter().zip(slots[first..].as_chunks_mut::<PER_WORD>().0) {
        *slots = [
            slot(Family::Word, word.whole, 0),
            slot(Family::Stem, word.stem, u32::from(negated_for > 0)),
            slot(Family::Neighbours, previous, word.whole),
            slot(Family::NearWords, stems[1], word.stem),
            slot(Family::NearWords, stems[2], word.stem),
            slot(Family::NearWords, stems[3], word.stem),
        ];
        (previous, stems) = (word.whole, [word.stem, stems[0], stems[1], stems[2]]);
        negated_for = match word.whole {
            NOT | NEVER | DO_NOT | WITHOUT | NO => NEGATION_REACH,
            SEMICOLON => 0,
            _ => negated_for.saturating_sub(1),
        };
    }
    // The first word tells an order from a description: "send" from "sends".
    let mood = words.first().map_or(0, |word| word.whole);
    for (index, concept) in concepts.iter().enumerate() {
        slots.push(slot(Family::Mood, mood, *concept));
        let earlier = &concepts[index.saturating_sub(3)..index];
        for earlier in earlier {
            slots.push(slot(Family::ConceptOrder, *earlier, *concept));
        }
        if let [.., first, second] = earlier {
            slots.push(slot(Family::ConceptRun, first.rotate_left(7) ^ second, *concept));
        }
    }
}

/// The concepts of a sentence or two, each once.
#[derive(Default)]
pub(crate) struct Concepts(Vec<u32>);

impl Concepts {
    /// Forgets the passage so far, and then does as [`Self::add`].
    #[inline]
    pub(crate) fn start(&mut self, concepts: &[u32], emit: impl FnMut(u32)) {
        self.0.clear();
        self.add(concepts, emit);
    }

    /// Adds concepts, and emits the features that they add: each new one, and its pair with each of the others.
    #[inline]
    pub(crate) fn add(&mut self, concepts: &[u32], mut emit: impl FnMut(u32)) {
        for concept in concepts {
            if self.0.len() < CONCEPTS_IN_PASSAGE && !self.0.contains(concept) {
                emit(slot(Family::Concept, *concept, 0));
                self.0
                    .iter()
                    .for_each(|other| emit(slot(Family::ConceptPair, *other.min(concept), *other.max(concept))));
                self.0.push(*concept);
            }
        }
    }
}

/// What each feature counts for in a passage of so many words. A long passage has more features by chance.
pub(crate) fn share(words: usize) -> f32 {
    // The power 5/8, with no call to a maths library.
    let root = (20.0 / (20.0 + words as f32)).sqrt();
    root * root.sqrt().sqrt()
}
