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
