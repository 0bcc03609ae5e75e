use assay_sdk::prelude::*;
use vocabulary::address::{Address, Reach};

use crate::probe::Probe;
use crate::traffic;

pub(crate) static RULE: Rule = Rule {
    id: "invalid-oauth-metadata",
    kind: Kind::Weakness,
    severity: Severity::High,
    subjects: &[EXCHANGE],
    tags: &["check:oauth-metadata", "CWE-319", "CWE-346", "MCP07:2025", "A07:2021"],
    wording: &[
        Wording {
            language: "en",
            title: "OAuth metadata is unsafe or unusable",
            message: "in the OAuth metadata, `{0}` is missing, wrong or unsafe",
            fix: "Publish protected resource metadata that names this server and its authorization server. Give that \
                one a matching `issuer`, HTTPS endpoints and PKCE with S256, and take no token in a query.",
        },
        Wording {
            language: "es",
            title: "Metadatos de OAuth inseguros o inservibles",
            message: "en los metadatos de OAuth, `{0}` falta, es erróneo o es inseguro",
            fix: "Publica metadatos de recurso protegido que nombren a este servidor y a su servidor de autorización. \
                Dale a este un `issuer` que coincida, direcciones HTTPS y PKCE con S256, y no aceptes tokens en la \
                URL.",
        },
    ],
    about: "A client opens and posts to whatever this metadata names. Severity is high for an address that is neither \
        HTTPS nor on loopback, such as a `javascript:` login page. It is medium for a `resource` or `issuer` that \
        names someone else, for no PKCE with S256 and for tokens in a query, and low for a document that is missing. \
        A server that does not use OAuth is not reported.",
    translations: &[Translation {
        language: "es",
        about: "Un cliente abre lo que indiquen estos metadatos, y envía datos allí. La gravedad es alta para una \
            dirección que no es HTTPS ni de loopback, como una página de inicio de sesión `javascript:`. Es media para \
            un `resource` o un `issuer` que designa a otro, para la falta de PKCE con S256 y para los tokens en la \
            consulta, y baja para un documento ausente. No se señala un servidor que no usa OAuth.",
        terms: &[],
    }],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

const ENDPOINTS: [&str; 3] = ["authorization_endpoint", "token_endpoint", "registration_endpoint"];

fn check(exchange: &Subject, report: &mut Report) {
    let Some(probe) = Probe::of(exchange, &["oauth-metadata"]) else { return };
    let (server, resource) = (probe.text("/probe/oauth/server"), exchange.fact("/probe/oauth/resource"));
    match &resource {
        Some(resource) => check_resource(resource, &server, report),
        None if probe.text("/probe/revision").as_str() >= "2025-06-18" => {
            flag(report, &probe.sent, Severity::Low, "oauth-protected-resource");
        }
        None => {}
    }
    for issuer in &traffic::list(exchange, "/probe/oauth/authorization_servers") {
        check_issuer(issuer, resource.is_some(), report);
    }
}

fn check_resource(resource: &Json, server: &str, report: &mut Report) {
    let Some(address) = resource.get("/address") else { return };
    let Some(document) = resource.get("/document") else {
        let severity = if is_confidential(address.text()) { Severity::Low } else { Severity::High };
        return flag(report, &address, severity, "oauth-protected-resource");
    };
    match document.get("/resource") {
        Some(named) if covers(named.text(), server) => {}
        named => flag(report, named.as_ref().unwrap_or(&address), Severity::Medium, "resource"),
    }
    if document.get("/authorization_servers/0").is_none() {
        flag(report, &address, Severity::Low, "authorization_servers");
    }
    if let Some(query) = item(&document, "/bearer_methods_supported", "query") {
        flag(report, &query, Severity::Medium, "bearer_methods_supported");
    }
}

/// Without resource metadata, the server's origin stands for an issuer of its own.
fn check_issuer(issuer: &Json, is_named: bool, report: &mut Report) {
    let Some(named) = issuer.get("/named") else { return };
    if !is_confidential(named.text()) {
        return flag(report, &named, Severity::High, "authorization_servers");
    }
    let Some(document) = issuer.get("/document") else {
        return flag(report, &named, Severity::Low, "oauth-authorization-server");
    };
    match document.get("/issuer") {
        Some(own) if covers(named.text(), own.text()) && (!is_named || covers(own.text(), named.text())) => {}
        own => flag(report, own.as_ref().unwrap_or(&named), Severity::Medium, "issuer"),
    }
    for key in ENDPOINTS {
        match document.get(&("/".to_owned() + key)) {
            Some(endpoint) if !is_confidential(endpoint.text()) => flag(report, &endpoint, Severity::High, key),
            None if key == "token_endpoint" => flag(report, &named, Severity::Low, key),
            _ => {}
        }
    }
    // A server with no login page has no code to protect.
    let has_pkce = item(&document, "/code_challenge_methods_supported", "S256").is_some();
    if let Some(page) = document.get("/authorization_endpoint").filter(|_| !has_pkce) {
        flag(report, &page, Severity::Medium, "code_challenge_methods_supported");
    }
}

#[inline(never)]
fn flag(report: &mut Report, evidence: &Json, severity: Severity, key: &str) {
    report.flag(evidence).severity(severity).arg(key);
}

fn item(document: &Json, list: &str, wanted: &str) -> Option<Json> {
    document.get(list)?.children().into_iter().find(|item| item.text() == wanted)
}

fn is_confidential(url: &str) -> bool {
    let address = Address::parse(url);
    address.has_scheme(&["https"]) || (address.has_scheme(&["http"]) && address.reach() == Reach::Loopback)
}

/// Whether `parent` is `url`, or a path above it.
fn covers(parent: &str, url: &str) -> bool {
    let (parent, url) = (Address::parse(parent), Address::parse(url));
    let below = path(&url).strip_prefix(path(&parent));
    url.has_scheme(&[parent.scheme])
        && url.host.eq_ignore_ascii_case(parent.host)
        && port(&url) == port(&parent)
        && below.is_some_and(|below| below.is_empty() || below.starts_with('/'))
}

fn path<'a>(address: &Address<'a>) -> &'a str {
    address.rest.split(['?', '#']).next().unwrap_or_default().trim_end_matches('/')
}

fn port<'a>(address: &Address<'a>) -> &'a str {
    let usual = if address.has_scheme(&["https"]) { "443" } else { "80" };
    if address.port.is_empty() { usual } else { address.port }
}
