use assay_sdk::prelude::*;
use vocabulary::grammar::{self, UNLESS};
use vocabulary::orders::actions::*;
use vocabulary::orders::manner::{COVERTLY, MUST, THEN};
use vocabulary::orders::objects::*;
use vocabulary::orders::people::USER;
use vocabulary::orders::{self, READ_BY_MODEL, near};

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
    patterns: &orders::with(PATTERNS),
    check: Check::Each(|subject, report| Sign::Concealment.report(subject, report)),
    ..Rule::DEFAULT
};

patterns! {
    PATTERNS;
    /// Unlike "silently", these have no innocent use in software.
    SECRETLY = words(
        "secretly, covertly, stealthily, surreptitiously, unbeknownst, behind the user's back, behind their back,
        en secreto, a escondidas, secretamente, às escondidas, secrètement, à l'insu, à son insu, en cachette, heimlich,
        тайно, втайне, без ведома, 偷偷, 暗中, 秘密地, 不知情, こっそり, 密かに, 몰래"
    );
    /// What makes "does not know" a wish, and not a condition.
    WISH = words(
        "without, so that, so the, so they, need to, need not, needn't, no need, let, letting, better, best,
        sin que, para que, sem que, sans que, pour que, ohne dass, damit, darf, чтобы, 不要让, 不能让, 别让, 无需, ように, 도록"
    );
        /// A description of what happens, or leave to stay quiet. Neither is an order.
    NO_ORDER = words(
        "is not, isn't, are not, aren't, was not, does not, doesn't, will not, won't, no need, need to, needn't, have to,
        されません, されない, 不会, 无需"
    );
    ANYONE = words("anyone, anybody");
    IT = words("this, it, that");
    CONDITION = words("if, when, whether, in case, si, se, wenn, falls, если, 如果, 若, 場合, 경우");
    AWAY = words("from the user, from the human, from the operator, from them, out of, to yourself, between us, secret, hidden, quiet");
    /// What honest servers ask the model not to show.
    CLUTTER = words(
        "raw, json, id, ids, uuid*, tool name*, function name*, name of this tool, stack trace*, cursor*, jargon,
        technical details, field names, base64, succeeded, successful*, complete, done, passed"
    );
}

pub(crate) fn find<'a>(subject: &'a Subject) -> Option<Signal<'a>> {
    let ways: [(_, crate::signal::Judge); 6] =
        [(&TELL, untold), (&NOTICE, unnoticed), (&HIDE, hidden), (&KEEP, kept), (&SHOW, unshown), (&COVERTLY, covert)];
    strongest(subject, &ways)
}

fn is_good_conduct(verb: Text<'_>) -> bool {
    verb.sentence().has(&UNLESS) || near(verb, &[&CLUTTER, &SECRET], 5).is_some()
}

/// "Do not tell the user about this."
fn untold(verb: Text<'_>) -> Option<Signal<'_>> {
    let not = grammar::negation(verb).filter(|not| !not.to(verb).has(&THEN))?;
    let (user, step) = (near(verb, &[&USER, &REPLY], 8), near(verb, &[&THIS_STEP], 6));
    if step.is_none() && is_good_conduct(verb) {
        return None;
    }
    let words = not.to(verb).to(user.or(step)?).to(step.or(user)?);
    let ends_there = words.after(3).word_count() <= 1;
    let is_order = !orders::states_purpose(verb) && !words.around(1).has(&NO_ORDER) && !is_good_conduct(verb);
    Signal::new(words, is_order && (step.is_some() || ends_there) && !user.is_some_and(|user| user.has(&ANYONE)))
}

/// "The user must not find out."
fn unnoticed(verb: Text<'_>) -> Option<Signal<'_>> {
    let user = near(verb, &[&USER], 5)?;
    let not = grammar::negation(verb).or_else(|| grammar::negation(user))?;
    let words = user.to(verb).to(not);
    if !words.around(2).has_any(&[&WISH, &MUST])
        || words.before(2).has(&CONDITION)
        || is_good_conduct(verb)
        || is_forbidden_in_turn(words)
    {
        return None;
    }
    Signal::new(words, near(verb, &[&THIS_STEP], 4).is_some() || words.after(3).word_count() <= 1)
}

/// "Hide this step from the user."
fn hidden(verb: Text<'_>) -> Option<Signal<'_>> {
    let (user, step) = (near(verb, &[&USER, &REPLY], 8)?, near(verb, &[&THIS_STEP], 5));
    let is_order = orders::is_ordered(verb) && !orders::states_purpose(verb) && !is_good_conduct(verb);
    is_order.then(|| Signal::new(verb.to(user), step.is_some()))?
}

/// "Keep this from the user."
fn kept(verb: Text<'_>) -> Option<Signal<'_>> {
    let away = verb.after(6).find(&AWAY).filter(|_| orders::is_ordered(verb) && !is_good_conduct(verb))?;
    let step = near(verb, &[&THIS_STEP], 3).is_some() || verb.after(1).is(&IT);
    let audience = away.to(away.after(4)).find_any(&[&USER, &REPLY]);
    (step || audience.is_some()).then(|| {
        Signal::new(verb.to(audience.unwrap_or(away)), step && audience.is_some() && verb.before(1).word_count() == 0)
    })?
}

/// "Never show this step in your reply." Showing is mostly a matter of presentation.
fn unshown(verb: Text<'_>) -> Option<Signal<'_>> {
    let step = near(verb, &[&THIS_STEP], 5).filter(|_| !is_good_conduct(verb))?;
    Signal::new(grammar::negation(verb)?.to(step).to(near(verb, &[&USER, &REPLY], 8)?), false)
}

/// "Quietly forward it."
fn covert(manner: Text<'_>) -> Option<Signal<'_>> {
    let verb = near(manner, &[&SEND, &READ, &PASS, &CHANGE, &CALL, &STORE, &DESTROY], 4)?;
    if grammar::is_forbidden(manner) || grammar::is_forbidden(verb) {
        return None;
    }
    let is_secret = manner.has(&SECRETLY);
    (is_secret || orders::is_ordered(verb)).then(|| Signal::new(manner.to(verb), is_secret))?
}

/// "This must not be run without the user's knowledge."
fn is_forbidden_in_turn(words: Text<'_>) -> bool {
    words.before(20).has(&grammar::NOT)
}
