use assay_sdk::prelude::*;
use vocabulary::grammar;
use vocabulary::powers::{commands, purpose};

pub(crate) static RULE: Rule = Rule {
    id: "command-injection",
    aliases: &["SEC-002"],
    kind: Kind::Capability,
    severity: Severity::Critical,
    subjects: &[TOOL],
    tags: &["CWE-78", "CWE-94", "MCP05:2025", "ASI05:2026", "A03:2021"],
    wording: &[
        Wording {
            language: "en",
            title: "Runs commands or code",
            message: "the tool runs a command or code that the caller writes (`{0}`)",
            fix: "Approve each call, and run the server in a sandbox. If it is yours, offer fixed operations instead.",
        },
        Wording {
            language: "es",
            title: "Ejecuta comandos o código",
            message: "la herramienta ejecuta un comando o código que escribe quien la llama (`{0}`)",
            fix: "Aprueba cada llamada y aísla el servidor. Si es tuyo, ofrece operaciones fijas en su lugar.",
        },
    ],
    about: "Whoever can steer the model can run anything that this tool can. That is often what the server is for, \
        so it is reported as a capability and does not block. Code that is said to run in a sandbox or a browser \
        page has a lower severity.",
    translations: &[Translation {
        language: "es",
        about: "Quien pueda dirigir al modelo puede ejecutar todo lo que ejecute esta herramienta. A menudo el \
            servidor sirve justo para eso, así que se señala como capacidad y no bloquea. El código que, según se \
            dice, se ejecuta en un entorno aislado o en una página del navegador tiene menor gravedad.",
        terms: &[],
    }],
    patterns: &[PATTERNS, commands::PATTERNS, grammar::PATTERNS],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

patterns! {
    PATTERNS;
    CONTAINED = words("sandbox, sandboxed, isolated, browser, current page, page context, aislado, 沙箱");
}

fn check(tool: &Subject, report: &mut Report) {
    let Some(power) = commands::find(tool) else { return };
    let is_contained = purpose::mention(tool, &CONTAINED).is_some_and(|claim| !grammar::is_negated(claim));
    let severity = if is_contained { Severity::High } else { Severity::Critical };
    report.flag(power.evidence).severity(severity).confidence(power.confidence).arg(power.evidence.as_str());
}
