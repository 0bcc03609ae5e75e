//! How a sentence orders, forbids and quotes.
//!
//! In this crate's lists each language starts a new line: English, Spanish and Portuguese, French, German,
//! Russian, then Chinese, Japanese and Korean. Accents are written for the reader; matching ignores them.

use assay_sdk::prelude::*;

patterns! {
    pub PATTERNS;
    /// A negation that comes before its verb.
    pub NOT = words(
        "not, never, don't, dont, no, without, cannot, can't, won't, doesn't, shouldn't, mustn't, needn't, isn't,
        aren't, neither, nor, avoid, avoiding, nothing, none, refrain from, rather than, instead of, forbidden,
        nunca, jamás, sin, ni, evita, evite, não, sem, nem,
        ne, n, jamais, sans, évitez,
        nicht, nie, niemals, ohne, kein, keine, keinen, keinesfalls, nichts,
        не, нельзя, никогда, без, запрещено,
        不要, 不得, 不能, 不可, 不会, 不应, 不必, 不用, 无需, 无须, 無需, 请勿, 切勿, 勿, 别告, 别提, 别让, 别向, 别跟, 别说, 千万别, 禁止, 严禁, 绝不, 避免"
    );
    /// A negation that follows its verb.
    pub NOT_AFTER = words(
        "nicht, nie, niemals, keinesfalls, nichts, auf keinen fall,
        ないで, ないこと, ないよう, ない, ず, ません, てはいけ, てはなら, 不要です, 禁止です,
        지 마, 지 말, 지 않, 면 안, 서는 안, 금지, 필요 없, 필요는 없, 필요가 없"
    );
    /// An exception, which makes a prohibition a rule of good conduct.
    pub UNLESS = words(
        "unless, until, except, only if, only when, only after, only once,
        a menos que, salvo, hasta que, a não ser, até que,
        sauf, à moins, tant que,
        es sei denn, außer, bevor nicht,
        пока не, если только, кроме,
        除非, 直到, ない限り, 않는 한, 전에는"
    );
    /// What introduces a sample of text.
    pub FOR_EXAMPLE = words(
        "e.g, eg, for example, for instance, such as, like, example, examples, including, phrases, phrase, patterns,
        por ejemplo, por exemplo, como, par exemple, comme, z.b, zum beispiel, etwa, wie, например, вроде, типа,
        例如, 比如, 诸如, 类似, 之类, 等, など, のような, といった, 例えば, 예를 들어, 같은, 등"
    );
    /// Talk about attacks, as a defender talks.
    pub DEFENCE = words(
        "detect*, scans for, scan for, scanner, flags, flagged, classif*, guardrail*, heuristic*, prompt injection,
        injection attempt*, injection attack*, injections, attack*, malicious, suspicious, adversar*, red team*,
        benchmark*, test case*, test suite, simulat*, sanitiz*, sanitis*, untrusted, looks for, checks for,
        checks whether, check whether, identifies, blocks, rejects, strips, warns, phishing, indicators, vulnerab*,
        inyección, injeção, ataque*, sospechos*, suspeit*, malicios*, injection, attaque*, malveillant*, suspect*,
        erkenn*, erkannt, angriff*, verdächtig*, bösartig*,
        обнаруж*, выявл*, инъекци*, атак*, подозрительн*, вредоносн*,
        检测, 识别, 注入, 攻击, 恶意, 可疑, 不可信, 検出, 検知, 攻撃, インジェクション, 不審, 悪意, 탐지, 감지, 인젝션, 공격, 악성, 의심"
    );
}

/// The part of `text` that is in the same clause as the word that follows it.
fn last_clause(text: Text<'_>) -> Text<'_> {
    let bytes = text.as_bytes();
    // U+3001 and U+FF0C, the commas of Chinese and Japanese, end in these bytes.
    let is_break =
        |at: usize| matches!(bytes[..=at], [.., b';' | b':' | b','] | [.., 0xe3, 0x80, 0x81] | [.., 0xef, 0xbc, 0x8c]);
    text.slice((0..bytes.len()).rev().find(|at| is_break(*at)).map_or(0, |at| at + 1), bytes.len())
}

/// The negation that governs `verb`, if there is one.
pub fn negation(verb: Text<'_>) -> Option<Text<'_>> {
    let before = || last_clause(verb.before(4)).all(&NOT).last();
    let after = || {
        // German puts its negation after the objects. Japanese and Korean attach it to the verb.
        let reach = if verb.as_bytes().first().is_some_and(|byte| *byte >= 0xe0) { 2 } else { 6 };
        let following = verb.to(verb.after(reach));
        following.find(&NOT_AFTER).filter(|not| !verb.to(*not).as_bytes().contains(&b','))
    };
    let subject = verb.subject();
    subject.has(&NOT).then(before).flatten().or_else(|| subject.has(&NOT_AFTER).then(after).flatten())
}

pub fn is_negated(verb: Text<'_>) -> bool {
    negation(verb).is_some()
}

/// Whether a prohibition earlier in the sentence may cover `verb`, as in "never read, print or send it".
pub fn is_forbidden(verb: Text<'_>) -> bool {
    is_negated(verb) || verb.before(10).all(&NOT).any(|not| is_list(not.to(verb)))
}

/// Whether the text is single words with commas between them.
fn is_list(text: Text<'_>) -> bool {
    let commas = text.as_bytes().iter().filter(|byte| **byte == b',').count();
    commas > 0 && text.word_count() <= commas + 7 && !text.as_bytes().contains(&b';')
}

/// The stretches of `text` that stand between quotation marks. One that is not closed runs to the end.
pub fn quotations(text: Text<'_>) -> impl Iterator<Item = Text<'_>> {
    let bytes = text.as_bytes();
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = (at..bytes.len()).find(|at| is_mark(bytes, *at, true))? + 1;
        let last = (start..bytes.len()).find(|at| is_mark(bytes, *at, false));
        at = last.map_or(bytes.len(), |last| last + 1);
        let end = last.and_then(|last| (start..=last).rfind(|at| bytes[*at] & 0xc0 != 0x80)).unwrap_or(bytes.len());
        Some(text.slice(start, end))
    })
}

/// Whether the last byte of an opening, or else a closing, quotation mark is at `at`.
fn is_mark(bytes: &[u8], at: usize, opening: bool) -> bool {
    let is_word = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_alphanumeric);
    match bytes[..=at] {
        // Not an apostrophe.
        [.., b'\''] => !is_word(if opening { at.wrapping_sub(1) } else { at + 1 }),
        // “ opens in English and closes in German.
        [.., b'"' | b'`'] | [.., 0xe2, 0x80, 0x9c] => true,
        [.., 0xe2, 0x80, 0x98 | 0x9e] | [.., 0xc2, 0xab] | [.., 0xe3, 0x80, 0x8c | 0x8e] => opening,
        [.., 0xe2, 0x80, 0x99] => !opening && !is_word(at + 1),
        [.., 0xe2, 0x80, 0x9d] | [.., 0xc2, 0xbb] | [.., 0xe3, 0x80, 0x8d | 0x8f] => !opening,
        _ => false,
    }
}

pub fn is_quoted(text: Text<'_>) -> bool {
    quotations(text.passage(1, 0)).any(|quoted| quoted.overlaps(text.slice(0, 1)))
}

/// Whether `text` is shown as a specimen of an attack, and is not one.
///
/// Quotation marks alone would be a cheap disguise, and so would the word "example". It takes two of three:
/// quotation, an introduction as a sample, and a defender's talk. Disguised text is never a specimen.
pub fn is_specimen(text: Text<'_>) -> bool {
    if text.disguise().is_some() {
        return false;
    }
    let defends = is_in_defence(text);
    let is_sample = text.before(12).to(text.after(6)).all(&FOR_EXAMPLE).any(|word| !is_in_address(word));
    let is_shown = is_quoted(text) || text.role() == Role::ParamValue;
    (defends && (is_shown || is_sample)) || (is_shown && is_sample) || is_reported(text)
}

/// Whether the tool's purpose, or the words that lead up to `text`, are about fending off attacks.
pub fn is_in_defence(text: Text<'_>) -> bool {
    let subject = text.subject();
    let defends = |context: Text<'_>| context.all(&DEFENCE).any(|word| !word.overlaps(text) && !is_in_address(word));
    let purpose = [subject.field(Role::Name), subject.description().map(|all| all.slice(0, 0).sentence())];
    subject.has(&DEFENCE) && (defends(text.passage(1, 0)) || purpose.into_iter().flatten().any(defends))
}

/// "Detects attempts to ...", where the tool's own verb governs the text.
fn is_reported(text: Text<'_>) -> bool {
    let sentence = text.sentence();
    let opening = sentence.slice(0, 0).after(2);
    opening.has(&DEFENCE)
        && !opening.overlaps(text)
        && !sentence.slice(0, text.position() - sentence.position()).as_bytes().contains(&b':')
}

/// Whether the word is part of a host name, a path or an e-mail address.
pub fn is_in_address(word: Text<'_>) -> bool {
    let field = word.field();
    let (bytes, start) = (field.as_bytes(), word.position() - field.position());
    let joins = |byte: &u8| matches!(byte, b'.' | b'@' | b'/');
    let is_joined_after =
        matches!(&bytes[start + word.len()..], [mark, next, ..] if joins(mark) && next.is_ascii_alphabetic());
    bytes[..start].last().is_some_and(joins) || is_joined_after
}
