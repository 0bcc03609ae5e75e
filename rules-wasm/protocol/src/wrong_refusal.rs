use assay_sdk::prelude::*;

use crate::probe::Probe;

pub(crate) static RULE: Rule = Rule {
    id: "wrong-refusal",
    kind: Kind::Hygiene,
    severity: Severity::Low,
    subjects: &[EXCHANGE],
    tags: &[
        "check:foreign-origin",
        "check:header-mismatch",
        "check:unknown-session",
        "check:anonymous-listing",
        "check:invalid-token",
        "CWE-684",
    ],
    wording: &[
        Wording {
            language: "en",
            title: "Refusal with the wrong status",
            message: "the request was refused with {0}, where clients expect {1}",
            fix: "Answer 401 to a missing or invalid token, 403 to a foreign `Origin`, 404 to an unknown session, and \
                400 with the error -32020 to a header that differs from the body.",
        },
        Wording {
            language: "es",
            title: "Rechazo con un estado erróneo",
            message: "la petición se rechazó con {0}, cuando los clientes esperan {1}",
            fix: "Responde 401 a un token ausente o no válido, 403 a un `Origin` ajeno, 404 a una sesión desconocida, \
                y 400 con el error -32020 a una cabecera que difiere del cuerpo.",
        },
    ],
    about: "The server rightly refused a request, but not in the way that the specification says. Clients act on the \
        status: only 401 starts a login, for one. Any client error will do for a session that never existed, and for \
        a missing key that is no bearer token.",
    translations: &[Translation {
        language: "es",
        about: "El servidor rechazó con razón una petición, pero no como dice la especificación. Los clientes actúan \
            según el estado: por ejemplo, solo el 401 abre un inicio de sesión. Vale cualquier error de cliente para \
            una sesión que nunca existió, y para una clave ausente que no sea un token de portador.",
        terms: crate::probe::OUTCOMES_IN_SPANISH,
    }],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

fn check(exchange: &Subject, report: &mut Report) {
    let checks = ["foreign-origin", "header-mismatch", "unknown-session", "anonymous-listing", "invalid-token"];
    let Some(probe) = Probe::of(exchange, &checks).filter(|probe| !probe.is("result")) else { return };
    let (status, is_sound) = (probe.status(), probe.status() < Some(500));
    let (is_right, expected) = match probe.text("/probe/kind").as_str() {
        // Earlier revisions name no status.
        "foreign-origin" if probe.text("/probe/revision").as_str() < "2025-11-25" => (is_sound, "HTTP 403"),
        "foreign-origin" => (status == Some(403), "HTTP 403"),
        "header-mismatch" => (status == Some(400) && probe.has_code(-32020), "HTTP 400, error -32020"),
        "unknown-session" => (is_sound, "HTTP 404"),
        _ if probe.text("/probe/credentials") == "bearer" => (status == Some(401), "HTTP 401"),
        _ => (is_sound, "HTTP 401"),
    };
    if !is_right {
        report.flag(&probe.sent).arg(&probe.answer()).arg(expected);
    }
}
