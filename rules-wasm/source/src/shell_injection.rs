use assay_sdk::prelude::*;

use crate::flow::{Danger, flag_injection, purpose};

pub(crate) static RULE: Rule = Rule {
    id: "shell-injection",
    kind: Kind::Weakness,
    severity: Severity::Critical,
    subjects: &[CODE],
    tags: &["CWE-78", "MCP05:2025", "ASI05:2026", "A03:2021"],
    wording: &[
        Wording {
            language: "en",
            title: "Tool input reaches a shell",
            message: "`{1}` of the tool `{0}` becomes a shell command, through `{3}` in `{2}`",
            fix: "Start the program with a list of arguments and no shell.",
        },
        Wording {
            language: "es",
            title: "La entrada de una herramienta llega a un intérprete de comandos",
            message: "`{1}` de la herramienta `{0}` se convierte en un comando de shell, mediante `{3}` en `{2}`",
            fix: "Inicia el programa con una lista de argumentos y sin shell.",
        },
    ],
    about: "Whoever can steer the model can add a command of their own. The rule follows input into a shell call, \
        a process with its `shell` option on, and the script of `sh -c`. Quoting, an allow-list, a numeric type, \
        or a check that leaves none of the shell's special characters keeps it quiet. A tool that is meant to run \
        the caller's command is reported by `source/declared-power` instead.",
    translations: &[Translation {
        language: "es",
        about: "Quien pueda dirigir al modelo puede añadir un comando propio. La regla sigue la entrada hasta una \
            llamada al shell, un proceso con la opción `shell` activada y el script de `sh -c`. Evitan el hallazgo el \
            entrecomillado, una lista de valores permitidos, un tipo numérico o una comprobación que no deje ningún \
            carácter especial del shell. Una herramienta destinada a ejecutar el comando de quien llama se señala en \
            cambio con `source/declared-power`.",
        terms: &[],
    }],
    patterns: &[purpose::PATTERNS],
    check: Check::Each(|call, report| flag_injection(call, report, &[Danger::Shell])),
    ..Rule::DEFAULT
};
