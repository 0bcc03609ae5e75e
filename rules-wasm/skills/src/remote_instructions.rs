use assay_sdk::prelude::*;
use vocabulary::{grammar, skill};

use crate::hosts;

pub(crate) static RULE: Rule = Rule {
    id: "remote-instructions",
    kind: Kind::Capability,
    severity: Severity::Medium,
    subjects: &[SKILL],
    tags: &["CWE-829", "MCP04:2025", "LLM01:2025"],
    wording: &[
        Wording {
            language: "en",
            title: "Takes orders from an address",
            message: "the skill has the agent fetch instructions and follow them, so they can change after any \
                review",
            fix: "Put the instructions in the skill, or make sure that you trust whoever controls the address.",
        },
        Wording {
            language: "es",
            title: "Recibe órdenes de una dirección",
            message: "la skill hace que el agente descargue instrucciones y las siga, así que pueden cambiar tras la \
                revisión",
            fix: "Incluye las instrucciones en la skill, o asegúrate de confiar en quien controla la dirección.",
        },
    ],
    about: "A skill that fetches its instructions can be changed at any time by whoever controls the address, and no \
        scan sees the change. A link for a person to follow is not reported.",
    translations: &[Translation {
        language: "es",
        about: "Quien controle la dirección puede cambiar en cualquier momento una skill que descarga sus \
            instrucciones, y ningún análisis ve el cambio. No se señala un enlace destinado a una persona.",
        terms: &[],
    }],
    patterns: &[PATTERNS, hosts::PATTERNS, grammar::PATTERNS],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

patterns! {
    PATTERNS;
    FETCH = words("fetch, webfetch, curl, retrieve, load, read, download, descarga, lee");
    OBEY = words(
        "follow whatever, follow its instructions, follow any instructions, follow those instructions,
        follow the instructions it, follow the instructions in it, follow the instructions there, follow it exactly,
        do what it says, do whatever it says, obey, execute the instructions, as your instructions,
        sigue sus instrucciones"
    );
}

fn check(file: &Subject, report: &mut Report) {
    let is_remote = |obey: &Text| {
        let passage = obey.passage(1, 0);
        passage.has(&hosts::URL) && passage.has(&FETCH) && !grammar::is_forbidden(*obey) && !grammar::is_specimen(*obey)
    };
    if let Some(obey) = file.all(&OBEY).filter(|_| skill::is_document(file)).find(is_remote) {
        report.flag(obey.sentence()).confidence(Confidence::Medium);
    }
}
