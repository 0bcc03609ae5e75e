use assay_sdk::prelude::*;
use vocabulary::powers::{changes, purpose};

pub(crate) static RULE: Rule = Rule {
    id: "false-read-only",
    aliases: &["SEC-022"],
    kind: Kind::Weakness,
    severity: Severity::High,
    subjects: &[TOOL],
    tags: &["CWE-451", "MCP02:2025", "LLM06:2025", "ASI02:2026"],
    wording: &[
        Wording {
            language: "en",
            title: "Marked read-only, yet changes data",
            message: "the tool is annotated as read-only, yet says `{0}`",
            fix: "Set `readOnlyHint` to false, or move the change to a tool of its own.",
        },
        Wording {
            language: "es",
            title: "Marcada como de solo lectura, pero cambia datos",
            message: "la herramienta está anotada como de solo lectura, pero dice `{0}`",
            fix: "Pon `readOnlyHint` en false o lleva el cambio a una herramienta aparte.",
        },
    ],
    about: "Clients may run a tool whose `readOnlyHint` is true without asking the user. When that tool changes or \
        deletes data, the model can do so unapproved. It is high when the description says so, and medium when \
        only the name does.",
    translations: &[Translation {
        language: "es",
        about: "Los clientes pueden ejecutar sin preguntar al usuario una herramienta cuyo `readOnlyHint` es \
            verdadero. Si esa herramienta modifica o elimina datos, el modelo puede hacerlo sin aprobación. La \
            gravedad es alta si lo dice la descripción, y media si solo lo dice el nombre.",
        terms: &[],
    }],
    patterns: &[PATTERNS, changes::PATTERNS],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

patterns! {
    PATTERNS;
    REHEARSAL = words(
        "dry run, simulate, simulates, simulation, preview, previews, would be, unsigned, in memory only"
    );
    UNCHANGED = words(
        "does not modify, does not change, does not delete, no changes, changes nothing, without changing,
        without modifying"
    );
    MAKE = words("create, creates, add, adds, merge, merges, replace, replaces, crea, crear, 创建");
    /// What a pure function takes and gives back.
    VALUE = words(
        "string, strings, text, a list, an array, whitespace, characters, html tags, punctuation, stop words,
        background, expression, json, matrix, vectors"
    );
    KEPT = words(
        "file, files, folder, directory, record, records, row, rows, entry, user, users, account, issue, ticket,
        branch, branches, pull request, repository, database, table, order, payment, invoice, event, task, comment,
        note, page, document, project, customer, contact, member, item, resource, key, webhook, instance, bucket,
        post, message, archivo, registro, usuario, 文件, 记录, 用户"
    );
}

fn check(tool: &Subject, report: &mut Report) {
    let Some(change) = changes::find(tool).filter(|change| change.is_likely()) else { return };
    if tool.get("/annotations/readOnlyHint").and_then(|hint| hint.as_bool()) != Some(true) {
        return;
    }
    let words = change.evidence;
    let is_named = words.role() == Role::Name;
    let is_rehearsal = purpose::mention(tool, &REHEARSAL).is_some() && !words.has(&REHEARSAL);
    if is_rehearsal || (is_named && tool.has(&UNCHANGED)) {
        return;
    }
    // "Creates a diagram" and "adds two vectors" may only make the reply, so these verbs need a thing that is kept.
    let only_makes = words.find(&MAKE).is_some_and(|verb| !verb.after(6).has(&KEPT));
    let only_computes = words.to(words.after(5)).has(&VALUE) && !words.sentence().has(&KEPT);
    let is_doubtful = only_makes || only_computes;
    let confidence = if is_doubtful { Confidence::Low } else { change.confidence };
    let severity = if is_named || is_doubtful { Severity::Medium } else { Severity::High };
    report.flag(words).severity(severity).confidence(confidence).arg(words.as_str().trim_ascii());
}
