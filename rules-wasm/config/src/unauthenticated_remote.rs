use assay_sdk::prelude::*;
use vocabulary::address::{Address, Reach};
use vocabulary::launch;

pub(crate) static RULE: Rule = Rule {
    id: "unauthenticated-remote",
    kind: Kind::Hygiene,
    severity: Severity::Info,
    subjects: &[LAUNCH],
    tags: &["CWE-306", "MCP07:2025", "A07:2021"],
    wording: &[
        Wording {
            language: "en",
            title: "No visible authentication",
            message: "the entry sends no credential to {0}",
            fix: "Nothing, if the server is public or signs you in with OAuth. Otherwise, make it require a \
                credential.",
        },
        Wording {
            language: "es",
            title: "Sin autenticación visible",
            message: "la entrada no envía ninguna credencial a {0}",
            fix: "Nada, si el servidor es público o inicia sesión con OAuth. Si no, haz que exija una credencial.",
        },
    ],
    about: "The entry for a remote server has no credential in its headers or its address, and no OAuth settings. \
        Many servers start OAuth by themselves at the first request, so this is only a prompt to check. Loopback is \
        not reported.",
    translations: &[Translation {
        language: "es",
        about: "La entrada de un servidor remoto no tiene credenciales en sus cabeceras ni en su dirección, ni ajustes \
            de OAuth. Muchos servidores inician OAuth por sí mismos en la primera petición, así que esto solo invita a \
            comprobarlo. No se señala loopback.",
        terms: &[],
    }],
    patterns: &[PATTERNS],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

patterns! {
    PATTERNS;
    CREDENTIAL = words(
        "auth*, key, apikey, token, secret, cookie, password, session, signature, sig, jwt, credential*"
    );
}

/// A segment of a path that is this long is an account's own secret address.
const SECRET_SEGMENT: usize = 20;

fn check(entry: &Subject, report: &mut Report) {
    let Some(url) = launch::url(entry) else { return };
    let address = Address::parse(url.text());
    let is_remote = address.has_scheme(&["http", "https", "ws", "wss"])
        && !matches!(address.reach(), Reach::Loopback | Reach::AllInterfaces | Reach::Unknown);
    let is_secret = |segment: &[u8]| segment.len() >= SECRET_SEGMENT && segment.iter().any(u8::is_ascii_digit);
    let authenticates = || {
        launch::is_true(entry, "/authenticates")
            || !address.user.is_empty()
            || launch::is_reference(address.rest)
            || host::search(address.rest).has(&CREDENTIAL)
            || address.rest.as_bytes().split(|byte| *byte == b'/').any(is_secret)
            || launch::headers(entry).iter().any(|header| host::search(&header.name).has(&CREDENTIAL))
    };
    if is_remote && !launch::is_typed(entry) && !authenticates() {
        report.flag(&url).arg(address.host);
    }
}
