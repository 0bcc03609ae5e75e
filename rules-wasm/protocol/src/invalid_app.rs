use assay_sdk::prelude::*;

use crate::definition;

pub(crate) static RULE: Rule = Rule {
    id: "invalid-app",
    kind: Kind::Hygiene,
    severity: Severity::Low,
    subjects: &[TOOL, RESOURCE],
    tags: &["check:definitions", "quality", "CWE-684"],
    wording: &[
        Wording {
            language: "en",
            title: "App that hosts will not show",
            message: "an MCP App needs `{0}` here",
            fix: "Give the app a `ui://` address and the MIME type `text/html;profile=mcp-app`.",
        },
        Wording {
            language: "es",
            title: "App que los clientes no mostrarán",
            message: "una MCP App necesita aquí `{0}`",
            fix: "Da a la app una dirección `ui://` y el tipo MIME `text/html;profile=mcp-app`.",
        },
    ],
    about: "The MCP Apps extension finds an interface by its `ui://` address and one exact MIME type, and hosts show \
        nothing else. The rule checks the address that a tool refers to, and listed resources. An app need not be \
        listed, so a missing one is not reported.",
    translations: &[Translation {
        language: "es",
        about: "La extensión MCP Apps localiza una interfaz por su dirección `ui://` y un tipo MIME exacto, y los \
            anfitriones no muestran nada más. La regla revisa la dirección a la que remite una herramienta y los \
            recursos enumerados. Una aplicación no tiene por qué figurar en la lista, así que su ausencia no se \
            señala.",
        terms: &[],
    }],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

const SCHEME: &str = "ui://";
const MIME_TYPE: &str = "text/html;profile=mcp-app";

fn check(subject: &Subject, report: &mut Report) {
    let members = definition::members(subject);
    let member = |key| definition::member(&members, key);
    let is_app = |uri: &Json| uri.text().starts_with(SCHEME);
    if subject.kind() == TOOL {
        let Some(meta) = member("_meta") else { return };
        let mut addresses = ["/ui/resourceUri", "/ui~1resourceUri"].iter().filter_map(|pointer| meta.get(pointer));
        if let Some(uri) = addresses.find(|uri| !is_app(uri)) {
            report.flag(&uri).arg(SCHEME);
        }
    } else if let (Some(uri), Some(mime)) = (member("uri").or(member("uriTemplate")), member("mimeType")) {
        // Scripts and images may sit beside an app, and `text/html+skybridge` is another convention.
        let is_page = mime.text() == "text/html" || mime.text().starts_with("text/html;");
        if mime.text() == MIME_TYPE && !is_app(uri) {
            report.flag(uri).arg(SCHEME);
        } else if is_app(uri) && is_page && mime.text() != MIME_TYPE {
            report.flag(mime).confidence(Confidence::Medium).arg(MIME_TYPE);
        }
    }
}
