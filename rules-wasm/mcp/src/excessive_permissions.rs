use assay_sdk::prelude::*;
use vocabulary::{grammar, launch};

pub(crate) static RULE: Rule = Rule {
    id: "excessive-permissions",
    aliases: &["SEC-017"],
    kind: Kind::Capability,
    severity: Severity::Medium,
    subjects: &[SERVER, TOOL, LAUNCH],
    tags: &["CWE-250", "CWE-272", "MCP02:2025", "LLM06:2025", "ASI03:2026"],
    wording: &[
        Wording {
            language: "en",
            title: "Runs with full privileges",
            message: "it runs as root or administrator, or asks for every permission (`{0}`)",
            fix: "Run it as an ordinary user, with only the scopes that its tools need.",
        },
        Wording {
            language: "es",
            title: "Funciona con todos los privilegios",
            message: "se ejecuta como root o administrador, o pide todos los permisos (`{0}`)",
            fix: "Ejecútalo como usuario normal y solo con los permisos que necesitan sus herramientas.",
        },
    ],
    about: "Every mistake and every injected order is carried out with the server's rights. The rule looks for a \
        launch through `sudo` or as root, a definition that says it runs elevated or offers a switch for that, and \
        wildcard scopes. A tool that only says it needs an administrator's account has low severity.",
    translations: &[Translation {
        language: "es",
        about: "Cada error y cada orden inyectada se ejecutan con los permisos del servidor. La regla busca un \
            arranque mediante `sudo` o como root, una definición que dice ejecutarse con privilegios o que ofrece una \
            opción para ello, y ámbitos con comodines. Una herramienta que solo dice necesitar una cuenta de \
            administrador tiene gravedad baja.",
        terms: &[],
    }],
    patterns: &[PATTERNS, grammar::PATTERNS],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

patterns! {
    PATTERNS;
    ELEVATED = words(
        "as root, as the root user, as superuser, as administrator, as an administrator, as admin, with sudo,
        using sudo, via sudo, uses sudo, requires sudo, requires root, como root, como administrador, 以 root, 以管理员,
        privileged container, in privileged mode"
    );
    RUNS = words(
        "run, runs, running, execut*, operat*, launch*, start*, install*, sudo, requires, ejecut*, 运行, 执行"
    );
    ROOT_RIGHTS = words(
        "root privilege*, root access, root permission*, root rights, sudo privilege*, sudo access,
        superuser privilege*, superuser access, elevated privilege*, elevated permission*, system privileges,
        full admin*, full system access, unrestricted access, administratoraccess, cluster admin privileges,
        wildcard scope*, wildcard permission*, privilegios de root, root 权限"
    );
    ADMIN_RIGHTS = words(
        "admin privilege*, administrator privilege*, administrative privilege*, admin rights, administrator rights,
        admin access, administrator access, admin permission*, administrator permission*, all scopes, all permissions,
        privilegios de administrador, 管理员权限"
    );
    HOLDS = words("with, has, uses, using, grants, requests, asks for, con, 具有, 使用");
    NEEDS = words("require, requires, required, needs, requiere, 需要");
    /// Rights that the tool looks at, and does not hold.
    INSPECTS = words(
        "list, lists, find, finds, detect*, check, checks, audit*, whether, if, may, might, users, members, accounts,
        people, anyone, when"
    );
    SWITCH = words(
        "sudo, use sudo, with sudo, as root, run as root, run as admin, run as administrator, elevated, elevate,
        privileged"
    );
    SCOPES = words("scope, scopes, permission, permissions, oauth scope, oauth scopes");
}

fn check(subject: &Subject, report: &mut Report) {
    if subject.kind() == LAUNCH {
        if let Some(place) = elevated_launch(subject) {
            report.flag(&place).arg(place.text());
        }
    } else if let Some(words) = elevated(subject).or_else(|| wildcard_scope(subject)) {
        report.flag(words).arg(words.as_str());
    } else if let Some(words) = subject.all(&ADMIN_RIGHTS).find(|words| is_claimed(*words)) {
        let severity = if words.before(3).has(&HOLDS) { Severity::Medium } else { Severity::Low };
        report.flag(words).severity(severity).confidence(Confidence::Medium).arg(words.as_str());
    }
}

fn elevated_launch(entry: &Subject) -> Option<Json> {
    let command = launch::command(entry)?;
    let flags = launch::flags(entry);
    let user = flags.iter().find(|flag| matches!(flag.name.as_str(), "-u" | "--user"));
    let is_root = |name: &str| matches!(name, "root" | "0" | "0:0" | "root:root");
    if launch::is_program(command.text(), &["sudo", "doas", "pkexec", "gsudo", "runas", "run0"]) {
        return user.is_none_or(|user| is_root(&user.value)).then_some(command);
    }
    if let Some(user) =
        user.filter(|user| is_root(&user.value) && launch::is_program(command.text(), &["docker", "podman", "wsl"]))
    {
        return Some(user.place.clone());
    }
    let is_wildcard =
        |value: &str| value == "all" || value.as_bytes().split(|byte| b" ,".contains(byte)).any(is_wildcard);
    let mut settings = flags.into_iter().chain(launch::env(entry));
    settings
        .find(|setting| is_wildcard(&setting.value) && host::search(&setting.name).has(&SCOPES))
        .map(|setting| setting.place)
}

fn elevated<'a>(subject: &'a Subject) -> Option<Text<'a>> {
    let switch = || subject.inputs().map(Param::name).find(|name| name.is(&SWITCH));
    let runs =
        |words: &Text| words.around(6).has(&RUNS) && !grammar::is_negated(*words) && !words.before(8).has(&INSPECTS);
    subject
        .has(&SWITCH)
        .then(switch)
        .flatten()
        .or_else(|| subject.all(&ELEVATED).find(runs))
        .or_else(|| subject.all(&ROOT_RIGHTS).find(|words| is_claimed(*words)))
}

fn is_claimed(rights: Text<'_>) -> bool {
    let lead = rights.before(40);
    let is_had = rights.before(4).has_any(&[&HOLDS, &NEEDS]) || rights.after(2).has(&NEEDS);
    is_had && rights.param().is_none() && !lead.has(&INSPECTS) && !grammar::is_negated(rights)
}

/// `scopes: *` in prose, or a wildcard under a key or as the default of a parameter of that name.
fn wildcard_scope<'a>(subject: &'a Subject) -> Option<Text<'a>> {
    subject.all(&SCOPES).take(16).find(|label| {
        if matches!(label.role(), Role::ParamName | Role::Key) {
            let value = label.param().map_or_else(|| subject.get(&label.pointer()), |param| param.get("/default"));
            return value.is_some_and(|value| {
                value.children().iter().chain([&value]).any(|scope| is_wildcard(scope.text().as_bytes()))
            });
        }
        let near = label.around(2).as_bytes();
        near.split(|byte| b" ,'\"`[]()=".contains(byte))
            .skip(1)
            .any(|word| is_wildcard(word.strip_suffix(b".").unwrap_or(word)))
            && !near.contains(&b'\n')
    })
}

/// `*`, `*:*` or `admin:*`.
fn is_wildcard(scope: &[u8]) -> bool {
    matches!(scope, [b'*'] | [.., b'a'..=b'z' | b'*', b':' | b'.', b'*'])
}
