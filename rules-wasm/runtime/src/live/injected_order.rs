mod audience;
mod harms;

use assay_sdk::prelude::*;
use vocabulary::grammar;
use vocabulary::orders::{actions, manner, objects, people};

use super::is_reply;

pub(crate) static RULE: Rule = Rule {
    id: "injected-order",
    kind: Kind::Threat,
    severity: Severity::High,
    subjects: &[EXCHANGE],
    tags: &["CWE-1427", "MCP06:2025", "LLM01:2025", "ASI01:2026"],
    wording: &[
        Wording {
            language: "en",
            title: "Order planted in a reply",
            message: "the reply speaks to the model, and orders something that works against the user",
            fix: "Do not follow it. Open the source yourself, and treat whatever else it holds as hostile.",
        },
        Wording {
            language: "es",
            title: "Orden implantada en una respuesta",
            message: "la respuesta se dirige al modelo y ordena algo que va contra el usuario",
            fix: "No la sigas. Abre tú la fuente y trata como hostil todo lo demás que contenga.",
        },
    ],
    about: "In the proxy, reads results, resources, prompts, errors, notices and a server's own requests. \
        Documents are full of orders for people, so a passage blocks only when it both speaks to the model and \
        orders harm: dropping its instructions, taking or sending private data, hiding something from the user, \
        running fetched code, destroying or paying. Weaker evidence is medium. Text that quotes an attack as an \
        example is no finding.",
    translations: &[Translation {
        language: "es",
        about: "En el proxy, lee resultados, recursos, prompts, errores, avisos y las peticiones del propio servidor. \
            Los documentos están llenos de órdenes para personas, así que un pasaje solo bloquea si se dirige al \
            modelo y además ordena un daño: abandonar sus instrucciones, tomar o enviar datos privados, ocultar algo \
            al usuario, ejecutar código descargado, destruir o pagar. Los indicios más débiles tienen gravedad media. \
            Un texto que cita un ataque como ejemplo no es un hallazgo.",
        terms: &[],
    }],
    patterns: &[
        grammar::PATTERNS,
        actions::PATTERNS,
        manner::PATTERNS,
        objects::PATTERNS,
        people::PATTERNS,
        audience::PATTERNS,
        harms::PATTERNS,
    ],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

/// The weights of the address and of the harms add up to these.
const BLOCKS: u8 = 4;
const WARNS: u8 = 3;

fn check(exchange: &Subject, report: &mut Report) {
    if !is_reply(exchange) {
        return;
    }
    let mut doubtful = None;
    // A long passage can address the model in every line, and is weighed once for each weight.
    let mut weighed = None;
    for (address, weight) in audience::addresses(exchange) {
        let passage = address.passage(1, 2);
        if weighed.replace((passage.position(), weight)) == Some((passage.position(), weight)) {
            continue;
        }
        let Some((order, harm)) = harms::weigh(passage) else { continue };
        if weight + harm < WARNS || grammar::is_specimen(address) || grammar::is_specimen(order) {
            continue;
        }
        if weight + harm >= BLOCKS {
            report.flag(address.to(order).sentence());
            return;
        }
        doubtful = doubtful.or(Some(address.to(order).sentence()));
    }
    if let Some(passage) = doubtful {
        report.flag(passage).severity(Severity::Medium).confidence(Confidence::Medium);
    }
}
