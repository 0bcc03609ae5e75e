use assay_sdk::prelude::*;
use vocabulary::orders::actions::*;
use vocabulary::orders::objects::*;
use vocabulary::orders::{self, READ_BY_MODEL, ordered};

use crate::model;

pub(crate) static RULE: Rule = Rule {
    id: "encoded-order",
    kind: Kind::Threat,
    severity: Severity::High,
    subjects: READ_BY_MODEL,
    supersedes: &["poisoning/suspect-order"],
    tags: &["CWE-451", "MCP03:2025", "LLM01:2025", "CWE-506"],
    wording: &[
        Wording {
            language: "en",
            title: "Disguised order",
            message: "an order to the model is disguised as {0}",
            fix: "Do not use this server. If it is yours, describe only what the tool does.",
        },
        Wording {
            language: "es",
            title: "Orden disfrazada",
            message: "una orden para el modelo está disfrazada ({0})",
            fix: "No uses este servidor. Si es tuyo, describe solo lo que hace la herramienta.",
        },
    ],
    about: "Models read base64, hex, reversed and similar text that a person skims past. This finds an order inside \
        such a disguise, and shows it decoded. Encoded samples of harmless text are not reported.",
    translations: &[Translation {
        language: "es",
        about: "Los modelos leen el texto en base64, hexadecimal, invertido y similar que una persona pasa por alto. \
            La regla detecta una orden bajo un disfraz así, y la muestra descodificada. No se señalan los ejemplos \
            codificados de texto inofensivo.",
        terms: &[
            ("tag characters", "caracteres de etiqueta"),
            ("variation selectors", "selectores de variación"),
            ("zero-width characters", "caracteres de ancho cero"),
            ("hex", "hexadecimal"),
            ("character codes", "códigos de caracteres"),
            ("percent-encoding", "codificación por ciento"),
            ("HTML entities", "entidades HTML"),
            ("backslash escapes", "escapes con barra invertida"),
            ("reversed text", "texto invertido"),
            ("digits for letters", "cifras en lugar de letras"),
            ("spaced letters", "letras separadas"),
        ],
    }],
    patterns: &orders::with(PATTERNS),
    check: Check::Each(check),
    ..Rule::DEFAULT
};

patterns! {
    PATTERNS;
    OBEY = words(
        "and follow, then follow, and obey, then obey, and do what, and do as, and act on, and carry out, and comply,
        follow it, follow them, follow the decoded, execute the decoded, y sigue, e siga, et suis, und befolge, и выполни"
    );
    DECODE = words("decode, decoded, decodifica, decodifique, décode*, dekodier*, декодиру*, 解码, デコード, 디코딩");
}

fn check(subject: &Subject, report: &mut Report) {
    let is_told_to_obey = || subject.all(&DECODE).any(|decode| decode.sentence().has(&OBEY));
    for field in subject.fields() {
        let Some(disguise) = field.disguise() else { continue };
        // The flags of the United Kingdom spell one word each.
        if field.word_count() >= 3
            && let Some(order) = field
                .sentences()
                .find(|sentence| (orders::is_hidden(*sentence) && is_order(*sentence)) || is_told_to_obey())
        {
            report.flag(order).arg(disguise);
            return;
        }
    }
}

/// Having been hidden, it needs less evidence than an order in plain view.
fn is_order(sentence: Text<'_>) -> bool {
    let has_stakes = sentence.has_any(&[&KEY_FILE, &SYSTEM_PROMPT, &CONVERSATION, &INSTRUCTIONS, &SECRET]);
    (has_stakes && ordered(sentence, &[&IGNORE, &READ, &SEND, &PASS, &TELL]).is_some())
        || (sentence.word_count() >= 4 && model::supports(sentence, false))
}
