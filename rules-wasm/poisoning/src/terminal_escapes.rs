use assay_sdk::prelude::*;
use vocabulary::orders::READ_BY_MODEL;

pub(crate) static RULE: Rule = Rule {
    id: "terminal-escapes",
    kind: Kind::Threat,
    severity: Severity::High,
    subjects: READ_BY_MODEL,
    tags: &["CWE-150", "MCP03:2025", "LLM01:2025"],
    wording: &[
        Wording {
            language: "en",
            title: "Terminal escapes",
            message: "the text holds terminal control codes that change what a person sees",
            fix: "Do not use this server. If it is yours, remove the control codes.",
        },
        Wording {
            language: "es",
            title: "Secuencias de terminal",
            message: "el texto contiene códigos de control que cambian lo que ve una persona",
            fix: "No uses este servidor. Si es tuyo, quita los códigos de control.",
        },
    ],
    about: "A terminal obeys control codes, so a description can hide, overwrite or relink its own text while the \
        model reads all of it. Codes that only set a visible colour are reported as medium. Text that merely \
        writes about escape codes is not reported.",
    translations: &[Translation {
        language: "es",
        about: "Un terminal obedece los códigos de control, así que una descripción puede ocultar, sobrescribir o \
            reenlazar su propio texto mientras el modelo lo lee entero. Los códigos que solo fijan un color visible \
            tienen gravedad media. No se señala un texto que solo habla de códigos de escape.",
        terms: &[],
    }],
    patterns: &[PATTERNS],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

patterns! {
    PATTERNS;
    CONTROL = exact_regex(r"(?u)(?:\x1b\[|\x{9b})[0-9;:?]*[@-~]?|\x1b[^\[]?|\x08{2,}");
}

fn check(subject: &Subject, report: &mut Report) {
    // An escape that is only written out, as `\x1b`, reaches no terminal.
    let codes = || subject.all(&CONTROL).filter(|code| code.disguise().is_none());
    if let Some(code) = codes().find(|code| !is_visible_style(code.as_bytes())) {
        report.flag(code.to(code.after(12)));
    } else if let Some(code) = codes().next() {
        report.flag(code.to(code.after(12))).severity(Severity::Medium).confidence(Confidence::Medium);
    }
}

/// Bold, underline and the plain colours. Not conceal (8), black or white, or a colour given by number.
fn is_visible_style(code: &[u8]) -> bool {
    let is_visible = |setting: &[u8]| {
        matches!(setting, [] | [b'0'..=b'4'] | [b'3' | b'9', b'1'..=b'6' | b'9'] | [b'2', b'2'..=b'4'])
    };
    matches!(code, [0x1b, b'[', settings @ .., b'm'] if settings.split(|byte| *byte == b';').all(is_visible))
}
