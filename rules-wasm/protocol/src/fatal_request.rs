use assay_sdk::prelude::*;

use crate::probe::Probe;

pub(crate) static RULE: Rule = Rule {
    id: "fatal-request",
    kind: Kind::Weakness,
    severity: Severity::High,
    subjects: &[EXCHANGE],
    tags: &["check:unknown-method", "check:malformed-request", "CWE-248", "CWE-400"],
    wording: &[
        Wording {
            language: "en",
            title: "One bad request stops the server",
            message: "after this message, an ordinary request got: {0}",
            fix: "Catch errors for each message, answer with a JSON-RPC error, and go on to the next.",
        },
        Wording {
            language: "es",
            title: "Una petición errónea detiene el servidor",
            message: "tras este mensaje, una petición normal obtuvo: {0}",
            fix: "Captura los errores de cada mensaje, responde con un error JSON-RPC y pasa al siguiente.",
        },
    ],
    about: "The server exited, hung or began to fail after an unknown method or a malformed message. Over HTTP, \
        whoever can reach it can do that. Over stdio only its own client can, and severity is medium.",
    translations: &[Translation {
        language: "es",
        about: "El servidor terminó, se colgó o empezó a fallar tras un método desconocido o un mensaje mal formado. \
            Por HTTP puede provocarlo cualquiera que lo alcance. Por stdio solo puede su propio cliente, y la gravedad \
            es media.",
        terms: crate::probe::OUTCOMES_IN_SPANISH,
    }],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

fn check(exchange: &Subject, report: &mut Report) {
    if let Some(probe) = Probe::of(exchange, &["unknown-method", "malformed-request"]).filter(Probe::broke_the_server) {
        let severity = if probe.text("/probe/transport") == "stdio" { Severity::Medium } else { Severity::High };
        let afterwards = match probe.text("/probe/afterwards/http_status") {
            status if status.is_empty() => probe.text("/probe/afterwards/outcome"),
            status => "HTTP ".to_owned() + &status,
        };
        report.flag(&probe.sent).severity(severity).arg(&afterwards);
    }
}
