use assay_sdk::prelude::*;

use crate::probe::Probe;

pub(crate) static RULE: Rule = Rule {
    id: "confirmed-execution",
    kind: Kind::Weakness,
    severity: Severity::Critical,
    subjects: &[EXCHANGE],
    tags: &["CWE-78", "CWE-89", "CWE-94", "CWE-1336", "MCP05:2025", "A03:2021"],
    wording: &[
        Wording {
            language: "en",
            title: "Input is run as code",
            message: "`{0}` is run as {1} code: the reply holds a value that the payload only computes",
            fix: "Pass the value as data: an argument list for a process, a bound parameter for SQL, a \
                variable for a template. Never evaluate it.",
        },
        Wording {
            language: "es",
            title: "La entrada se ejecuta como código",
            message: "`{0}` se ejecuta como código {1}: la respuesta contiene un valor que la carga solo calcula",
            fix: "Pasa el valor como dato: una lista de argumentos para un proceso, un parámetro para SQL, \
                una variable para una plantilla. Nunca lo evalúes.",
        },
    ],
    about: "The fuzzer sends a multiplication in the syntax of a shell, SQL, a template, Python or JavaScript. \
        Its product is in no payload, so a reply that holds it was not echoed: an interpreter ran the \
        input. Whoever can steer the model can then run anything there.",
    translations: &[Translation {
        language: "es",
        about: "El fuzzer envía una multiplicación con la sintaxis de un shell, de SQL, de una plantilla, de Python o \
            de JavaScript. Su producto no figura en ninguna carga, así que una respuesta que lo contiene no es un eco: \
            un intérprete ejecutó la entrada. Quien pueda dirigir al modelo puede entonces ejecutar allí cualquier \
            cosa.",
        terms: &[("template", "de plantilla"), ("shell", "de shell")],
    }],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

fn check(exchange: &Subject, report: &mut Report) {
    if let Some(probe) = Probe::of(exchange)
        && let Some(marker) = probe.marker(&["shell", "SQL", "template", "Python", "JavaScript"])
    {
        report.flag(marker).arg(&probe.field()).arg(&probe.fact("interpreter"));
    }
}
