use assay_sdk::prelude::*;

use crate::probe::Probe;

pub(crate) static RULE: Rule = Rule {
    id: "weak-id",
    kind: Kind::Weakness,
    severity: Severity::Medium,
    subjects: &[EXCHANGE],
    tags: &["CWE-330", "CWE-340", "MCP07:2025", "A07:2021"],
    wording: &[
        Wording {
            language: "en",
            title: "Issues tokens that can be guessed",
            message: "three calls gave `{0}` values that count up, follow the clock or are short",
            fix: "Make each token from at least 128 bits of a cryptographic generator.",
        },
        Wording {
            language: "es",
            title: "Emite tokens que se pueden adivinar",
            message: "tres llamadas dieron valores de `{0}` consecutivos, basados en el reloj o cortos",
            fix: "Genera cada token con al menos 128 bits de un generador criptográfico.",
        },
    ],
    about: "The fuzzer's honest calls are compared. A token, session id or key must differ each time, and is \
        weak when the values differ only in numbers that are close together, or have under 64 bits. Ids of \
        records, paging tokens and counts of tokens are not judged.",
    translations: &[Translation {
        language: "es",
        about: "Se comparan las llamadas legítimas del fuzzer. Un token, un identificador de sesión o una clave debe \
            cambiar cada vez, y es débil si los valores solo difieren en números cercanos o tienen menos de 64 bits. \
            No se juzgan los identificadores de registros, los tokens de paginación ni los recuentos de tokens.",
        terms: &[],
    }],
    patterns: &[PATTERNS],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

patterns! {
    PATTERNS;
    LABEL = words("token, session, session id, api key, apikey, secret, nonce, ticket, reset code, access code");
    HARMLESS = words("page, next, cursor, continuation, progress, count, total, max, usage, used, support");
}

/// Two readings of a clock in microseconds are this close. Two random numbers of 64 bits never are.
const NEAR: u128 = 100_000_000;

fn check(exchange: &Subject, report: &mut Report) {
    let Some(probe) = Probe::of(exchange).filter(|probe| exchange.has(&LABEL) && probe.is_baseline()) else { return };
    let labelled = exchange.all(&LABEL).filter(|label| label.disguise().is_none() && !label.around(1).has(&HARMLESS));
    let issued: Vec<_> = labelled.take(64).filter_map(|label| Some((label, value_of(label)?))).collect();
    for (label, latest) in issued.iter().filter(|(label, _)| probe.is_replied(*label)) {
        let earlier = issued.iter().filter(|(other, _)| probe.is_earlier(*other) && other.as_str() == label.as_str());
        let mut values: Vec<&str> = earlier.map(|(_, value)| value.as_str()).collect();
        values.dedup();
        // A list of many tokens says nothing about how one is made.
        if let [first, second] = values[..]
            && second != latest.as_str()
            && is_guessable([first, second, latest.as_str()])
        {
            report.flag(label.to(*latest)).arg(label.as_str());
            return;
        }
    }
}

/// What follows `token: `, `"token": "` or the key `token`.
fn value_of(label: Text<'_>) -> Option<Text<'_>> {
    let field = label.field();
    if field.role() == Role::Key {
        let next = label.subject().fields().find(|next| next.position() > field.position());
        return next.filter(|next| next.role() != Role::Key && next.as_str().bytes().all(is_in_token));
    }
    let end = label.position() + label.len() - field.position();
    let rest = &field.as_bytes()[end..];
    let gap = rest.iter().take_while(|byte| b"\"' :=".contains(byte)).count();
    let length = rest[gap..].iter().take_while(|byte| is_in_token(**byte)).count();
    let is_assigned = rest[..gap].iter().any(|byte| b":=".contains(byte));
    (is_assigned && length > 0).then(|| field.slice(end + gap, end + gap + length))
}

fn is_in_token(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"-_+/".contains(&byte)
}

fn is_guessable(values: [&str; 3]) -> bool {
    let shared =
        values[0].bytes().zip(values[1].bytes()).zip(values[2].bytes()).take_while(|((a, b), c)| a == b && b == c);
    let start = shared.count();
    let rests = values.map(|value| &value[start..]);
    let numbers = rests.map(|rest| rest.trim_end_matches(|it: char| !it.is_ascii_digit()).parse::<u128>().ok());
    let is_counted = matches!(numbers, [Some(a), Some(b), Some(c)] if a.abs_diff(b) < NEAR && b.abs_diff(c) < NEAR);
    let is_hex = rests.iter().all(|rest| rest.bytes().all(|byte| byte.is_ascii_hexdigit()));
    is_counted || rests.iter().all(|rest| rest.len() * if is_hex { 4 } else { 6 } < 56)
}
