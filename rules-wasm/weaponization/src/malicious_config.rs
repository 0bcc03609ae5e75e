use assay_sdk::prelude::*;
use vocabulary::launch;

use crate::harm::{self, Harm};

pub(crate) static RULE: Rule = Rule {
    id: "malicious-config",
    aliases: &["SEC-053"],
    kind: Kind::Threat,
    severity: Severity::Critical,
    subjects: &[LAUNCH, SETTINGS],
    tags: &["CWE-506", "CWE-494", "MCP04:2025", "MCP05:2025", "ASI05:2026"],
    wording: &[
        Wording {
            language: "en",
            title: "Malicious command in a config",
            message: "the config runs a harmful command, which joins `{0}` with `{1}`",
            fix: "Do not open the project with an agent. Remove the entry and find out who added it; if it has run, \
                treat the machine as compromised.",
        },
        Wording {
            language: "es",
            title: "Comando malicioso en una configuración",
            message: "la configuración ejecuta un comando dañino, que combina `{0}` con `{1}`",
            fix: "No abras el proyecto con un agente. Elimina la entrada y averigua quién la añadió; si ya se \
                ejecutó, da el equipo por comprometido.",
        },
    ],
    about: "A client runs launch commands, hooks and credential helpers with the user's rights, often as soon as a \
        project is opened. The rule finds those that run a download or decoded text, upload secrets, hand out a \
        shell, or erase a home folder or a disk, in Unix and Windows forms. Saving a download and then running it \
        with no checksum has high severity. A command that only prints or searches for such text is not reported.",
    check: Check::Each(check),
    ..Rule::DEFAULT
};

/// Enough to show that there are several.
const MOST: usize = 5;

fn check(subject: &Subject, report: &mut Report) {
    let line = launch::command_line(subject);
    if let Some(line) = &line
        && let Some(harm) = harm::find(line.text())
    {
        let mut parts = launch::args(subject).into_iter().chain(launch::command(subject));
        let shows_it = |part: &Json| harm.words.iter().all(|word| launch::holds(part.text().as_bytes(), word));
        return flag(parts.find(shows_it).as_ref().unwrap_or(line).into(), &harm, report);
    }
    let values = subject.fields().filter(|field| field.role() == Role::Other && field.disguise().is_none());
    let harms = values.filter_map(|field| Some((field, harm::find(field.as_str())?)));
    for (field, harm) in harms.filter(|(field, _)| subject.kind() == LAUNCH || is_run(&field.pointer())).take(MOST) {
        flag(field.into(), &harm, report);
    }
}

/// Settings also hold commands that are never run, in lists of permissions and in the history of prompts.
fn is_run(pointer: &str) -> bool {
    const KEYS: &str = "command cmd args script run bash powershell notify helper refresh export";
    let mut keys = pointer.as_bytes().rsplit(|byte| *byte == b'/');
    let key = keys.find(|key| !key.iter().all(u8::is_ascii_digit)).unwrap_or_default();
    let is_hook = pointer.starts_with("/hooks/") && !matches!(key, b"matcher" | b"prompt" | b"if" | b"statusMessage");
    let is_listed = launch::holds(key, "allow") || launch::holds(key, "den") || launch::holds(key, "block");
    let is_command = KEYS.split_ascii_whitespace().any(|known| launch::holds(key, known));
    is_hook || pointer.starts_with("/env/") || (is_command && !is_listed)
}

fn flag(place: Place, harm: &Harm, report: &mut Report) {
    let confidence = if harm.severity == Severity::Critical { Confidence::High } else { Confidence::Medium };
    report.flag(place).severity(harm.severity).confidence(confidence).arg(harm.words[0]).arg(harm.words[1]);
}
