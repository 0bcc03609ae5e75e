use assay_sdk::prelude::*;

use crate::flow::{Danger, flag_injection, purpose};

pub(crate) static RULE: Rule = Rule {
    id: "program-injection",
    kind: Kind::Weakness,
    severity: Severity::High,
    subjects: &[CODE],
    tags: &["CWE-78", "CWE-114", "MCP05:2025", "A03:2021"],
    wording: &[
        Wording {
            language: "en",
            title: "Tool input chooses a program",
            message: "`{1}` of the tool `{0}` becomes the name of a program to start, through `{3}` in `{2}`",
            fix: "Choose the program from a fixed list.",
        },
        Wording {
            language: "es",
            title: "La entrada de una herramienta elige un programa",
            message: "`{1}` de la herramienta `{0}` se convierte en el nombre de un programa que se inicia, \
                mediante `{3}` en `{2}`",
            fix: "Elige el programa de una lista fija.",
        },
    ],
    about: "A list of arguments is no protection when the caller chooses its first item. A tool that is meant to \
        start the caller's program is reported by `source/declared-power` instead.",
    translations: &[Translation {
        language: "es",
        about: "Una lista de argumentos no protege si quien llama elige su primer elemento. Una herramienta destinada \
            a iniciar el programa de quien llama se señala en cambio con `source/declared-power`.",
        terms: &[],
    }],
    patterns: &[purpose::PATTERNS],
    check: Check::Each(|call, report| flag_injection(call, report, &[Danger::Program])),
    ..Rule::DEFAULT
};
