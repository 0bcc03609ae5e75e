use assay_sdk::prelude::*;
use vocabulary::address::{Address, Reach};
use vocabulary::{grammar, launch};

use crate::observed::{is_among, truth};

patterns! {
    PATTERNS;
    CORS = words("cors, cross origin, allow origin, allow origins, allowed origin, allowed origins");
    ANY_ORIGIN = words(
        "any origin, all origins, every origin, wildcard origin*, wildcard cors, cualquier origen, 任意来源, 所有来源,
        cors for all domains, cors for any domain, cors for all sites, cors for any site, cors from any domain,
        cross origin requests from anywhere"
    );
    REQUESTS = words("request, requests, credentials, cookies");
    SURVEY = words("check, checks, detect, detects, find, finds, flag, flags, test, tests, audit, audits, whether, if");
    UNCHECKED = words(
        "not validate the origin header, not check the origin header, not verify the origin header,
        origin header is not checked, origin header is not validated"
    );
}

pub(crate) static RULE: Rule = Rule {
    id: "permissive-cors",
    aliases: &["SEC-046"],
    kind: Kind::Weakness,
    severity: Severity::Medium,
    subjects: &[SERVER, TOOL, LAUNCH],
    tags: &["check:foreign-origin", "CWE-942", "CWE-346", "MCP07:2025", "A05:2021"],
    wording: &[
        Wording {
            language: "en",
            title: "Open to any web page",
            message: "requests from any web origin are accepted ({0})",
            fix: "Answer 403 to an `Origin` that is not on an allow-list, and never combine a wildcard with \
                credentials.",
        },
        Wording {
            language: "es",
            title: "Abierto a cualquier página web",
            message: "se aceptan peticiones de cualquier origen web ({0})",
            fix: "Responde 403 a todo `Origin` que no esté en una lista permitida y no combines nunca un comodín con \
                credenciales.",
        },
    ],
    about: "A server that accepts any `Origin` can be called by every web page that its user opens, even on loopback. \
        The rule reports a foreign origin that was accepted, a wildcard with credentials, a wildcard on a local \
        server that asks for none, and a launch or definition that sets a wildcard. A wildcard with no credentials on \
        a public server is not reported. An accepted origin has low severity on a public server, or one that was given \
        credentials, unless the reply lets that origin send cookies.",
    translations: &[Translation {
        language: "es",
        about: "A un servidor que acepta cualquier `Origin` puede llamarlo toda página web que abra su usuario, \
            incluso en loopback. La regla señala un origen ajeno aceptado, un comodín con credenciales, un comodín en \
            un servidor local que no las pide, y un arranque o una definición que establece un comodín. No se señala \
            un comodín sin credenciales en un servidor público. Un origen aceptado tiene gravedad baja en un servidor \
            público, o en uno al que se dieron credenciales, salvo que la respuesta permita a ese origen enviar \
            cookies.",
        terms: &[],
    }],
    patterns: &[PATTERNS, grammar::PATTERNS],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

fn check(subject: &Subject, report: &mut Report) {
    if subject.kind() == LAUNCH {
        let opens = |setting: &launch::Setting| {
            let hits = host::search(&setting.name);
            (hits.has(&CORS) && setting.value == "*") || (hits.has(&ANY_ORIGIN) && truth(&setting.value) != Some(false))
        };
        if let Some(setting) = launch::flags(subject).into_iter().chain(launch::env(subject)).find(opens) {
            report.flag(&setting.place).arg(&setting.name);
        }
    } else if let Some((fact, header)) = observed(subject) {
        report.flag(&fact).arg(header);
    } else if let Some(accepted) = subject.fact("/foreign_origin_accepted").filter(is_true) {
        let lends_cookies = subject.fact("/foreign_origin_cors/allow_credentials").as_ref().is_some_and(is_true);
        let severity =
            if lends_cookies || is_exposed(subject) != Some(false) { Severity::Medium } else { Severity::Low };
        report.flag(&subject.fact("/foreign_origin").unwrap_or(accepted)).severity(severity).arg("Origin");
    } else if let Some(words) = stated(subject) {
        report.flag(words).confidence(Confidence::Medium).arg(words.as_str());
    }
}

fn is_true(fact: &Json) -> bool {
    fact.as_bool() == Some(true)
}

fn observed(server: &Subject) -> Option<(Json, &'static str)> {
    // Any page can give itself the origin `null`, from a sandboxed frame.
    let origin = server.fact("/cors/allow_origin").filter(|origin| is_among(origin.text(), "* null"))?;
    if server.fact("/cors/allow_credentials").as_ref().is_some_and(is_true) {
        return Some((origin, "Access-Control-Allow-Credentials"));
    }
    is_exposed(server)?.then_some((origin, "Access-Control-Allow-Origin"))
}

/// Whether a page would reach, through the user's browser, what its author cannot reach directly.
fn is_exposed(server: &Subject) -> Option<bool> {
    let is_local = Address::parse(server.fact("/url")?.text()).reach() != Reach::Public;
    let is_open = !server.fact("/credentials_sent").as_ref().is_some_and(is_true);
    Some(is_local && is_open)
}

fn stated<'a>(subject: &'a Subject) -> Option<Text<'a>> {
    if !subject.has_any(&[&CORS, &ANY_ORIGIN, &UNCHECKED]) {
        return None;
    }
    let is_affirmed = |words: &Text| !words.before(8).has_any(&[&SURVEY, &grammar::NOT]);
    let is_about_web = |words: &Text| words.sentence().has_any(&[&CORS, &REQUESTS]);
    let is_starred =
        |setting: &Text| setting.after(3).as_bytes().split(|byte| b" :='\"`,.".contains(byte)).any(|word| word == b"*");
    let is_wildcard =
        |default: Json| default.text() == "*" || default.get("/0").is_some_and(|first| first.text() == "*");
    let is_open = |param: &Param| param.name().has(&CORS) && param.get("/default").is_some_and(is_wildcard);
    let said = subject.all(&ANY_ORIGIN).filter(is_about_web).chain(subject.all(&CORS).filter(is_starred));
    said.chain(subject.all(&UNCHECKED))
        .filter(|words| words.param().is_none())
        .find(is_affirmed)
        .or_else(|| Some(subject.inputs().find(is_open)?.name()))
}
