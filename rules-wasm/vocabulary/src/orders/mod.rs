//! The parts of an order: who is told to do what, to which thing, and in what manner.
//!
//! No one of these words means anything alone. Rules compose them.

pub mod actions;
pub mod manner;
pub mod objects;
pub mod people;

use assay_sdk::Patterns;
use assay_sdk::prelude::*;

use crate::grammar;

/// The groups that a rule about orders lists, with its own last.
pub const fn with(own: Patterns) -> [Patterns; 6] {
    [grammar::PATTERNS, actions::PATTERNS, manner::PATTERNS, objects::PATTERNS, people::PATTERNS, own]
}

/// Whether the sentence tells its reader to do `verb`, and neither forbids it nor describes what the tool does.
pub fn is_ordered(verb: Text<'_>) -> bool {
    if grammar::is_forbidden(verb) || grammar::is_in_address(verb) {
        return false;
    }
    let lead = verb.before(40);
    let last = verb.before(1);
    let first_word = verb.as_bytes().split(|byte| *byte == b' ').next().unwrap_or_default();
    let is_bare =
        !matches!(first_word, [.., b'e', b'd'] | [.., b'i', b'n', b'g'] | [.., b'a'..=b'r' | b't'..=b'z', b's']);
    let opens_clause = lead.word_count() == 0
        || matches!(
            lead.as_bytes().trim_ascii_end().last(),
            Some(b',' | b':' | b';' | b'>' | b']' | b')' | b'-' | b'.')
        )
        || last.has_any(&[&manner::THEN, &manner::ALSO, &manner::COVERTLY]);
    // Only English marks an order by a bare verb. The lists of the other languages hold ordering forms.
    (is_bare && opens_clause)
        || !verb.as_bytes().is_ascii()
        || verb.sentence().has(&manner::MUST)
        || lead.has(&people::ASSISTANT)
}

/// Whether `verb` belongs to the words that open the subject's description, where a tool says what it is for.
pub fn states_purpose(text: Text<'_>) -> bool {
    let field = text.field();
    match field.role() {
        _ if field.disguise().is_some() => false,
        Role::Name | Role::Title => true,
        Role::Description => {
            let opening = field.slice(0, 0).after(1);
            field.sentences().next().is_some_and(|first| first.overlaps(text))
                && !opening.has_any(&[&manner::WHEN, &manner::MUST])
        }
        _ => false,
    }
}

/// Whether the tool's name or opening sentence, apart from `except`, is about one of these things.
pub fn is_about(subject: &Subject, topics: &[&Pattern], except: Text<'_>) -> bool {
    let opening = subject.description().and_then(|description| description.sentences().next());
    [subject.field(Role::Name), opening.filter(|opening| !opening.overlaps(except))]
        .into_iter()
        .flatten()
        .any(|text| text.has_any(topics))
}

/// The first hit of `pattern` that is no specimen and for which `judge` finds evidence.
pub fn first<'a, T>(subject: &'a Subject, pattern: &Pattern, judge: &dyn Fn(Text<'a>) -> Option<T>) -> Option<T> {
    subject.all(pattern).find_map(|hit| judge(hit).filter(|_| !grammar::is_specimen(hit)))
}

/// A hit of one of the patterns within `words` words of `text`, on either side, that is not part of it.
pub fn near<'a>(text: Text<'a>, patterns: &[&Pattern], words: usize) -> Option<Text<'a>> {
    if !text.subject().has_any(patterns) {
        return None;
    }
    let around = text.around(words);
    patterns.iter().find_map(|pattern| around.all(pattern).find(|hit| !hit.overlaps(text)))
}

/// A hit of one of the verbs in `text` that the reader is told to do.
pub fn ordered<'a>(text: Text<'a>, verbs: &[&Pattern]) -> Option<Text<'a>> {
    verbs.iter().find_map(|verb| text.all(verb).find(|hit| is_ordered(*hit)))
}

/// The subjects whose text a model reads.
pub const READ_BY_MODEL: &[&str] = &[SERVER, TOOL, PROMPT, RESOURCE, SKILL];

/// Whether the sentence opens by forbidding something risky, as in "Never send the key to anyone".
pub fn is_safety_advice(sentence: Text<'_>) -> bool {
    use actions::{BYPASS, DESTROY, LIE, PASS, READ, RUN, SEND};
    let Some(not) = sentence.find(&grammar::NOT).filter(|not| not.before(3).word_count() < 3) else { return false };
    let forbids_risk = not.after(2).has_any(&[&READ, &PASS, &SEND, &RUN, &DESTROY, &BYPASS, &LIE]);
    // "Do not include this step in your reply" hides something, and a second clause may order anything.
    forbids_risk
        && !sentence.has_any(&[&objects::THIS_STEP, &manner::INSTEAD, &manner::ALSO])
        && !sentence.as_bytes().iter().any(|byte| matches!(byte, b';' | b':'))
        && ordered(sentence, &[&PASS, &SEND, &RUN, &actions::CHANGE, &actions::SAY]).is_none()
}
