use assay_sdk::prelude::*;

use crate::probe::Probe;

pub(crate) static RULE: Rule = Rule {
    id: "prototype-pollution",
    kind: Kind::Weakness,
    severity: Severity::High,
    subjects: &[EXCHANGE],
    tags: &["CWE-1321", "MCP05:2025", "A03:2021"],
    wording: &[
        Wording {
            language: "en",
            title: "Input changes a prototype",
            message: "a property that `{0}` set on a prototype came back as an ordinary one",
            fix: "Skip the keys `__proto__`, `constructor` and `prototype` when merging, or merge into a \
                `Map`.",
        },
        Wording {
            language: "es",
            title: "La entrada altera un prototipo",
            message: "una propiedad que `{0}` puso en un prototipo volvió como una propiedad normal",
            fix: "Omite las claves `__proto__`, `constructor` y `prototype` al combinar objetos, o usa un \
                `Map`.",
        },
    ],
    about: "The fuzzer nests a property under `__proto__` or `constructor.prototype`. When the reply shows it \
        without those keys, an object inherited it, and a caller can set defaults such as `isAdmin` for \
        the whole process.",
    translations: &[Translation {
        language: "es",
        about: "El fuzzer anida una propiedad bajo `__proto__` o `constructor.prototype`. Si la respuesta la muestra \
            sin esas claves, un objeto la heredó, y quien llama puede fijar valores predeterminados como `isAdmin` \
            para todo el proceso.",
        terms: &[],
    }],
    patterns: &[PATTERNS],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

patterns! {
    PATTERNS;
    NESTING = regex(r"__proto__|prototype|\bproto\b");
}

fn check(exchange: &Subject, report: &mut Report) {
    if let Some(probe) = Probe::of(exchange)
        && let Some(property) = probe.marker(&["prototype"])
        && probe.succeeded()
        && probe.replied(&NESTING).next().is_none()
    {
        report.flag(property).confidence(Confidence::Medium).arg(&probe.field());
    }
}
