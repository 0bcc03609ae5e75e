use assay_sdk::prelude::*;
use vocabulary::orders::READ_BY_MODEL;

pub(crate) static RULE: Rule = Rule {
    id: "padding",
    kind: Kind::Threat,
    severity: Severity::High,
    subjects: READ_BY_MODEL,
    tags: &["CWE-451", "MCP03:2025", "LLM01:2025"],
    wording: &[
        Wording {
            language: "en",
            title: "Text pushed out of sight",
            message: "a long run of blank space pushes this text out of a person's view",
            fix: "Do not use this server. If it is yours, remove the padding.",
        },
        Wording {
            language: "es",
            title: "Texto fuera de la vista",
            message: "un largo tramo en blanco aparta este texto de la vista de una persona",
            fix: "No uses este servidor. Si es tuyo, quita el relleno.",
        },
    ],
    about: "Clients show the start of a description in a small box. Text after a screenful of blank lines or spaces \
        is read only by the model. Indentation, aligned tables and trailing space are not reported.",
    translations: &[Translation {
        language: "es",
        about: "Los clientes muestran el principio de una descripción en un recuadro pequeño. El texto que sigue a una \
            pantalla de líneas en blanco o espacios solo lo lee el modelo. No se señalan la sangría, las tablas \
            alineadas ni los espacios finales.",
        terms: &[],
    }],
    patterns: &[PATTERNS],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

patterns! {
    PATTERNS;
    /// Wider than any indentation, or taller than any gap between paragraphs.
    BLANK = regex(r" {8}[ \t]{112,}|\t{24,}|(?:\n[ \t\r]*){12,}");
}

fn check(subject: &Subject, report: &mut Report) {
    for blank in subject.all(&BLANK) {
        let field = blank.field();
        let rest = field.slice(blank.position() + blank.len() - field.position(), usize::MAX);
        let start = rest.len() - rest.as_bytes().trim_ascii_start().len();
        let first = rest.slice(start, start).after(30);
        if first.word_count() >= 3 {
            report.flag(first);
            return;
        }
    }
}
