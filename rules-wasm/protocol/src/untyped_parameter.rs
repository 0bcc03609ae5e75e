use assay_sdk::prelude::*;

use crate::definition;

pub(crate) static RULE: Rule = Rule {
    id: "untyped-parameter",
    kind: Kind::Hygiene,
    severity: Severity::Low,
    subjects: &[TOOL],
    tags: &["quality", "CWE-1287"],
    wording: &[
        Wording {
            language: "en",
            title: "Parameter with no type",
            message: "the parameter `{0}` has no type",
            fix: "Give it a `type`, or list the types that it accepts.",
        },
        Wording {
            language: "es",
            title: "Parámetro sin tipo",
            message: "el parámetro `{0}` no tiene tipo",
            fix: "Dale un `type` o enumera los tipos que acepta.",
        },
    ],
    about: "A client cannot check a parameter that has no type, and a model may send a number as a string or an \
        object as text. Some model APIs refuse such a schema. The first such input of a tool is reported.",
    translations: &[Translation {
        language: "es",
        about: "Un cliente no puede comprobar un parámetro sin tipo, y un modelo puede enviar un número como cadena o \
            un objeto como texto. Algunas API de modelos rechazan un esquema así. Se señala la primera entrada sin \
            tipo de cada herramienta.",
        terms: &[],
    }],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

/// These say what is accepted, even where the host could not sum them up.
const TYPING: &str = "type $ref $dynamicRef anyOf oneOf allOf not";

fn check(tool: &Subject, report: &mut Report) {
    let says_nothing = |param: &Param| {
        let schema = param.get("").filter(|schema| schema.kind() == JsonType::Object || schema.as_bool() == Some(true));
        schema.is_some_and(|schema| {
            !schema.children().iter().any(|keyword| definition::is_among(keyword.key().as_bytes(), TYPING))
        })
    };
    let untyped = tool.inputs().filter(|param| param.is_untyped() && !param.is(Traits::ENUMERATED));
    if let Some(param) = untyped.take(definition::CLUES).find(says_nothing)
        && tool.fact("/outline").is_none()
    {
        report.flag(param).arg(param.name().as_str());
    }
}
