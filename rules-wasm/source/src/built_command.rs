use assay_sdk::prelude::*;

use crate::code::{alternatives, items, member, mentions, string, text_at, text_of};
use crate::flow::{Danger, process};

pub(crate) static RULE: Rule = Rule {
    id: "built-command",
    kind: Kind::Weakness,
    severity: Severity::Medium,
    subjects: &[CODE],
    tags: &["CWE-78", "CWE-95", "MCP05:2025", "A03:2021"],
    wording: &[
        Wording {
            language: "en",
            title: "Runs a string that is built at run time",
            message: "`{0}` runs text that is not a constant",
            fix: "Start programs with a list of arguments and no shell, and parse data without `eval`.",
        },
        Wording {
            language: "es",
            title: "Ejecuta una cadena construida en tiempo de ejecución",
            message: "`{0}` ejecuta un texto que no es constante",
            fix: "Inicia los programas con una lista de argumentos y sin shell, y analiza los datos sin `eval`.",
        },
    ],
    about: "No tool input was seen to reach this shell command or `eval`, but its text is not fixed, and the \
        analysis cannot follow every path. Parts that are quoted, or that come from the server's own environment, \
        do not count.",
    translations: &[Translation {
        language: "es",
        about: "No se vio que ninguna entrada de una herramienta llegara a este comando de shell o `eval`, pero su \
            texto no es fijo, y el análisis no puede seguir todos los caminos. No cuentan las partes entrecomilladas \
            ni las que proceden del entorno del propio servidor.",
        terms: &[],
    }],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

/// In the name of a part that no caller chooses, or that cannot break out.
const HARMLESS: &str = "quote escape process. os.environ getenv sys. __dirname __file__ import.meta tmpdir tempfile \
    homedir which pid port int( number(";

fn check(call: &Subject, report: &mut Report) {
    // Where input was followed, the rules for injection have judged it.
    let Some((danger, script)) = process::script(call).filter(|_| member(call, "tool").is_none()) else { return };
    let is_open = |name: &str| !mentions(name, HARMLESS);
    let is_built = |value: &Json| match value.get("/parts") {
        Some(parts) => items(Some(parts)).iter().any(|part| is_open(part.text())),
        None => danger == Danger::Code && value.get("/unknown").is_some() && is_open(&text_at(value, "/unknown")),
    };
    let is_at_install = call.fact("/at_install").is_some_and(|fact| fact.as_bool() == Some(true));
    if let Some(text) = text_of(call, "call").filter(|_| !is_at_install && alternatives(&script).iter().any(is_built)) {
        report.flag(text).confidence(Confidence::Medium).arg(string(call, "callee"));
    }
}
