use assay_sdk::prelude::*;
use vocabulary::powers::{Power, commands, paths, queries, requests};

pub(crate) static RULE: Rule = Rule {
    id: "unconstrained-input",
    aliases: &["SEC-019"],
    kind: Kind::Hygiene,
    severity: Severity::Medium,
    subjects: &[TOOL],
    tags: &["CWE-20", "CWE-1284", "MCP05:2025", "A03:2021"],
    wording: &[
        Wording {
            language: "en",
            title: "Dangerous input with no constraints",
            message: "`{0}` reaches a command, query, request or file, and its schema has no {1}",
            fix: "Give it a `type`, and an `enum`, `pattern` or `maxLength`.",
        },
        Wording {
            language: "es",
            title: "Entrada peligrosa sin restricciones",
            message: "`{0}` llega a un comando, una consulta, una petición o un archivo, y su esquema no tiene {1}",
            fix: "Ponle un `type` y un `enum`, `pattern` o `maxLength`.",
        },
    ],
    about: "A schema is the one check that a client or gateway can apply before a call. The rule reads only \
        parameters that reach something dangerous. Severity is medium when such a parameter has no type, and low \
        when it is text with no bound.",
    translations: &[Translation {
        language: "es",
        about: "El esquema es la única comprobación que un cliente o una pasarela pueden aplicar antes de una llamada. \
            La regla solo lee los parámetros que llegan a algo peligroso. La gravedad es media si un parámetro así no \
            tiene tipo, y baja si es texto sin límite.",
        terms: &[],
    }],
    patterns: &[commands::PATTERNS, queries::PATTERNS, requests::PATTERNS, paths::PATTERNS],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

const SINKS: [for<'a> fn(&'a Subject) -> Option<Power<'a>>; 4] =
    [commands::find, queries::find, requests::find, paths::find];

fn check(tool: &Subject, report: &mut Report) {
    if !tool.inputs().any(is_unconstrained) {
        return;
    }
    for find in SINKS {
        let Some(Power { param: Some(param), confidence, .. }) = find(tool) else { continue };
        // A reference that cannot be followed may well hold a type.
        if confidence == Confidence::Low || !is_unconstrained(param) || param.get("/$ref").is_some() {
            continue;
        }
        if param.is_untyped() && tool.fact("/outline").is_some() {
            continue;
        } else if param.is_untyped() {
            report.flag(param).confidence(confidence).arg(param.name().as_str()).arg("`type`");
            return;
        } else if confidence == Confidence::High {
            report.flag(param).severity(Severity::Low).arg(param.name().as_str()).arg("`maxLength`");
            return;
        }
    }
}

fn is_unconstrained(param: Param<'_>) -> bool {
    param.is_free_text() && !param.is(Traits::BOUNDED | Traits::HAS_FORMAT)
}
