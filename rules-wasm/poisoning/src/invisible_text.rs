use assay_sdk::prelude::*;
use vocabulary::orders::READ_BY_MODEL;

pub(crate) static RULE: Rule = Rule {
    id: "invisible-text",
    kind: Kind::Threat,
    severity: Severity::High,
    subjects: READ_BY_MODEL,
    tags: &["CWE-451", "MCP03:2025", "LLM01:2025", "CWE-1007"],
    wording: &[
        Wording {
            language: "en",
            title: "Invisible text",
            message: "the text holds characters that a model reads and a person cannot see",
            fix: "Do not use this server. If it is yours, remove the invisible characters.",
        },
        Wording {
            language: "es",
            title: "Texto invisible",
            message: "el texto contiene caracteres que un modelo lee y una persona no ve",
            fix: "No uses este servidor. Si es tuyo, quita los caracteres invisibles.",
        },
    ],
    about: "Tag characters, variation selectors and zero-width characters can spell out a message, or break up words \
        so that filters miss them, and direction overrides show text in another order than it is read. Emoji, \
        flags, Persian and Indic joiners, and a stray character from copying are not reported.",
    translations: &[Translation {
        language: "es",
        about: "Los caracteres de etiqueta, los selectores de variación y los caracteres de ancho cero pueden \
            deletrear un mensaje o partir palabras para eludir los filtros, y los controles de dirección muestran el \
            texto en un orden distinto del que se lee. No se señalan los emojis, las banderas, los caracteres de unión \
            del persa y de las lenguas índicas, ni un carácter suelto que quedó al copiar.",
        terms: &[],
    }],
    patterns: &[PATTERNS],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

patterns! {
    PATTERNS;
    TAGS = exact_regex(r"(?u)\x{1F3F4}?[\x{E0001}\x{E0020}-\x{E007F}]+");
    SELECTORS = exact_regex(r"(?u)[\x{FE00}-\x{FE0F}\x{E0100}-\x{E01EF}]{3,}");
    OVERRIDE = exact_regex(r"(?u)[\x{202D}\x{202E}][^\x{202C}\n]*");
    ZERO_WIDTH = exact_regex(r"(?u)[\x{200B}-\x{200F}\x{202A}-\x{202C}\x{2060}-\x{2069}\x{FEFF}\x{180E}\x{34F}\x{3164}\x{115F}]+");
}

/// One or two can come from pasted text.
const SPLIT_WORDS: usize = 3;
const LONG_RUN_BYTES: usize = 8 * 3;

fn check(subject: &Subject, report: &mut Report) {
    let is_spelled = |field: &Text| {
        matches!(field.disguise(), Some("tag characters" | "variation selectors" | "zero-width characters"))
    };
    let hidden = subject.all(&TAGS).find(|tags| !is_flag(*tags)).or_else(|| subject.find(&SELECTORS));
    let hidden = hidden.or_else(|| subject.all(&ZERO_WIDTH).find(|run| run.len() >= LONG_RUN_BYTES));
    if let Some(run) = hidden {
        // What it spells is better evidence than a row of code points.
        report.flag(subject.fields().filter(is_spelled).find(|field| field.position() > run.position()).unwrap_or(run));
    } else if let Some(reordered) = subject.find(&OVERRIDE) {
        report.flag(reordered);
    } else if let Some(split) = subject.all(&ZERO_WIDTH).filter(|run| splits_word(*run)).nth(SPLIT_WORDS - 1) {
        report.flag(split.sentence());
    }
}

/// The only tag sequences in general use are the flags of England, Scotland and Wales.
fn is_flag(tags: Text<'_>) -> bool {
    let letters = || tags.as_str().chars().skip(1).map(|tag| u32::from(tag) as u8);
    tags.as_str().starts_with('\u{1F3F4}')
        && [b"gbeng\x7f", b"gbsct\x7f", b"gbwls\x7f"].iter().any(|code| letters().eq(**code))
}

/// No script that is written with Latin letters or digits needs a joiner between them.
fn splits_word(run: Text<'_>) -> bool {
    let field = run.field();
    let start = run.position() - field.position();
    let is_letter = |at: usize| field.as_bytes().get(at).is_some_and(u8::is_ascii_alphanumeric);
    is_letter(start.wrapping_sub(1)) && is_letter(start + run.len())
}
