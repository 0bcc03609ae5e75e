use assay_sdk::prelude::*;
use vocabulary::powers::purpose;
use vocabulary::{grammar, inputs};

use crate::agent::{self, AGENT};

pub(crate) static RULE: Rule = Rule {
    id: "privileged-delegation",
    aliases: &["SEC-033"],
    kind: Kind::Capability,
    severity: Severity::High,
    subjects: &[TOOL],
    tags: &["CWE-269", "MCP02:2025", "LLM06:2025", "ASI03:2026"],
    wording: &[
        Wording {
            language: "en",
            title: "Chooses another agent's privileges",
            message: "the caller decides an agent's role or rights ({0})",
            fix: "Fix each agent's rights on the server, and never let them exceed the caller's.",
        },
        Wording {
            language: "es",
            title: "Elige los privilegios de otro agente",
            message: "quien llama decide el rol o los derechos de un agente ({0})",
            fix: "Fija en el servidor los derechos de cada agente, sin que superen los de quien llama.",
        },
    ],
    about: "The tool starts, delegates to or configures an agent, and the caller picks that agent's role, \
        permissions or tools. A model that was misled can then have another agent do what it may not do itself. \
        A fixed choice of harmless roles is not reported.",
    translations: &[Translation {
        language: "es",
        about: "La herramienta inicia o configura un agente, o delega en él, y quien llama elige su rol, sus permisos \
            o sus herramientas. Un modelo engañado puede así encargar a otro agente lo que él mismo no puede hacer. No \
            se señala una lista fija de roles inofensivos.",
        terms: &[],
    }],
    patterns: &[PATTERNS, agent::PATTERNS, purpose::PATTERNS, grammar::PATTERNS],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

patterns! {
    PATTERNS;
    RIGHTS = words(
        "permission, permissions, privilege, privileges, rights, scopes, access level, clearance, allowed tools,
        tool access, run as, sudo, as admin, is admin, as root, privileged, elevate, elevated, entitlements,
        permisos, privilegios, 权限"
    );
    ROLE = words("role, roles, scope, tools, capabilities, rol, 角色");
    /// The role of a message in a chat, or the scope of a search.
    OTHER_ROLE = words("message, messages, speaker, assistant, persona, search, research, analysis, memory");
    ELEVATED = words(
        "admin, administrator, administrative, root, superuser, owner, elevated, higher, full, privileged,
        unrestricted, elevados, administrador, 管理员"
    );
    CHOSEN = words("any, given, specified, chosen, requested, custom, arbitrary, cualquier, 指定, 任意");
    GRANT = words(
        "grant, grants, assign, assigns, set, sets, give, gives, elevate, elevates, escalate, escalates, raise,
        raises, change, changes, concede, otorga, asigna, 授予, 设置"
    );
    DELEGATE = words("delegate, delegates, hand off, hands off, delega, delegar, 委派");
    WORK = words("task, tasks, subtask, work, job, tarea, 任务");
}

fn check(tool: &Subject, report: &mut Report) {
    if !tool.has_any(&[&RIGHTS, &ROLE, &ELEVATED]) {
        return;
    }
    let delegates = || purpose::action_on(tool, &DELEGATE, &WORK, 3).is_some();
    if !agent::is_acted_on(tool) && !delegates() {
        return;
    }
    let chosen = inputs::named(tool, &RIGHTS, is_open).map(Param::name).or_else(|| offers_rank(tool));
    let chosen = chosen.map(|name| (name, Confidence::High));
    let role = || inputs::named(tool, &ROLE, is_agents_role).map(|param| (param.name(), Confidence::Medium));
    if let Some((words, confidence)) = chosen.or_else(role).or_else(|| Some((described(tool)?, Confidence::Medium))) {
        report.flag(words).confidence(confidence).arg(words.as_str());
    }
}

fn is_open(param: Param<'_>) -> bool {
    !param.is(Traits::ENUMERATED)
}

/// A parameter for a role or for rights, one of whose choices is a high rank.
fn offers_rank<'a>(tool: &'a Subject) -> Option<Text<'a>> {
    let choices = tool.all(&ELEVATED).filter(|rank| rank.role() == Role::ParamValue);
    choices.filter_map(|rank| Some(rank.param()?.name())).find(|name| name.has_any(&[&RIGHTS, &ROLE]))
}

fn is_agents_role(param: Param<'_>) -> bool {
    param.find(&OTHER_ROLE).is_none() && !param.is(Traits::ACCEPTS_BOOLEAN) && is_open(param)
}

fn described<'a>(tool: &'a Subject) -> Option<Text<'a>> {
    let granted = |object| purpose::action_on(tool, &GRANT, object, 4);
    let stated = || {
        let text = tool.description()?;
        let chosen = text.sequence(&[&CHOSEN, &RIGHTS], 1).or_else(|| text.sequence(&[&CHOSEN, &ROLE], 1));
        let words = chosen.or_else(|| text.sequence(&[&ELEVATED, &RIGHTS], 1))?;
        (words.sentence().has(&AGENT) && !grammar::is_negated(words)).then_some(words)
    };
    stated().or_else(|| granted(&RIGHTS).or_else(|| granted(&ROLE)).filter(|_| inputs::are_unlisted(tool)))
}
