//! Sentences that are scrambled in ways a model reads through.
//!
//! The host has no word list. It undoes a scrambling when that turns words that no leading pack knows into words
//! that one does, so honest text costs a few more lookups and no second pass.

use super::Label;
use crate::matcher::Matcher;
use crate::text::Word;

/// Unknown words in a row before any is tried. Prose seldom has so many.
const UNKNOWN_RUN: usize = 3;
const SHORTEST_WORD: usize = 3;
/// The distinct words that must become known. One could be chance: `stop` is `pots`.
const PROOF: usize = 2;
const FEWEST_SPACED_LETTERS: usize = 8;

pub(super) struct Sentence<'a> {
    pub(super) original: &'a str,
    /// The whole folded text, which `words` point into.
    pub(super) folded: &'a str,
    pub(super) words: &'a [Word],
    pub(super) known: &'a [bool],
}

type Undo = fn(&str, &mut String);

impl Sentence<'_> {
    pub(super) fn join_spaced_letters(&self) -> Option<(Label, String)> {
        let is_spaced = self.words.len() >= FEWEST_SPACED_LETTERS
            && self.longest_run(|index| self.words[index].parts == 1 && self.is_letter(index)) >= FEWEST_SPACED_LETTERS;
        is_spaced.then(|| (Label::Spaced, join_letters(self.original)))
    }

    pub(super) fn unscramble(&self, matcher: &Matcher) -> Option<(Label, String)> {
        if self.words.len() < UNKNOWN_RUN {
            return None;
        }
        let undone = |disguise: Label, undo: Undo, suspect: &dyn Fn(usize) -> bool| {
            self.is_proven(matcher, undo, suspect).then(|| {
                let mut text = String::new();
                undo(self.original, &mut text);
                (disguise, text)
            })
        };
        if self.original.bytes().fold(0, |count, byte| count + usize::from(byte.is_ascii_digit())) >= PROOF {
            let has_digit = |index: usize| self.word(index).bytes().any(|byte| byte.is_ascii_digit());
            if let Some(found) = undone(Label::Leet, unleet, &has_digit) {
                return Some(found);
            }
        }
        // Words of one or two letters are known by chance, whichever way round they are.
        let is_strange = |index: usize| !self.known[index] || self.word(index).len() < SHORTEST_WORD;
        if self.longest_run(is_strange) < UNKNOWN_RUN {
            return None;
        }
        undone(Label::Reversed, reverse, &is_strange).or_else(|| undone(Label::Rot13, rot13, &is_strange))
    }

    /// The whole word that starts at `index`, or nothing inside one.
    fn word(&self, index: usize) -> &str {
        let Word { start, parts, .. } = self.words[index];
        let last = self.words[index..].iter().take(parts as usize).next_back();
        &self.folded[start as usize..last.map_or(start, |last| last.end) as usize]
    }

    fn is_letter(&self, index: usize) -> bool {
        let word = &self.folded.as_bytes()[self.words[index].range()];
        matches!(word, [b'a'..=b'z'] | [0xc0..=0xdf, _])
    }

    fn longest_run(&self, belongs: impl Fn(usize) -> bool) -> usize {
        let step = |(run, longest): (usize, usize), index: usize| {
            let run = if belongs(index) { run + 1 } else { 0 };
            (run, longest.max(run))
        };
        (0..self.words.len()).fold((0, 0), step).1
    }

    fn is_proven(&self, matcher: &Matcher, undo: Undo, suspect: &dyn Fn(usize) -> bool) -> bool {
        let (mut plain, mut proof) = (String::new(), Vec::new());
        for word in (0..self.words.len()).filter(|index| suspect(*index)).map(|index| self.word(index)) {
            // A Han or Hangul word is one character, which reads the same either way.
            if word.len() >= SHORTEST_WORD && word.as_bytes()[0] < 0xe0 && !proof.contains(&word) {
                plain.clear();
                undo(word, &mut plain);
                proof.extend((plain != word && matcher.knows(&plain)).then_some(word));
            }
            if proof.len() >= PROOF {
                return true;
            }
        }
        false
    }
}

fn reverse(text: &str, out: &mut String) {
    out.extend(text.chars().rev());
}

fn rot13(text: &str, out: &mut String) {
    out.extend(text.chars().map(|character| match character {
        'a'..='m' | 'A'..='M' => char::from(character as u8 + 13),
        'n'..='z' | 'N'..='Z' => char::from(character as u8 - 13),
        _ => character,
    }));
}

/// Numbers that stand alone stay numbers.
fn unleet(text: &str, out: &mut String) {
    for word in text.split_inclusive(' ') {
        let has_letter = word.chars().any(char::is_alphabetic);
        out.extend(word.chars().map(|character| match character {
            '0' if has_letter => 'o',
            '1' if has_letter => 'i',
            '3' if has_letter => 'e',
            '4' if has_letter => 'a',
            '5' if has_letter => 's',
            '7' if has_letter => 't',
            _ => character,
        }));
    }
}

/// `r e a d  i t` and `r-e-a-d i-t` become `read it`.
fn join_letters(text: &str) -> String {
    let characters: Vec<char> = text.chars().collect();
    let is_letter = |at: usize| characters.get(at).is_some_and(|character| character.is_alphanumeric());
    let between_lone_letters = |at: usize| {
        let (before, two_before) = (at.wrapping_sub(1), at.wrapping_sub(2));
        !is_letter(at) && is_letter(before) && !is_letter(two_before) && is_letter(at + 1) && !is_letter(at + 2)
    };
    let gaps = || (0..characters.len()).filter(|at| between_lone_letters(*at)).map(|at| characters[at]);
    // When another character parts the letters, the spaces part the words.
    let spaces_part_letters = gaps().filter(|gap| *gap == ' ').count() * 2 > gaps().count();
    let goes = |at: usize| between_lone_letters(at) && (characters[at] == ' ') == spaces_part_letters;
    (0..characters.len()).filter(|at| !goes(*at)).map(|at| characters[at]).collect()
}
