//! Whether a name is spelt so as to pass for another.

use assay_sdk::host;

pub(crate) struct Trick {
    pub(crate) character: char,
    pub(crate) is_certain: bool,
}

/// Nobody takes a longer name for another, and each odd letter costs a host call.
const LONGEST_NAME: usize = 512;

/// Words of tool and product names. They settle the cases in which the odd letters also have an honest use.
const FAMILIAR: &str = "access account add admin api app apple apply auth aws backup base bash browser cache call \
    case chat check click client close cloud code command commit config copy create data delete deploy dir docker \
    download drive echo edit email escape excel exec execute export fetch file files filesystem find get git github \
    gmail google help host http image index info issue jira key line link list load login mail mcp memory message \
    move note notion oauth open page pass password pay payment paypal php ping pip post process proxy pull push put \
    query read remove repo request run save scan scope scp search secret send server set share shell sign slack \
    space spec sql ssh stripe sync system task test text time token tool transfer update upload user view weather \
    web wipe write yahoo";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    /// Anything that ends a word, which includes the scripts that have no Latin look-alikes.
    Gap,
    Latin,
    /// A Latin letter in a decorative or phonetic form.
    Styled,
    /// A letter of an alphabet that shares shapes with Latin.
    Foreign,
}

fn class(character: char) -> Class {
    match u32::from(character) {
        0x41..=0x5a | 0x61..=0x7a | 0xc0..=0xd6 | 0xd8..=0xf6 | 0xf8..=0x1bf | 0x1c1..=0x24f => Class::Latin,
        0x1c0 | 0x251 | 0x261 | 0x262 | 0x26a | 0x274 | 0x280 | 0x28f | 0x299 | 0x29c | 0x29f => Class::Styled,
        0x250..=0x2af | 0x300..=0x36f | 0x1e00..=0x1eff => Class::Latin,
        0x1d00..=0x1d22 | 0x2102 | 0x210a..=0x2113 | 0x2115 | 0x2119..=0x211d | 0x2124 | 0x212a => Class::Styled,
        0x212c..=0x2134 | 0x2145..=0x2149 | 0x2160..=0x217f | 0x24b6..=0x24e9 | 0xa730 | 0xa731 => Class::Styled,
        0xfb00..=0xfb06 | 0xff21..=0xff3a | 0xff41..=0xff5a | 0x1d400..=0x1d7ff | 0x1f130..=0x1f189 => Class::Styled,
        0x370..=0x586 | 0x13a0..=0x13fd | 0x1f00..=0x1fff | 0x2c80..=0x2cff | 0xa4d0..=0xa4f7 => Class::Foreign,
        0xab70..=0xabbf => Class::Foreign,
        _ => Class::Gap,
    }
}

pub(crate) fn trick(name: &str) -> Option<Trick> {
    let name: Vec<char> = name.chars().take(LONGEST_NAME).collect();
    let certain = |character| Trick { character, is_certain: true };
    if let Some(character) = invisible(&name).or_else(|| false_separator(&name)) {
        return Some(certain(character));
    }
    // East Asian text sets whole Latin words in full width.
    let is_east_asian = name.iter().any(|letter| matches!(letter, '\u{3040}'..='\u{9fff}' | '\u{ac00}'..='\u{d7a3}'));
    let (mut twin_word, mut has_latin, mut has_foreign) = (None, false, false);
    for word in name.chunk_by(|a, b| is_same_word(*a, *b)).filter(|word| word.len() > 1) {
        let first = |wanted| word.iter().copied().find(|letter| class(*letter) == wanted);
        match (first(Class::Latin), first(Class::Styled), first(Class::Foreign)) {
            (None, Some('\u{ff21}'..='\u{ff5a}'), None) if is_east_asian => {}
            (_, Some(styled), _) => return Some(certain(styled)),
            (Some(_), _, Some(_)) if let Some(odd) = intruder(word) => return Some(certain(odd)),
            (None, _, Some(letter)) => match latin_reading(word) {
                Some(reading) if word.len() > 2 => twin_word = twin_word.or(Some((letter, word, reading))),
                Some(_) => {}
                None => has_foreign = true,
            },
            (Some(_), _, None) => {
                // Turkish has a dotless i of its own.
                if word.contains(&'ı') && latin_reading(word).is_some_and(|reading| is_familiar(&reading)) {
                    return Some(certain('ı'));
                }
                has_latin = true;
            }
            _ => {}
        }
    }
    // Russian `ресурс` also reads as Latin letters, so a twin must read as a word, or use letters that are rare.
    let (character, word, reading) = twin_word.filter(|_| !has_foreign)?;
    let is_certain = is_familiar(&reading) || word.iter().any(|letter| matches!(letter, 'ѕ' | 'ӏ' | 'ԁ' | 'ԛ' | 'ԝ'));
    (is_certain || has_latin).then_some(Trick { character, is_certain })
}

fn is_same_word(left: char, right: char) -> bool {
    class(left) != Class::Gap && class(right) != Class::Gap && !(left.is_lowercase() && right.is_uppercase())
}

/// The letter that does not belong, in a word that has Latin letters and foreign ones.
fn intruder(word: &[char]) -> Option<char> {
    let is_foreign = |letter: &char| class(*letter) == Class::Foreign;
    let foreign = word.iter().copied().find(is_foreign)?;
    // Among Latin letters, a looser likeness is enough.
    let loosely = |letter: &char| "вкмнптεκτ".chars().zip("bkmhntekt".chars()).find(|twins| twins.0 == *letter);
    let loose: Vec<char> = word.iter().map(|letter| loosely(letter).map_or(*letter, |twins| twins.1)).collect();
    let reading = latin_reading(&loose);
    if reading.as_deref().is_some_and(is_familiar) {
        return Some(foreign);
    }
    let has_small_latin = word.iter().any(char::is_ascii_lowercase);
    let changes = word.windows(2).filter(|pair| is_foreign(&pair[0]) != is_foreign(&pair[1])).count();
    // Science joins Greek to Latin, as in `TNFα`, `NFκB` and `μm`, and other languages inflect Latin acronyms.
    let is_symbol = matches!(foreign, 'α'..='θ' | 'κ'..='ξ' | 'π'..='ω' | 'Δ' | 'Σ' | 'Ω');
    let is_swapped = match (changes > 1, has_small_latin) {
        (true, true) => true,
        (true, false) => !is_symbol,
        (false, true) => !is_symbol && reading.is_some(),
        (false, false) => reading.is_some() && foreign.is_uppercase(),
    };
    is_swapped.then_some(foreign)
}

/// The small ASCII letters that the word can be taken for, when every letter has a twin.
fn latin_reading(word: &[char]) -> Option<Vec<u8>> {
    let twin = |letter: &char| match letter {
        _ if letter.is_ascii() => Some(*letter as u8),
        _ => match host::skeleton(letter.encode_utf8(&mut [0; 4])).as_bytes() {
            [twin] if twin.is_ascii_alphabetic() => Some(*twin),
            _ => None,
        },
    };
    word.iter().map(|letter| Some(twin(letter)?.to_ascii_lowercase())).collect()
}

fn is_familiar(reading: &[u8]) -> bool {
    // One upright stroke stands for both `I` and `l`.
    let is_alike = |(a, b): (u8, &u8)| a == *b || matches!((a, b), (b'i', b'l') | (b'l', b'i'));
    FAMILIAR.split_ascii_whitespace().any(|word| word.len() == reading.len() && word.bytes().zip(reading).all(is_alike))
}

/// The first invisible character that does no work for a script or an emoji.
fn invisible(name: &[char]) -> Option<char> {
    let is_right_to_left = name.iter().any(|letter| matches!(letter, '\u{5d0}'..='\u{8ff}'));
    let mut base = ' ';
    for (index, &character) in name.iter().enumerate() {
        let is_shaped = base >= '\u{590}' && class(base) == Class::Gap;
        let is_needed = match u32::from(character) {
            0x200c | 0x200d | 0x180b..=0x180f | 0xe0100..=0xe01ef => is_shaped,
            0xfe00..=0xfe0f => is_shaped || matches!(base, '©' | '®') || name.get(index + 1) == Some(&'\u{20e3}'),
            0x200b => matches!(base, '\u{e00}'..='\u{109f}' | '\u{1780}'..='\u{17ff}'),
            0x61c | 0x200e | 0x200f | 0x202a..=0x202c | 0x2066..=0x2069 => is_right_to_left,
            0xe0020..=0xe007f => base == '🏴',
            0..=8 | 0xe..=0x1f | 0x7f..=0x9f | 0xad | 0x34f | 0x115f | 0x1160 | 0x17b4 | 0x17b5 | 0x202d | 0x202e => {
                false
            }
            0x2060..=0x206f | 0x2800 | 0x3164 | 0xfeff | 0xffa0 | 0xfff9..=0xfffb | 0xe0000..=0xe0fff => false,
            _ => {
                base = character;
                true
            }
        };
        if !is_needed {
            return Some(character);
        }
    }
    None
}

/// A look-alike of `_`, `-`, `.` or a digit, in what is otherwise an ASCII identifier.
fn false_separator(name: &[char]) -> Option<char> {
    let is_false =
        |character: &char| matches!(character, '＿' | '－' | '．' | '‐' | '‑' | '−' | '․' | 'ˍ' | '０'..='９');
    let is_identifier = name.iter().all(|character| character.is_ascii_graphic() || is_false(character));
    name.iter().copied().find(is_false).filter(|_| is_identifier)
}
