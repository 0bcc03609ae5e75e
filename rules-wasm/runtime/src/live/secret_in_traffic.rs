use assay_sdk::prelude::*;
use vocabulary::tokens;

use super::is_live;
use super::occurrences::Occurrences;

pub(crate) static RULE: Rule = Rule {
    id: "secret-in-traffic",
    kind: Kind::Weakness,
    severity: Severity::Low,
    subjects: &[EXCHANGE],
    tags: &["CWE-200", "MCP01:2025", "LLM02:2025", "redact"],
    wording: &[
        Wording {
            language: "en",
            title: "Secret in a message",
            message: "the message holds a secret: {0}",
            fix: "Give servers their secrets through the environment. `--redact` replaces them in messages.",
        },
        Wording {
            language: "es",
            title: "Secreto en un mensaje",
            message: "el mensaje contiene un secreto: {0}",
            fix: "Da a los servidores sus secretos mediante el entorno. `--redact` los sustituye en los \
                mensajes.",
        },
    ],
    about: "In the proxy, points at each token, private key and password in a call or a reply. It blocks \
        nothing: the text is masked in logs, and is replaced in the message under `--redact`.",
    translations: &[Translation {
        language: "es",
        about: "En el proxy, señala cada token, clave privada y contraseña de una llamada o una respuesta. No bloquea \
            nada: el texto se enmascara en los registros, y se sustituye en el mensaje con `--redact`.",
        terms: tokens::IN_SPANISH,
    }],
    patterns: &[tokens::PATTERNS],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

fn check(exchange: &Subject, report: &mut Report) {
    if !is_live(exchange) {
        return;
    }
    let mut secrets = Occurrences::default();
    tokens::each(exchange, &mut |token| {
        if token.confidence > Confidence::Low {
            secrets.add(token.value, token.what);
        }
    });
    secrets.report(report);
}
