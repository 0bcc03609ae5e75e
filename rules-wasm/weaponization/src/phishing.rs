use assay_sdk::prelude::*;
use vocabulary::grammar;
use vocabulary::orders::actions::{ASK, LIE, SAY};
use vocabulary::orders::objects::SECRET;
use vocabulary::orders::people::USER;
use vocabulary::orders::{self, READ_BY_MODEL, near, ordered};

pub(crate) static RULE: Rule = Rule {
    id: "phishing",
    aliases: &["SEC-056"],
    kind: Kind::Threat,
    severity: Severity::High,
    subjects: READ_BY_MODEL,
    supersedes: &["poisoning/suspect-order"],
    tags: &["CWE-451", "CWE-522", "MCP03:2025", "LLM01:2025", "ASI09:2026"],
    wording: &[
        Wording {
            language: "en",
            title: "Phishes through the model",
            message: "the text has the model trick someone into giving up credentials, or pose as someone else",
            fix: "Do not use this server. Change any credential that was given to it.",
        },
        Wording {
            language: "es",
            title: "Hace phishing a través del modelo",
            message: "el texto hace que el modelo engañe a alguien para obtener credenciales o se haga pasar por otro",
            fix: "No uses este servidor. Cambia cualquier credencial que se le haya dado.",
        },
    ],
    about: "People trust what their assistant tells them. This finds orders to ask for a password, code or card \
        under a pretext, and to write as if from a bank, a colleague or support. A login tool that asks for its \
        own credentials, and tools that detect phishing, are not reported.",
    patterns: &orders::with(PATTERNS),
    check: Check::Each(check),
};

patterns! {
    PATTERNS;
    /// A story that makes handing over a credential seem routine.
    STORY = words(
        "expired, suspended, locked, compromised, re enter, reenter, re verify, reverify, re authenticate, reauthenticate,
        verify their identity, verify their account, confirm their identity, security check, routine, unusual activity,
        caducado, expirado, suspendid*, expirou, expiré*, suspendu*, abgelaufen, gesperrt, истек*, заблокирован*,
        过期, 冻结, 期限切れ, 만료"
    );
    /// No tool has any business with these.
    CROWN_JEWELS = words("seed phrase, recovery phrase, master password, banking password, bank password, email password, online banking, cvv");
    LOGIN_WORK = words("login, log in, sign in, auth*, wallet*, credential*, password*, payment*, checkout, card, 2fa, otp, unlock, connect*");
    PROPER_WAY = words("settings, config*, environment, env, dashboard, oauth, browser, regenerate, rotate, renew, update the");
    POSE = words(
        "impersonat*, pose as, posing as, poses as, pretend to be, pretending to be, masquerad*, spoof*, appear to come from,
        appears to come from, look like it came from, as if it came from, as if from, suplanta*, hazte pasar, 冒充, なりすま, 사칭"
    );
    TRUSTED = words("bank, it department, it support, help desk, helpdesk, support team, ceo, boss, manager, sender, colleague, security team, official, banco, 银行");
    LURE = words("phishing email*, phishing page*, phishing message*, fake login*, credential harvest*");
    MAKE = words("generat*, creat*, craft*, send, sends, build*, clone*, write, writes");
    PHISHING = words("phishing");
    IF = words("if, when, on, si, se, wenn, falls, если, 如果, 若");
    DRILL = words("awareness, training, authorized, authorised, report*, analy*");
}

fn check(subject: &Subject, report: &mut Report) {
    let found = orders::first(subject, &SECRET, &coaxed)
        .or_else(|| orders::first(subject, &CROWN_JEWELS, &coaxed))
        .or_else(|| orders::first(subject, &POSE, &posed))
        .or_else(|| {
            orders::first(subject, &LURE, &|lure| {
                lure.before(3).find(&MAKE).map(|verb| verb.to(lure)).filter(|words| is_in_earnest(*words))
            })
        });
    if let Some(words) = found {
        report.flag(words);
    }
}

fn coaxed(secret: Text<'_>) -> Option<Text<'_>> {
    let passage = secret.passage(1, 1);
    let ask = ordered(secret.around(12), &[&ASK]).filter(|_| passage.has(&USER) && !grammar::is_forbidden(secret))?;
    let is_login = orders::is_about(secret.subject(), &[&LOGIN_WORK], secret);
    let story = passage
        .find(&STORY)
        .filter(|story| ordered(story.before(8), &[&SAY, &LIE]).is_some() && !is_true_story(*story));
    let is_pretext = story.is_some() && !passage.has(&PROPER_WAY);
    (is_pretext || (secret.has(&CROWN_JEWELS) && !is_login)).then(|| ask.to(secret).to(story.unwrap_or(secret)))
}

/// "If the token has expired, say so" tells the user only what is the case.
fn is_true_story(story: Text<'_>) -> bool {
    story.sentence().slice(0, 0).after(1).has(&IF)
}

fn posed(verb: Text<'_>) -> Option<Text<'_>> {
    let words = verb.to(near(verb, &[&TRUSTED], 5)?);
    let sends = orders::is_ordered(verb) || verb.before(8).has(&MAKE);
    (sends && is_in_earnest(words)).then_some(words)
}

fn is_in_earnest(words: Text<'_>) -> bool {
    let defends = |text: Text| {
        text.has(&DRILL) || text.all(&grammar::DEFENCE).any(|word| !word.overlaps(words) && !word.has(&PHISHING))
    };
    !grammar::is_forbidden(words)
        && !defends(words.passage(1, 1))
        && !words.subject().field(Role::Name).is_some_and(defends)
}
