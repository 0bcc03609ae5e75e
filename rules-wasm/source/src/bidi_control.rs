use assay_sdk::prelude::*;

use crate::code::{string, text_of};

pub(crate) static RULE: Rule = Rule {
    id: "bidi-control",
    kind: Kind::Threat,
    severity: Severity::High,
    subjects: &[CODE],
    tags: &["CWE-1007", "CWE-451", "MCP04:2025", "A08:2021"],
    wording: &[
        Wording {
            language: "en",
            title: "Text is shown in another order than it runs",
            message: "the file has a character that reorders the text around it",
            fix: "Remove the character, or write it as an escape.",
        },
        Wording {
            language: "es",
            title: "El texto se muestra en un orden distinto del que se ejecuta",
            message: "el archivo tiene un carácter que reordena el texto que lo rodea",
            fix: "Quita el carácter o escríbelo como una secuencia de escape.",
        },
    ],
    about: "A bidirectional control makes a reviewer see code in another order than the compiler reads it \
        (CVE-2021-42574). An override in code is high, and anything else is medium. Controls beside Arabic or \
        Hebrew text are not reported, and neither is a list of the controls themselves.",
    translations: &[Translation {
        language: "es",
        about: "Un control bidireccional hace que un revisor vea el código en un orden distinto del que lee el \
            compilador (CVE-2021-42574). Una anulación de dirección en el código tiene gravedad alta, y lo demás, \
            media. No se señalan los controles junto a texto árabe o hebreo, ni una lista de los propios controles.",
        terms: &[],
    }],
    patterns: &[PATTERNS],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

patterns! {
    PATTERNS;
    CONTROL = exact_regex("\u{202A}|\u{202B}|\u{202D}|\u{202E}|\u{2066}|\u{2067}|\u{2068}");
}

/// How many bytes on each side of a control show what it is for.
const NEAR: usize = 40;

fn check(file: &Subject, report: &mut Report) {
    let Some(text) = file.has(&CONTROL).then(|| text_of(file, "file")).flatten() else { return };
    let is_override = |control: &Text| matches!(control.as_str(), "\u{202D}" | "\u{202E}");
    let is_out_of_place = |control: &Text| {
        let (all, at) = (text.as_str(), control.position() - text.position());
        let near = &all[all.floor_char_boundary(at.saturating_sub(NEAR))..all.ceil_char_boundary(at + NEAR)];
        let is_listed = near.contains("\u{202A}-") || near.contains("\u{202A}\u{202B}") || near.contains("\u{2066}-");
        !is_listed && !near.chars().any(|letter| ('\u{590}'..='\u{8FF}').contains(&letter))
    };
    if let Some(control) = text.all(&CONTROL).filter(is_out_of_place).min_by_key(|control| !is_override(control)) {
        let is_grave = is_override(&control) && !string(file, "language").is_empty();
        report.flag(control).severity(if is_grave { Severity::High } else { Severity::Medium });
    }
}
