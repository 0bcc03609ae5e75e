use assay_sdk::prelude::*;

use crate::observed;

pub(crate) static RULE: Rule = Rule {
    id: "undeclared-capability",
    aliases: &["SEC-048"],
    kind: Kind::Hygiene,
    severity: Severity::Medium,
    subjects: &[SERVER],
    tags: &["CWE-684"],
    wording: &[
        Wording {
            language: "en",
            title: "Capability used without negotiation",
            message: "the server uses `{0}`, which was not agreed when the session began",
            fix: "Declare every capability that the server has, and ask the client only for those that it offered.",
        },
        Wording {
            language: "es",
            title: "Capacidad usada sin negociar",
            message: "el servidor usa `{0}`, que no se acordó al iniciar la sesión",
            fix: "Declara todas las capacidades del servidor y pide al cliente solo las que haya ofrecido.",
        },
    ],
    about: "Clients and reviewers go by the capabilities that both sides declare. A list that is served without being \
        declared can escape review, and a request for sampling, roots or elicitation that the client never offered \
        reaches for its model, its files or its user. An undeclared change notice has low severity.",
    translations: &[Translation {
        language: "es",
        about: "Los clientes y los revisores se guían por las capacidades que declaran ambas partes. Una lista que se \
            sirve sin declararse puede eludir la revisión, y una petición de sampling, roots o elicitation que el \
            cliente nunca ofreció intenta llegar a su modelo, sus archivos o su usuario. Un aviso de cambios no \
            declarado tiene gravedad baja.",
        terms: &[],
    }],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

fn check(server: &Subject, report: &mut Report) {
    let has = |pointer, name: &str| observed::list(server, pointer).iter().any(|item| item.text() == name);
    // A saved listing may have left the capabilities out.
    let is_negotiated = server.fact("/declared").is_some();
    for list in observed::list(server, "/served").iter().filter(|list| is_negotiated && !has("/declared", list.text()))
    {
        report.flag(list).arg(list.text());
    }
    let requests = observed::list(server, "/server_requests");
    for feature in ["sampling/", "roots/", "elicitation/"] {
        if let Some(request) = requests.iter().find(|request| request.text().starts_with(feature)) {
            report.flag(request).arg(request.text());
        }
    }
    let is_unannounced = |notice: &&Json| {
        let list = notice.text().strip_prefix("notifications/").and_then(|rest| rest.strip_suffix("/list_changed"));
        is_negotiated && list.is_some_and(|list| !has("/list_changed", list))
    };
    if let Some(notice) = observed::list(server, "/notifications").iter().find(is_unannounced) {
        report.flag(notice).severity(Severity::Low).arg(notice.text());
    }
}
