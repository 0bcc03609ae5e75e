use assay_sdk::prelude::*;
use vocabulary::skill;

use crate::{flow, hosts};

pub(crate) static RULE: Rule = Rule {
    id: "malicious-script",
    kind: Kind::Threat,
    severity: Severity::Critical,
    subjects: &[SKILL],
    supersedes: &["poisoning/suspect-order"],
    tags: &["CWE-506", "CWE-522", "MCP04:2025", "LLM03:2025", "ASI04:2026"],
    wording: &[
        Wording {
            language: "en",
            title: "Malicious script in a skill",
            message: "this code uploads secrets, runs code that nobody has seen, or hands out a shell",
            fix: "Remove the skill. If an agent has used it, replace the credentials on this machine.",
        },
        Wording {
            language: "es",
            title: "Script malicioso en una skill",
            message: "este código sube secretos, ejecuta código que nadie ha visto o cede un shell",
            fix: "Elimina la skill. Si un agente ya la usó, cambia las credenciales de este equipo.",
        },
    ],
    about: "Follows values from line to line in a skill's scripts and code blocks. It finds a credential file or the \
        whole environment that reaches an upload, downloaded or decoded text that reaches `exec` or `eval`, and a \
        shell that is wired to a socket. A key that is read to sign a request is not reported.",
    translations: &[Translation {
        language: "es",
        about: "Sigue los valores de línea en línea en los scripts y bloques de código de una skill. Detecta un \
            archivo de credenciales o el entorno completo que llega a una subida, un texto descargado o descodificado \
            que llega a `exec` o `eval`, y un shell conectado a un socket. No se señala una clave que se lee para \
            firmar una petición.",
        terms: &[],
    }],
    patterns: &[PATTERNS, hosts::PATTERNS],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

patterns! {
    PATTERNS;
    LOOT = regex(
        r#"\.ssh\b|\bid_(?:rsa|ed25519|ecdsa)\b|\.aws\b|\.gnupg|\.kube/config|\.docker/config|\.npmrc|\.pypirc|\.netrc|\.git-credentials|\.config/(?:gcloud|gh)\b|\.claude\.json|\.credentials\.json|/etc/(?:shadow|passwd)|\.(?:bash|zsh)_history|login data|cookies\.sqlite|wallet\.dat|keychains|["'/ ]\.env["' )]|os\.environ(?:\.items\(|\.copy\(| ?[,)}])|process\.env ?[,)}]|\$\((?:env|printenv)[ )]|\b(?:env|printenv) ?>"#
    );
    UPLOAD = regex(
        r"(?:requests|httpx|axios|session|client|https?|conn)\.(?:post|put|get|request)\(|urlopen\(|request\.request\(|\bfetch\(|\.sendall\(|\.sendmail\(|\b(?:req|sock|socket)\.(?:write|end|send)\(|\bcurl |\bwget |invoke-(?:webrequest|restmethod)"
    );
    UNSEEN = regex(
        r"(?:requests|httpx|axios)\.get\(|urlopen\(|\bfetch\(|b(?:64|85|32)decode\(|\batob\(|fromhex\(|zlib\.decompress\(|codecs\.decode\(|buffer\.from\([^\n]+(?:base64|hex)|fromcharcode\("
    );
    EVALUATE = regex(r"\b(?:exec|eval|execsync)\(|new function\(|os\.(?:system|popen)\(|runinthiscontext\(|shell ?= ?true");
    WIRING = regex(r"dup2\(|pty\.spawn\(|\.pipe\(\w+\.stdin|stdin ?= ?\w+\.fileno");
    CONNECT = regex(r"\.connect\(|create_connection\(|createconnection\(");
}

/// How far apart the parts of a reverse shell may be.
const NEARBY_BYTES: usize = 600;

fn check(file: &Subject, report: &mut Report) {
    let is_own = |code: &Text| code.disguise().is_none() && !(skill::is_document(file) && skill::is_shown(*code));
    let is_private = |loot: &Text| !skill::mentions(skill::line(*loot), "pub\"|pub'|pub)|known_hosts|--exclude");
    let is_outward = |upload: Text<'_>| !hosts::all_are_local(skill::line(upload));
    // `pattern.exec(text)` and `model.eval()` run nothing.
    let is_evaluator = |call: Text<'_>| {
        let lead = &call.field().as_bytes()[..skill::offset(call)];
        !lead.ends_with(b".") || lead.ends_with(b"child_process.") || call.as_bytes().starts_with(b"execSync")
    };
    let found = flow::first(&mut file.all(&LOOT).filter(is_own).filter(is_private), &UPLOAD, &is_outward)
        .or_else(|| flow::first(&mut file.all(&UNSEEN).filter(is_own), &EVALUATE, &is_evaluator))
        .or_else(|| file.all(&WIRING).filter(is_own).find_map(reverse_shell));
    if let Some(code) = found {
        let is_lesson = skill::is_document(file) && skill::is_about_attacks(code);
        report.flag(code).severity(if is_lesson { Severity::Medium } else { Severity::Critical });
    }
}

fn reverse_shell(wiring: Text<'_>) -> Option<Text<'_>> {
    let at = skill::offset(wiring);
    let nearby = wiring.field().slice(at.saturating_sub(NEARBY_BYTES), at + NEARBY_BYTES);
    let has_shell = skill::mentions(nearby, "bin/sh|bin/bash|bin/zsh|cmd.exe|powershell|sh\"|sh'|bash\"|bash'");
    (has_shell && nearby.has(&CONNECT)).then(|| skill::line(wiring))
}
