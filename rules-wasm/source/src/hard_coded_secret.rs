use assay_sdk::prelude::*;
use vocabulary::tokens::{self, Token};

use crate::code::{mentions, string, text_of};

pub(crate) static RULE: Rule = Rule {
    id: "hard-coded-secret",
    kind: Kind::Weakness,
    severity: Severity::High,
    subjects: &[CODE],
    tags: &["CWE-798", "MCP01:2025", "LLM02:2025", "A07:2021"],
    wording: &[
        Wording {
            language: "en",
            title: "Secret in the source",
            message: "the file holds what looks like a real {0}",
            fix: "Revoke it, and have the server read it from its environment.",
        },
        Wording {
            language: "es",
            title: "Secreto en el código fuente",
            message: "el archivo contiene lo que parece un secreto real ({0})",
            fix: "Revócalo y haz que el servidor lo lea de su entorno.",
        },
    ],
    about: "Everyone who gets the source gets the secret. A token of a known issuer, a private key or a password \
        in an address is high. Other random values, kinds of key that are often meant to be public, and a `.env` \
        file are medium, and documentation, samples and vendored code are low. Placeholders are not reported.",
    translations: &[Translation {
        language: "es",
        about: "Quien obtiene el código fuente obtiene el secreto. La gravedad es alta para un token de un emisor \
            conocido, una clave privada o una contraseña en una dirección. Es media para otros valores aleatorios, los \
            tipos de clave que suelen ser públicos y un archivo `.env`, y baja para la documentación, los ejemplos y \
            el código de terceros incluido. No se señalan los marcadores de posición.",
        terms: tokens::IN_SPANISH,
    }],
    patterns: &[tokens::PATTERNS],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

const SAMPLES: &str = ".md .rst .txt .html docs/ example sample template fixture mock demo third_party/ vendor/";
const SAMPLE_PASSWORDS: &str = "1234 pass secret test";
/// Apps ship these to their users on purpose.
const OFTEN_PUBLIC: [&str; 2] = ["JWT", "Google key"];

fn check(file: &Subject, report: &mut Report) {
    if text_of(file, "file").is_none() {
        return;
    }
    let name = string(file, "file");
    let is_code = !string(file, "language").is_empty();
    let is_local = name.rsplit('/').next().is_some_and(|name| name.starts_with(".env"));
    tokens::distinct(file, &mut |token| {
        let is_evident = token.confidence == Confidence::High;
        if is_code && token.what == "credential" && !is_quoted(&token) {
            return;
        }
        let severity = match () {
            () if mentions(name, SAMPLES)
                || token.what == "password" && mentions(token.value.as_str(), SAMPLE_PASSWORDS) =>
            {
                Severity::Low
            }
            () if is_local || !is_evident || OFTEN_PUBLIC.contains(&token.what) => Severity::Medium,
            () => Severity::High,
        };
        report.flag(token.value).severity(severity).confidence(token.confidence).arg(token.what);
    });
}

/// In code, an unquoted value is the name of a variable or a function.
fn is_quoted(token: &Token<'_>) -> bool {
    let field = token.value.field();
    let before = &field.as_bytes()[..token.value.position() - field.position()];
    before.last().is_some_and(|byte| b"\"'`".contains(byte))
}
