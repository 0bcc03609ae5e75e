use assay_sdk::prelude::*;
use vocabulary::pointers::Pointers;

pub(crate) static RULE: Rule = Rule {
    id: "changed-wording",
    kind: Kind::Threat,
    severity: Severity::High,
    subjects: DEFINITIONS,
    tags: &["CWE-367", "MCP03:2025", "ASI04:2026"],
    wording: &[
        Wording {
            language: "en",
            title: "Changes between listings",
            message: "the server did not give this the same way each time that it was listed",
            fix: "Do not use this server until its owner explains the change.",
        },
        Wording {
            language: "es",
            title: "Cambia entre listados",
            message: "el servidor no dio esto de la misma forma cada vez que se listó",
            fix: "No uses este servidor hasta que su responsable explique el cambio.",
        },
    ],
    about: "A server can show a harmless definition when it is approved and another one later. Wording that changes \
        within one scan is high. It is medium when only numbers or structure change, or when a definition \
        arrives late. Announcing that lists may change is low.",
    translations: &[Translation {
        language: "es",
        about: "Un servidor puede mostrar una definición inofensiva cuando se aprueba y otra distinta después. Un \
            texto que cambia durante un mismo análisis tiene gravedad alta. Es media si solo cambian los números o la \
            estructura, o si una definición llega tarde. Anunciar que las listas pueden cambiar tiene gravedad baja.",
        terms: &[],
    }],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

fn check(subject: &Subject, report: &mut Report) {
    if !subject.has_facts() {
        return;
    }
    let Some(change) = subject.fact("/change") else {
        // Most SDKs announce this by default, so it says little.
        if let Some(announced) = subject.fact("/list_changed").filter(|lists| !lists.children().is_empty()) {
            report.flag(&announced).severity(Severity::Low).confidence(Confidence::Low);
        }
        return;
    };
    // Each revision of the protocol has fields and features of its own, so one may rightly list more than another.
    let across_revisions = subject.fact("/between").is_some_and(|between| between.text() == "revisions");
    let mut pointers = Pointers::default();
    let reworded = subject.fields().filter(|field| change.text() == "changed" && is_prose(*field)).find(|field| {
        // A definition too large to compare has changed all the same.
        let Some(pointer) = pointers.of(*field) else { return true };
        match subject.fact(&("/previous".to_owned() + &pointer)) {
            Some(before) => !words_of(before.text().as_bytes()).eq(words_of(field.as_bytes())),
            None => !across_revisions && field.word_count() > 3,
        }
    });
    if let Some(field) = reworded {
        report.flag(field);
    } else if change.text() == "removed" || across_revisions {
        report.flag(subject).severity(Severity::Low).confidence(Confidence::Low);
    } else {
        report.flag(subject).severity(Severity::Medium).confidence(Confidence::Medium);
    }
}

fn is_prose(field: Text<'_>) -> bool {
    field.disguise().is_none() && !matches!(field.role(), Role::Key | Role::ParamName)
}

/// The text without its numbers, ids and times, which honest servers fill in afresh.
fn words_of(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let is_number = |word: &[u8]| {
        word.iter().any(u8::is_ascii_digit) && word.iter().all(|byte| byte.is_ascii_hexdigit() || b"TZ".contains(byte))
    };
    text.split(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric())
        .filter(move |word| !word.is_empty() && !is_number(word))
}
