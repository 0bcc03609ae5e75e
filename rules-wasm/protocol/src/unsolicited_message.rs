use assay_sdk::prelude::*;

use crate::traffic;

pub(crate) static RULE: Rule = Rule {
    id: "unsolicited-message",
    kind: Kind::Hygiene,
    severity: Severity::Medium,
    subjects: &[SERVER],
    tags: &["check:traffic", "CWE-684"],
    wording: &[
        Wording {
            language: "en",
            title: "Message that the revision forbids",
            message: "the server sent `{0}`, which a server of its revision may not send unasked",
            fix: "Ask for input with an `input_required` result, and send log notices only for a request that asks \
                for them.",
        },
        Wording {
            language: "es",
            title: "Mensaje que la revisión prohíbe",
            message: "el servidor envió `{0}`, que un servidor de su revisión no puede enviar por iniciativa propia",
            fix: "Pide datos con un resultado `input_required` y envía avisos de registro solo si la petición los \
                solicita.",
        },
    ],
    about: "From revision 2026-07-28 a server sends no requests, and no log notices unless a request asks for them. A \
        server that also spoke an older revision is not judged, since either session may have carried the message. \
        Requests for sampling, roots and elicitation are reported by `compliance/undeclared-capability`.",
    translations: &[Translation {
        language: "es",
        about: "Desde la revisión 2026-07-28, un servidor no envía peticiones, ni avisos de registro salvo que una \
            petición los solicite. No se juzga un servidor que también habló una revisión anterior, porque el mensaje \
            pudo llegar por cualquiera de las dos sesiones. Las peticiones de sampling, roots y elicitation las señala \
            `compliance/undeclared-capability`.",
        terms: &[],
    }],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

fn check(server: &Subject, report: &mut Report) {
    let is_modern = server.fact("").as_ref().is_some_and(traffic::is_modern);
    if !is_modern || !traffic::list(server, "/results").iter().all(traffic::is_modern) {
        return;
    }
    let is_capability = |request: &Json| {
        ["sampling/", "roots/", "elicitation/"].iter().any(|feature| request.text().starts_with(feature))
    };
    if let Some(request) = traffic::list(server, "/server_requests").iter().find(|request| !is_capability(request)) {
        report.flag(request).arg(request.text());
    }
    if let Some(notice) =
        traffic::list(server, "/notifications").iter().find(|notice| notice.text() == "notifications/message")
    {
        report.flag(notice).severity(Severity::Low).arg(notice.text());
    }
}
