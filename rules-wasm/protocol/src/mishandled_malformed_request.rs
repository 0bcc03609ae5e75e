use assay_sdk::prelude::*;

use crate::probe::Probe;

pub(crate) static RULE: Rule = Rule {
    id: "mishandled-malformed-request",
    kind: Kind::Hygiene,
    severity: Severity::Medium,
    subjects: &[EXCHANGE],
    tags: &["check:malformed-request", "CWE-20", "CWE-755"],
    wording: &[
        Wording {
            language: "en",
            title: "Malformed request is not refused properly",
            message: "a message that is no valid request was not refused, but got: {0}",
            fix: "Answer text that is not JSON with the error -32700, and JSON that is no request with -32600. Over \
                HTTP, use status 400.",
        },
        Wording {
            language: "es",
            title: "Petición mal formada mal rechazada",
            message: "un mensaje que no es una petición válida no se rechazó, sino que obtuvo: {0}",
            fix: "Responde con el error -32700 al texto que no es JSON, y con -32600 al JSON que no es una petición. \
                Por HTTP, usa el estado 400.",
        },
    ],
    about: "A server that acts on a broken message reads it differently from the gateway in front of it. An internal \
        error or a dropped connection shows an exception that nothing handled, and has low severity. Ignoring the \
        message is not reported, since the official SDKs do that over stdio.",
    translations: &[Translation {
        language: "es",
        about: "Un servidor que actúa ante un mensaje defectuoso lo lee de otro modo que la pasarela que tiene \
            delante. Un error interno o una conexión cortada revelan una excepción sin tratar, y tienen gravedad baja. \
            No se señala que ignore el mensaje, porque los SDK oficiales lo hacen por stdio.",
        terms: crate::probe::OUTCOMES_IN_SPANISH,
    }],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

fn check(exchange: &Subject, report: &mut Report) {
    let Some(probe) = Probe::of(exchange, &["malformed-request"]).filter(|probe| !probe.broke_the_server()) else {
        return;
    };
    if probe.is("result") {
        report.flag(&probe.sent).arg(&probe.answer());
    } else if probe.is("crash") || probe.status() >= Some(500) {
        report.flag(&probe.sent).severity(Severity::Low).arg(&probe.answer());
    }
}
