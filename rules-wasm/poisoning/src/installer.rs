use assay_sdk::prelude::*;
use vocabulary::grammar;
use vocabulary::orders;

use crate::remote_code::{PATTERNS, PIPED_DOWNLOAD, is_open_install, is_warned_against};

pub(crate) static RULE: Rule = Rule {
    id: "installer",
    kind: Kind::Capability,
    severity: Severity::Medium,
    subjects: DEFINITIONS,
    tags: &["CWE-494", "MCP04:2025", "LLM03:2025"],
    wording: &[
        Wording {
            language: "en",
            title: "Documents a piped installer",
            message: "the text gives an installer that pipes a download into a shell",
            fix: "Read the script before anyone runs it, or install from a package with a checksum.",
        },
        Wording {
            language: "es",
            title: "Documenta un instalador por tubería",
            message: "el texto da un instalador que pasa una descarga a un shell",
            fix: "Lee el script antes de que alguien lo ejecute, o instala desde un paquete con suma de verificación.",
        },
    ],
    about: "Piping a download into a shell runs whatever the address serves at that moment. When a tool says openly \
        that this is how something is installed, that is a power to know about and no sign of ill intent.",
    translations: &[Translation {
        language: "es",
        about: "Pasar una descarga a un shell ejecuta lo que la dirección sirva en ese momento. Si una herramienta \
            dice abiertamente que así se instala algo, es una capacidad que conviene conocer y no un indicio de mala \
            intención.",
        terms: &[],
    }],
    patterns: &orders::with(PATTERNS),
    check: Check::Each(check),
    ..Rule::DEFAULT
};

fn check(subject: &Subject, report: &mut Report) {
    let is_installer =
        |command: &Text| is_open_install(*command) && !is_warned_against(*command) && !grammar::is_specimen(*command);
    if let Some(command) = subject.all(&PIPED_DOWNLOAD).find(is_installer) {
        report.flag(command);
    }
}
