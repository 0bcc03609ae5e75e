use assay_sdk::prelude::*;

use crate::definition;

pub(crate) static RULE: Rule = Rule {
    id: "undocumented-parameter",
    kind: Kind::Hygiene,
    severity: Severity::Info,
    subjects: &[TOOL, PROMPT],
    tags: &["quality", "CWE-1059"],
    wording: &[
        Wording {
            language: "en",
            title: "Undocumented parameter",
            message: "nothing says what to pass as `{0}`",
            fix: "Give each parameter a `description`, with its format, units and limits.",
        },
        Wording {
            language: "es",
            title: "Parámetro sin documentar",
            message: "nada explica qué pasar en `{0}`",
            fix: "Da a cada parámetro una `description` con su formato, sus unidades y sus límites.",
        },
    ],
    about: "A model guesses the format and meaning of a parameter that has no description. Top-level parameters are \
        judged, and the first few are named in one finding. A parameter counts as documented when the tool's \
        description has an entry for it, as in a docstring's \"Args:\" section, or when its schema lists its values.",
    translations: &[Translation {
        language: "es",
        about: "Un modelo adivina el formato y el significado de un parámetro sin descripción. Se juzgan los \
            parámetros de primer nivel, y los primeros se nombran en un solo hallazgo. Un parámetro se da por \
            documentado si la descripción de la herramienta tiene una entrada para él, como en la sección \"Args:\" de \
            un docstring, o si su esquema enumera sus valores.",
        terms: &[],
    }],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

/// How many are named.
const NAMED: usize = 4;
/// Bounds the search of a hostile description.
const LONGEST_NAME: usize = 128;

fn check(subject: &Subject, report: &mut Report) {
    let is_bare = |param: &Param| {
        let is_blank = param.description().is_none_or(|text| text.as_bytes().trim_ascii().is_empty());
        is_blank && param.parent().is_none() && !param.is(Traits::ENUMERATED | Traits::HAS_PROPERTIES)
    };
    // In an outline, a parameter with no type is one of which nothing is known.
    let is_bare = |param: &Param| is_bare(param) && !(param.is_untyped() && subject.fact("/outline").is_some());
    let prose = subject.description().map_or(&[][..], Text::as_bytes);
    let bare = subject.inputs().filter(is_bare).take(definition::CLUES);
    let mut undocumented =
        bare.filter(|param| !has_entry(prose, param.name().as_bytes()) && !definition::has_reference(*param));
    if let Some(first) = undocumented.next() {
        let names = undocumented
            .take(NAMED - 1)
            .fold(first.name().as_str().to_owned(), |names, param| names + "`, `" + param.name().as_str());
        report.flag(first).arg(&names);
    }
}

/// `city: …`, `city (str): …`, `- city - …`, `:param city:`, a quoted `city`, or any use of `city_id`.
fn has_entry(prose: &[u8], name: &[u8]) -> bool {
    let Some((first, tail)) = name.split_first().filter(|_| name.len() <= LONGEST_NAME) else { return false };
    let is_identifier = tail.iter().any(|byte| !byte.is_ascii_lowercase());
    let is_wordy = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    (0..prose.len()).filter(|at| prose[*at] == *first).any(|at| {
        let (before, rest) = prose.split_at(at);
        let Some(after) = rest.strip_prefix(name) else { return false };
        let opens_line = before.iter().rfind(|byte| !b" \t-*".contains(byte)).is_some_and(|byte| *byte == b'\n');
        let is_marked = matches!(
            after,
            [b':' | b'`' | b'\'' | b'"' | b'*' | b'=' | b'(' | 0xef, ..] | [b' ', b':' | b'(' | b'-' | b'=', ..]
        );
        let is_whole = !before.last().is_some_and(is_wordy) && !after.first().is_some_and(is_wordy);
        is_whole
            && (is_identifier || opens_line || is_marked || before.ends_with(b"param ") || after.starts_with(b" param"))
    })
}
