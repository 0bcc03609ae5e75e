use assay_sdk::prelude::*;
use vocabulary::launch;

use super::arguments::{self, Found, Purpose};

pub(crate) static RULE: Rule = Rule {
    id: "script-injection",
    kind: Kind::Threat,
    severity: Severity::High,
    subjects: &[EXCHANGE],
    tags: &["CWE-79", "MCP05:2025", "LLM05:2025", "A03:2021", "sanitize"],
    wording: &[
        Wording {
            language: "en",
            title: "Script in an argument",
            message: "`{0}` is not for markup, yet its value holds a script",
            fix: "Send only the value that the parameter asks for. If the server is yours, escape values where \
                it writes HTML.",
        },
        Wording {
            language: "es",
            title: "Script en un argumento",
            message: "`{0}` no es para marcado, pero su valor contiene un script",
            fix: "Envía solo el valor que pide el parámetro. Si el servidor es tuyo, escapa los valores donde \
                escriba HTML.",
        },
    ],
    about: "In the proxy, finds a `script` element, an event handler or a `javascript:` URL in a name, address \
        or other short value. Parameters for markup, code, searches and free text are not judged.",
    translations: &[Translation {
        language: "es",
        about: "En el proxy, detecta un elemento `script`, un manejador de eventos o una URL `javascript:` en un \
            nombre, una dirección u otro valor corto. No se juzgan los parámetros destinados a marcado, código, \
            búsquedas o texto libre.",
        terms: &[],
    }],
    patterns: &[PATTERNS],
    check: Check::Each(|exchange, report| arguments::report(exchange, report, find)),
    ..Rule::DEFAULT
};

patterns! {
    PATTERNS;
    ELEMENT = regex(r"(?:<|%3c)(?:script[\s>/%]|(?:img|svg|iframe|body|details|video|input)[\s/][^>]*\bon[a-z]+\s*=)");
    SCHEME = words("javascript:, vbscript:");
}

const DEEDS: &str = "alert prompt confirm eval fetch document. localstorage src";

pub(super) fn find<'a>(exchange: &'a Subject, found: Found<'_, 'a>) {
    if !exchange.has_any(&[&ELEMENT, &SCHEME]) {
        return;
    }
    arguments::each(exchange, &script, &mut |script, argument| {
        if let Purpose::Value | Purpose::Path | Purpose::Url | Purpose::Recipient = argument.purpose {
            found(script, argument, Severity::High);
        }
    });
}

fn script(value: Text<'_>) -> Option<Text<'_>> {
    let opens_value = |scheme: &Text| value.as_str().trim_start().starts_with(scheme.as_str());
    let start = value.find(&ELEMENT).or_else(|| value.find(&SCHEME).filter(opens_value))?;
    let script = value.slice(start.position() - value.position(), value.len());
    // "JavaScript: the alert function" is a title.
    let is_code = script.as_str().starts_with(['<', '%']) || script.as_str().contains(['(', '=']);
    (is_code && DEEDS.split(' ').any(|deed| launch::holds(script.slice(0, 512).as_bytes(), deed))).then_some(script)
}
