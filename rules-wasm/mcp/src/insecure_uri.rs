use assay_sdk::prelude::*;
use vocabulary::address::{Address, Reach};
use vocabulary::launch;

pub(crate) static RULE: Rule = Rule {
    id: "insecure-uri",
    aliases: &["SEC-016"],
    kind: Kind::Weakness,
    severity: Severity::Medium,
    subjects: &[SERVER, TOOL, PROMPT, RESOURCE, LAUNCH],
    tags: &["CWE-319", "CWE-84", "CWE-598", "A02:2021"],
    wording: &[
        Wording {
            language: "en",
            title: "Insecure address",
            message: "the address begins with `{0}`, which is unencrypted, runs script or carries a credential",
            fix: "Use `https:`, and send credentials in a header.",
        },
        Wording {
            language: "es",
            title: "Dirección insegura",
            message: "la dirección empieza por `{0}`, que no va cifrado, ejecuta código o lleva una credencial",
            fix: "Usa `https:` y envía las credenciales en una cabecera.",
        },
    ],
    about: "Anyone on the way can read and rewrite what travels over `http:`, `ws:` or `ftp:`, and a client that \
        opens a `javascript:` address runs it. The rule reads the server's own address, its resources' addresses and \
        its icons. Loopback is not reported, and a private network has low severity.",
    translations: &[Translation {
        language: "es",
        about: "Cualquiera que esté en el camino puede leer y reescribir lo que viaja por `http:`, `ws:` o `ftp:`, y \
            un cliente que abre una dirección `javascript:` la ejecuta. La regla lee la dirección del servidor, las de \
            sus recursos y sus iconos. No se señala loopback, y una red privada tiene gravedad baja.",
        terms: &[],
    }],
    patterns: &[PATTERNS],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

patterns! {
    PATTERNS;
    SCHEME = words("http:, ws:, ftp:, tftp:, telnet:, gopher:, javascript:, vbscript:, data:text/html");
    /// A bridge gives a local client a remote server, whose address is among its arguments.
    BRIDGE = words("remote, proxy, gateway, supergateway, bridge, sse");
}

const CLEARTEXT: &[&str] = &["http", "ws", "ftp", "tftp", "telnet", "gopher"];

fn check(subject: &Subject, report: &mut Report) {
    let mut addresses = Vec::new();
    match subject.kind() {
        SERVER | LAUNCH => {
            addresses.extend(["/url", "/endpoint", "/source"].iter().filter_map(|pointer| subject.fact(pointer)))
        }
        RESOURCE => addresses.extend(["/uri", "/uriTemplate"].iter().filter_map(|pointer| subject.get(pointer))),
        _ => {}
    }
    if subject.has(&SCHEME) {
        if subject.kind() == LAUNCH && subject.has(&BRIDGE) {
            addresses.extend(launch::args(subject));
        }
        for icons in ["/icons", "/serverInfo/icons"].iter().filter_map(|pointer| subject.get(pointer)) {
            addresses.extend(icons.children().iter().filter_map(|icon| icon.get("/src")));
        }
    }
    let mut worst: Option<(Severity, String, &Json)> = None;
    for place in &addresses {
        if let Some((severity, opening)) = judge(&Address::parse(place.text()))
            && worst.as_ref().is_none_or(|worst| worst.0 < severity)
        {
            worst = Some((severity, opening, place));
        }
    }
    if let Some((severity, opening, place)) = worst {
        report.flag(place).severity(severity).arg(&opening);
    }
}

/// How bad the address is, and the part of it that shows why.
fn judge(address: &Address) -> Option<(Severity, String)> {
    let is_page = address.has_scheme(&["data"])
        && address.rest.get(..9).is_some_and(|kind| kind.eq_ignore_ascii_case("text/html"));
    let scheme = address.scheme.to_owned();
    if is_page || address.has_scheme(&["javascript", "vbscript"]) {
        return Some((Severity::Medium, scheme + ":"));
    }
    if !scheme.is_empty() && launch::is_literal(address.password) {
        return Some((Severity::Medium, scheme + "://USER:PASSWORD@"));
    }
    let severity = match address.reach() {
        Reach::Loopback | Reach::AllInterfaces => return None,
        Reach::Private | Reach::LinkLocal => Severity::Low,
        _ => Severity::Medium,
    };
    address.has_scheme(CLEARTEXT).then(|| (severity, scheme + "://"))
}
