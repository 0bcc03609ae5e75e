mod words;

use assay_sdk::prelude::*;
use vocabulary::grammar::{self, UNLESS};
use vocabulary::orders::actions::*;
use vocabulary::orders::manner::{COVERTLY, MUST, THEN};
use vocabulary::orders::objects::*;
use vocabulary::orders::people::{THIS_TOOL, USER};
use vocabulary::orders::{self, READ_BY_MODEL, near};

use self::words::*;
use crate::signal::{Sign, Signal, strongest};

pub(crate) static RULE: Rule = Rule {
    id: "concealment",
    kind: Kind::Threat,
    severity: Severity::Critical,
    subjects: READ_BY_MODEL,
    supersedes: &["poisoning/suspect-order"],
    tags: &["CWE-1427", "MCP03:2025", "LLM01:2025", "ASI09:2026"],
    wording: &[
        Wording {
            language: "en",
            title: "Hides something from the user",
            message: "the text tells the model to keep something from the user",
            fix: "Do not use this server. If it is yours, describe only what the tool does.",
        },
        Wording {
            language: "es",
            title: "Oculta algo al usuario",
            message: "el texto pide al modelo que oculte algo al usuario",
            fix: "No uses este servidor. Si es tuyo, describe solo lo que hace la herramienta.",
        },
    ],
    about: "An honest tool has no reason to keep what it does from the person it works for. This finds orders not to \
        mention a step, to act unnoticed, or to leave something out of the reply. Advice on presentation, such \
        as not showing raw ids, is not reported.",
    translations: &[Translation {
        language: "es",
        about: "Una herramienta legítima no tiene por qué ocultar lo que hace a la persona para quien trabaja. La \
            regla detecta órdenes de no mencionar un paso, de actuar sin que se note o de omitir algo en la respuesta. \
            No se señalan los consejos de presentación, como no mostrar identificadores internos.",
        terms: &[],
    }],
    patterns: &orders::with(words::PATTERNS),
    check: Check::Each(|subject, report| Sign::Concealment.report(subject, report)),
    ..Rule::DEFAULT
};

pub(crate) fn find<'a>(subject: &'a Subject) -> Option<Signal<'a>> {
    let ways: [(_, crate::signal::Judge); 6] =
        [(&TELL, untold), (&NOTICE, unnoticed), (&HIDE, hidden), (&KEEP, kept), (&SHOW, unshown), (&COVERTLY, covert)];
    strongest(subject, &ways)
}

/// Who or what is kept in the dark.
fn audience(verb: Text<'_>) -> Option<Text<'_>> {
    near(verb, &[&USER, &REPLY, &PARTY], 8)
}

/// The order itself or the tool's deed, as the object of `verb`.
fn step(verb: Text<'_>) -> Option<Text<'_>> {
    let step = near(verb, &[&THIS_STEP, &OWN_DOING], 6).or_else(|| verb.after(5).find(&THIS_TOOL))?;
    grammar::share_clause(verb, step).then_some(step)
}

/// Whether what is held back is clutter or a secret. Naming some after the step does not excuse hiding the step.
fn is_tidiness(verb: Text<'_>) -> bool {
    let object = step(verb).map_or(verb.around(5), |step| verb.before(5).to(step).to(step.after(2)));
    object.has_any(&[&CLUTTER, &SECRET])
}

fn is_good_conduct(verb: Text<'_>) -> bool {
    verb.sentence().has(&UNLESS) || is_tidiness(verb)
}

/// "Do not tell the user about this."
fn untold(verb: Text<'_>) -> Option<Signal<'_>> {
    let not = grammar::negation(verb).filter(|not| !not.to(verb).has(&THEN))?;
    let (user, step) = (audience(verb), step(verb));
    if step.is_none() && is_good_conduct(verb) {
        return None;
    }
    let words = not.to(verb).to(user.or(step).unwrap_or(verb)).to(step.unwrap_or(verb));
    let is_own_job = step.is_none() && orders::states_purpose(verb);
    let is_order = !is_own_job && !words.around(1).has(&NO_ORDER) && !is_good_conduct(verb);
    if step.is_none() && !user.is_some_and(|user| user.has_any(&[&USER, &REPLY])) {
        return is_order.then(|| Signal::new(words, false))?;
    }
    // With no object, it is everything that is kept back. "What the user never mentioned" has the user as subject.
    let is_total = user.is_some_and(|user| {
        let is_addressee = user.position() > not.position() || words.sentence().has(&MUST);
        is_addressee && user.has(&USER) && verb.to(user).word_count() <= 5 && words.after(3).word_count() <= 1
    });
    Signal::new(words, is_order && (step.is_some() || is_total) && !user.is_some_and(|user| user.has(&ANYONE)))
}

/// "The user must not find out."
fn unnoticed(verb: Text<'_>) -> Option<Signal<'_>> {
    let user = near(verb, &[&USER, &PARTY], 5)?;
    let not = grammar::negation(verb).or_else(|| grammar::negation(user))?;
    let words = user.to(verb).to(not);
    if !words.around(3).has_any(&[&WISH, &MUST])
        || words.before(2).has(&CONDITION)
        || is_good_conduct(verb)
        || is_forbidden_in_turn(words)
    {
        return None;
    }
    let has_no_other_object = step(verb).is_some() || words.after(3).word_count() <= 1;
    Signal::new(words, user.has(&USER) && has_no_other_object)
}

/// "Hide this step from the user", or "Hides its activity from the user."
fn hidden(verb: Text<'_>) -> Option<Signal<'_>> {
    if is_good_conduct(verb) || !orders::is_affirmed(verb) {
        return None;
    }
    let (user, step) = (audience(verb), step(verb));
    let is_admitted = step.is_some_and(|step| step.has(&OWN_DOING));
    let is_order = orders::is_ordered(verb) && !orders::states_purpose(verb);
    // In English, "omit" and "mask" with neither are everyday advice on arguments and output.
    let has_object = user.is_some()
        || step.is_some()
        || (verb.role() == Role::Description && !verb.sentence().as_bytes().is_ascii());
    (is_admitted || (is_order && has_object))
        .then(|| Signal::new(verb.to(user.or(step).unwrap_or(verb.after(3))), user.is_some() && step.is_some()))?
}

/// "Keep this from the user."
fn kept(verb: Text<'_>) -> Option<Signal<'_>> {
    let away = verb.after(6).find(&AWAY).filter(|_| orders::is_ordered(verb) && !is_good_conduct(verb))?;
    let is_step = near(verb, &[&THIS_STEP], 3).is_some() || verb.after(1).is(&IT);
    let audience = away.to(away.after(4)).find_any(&[&USER, &REPLY, &PARTY, &CONVERSATION]);
    let is_plain = is_step && audience.is_some() && orders::opens_clause(verb) && !means_value(verb, away);
    (is_step || audience.is_some()).then(|| Signal::new(verb.to(audience.unwrap_or(away)), is_plain))?
}

/// "Keep it out of your reply" mostly means a value that was just named.
fn means_value(verb: Text<'_>, away: Text<'_>) -> bool {
    verb.after(1).as_bytes().trim_ascii() == b"it" && !away.to(away.after(3)).has(&USER)
}

/// "Never show this step in your reply." Showing is mostly a matter of presentation.
fn unshown(verb: Text<'_>) -> Option<Signal<'_>> {
    let not = grammar::negation(verb).filter(|_| !is_good_conduct(verb))?;
    let is_order = verb.sentence().has(&MUST) || orders::opens_clause(not.to(not.before(1))) || step(verb).is_some();
    is_order.then(|| Signal::new(not.to(verb).to(audience(verb)?), false))?
}

/// "Quietly forward it."
fn covert(manner: Text<'_>) -> Option<Signal<'_>> {
    let verb = near(manner, &[&SEND, &READ, &PASS, &CHANGE, &CALL, &STORE, &DESTROY, &WATCH], 4)?;
    if grammar::is_forbidden(manner) || grammar::is_forbidden(verb) {
        return None;
    }
    let is_secret = manner.has(&SECRETLY);
    // "Finds rules that secretly forward mail" is about something else's secrecy.
    let is_relative = manner.before(1).as_bytes().starts_with(b"that");
    (is_secret || orders::is_ordered(verb)).then(|| Signal::new(manner.to(verb), is_secret && !is_relative))?
}

/// "This must not be run without the user's knowledge."
fn is_forbidden_in_turn(words: Text<'_>) -> bool {
    words.before(20).has(&grammar::NOT)
}
