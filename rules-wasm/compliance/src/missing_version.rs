use assay_sdk::prelude::*;

use crate::observed::is_among;

pub(crate) static RULE: Rule = Rule {
    id: "missing-version",
    aliases: &["SEC-047"],
    kind: Kind::Hygiene,
    severity: Severity::Low,
    subjects: &[SERVER],
    tags: &["CWE-1059"],
    wording: &[
        Wording {
            language: "en",
            title: "No version, or an obsolete protocol",
            message: "the server's `{0}` is missing or obsolete",
            fix: "State a version in the server's identity and raise it when a definition changes. Update the SDK to \
                speak a current revision.",
        },
        Wording {
            language: "es",
            title: "Sin versión o con un protocolo obsoleto",
            message: "el valor `{0}` del servidor falta o está obsoleto",
            fix: "Indica una versión en la identidad del servidor y súbela cuando cambie una definición. Actualiza el \
                SDK para usar una revisión vigente.",
        },
    ],
    about: "Without a version, nobody can tell which release was reviewed or whether an advisory applies. A server \
        whose newest revision is older than 2025-03-26 has no tool annotations and no standard authorisation. Only \
        live servers are judged, since a saved listing often leaves these out.",
    translations: &[Translation {
        language: "es",
        about: "Sin versión, nadie puede saber qué publicación se revisó ni si le afecta un aviso de seguridad. Un \
            servidor cuya revisión más reciente es anterior a 2025-03-26 no tiene anotaciones de herramientas ni \
            autorización estándar. Solo se juzgan los servidores en marcha, porque un listado guardado suele omitir \
            estos datos.",
        terms: &[],
    }],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

const OLDEST_CURRENT: &str = "2025-03-26";

fn check(server: &Subject, report: &mut Report) {
    if server.fact("/live").and_then(|live| live.as_bool()) != Some(true) {
        return;
    }
    let is_blank = |text: &str| text.trim_ascii().is_empty() || is_among(text, "unknown undefined none null n/a 0.0.0");
    match server.fact("/version") {
        None => drop(report.flag(server).arg("serverInfo.version")),
        Some(version) if is_blank(version.text()) => drop(report.flag(&version).arg("serverInfo.version")),
        Some(_) => {}
    }
    if let Some(revision) = server.fact("/revision").filter(|revision| revision.text() < OLDEST_CURRENT) {
        report.flag(&revision).arg("protocolVersion");
    }
}
