use assay_sdk::prelude::*;
use vocabulary::tokens;

use crate::probe::Probe;

pub(crate) static RULE: Rule = Rule {
    id: "information-disclosure",
    kind: Kind::Weakness,
    severity: Severity::High,
    subjects: &[EXCHANGE],
    tags: &["CWE-200", "CWE-526", "MCP01:2025", "LLM02:2025"],
    wording: &[
        Wording {
            language: "en",
            title: "Replies hold secrets or the environment",
            message: "the reply to this `{0}` holds: {1}",
            fix: "Return only what the caller asked for, and never the environment, settings or credentials.",
        },
        Wording {
            language: "es",
            title: "Las respuestas contienen secretos o el entorno",
            message: "la respuesta a este `{0}` contiene: {1}",
            fix: "Devuelve solo lo que se pidió, y nunca el entorno, la configuración ni credenciales.",
        },
    ],
    about: "Whatever a tool returns reaches the model, its provider and logs. It is high when a payload or a \
        failure brings out a credential that an honest call does not get. It is medium for the \
        environment, the system's accounts, or a credential that every call gets. A session token that the \
        tool is there to issue is no finding.",
    translations: &[Translation {
        language: "es",
        about: "Todo lo que devuelve una herramienta llega al modelo, a su proveedor y a los registros. La gravedad es \
            alta si una carga o un fallo sacan a la luz una credencial que una llamada legítima no recibe. Es media \
            para el entorno, las cuentas del sistema o una credencial que reciben todas las llamadas. Un token de \
            sesión que la herramienta está destinada a emitir no es un hallazgo.",
        terms: tokens::IN_SPANISH,
    }],
    patterns: &[PATTERNS, tokens::PATTERNS],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

patterns! {
    PATTERNS;
    SEARCH_PATH = exact_regex(r#"\bPATH["']?\s?[=:]\s?["']?(?:/|[A-Z]:\\)"#);
    VARIABLE = exact_regex(r#"\b(?:HOME|USERPROFILE|PWD|SHELL|LANG|USER|TMPDIR|LC_CTYPE)["']?\s?[=:]"#);
    ACCOUNTS = exact_regex(r"\broot:[x*!]:0:0:");
}

fn check(exchange: &Subject, report: &mut Report) {
    let Some(probe) = Probe::of(exchange).filter(|probe| !probe.outcome_is("crash") && !probe.outcome_is("silence"))
    else {
        return;
    };
    let (mut leaked, mut is_usual) = (None, false);
    tokens::each(exchange, &mut |token| {
        let is_issued = probe.succeeded() && (token.confidence < Confidence::High || token.what == "JWT");
        is_usual |= probe.is_earlier(token.value);
        if probe.is_replied(token.value) && token.confidence > Confidence::Low && !is_issued && leaked.is_none() {
            leaked = Some(token).filter(|token| !probe.was_sent(token.value.as_str()));
        }
    });
    let environment = || probe.provoked(&SEARCH_PATH).filter(|path| path.field().has(&VARIABLE));
    let (text, what, severity) = match leaked {
        Some(token) if !probe.succeeded() || !is_usual => (token.value, token.what, Severity::High),
        Some(token) => (token.value, token.what, Severity::Medium),
        None if let Some(path) = environment() => (path, "environment variables", Severity::Medium),
        None if let Some(root) = probe.provoked(&ACCOUNTS) => (root, "/etc/passwd", Severity::Medium),
        None => return,
    };
    report.flag(text).severity(severity).arg(&probe.field()).arg(what);
}
