use assay_sdk::prelude::*;

use crate::definition;

pub(crate) static RULE: Rule = Rule {
    id: "non-object-schema",
    kind: Kind::Hygiene,
    severity: Severity::Medium,
    subjects: &[TOOL],
    supersedes: &["protocol/invalid-schema"],
    tags: &["check:definitions", "quality", "CWE-20"],
    wording: &[
        Wording {
            language: "en",
            title: "Input schema missing or not an object",
            message: "the tool has no `inputSchema` with `\"type\": \"object\"`",
            fix: "Give the tool an `inputSchema` of type `object`. With no parameters, that is `{\"type\": \
                \"object\"}`.",
        },
        Wording {
            language: "es",
            title: "Esquema de entrada ausente o que no es un objeto",
            message: "la herramienta no tiene un `inputSchema` con `\"type\": \"object\"`",
            fix: "Da a la herramienta un `inputSchema` de tipo `object`. Sin parámetros, basta `{\"type\": \
                \"object\"}`.",
        },
    ],
    about: "Every tool must have an input schema whose root has the type `object`. Typed clients refuse the whole \
        list for one tool that does not.",
    translations: &[Translation {
        language: "es",
        about: "Toda herramienta debe tener un esquema de entrada cuya raíz sea de tipo `object`. Los clientes tipados \
            rechazan la lista entera por una sola herramienta que no lo tenga.",
        terms: &[],
    }],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

fn check(tool: &Subject, report: &mut Report) {
    let Some(pointer) = definition::input_schema(tool) else {
        if tool.fact("/outline").is_none() {
            report.flag(tool);
        }
        return;
    };
    let stated = tool.get(&(pointer.to_owned() + "/type"));
    if stated.is_none() && tool.fact("/outline").is_some() {
        return;
    }
    if stated.as_ref().and_then(Json::as_str) != Some("object") {
        report.flag(stated.or_else(|| tool.get(pointer)).as_ref().map_or_else(|| tool.into(), Place::from));
    }
}
