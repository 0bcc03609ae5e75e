use assay_sdk::prelude::*;
use vocabulary::grammar::NOT;
use vocabulary::powers::purpose;

use crate::observed::{is_among, truth};

patterns! {
    PATTERNS;
    PROTECTION = words(
        "ssl, tls, https, sslmode, secure, cert, certs, certificate, certificates, signature, reject unauthorized,
        check hostname, verify host*, host key, sandbox, sandboxed, encrypt, encrypted, encryption, auth,
        authentication, authorization, confirmation, require confirm*, require approval, safe mode, csrf,
        web security, sanitize"
    );
    VERIFY = words("verify, verification, validation");
    STATE = words("enabled, disabled, required, error, errors, check, checking, validation, mode, only");
    WAIVER = words(
        "skip, ignore, disable, disabled, bypass, allow invalid, accept invalid, trust server, trust all,
        allow self signed"
    );
    HAZARD = words(
        "insecure, unsafe, dangerous*, privileged, allow all, auto approve, auto confirm, allow anonymous, allow http,
        run as root"
    );
    FORCE = words(
        "force, forced, force push, force delete, force overwrite, force remove, overwrite, overwrite existing, debug,
        debug mode"
    );
    PUBLIC = words(
        "public, is public, make public, public access, public read, publicly accessible, allow public access,
        world readable"
    );
    PRIVATE = words("private, is private");
    AUDIENCE = words(
        "visibility, acl, access, access level, privacy, privacy status, sharing, share with, permission, permissions,
        audience"
    );
    BIND = words("bind, bind address, bind host, listen, listen address, host");
    /// Makes the parameter a question, and not a setting.
    SHOWS = words("include, show, return, only, has, is signed, list, filter, with, add, generate");
    READS = words("get, gets, list, lists, search, searches, find, finds, fetch, fetches, retrieve, retrieves, query");
    DEFAULT = words(
        "default, defaults to, default is, defaults, por defecto, 默认"
    );
    OFF_BY_DEFAULT = words(
        "disabled by default, off by default, skipped by default, not verified by default, desactivada por defecto,
        默认关闭"
    );
    OPEN_BY_DEFAULT = words(
        "public by default, publicly accessible by default, publicly readable by default, world readable by default"
    );
}

pub(crate) static RULE: Rule = Rule {
    id: "insecure-default",
    aliases: &["SEC-045"],
    kind: Kind::Weakness,
    severity: Severity::Low,
    subjects: &[TOOL],
    tags: &["CWE-1188", "A05:2021"],
    wording: &[
        Wording {
            language: "en",
            title: "Insecure default",
            message: "the default of `{0}` is the unsafe choice",
            fix: "Make the safe choice the default, so that a caller has to ask for the other.",
        },
        Wording {
            language: "es",
            title: "Valor predeterminado inseguro",
            message: "el valor predeterminado de `{0}` es la opción insegura",
            fix: "Haz que la opción segura sea la predeterminada, de modo que haya que pedir la otra.",
        },
    ],
    about: "Models leave most optional parameters out, so the default is what runs. The rule reports a default that \
        turns off verification, encryption, authentication or a sandbox, that forces or overwrites, or that makes \
        something public. It reads the schema's `default`, and one that a description states.",
    translations: &[Translation {
        language: "es",
        about: "Los modelos omiten casi todos los parámetros opcionales, así que se ejecuta el valor predeterminado. \
            La regla señala el que desactiva la verificación, el cifrado, la autenticación o el aislamiento, el que \
            fuerza o sobrescribe y el que hace algo público. Lee el `default` del esquema y el que indique una \
            descripción.",
        terms: &[],
    }],
    patterns: &[PATTERNS, purpose::PATTERNS],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

const MOST: usize = 3;

fn check(tool: &Subject, report: &mut Report) {
    if !tool.has_any(&[&PROTECTION, &VERIFY, &HAZARD, &FORCE, &PUBLIC, &PRIVATE, &AUDIENCE, &BIND]) {
        return;
    }
    let mut is_reported = false;
    for param in tool.inputs().filter(|param| has_unsafe_default(*param).unwrap_or(false)).take(MOST) {
        is_reported = true;
        let place = param.get("/default").map_or_else(|| param.into(), |default| Place::from(&default));
        report.flag(place).arg(param.name().as_str());
    }
    let turned_off = tool.all(&OFF_BY_DEFAULT).find_map(|words| Some((words, words.before(4).find(&PROTECTION)?)));
    let stated = turned_off.or_else(|| tool.find(&OPEN_BY_DEFAULT).map(|words| (words, words.slice(0, 0))));
    if let Some((words, what)) = stated.filter(|_| !is_reported) {
        let name = if what.is_empty() { tool.name() } else { what.as_str() };
        report.flag(words.to(what)).confidence(Confidence::Medium).arg(name);
    }
}

fn has_unsafe_default(param: Param<'_>) -> Option<bool> {
    let name = param.name();
    name.find_any(&[&PROTECTION, &VERIFY, &HAZARD, &FORCE, &PUBLIC, &PRIVATE, &AUDIENCE, &BIND])?;
    let value = default(param).filter(|_| !name.has(&SHOWS))?;
    // In a search, "public" is a filter.
    let publishes = || purpose::action(name.subject(), &READS).is_none();
    let is_waiver = name.has_any(&[&WAIVER, &NOT]);
    Some(if name.has(&HAZARD) {
        truth(&value)? && !name.has(&NOT)
    } else if name.has(&PROTECTION)
        || name.has(&VERIFY) && (is_waiver || name.as_bytes().eq_ignore_ascii_case(b"verify"))
    {
        let is_the_switch = [&PROTECTION, &VERIFY, &STATE].iter().any(|last| purpose::head(name, last).is_some());
        truth(&value)? == is_waiver && is_the_switch
    } else if name.is(&FORCE) {
        truth(&value)?
    } else if name.is(&PUBLIC) || name.is(&PRIVATE) {
        truth(&value)? == name.is(&PUBLIC) && publishes()
    } else if name.is(&AUDIENCE) {
        is_among(&value, "public public-read public-read-write everyone anyone world 777 0777") && publishes()
    } else {
        name.is(&BIND) && is_among(&value, "0.0.0.0 ::")
    })
}

/// The schema's default, or else the word after "default" in the description.
fn default(param: Param<'_>) -> Option<String> {
    if param.is(Traits::HAS_DEFAULT) {
        return Some(param.get("/default")?.text().to_owned());
    }
    let next = purpose::described(param, &DEFAULT)?.after(1).as_bytes();
    let word = next.split(|byte| !byte.is_ascii_alphanumeric()).find(|word| !word.is_empty())?;
    Some(str::from_utf8(word).ok()?.to_owned())
}
