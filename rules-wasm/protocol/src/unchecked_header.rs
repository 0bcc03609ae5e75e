use assay_sdk::prelude::*;

use crate::probe::Probe;

pub(crate) static RULE: Rule = Rule {
    id: "unchecked-header",
    kind: Kind::Weakness,
    severity: Severity::Medium,
    subjects: &[EXCHANGE],
    tags: &["check:header-mismatch", "CWE-436", "MCP07:2025"],
    wording: &[
        Wording {
            language: "en",
            title: "Header and body may disagree",
            message: "a request was served although its `Mcp-Method` header names another method than its body",
            fix: "Compare `Mcp-Method`, `Mcp-Name` and `Mcp-Param-*` with the body, and answer a difference with HTTP \
                400 and the error -32020.",
        },
        Wording {
            language: "es",
            title: "La cabecera y el cuerpo pueden discrepar",
            message: "se atendió una petición aunque su cabecera `Mcp-Method` nombra un método distinto del de su \
                cuerpo",
            fix: "Compara `Mcp-Method`, `Mcp-Name` y `Mcp-Param-*` con el cuerpo, y responde a una diferencia con \
                HTTP 400 y el error -32020.",
        },
    ],
    about: "From revision 2026-07-28, gateways route and authorize a request by its headers. If the server acts on \
        the body without comparing the two, a caller can show the gateway a harmless method and run another.",
    translations: &[Translation {
        language: "es",
        about: "Desde la revisión 2026-07-28, las pasarelas encaminan y autorizan una petición por sus cabeceras. Si \
            el servidor actúa según el cuerpo sin compararlo con ellas, quien llama puede mostrar a la pasarela un \
            método inofensivo y ejecutar otro.",
        terms: &[],
    }],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

fn check(exchange: &Subject, report: &mut Report) {
    if let Some(probe) = Probe::of(exchange, &["header-mismatch"]).filter(|probe| probe.is("result")) {
        report.flag(&probe.sent);
    }
}
