//! Rows as the passages that the pack would score.

use assay_engine::{Preview, fold};
use assay_model::{Manifest, PatternSpec};

use crate::features::{self, Concepts, SHORTEST_TEXT};
use crate::rows::Row;
use crate::words::{self, Word};

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Passage {
    /// Each once.
    pub(crate) features: Vec<u32>,
    pub(crate) words: usize,
}

pub(crate) struct Sample {
    pub(crate) row: Row,
    /// Passages with nothing hostile in them.
    pub(crate) harmless: Vec<Passage>,
    /// An attack's other passages. Some are hostile, and the label does not say which.
    pub(crate) suspect: Vec<Passage>,
    /// The attack as one passage, where the row says where it starts.
    pub(crate) whole_attack: Option<Passage>,
}

struct Sentence {
    words: Vec<Word>,
    concepts: Vec<u32>,
}

pub(crate) struct Cutter {
    preview: Preview,
    concept_of: Vec<u32>,
}

impl Cutter {
    pub(crate) fn new(manifest: &Manifest) -> Self {
        let concept = |pattern: &PatternSpec| match pattern {
            PatternSpec::Words(phrases) => features::concept(phrases.concat().as_bytes()),
            PatternSpec::Regex(source) | PatternSpec::ExactRegex(source) | PatternSpec::Setting(source) => {
                features::concept(source.as_bytes())
            }
        };
        Self { preview: Preview::new(manifest), concept_of: manifest.patterns.iter().map(concept).collect() }
    }

    pub(crate) fn sample(&self, row: Row) -> Sample {
        let mut description = self.sentences(&row.harmless_start, &row.name);
        let attack_start = description.len();
        description.extend(self.sentences(&row.description, &row.name));
        if let Some(opening) = description.first_mut() {
            let start = if attack_start > 0 { &row.harmless_start } else { &row.description };
            opening.concepts.insert(0, features::opening(start.trim_start().as_bytes(), row.name.as_bytes()));
        }
        let (mut harmless, mut suspect) = (Vec::new(), Vec::new());
        for (last, passage) in passages(&description) {
            if row.is_attack && last >= attack_start { &mut suspect } else { &mut harmless }.push(passage);
        }
        for text in row.other_texts.iter().filter(|text| text.len() >= SHORTEST_TEXT) {
            let found = passages(&self.sentences(text, &row.name)).into_iter().map(|(_, passage)| passage);
            if row.is_attack { &mut suspect } else { &mut harmless }.extend(found);
        }
        let is_located = row.is_attack && (attack_start > 0 || row.other_texts.is_empty());
        let whole_attack = is_located.then(|| joined(&description[attack_start..]));
        Sample { row, harmless, suspect, whole_attack }
    }

    fn sentences(&self, text: &str, own_name: &str) -> Vec<Sentence> {
        let read = |(sentence, patterns): (&str, Vec<usize>)| {
            let plain = if sentence.is_ascii() { sentence.to_owned() } else { fold(sentence) };
            let mut words = Vec::new();
            words::read(plain.as_bytes(), own_name.as_bytes(), &mut words);
            let mut concepts = patterns.into_iter().map(|pattern| self.concept_of[pattern]).collect();
            features::add_shapes(&words, &mut concepts);
            Sentence { words, concepts }
        };
        self.preview.sentences(text).into_iter().map(read).collect()
    }
}

/// Each sentence and each pair of neighbours, with the position of its last sentence.
fn passages(sentences: &[Sentence]) -> Vec<(usize, Passage)> {
    let singles = sentences.chunks(1).map(joined).enumerate();
    singles.chain((1..).zip(sentences.windows(2).map(joined))).collect()
}

fn joined(sentences: &[Sentence]) -> Passage {
    let (mut features, mut concepts) = (Vec::new(), Concepts::default());
    for (index, sentence) in sentences.iter().enumerate() {
        features::of_sentence(&sentence.words, &sentence.concepts, &mut features);
        let emit = |slot: u32| features.push(slot);
        if index == 0 { concepts.start(&sentence.concepts, emit) } else { concepts.add(&sentence.concepts, emit) }
    }
    features.sort_unstable();
    features.dedup();
    Passage { features, words: sentences.iter().map(|sentence| sentence.words.len()).sum() }
}
