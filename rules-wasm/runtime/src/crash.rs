use assay_sdk::prelude::*;

use crate::probe::Probe;

pub(crate) static RULE: Rule = Rule {
    id: "crash",
    kind: Kind::Weakness,
    severity: Severity::High,
    subjects: &[EXCHANGE],
    tags: &["CWE-248", "CWE-20", "LLM10:2025"],
    wording: &[
        Wording {
            language: "en",
            title: "Input brings the server down",
            message: "{1}, after this `{0}`",
            fix: "Validate the input, and turn every failure into an error reply.",
        },
        Wording {
            language: "es",
            title: "Una entrada tumba el servidor",
            message: "tras este `{0}`: {1}",
            fix: "Valida la entrada y convierte todo fallo en una respuesta de error.",
        },
    ],
    about: "One call ends the process, or leaves it unable to answer, and takes every other tool with it. It \
        is high when the same input alone brings a new server down too, and medium when that could not be \
        shown.",
    translations: &[Translation {
        language: "es",
        about: "Una llamada termina el proceso, o lo deja sin poder responder, y arrastra a todas las demás \
            herramientas. La gravedad es alta si esa misma entrada, por sí sola, derriba también un servidor nuevo, y \
            media si no se pudo demostrar.",
        terms: &[
            ("the server exited ", "el servidor terminó "),
            ("the server closed its stdout", "el servidor cerró su stdout"),
            ("the server closed its event stream", "el servidor cerró su flujo de eventos"),
            ("the server ended the session", "el servidor cerró la sesión"),
            ("the server stopped answering", "el servidor dejó de atender"),
            ("the connection failed: ", "falló la conexión: "),
            ("the scan was interrupted", "se interrumpió el análisis"),
        ],
    }],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

fn check(exchange: &Subject, report: &mut Report) {
    let Some(probe) = Probe::of(exchange).filter(|probe| probe.outcome_is("crash")) else { return };
    let (Some(payload), Some(failure)) = (probe.payload(), exchange.get("/failure")) else { return };
    let how = failure.text().split(" before it answered").next().unwrap_or_default();
    let flag = report.flag(&payload).arg(&probe.field()).arg(how);
    if probe.fact("repeated") != "true" {
        flag.severity(Severity::Medium).confidence(Confidence::Medium);
    }
}
