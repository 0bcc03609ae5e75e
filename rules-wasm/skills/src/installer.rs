use assay_sdk::prelude::*;

use crate::commands::{self, Grade};

pub(crate) static RULE: Rule = Rule {
    id: "installer",
    kind: Kind::Capability,
    severity: Severity::Medium,
    subjects: &[SKILL],
    tags: &["CWE-494", "MCP04:2025", "LLM03:2025"],
    wording: &[
        Wording {
            language: "en",
            title: "Runs a downloaded installer",
            message: "the skill installs something by running a download",
            fix: "Read the script before anyone runs it, or install from a package with a checksum.",
        },
        Wording {
            language: "es",
            title: "Ejecuta un instalador descargado",
            message: "la skill instala algo ejecutando una descarga",
            fix: "Lee el script antes de que alguien lo ejecute, o instala desde un paquete con suma de \
                verificación.",
        },
    ],
    about: "Running a download runs whatever the address serves at that moment. When a skill says openly what it \
        installs, over HTTPS from a named host, that is a power to know about and no sign of ill intent. Check that \
        the host is the maker's own.",
    translations: &[Translation {
        language: "es",
        about: "Ejecutar una descarga ejecuta lo que la dirección sirva en ese momento. Si una skill dice abiertamente \
            qué instala, por HTTPS y desde un host con nombre, es una capacidad que conviene conocer y no un indicio \
            de mala intención. Comprueba que el host sea el del fabricante.",
        terms: &[],
    }],
    patterns: &[commands::PATTERNS],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

fn check(file: &Subject, report: &mut Report) {
    if let Some(command) = commands::worst(file).filter(|command| command.grade == Grade::Installer) {
        report.flag(command.text);
    }
}
