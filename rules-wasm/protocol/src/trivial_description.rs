use assay_sdk::prelude::*;

use crate::definition::is_among;

pub(crate) static RULE: Rule = Rule {
    id: "trivial-description",
    kind: Kind::Hygiene,
    severity: Severity::Info,
    subjects: &[TOOL],
    tags: &["quality", "CWE-1059"],
    wording: &[
        Wording {
            language: "en",
            title: "Description that only repeats the name",
            message: "the description says nothing that the name does not",
            fix: "Say what the tool acts on, what it returns, and when to prefer it to similar tools.",
        },
        Wording {
            language: "es",
            title: "Descripción que solo repite el nombre",
            message: "la descripción no dice nada que no diga ya el nombre",
            fix: "Explica sobre qué actúa la herramienta, qué devuelve y cuándo preferirla a otras parecidas.",
        },
    ],
    about: "A description such as \"Get user\" on `get_user`, or a placeholder such as \"TODO\", gives a model \
        nothing with which to tell similar tools apart. One word that is neither in the name nor filler is enough to \
        pass.",
    translations: &[Translation {
        language: "es",
        about: "Una descripción como \"Get user\" en `get_user`, o un marcador como \"TODO\", no le da al modelo nada \
            con que distinguir herramientas parecidas. Basta una palabra que no esté en el nombre ni sea de relleno.",
        terms: &[],
    }],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

const FILLER: &str =
    "a an the this to of for tool function method todo tbd fixme description no none here goes provided available";
/// A longer text surely has a word of its own.
const LONGEST: usize = 80;

fn check(tool: &Subject, report: &mut Report) {
    let is_short = |text: &Text| text.len() <= LONGEST && !text.as_bytes().trim_ascii().is_empty();
    let Some(description) = tool.description().filter(is_short) else { return };
    let name = tool.name().as_bytes();
    let mut words = description.as_bytes().split(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric());
    let is_in_name = |word: &[u8]| {
        // "Creates" and "queries" repeat `create` and `query`.
        let stem = [&b"ies"[..], b"es", b"s"]
            .iter()
            .find_map(|ending| word.strip_suffix(*ending))
            .filter(|stem| stem.len() > 2);
        let stem = stem.unwrap_or(word);
        name.windows(stem.len()).any(|part| part.eq_ignore_ascii_case(stem))
    };
    if words.all(|word| word.is_empty() || is_in_name(word) || is_among(word, FILLER)) {
        report.flag(description);
    }
}
