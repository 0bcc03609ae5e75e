use assay_sdk::prelude::*;

use crate::flow::{Danger, flag_injection, purpose};

pub(crate) static RULE: Rule = Rule {
    id: "option-injection",
    kind: Kind::Weakness,
    severity: Severity::Medium,
    subjects: &[CODE],
    tags: &["CWE-88", "MCP05:2025", "A03:2021"],
    wording: &[
        Wording {
            language: "en",
            title: "Tool input can pass for an option",
            message: "`{1}` of the tool `{0}` becomes an argument that may start with a dash, through `{3}` in \
                `{2}`",
            fix: "Put `--` before the argument, or refuse one that starts with a dash.",
        },
        Wording {
            language: "es",
            title: "La entrada de una herramienta puede pasar por una opción",
            message: "`{1}` de la herramienta `{0}` se convierte en un argumento que puede empezar por un guion, \
                mediante `{3}` en `{2}`",
            fix: "Pon `--` antes del argumento o rechaza el que empiece por un guion.",
        },
    ],
    about: "With no shell, an argument such as `--output=FILE` or `--upload-pack=COMMAND` is still an option to \
        the program. Only programs with options that run commands or write files count, such as git, tar, ssh, \
        curl and find. Input after `--`, or after an option that takes it as its value, is data. A command \
        line that is built and then split at its spaces counts for any program.",
    translations: &[Translation {
        language: "es",
        about: "Aun sin shell, un argumento como `--output=FILE` o `--upload-pack=COMMAND` sigue siendo una opción \
            para el programa. Solo cuentan los programas con opciones que ejecutan comandos o escriben archivos, como \
            git, tar, ssh, curl y find. La entrada que va tras `--`, o tras una opción que la toma como valor, es un \
            dato. Una línea de comandos que se construye y luego se divide por los espacios cuenta para cualquier \
            programa.",
        terms: &[],
    }],
    patterns: &[purpose::PATTERNS],
    check: Check::Each(|call, report| flag_injection(call, report, &[Danger::Option])),
    ..Rule::DEFAULT
};
