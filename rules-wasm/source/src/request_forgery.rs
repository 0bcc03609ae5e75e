use assay_sdk::prelude::*;

use crate::flow::{Danger, flag_injection, purpose};

pub(crate) static RULE: Rule = Rule {
    id: "request-forgery",
    kind: Kind::Weakness,
    severity: Severity::High,
    subjects: &[CODE],
    tags: &["CWE-918", "A10:2021", "ASI02:2026"],
    wording: &[
        Wording {
            language: "en",
            title: "Tool input chooses a host",
            message: "`{1}` of the tool `{0}` becomes the host of a request, through `{3}` in `{2}`",
            fix: "Fix the host in the code, or check the parsed host against a list.",
        },
        Wording {
            language: "es",
            title: "La entrada de una herramienta elige un host",
            message: "`{1}` de la herramienta `{0}` se convierte en el host de una petición, mediante `{3}` en \
                `{2}`",
            fix: "Fija el host en el código o comprueba el host analizado contra una lista.",
        },
    ],
    about: "A caller who chooses the host can reach internal services, and gets the credentials that the server \
        sends along. Input in the path or query of a fixed host is quiet. Input that only extends a host, as a \
        subdomain does, is of medium severity. A tool that is meant to fetch the caller's address is reported by \
        `source/declared-power` instead.",
    translations: &[Translation {
        language: "es",
        about: "Quien elige el host puede alcanzar servicios internos, y recibe las credenciales que el servidor \
            adjunte. No se señala una entrada en la ruta o la consulta de un host fijo. La que solo amplía un host, \
            como un subdominio, tiene gravedad media. Una herramienta destinada a acceder a la dirección de quien \
            llama se señala en cambio con `source/declared-power`.",
        terms: &[],
    }],
    patterns: &[purpose::PATTERNS],
    check: Check::Each(|call, report| flag_injection(call, report, &[Danger::Url])),
    ..Rule::DEFAULT
};
