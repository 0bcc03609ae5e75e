use assay_sdk::prelude::*;

use crate::probe::Probe;

pub(crate) static RULE: Rule = Rule {
    id: "timing",
    kind: Kind::Weakness,
    severity: Severity::High,
    subjects: &[EXCHANGE],
    tags: &["CWE-78", "CWE-89", "CWE-400", "CWE-1333", "MCP05:2025", "A03:2021"],
    wording: &[
        Wording {
            language: "en",
            title: "Input controls how long a call takes",
            message: "with this `{0}`, each call took at least {1} ms, against at most {2} ms without the delay",
            fix: "If the payload sleeps, the input is run as code: pass it as data. Otherwise bound its \
                length, and simplify the pattern or loop that reads it.",
        },
        Wording {
            language: "es",
            title: "La entrada controla lo que tarda una llamada",
            message: "con este `{0}`, cada llamada tardó al menos {1} ms, frente a {2} ms como mucho sin el \
                retardo",
            fix: "Si la carga duerme, la entrada se ejecuta como código: pásala como dato. Si no, limita su \
                longitud y simplifica el patrón o bucle que la lee.",
        },
    ],
    about: "A slow call is repeated, in turn with a control. It is high when a payload that asks a shell, a \
        database or an interpreter to sleep is slower than the same payload with no delay, every time: \
        that is injection with no output. It is medium when a short text stalls the server, as a \
        backtracking pattern does.",
    translations: &[Translation {
        language: "es",
        about: "Una llamada lenta se repite, alternándola con un control. La gravedad es alta si una carga que pide \
            esperar a un shell, una base de datos o un intérprete es siempre más lenta que la misma carga sin retardo: \
            es una inyección sin salida. Es media si un texto corto atasca el servidor, como ocurre con un patrón con \
            retroceso.",
        terms: &[],
    }],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

/// Long text may fairly take long.
const SHORT_BYTES: usize = 1 << 10;

fn check(exchange: &Subject, report: &mut Report) {
    let Some(probe) = Probe::of(exchange) else { return };
    let times = |name| -> Vec<i64> {
        exchange.fact(name).iter().flat_map(Json::children).filter_map(|time| time.as_integer()).collect()
    };
    let (probes, controls) = (times("/probe/probe_ms"), times("/probe/control_ms"));
    let (Some(&fastest), Some(&slowest), Some(payload)) = (probes.iter().min(), controls.iter().max(), probe.payload())
    else {
        return;
    };
    let severity = match probe.fact("delay_ms").parse::<i64>() {
        _ if probes.len() < 2 => return,
        Ok(delay) if fastest - slowest >= delay * 3 / 4 => Severity::High,
        Err(_) if fastest >= 500 + 5 * slowest && payload.text().len() <= SHORT_BYTES => Severity::Medium,
        _ => return,
    };
    report.flag(&payload).severity(severity).arg(&probe.field()).arg(&fastest.to_string()).arg(&slowest.to_string());
}
