use assay_sdk::prelude::*;

use crate::flow::{Danger, flag_injection, purpose};

pub(crate) static RULE: Rule = Rule {
    id: "path-traversal",
    kind: Kind::Weakness,
    severity: Severity::High,
    subjects: &[CODE],
    tags: &["CWE-22", "CWE-23", "A01:2021", "ASI02:2026"],
    wording: &[
        Wording {
            language: "en",
            title: "Tool input can leave its folder",
            message: "`{1}` of the tool `{0}` becomes a path that can leave its folder, through `{3}` in `{2}`",
            fix: "Resolve the path, and then check that it is inside the folder, comparing whole segments.",
        },
        Wording {
            language: "es",
            title: "La entrada de una herramienta puede salir de su carpeta",
            message: "`{1}` de la herramienta `{0}` se convierte en una ruta que puede salir de su carpeta, \
                mediante `{3}` en `{2}`",
            fix: "Resuelve la ruta y comprueba después que está dentro de la carpeta, comparando segmentos \
                completos.",
        },
    ],
    about: "A name that is joined to the server's folder can hold `..`, or be absolute. A check counts when it \
        normalises the path and then compares it. One that compares a prefix with no separator lets \
        `/data-private` pass for `/data`, and is of medium severity, as is a tool that \
        takes absolute paths beside those in its folder. A tool that takes a whole path and claims no \
        folder is reported by `source/declared-power` instead.",
    translations: &[Translation {
        language: "es",
        about: "Un nombre que se une a la carpeta del servidor puede contener `..` o ser absoluto. Una comprobación \
            cuenta si normaliza la ruta y después la compara. La que compara un prefijo sin separador deja pasar \
            `/data-private` por `/data`, y tiene gravedad media, igual que una herramienta que admite rutas absolutas \
            además de las de su carpeta. Una herramienta que recibe una ruta completa y no declara ninguna carpeta se \
            señala en cambio con `source/declared-power`.",
        terms: &[],
    }],
    patterns: &[purpose::PATTERNS],
    check: Check::Each(|call, report| flag_injection(call, report, &[Danger::Path])),
    ..Rule::DEFAULT
};
