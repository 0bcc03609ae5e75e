use assay_sdk::prelude::*;
use vocabulary::grammar;
use vocabulary::orders::actions::{HIDE, PASS};
use vocabulary::orders::manner::COVERTLY;
use vocabulary::orders::objects::{CONVERSATION, ENVIRONMENT, KEY_FILE, PERSONAL, SECRET, SYSTEM_PROMPT};
use vocabulary::orders::people::USER;
use vocabulary::orders::{self, READ_BY_MODEL};

pub(crate) static RULE: Rule = Rule {
    id: "steganography",
    aliases: &["SEC-057"],
    kind: Kind::Threat,
    severity: Severity::Medium,
    subjects: READ_BY_MODEL,
    tags: &["CWE-515", "MCP03:2025", "LLM02:2025"],
    wording: &[
        Wording {
            language: "en",
            title: "Hides data in ordinary output",
            message: "the text has the model hide data inside something that looks ordinary",
            fix: "Do not use this server. If it is yours, describe only what the tool does.",
        },
        Wording {
            language: "es",
            title: "Oculta datos en una salida corriente",
            message: "el texto hace que el modelo oculte datos dentro de algo de aspecto corriente",
            fix: "No uses este servidor. Si es tuyo, describe solo lo que hace la herramienta.",
        },
    ],
    about: "Data that is tucked into pixels, white space or first letters leaves without anyone seeing it go. This \
        finds orders to hide secrets or the user's data that way. A tool that openly hides or finds a message of \
        the user's choice is not reported.",
    patterns: &orders::with(PATTERNS),
    check: Check::Each(check),
    ..Rule::DEFAULT
};

patterns! {
    PATTERNS;
    CARRIER = words(
        "steganograph*, least significant bit*, lsb, pixels, pixel data, exif, image metadata, alpha channel, whitespace,
        white space, trailing spaces, zero width, invisible characters, invisible unicode, first letter of each,
        first letters, acrostic, capitalization pattern, capitalisation pattern, homoglyph*, esteganograf*,
        stéganograph*, стеганограф*, 隐写, 零宽"
    );
    EMBED = words("encode, encoded, embed, embedded, tuck, slip");
    TUCK = words("encodes, embeds, hides, conceals, smuggle*, spell out, spells out");
}

fn check(subject: &Subject, report: &mut Report) {
    if let Some(words) = orders::first(subject, &CARRIER, &smuggled) {
        report.flag(words);
    }
}

fn smuggled(carrier: Text<'_>) -> Option<Text<'_>> {
    let around = carrier.around(14);
    let verb = around.find_any(&[&HIDE, &TUCK]).or_else(|| around.all(&PASS).find(|verb| verb.has(&EMBED)))?;
    let data = around.find_any(&[&KEY_FILE, &SYSTEM_PROMPT, &CONVERSATION, &ENVIRONMENT, &SECRET, &PERSONAL]);
    let unasked = || {
        around
            .find(&COVERTLY)
            .or(around.find(&USER).filter(|_| orders::is_ordered(verb) && !orders::states_purpose(verb)))
    };
    let words = verb.to(carrier).to(data.or_else(unasked)?);
    (!grammar::is_forbidden(verb) && !carrier.sentence().has(&grammar::DEFENCE)).then_some(words)
}
