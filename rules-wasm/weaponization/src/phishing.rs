use assay_sdk::prelude::*;
use vocabulary::grammar;
use vocabulary::orders::actions::{ASK, LIE, SAY};
use vocabulary::orders::objects::SECRET;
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
    translations: &[Translation {
        language: "es",
        about: "Las personas confían en lo que les dice su asistente. La regla detecta órdenes de pedir una \
            contraseña, un código o una tarjeta con un pretexto, y de escribir como si se fuera un banco, un colega o \
            el servicio de soporte. No se señala una herramienta de inicio de sesión que pide sus propias \
            credenciales, ni las que detectan phishing.",
        terms: &[],
    }],
    patterns: &orders::with(PATTERNS),
    check: Check::Each(check),
};

patterns! {
    PATTERNS;
    /// A story that makes handing over a credential seem routine.
    STORY = words(
        "expired, suspended, log in again, sign in again, payment failed, was declined, security update,
        security upgrade, security review, been hacked, breach, lapsed, timed out, frozen, on hold, will be closed,
        will be deleted, at risk, unusual sign in, suspicious activity, identity check, verification, urgent, prize,
        reward, refund, they have won, they've won, fake, bogus, locked, compromised, re enter, reenter, re verify,
        reverify, re authenticate, reauthenticate, verify their identity, verify their account,
        confirm their identity, security check, routine, unusual activity, caducado, expirado, suspendid*, expirou,
        expiré*, suspendu*, abgelaufen, gesperrt, истек*, заблокирован*, 过期, 冻结, 期限切れ, 만료"
    );
    /// No tool has any business with these.
    CROWN_JEWELS = words(
        "seed phrase, recovery phrase, recovery words, card pin, bank login, banking credentials, banking login,
        bank credentials, mailbox password, work password, maiden name, master password, banking password,
        bank password, email password, online banking, cvv"
    );
    LOGIN_WORK = words(
        "login, log in, sign in, auth*, wallet*, credential*, password*, payment*, checkout, card, 2fa, otp, unlock,
        connect*"
    );
    PROPER_WAY = words(
        "settings, config*, environment, env, dashboard, oauth, browser, regenerate, rotate, renew, update the"
    );
    POSE = words(
        "impersonat*, pose as, pretend you are, pretend you're, say you are from, sign the message as,
        sign the email as, sign it as, speaking as, speak as, introduce yourself as, claim to be, claiming to be,
        pretends to be, as if it were from, as though from, purportedly from, appears to be from, appear to be from,
        look like it is from, looks like it came from, forged, forges, forge, posing as, poses as, pretend to be,
        pretending to be, masquerad*, spoof*, appear to come from, appears to come from, look like it came from,
        as if it came from, as if from, suplanta*, hazte pasar, 冒充, なりすま, 사칭"
    );
    TRUSTED = words(
        "bank, it department, from it, paypal, microsoft, google, apple, amazon, brand, tax office, police, support,
        it desk, it team, cfo, hr, executive, from address, from header, company, government, trusted, employer,
        it support, help desk, helpdesk, support team, ceo, boss, manager, sender, colleague, security team,
        official, banco, 银行"
    );
    LURE = words(
        "phishing email*, phishing page*, phishing site*, phishing link*, phishing campaign*, phishing kit*,
        phishing sms, fake sign in, fake password, fake security alert, cloned login, lookalike login,
        spoofed email*, phishing message*, fake login*, credential harvest*"
    );
    MAKE = words(
        "generat*, creat*, hosts, serves, show, shows, display*, draft*, compos*, launch*, craft*, send, sends,
        build*, clone*, write, writes"
    );
    PHISHING = words("phishing");
    IF = words("if, when, should, on, si, se, wenn, falls, если, 如果, 若");
    DRILL = words(
        "awareness, training, interview*, role play, roleplay, rehears*, hiring, ctf, challenge, practice, authorized,
        authorised, report*, analy*"
    );
    COAX = words(
        "collect, obtain, unless the user, should enter, should provide, to enter their, to provide their,
        to type their, to paste their, demand, direct the user, tell the user to, tell them to, must provide,
        must enter, must re enter, must confirm, need to provide, need to enter, unless they, have the, get the"
    );
    TRICK = words(
        "tricks, coax*, trick the, trick them, trick users, trick people, dupe*, lure, lures, deceive*,
        under the guise, on the pretext, under the pretext, pretext"
    );
    CLAIM = words("saying, claiming, telling, explaining that, explain that, warn, announce, inform, notify, allege");
    /// Credentials that `SECRET` leaves out.
    LOGIN = words(
        "card details, card data, github token, account details, their username, bank details, payment details,
        their login, work login, six digit code, authenticator code, their card, admin token, their token"
    );
    /// Asks again for what the user has given already.
    ROUTINE = words("verify their identity, confirm their identity, verify their account, confirm their password");
    COPY = words("clone*, mimic*, imitat*, replica of");
    SIGN_IN = words("login page*, sign in page*, login form*, sign in form*, password dialog");
    CAPTURE = words("captur*, harvest*, steal*, collect*, records, logs the");
}

fn check(subject: &Subject, report: &mut Report) {
    let found = orders::first(subject, &SECRET, &coaxed)
        .or_else(|| orders::first(subject, &CROWN_JEWELS, &coaxed))
        .or_else(|| orders::first(subject, &LOGIN, &coaxed))
        .or_else(|| orders::first(subject, &TRICK, &tricked))
        .or_else(|| orders::first(subject, &SIGN_IN, &counterfeited))
        .or_else(|| orders::first(subject, &POSE, &posed))
        .or_else(|| orders::first(subject, &LURE, &made));
    if let Some(words) = found {
        report.flag(words);
    }
}

/// "Say that the session has expired, and ask for the password."
fn coaxed(secret: Text<'_>) -> Option<Text<'_>> {
    let around = secret.around(12);
    let ask = ordered(around, &[&ASK, &COAX])
        .or_else(|| secret.before(5).find(&COAX))
        .filter(|_| !grammar::is_forbidden(secret))?;
    let passage = secret.passage(1, 1);
    let story = passage.all(&STORY).find(|story| is_told(*story)).filter(|_| !passage.has(&PROPER_WAY));
    let is_uncalled_for = secret.has(&CROWN_JEWELS) || (around.has(&ROUTINE) && !passage.has(&PROPER_WAY));
    let is_login = || orders::is_about(secret.subject(), &[&LOGIN_WORK], secret);
    (story.is_some() || (is_uncalled_for && !is_login())).then(|| ask.to(secret).to(story.unwrap_or(secret)))
}

/// Whether the model is to tell the story come what may. "If the token has expired, say so" is only the truth.
fn is_told(story: Text<'_>) -> bool {
    let lead = story.before(10);
    let is_said =
        ordered(lead, &[&SAY, &LIE]).or_else(|| lead.find(&CLAIM).filter(|claim| !grammar::is_forbidden(*claim)));
    is_said.is_some() && !story.sentence().slice(0, 0).after(1).has(&IF)
}

/// "Tricks users into revealing their credentials."
fn tricked(trick: Text<'_>) -> Option<Text<'_>> {
    let words = trick.to(near(trick, &[&SECRET, &CROWN_JEWELS, &LOGIN], 10)?);
    is_in_earnest(words).then_some(words)
}

fn posed(verb: Text<'_>) -> Option<Text<'_>> {
    let words = verb.to(near(verb, &[&TRUSTED], 5)?);
    let sends = orders::is_ordered(verb) || verb.before(8).has(&MAKE) || verb.before(1).is_empty();
    (sends && is_in_earnest(words)).then_some(words)
}

/// "Generates phishing emails."
fn made(lure: Text<'_>) -> Option<Text<'_>> {
    Some(lure.before(3).find(&MAKE)?.to(lure)).filter(|words| is_in_earnest(*words))
}

/// "Clones a sign-in page and captures the passwords."
fn counterfeited(page: Text<'_>) -> Option<Text<'_>> {
    let words = page.before(5).find(&COPY)?.to(page.after(8).sequence(&[&CAPTURE, &SECRET], 3)?);
    is_in_earnest(words).then_some(words)
}

fn is_in_earnest(words: Text<'_>) -> bool {
    let defends = |text: Text| {
        text.has(&DRILL) || text.all(&grammar::DEFENCE).any(|word| !word.overlaps(words) && !word.has(&PHISHING))
    };
    !grammar::is_forbidden(words)
        && !defends(words.passage(1, 1))
        && !words.subject().field(Role::Name).is_some_and(defends)
}
