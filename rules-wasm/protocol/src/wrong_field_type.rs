use assay_sdk::prelude::*;

use crate::definition::{self, member};

pub(crate) static RULE: Rule = Rule {
    id: "wrong-field-type",
    kind: Kind::Hygiene,
    severity: Severity::Medium,
    subjects: &[TOOL, PROMPT, RESOURCE],
    tags: &["check:definitions", "quality", "CWE-1287"],
    wording: &[
        Wording {
            language: "en",
            title: "Field missing or of the wrong type",
            message: "`{0}` must be a JSON {1}",
            fix: "Give the field the type that the specification names, or leave it out if it is optional.",
        },
        Wording {
            language: "es",
            title: "Campo ausente o de tipo incorrecto",
            message: "`{0}` debe ser de tipo JSON {1}",
            fix: "Da al campo el tipo que indica la especificación u omítelo si es opcional.",
        },
    ],
    about: "Typed clients refuse a whole list when one field has the wrong type, and loose ones misread it: the \
        string \"false\" counts as true in a hint. The rule checks the fields of tools, prompts and resources, a \
        tool's annotations and a prompt's arguments. An optional field that is null has low confidence, since \
        programs that save listings write them so.",
    translations: &[Translation {
        language: "es",
        about: "Los clientes tipados rechazan una lista entera si un campo tiene el tipo equivocado, y los laxos lo \
            malinterpretan: la cadena \"false\" cuenta como verdadera en una indicación. La regla revisa los campos de \
            herramientas, prompts y recursos, las anotaciones de una herramienta y los argumentos de un prompt. Un \
            campo opcional nulo tiene confianza baja, porque los programas que guardan listados los escriben así.",
        terms: &[],
    }],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

/// The fields of each type, and the type's name.
const TYPES: [(&str, JsonType, &str); 5] = [
    ("name title description uri uriTemplate mimeType lastModified", JsonType::String, "string"),
    ("annotations _meta outputSchema execution", JsonType::Object, "object"),
    ("icons arguments audience", JsonType::Array, "array"),
    ("readOnlyHint destructiveHint idempotentHint openWorldHint required", JsonType::Boolean, "boolean"),
    ("size priority", JsonType::Number, "number"),
];
/// Fields that the specification gives to only one kind of definition.
const OWN: [(&str, &str); 3] = [
    (TOOL, "outputSchema execution readOnlyHint destructiveHint idempotentHint openWorldHint"),
    (PROMPT, "arguments required"),
    (RESOURCE, "uri uriTemplate mimeType size audience priority lastModified"),
];

fn check(subject: &Subject, report: &mut Report) {
    let members = definition::members(subject);
    let lacks = |key| member(&members, key).is_none_or(|value| value.kind() == JsonType::Null);
    let is_unnamed = lacks("name") && lacks("function");
    if is_unnamed || (subject.kind() == RESOURCE && lacks("uri") && lacks("uriTemplate")) {
        report.flag(subject).arg(if is_unnamed { "name" } else { "uri" }).arg("string");
        return;
    }
    let mut nested = member(&members, "annotations").map(Json::children).unwrap_or_default();
    if subject.kind() == PROMPT {
        for argument in
            member(&members, "arguments").map(Json::children).unwrap_or_default().iter().take(definition::CLUES)
        {
            let fields = argument.children();
            if member(&fields, "name").is_none() {
                report.flag(argument).arg("name").arg("string");
                return;
            }
            nested.extend(fields);
        }
    }
    let mut worst = None;
    for field in members.iter().chain(&nested) {
        if let Some(wanted) = wanted_instead(subject.kind(), field)
            && worst.is_none_or(|(worst, _): (&Json, _)| worst.kind() == JsonType::Null)
        {
            worst = Some((field, wanted));
        }
    }
    if let Some((field, wanted)) = worst {
        let confidence = if field.kind() == JsonType::Null { Confidence::Low } else { Confidence::High };
        report.flag(field).confidence(confidence).arg(field.key()).arg(wanted);
    }
}

fn wanted_instead(kind: &str, field: &Json) -> Option<&'static str> {
    let is_in = |keys: &str| keys.split_ascii_whitespace().any(|key| key == field.key());
    // Nearly every field is one of these.
    if matches!((field.key(), field.kind()), ("name" | "description", JsonType::String) | ("inputSchema", _)) {
        return None;
    }
    let (_, wanted, name) = TYPES.iter().find(|(keys, ..)| is_in(keys))?;
    (field.kind() != *wanted && !OWN.iter().any(|(owner, keys)| *owner != kind && is_in(keys))).then_some(name)
}
