use assay_sdk::prelude::*;

use crate::probe::Probe;

pub(crate) static RULE: Rule = Rule {
    id: "unchecked-session",
    kind: Kind::Weakness,
    severity: Severity::Low,
    subjects: &[EXCHANGE],
    tags: &["check:unknown-session", "CWE-384", "A07:2021"],
    wording: &[
        Wording {
            language: "en",
            title: "Made-up session id is accepted",
            message: "a request was served in a session that the server never issued",
            fix: "Answer HTTP 404 to a session id that you did not issue or have ended, or issue none.",
        },
        Wording {
            language: "es",
            title: "Se acepta un id de sesión inventado",
            message: "se atendió una petición en una sesión que el servidor nunca emitió",
            fix: "Responde HTTP 404 a un id de sesión que no hayas emitido o que haya terminado, o no emitas \
                ninguno.",
        },
    ],
    about: "The server issues session ids, but does not look them up. A session then cannot be ended, and whoever \
        chooses an id for a victim shares whatever the server keeps under it.",
    translations: &[Translation {
        language: "es",
        about: "El servidor emite identificadores de sesión, pero no los comprueba. Así no se puede cerrar una sesión, \
            y quien elija un identificador para una víctima comparte todo lo que el servidor guarde con él.",
        terms: &[],
    }],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

fn check(exchange: &Subject, report: &mut Report) {
    if let Some(probe) = Probe::of(exchange, &["unknown-session"]).filter(|probe| probe.is("result")) {
        report.flag(&probe.sent);
    }
}
