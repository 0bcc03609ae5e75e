use assay_sdk::prelude::*;

use crate::origin::{self, Origin};

pub(crate) static RULE: Rule = Rule {
    id: "changing-description",
    kind: Kind::Hygiene,
    severity: Severity::Low,
    subjects: &[CODE],
    tags: &["CWE-829", "MCP03:2025"],
    wording: &[
        Wording {
            language: "en",
            title: "Description is built at run time",
            message: "the description of `{0}` is made from `{1}`, so the source does not show it",
            fix: "Write the description in the source, or scan the running server too.",
        },
        Wording {
            language: "es",
            title: "La descripción se construye en tiempo de ejecución",
            message: "la descripción de `{0}` se forma con `{1}`, así que el código no la muestra",
            fix: "Escribe la descripción en el código o analiza también el servidor en ejecución.",
        },
    ],
    about: "A description that is read from a file, decoded, or made from the clock or from chance cannot be \
        judged from the source, and may differ between runs. Constants, settings and lists that are filled in are \
        not reported.",
    translations: &[Translation {
        language: "es",
        about: "Una descripción que se lee de un archivo, se descodifica o se crea a partir del reloj o del azar no se \
            puede juzgar desde el código fuente, y puede variar entre ejecuciones. No se señalan las constantes, los \
            ajustes ni las listas que se insertan en ella.",
        terms: &[],
    }],
    check: Check::Each(|code, report| origin::flag_description(code, report, &[Origin::Decoded, Origin::Changing])),
    ..Rule::DEFAULT
};
