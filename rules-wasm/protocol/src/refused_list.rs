use assay_sdk::prelude::*;

use crate::traffic;

pub(crate) static RULE: Rule = Rule {
    id: "refused-list",
    kind: Kind::Hygiene,
    severity: Severity::Medium,
    subjects: &[SERVER],
    tags: &["check:traffic", "CWE-684"],
    wording: &[
        Wording {
            language: "en",
            title: "Declared list is refused",
            message: "the server declares `{0}`, but does not know the request that lists them",
            fix: "Answer the list request, with an empty list if need be, or stop declaring the capability.",
        },
        Wording {
            language: "es",
            title: "Lista declarada pero rechazada",
            message: "el servidor declara `{0}`, pero no reconoce la petición que los enumera",
            fix: "Responde a la petición, con una lista vacía si hace falta, o deja de declarar la capacidad.",
        },
    ],
    about: "A server that declares tools, prompts or resources must answer the request that lists them. Clients ask \
        as soon as they connect, and some treat the error as a failed server.",
    translations: &[Translation {
        language: "es",
        about: "Un servidor que declara herramientas, prompts o recursos debe responder a la petición que los enumera. \
            Los clientes la hacen en cuanto se conectan, y algunos toman el error por un fallo del servidor.",
        terms: &[],
    }],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

fn check(server: &Subject, report: &mut Report) {
    for list in &traffic::list(server, "/refused") {
        // Few clients can do anything with a server whose tools they cannot list.
        let severity = if list.text() == "tools" { Severity::Medium } else { Severity::Low };
        report.flag(list).severity(severity).arg(list.text());
    }
}
