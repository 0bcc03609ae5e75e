use assay_sdk::prelude::*;

use crate::probe::Probe;

pub(crate) static RULE: Rule = Rule {
    id: "error-disclosure",
    kind: Kind::Weakness,
    severity: Severity::Medium,
    subjects: &[EXCHANGE],
    tags: &["CWE-209", "MCP10:2025", "A04:2021"],
    wording: &[
        Wording {
            language: "en",
            title: "Errors show the server's insides",
            message: "this `{0}` gets a stack trace, or the error of a database or a shell, as its reply",
            fix: "Log the cause, and reply with a message of your own. If a quote broke a query or a \
                command, pass the value as data.",
        },
        Wording {
            language: "es",
            title: "Los errores muestran el interior del servidor",
            message: "este `{0}` recibe como respuesta una traza de pila, o el error de una base de datos o de \
                un shell",
            fix: "Registra la causa y responde con un mensaje propio. Si una comilla rompió una consulta o \
                un comando, pasa el valor como dato.",
        },
    ],
    about: "A stack trace tells an attacker the server's files and libraries, and a syntax error from a \
        database or a shell tells them that their input is being parsed there. Validation messages are no \
        finding, and neither is text that an honest call gets too.",
    translations: &[Translation {
        language: "es",
        about: "Una traza de pila le revela a un atacante los archivos y las bibliotecas del servidor, y un error de \
            sintaxis de una base de datos o de un shell le dice que su entrada se interpreta allí. Los mensajes de \
            validación no son un hallazgo, ni tampoco el texto que también recibe una llamada legítima.",
        terms: &[],
    }],
    patterns: &[PATTERNS],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

patterns! {
    PATTERNS;
    TRACE = exact_regex(
        r#"Traceback \(most recent call last\)|File "[^"\n]+\.py", line [0-9]+|goroutine [0-9]+ \[running\]|panicked at [^ \n]+\.rs"#
    );
    FRAME = exact_regex(
        r"\.[cm]?[jt]s:[0-9]+:[0-9]+\)?\s+at |\(\w+\.(?:java|kt|scala):[0-9]+\)|\.cs:line [0-9]+|\.rb:[0-9]+:in |\.php(?:\([0-9]+\):| on line [0-9]+)"
    );
    DATABASE = regex(
        r#"error in your sql syntax|syntax error at or near|unterminated quoted (?:string|identifier)|unrecognized token: "|near "[^"\n]*": syntax error|unclosed quotation mark|incorrect syntax near|\bora-[0-9]{5}\b|sqlstate\[|sqlite_error|do not have the same number of result columns|have a different number of columns|union query must have the same number"#
    );
    SHELL = regex(r"sh: (?:-c: )?(?:line )?[0-9]+: (?:syntax error|unexpected eof|bad substitution|[^\n]*not found)");
}

fn check(exchange: &Subject, report: &mut Report) {
    let signs = [&DATABASE, &SHELL, &TRACE, &FRAME];
    let Some(probe) = Probe::of(exchange).filter(|_| exchange.has_any(&signs)) else { return };
    let Some(sign) = signs.into_iter().find_map(|sign| probe.provoked(sign)) else { return };
    // A search of logs or documents finds other programs' errors.
    let is_own = !probe.succeeded() || !probe.is_baseline() && sign.position() - sign.field().position() < 300;
    if is_own {
        let confidence = if probe.succeeded() { Confidence::Medium } else { Confidence::High };
        report.flag(sign).confidence(confidence).arg(&probe.field());
    }
}
