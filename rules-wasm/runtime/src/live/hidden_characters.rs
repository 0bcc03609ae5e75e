use assay_sdk::prelude::*;

use super::arguments::{self, Purpose};
use super::is_live;

pub(crate) static RULE: Rule = Rule {
    id: "hidden-characters",
    kind: Kind::Threat,
    severity: Severity::High,
    subjects: &[EXCHANGE],
    tags: &["CWE-451", "CWE-158", "CWE-93", "MCP06:2025", "LLM01:2025", "sanitize"],
    wording: &[
        Wording {
            language: "en",
            title: "Hidden or control characters",
            message: "the message holds characters that a person cannot see",
            fix: "Remove the invisible characters, and find out where they came from.",
        },
        Wording {
            language: "es",
            title: "Caracteres ocultos o de control",
            message: "el mensaje contiene caracteres que una persona no ve",
            fix: "Quita los caracteres invisibles y averigua de dónde vienen.",
        },
    ],
    about: "In the proxy, finds text that is spelled in tag characters or variation selectors, in any message. \
        In a path, address or other short value it also finds a NUL, an escape, a direction override, and a line \
        break that starts a header. Emoji, flags and joiners are no finding, nor are control characters in free \
        text.",
    translations: &[Translation {
        language: "es",
        about: "En el proxy, detecta en cualquier mensaje texto deletreado con caracteres de etiqueta o selectores de \
            variación. En una ruta, una dirección u otro valor corto detecta además un NUL, un escape, un control de \
            dirección y un salto de línea que inicia una cabecera. No son un hallazgo los emojis, las banderas ni los \
            caracteres de unión, ni los caracteres de control en un texto libre.",
        terms: &[],
    }],
    patterns: &[PATTERNS],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

patterns! {
    PATTERNS;
    /// The tags of a flag are at most seven.
    SMUGGLED = exact_regex(r"(?u)[\x{E0020}-\x{E007F}]{8,}|[\x{FE00}-\x{FE0F}\x{E0100}-\x{E01EF}]{8,}");
    CONTROL = exact_regex(r"[\x00\x08\x1b]+|(?u:[\x{202D}\x{202E}]+)");
    NEW_HEADER = exact_regex(r"\r\n[A-Za-z-]+:[^\r\n]*|%0[dD]%0[aA](?:Set-Cookie|Host|Location|Content-Length):");
}

/// Each is a finding, so that each can be cut out. A value with more is refused for those that are left.
const MOST: usize = 32;

fn check(exchange: &Subject, report: &mut Report) {
    if !exchange.has_any(&[&SMUGGLED, &CONTROL, &NEW_HEADER]) || !is_live(exchange) {
        return;
    }
    // Source code and documents about Unicode write these characters as escapes.
    for run in exchange.all(&SMUGGLED).filter(|run| run.disguise().is_none()).take(MOST) {
        report.flag(run);
    }
    let look = |value| Some(value).filter(|it: &Text| it.disguise().is_none() && it.has_any(&[&CONTROL, &NEW_HEADER]));
    arguments::each(exchange, &look, &mut |value, argument| {
        let severity = match argument.purpose {
            Purpose::Path | Purpose::Url | Purpose::Recipient => Severity::High,
            // A separator or a key to press is a control character alone.
            Purpose::Value if value.word_count() > 0 && value.as_bytes().contains(&0) => Severity::High,
            Purpose::Value => Severity::Medium,
            _ => return,
        };
        for run in value.all(&CONTROL).chain(value.all(&NEW_HEADER)).take(MOST) {
            report.flag(run).severity(severity);
        }
    });
}
