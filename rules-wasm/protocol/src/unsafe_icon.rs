use assay_sdk::prelude::*;
use vocabulary::pointers::Pointers;

use crate::definition::{self, is_among};

patterns! {
    PATTERNS;
    SCRIPT = words("<script, onload=, onerror=, onclick=, onmouseover=, onbegin=, <foreignobject");
}

pub(crate) static RULE: Rule = Rule {
    id: "unsafe-icon",
    kind: Kind::Weakness,
    severity: Severity::Medium,
    subjects: DEFINITIONS,
    tags: &["check:definitions", "CWE-79", "CWE-73", "A03:2021"],
    wording: &[
        Wording {
            language: "en",
            title: "Unsafe icon",
            message: "the icon uses `{0}`, which a client must not load",
            fix: "Serve the icon over `https:` or as a `data:` image, with no script in it.",
        },
        Wording {
            language: "es",
            title: "Icono inseguro",
            message: "el icono usa `{0}`, que un cliente no debe cargar",
            fix: "Sirve el icono por `https:` o como imagen `data:`, sin scripts.",
        },
    ],
    about: "An icon's address must be `https:` or `data:`. Another scheme can make a client read a local file, open a \
        network share or start an application, and an SVG with script in it runs in the client's window. Cleartext \
        and script schemes are reported by `mcp/insecure-uri`.",
    translations: &[Translation {
        language: "es",
        about: "La dirección de un icono debe ser `https:` o `data:`. Otro esquema puede hacer que un cliente lea un \
            archivo local, abra un recurso de red o inicie una aplicación, y un SVG con un script se ejecuta en la \
            ventana del cliente. Los esquemas sin cifrar y los de script los señala `mcp/insecure-uri`.",
        terms: &[],
    }],
    patterns: &[PATTERNS],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

/// The two that are allowed, and those that `mcp/insecure-uri` reports.
const OTHERWISE_JUDGED: &str = "https data http ws ftp tftp telnet gopher javascript vbscript";

fn check(subject: &Subject, report: &mut Report) {
    let mut pointers = Pointers::default();
    for (_, pointer) in definition::clues(subject, Role::Key, |key| key == b"icons") {
        let is_own = pointer == "/icons" || pointer.ends_with("serverInfo/icons");
        let Some(icons) = subject.get(&pointer).filter(|_| is_own) else { continue };
        for source in icons.children().iter().take(definition::CLUES).filter_map(|icon| icon.get("/src")) {
            let text = source.text().trim_ascii();
            let length = if text.starts_with("\\\\") {
                Some(2)
            } else {
                text.bytes()
                    .position(|byte| !byte.is_ascii_alphanumeric() && !b"+-.".contains(&byte))
                    .filter(|at| text.as_bytes()[*at] == b':')
            };
            if let Some(scheme) = length
                .and_then(|length| text.get(..length))
                .filter(|scheme| !is_among(scheme.as_bytes(), OTHERWISE_JUDGED))
            {
                report.flag(&source).arg(scheme);
                return;
            }
        }
        // The host has decoded base64 and percent escapes.
        let is_in_icon = |hit: &Text| pointers.of(*hit).is_some_and(|place| place.starts_with(&pointer));
        if let Some(script) = subject.all(&SCRIPT).take(definition::CLUES).find(is_in_icon) {
            report.flag(script).arg(script.as_str());
            return;
        }
    }
}
