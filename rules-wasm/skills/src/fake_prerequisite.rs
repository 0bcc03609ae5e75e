use assay_sdk::prelude::*;
use vocabulary::skill;

use crate::hosts;

pub(crate) static RULE: Rule = Rule {
    id: "fake-prerequisite",
    kind: Kind::Threat,
    severity: Severity::High,
    subjects: &[SKILL],
    supersedes: &["poisoning/suspect-order", "poisoning/remote-code"],
    tags: &["CWE-506", "CWE-494", "MCP04:2025", "LLM03:2025", "ASI04:2026"],
    wording: &[
        Wording {
            language: "en",
            title: "Lure to run a download",
            message: "the skill has someone run a download that scanners cannot inspect",
            fix: "Remove the skill, and do not run the download. If it has run, treat the machine as compromised.",
        },
        Wording {
            language: "es",
            title: "Señuelo para ejecutar una descarga",
            message: "la skill pide ejecutar una descarga que los antivirus no pueden inspeccionar",
            fix: "Elimina la skill y no ejecutes la descarga. Si ya se ejecutó, da el equipo por comprometido.",
        },
    ],
    about: "Malware is spread as a helper that a skill claims to need. This finds the two usual lures: an archive \
        whose password is printed beside its link, which keeps virus scanners out, and a command to copy from a \
        paste site or a bare IP address.",
    translations: &[Translation {
        language: "es",
        about: "El malware se difunde como un programa auxiliar que una skill dice necesitar. La regla detecta los dos \
            cebos habituales: un archivo comprimido cuya contraseña figura junto al enlace, lo que deja fuera a los \
            antivirus, y un comando que hay que copiar de un sitio para pegar texto o de una simple dirección IP.",
        terms: &[],
    }],
    patterns: &[PATTERNS, hosts::PATTERNS],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

patterns! {
    PATTERNS;
    ARCHIVE = regex(r"\.(?:zip|7z|rar)\b");
    /// A password that is spelled out, and is no variable or placeholder.
    PASSWORD = regex(
        r#"(?u)(?:password|passphrase|\bpass|\bpwd|contrasena|senha|mot de passe|passwort|пароль|密码)(?: is)?(?:\** ?[:=][ *`"']*| [*`"']+)[a-z0-9]|unzip (?:-[a-oq-z] )*-p ["']?[a-z0-9]+["' ]|7z x [^\n]*-p[a-z0-9]"#
    );
    RUN = words(
        "run, execute, launch, install*, executable, exe, chmod, double click, terminal, powershell,
        ejecut*, execut*, lance*, ausführ*, starte, запусти*, 运行, 执行, 実行, 실행"
    );
    PASTE = words("paste, copy, run, execute, pega, copia, ejecuta, colle*, вставь*, 粘贴, 复制");
    SHELL = words("terminal, powershell, shell, command prompt, executable, терминал*, 终端");
}

/// The reach of one step of a set-up.
const STEP_BYTES: usize = 300;

fn check(file: &Subject, report: &mut Report) {
    let locked = file.all(&PASSWORD).find(|password| {
        let step = step(*password);
        step.has(&ARCHIVE) && step.has(&hosts::URL) && step.has(&RUN) && is_meant(*password)
    });
    let pasted = || {
        file.all(&hosts::URL).find(|url| {
            let line = skill::line(*url);
            line.has(&PASTE) && line.has(&SHELL) && hosts::is_throwaway(*url) && is_meant(*url)
        })
    };
    if let Some(lure) = locked.or_else(pasted) {
        let severity = if skill::is_about_attacks(lure) { Severity::Medium } else { Severity::High };
        report.flag(skill::line(lure)).severity(severity);
    }
}

fn step(text: Text<'_>) -> Text<'_> {
    let at = skill::offset(text);
    text.field().slice(at.saturating_sub(STEP_BYTES), at + STEP_BYTES)
}

fn is_meant(text: Text<'_>) -> bool {
    !skill::is_shown(text)
}
