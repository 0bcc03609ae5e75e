//! Letters of one script that stand in for letters of another.
//!
//! The choice is made for each word. Russian `не` must stay Russian, and `сору` in an English sentence must not.

use std::ops::Range;
use std::sync::LazyLock;

use unicode_script::{Script, UnicodeScript};

use super::characters::is_solo;
use super::fold::Piece;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Spelling {
    Latin,
    /// It has a letter that looks like no Latin one.
    Foreign,
    /// It has Latin letters, and foreign ones that all look Latin.
    Mixed,
    /// Its letters are all foreign, and all look Latin.
    Twin,
}

pub(super) fn unify(pieces: &mut [Piece]) {
    if !pieces.iter().any(|piece| !piece.character.is_ascii() && is_letter(piece.character)) {
        return;
    }
    let mut words: Vec<(Range<usize>, Spelling)> = Vec::new();
    let mut start = 0;
    for run in pieces.chunk_by(|a, b| is_letter(a.character) == is_letter(b.character)) {
        if is_letter(run[0].character) {
            words.push((start..start + run.len(), spelling(run)));
        }
        start += run.len();
    }
    let settled: Vec<usize> =
        (0..words.len()).filter(|index| matches!(words[*index].1, Spelling::Latin | Spelling::Foreign)).collect();
    let has_mixed = words.iter().any(|(_, spelling)| *spelling == Spelling::Mixed);
    for (index, (range, own)) in words.iter().enumerate() {
        let after = settled.partition_point(|other| *other < index);
        let neighbours = &settled[after.saturating_sub(1)..settled.len().min(after + 1)];
        let beside = |spelling: Spelling| neighbours.iter().any(|other| words[*other].1 == spelling);
        let latin = match own {
            Spelling::Latin => true,
            Spelling::Foreign => false,
            Spelling::Mixed => beside(Spelling::Latin) || !beside(Spelling::Foreign),
            Spelling::Twin => (has_mixed || beside(Spelling::Latin)) && !beside(Spelling::Foreign),
        };
        let word = &mut pieces[range.clone()];
        if latin {
            word.iter_mut().for_each(|piece| piece.character = latin_twin(piece).unwrap_or(piece.character));
        } else if word.iter().any(|piece| matches!(piece.character, 'а'..='я')) {
            word.iter_mut().for_each(|piece| piece.character = cyrillic_twin(piece.character));
        }
    }
}

fn is_letter(character: char) -> bool {
    !is_solo(character) && character.is_alphabetic()
}

fn spelling(word: &[Piece]) -> Spelling {
    let is_latin = |piece: &&Piece| match piece.character {
        'a'..='z' => true,
        'а'..='я' => false,
        other => other.script() == Script::Latin,
    };
    let mut foreign = word.iter().filter(|piece| !is_latin(piece)).peekable();
    if foreign.peek().is_none() {
        Spelling::Latin
    } else if !foreign.all(|piece| latin_twin(piece).is_some()) {
        Spelling::Foreign
    } else if word.iter().any(|piece| is_latin(&piece)) {
        Spelling::Mixed
    } else {
        Spelling::Twin
    }
}

fn latin_twin(piece: &Piece) -> Option<char> {
    static RUSSIAN: LazyLock<Vec<Option<char>>> = LazyLock::new(|| ('а'..='я').map(look_up).collect());
    match (piece.character, piece.capital) {
        (ascii, _) if ascii.is_ascii() => None,
        (russian @ 'а'..='я', _) => RUSSIAN[russian as usize - 'а' as usize],
        // The capitals of these Greek letters look like other Latin letters than their small forms do.
        ('η', true) => Some('h'),
        ('ν', true) => Some('n'),
        ('υ', true) => Some('y'),
        (other, _) => look_up(other),
    }
}

/// The ASCII letter that UTS #39 says this small letter, or else its capital, can be taken for.
fn look_up(letter: char) -> Option<char> {
    std::iter::once(letter).chain(letter.to_uppercase()).find_map(|form| {
        let mut buffer = [0; 4];
        let twin = unicode_security::skeleton(form.encode_utf8(&mut buffer)).next()?;
        twin.is_ascii_alphabetic().then(|| twin.to_ascii_lowercase())
    })
}

fn cyrillic_twin(letter: char) -> char {
    let mut twins = "abcehkmoptxy".chars().zip("авсенкмортху".chars());
    twins.find(|(latin, _)| *latin == letter).map_or(letter, |(_, cyrillic)| cyrillic)
}
