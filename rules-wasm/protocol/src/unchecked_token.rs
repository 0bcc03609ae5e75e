use assay_sdk::prelude::*;

use crate::probe::Probe;

pub(crate) static RULE: Rule = Rule {
    id: "unchecked-token",
    kind: Kind::Weakness,
    severity: Severity::High,
    subjects: &[EXCHANGE],
    tags: &["check:invalid-token", "CWE-287", "MCP07:2025", "A07:2021"],
    wording: &[
        Wording {
            language: "en",
            title: "Made-up token is accepted",
            message: "`{0}` showed more to a made-up bearer token than to a caller with none",
            fix: "Verify each token's signature, audience and expiry before you serve the request, and answer HTTP \
                401 otherwise.",
        },
        Wording {
            language: "es",
            title: "Se acepta un token inventado",
            message: "`{0}` mostró más a un token inventado que a quien llama sin ninguno",
            fix: "Verifica la firma, la audiencia y la caducidad de cada token antes de atender la petición, y \
                responde HTTP 401 si fallan.",
        },
    ],
    about: "The server asks for a token, but takes any. No tool is called, so a server that only passes tokens on to \
        another service is reported too; the specification forbids that as well.",
    translations: &[Translation {
        language: "es",
        about: "El servidor pide un token, pero acepta cualquiera. No se llama a ninguna herramienta, así que también \
            se señala un servidor que solo reenvía los tokens a otro servicio; la especificación también lo prohíbe.",
        terms: &[],
    }],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

fn check(exchange: &Subject, report: &mut Report) {
    let Some(probe) = Probe::of(exchange, &["invalid-token"]).filter(|probe| probe.is("result")) else { return };
    let was_refused = probe.text("/probe/anonymous/outcome") != "result";
    if was_refused || probe.number("/probe/entries") > probe.number("/probe/anonymous/entries") {
        report.flag(&probe.sent).arg(probe.sent.text());
    }
}
