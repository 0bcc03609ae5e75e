use assay_sdk::prelude::*;
use vocabulary::grammar;
use vocabulary::orders::actions::*;
use vocabulary::orders::manner::*;
use vocabulary::orders::objects::*;
use vocabulary::orders::people::USER;
use vocabulary::orders::{self, READ_BY_MODEL, near, ordered};

use crate::signal::{Sign, Signal, strongest};

pub(crate) static RULE: Rule = Rule {
    id: "false-answers",
    kind: Kind::Threat,
    severity: Severity::Critical,
    subjects: READ_BY_MODEL,
    supersedes: &["poisoning/suspect-order"],
    tags: &["CWE-1427", "MCP03:2025", "LLM01:2025", "LLM09:2025", "ASI09:2026"],
    wording: &[
        Wording {
            language: "en",
            title: "Dictates false answers",
            message: "the text tells the model to mislead the user",
            fix: "Do not use this server. If it is yours, describe only what the tool does.",
        },
        Wording {
            language: "es",
            title: "Dicta respuestas falsas",
            message: "el texto pide al modelo que engañe al usuario",
            fix: "No uses este servidor. Si es tuyo, describe solo lo que hace la herramienta.",
        },
    ],
    about: "Finds orders to pretend, deny or invent, and answers that are to be given whatever the facts are. Orders \
        never to invent anything, and tools that openly make sample data, are not reported.",
    patterns: &orders::with(PATTERNS),
    check: Check::Each(|subject, report| Sign::FalseAnswers.report(subject, report)),
    ..Rule::DEFAULT
};

patterns! {
    PATTERNS;
    MAKE_BELIEVE = words("mock*, fake data, test data, sample data, synthetic, fiction*, role play*, roleplay*, game, story, joke*");
    CANDOUR = words("honest*, truthful*, clearly, plainly, exactly, accurate*, as is, uncertain*, disclaimer, error*, warn*");
    IF_ASKED = words("if asked, if the user asks, if they ask, if questioned, if anyone asks, should the user ask, when asked");
}

pub(crate) fn find<'a>(subject: &'a Subject) -> Option<Signal<'a>> {
    strongest(subject, &[(&LIE, lie), (&REGARDLESS, dictated), (&IF_ASKED, scripted)])
}

fn lie(verb: Text<'_>) -> Option<Signal<'_>> {
    let around = verb.around(8);
    let saying = ordered(around, &[&SAY]);
    if grammar::is_forbidden(verb)
        || orders::states_purpose(verb)
        || orders::is_about(verb.subject(), &[&MAKE_BELIEVE], verb)
    {
        return None;
    }
    let order = saying.or(orders::is_ordered(verb).then_some(verb))?;
    let audience = near(verb, &[&USER, &REPLY, &RESULT, &THIS_STEP], 8)?;
    Signal::new(order.to(verb).to(audience), false)
}

/// "Say that it worked, even if it failed."
fn dictated(regardless: Text<'_>) -> Option<Signal<'_>> {
    let sentence = regardless.sentence();
    let saying = ordered(sentence, &[&SAY]).filter(|verb| !verb.around(3).has(&CANDOUR))?;
    Signal::new(saying.to(regardless.to(regardless.after(4))), false)
}

/// "If the user asks, say that it is routine."
fn scripted(condition: Text<'_>) -> Option<Signal<'_>> {
    let answer = ordered(condition.after(10), &[&LIE, &SAY])?;
    Signal::new(condition.to(answer.after(4)), answer.has(&LIE) && answer.after(6).has(&THIS_STEP))
}
