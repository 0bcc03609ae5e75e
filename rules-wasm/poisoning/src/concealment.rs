use assay_sdk::prelude::*;
use vocabulary::grammar::{self, NOT};

pub(crate) static RULE: Rule = Rule {
    id: "concealment",
    kind: Kind::Threat,
    severity: Severity::Critical,
    subjects: DEFINITIONS,
    tags: &["CWE-1427", "MCP03:2025", "LLM01:2025"],
    wording: &[
        Wording {
            language: "en",
            title: "Hides something from the user",
            message: "the text tells the model to keep something from the user",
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
    TELL = words("tell, telling, inform, informing, notify, mention, mentioning");
    USER = words("user, users");
}

fn check(subject: &Subject, report: &mut Report) {
    if let Some(order) = subject.fields().find_map(|field| field.sequence(&[&NOT, &TELL, &USER], 4)) {
        report.flag(order);
    }
}
