use assay_sdk::prelude::*;

use crate::definition;

pub(crate) static RULE: Rule = Rule {
    id: "missing-description",
    kind: Kind::Hygiene,
    severity: Severity::Low,
    subjects: &[TOOL, PROMPT],
    tags: &["quality", "CWE-1059"],
    wording: &[
        Wording {
            language: "en",
            title: "No description",
            message: "`{0}` has no description",
            fix: "Say what it does, when to use it and what it returns.",
        },
        Wording {
            language: "es",
            title: "Sin descripción",
            message: "`{0}` no tiene descripción",
            fix: "Explica qué hace, cuándo usarlo y qué devuelve.",
        },
    ],
    about: "A model chooses a tool by its description, and a user approves it by the same text. With none, both have \
        only the name to go on.",
    translations: &[Translation {
        language: "es",
        about: "Un modelo elige una herramienta por su descripción, y el usuario la aprueba por ese mismo texto. Sin \
            ella, ambos solo pueden guiarse por el nombre.",
        terms: &[],
    }],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

fn check(subject: &Subject, report: &mut Report) {
    if subject.description().is_some_and(|text| !text.as_bytes().trim_ascii().is_empty()) {
        return;
    }
    // A description of another type is reported as that.
    let is_mistyped = |value: &Json| !matches!(value.kind(), JsonType::String | JsonType::Null);
    if !definition::member(&definition::members(subject), "description").is_some_and(is_mistyped)
        && subject.fact("/outline").is_none()
    {
        report.flag(subject).arg(subject.name());
    }
}
