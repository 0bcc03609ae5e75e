use assay_sdk::prelude::*;

use crate::definition::{self, member};

pub(crate) static RULE: Rule = Rule {
    id: "invalid-tool-name",
    kind: Kind::Hygiene,
    severity: Severity::Low,
    subjects: &[TOOL],
    tags: &["check:definitions", "quality", "CWE-684"],
    wording: &[
        Wording {
            language: "en",
            title: "Tool name that clients may refuse",
            message: "the name is not 1 to 128 of the characters `A-Z a-z 0-9 _ . -`",
            fix: "Rename the tool, and put the readable name in `title`.",
        },
        Wording {
            language: "es",
            title: "Nombre de herramienta que los clientes pueden rechazar",
            message: "el nombre no consta de 1 a 128 caracteres de `A-Z a-z 0-9 _ . -`",
            fix: "Cambia el nombre de la herramienta y pon el nombre legible en `title`.",
        },
    ],
    about: "The specification asks for tool names of at most 128 ASCII letters, digits, underscores, dots and \
        hyphens. Model APIs refuse other names, so clients drop such a tool or rewrite its name.",
    translations: &[Translation {
        language: "es",
        about: "La especificación pide nombres de herramienta de 128 caracteres como máximo: letras ASCII, cifras, \
            guiones bajos, puntos y guiones. Las API de los modelos rechazan otros nombres, así que los clientes \
            descartan la herramienta o le cambian el nombre.",
        terms: &[],
    }],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

const LONGEST: usize = 128;

fn check(tool: &Subject, report: &mut Report) {
    let members = definition::members(tool);
    let Some(name) = member(&members, "name").filter(|name| name.kind() == JsonType::String) else { return };
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte);
    if !(1..=LONGEST).contains(&name.text().len()) || !name.text().bytes().all(is_allowed) {
        report.flag(name);
    }
}
