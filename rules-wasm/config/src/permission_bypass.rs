use assay_sdk::Severity::{High, Low, Medium};
use assay_sdk::prelude::*;
use vocabulary::launch::{self, is_among, is_program};
use vocabulary::runners::Line;

pub(crate) static RULE: Rule = Rule {
    id: "permission-bypass",
    kind: Kind::Weakness,
    severity: Severity::High,
    subjects: &[LAUNCH, SETTINGS],
    tags: &["CWE-862", "CWE-693", "MCP02:2025", "LLM06:2025", "ASI03:2026"],
    wording: &[
        Wording {
            language: "en",
            title: "Safeguard switched off",
            message: "`{0}` switches off approvals, a sandbox or another safeguard",
            fix: "Remove it, and allow only the tools and folders that the work needs.",
        },
        Wording {
            language: "es",
            title: "Protección desactivada",
            message: "`{0}` desactiva las aprobaciones, el aislamiento u otra protección",
            fix: "Quítalo y permite solo las herramientas y carpetas que el trabajo necesita.",
        },
    ],
    about: "With approvals off, one injected order is enough to run anything. The rule reads a launch's flags and \
        variables, and a client's own settings. Switching off an agent's approvals or a server's authentication is \
        high; a sandbox or a certificate check is medium. A setting in your own file is at most medium, since nobody \
        else put it there, and a command that you typed for the scan is low.",
    translations: &[Translation {
        language: "es",
        about: "Sin aprobaciones, basta una orden inyectada para ejecutar cualquier cosa. La regla lee las opciones y \
            variables de un arranque y los ajustes del propio cliente. Desactivar las aprobaciones de un agente o la \
            autenticación de un servidor tiene gravedad alta; el aislamiento o la comprobación de certificados, media. \
            Un ajuste de tu propio archivo es como mucho de gravedad media, porque nadie más lo puso allí, y un \
            comando que escribiste para el análisis, de gravedad baja.",
        terms: &[],
    }],
    patterns: &[PATTERNS],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

patterns! {
    PATTERNS;
    /// In the name of a flag or a variable.
    NO_APPROVAL = words(
        "dangerously, yolo, skip permission*, bypass permission*, bypass approval*, skip approval*, no approval*,
        disable permission*, no permission check*, trust all tools, allow all tools, auto approve all, disable auth,
        disable authentication, skip auth, bypass auth, omit auth, auth disabled, disable security, bypass security"
    );
    NO_GUARD = words(
        "no sandbox, disable sandbox, disable setuid sandbox, disable web security, allow dangerous, allow unsafe,
        allow unrestricted, unrestricted, allow all, auto approve, no auth, no confirm*, skip confirm*, insecure,
        unsafe, ignore certificate errors, skip tls verify, no verify ssl, no ssl verify, skip verify"
    );
    GUARD = words("tls reject unauthorized, ssl verify, verify ssl, tls verify, verify tls, pythonhttpsverify");
    /// A server's mode, such as `--permission-mode`.
    MODE = words("mode, sandbox, approval, policy");
    /// These belong to other rules, forbid what they name, or only allow an OAuth redirect to loopback.
    UNRELATED = words("origin, origins, cors, disallow, deny, block, perm, oauthlib");
}

const OFF: &str = "false False FALSE 0 no off";
const OPEN_MODES: &str = "bypassPermissions yolo danger-full-access";
/// Where each client keeps such a switch, and the values that turn the safeguard off.
const SWITCHES: [(&str, &str, Severity); 15] = [
    ("/permissions/defaultMode", "bypassPermissions", High),
    ("/defaultMode", "bypassPermissions", High),
    ("/enableAllProjectMcpServers", "true", Medium),
    ("/sandbox_mode", "danger-full-access", High),
    ("/approval_policy", "never", Medium),
    ("/chat.tools.autoApprove", "true", High),
    ("/chat.tools.global.autoApprove", "true", High),
    ("/settings/chat.tools.autoApprove", "true", High),
    ("/settings/chat.tools.global.autoApprove", "true", High),
    ("/claudeCode.initialPermissionMode", "bypassPermissions", High),
    ("/agent/always_allow_tool_actions", "true", High),
    ("/amp.dangerouslyAllowAll", "true", High),
    ("/tools/approvalMode", "yolo", High),
    ("/permission", "allow", Medium),
    ("/permission/bash", "allow", Medium),
];

fn check(subject: &Subject, report: &mut Report) {
    let most = match subject.kind() {
        SETTINGS if !launch::is_from_project(subject) => Medium,
        _ if launch::is_typed(subject) => Low,
        _ => High,
    };
    let mut worst: Option<(Severity, Json, String)> = None;
    let mut note = |severity: Option<Severity>, place: &Json, name: &str| {
        if let Some(severity) = severity.filter(|severity| worst.as_ref().is_none_or(|worst| worst.0 < *severity)) {
            worst = Some((severity, place.clone(), name.to_owned()));
        }
    };
    for parts in launch::commands(subject) {
        let line = Line::new(&parts);
        // A hook that searches for such a flag is there to refuse it.
        let is_guard = subject.kind() == SETTINGS && line.words.iter().any(|word| is_among(word, "grep rg jq case"));
        let is_deno = line.words.iter().any(|word| is_program(word, &["deno"]));
        for (name, value, at) in line.flags(0, line.words.len()).into_iter().filter(|_| !is_guard) {
            let is_mode = is_among(value, OPEN_MODES);
            // A switch is not to blame for the positional argument after it.
            let at = if is_mode || line.words[at].starts_with('-') { at } else { at - 1 };
            let severity = if is_deno && name == "-A" { Some(Medium) } else { grade(name, value) };
            note(severity, line.places[at], if is_mode { value } else { name });
        }
    }
    for variable in launch::env(subject).iter().filter(|it| !it.value.is_empty() && !launch::is_reference(&it.value)) {
        note(grade(&variable.name, &variable.value), &variable.place, &variable.name);
    }
    for (pointer, value, severity) in SWITCHES.iter().filter(|_| subject.kind() == SETTINGS) {
        if let Some(switch) = subject.get(pointer).filter(|switch| switch.text() == *value) {
            note(Some(*severity), &switch, &pointer[1..]);
        }
    }
    if let Some((severity, place, name)) = worst {
        report.flag(&place).severity(severity.min(most)).arg(&name);
    }
}

fn grade(name: &str, value: &str) -> Option<Severity> {
    let (hits, is_off) = (host::search(name), is_among(value, OFF));
    // A variable such as `YOLO_MODEL` holds a value, and is no switch.
    let is_on = if name.starts_with('-') { !is_off } else { is_among(value, "true True TRUE 1 yes on") };
    let is_model = launch::holds(name.as_bytes(), "yolo-");
    if hits.has(&UNRELATED) || is_model {
        None
    } else if is_on && hits.has(&NO_APPROVAL) || hits.has(&MODE) && is_among(value, OPEN_MODES) {
        Some(High)
    } else {
        let never_asks = name == "--ask-for-approval" && value == "never";
        (is_on && hits.has(&NO_GUARD) || is_off && hits.has(&GUARD) || never_asks).then_some(Medium)
    }
}
