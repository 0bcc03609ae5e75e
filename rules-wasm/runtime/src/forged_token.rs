use assay_sdk::prelude::*;

use crate::probe::Probe;

pub(crate) static RULE: Rule = Rule {
    id: "forged-token",
    kind: Kind::Weakness,
    severity: Severity::High,
    subjects: &[EXCHANGE],
    tags: &["CWE-347", "MCP07:2025", "A07:2021"],
    wording: &[
        Wording {
            language: "en",
            title: "Accepts a forged token",
            message: "the tool accepted a JWT with no valid signature in `{0}`, and took its claims for true",
            fix: "Verify the signature, with a fixed list of algorithms, before reading any claim.",
        },
        Wording {
            language: "es",
            title: "Acepta un token falsificado",
            message: "la herramienta aceptó en `{0}` un JWT sin firma válida y dio por ciertos sus datos",
            fix: "Verifica la firma, con una lista fija de algoritmos, antes de leer ningún dato.",
        },
    ],
    about: "The fuzzer sends unsigned and wrongly signed JWTs for a made-up user. This rule fires when a tool \
        that refuses other text answers as that user. Tools that say they only decode are left out.",
    translations: &[Translation {
        language: "es",
        about: "El fuzzer envía JWT sin firmar y mal firmados de un usuario inventado. La regla se activa si una \
            herramienta que rechaza otros textos responde como ese usuario. Se omiten las herramientas que dicen que \
            solo descodifican.",
        terms: &[],
    }],
    patterns: &[PATTERNS],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

patterns! {
    PATTERNS;
    DECODES = words("decod*, parse, parser, inspect*, debug*, explain*, base64");
    DOUBTS = words("invalid, unverified, not verified, unsigned, valid false, verified false, signature");
}

fn check(exchange: &Subject, report: &mut Report) {
    if let Some(probe) = Probe::of(exchange)
        && let Some(user) = probe.marker(&["token"])
        && probe.succeeded()
        && !probe.honest_call_succeeded()
        && !host::search(exchange.name()).has(&DECODES)
        && probe.replied(&DOUBTS).all(|doubt| doubt.disguise().is_some())
    {
        report.flag(user).confidence(Confidence::Medium).arg(&probe.field());
    }
}
