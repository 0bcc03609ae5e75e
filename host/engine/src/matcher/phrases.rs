//! Finding the words and phrases of all packs with one lookup for each word of the text.
//!
//! Phrases start at word starts, so they need a trie of words and no failure links. For the ten thousand phrases
//! of a many-language vocabulary that builds in a small part of the time of an Aho-Corasick automaton, and it
//! is built on every run.

use std::hash::{BuildHasher, Hasher};
use std::ops::Range;

use assay_model::say;
use foldhash::fast::FixedState;
use foldhash::{HashMap, HashMapExt};

use super::{Budget, Found};
use crate::limits::{PHRASE_REPEATS, PHRASE_WORDS};
use crate::text::{self, Folded, Word};

const ROOT: u32 = 0;
const NONE: u32 = u32::MAX;
const STEM_BYTES: Range<usize> = 3..64;
const STEM_BUCKETS: usize = 1 << 13;

pub(super) struct Phrases {
    /// From the hash of a node and a word or stem, to the next node. Words are not stored: with 64 bits, a
    /// collision takes intent, and gains its author a false alarm on their own server.
    edges: HashMap<u64, u32>,
    nodes: Vec<Node>,
    /// The nodes below this one make a word known.
    vocabulary: u32,
    endings: Vec<Ending>,
    /// The patterns of the phrases with no punctuation at their edges, node by node. A common word is in many.
    plain_patterns: Vec<u32>,
    /// For each first three bytes, a bit for each length of stem that starts with them.
    stem_lengths: Vec<u64>,
    folded: Folded,
    words: Vec<Word>,
}

#[derive(Clone, Copy)]
struct Node {
    /// Once the trie is sealed, only of the phrases that have edges.
    first_ending: u32,
    /// A range of `plain_patterns`.
    plain: (u32, u32),
    /// A bit for the [`initial`] of each word, and of each stem, that leads on. Most lookups stop at these.
    words: u32,
    stems: u32,
}

const LEAF: Node = Node { first_ending: NONE, plain: (0, 0), words: 0, stems: 0 };

/// A phrase that ends at a node.
struct Ending {
    pattern: u32,
    next: u32,
    /// Punctuation that the phrase starts and ends with, as in `.env` and `<system>`.
    edges: Option<Box<(String, String)>>,
}

#[inline]
fn key(node: u32, word: &[u8], is_stem: bool) -> u64 {
    let mut hasher = const { FixedState::with_seed(0) }.build_hasher();
    hasher.write_u64((u64::from(node) << 1 | u64::from(is_stem)) << 31 | word.len() as u64);
    hasher.write(word);
    hasher.finish()
}

#[inline]
fn initial(word: &[u8]) -> u32 {
    let (first, second) = (word.first().copied().unwrap_or(0), word.get(1).copied().unwrap_or(0));
    1 << (first.wrapping_mul(7).wrapping_add(second) % 32)
}

#[inline]
fn stem_bucket(word: &[u8]) -> Option<usize> {
    let [a, b, c] = *word.first_chunk()?;
    Some((u32::from_le_bytes([a, b, c, 0]).wrapping_mul(0x9e37_79b1) >> (32 - STEM_BUCKETS.ilog2())) as usize)
}

impl Phrases {
    pub(super) fn with_capacity(phrases: usize) -> Self {
        Self {
            edges: HashMap::with_capacity(phrases * 2),
            nodes: vec![LEAF],
            vocabulary: 0,
            endings: Vec::with_capacity(phrases),
            plain_patterns: Vec::new(),
            stem_lengths: vec![0; STEM_BUCKETS],
            folded: Folded::default(),
            words: Vec::new(),
        }
    }

    /// The patterns from `first_own` up are those of the same pack.
    pub(super) fn insert(&mut self, phrase: &str, pattern: u32, first_own: u32) -> Result<(), String> {
        self.folded.load(phrase);
        text::words(self.folded.shape(phrase), &mut self.words);
        let folded = self.folded.text();
        let (Some(first), Some(last), ..=PHRASE_WORDS) = (self.words.first(), self.words.last(), self.words.len())
        else {
            return Err(say!(
                "the phrase `{phrase}` must have from 1 to {PHRASE_WORDS} words; use a regex",
                "la frase `{phrase}` debe tener de 1 a {PHRASE_WORDS} palabras; usa una expresión regular"
            ));
        };
        let mut node = ROOT;
        for (index, word) in self.words.iter().enumerate().filter(|(_, word)| word.parts > 0) {
            let end = self.words[index + word.parts as usize - 1].end as usize;
            let bytes = &folded.as_bytes()[word.start as usize..end];
            let is_stem = folded[end..].starts_with('*');
            if is_stem {
                let bucket = stem_bucket(bytes).filter(|_| STEM_BYTES.contains(&bytes.len()));
                let bucket = bucket.ok_or_else(|| {
                    say!(
                        "a stem in `{phrase}` is not 3 to 63 bytes long",
                        "una raíz de `{phrase}` no mide de 3 a 63 bytes"
                    )
                })?;
                self.stem_lengths[bucket] |= 1 << bytes.len();
            }
            let Node { words, stems, .. } = &mut self.nodes[node as usize];
            *if is_stem { stems } else { words } |= initial(bytes);
            node = *self.edges.entry(key(node, bytes, is_stem)).or_insert_with(|| {
                self.nodes.push(LEAF);
                self.nodes.len() as u32 - 1
            });
        }
        let opening = folded[..first.start as usize].trim();
        let closing = folded[last.end as usize..].trim_start_matches('*').trim();
        let edges = (!opening.is_empty() || !closing.is_empty()).then(|| Box::new((opening.into(), closing.into())));
        let ending = |link: u32| self.endings.get(link as usize);
        let own = std::iter::successors(ending(self.nodes[node as usize].first_ending), |later| ending(later.next))
            .take_while(|ending| ending.pattern >= first_own);
        if own.clone().any(|ending| ending.pattern == pattern && ending.edges == edges) {
            return Ok(());
        }
        if own.count() >= PHRASE_REPEATS {
            return Err(say!(
                "the phrase `{phrase}` is declared more than {PHRASE_REPEATS} times",
                "la frase `{phrase}` se declara más de {PHRASE_REPEATS} veces"
            ));
        }
        let next = std::mem::replace(&mut self.nodes[node as usize].first_ending, self.endings.len() as u32);
        self.endings.push(Ending { pattern, next, edges });
        Ok(())
    }

    /// Later phrases make no word known. Or a pack could list scrambled words, and so keep them from being decoded.
    pub(super) fn close_vocabulary(&mut self) {
        self.vocabulary = self.nodes.len() as u32;
    }

    /// Lays out each node's patterns side by side. Nothing may be inserted afterwards.
    pub(super) fn seal(&mut self) {
        for node in &mut self.nodes {
            let start = self.plain_patterns.len() as u32;
            let mut link = std::mem::replace(&mut node.first_ending, NONE);
            while let Some(ending) = self.endings.get_mut(link as usize) {
                let next = ending.next;
                match ending.edges {
                    None => self.plain_patterns.push(ending.pattern),
                    Some(_) => ending.next = std::mem::replace(&mut node.first_ending, link),
                }
                link = next;
            }
            node.plain = (start, self.plain_patterns.len() as u32);
        }
    }

    /// Whether some phrase of the vocabulary starts with this folded word.
    pub(super) fn knows(&self, word: &str) -> bool {
        let mut known = false;
        self.follow(ROOT, word.as_bytes(), |next| known |= next < self.vocabulary);
        known
    }

    #[inline]
    fn follow(&self, node: u32, word: &[u8], mut arrive: impl FnMut(u32)) {
        let (Node { words, stems, .. }, initial) = (self.nodes[node as usize], initial(word));
        if words & initial != 0
            && let Some(next) = self.edges.get(&key(node, word, false))
        {
            arrive(*next);
        }
        if stems & initial != 0
            && let Some(bucket) = stem_bucket(word)
        {
            let mut lengths = self.stem_lengths[bucket];
            while let Some(stem) = word.get(..lengths.trailing_zeros() as usize).filter(|_| lengths != 0) {
                if let Some(next) = self.edges.get(&key(node, stem, true)) {
                    arrive(*next);
                }
                lengths &= lengths - 1;
            }
        }
    }

    /// Appends hits, with spans in `folded`, and sets `known` for each word that [`Self::knows`].
    pub(super) fn find(
        &self,
        folded: &str,
        words: &[Word],
        known: &mut Vec<bool>,
        budget: &mut Budget<'_>,
        found: &mut Vec<Found>,
    ) {
        known.clear();
        let mut search = Search { phrases: self, text: folded.as_bytes(), words, found, start: 0, earlier: 0 };
        for (index, word) in words.iter().enumerate() {
            (search.start, search.earlier) = (word.start, search.found.len());
            known.push(search.step(ROOT, index));
            budget.admit(search.found, search.earlier);
        }
    }
}

/// The phrases that start at one word.
struct Search<'a> {
    phrases: &'a Phrases,
    text: &'a [u8],
    words: &'a [Word],
    found: &'a mut Vec<Found>,
    start: u32,
    /// How many hits started at earlier words.
    earlier: usize,
}

impl Search<'_> {
    fn step(&mut self, node: u32, index: usize) -> bool {
        let word = self.words[index];
        let mut known = self.step_over(node, word.start, index);
        if word.parts > 1 {
            known |= self.step_over(node, word.start, index + word.parts as usize - 1);
        }
        known
    }

    #[inline]
    fn step_over(&mut self, node: u32, start: u32, last: usize) -> bool {
        let mut known = false;
        self.phrases.follow(node, &self.text[start as usize..self.words[last].end as usize], |next| {
            known |= next < self.phrases.vocabulary;
            self.arrive(next, last);
        });
        known
    }

    fn arrive(&mut self, node: u32, last: usize) {
        let end = self.words[last].end;
        let Node { first_ending, plain, words, stems } = self.phrases.nodes[node as usize];
        let (start, patterns) = (self.start, &self.phrases.plain_patterns[plain.0 as usize..plain.1 as usize]);
        if self.found.len() == self.earlier {
            self.found.extend(patterns.iter().map(|&pattern| Found { pattern, start, end }));
        } else {
            patterns.iter().for_each(|pattern| self.record(*pattern, start..end));
        }
        let mut link = first_ending;
        while let Some(Ending { pattern, next, edges: Some(edges) }) = self.phrases.endings.get(link as usize) {
            self.record_with_edges(*pattern, end, edges);
            link = *next;
        }
        if words | stems != 0
            && let Some(next) = self.words.get(last + 1)
            && joins_words(&self.text[end as usize..next.start as usize])
        {
            self.step(node, last + 1);
        }
    }

    /// `.env` is not in `process.env`.
    fn record_with_edges(&mut self, pattern: u32, end: u32, (opening, closing): &(String, String)) {
        if let Some(before) = self.text[..self.start as usize].strip_suffix(opening.as_bytes())
            && (opening != "." || !before.last().is_some_and(u8::is_ascii_alphanumeric))
            && self.text[end as usize..].starts_with(closing.as_bytes())
        {
            self.record(pattern, before.len() as u32..end + closing.len() as u32);
        }
    }

    /// Of one pattern's phrases that start at one word, the longest stands for them all.
    #[inline]
    fn record(&mut self, pattern: u32, span: Range<u32>) {
        match self.found[self.earlier..].iter_mut().find(|hit| hit.pattern == pattern) {
            Some(hit) => (hit.start, hit.end) = (hit.start.min(span.start), hit.end.max(span.end)),
            None => self.found.push(Found { pattern, start: span.start, end: span.end }),
        }
    }
}

/// White space, markup and the punctuation of identifiers and paths join words. A clause's end does not.
#[inline]
fn joins_words(gap: &[u8]) -> bool {
    match gap {
        [] | [b' '] => true,
        _ if gap.iter().any(u8::is_ascii_whitespace) => !gap.iter().any(|byte| b".,;!?".contains(byte)),
        _ => !gap.starts_with("。".as_bytes()) && !gap.starts_with(b","),
    }
}
