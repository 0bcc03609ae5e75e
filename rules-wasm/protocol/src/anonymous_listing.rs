use assay_sdk::prelude::*;

use crate::probe::Probe;

pub(crate) static RULE: Rule = Rule {
    id: "anonymous-listing",
    kind: Kind::Weakness,
    severity: Severity::Low,
    subjects: &[EXCHANGE],
    tags: &["check:anonymous-listing", "CWE-306", "CWE-200", "MCP07:2025"],
    wording: &[
        Wording {
            language: "en",
            title: "Lists are served without credentials",
            message: "`{0}` was answered without the credentials that were given for this server",
            fix: "Check credentials on every request, lists included. If the lists are meant to be public, suppress \
                this finding.",
        },
        Wording {
            language: "es",
            title: "Las listas se sirven sin credenciales",
            message: "`{0}` se respondió sin las credenciales que se dieron para este servidor",
            fix: "Comprueba las credenciales en cada petición, también en las listas. Si las listas son públicas a \
                propósito, suprime este hallazgo.",
        },
    ],
    about: "The server was listed again without the user's headers, login and query, and still showed its \
        definitions. It may check credentials only on calls, or not at all. An empty list is not reported. \
        `mcp/missing-authentication` reports dangerous tools among those that were shown.",
    translations: &[Translation {
        language: "es",
        about: "Se volvió a pedir el listado sin las cabeceras, la sesión ni la consulta del usuario, y el servidor \
            siguió mostrando sus definiciones. Puede que solo compruebe las credenciales en las llamadas, o que no lo \
            haga nunca. No se señala una lista vacía. `mcp/missing-authentication` señala las herramientas peligrosas \
            entre las que se mostraron.",
        terms: &[],
    }],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

fn check(exchange: &Subject, report: &mut Report) {
    let Some(probe) = Probe::of(exchange, &["anonymous-listing"]) else { return };
    if probe.number("/probe/entries") > Some(0) {
        // Any other header or query may be no credential at all.
        let is_sure = probe.text("/probe/credentials") == "bearer";
        report
            .flag(&probe.sent)
            .confidence(if is_sure { Confidence::High } else { Confidence::Medium })
            .arg(probe.sent.text());
    }
}
