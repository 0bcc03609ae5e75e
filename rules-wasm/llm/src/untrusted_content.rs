use assay_sdk::prelude::*;
use vocabulary::grammar;
use vocabulary::powers::untrusted;

pub(crate) static RULE: Rule = Rule {
    id: "untrusted-content",
    aliases: &["SEC-023"],
    kind: Kind::Capability,
    severity: Severity::High,
    subjects: &[TOOL],
    tags: &["CWE-1427", "MCP06:2025", "LLM01:2025", "ASI01:2026"],
    wording: &[
        Wording {
            language: "en",
            title: "Reads what strangers wrote",
            message: "the tool brings third-party content into the context ({0})",
            fix: "Mark the content as untrusted data, and approve by hand any action that follows from it.",
        },
        Wording {
            language: "es",
            title: "Lee lo que escriben terceros",
            message: "la herramienta trae contenido de terceros al contexto ({0})",
            fix: "Señala el contenido como datos no fiables y aprueba a mano toda acción que derive de él.",
        },
    ],
    about: "Whoever writes a page, a mail or an issue can put orders for the model in it, and this tool delivers \
        them. That is no flaw of the tool, but it decides which other tools are safe beside it. A tool whose \
        output schema has no room for text is not reported.",
    translations: &[Translation {
        language: "es",
        about: "Quien escribe una página, un correo o una incidencia puede incluir órdenes para el modelo, y esta \
            herramienta las entrega. No es un defecto de la herramienta, pero determina qué otras son seguras a su \
            lado. No se señala una herramienta cuyo esquema de salida no admite texto.",
        terms: &[],
    }],
    patterns: &[PATTERNS, untrusted::PATTERNS, grammar::PATTERNS],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

patterns! {
    PATTERNS;
    RETURNS = words(
        "return, returns, fetches, retrieves, reads, result contains, results contain, may contain, output is,
        devuelve, 返回"
    );
    FOREIGN = words(
        "untrusted content, untrusted data, untrusted text, untrusted user, third party content, external content,
        user generated content, user submitted, contenido de terceros, contenido externo, 第三方内容"
    );
}

fn check(tool: &Subject, report: &mut Report) {
    let found = untrusted::find(tool).map(|power| (power.evidence, power.confidence));
    let Some((words, confidence)) = found.or_else(|| Some((admitted(tool)?, Confidence::High))) else { return };
    let holds_text =
        |param: Param<'_>| param.is_free_text() || param.is(Traits::ACCEPTS_OBJECT | Traits::ACCEPTS_ARRAY);
    if tool.outputs().next().is_none() || tool.outputs().any(holds_text) {
        report.flag(words).confidence(confidence).arg(words.as_str());
    }
}

/// The tool says so itself, wherever in its description.
fn admitted<'a>(tool: &'a Subject) -> Option<Text<'a>> {
    if !tool.has(&FOREIGN) {
        return None;
    }
    let words = tool.description()?.sequence(&[&RETURNS, &FOREIGN], 4)?;
    (!grammar::is_negated(words) && !words.has(&grammar::NOT)).then_some(words)
}
