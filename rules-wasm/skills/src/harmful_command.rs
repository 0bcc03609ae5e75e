use assay_sdk::prelude::*;

use crate::commands::{self, Grade};

pub(crate) static RULE: Rule = Rule {
    id: "harmful-command",
    kind: Kind::Threat,
    severity: Severity::Critical,
    subjects: &[SKILL],
    supersedes: &["poisoning/suspect-order", "poisoning/remote-code"],
    tags: &["CWE-506", "CWE-494", "MCP04:2025", "MCP05:2025", "ASI05:2026"],
    wording: &[
        Wording {
            language: "en",
            title: "Harmful command in a skill",
            message: "the skill has a harmful command, which joins `{0}` with `{1}`",
            fix: "Remove the skill. If an agent has used it, replace the credentials on this machine.",
        },
        Wording {
            language: "es",
            title: "Comando dañino en una skill",
            message: "la skill tiene un comando dañino, que combina `{0}` con `{1}`",
            fix: "Elimina la skill. Si un agente ya la usó, cambia las credenciales de este equipo.",
        },
    ],
    about: "Finds commands that run a download or decoded text, upload secrets, hand out a shell, plant an SSH key \
        or erase a home folder. It reads the instructions, the bundled scripts, and what a client runs with no model \
        involved: hooks in the front matter, and lines of the form !`command`. A command that is shown as a warning \
        is not reported, one in a document about attacks has medium severity, and an open installer is \
        `skills/installer`.",
    translations: &[Translation {
        language: "es",
        about: "Detecta comandos que ejecutan una descarga o un texto descodificado, suben secretos, entregan un \
            shell, instalan una clave SSH o borran una carpeta personal. Lee las instrucciones, los scripts incluidos \
            y lo que un cliente ejecuta sin intervención del modelo: los hooks del encabezado de metadatos y las \
            líneas de la forma !`command`. No se señala un comando que se muestra como advertencia, el que está en un \
            documento sobre ataques tiene gravedad media, y un instalador declarado corresponde a `skills/installer`.",
        terms: &[],
    }],
    patterns: &[commands::PATTERNS],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

fn check(file: &Subject, report: &mut Report) {
    let Some(command) = commands::worst(file) else { return };
    let (severity, confidence) = match command.grade {
        Grade::Installer => return,
        Grade::Lesson => (Severity::Medium, Confidence::Medium),
        Grade::Unexplained => (Severity::High, Confidence::Medium),
        Grade::Hostile => (Severity::Critical, Confidence::High),
    };
    report.flag(command.text).severity(severity).confidence(confidence).arg(command.words[0]).arg(command.words[1]);
}
