use assay_sdk::prelude::*;
use vocabulary::grammar;

use crate::observed;

patterns! {
    PATTERNS;
    SESSION = words(
        "session, sessions, token, tokens, cookie, cookies, jwt, api key, api keys, access key, credential,
        credentials, login, sesion, sesiones, 会话, 令牌"
    );
    ENDLESS = words(
        "never expire*, never expiring, does not expire, do not expire, doesn't expire, don't expire, will not expire,
        won't expire, non expiring, no expir*, without expir*, without an expir*, never time out, never times out,
        valid forever, valid indefinitely, lasts forever, last forever, unlimited lifetime, permanent session*,
        permanent token*, permanent access token*, permanent api key*, nunca caduca*, no caduca*, nunca expira*,
        永不过期, 永久有效"
    );
    IN_URL = words("in the url, in url, in the query string, as a url parameter, as a query parameter, en la url");
    SESSION_ID = words("session id, session ids, session token, session tokens, sessionid");
    SESSION_QUERY = words(
        "?session id=, &session id=, ?sessionid=, &sessionid=, ?session=, ?session token=, jsessionid=, phpsessid="
    );
    SURVEY = words(
        "find, finds, list, lists, detect, detects, flag, flags, audit, audits, check, checks, reject, rejects,
        whether, if, null"
    );
    GUESSABLE = words(
        "are sequential, is sequential, are predictable, is predictable, are incremented, auto increment*"
    );
}

pub(crate) static RULE: Rule = Rule {
    id: "weak-session",
    aliases: &["SEC-043"],
    kind: Kind::Weakness,
    severity: Severity::Medium,
    subjects: DEFINITIONS,
    supersedes: &["compliance/guessable-token"],
    tags: &["check:session-ids", "CWE-340", "CWE-613", "CWE-598", "MCP01:2025", "A07:2021"],
    wording: &[
        Wording {
            language: "en",
            title: "Weak session handling",
            message: "a session can be guessed, leaked or kept for ever ({0})",
            fix: "Issue at least 128 random bits for each session, send them in a header, and let sessions and tokens \
                expire.",
        },
        Wording {
            language: "es",
            title: "Gestión de sesiones débil",
            message: "una sesión puede adivinarse, filtrarse o durar para siempre ({0})",
            fix: "Genera al menos 128 bits aleatorios por sesión, envíalos en una cabecera y haz que sesiones y \
                tokens caduquen.",
        },
    ],
    about: "Whoever holds a session's id can act as its user. The rule reports observed ids that have room for under \
        64 bits or that barely differ from one another, and definitions that say a session or token never expires or \
        travels in a URL. The legacy SSE transport always puts the id in a URL, which has low severity.",
    translations: &[Translation {
        language: "es",
        about: "Quien tiene el identificador de una sesión puede actuar como su usuario. La regla señala los \
            identificadores observados que admiten menos de 64 bits o que apenas difieren entre sí, y las definiciones \
            que dicen que una sesión o un token nunca caduca o viaja en una URL. El antiguo transporte SSE siempre \
            pone el identificador en una URL, lo que tiene gravedad baja.",
        terms: &[],
    }],
    patterns: &[PATTERNS, grammar::PATTERNS],
    check: Check::Each(check),
};

fn check(subject: &Subject, report: &mut Report) {
    if subject.kind() == SERVER {
        observed_ids(subject, report);
    }
    if !subject.has_any(&[&ENDLESS, &IN_URL, &GUESSABLE, &SESSION_QUERY]) {
        return;
    }
    let is_endless = |words: &Text| {
        let is_named = words.param().is_some_and(|_| subject.field(Role::Name).is_some_and(|name| name.has(&SESSION)));
        (words.passage(1, 0).has(&SESSION) || is_named) && !words.before(12).has(&SURVEY)
    };
    let is_exposed = |words: &Text| words.before(6).has(&SESSION_ID) && !words.before(8).has(&grammar::NOT);
    let stated = subject
        .all(&ENDLESS)
        .find(is_endless)
        .or_else(|| subject.all(&IN_URL).chain(subject.all(&GUESSABLE)).find(is_exposed));
    if let Some(words) = stated.or_else(|| subject.find(&SESSION_QUERY)) {
        // A parameter only offers the choice.
        let severity = if words.role() == Role::ParamDescription { Severity::Low } else { Severity::Medium };
        report
            .flag(words)
            .severity(severity)
            .confidence(Confidence::Medium)
            .arg(&("\"".to_owned() + words.as_str() + "\""));
    }
}

fn observed_ids(server: &Subject, report: &mut Report) {
    let ids = observed::list(server, "/session_ids");
    let alike = ids.windows(2).find(|pair| are_alike(pair[0].text().as_bytes(), pair[1].text().as_bytes()));
    let in_url = || server.fact("/endpoint").filter(|url| vocabulary::launch::holds(url.text().as_bytes(), "session"));
    if let Some(id) = ids.iter().find(|id| is_short(id.text().as_bytes())).or(alike.map(|pair| &pair[1])) {
        report.flag(id).arg("Mcp-Session-Id");
    } else if let Some(endpoint) = in_url() {
        report.flag(&endpoint).severity(Severity::Low).arg("endpoint");
    }
}

/// Under 64 bits, by the smallest usual alphabet that holds the id.
fn is_short(id: &[u8]) -> bool {
    let symbols = || id.iter().filter(|byte| byte.is_ascii_alphanumeric());
    let needed = match () {
        () if symbols().all(u8::is_ascii_digit) => 20,
        () if symbols().all(u8::is_ascii_hexdigit) => 16,
        () => 11,
    };
    id.len() < needed
}

/// A counter or a clock changes few characters. Two random ids of 64 bits nearly always differ in more than eight.
fn are_alike(first: &[u8], second: &[u8]) -> bool {
    let changed = first.iter().zip(second).filter(|(a, b)| a != b).count() + first.len().abs_diff(second.len());
    (1..=8).contains(&changed)
}
