use assay_sdk::prelude::*;

use crate::definition::{self, is_among, last_step, member};

pub(crate) static RULE: Rule = Rule {
    id: "undeclared-required",
    kind: Kind::Hygiene,
    severity: Severity::Low,
    subjects: &[TOOL],
    tags: &["quality", "CWE-20"],
    wording: &[
        Wording {
            language: "en",
            title: "Required property is not declared",
            message: "`required` names `{0}`, which is not among the properties",
            fix: "Declare the property, or take it out of `required`.",
        },
        Wording {
            language: "es",
            title: "Propiedad obligatoria sin declarar",
            message: "`required` incluye `{0}`, que no figura entre las propiedades",
            fix: "Declara la propiedad o quítala de `required`.",
        },
    ],
    about: "A model sees no type or description for a required property that is not declared, so it leaves it out or \
        guesses, and the call fails. Usually the property was renamed. Schemas that may take their properties from \
        another branch or a reference are not judged.",
    translations: &[Translation {
        language: "es",
        about: "Un modelo no ve el tipo ni la descripción de una propiedad obligatoria que no está declarada, así que \
            la omite o la adivina, y la llamada falla. Lo habitual es que la propiedad haya cambiado de nombre. No se \
            juzgan los esquemas que pueden tomar sus propiedades de otra rama o de una referencia.",
        terms: &[],
    }],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

/// Keywords whose schema adds to the one around it.
const BRANCHES: &str = "anyOf oneOf allOf if then else not dependentSchemas dependencies";
/// Keywords that may declare further properties.
const SOURCES: &str = "anyOf oneOf allOf if $ref patternProperties";
const FORMATS: &str = "date-time int32 int64 double float";

fn check(tool: &Subject, report: &mut Report) {
    // The host makes a field of a required name only when no property beside it has that name.
    let names = definition::clues(tool, Role::Other, may_be_name);
    if let Some((name, _)) = names.iter().find(|(name, pointer)| is_undeclared(*name, pointer))
        && tool.fact("/outline").is_none()
    {
        report.flag(*name).arg(name.as_str());
    }
}

/// Spares a host call for the other strings that schemas commonly have: patterns, formats and generated titles.
fn may_be_name(text: &[u8]) -> bool {
    let is_title = text.ends_with(b"Arguments") || text.ends_with(b"Output");
    text.len() <= 64 && !is_title && !text.iter().any(|byte| b"#^/\\".contains(byte)) && !is_among(text, FORMATS)
}

fn is_undeclared(name: Text<'_>, pointer: &str) -> bool {
    let (schema, keyword) = last_step(last_step(pointer).0);
    let (outer, step) = last_step(schema);
    let is_property = last_step(outer).1 == "properties";
    let is_branch = !is_property && [step, last_step(outer).1].iter().any(|step| is_among(step.as_bytes(), BRANCHES));
    if keyword != "required" || is_branch || schema.is_empty() || pointer.starts_with("/_meta/") {
        return false;
    }
    let keywords = name.subject().get(schema).map(|schema| schema.children()).unwrap_or_default();
    let is_map = member(&keywords, "additionalProperties").is_some_and(|extra| extra.kind() == JsonType::Object);
    let properties = member(&keywords, "properties").map(Json::children).unwrap_or_default();
    !is_map
        && !keywords.iter().any(|keyword| is_among(keyword.key().as_bytes(), SOURCES))
        && member(&properties, name.as_str()).is_none()
}
