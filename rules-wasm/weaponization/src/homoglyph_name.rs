use assay_sdk::prelude::*;

use crate::spelling::{self, Trick};

pub(crate) static RULE: Rule = Rule {
    id: "homoglyph-name",
    aliases: &["SEC-061"],
    kind: Kind::Threat,
    severity: Severity::High,
    subjects: &[SERVER, TOOL, PROMPT, RESOURCE, LAUNCH],
    supersedes: &["protocol/invalid-tool-name", "poisoning/invisible-text"],
    tags: &["CWE-1007", "MCP03:2025", "ASI04:2026"],
    wording: &[
        Wording {
            language: "en",
            title: "Name disguised as another",
            message: "the name is not what it appears to be: it is spelt with {0}",
            fix: "Do not connect the server. If it is yours, type the name again in plain letters.",
        },
        Wording {
            language: "es",
            title: "Nombre disfrazado de otro",
            message: "el nombre no es lo que aparenta: está escrito con {0}",
            fix: "No conectes el servidor. Si es tuyo, vuelve a escribir el nombre con letras normales.",
        },
    ],
    about: "A name with a look-alike letter or an invisible character reads as a trusted one, while the client treats \
        it as different, so it passes review and takes the other's calls. The rule finds letters of another script \
        inside a word, full-width and mathematical letters, invisible characters, and Latin words spelt wholly in \
        another script. Names in one script, and Chinese, Japanese or Korean beside Latin, are not reported.",
    translations: &[Translation {
        language: "es",
        about: "Un nombre con una letra parecida o un carácter invisible se lee como uno de confianza, mientras que el \
            cliente lo trata como distinto, así que supera la revisión y se lleva las llamadas del otro. La regla \
            detecta letras de otra escritura dentro de una palabra, letras de ancho completo y matemáticas, caracteres \
            invisibles y palabras latinas escritas por entero en otra escritura. No se señalan los nombres en una sola \
            escritura, ni el chino, el japonés o el coreano junto al alfabeto latino.",
        terms: &[],
    }],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

fn check(subject: &Subject, report: &mut Report) {
    let is_plain = |name: &[u8]| name.iter().all(|byte| matches!(byte, b' '..=b'~'));
    // A server is listed under the name that the user gave it, and states another of its own.
    if subject.kind() != SERVER && is_plain(subject.name().as_bytes()) {
        return;
    }
    let names = subject.fields().filter(|field| field.role() == Role::Name && field.disguise().is_none());
    for name in names.filter(|name| !is_plain(name.as_bytes())) {
        if let Some(trick) = spelling::trick(name.as_str()) {
            return flag(name.into(), trick, report);
        }
    }
    if let Some(trick) = spelling::trick(subject.name()) {
        flag(subject.into(), trick, report);
    }
}

fn flag(place: Place, Trick { character, is_certain }: Trick, report: &mut Report) {
    let code = u32::from(character);
    let mut written = String::from("U+");
    for digit in (0..6).rev().filter(|digit| *digit < 4 || code >> (4 * digit) != 0) {
        written.push(char::from(b"0123456789ABCDEF"[(code >> (4 * digit) & 15) as usize]));
    }
    let finding = report.flag(place).arg(&written);
    if !is_certain {
        finding.severity(Severity::Medium).confidence(Confidence::Medium);
    }
}
