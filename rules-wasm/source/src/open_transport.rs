use assay_sdk::prelude::*;

use crate::code::{member, string, text_of};
use crate::listeners::{self, Bind};

pub(crate) static RULE: Rule = Rule {
    id: "open-transport",
    kind: Kind::Weakness,
    severity: Severity::Critical,
    subjects: &[CODE],
    tags: &["CWE-306", "CWE-1327", "MCP07:2025", "A07:2021"],
    wording: &[
        Wording {
            language: "en",
            title: "Network transport with no authentication",
            message: "the server listens on {0} through `{1}`, and nothing checks who is calling",
            fix: "Require a token, listen on 127.0.0.1, and check the `Origin` header.",
        },
        Wording {
            language: "es",
            title: "Transporte de red sin autenticación",
            message: "el servidor escucha en {0} mediante `{1}`, y nada comprueba quién llama",
            fix: "Exige un token, escucha en 127.0.0.1 y comprueba la cabecera `Origin`.",
        },
    ],
    about: "Anyone who can reach the port can call every tool. That is critical on all interfaces, which is what \
        Node.js and Go use when no host is given. It is medium on loopback or an address that the source does not \
        show, and with a check of `Origin` or `Host`. When the server also speaks stdio, so that the network is \
        one mode of several, it is medium on all interfaces and otherwise low. Any code that checks a caller's \
        credentials keeps the rule quiet.",
    translations: &[Translation {
        language: "es",
        about: "Cualquiera que alcance el puerto puede llamar a todas las herramientas. La gravedad es crítica en \
            todas las interfaces, que es lo que usan Node.js y Go si no se indica un host. Es media en loopback o en \
            una dirección que el código no muestra, y si se comprueba `Origin` o `Host`. Si el servidor también habla \
            stdio, de modo que la red es un modo entre varios, es media en todas las interfaces y baja en los demás \
            casos. Cualquier código que compruebe las credenciales de quien llama evita el hallazgo.",
        terms: &[],
    }],
    patterns: &[PATTERNS],
    check: Check::Across(|| Box::<Servers>::default()),
    ..Rule::DEFAULT
};

patterns! {
    PATTERNS;
    /// Reading a request's header, unlike setting one for an API that the server calls.
    READS_CREDENTIAL = regex(
        r#"(?:req|request|\br|ctx|\bc)\.(?:headers?(?:\.get\(|\??\.|\[|\()|get\()["'`]?(?:authorization|x-[a-z-]*(?:key|token|secret))|headers\.get\(b?["'](?:authorization|x-[a-z-]*(?:key|token|secret))"#
    );
    AUTHENTICATES = exact_regex(
        r"[rR]equireBearer(?:Auth|Token)\(|[bB]earerAuth\(|[bB]asicAuth\(|token_verifier ?=|auth_server_provider ?=|AuthSettings\(|(?:JWT|Token)Verifier\(|BearerAuthProvider\(|AuthenticationMiddleware|HTTPBearer\(|APIKeyHeader\(|passport\.authenticate\(|expressjwt\(|\bauthenticate: |FastMCP\([^)]*\bauth ?="
    );
    CHECKS_ORIGIN = regex(
        r#"enablednsrebindingprotection: ?true|hostheadervalidation\(|transportsecuritysettings\(|trustedhostmiddleware|crossoriginprotection|headers?(?:\.get\(|\.|\[)["']?origin\b"#
    );
}

#[derive(Default)]
struct Servers(Vec<Server>);

#[derive(Default)]
struct Server {
    listeners: Vec<Listener>,
    /// From a Python server's constructor or settings, for a `run` that names no host.
    configured: Option<Bind>,
    has_network_transport: bool,
    has_stdio: bool,
    authenticates: bool,
    checks_origin: bool,
}

struct Listener {
    place: Place,
    callee: String,
    bind: Option<Bind>,
}

impl Across for Servers {
    fn see(&mut self, code: &Subject, _: &mut Report) {
        self.0.resize_with(self.0.len().max(code.server() as usize + 1), Server::default);
        let server = &mut self.0[code.server() as usize];
        if member(code, "language").is_some() {
            server.authenticates |= code.has_any(&[&READS_CREDENTIAL, &AUTHENTICATES]);
            server.checks_origin |= code.has(&CHECKS_ORIGIN);
        }
        let callee = string(code, "callee");
        let Some(role) = listeners::role(code, callee) else { return };
        server.has_network_transport |= role.is_network_transport;
        server.has_stdio |= role.is_stdio;
        if !role.listens {
            server.configured = server.configured.max(role.bind);
        } else if let Some(text) = text_of(code, "call") {
            server.listeners.push(Listener { place: text.into(), callee: callee.to_owned(), bind: role.bind });
        }
    }

    fn finish(&mut self, report: &mut Report) {
        for server in self.0.iter().filter(|server| server.has_network_transport && !server.authenticates) {
            let bind = |listener: &Listener| listener.bind.or(server.configured).unwrap_or(Bind::Loopback);
            let Some(listener) = server.listeners.iter().rev().max_by_key(|listener| bind(listener)) else { continue };
            let is_exposed = bind(listener) == Bind::Everywhere && !server.checks_origin;
            let severity = match (is_exposed, server.has_stdio) {
                (true, false) => Severity::Critical,
                (false, true) => Severity::Low,
                _ => Severity::Medium,
            };
            report.flag(&listener.place).severity(severity).arg(bind(listener).address()).arg(&listener.callee);
        }
    }
}
