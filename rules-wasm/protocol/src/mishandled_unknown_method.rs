use assay_sdk::prelude::*;

use crate::probe::Probe;
use crate::traffic;

pub(crate) static RULE: Rule = Rule {
    id: "mishandled-unknown-method",
    kind: Kind::Hygiene,
    severity: Severity::Medium,
    subjects: &[EXCHANGE],
    tags: &["check:unknown-method", "CWE-684"],
    wording: &[
        Wording {
            language: "en",
            title: "Unknown method is not refused properly",
            message: "a method that does not exist did not get the error -32601, but: {0}",
            fix: "Answer every request for a method that you lack with the error -32601. From revision 2026-07-28, \
                send it with HTTP 404.",
        },
        Wording {
            language: "es",
            title: "Método desconocido mal rechazado",
            message: "un método que no existe no recibió el error -32601, sino: {0}",
            fix: "Responde con el error -32601 a toda petición de un método que no tengas. Desde la revisión \
                2026-07-28, envíalo con HTTP 404.",
        },
    ],
    about: "Clients learn what a server can do by asking, and newer ones open with a method that older servers lack. \
        Silence makes them wait for a time-out, and a result makes them trust a feature that is not there. Another \
        error code, or another HTTP status, has low severity.",
    translations: &[Translation {
        language: "es",
        about: "Los clientes averiguan qué puede hacer un servidor preguntando, y los más nuevos empiezan con un \
            método que los servidores antiguos no tienen. El silencio los hace esperar hasta agotar el plazo, y un \
            resultado los lleva a confiar en una función que no existe. Otro código de error, u otro estado HTTP, \
            tiene gravedad baja.",
        terms: crate::probe::OUTCOMES_IN_SPANISH,
    }],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

fn check(exchange: &Subject, report: &mut Report) {
    let Some(probe) = Probe::of(exchange, &["unknown-method"]).filter(|probe| !probe.broke_the_server()) else {
        return;
    };
    let is_modern_http = probe.text("/probe/transport") == "http"
        && exchange.fact("/probe").is_some_and(|facts| traffic::is_modern(&facts));
    if !probe.has_code(-32601) || (is_modern_http && probe.status() != Some(404)) {
        let is_refused = probe.is("error") || probe.is("status");
        report
            .flag(&probe.sent)
            .severity(if is_refused { Severity::Low } else { Severity::Medium })
            .arg(&probe.answer());
    }
}
