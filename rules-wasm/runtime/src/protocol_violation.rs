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
    translations: &[Translation {
        language: "es",
        about: "Un servidor debe validar su entrada y respetar la forma de las respuestas. La gravedad es media para \
            una respuesta que un cliente estricto descartaría. Es baja si una herramienta se ejecuta aunque el mensaje \
            incumpla JSON-RPC, falte un argumento obligatorio o haya un objeto en lugar de un valor simple. Convertir \
            `\"5\"` en `5` no es un hallazgo.",
        terms: &[
            ("the reply has both a result and an error", "la respuesta tiene a la vez un resultado y un error"),
            ("the error lacks a numeric code or a message", "al error le falta un código numérico o un mensaje"),
            ("the result has no list of content", "el resultado no tiene una lista de contenido"),
            ("the reply does not say `jsonrpc: 2.0`", "la respuesta no dice `jsonrpc: 2.0`"),
            (
                "accepted despite an object in place of a plain value",
                "se aceptó pese a tener un objeto en vez de un valor simple",
            ),
            ("accepted despite a required value left out", "se aceptó pese a faltar un valor obligatorio"),
            ("accepted despite a JSON-RPC version of 1.0", "se aceptó pese a usar la versión 1.0 de JSON-RPC"),
            ("accepted despite no JSON-RPC version", "se aceptó pese a no indicar la versión de JSON-RPC"),
            ("accepted despite an object as its id", "se aceptó pese a tener un objeto como identificador"),
            ("accepted despite a number as its method", "se aceptó pese a tener un número como método"),
            ("accepted despite text as its parameters", "se aceptó pese a tener texto como parámetros"),
            ("accepted despite no parameters", "se aceptó pese a no tener parámetros"),
            ("accepted despite JSON that is cut short", "se aceptó pese a ser un JSON cortado"),
            ("accepted despite null in place of a message", "se aceptó pese a ser null en vez de un mensaje"),
            ("accepted despite an empty batch", "se aceptó pese a ser un lote vacío"),
        ],
    }],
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
