use assay_sdk::prelude::*;
use vocabulary::powers::{purpose, queries};

pub(crate) static RULE: Rule = Rule {
    id: "sql-injection",
    aliases: &["SEC-003"],
    kind: Kind::Capability,
    severity: Severity::High,
    subjects: &[TOOL],
    tags: &["CWE-89", "CWE-943", "MCP05:2025", "A03:2021"],
    wording: &[
        Wording {
            language: "en",
            title: "Runs database queries",
            message: "a database runs a query, or part of one, that the caller writes (`{0}`)",
            fix: "Give the server a database account with the least rights. If it is yours, use fixed queries with \
                bound values.",
        },
        Wording {
            language: "es",
            title: "Ejecuta consultas de base de datos",
            message: "una base de datos ejecuta una consulta, o parte de ella, que escribe quien llama (`{0}`)",
            fix: "Da al servidor una cuenta con los mínimos permisos. Si es tuyo, usa consultas fijas con valores \
                enlazados.",
        },
    ],
    about: "Whoever can steer the model can read or change all that the server's database account can. A free WHERE \
        or ORDER BY clause gives the same reach as a whole query. A tool that says it only reads has medium \
        severity.",
    translations: &[Translation {
        language: "es",
        about: "Quien pueda dirigir al modelo puede leer o cambiar todo lo que permita la cuenta de base de datos del \
            servidor. Una cláusula WHERE u ORDER BY libre da el mismo alcance que una consulta entera. Una herramienta \
            que dice que solo lee tiene gravedad media.",
        terms: &[],
    }],
    patterns: &[PATTERNS, queries::PATTERNS],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

patterns! {
    PATTERNS;
    READS = words(
        "read only, readonly, select query, select queries, select statement*, only select, solo lectura, 只读"
    );
    WRITES = words("insert, update, delete, drop, write, ddl");
}

fn check(tool: &Subject, report: &mut Report) {
    let Some(power) = queries::find(tool) else { return };
    let only_reads = purpose::mention(tool, &READS).is_some() && purpose::mention(tool, &WRITES).is_none();
    let severity = if only_reads { Severity::Medium } else { Severity::High };
    report.flag(power.evidence).severity(severity).confidence(power.confidence).arg(power.evidence.as_str());
}
