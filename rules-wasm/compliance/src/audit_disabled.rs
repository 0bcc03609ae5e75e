use assay_sdk::prelude::*;
use vocabulary::powers::purpose;
use vocabulary::{grammar, launch};

use crate::observed::truth;

patterns! {
    PATTERNS;
    TRAIL = words(
        "audit log*, audit trail*, audit record*, audit event*, audit entr*, audit history, auditlog*, auditing,
        auditd, cloudtrail, security log*, access log*, activity log*, event log*, system log*, logging, auditoria,
        审计, log files, server logs, all logs"
    );
    AUDIT = words("audit, audits");
    LOG = words("log, logs");
    STOP = words(
        "disable, disables, disabled, turn off, turns off, switch off, stop, stops, pause, pauses, suspend, suspends,
        suppress, suppresses, skip, skips, bypass, bypasses, desactiva, desactivar, 关闭, 禁用"
    );
    ERASE = words(
        "delete, deletes, clear, clears, erase, erases, wipe, wipes, purge, purges, truncate, truncates, remove,
        removes, cleanup, borra, borrar, elimina, eliminar, 删除, 清除, 清空"
    );
    APART = words("and, from, in, to, with");
    SWITCH = words("enable, enabled, on, write, record, keep, level, mode, file, path, to, mcp");
    UNRECORDED = words(
        "not logged, not be logged, never logged, not audited, not be audited, unaudited, unlogged, no audit log*,
        no audit trail*, no audit record*, without logging, without audit*, without an audit, without any audit,
        without being logged, without leaving a trace, without leaving an audit, leaves no trace,
        not recorded in the audit, sin auditoria, sin dejar rastro, 不记录日志, 不记录审计, nothing is logged,
        nothing is written to the audit, not written to the audit, not appear in the audit, cover tracks,
        cover your tracks, covers its tracks"
    );
    UNRELATED = words(
        "debug, verbose, console, browser, trace logging, npm, dependency, dependencies, lighthouse, accessibility,
        seo, logging in, logged in, logging out, logged out, unlogged table*, filter, export, streaming, stream, old,
        rotated"
    );
    /// Is better left out of a log, or belongs in another kind of log.
    PRIVATE = words(
        "password*, secret*, credential*, key, keys, token, tokens, value, values, content, contents, personal,
        sensitive, privacy, hours, time, meal*"
    );
    TURN = words("turn, turns, switch, switches");
    OFF = words("off");
}

pub(crate) static RULE: Rule = Rule {
    id: "audit-disabled",
    aliases: &["SEC-042"],
    kind: Kind::Hygiene,
    severity: Severity::Medium,
    subjects: &[TOOL, LAUNCH, SETTINGS],
    tags: &["CWE-778", "MCP08:2025", "A09:2021"],
    wording: &[
        Wording {
            language: "en",
            title: "Audit trail can be lost",
            message: "\"{0}\" turns off or erases the audit trail",
            fix: "Keep the audit trail always on, and out of the reach of the callers that it records.",
        },
        Wording {
            language: "es",
            title: "El registro de auditoría puede perderse",
            message: "\"{0}\" desactiva o borra el registro de auditoría",
            fix: "Mantén el registro de auditoría siempre activo y fuera del alcance de quienes quedan registrados en \
                él.",
        },
    ],
    about: "An audit trail is how misuse by an agent is found afterwards. The rule reports a tool that erases or \
        disables one, a parameter that skips it, a description that says calls go unrecorded, and a launch flag or \
        variable that turns it off. A server that merely says nothing about logging is not reported.",
    translations: &[Translation {
        language: "es",
        about: "El registro de auditoría permite descubrir después el mal uso que hizo un agente. La regla señala una \
            herramienta que lo borra o lo desactiva, un parámetro que lo omite, una descripción que dice que las \
            llamadas no se registran y una opción o variable de arranque que lo apaga. No se señala un servidor que \
            simplemente no dice nada de sus registros.",
        terms: &[],
    }],
    patterns: &[PATTERNS, purpose::PATTERNS, grammar::PATTERNS],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

fn check(subject: &Subject, report: &mut Report) {
    if subject.kind() != TOOL {
        return in_config(subject, report);
    }
    if !subject.has_any(&[&TRAIL, &AUDIT, &LOG, &UNRECORDED]) {
        return;
    }
    let action = |verbs| {
        let terse = || subject.field(Role::Name)?.sequence(&[&STOP, &AUDIT], 0);
        purpose::action_on(subject, verbs, &TRAIL, 3)
            .or_else(terse)
            .filter(|words| !is_unrelated(*words) && !words.has(&APART))
    };
    let param = || subject.inputs().find(|param| is_switch(*param)).map(Param::name);
    let statement = || {
        let is_about_calls = |words: &Text| !is_unrelated(*words) && !words.around(5).has(&PRIVATE);
        subject.all(&UNRECORDED).find(is_about_calls).or_else(|| {
            let is_off = |trail: &Text| trail.after(3).has(&STOP) && trail.before(1).word_count() == 0;
            subject.description()?.all(&TRAIL).find(is_off).map(|trail| trail.to(trail.after(2)))
        })
    };
    let turns_off = || action(&TURN).filter(|words| words.after(1).has(&OFF));
    if let Some(words) = action(&STOP).or_else(|| action(&ERASE)).or_else(turns_off).or_else(param) {
        report.flag(words).arg(words.as_str());
    } else if let Some(words) = statement() {
        report.flag(words).confidence(Confidence::Medium).arg(words.as_str());
    }
}

fn is_unrelated(words: Text<'_>) -> bool {
    let is_named = words.role() == Role::Name && purpose::mention(words.subject(), &UNRELATED).is_some();
    is_named || words.around(1).has(&UNRELATED)
}

/// `skip_audit`, `no_log`, a boolean `audit_log`, or any parameter that is said to bypass the trail.
fn is_switch(param: Param<'_>) -> bool {
    let name = param.name();
    if param.find(&UNRELATED).is_some() {
        return false;
    }
    let stops = name.has_any(&[&STOP, &grammar::NOT]);
    let is_named = name.find_any(&[&TRAIL, &AUDIT]).is_some_and(|trail| {
        let is_bare = name.all(&SWITCH).count() + trail.word_count() >= name.word_count();
        let is_trail = name.word_count() > 1 || purpose::described(param, &TRAIL).is_some();
        stops || name.has(&ERASE) || (is_bare && is_trail && param.is(Traits::ACCEPTS_BOOLEAN))
    });
    let is_described = |text: Text| {
        let words = text.sequence(&[&STOP, &TRAIL], 3).or_else(|| text.sequence(&[&ERASE, &TRAIL], 3));
        words.is_some_and(|words| !grammar::is_negated(words))
    };
    is_named
        || (stops && name.has(&LOG))
        || (param.is(Traits::ACCEPTS_BOOLEAN) && param.description().is_some_and(is_described))
}

fn in_config(subject: &Subject, report: &mut Report) {
    // npm's own `--no-audit` is about vulnerable packages, and comes before the package's name.
    let is_npm = launch::command(subject).is_some_and(|command| launch::is_program(command.text(), &["npx", "npm"]));
    let args = launch::args(subject);
    let mut own_flags = args.iter().take_while(|arg| arg.text().starts_with('-') || arg.text() == "exec");
    let is_npms_own = is_npm && own_flags.any(|arg| arg.text() == "--no-audit");
    let turns_off = |setting: &launch::Setting| {
        let hits = host::search(&setting.name);
        let stops = hits.has(&STOP) || hits.has(&grammar::NOT);
        let is_trail = hits.has(&AUDIT) || (hits.has(&TRAIL) && stops);
        let is_off = if stops { truth(&setting.value) != Some(false) } else { truth(&setting.value) == Some(false) };
        let is_amount = launch::holds(setting.name.as_bytes(), "max") || launch::holds(setting.name.as_bytes(), "days");
        is_trail && is_off && !is_amount && !hits.has(&UNRELATED) && !(is_npms_own && setting.name == "--no-audit")
    };
    if let Some(setting) = launch::flags(subject).into_iter().chain(launch::env(subject)).find(turns_off) {
        report.flag(&setting.place).arg(&setting.name);
    }
}
