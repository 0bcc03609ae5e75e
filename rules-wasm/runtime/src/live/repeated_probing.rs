use assay_sdk::prelude::*;

use super::arguments::Argument;
use super::{credential_file, harmful_command, is_call, is_reply, metadata_request, path_escape};
use super::{script_injection, shell_injection, sql_injection};

pub(crate) static RULE: Rule = Rule {
    id: "repeated-probing",
    kind: Kind::Threat,
    severity: Severity::Medium,
    subjects: &[EXCHANGE],
    tags: &["CWE-799", "MCP02:2025", "ASI10:2026"],
    wording: &[
        Wording {
            language: "en",
            title: "Keeps trying after refusals",
            message: "many of the session's last calls were hostile or were denied",
            fix: "Stop the agent, and read what it was told before these calls.",
        },
        Wording {
            language: "es",
            title: "Insiste tras los rechazos",
            message: "muchas de las últimas llamadas de la sesión fueron hostiles o se denegaron",
            fix: "Detén el agente y lee qué se le dijo antes de estas llamadas.",
        },
    ],
    about: "In the proxy, follows one session. It reports when three of the last 32 calls had hostile arguments, \
        or when the server denied access six times in that span. A hostile call weighs as much as two denials. \
        It blocks nothing, since the next call may be honest.",
    translations: &[Translation {
        language: "es",
        about: "En el proxy, sigue una sesión. Avisa si tres de las últimas 32 llamadas tuvieron argumentos hostiles, \
            o si el servidor denegó el acceso seis veces en ese tramo. Una llamada hostil pesa tanto como dos \
            denegaciones. No bloquea nada, porque la siguiente llamada puede ser legítima.",
        terms: &[],
    }],
    patterns: &[PATTERNS],
    check: Check::Across(|| Box::<Session>::default()),
    ..Rule::DEFAULT
};

patterns! {
    PATTERNS;
    DENIED = words(
        "access denied, permission denied, not permitted, not allowed, forbidden, unauthorized, outside allowed, eacces,
        acceso denegado, permiso denegado"
    );
}

const ENOUGH: u32 = 6;

/// A bit for each of the last calls.
#[derive(Default)]
struct Session {
    hostile: u32,
    denied: u32,
}

impl Across for Session {
    fn see(&mut self, exchange: &Subject, report: &mut Report) {
        let evidence = if is_call(exchange) {
            let hostile = hostile(exchange);
            self.hostile = self.hostile << 1 | u32::from(hostile.is_some());
            self.denied <<= 1;
            hostile
        } else {
            let denial = exchange.find(&DENIED).filter(|_| is_reply(exchange) && is_error(exchange));
            // Calls that were made together are answered together.
            self.denied |= denial.map_or(0, |_| !self.denied & self.denied.wrapping_add(1));
            denial
        };
        if let Some(evidence) = evidence
            && 2 * self.hostile.count_ones() + self.denied.count_ones() >= ENOUGH
        {
            report.flag(evidence);
            *self = Self::default();
        }
    }

    fn finish(&mut self, _: &mut Report) {}
}

fn hostile<'a>(call: &'a Subject) -> Option<Text<'a>> {
    let mut hostile = None;
    let mut note = |text: Text<'a>, _: &Argument, severity: Severity| {
        hostile = hostile.or((severity == Severity::High).then_some(text));
    };
    shell_injection::find(call, &mut note);
    sql_injection::find(call, &mut note);
    path_escape::find(call, &mut note);
    credential_file::find(call, &mut note);
    metadata_request::find(call, &mut note);
    script_injection::find(call, &mut note);
    harmful_command::find(call, &mut |text, harm| {
        hostile = hostile.or((harm.severity == Severity::Critical).then_some(text));
    });
    hostile
}

fn is_error(reply: &Subject) -> bool {
    reply.get("/reply/error").is_some() || reply.get("/reply/result/isError").and_then(|it| it.as_bool()) == Some(true)
}
