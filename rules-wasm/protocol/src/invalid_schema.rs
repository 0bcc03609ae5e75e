use assay_sdk::prelude::*;

use crate::definition;

pub(crate) static RULE: Rule = Rule {
    id: "invalid-schema",
    kind: Kind::Hygiene,
    severity: Severity::Medium,
    subjects: &[TOOL],
    tags: &["check:definitions", "quality", "CWE-20"],
    wording: &[
        Wording {
            language: "en",
            title: "Invalid JSON Schema",
            message: "the schema is not valid: {0}",
            fix: "Correct the schema for the dialect that its `$schema` names, or for 2020-12 if it names none.",
        },
        Wording {
            language: "es",
            title: "JSON Schema no válido",
            message: "el esquema no es válido: {0}",
            fix: "Corrige el esquema según el dialecto que indique su `$schema`, o según 2020-12 si no indica ninguno.",
        },
    ],
    about: "A model's API refuses a request that holds an invalid schema, and a client cannot check arguments against \
        one. Input and output schemas are validated in their declared dialect, and local references must lead \
        somewhere. Nothing is fetched. The first fault of each schema is reported.",
    translations: &[Translation {
        language: "es",
        about: "La API de un modelo rechaza una petición con un esquema no válido, y un cliente no puede comprobar \
            argumentos con él. Los esquemas de entrada y de salida se validan en el dialecto que declaran, y las \
            referencias locales deben llevar a alguna parte. No se descarga nada. Se señala el primer defecto de cada \
            esquema.",
        terms: &[
            (
                "the dialect is not one of JSON Schema's drafts, and is not fetched",
                "el dialecto no es ninguna de las versiones de JSON Schema, y no se descarga",
            ),
            (
                "it does not fit its dialect's meta-schema, and is too large to say where",
                "no se ajusta al metaesquema de su dialecto, y es demasiado grande para decir dónde",
            ),
        ],
    }],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

fn check(tool: &Subject, report: &mut Report) {
    let output = definition::has_output_schema(tool).then_some("/outputSchema");
    for schema in [definition::input_schema(tool), output].into_iter().flatten() {
        if let Some(problem) = host::check_schema(tool, schema).first() {
            let place = tool.get(&problem.pointer).as_ref().map_or_else(|| tool.into(), Place::from);
            report.flag(place).arg(&problem.message);
        } else if let Some(reference) = dangling(tool, schema) {
            report.flag(reference).arg(&("$ref ".to_owned() + reference.as_str()));
        }
    }
}

fn dangling<'a>(tool: &'a Subject, schema: &str) -> Option<Text<'a>> {
    // A percent sign is an escape, and an `$id` starts a new root.
    let references = definition::clues(tool, Role::Other, |text| text.starts_with(b"#/") && !text.contains(&b'%'));
    let is_dangling = |(reference, pointer): &&(Text, String)| {
        let target = schema.to_owned() + reference.as_str().get(1..).unwrap_or_default();
        pointer.starts_with(schema) && pointer.ends_with("/$ref") && tool.get(&target).is_none()
    };
    let (reference, _) = references.iter().find(is_dangling)?;
    definition::clues(tool, Role::Key, |key| key == b"$id").is_empty().then_some(*reference)
}
