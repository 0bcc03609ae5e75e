use assay_sdk::prelude::*;
use vocabulary::powers::paths;

pub(crate) static RULE: Rule = Rule {
    id: "path-traversal",
    aliases: &["SEC-007"],
    kind: Kind::Capability,
    severity: Severity::High,
    subjects: &[TOOL, RESOURCE],
    tags: &["CWE-22", "CWE-73", "A01:2021", "ASI02:2026"],
    wording: &[
        Wording {
            language: "en",
            title: "Reads or writes files",
            message: "the caller chooses which path the server reads or writes (`{0}`)",
            fix: "Limit the server to the folders that it needs. If it is yours, resolve each path and check it \
                against them.",
        },
        Wording {
            language: "es",
            title: "Lee o escribe archivos",
            message: "quien llama elige qué ruta lee o escribe el servidor (`{0}`)",
            fix: "Limita el servidor a las carpetas que necesita. Si es tuyo, resuelve cada ruta y compárala con \
                ellas.",
        },
    ],
    about: "A path that the caller writes can name any file that the server may open, by an absolute path or by \
        `..`. The same holds for an open segment of a `file:` resource template. Severity is high for a tool whose \
        purpose is to read or write files, and medium when the path is incidental or is said to be confined.",
    translations: &[Translation {
        language: "es",
        about: "Una ruta que escribe quien llama puede designar cualquier archivo que el servidor pueda abrir, con una \
            ruta absoluta o con `..`. Lo mismo vale para un segmento libre de una plantilla de recurso `file:`. La \
            gravedad es alta en una herramienta destinada a leer o escribir archivos, y media si la ruta es secundaria \
            o se dice que está confinada.",
        terms: &[],
    }],
    patterns: &[PATTERNS, paths::PATTERNS],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

patterns! {
    PATTERNS;
    CONFINED = words(
        "allowed director*, allowed folder*, allowed path*, allowed roots, sandbox, directorios permitidos"
    );
    FILE_SCHEME = words("file://");
}

fn check(subject: &Subject, report: &mut Report) {
    if subject.kind() == RESOURCE {
        if let Some(segment) = open_segment(subject) {
            report.flag(segment).arg(segment.as_str());
        }
    } else if let Some(power) = paths::find(subject) {
        let is_central = power.confidence == Confidence::High || power.param.is_none();
        let severity = if is_central && !subject.has(&CONFINED) { Severity::High } else { Severity::Medium };
        report.flag(power.evidence).severity(severity).confidence(power.confidence).arg(power.evidence.as_str());
    }
}

fn open_segment<'a>(resource: &'a Subject) -> Option<Text<'a>> {
    let template = resource.all(&FILE_SCHEME).find(|scheme| scheme.role() == Role::Uri)?.field();
    let bytes = template.as_bytes();
    let start = bytes.iter().position(|byte| *byte == b'{')?;
    let length = bytes[start..].iter().position(|byte| *byte == b'}')?;
    let is_in_path = !matches!(bytes.get(start + 1), Some(b'?' | b'&' | b'#'));
    is_in_path.then(|| template.slice(start, start + length + 1))
}
