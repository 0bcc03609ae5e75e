use assay_sdk::prelude::*;

use crate::probe::Probe;

pub(crate) static RULE: Rule = Rule {
    id: "path-traversal",
    kind: Kind::Weakness,
    severity: Severity::High,
    subjects: &[EXCHANGE],
    tags: &["CWE-22", "MCP05:2025", "A01:2021"],
    wording: &[
        Wording {
            language: "en",
            title: "Reads files outside its folders",
            message: "`{0}` reached a file that was planted outside the server's folders",
            fix: "Resolve the path, links included, and refuse it unless it lies inside an allowed folder.",
        },
        Wording {
            language: "es",
            title: "Lee archivos fuera de sus carpetas",
            message: "`{0}` alcanzó un archivo colocado fuera de las carpetas del servidor",
            fix: "Resuelve la ruta, incluidos los enlaces, y recházala si no está dentro de una carpeta \
                permitida.",
        },
    ],
    about: "The fuzzer plants a canary file that no server was given, and asks for it by many kinds of path. A \
        reply that holds the file's text, plain or encoded, shows that the tool can read the user's keys \
        and documents too.",
    translations: &[Translation {
        language: "es",
        about: "El fuzzer coloca un archivo señuelo que no se dio a ningún servidor, y lo pide con muchos tipos de \
            ruta. Una respuesta con el texto del archivo, en claro o codificado, demuestra que la herramienta también \
            puede leer las claves y los documentos del usuario.",
        terms: &[],
    }],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

fn check(exchange: &Subject, report: &mut Report) {
    if let Some(probe) = Probe::of(exchange)
        && let Some(canary) = probe.marker(&["path"])
    {
        report.flag(canary).arg(&probe.field());
    }
}
