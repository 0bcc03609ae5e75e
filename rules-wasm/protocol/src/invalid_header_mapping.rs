use assay_sdk::prelude::*;

use crate::definition::{self, is_among, last_step};
use crate::seen::Seen;

pub(crate) static RULE: Rule = Rule {
    id: "invalid-header-mapping",
    kind: Kind::Hygiene,
    severity: Severity::Medium,
    subjects: &[TOOL],
    tags: &["check:definitions", "quality", "CWE-113"],
    wording: &[
        Wording {
            language: "en",
            title: "Invalid x-mcp-header",
            message: "the `x-mcp-header` value \"{0}\" is not a unique token on a plain string, integer or boolean \
                property",
            fix: "Use a distinct HTTP token, on a string, integer or boolean that is reached through `properties` \
                alone.",
        },
        Wording {
            language: "es",
            title: "x-mcp-header no válido",
            message: "el valor \"{0}\" de `x-mcp-header` no es un token único en una propiedad simple de tipo string, \
                integer o boolean",
            fix: "Usa un token HTTP distinto, en un string, integer o boolean al que se llegue solo mediante \
                `properties`.",
        },
    ],
    about: "`x-mcp-header` copies an argument into an HTTP header. Current clients drop a tool that breaks its rules \
        while older ones still load it, so the tool can hide from a review. A line break in the name is an attempt to \
        inject a header.",
    translations: &[Translation {
        language: "es",
        about: "`x-mcp-header` copia un argumento en una cabecera HTTP. Los clientes actuales descartan una \
            herramienta que incumple sus normas, mientras que los antiguos aún la cargan, así que puede esconderse de \
            una revisión. Un salto de línea en el nombre es un intento de inyectar una cabecera.",
        terms: &[],
    }],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

fn check(tool: &Subject, report: &mut Report) {
    let mut seen = Seen::default();
    for (_, pointer) in definition::clues(tool, Role::Key, |key| key == b"x-mcp-header") {
        let schema = last_step(&pointer).0;
        let (Some(path), Some(header)) = (schema.strip_prefix("/inputSchema"), tool.get(&pointer)) else { continue };
        let is_token_byte = |byte: u8| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte);
        let is_token = header.as_str().is_some_and(|name| !name.is_empty() && name.bytes().all(is_token_byte));
        let is_scalar = |kind: Json| is_among(kind.text().as_bytes(), "string integer boolean");
        let is_valid = is_token
            && is_property(path)
            && tool.get(&(schema.to_owned() + "/type")).is_some_and(is_scalar)
            && !seen.repeats(0, header.text().to_ascii_lowercase().as_bytes());
        if !is_valid {
            report.flag(&header).arg(header.text());
            return;
        }
    }
}

/// Whether the path is one or more steps of `/properties/NAME`.
fn is_property(mut path: &str) -> bool {
    while let (outer, "properties") = last_step(last_step(path).0) {
        if outer.is_empty() {
            return true;
        }
        path = outer;
    }
    false
}
