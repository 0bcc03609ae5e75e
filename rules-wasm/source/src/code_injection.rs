use assay_sdk::prelude::*;

use crate::flow::{Danger, flag_injection, purpose};

pub(crate) static RULE: Rule = Rule {
    id: "code-injection",
    kind: Kind::Weakness,
    severity: Severity::Critical,
    subjects: &[CODE],
    tags: &["CWE-94", "CWE-95", "CWE-502", "CWE-1336", "MCP05:2025", "ASI05:2026", "A03:2021"],
    wording: &[
        Wording {
            language: "en",
            title: "Tool input is run as code",
            message: "`{1}` of the tool `{0}` becomes code that is run, through `{3}` in `{2}`",
            fix: "Parse the input as data, with a parser that cannot run code.",
        },
        Wording {
            language: "es",
            title: "La entrada de una herramienta se ejecuta como código",
            message: "`{1}` de la herramienta `{0}` se convierte en código que se ejecuta, mediante `{3}` en `{2}`",
            fix: "Analiza la entrada como datos, con un analizador que no pueda ejecutar código.",
        },
    ],
    about: "`eval` and its kin, an interpreter's inline script, a template's source, pickle and unsafe YAML all \
        run what they are given with the server's rights. A calculator that uses `eval` is the usual case. A tool \
        that is meant to run the caller's code is reported by `source/declared-power` instead.",
    translations: &[Translation {
        language: "es",
        about: "`eval` y similares, el script en línea de un intérprete, el código de una plantilla, pickle y el YAML \
            inseguro ejecutan lo que reciben con los permisos del servidor. El caso típico es una calculadora que usa \
            `eval`. Una herramienta destinada a ejecutar el código de quien llama se señala en cambio con \
            `source/declared-power`.",
        terms: &[],
    }],
    patterns: &[purpose::PATTERNS],
    check: Check::Each(|call, report| flag_injection(call, report, &[Danger::Code, Danger::Loaded])),
    ..Rule::DEFAULT
};
