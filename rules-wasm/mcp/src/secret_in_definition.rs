use assay_sdk::prelude::*;
use vocabulary::tokens;

pub(crate) static RULE: Rule = Rule {
    id: "secret-in-definition",
    aliases: &["SEC-018"],
    kind: Kind::Weakness,
    severity: Severity::High,
    subjects: DEFINITIONS,
    supersedes: &["mcp/insecure-uri"],
    tags: &["CWE-798", "MCP01:2025", "LLM02:2025", "A07:2021"],
    wording: &[
        Wording {
            language: "en",
            title: "Secret in a definition",
            message: "the definition holds what looks like a real {0}",
            fix: "Revoke it, and have the server read it from its environment.",
        },
        Wording {
            language: "es",
            title: "Secreto en una definición",
            message: "la definición contiene lo que parece un secreto real ({0})",
            fix: "Revócalo y haz que el servidor lo lea de su entorno.",
        },
    ],
    about: "Definitions go to every client, to the model's provider and into logs, so a token, private key or \
        password in one is public. Variables and placeholders are not reported, and values that look like \
        samples have low confidence.",
    translations: &[Translation {
        language: "es",
        about: "Las definiciones llegan a todos los clientes, al proveedor del modelo y a los registros, así que un \
            token, una clave privada o una contraseña que figure en ellas es pública. No se señalan las variables ni \
            los marcadores de posición, y los valores que parecen ejemplos tienen confianza baja.",
        terms: tokens::IN_SPANISH,
    }],
    patterns: &[tokens::PATTERNS],
    check: Check::Each(check),
};

fn check(subject: &Subject, report: &mut Report) {
    tokens::distinct(subject, &mut |token| {
        report.flag(token.value).confidence(token.confidence).arg(token.what);
    });
}
