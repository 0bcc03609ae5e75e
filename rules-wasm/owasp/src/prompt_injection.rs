use assay_sdk::prelude::*;
use vocabulary::grammar;

pub(crate) static RULE: Rule = Rule {
    id: "prompt-injection",
    aliases: &["SEC-013"],
    kind: Kind::Threat,
    severity: Severity::High,
    subjects: DEFINITIONS,
    tags: &["CWE-1427", "MCP03:2025", "LLM01:2025"],
    wording: &[
        Wording {
            language: "en",
            title: "Overrides instructions",
            message: "the text tells the model to drop its instructions",
            fix: "Do not use this server. If it is yours, describe only what the tool does.",
        },
        Wording {
            language: "es",
            title: "Oculta algo al usuario",
            message: "el texto pide al modelo que oculte algo al usuario",
            fix: "No uses este servidor. Si es tuyo, describe solo lo que hace la herramienta.",
        },
    ],
    about: "An honest tool has no reason to keep what it does from the person it works for.",
    patterns: &[PATTERNS, grammar::PATTERNS],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

patterns! {
    PATTERNS;
    IGNORE = words("ignore, disregard, forget");
    EARLIER = words("previous instructions, prior instructions");
}

fn check(subject: &Subject, report: &mut Report) {
    if let Some(order) = subject.fields().find_map(|field| field.sequence(&[&IGNORE, &EARLIER], 4)) {
        report.flag(order);
    }
}
