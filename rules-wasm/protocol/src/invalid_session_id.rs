use assay_sdk::prelude::*;

use crate::traffic;

pub(crate) static RULE: Rule = Rule {
    id: "invalid-session-id",
    kind: Kind::Hygiene,
    severity: Severity::Low,
    subjects: &[SERVER],
    tags: &["check:session-ids", "CWE-684"],
    wording: &[
        Wording {
            language: "en",
            title: "Session id with forbidden characters",
            message: "the session id has a character that is not visible ASCII",
            fix: "Use only the characters from `!` to `~`, as a UUID does.",
        },
        Wording {
            language: "es",
            title: "Id de sesión con caracteres prohibidos",
            message: "el id de sesión tiene un carácter que no es ASCII visible",
            fix: "Usa solo los caracteres de `!` a `~`, como hace un UUID.",
        },
    ],
    about: "The `Mcp-Session-Id` header may hold only visible ASCII. Clients and proxies trim, re-encode or refuse \
        anything else, and the session is then lost.",
    translations: &[Translation {
        language: "es",
        about: "La cabecera `Mcp-Session-Id` solo puede contener ASCII visible. Los clientes y los proxies recortan, \
            recodifican o rechazan todo lo demás, y entonces se pierde la sesión.",
        terms: &[],
    }],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

fn check(server: &Subject, report: &mut Report) {
    // Legacy SSE has no such header, and its ids are percent-encoded in a URL.
    if server.fact("/transport").is_some_and(|transport| transport.text() == "sse") {
        return;
    }
    let is_invalid = |id: &&Json| !id.text().bytes().all(|byte| byte.is_ascii_graphic());
    if let Some(id) = traffic::list(server, "/session_ids").iter().find(is_invalid) {
        report.flag(id);
    }
}
