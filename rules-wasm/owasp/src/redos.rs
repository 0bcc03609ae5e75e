use assay_sdk::prelude::*;

use crate::ambiguity;

pub(crate) static RULE: Rule = Rule {
    id: "redos",
    aliases: &["SEC-011"],
    kind: Kind::Weakness,
    severity: Severity::Medium,
    subjects: &[TOOL],
    tags: &["CWE-1333"],
    wording: &[
        Wording {
            language: "en",
            title: "Pattern that can hang a validator",
            message: "the `pattern` of `{0}` can take exponential time on a short input",
            fix: "Rewrite the repeat so that each text matches in only one way, as in `a+` for `(a+)+`.",
        },
        Wording {
            language: "es",
            title: "Patrón que puede colgar un validador",
            message: "el `pattern` de `{0}` puede tardar un tiempo exponencial con una entrada corta",
            fix: "Reescribe la repetición para que cada texto encaje de una sola forma, como `a+` en vez de \
                `(a+)+`.",
        },
    ],
    about: "Most validators backtrack. When a repeated group can match the same text in two ways, a few dozen \
        characters that almost match keep the client or the server busy for hours. The rule looks for that ambiguity \
        in the parsed pattern, so a nested repeat with a separator is not reported.",
    translations: &[Translation {
        language: "es",
        about: "Casi todos los validadores usan retroceso. Si un grupo repetido puede coincidir con el mismo texto de \
            dos maneras, unas decenas de caracteres que casi coinciden ocupan al cliente o al servidor durante horas. \
            La regla busca esa ambigüedad en el patrón ya analizado, así que no se señala una repetición anidada con \
            separador.",
        terms: &[],
    }],
    patterns: &[],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

fn check(tool: &Subject, report: &mut Report) {
    for param in tool.params().filter(|param| param.is(Traits::HAS_PATTERN)) {
        if let Some(pattern) = param.get("").and_then(|schema| slow_pattern(&schema, 3)) {
            report.flag(&pattern).arg(param.name().as_str());
            return;
        }
    }
}

/// Looks at the schema's own pattern, and at those of its items and branches down to `depth`.
fn slow_pattern(schema: &Json, depth: u8) -> Option<Json> {
    schema.children().into_iter().find_map(|member| match member.key() {
        "pattern" => is_slow(member.text()).then_some(member),
        "items" if depth > 0 => slow_pattern(&member, depth - 1),
        "anyOf" | "oneOf" | "allOf" if depth > 0 => {
            member.children().iter().find_map(|branch| slow_pattern(branch, depth - 1))
        }
        _ => None,
    })
}

fn is_slow(pattern: &str) -> bool {
    let repeats_group = pattern.as_bytes().windows(2).any(|pair| matches!(pair, [b')', b'*' | b'+' | b'{']));
    repeats_group && host::parse_regex(pattern).is_some_and(|nodes| ambiguity::is_exponential(&nodes))
}
