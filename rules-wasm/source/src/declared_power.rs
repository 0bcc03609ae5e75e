use assay_sdk::prelude::*;

use crate::flow::{Danger, Verdict, purpose, reaching};

pub(crate) static RULE: Rule = Rule {
    id: "declared-power",
    kind: Kind::Capability,
    severity: Severity::Critical,
    subjects: &[CODE],
    tags: &["CWE-749", "LLM06:2025", "ASI02:2026"],
    wording: &[
        Wording {
            language: "en",
            title: "Acts on the caller's command, query, address or path",
            message: "the tool `{0}` hands `{1}` to `{3}` in `{2}`, as it is meant to",
            fix: "Approve each call, and run the server in a sandbox with only the files and hosts that it needs.",
        },
        Wording {
            language: "es",
            title: "Actúa sobre el comando, la consulta, la dirección o la ruta de quien llama",
            message: "la herramienta `{0}` entrega `{1}` a `{3}` en `{2}`, como está previsto",
            fix: "Aprueba cada llamada y aísla el servidor, con solo los archivos y hosts que necesita.",
        },
    ],
    about: "The source confirms a power that the tool openly has: the input is the whole command, code, query, \
        address or path, and nothing confines it. That is what shell, database, fetch and file servers are for, so \
        it does not block. Commands and code are critical, and the rest are of medium severity.",
    translations: &[Translation {
        language: "es",
        about: "El código fuente confirma una capacidad que la herramienta tiene abiertamente: la entrada es el \
            comando, el código, la consulta, la dirección o la ruta completos, y nada la confina. Para eso sirven los \
            servidores de shell, de bases de datos, de descarga y de archivos, así que no bloquea. Los comandos y el \
            código tienen gravedad crítica, y el resto, media.",
        terms: &[],
    }],
    patterns: &[purpose::PATTERNS],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

fn check(call: &Subject, report: &mut Report) {
    let dangers = [Danger::Shell, Danger::Code, Danger::Program, Danger::Path, Danger::Url, Danger::Query];
    if let Some(reach) = reaching(call, &dangers).filter(|reach| reach.verdict == Verdict::Declared) {
        let runs = matches!(reach.danger, Danger::Shell | Danger::Code | Danger::Program);
        reach.finding(call).flag(report).severity(if runs { Severity::Critical } else { Severity::Medium });
    }
}
