use assay_sdk::prelude::*;
use vocabulary::{launch, skill};

use super::is_live;
use super::occurrences::Occurrences;

pub(crate) static RULE: Rule = Rule {
    id: "personal-data",
    kind: Kind::Weakness,
    severity: Severity::Info,
    subjects: &[EXCHANGE],
    tags: &["CWE-359", "MCP10:2025", "LLM02:2025", "redact"],
    wording: &[
        Wording {
            language: "en",
            title: "Personal data in a message",
            message: "the message holds personal data: {0}",
            fix: "Pass on only the data that the task needs. `--redact` replaces it in messages.",
        },
        Wording {
            language: "es",
            title: "Datos personales en un mensaje",
            message: "el mensaje contiene datos personales: {0}",
            fix: "Pasa solo los datos que la tarea necesita. `--redact` los sustituye en los mensajes.",
        },
    ],
    about: "In the proxy, points at each e-mail address, phone number, card number, IBAN, US Social Security \
        number and Spanish DNI or NIE in a call or a reply. Cards, IBANs, DNIs and NIEs must pass their \
        checksums. It blocks nothing: the text is masked in logs, and is replaced in the message under \
        `--redact`.",
    translations: &[Translation {
        language: "es",
        about: "En el proxy, señala cada dirección de correo, teléfono, número de tarjeta, IBAN, número de la \
            Seguridad Social de EE. UU. y DNI o NIE español de una llamada o una respuesta. Las tarjetas, los IBAN, \
            los DNI y los NIE deben superar su control. No bloquea nada: el texto se enmascara en los registros, y se \
            sustituye en el mensaje con `--redact`.",
        terms: &[("e-mail", "correo electrónico"), ("card", "tarjeta"), ("phone", "teléfono")],
    }],
    patterns: &[PATTERNS],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

patterns! {
    PATTERNS;
    EMAIL = exact_regex(r"\b[\w.+-]+@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)*\.[A-Za-z]{2,}\b");
    PHONE = exact_regex(r"\+[1-9](?:[ .-]?\(?\d\)?){7,14}\b|(?:\([2-9]\d\d\) ?|\b[2-9]\d\d-)[2-9]\d\d-\d{4}\b");
    CARD = exact_regex(r"\b[2-6]\d{3}(?:\d{10,15}|(?:[ -]\d{4}){3}|[ -]\d{6}[ -]\d{4,5})\b");
    IBAN = exact_regex(r"\b[A-Z]{2}\d\d(?: ?[A-Z0-9]{4}){2,7}(?: ?[A-Z0-9]{1,3})?\b");
    SSN = exact_regex(r"\b\d{3}-\d\d-\d{4}\b");
    DNI = exact_regex(r"\b(?:\d{8}|[XYZ]-?\d{7})-?[A-Z]\b");
}

/// The part of a hit that is the datum, if any is.
type Verify = for<'a> fn(Text<'a>) -> Option<Text<'a>>;

static KINDS: [(&Pattern, &str, Verify); 6] = [
    (&EMAIL, "e-mail", |hit| is_mailbox(hit).then_some(hit)),
    (&IBAN, "IBAN", iban),
    (&CARD, "card", |hit| (stands_alone(hit) && is_card(&digits(hit))).then_some(hit)),
    (&PHONE, "phone", |hit| is_phone(hit).then_some(hit)),
    (&SSN, "SSN", |hit| (stands_alone(hit) && is_ssn(hit.as_str())).then_some(hit)),
    (&DNI, "DNI/NIE", |hit| (stands_alone(hit) && is_dni(hit)).then_some(hit)),
];

fn check(exchange: &Subject, report: &mut Report) {
    if !KINDS.iter().any(|(pattern, ..)| exchange.has(pattern)) || !is_live(exchange) {
        return;
    }
    let mut data = Occurrences::default();
    for (pattern, what, verify) in KINDS {
        exchange.all(pattern).filter_map(verify).for_each(|datum| data.add(datum, what));
    }
    data.report(report);
}

fn sides(hit: Text<'_>) -> (&[u8], &[u8]) {
    let (field, start) = (hit.field().as_bytes(), skill::offset(hit));
    (&field[..start], &field[start + hit.len()..])
}

/// Whether it is no part of a decimal, a UUID or a longer code.
fn stands_alone(hit: Text<'_>) -> bool {
    let (before, after) = sides(hit);
    !matches!(before, [.., last, b'.' | b'-'] if last.is_ascii_alphanumeric())
        && !matches!(after, [b'.' | b'-', next, ..] if next.is_ascii_digit())
}

fn digits(hit: Text<'_>) -> Vec<u32> {
    hit.as_str().chars().filter_map(|it| it.to_digit(10)).collect()
}

/// `icon@2x.png`, `git@host.example:repo` and the account in a URL are not mailboxes.
fn is_mailbox(hit: Text<'_>) -> bool {
    let ending = hit.as_str().rsplit('.').next().unwrap_or_default();
    let before = sides(hit).0.iter().rev().take(128).take_while(|byte| byte.is_ascii_graphic());
    let is_account = before.skip_while(|byte| **byte != b'/').take(3).eq(b"//:");
    !launch::is_among(ending, "png jpg jpeg gif svg webp js css json ts service")
        && !hit.as_str().starts_with("git@")
        && !is_account
}

/// A diff adds a line with `+` too, and a version's build follows one.
fn is_phone(hit: Text<'_>) -> bool {
    let is_decimal = hit.as_str().matches('.').count() == 1;
    stands_alone(hit)
        && digits(hit).len() >= 10
        && !is_decimal
        && !sides(hit).0.last().is_some_and(u8::is_ascii_alphanumeric)
}

/// One number in ten passes Luhn's check, so its start and length must be a card network's too.
fn is_card(digits: &[u32]) -> bool {
    let is_issued = matches!(
        (digits, digits.len()),
        ([4, ..] | [5, 1..=5, ..] | [2, 2..=7, ..] | [3, 5, ..] | [6, 0, 1, 1, ..] | [6, 2 | 4 | 5, ..], 16)
            | ([3, 4 | 7, ..], 15)
            | ([3, 0 | 6 | 8, ..], 14)
    );
    let weighed = |(at, digit): (usize, &u32)| if at % 2 == 0 { *digit } else { digit * 2 % 10 + digit / 5 };
    is_issued && digits.iter().rev().enumerate().map(weighed).sum::<u32>().is_multiple_of(10)
}

/// The pattern may take in a word in capitals that follows, such as `EUR`.
fn iban(hit: Text<'_>) -> Option<Text<'_>> {
    const SHORTEST: usize = 15;
    let text = hit.as_str();
    let is_valid = |end: &usize| {
        let moved = text[4..*end].chars().chain(text[..4].chars()).filter_map(|it| it.to_digit(36));
        *end >= SHORTEST && moved.fold(0, |rest, value| (rest * if value < 10 { 10 } else { 100 } + value) % 97) == 1
    };
    let ends = [text.len()].into_iter().chain(text.rmatch_indices(' ').map(|(at, _)| at).take(2));
    ends.into_iter().find(is_valid).map(|end| hit.slice(0, end))
}

/// It has no checksum, but these ranges are never issued.
fn is_ssn(number: &str) -> bool {
    !["000", "666", "9"].iter().any(|area| number.starts_with(area))
        && !number.contains("-00-")
        && !number.ends_with("0000")
}

fn is_dni(hit: Text<'_>) -> bool {
    let bytes = hit.as_bytes();
    let foreign = u32::from(bytes[0].saturating_sub(b'X'));
    let number = digits(hit).iter().fold(foreign, |number, digit| number * 10 + digit);
    bytes.last() == Some(&b"TRWAGMYFPDXBNJZSQVHLCKE"[number as usize % 23])
}
