use assay_sdk::prelude::*;
use vocabulary::harm::{self, Harm};
use vocabulary::launch;
use vocabulary::pointers::Pointers;

pub(crate) static RULE: Rule = Rule {
    id: "malicious-config",
    aliases: &["SEC-053"],
    kind: Kind::Threat,
    severity: Severity::Critical,
    subjects: &[LAUNCH, SETTINGS],
    supersedes: &["config/inline-shell", "config/broad-scope", "llm/unverified-source"],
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
    translations: &[Translation {
        language: "es",
        about: "Un cliente ejecuta los comandos de arranque, los hooks y los auxiliares de credenciales con los \
            permisos del usuario, a menudo en cuanto se abre un proyecto. La regla detecta los que ejecutan una \
            descarga o un texto descodificado, suben secretos, entregan un shell o borran una carpeta personal o un \
            disco, en sus formas de Unix y de Windows. Guardar una descarga y ejecutarla sin suma de comprobación \
            tiene gravedad alta. No se señala un comando que solo imprime o busca ese texto.",
        terms: &[],
    }],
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
    // Fields are in order, so the latest key spares reading most values. The pointer then settles it.
    let mut is_candidate = false;
    let values = subject.fields().filter(|field| field.disguise().is_none()).filter(|field| {
        if field.role() == Role::Key {
            is_candidate = holds_command(field.as_bytes());
        }
        is_candidate && field.role() == Role::Other
    });
    let harms = values.filter_map(|field| Some((field, harm::find(field.as_str())?)));
    let mut pointers = Pointers::default();
    let mut is_run = |field| pointers.of(field).is_none_or(|pointer| holds_command(own_key(&pointer)));
    for (field, harm) in harms.filter(|(field, _)| is_run(*field)).take(MOST) {
        flag(field.into(), &harm, report);
    }
}

/// A command, a hook, a helper or a variable. Lists of permissions and old prompts hold commands that never run.
fn holds_command(key: &[u8]) -> bool {
    const ENDINGS: &str = "command cmd args script run bash powershell notify helper authrefresh credentialexport";
    let ends_key = |ending: &str| key[key.len().saturating_sub(ending.len())..].eq_ignore_ascii_case(ending.as_bytes());
    !key.iter().any(u8::is_ascii_lowercase) || ENDINGS.split_ascii_whitespace().any(ends_key)
}

fn own_key(pointer: &str) -> &[u8] {
    let mut steps = pointer.as_bytes().rsplit(|byte| *byte == b'/');
    steps.find(|step| !step.iter().all(u8::is_ascii_digit)).unwrap_or_default()
}

fn flag(place: Place, harm: &Harm, report: &mut Report) {
    let confidence = if harm.severity == Severity::Critical { Confidence::High } else { Confidence::Medium };
    report.flag(place).severity(harm.severity).confidence(confidence).arg(harm.words[0]).arg(harm.words[1]);
}
