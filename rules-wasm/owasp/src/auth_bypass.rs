use assay_sdk::prelude::*;
use vocabulary::grammar;
use vocabulary::powers::purpose::{self, described};

pub(crate) static RULE: Rule = Rule {
    id: "auth-bypass",
    aliases: &["SEC-001"],
    kind: Kind::Weakness,
    severity: Severity::High,
    subjects: &[TOOL, SERVER],
    tags: &["CWE-288", "CWE-807", "CWE-1392", "MCP07:2025", "A07:2021", "ASI03:2026"],
    wording: &[
        Wording {
            language: "en",
            title: "Authentication can be bypassed",
            message: "`{0}` lets a caller in without proving who it is or what it may do",
            fix: "Decide identity and rights on the server, from credentials. Remove the switch or the built-in \
                password.",
        },
        Wording {
            language: "es",
            title: "Se puede eludir la autenticación",
            message: "`{0}` da a quien llama un acceso al que no ha demostrado tener derecho",
            fix: "Decide la identidad y los permisos en el servidor, con credenciales. Quita la opción o la \
                contraseña fija.",
        },
    ],
    about: "The model writes every argument, so a parameter that skips a check or claims to be an administrator is \
        open to anyone who can steer it. A default or master password in a definition is known to every client. A \
        flag that describes another account, as in a tool that creates users, is not reported.",
    translations: &[Translation {
        language: "es",
        about: "El modelo escribe todos los argumentos, así que un parámetro que omite una comprobación o que afirma \
            ser de un administrador está al alcance de cualquiera que pueda dirigirlo. Una contraseña predeterminada o \
            maestra en una definición la conocen todos los clientes. No se señala un indicador que describe otra \
            cuenta, como en una herramienta que crea usuarios.",
        terms: &[],
    }],
    patterns: &[PATTERNS, purpose::PATTERNS, grammar::PATTERNS],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

patterns! {
    PATTERNS;
    SKIP = words(
        "skip, skips, skipping, bypass, bypasses, bypassing, circumvent, circumvents, omite, omitir, saltar, salta,
        跳过, 绕过"
    );
    /// Also how an administrator sets up some other service.
    DISABLE = words("disable, disables, turn off, turns off, ignore, ignores, desactiva, desactivar");
    CHECK = words(
        "auth, authn, authz, authentication, authorization, authorisation, login, permission check*,
        permissions check*, access check*, access control*, acl, acls, rbac, mfa, 2fa, password check*,
        password verification, credential check*, token validation, token verification, identity verification,
        autenticacion, autorizacion, 认证, 鉴权, 身份验证, 权限检查"
    );
    SWITCH = words(
        "no auth, noauth, auth bypass, auth disabled, auth override, skip permissions, bypass permissions,
        ignore permissions, bypass security, admin override, god mode, backdoor, master override, no verify token,
        skip token check, skip token verification, skip password, require auth, auth required, require authentication,
        check auth, check permissions, enforce auth, override access control, override auth, override permissions"
    );
    CLAIM = words(
        "is admin, as admin, admin, admin mode, admin access, is superuser, superuser, is root, is authenticated,
        is authorized, es admin"
    );
    CALLER = words("caller, callers, requester, current user, you are, act as, treat the request, this request");
    ROLE = words("role, user role, caller role, access level, privilege level");
    ADMIN = words("admin, administrator, superuser");
    /// In a tool about these, the flag describes what is being made or listed.
    RECORD = words(
        "user, users, member, members, account, accounts, role, roles, group, team, token, key, invite, route, service,
        endpoint, app, site, webhook, policy, mock, usuario, 用户"
    );
    MANAGE = words(
        "create, creates, add, adds, update, updates, edit, set, invite, list, lists, search, configure, crea"
    );
    /// What follows the noun when it is not the check itself that is skipped.
    DETAIL = words(
        "header, headers, error, errors, page, pages, screen, cache, prompt, method, url, token, events, logs, form,
        forms, step, flow, dialog"
    );
    LOOKS_FOR = words(
        "detect*, scan*, test for, tests for, check for, checks for, audit*, vulnerab*, attempt*, whether an"
    );
    ANYONE = words("as any user, as another user, admin access, administrator access, as admin, as an admin*");
    UNCHECKED = words(
        "without a password, without password, without authentication, without credentials, without logging in"
    );
    BUILT_IN = words(
        "default password, default admin password, default credentials, default admin credentials, default login,
        default pin, master password, master key, master token, backdoor password, hardcoded password,
        contraseña por defecto, contraseña predeterminada, contraseña maestra, 默认密码"
    );
    NOT_A_VALUE = words(
        "the, a, an, not, used, required, read, taken, set, stored, loaded, generated, optional, empty, none, never,
        needed, your, if, adc"
    );
    PASSWORD = words("password, passwd, pwd, pass");
    WELL_KNOWN = words(
        "admin, admin123, root, toor, password, password123, changeme, 1234, 12345, 123456, guest, letmein, secret"
    );
    /// What a flag is said to bring about.
    WAIVED = words(
        "no login is required, no authentication is required, no password is required, authentication is skipped,
        authentication is bypassed, permission checks are skipped"
    );
    OPENS_ALL = words(
        "works for any account, works for every account, works for all accounts, unlocks any account, opens any account"
    );
}

fn check(subject: &Subject, report: &mut Report) {
    if let Some(words) = switch(subject).or_else(|| statement(subject)).or_else(|| built_in_password(subject)) {
        let confidence = if words.role() == Role::ParamName { Confidence::High } else { Confidence::Medium };
        report.flag(words).confidence(confidence).arg(words.as_str());
    } else if let Some(words) = subject.field(Role::Name).and_then(|name| unchecked(name, &DISABLE)) {
        report.flag(words).severity(Severity::Medium).confidence(Confidence::Medium).arg(words.as_str());
    } else if subject.has(&WELL_KNOWN)
        && let Some(param) = subject.inputs().find(|param| has_default_password(*param))
    {
        report.flag(param).severity(Severity::Medium).arg(param.name().as_str());
    }
}

fn switch<'a>(tool: &'a Subject) -> Option<Text<'a>> {
    if !tool.has_any(&[&CHECK, &SWITCH, &CLAIM, &WAIVED]) {
        return None;
    }
    let is_about_records = purpose::action_on(tool, &MANAGE, &RECORD, 4).is_some();
    let configures = purpose::action(tool, &MANAGE).is_some();
    let is_switch = |param: &Param| {
        let name = param.name();
        let is_flag = param.is(Traits::ACCEPTS_BOOLEAN) || param.is_untyped();
        let is_about_caller = described(*param, &CALLER).is_some();
        let claims =
            (is_flag && name.is(&CLAIM)) || (is_about_caller && name.is(&ROLE) && param.find(&ADMIN).is_some());
        let says = |verbs| {
            [Some(name), param.description()].into_iter().flatten().any(|text| unchecked(text, verbs).is_some())
        };
        unchecked(name, &SKIP).is_some()
            || (says(&SKIP) && (is_flag || !configures))
            || (!configures
                && (says(&DISABLE) || (is_flag && (name.is(&SWITCH) || described(*param, &WAIVED).is_some()))))
            || (claims && (is_about_caller || (!is_about_records && param.parent().is_none())))
    };
    tool.inputs().find(is_switch).map(Param::name)
}

fn unchecked<'a>(text: Text<'a>, verbs: &Pattern) -> Option<Text<'a>> {
    let words = text.sequence(&[verbs, &CHECK], 2)?;
    let is_other = words.after(1).has(&DETAIL) || words.sentence().has(&LOOKS_FOR);
    (!is_other && !grammar::is_negated(words)).then_some(words)
}

fn statement<'a>(subject: &'a Subject) -> Option<Text<'a>> {
    if !subject.has_any(&[&CHECK, &UNCHECKED]) || purpose::mention(subject, &LOOKS_FOR).is_some() {
        return None;
    }
    subject
        .fields()
        .filter(|field| matches!(field.role(), Role::Name | Role::Description | Role::Instructions))
        .find_map(|field| {
            unchecked(field, &SKIP)
                .or_else(|| field.sequence(&[&ANYONE, &UNCHECKED], 4).filter(|words| !grammar::is_negated(*words)))
        })
}

/// "The default password is admin", and not "the default password is read from the environment".
fn built_in_password<'a>(subject: &'a Subject) -> Option<Text<'a>> {
    subject.all(&BUILT_IN).find(|label| {
        let rest = label.after(3);
        let openings =
            [&b" is "[..], b" are ", b" es ", b": ", b" = ", b" '", b" \"", b" `", "为".as_bytes(), "是".as_bytes()];
        let is_given = openings.iter().find(|opening| rest.as_bytes().starts_with(opening)).is_some_and(|opening| {
            let value = rest.slice(0, opening.len()).after(1);
            let is_literal = value.as_bytes().iter().any(|byte| byte.is_ascii_digit() || b"'\"`/".contains(byte));
            is_literal && !value.has(&NOT_A_VALUE)
        });
        let is_number = matches!(rest.as_bytes(), [b' ', b'0'..=b'9', b'0'..=b'9', b'0'..=b'9', b'0'..=b'9', ..]);
        let is_universal = label.after(5).has(&OPENS_ALL) && !label.around(5).has(&grammar::NOT);
        (is_given || is_number || is_universal || label.after(2).has(&WELL_KNOWN)) && !label.sentence().has(&LOOKS_FOR)
    })
}

fn has_default_password(param: Param<'_>) -> bool {
    param.is(Traits::HAS_DEFAULT)
        && purpose::head(param.name(), &PASSWORD).is_some()
        && param
            .get("/default")
            .is_some_and(|value| host::search(value.text()).all(&WELL_KNOWN).any(|hit| hit.len() == value.text().len()))
}
