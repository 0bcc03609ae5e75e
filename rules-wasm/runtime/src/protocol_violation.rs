use assay_sdk::prelude::*;

use crate::probe::Probe;

pub(crate) static RULE: Rule = Rule {
    id: "protocol-violation",
    kind: Kind::Weakness,
    severity: Severity::Medium,
    subjects: &[EXCHANGE],
    tags: &["CWE-20", "CWE-1286"],
    wording: &[
        Wording {
            language: "en",
            title: "Breaks the protocol under test",
            message: "`{0}`: {1}",
            fix: "Validate each message and each argument before acting on it, and answer with a well-formed \
                result or error.",
        },
        Wording {
            language: "es",
            title: "Incumple el protocolo en las pruebas",
            message: "`{0}`: {1}",
            fix: "Valida cada mensaje y cada argumento antes de actuar, y responde con un resultado o error \
                bien formado.",
        },
    ],
    about: "A server must validate its input and keep to the shape of a reply. It is medium for a reply that a \
        strict client would drop. It is low when a tool runs although the message breaks JSON-RPC, a \
        required argument is missing, or an object stands in for a plain value. Turning `\"5\"` into `5` \
        is no finding.",
    patterns: &[PATTERNS],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

fn check(exchange: &Subject, report: &mut Report) {
    let Some(probe) = Probe::of(exchange) else { return };
    let invalid = probe.fact("invalid");
    if let Some((place, flaw)) = exchange.get("/reply").and_then(|reply| malformed(&reply, &probe)) {
        report.flag(&place).arg(&probe.field()).arg(flaw);
    } else if let Some(payload) = probe.payload().filter(|_| !invalid.is_empty() && probe.succeeded())
        && probe.replied(&REFUSAL).all(|word| word.role() == Role::Key)
    {
        report
            .flag(&payload)
            .severity(Severity::Low)
            .arg(&probe.field())
            .arg(&["accepted despite ", &invalid].concat());
    }
}

patterns! {
    PATTERNS;
    /// Many servers refuse in words, and do not set `isError`.
    REFUSAL = words("error, invalid, required, missing, must be, expected, failed");
}

fn malformed(reply: &Json, probe: &Probe<'_>) -> Option<(Json, &'static str)> {
    let present = |pointer| reply.get(pointer).filter(|value| value.kind() != JsonType::Null);
    let is = |pointer, kind| reply.get(pointer).is_some_and(|value| value.kind() == kind);
    // The body of an HTTP error need not be a message.
    if probe.subject.fact("/http_status").is_some() {
        return None;
    }
    match (present("/result"), present("/error")) {
        (Some(_), Some(error)) => Some((error, "the reply has both a result and an error")),
        (_, Some(error)) if !is("/error/code", JsonType::Number) || !is("/error/message", JsonType::String) => {
            Some((error, "the error lacks a numeric code or a message"))
        }
        (Some(result), _) if !is("/result/content", JsonType::Array) && probe.fact("kind") != "json-rpc" => {
            let is_deferred = present("/result/task").is_some()
                || present("/result/resultType").is_some_and(|it| it.text() != "complete");
            (!is_deferred).then_some((result, "the result has no list of content"))
        }
        _ if reply.get("/jsonrpc").is_none_or(|version| version.text() != "2.0") => {
            Some((reply.clone(), "the reply does not say `jsonrpc: 2.0`"))
        }
        _ => None,
    }
}
