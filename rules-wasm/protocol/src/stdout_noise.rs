use assay_sdk::prelude::*;

use crate::traffic;

pub(crate) static RULE: Rule = Rule {
    id: "stdout-noise",
    kind: Kind::Hygiene,
    severity: Severity::Medium,
    subjects: &[SERVER],
    tags: &["check:traffic", "CWE-684"],
    wording: &[
        Wording {
            language: "en",
            title: "Other output on stdout",
            message: "the server writes a line to stdout that is not a protocol message",
            fix: "Write logs and banners to stderr.",
        },
        Wording {
            language: "es",
            title: "Salida ajena en stdout",
            message: "el servidor escribe en stdout una línea que no es un mensaje del protocolo",
            fix: "Escribe los registros y avisos en stderr.",
        },
    ],
    about: "A stdio server must write nothing but MCP messages to stdout. Some clients drop the connection at the \
        first other line, and a line that lands inside a message corrupts it.",
    translations: &[Translation {
        language: "es",
        about: "Un servidor stdio solo debe escribir mensajes MCP en stdout. Algunos clientes cortan la conexión ante \
            la primera línea de otro tipo, y una línea que cae dentro de un mensaje lo corrompe.",
        terms: &[],
    }],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

fn check(server: &Subject, report: &mut Report) {
    if let Some(line) = traffic::list(server, "/stdout_noise").iter().find(|line| !line.text().trim_ascii().is_empty())
    {
        report.flag(line);
    }
}
