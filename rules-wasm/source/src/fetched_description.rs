use assay_sdk::prelude::*;

use crate::origin::{self, Origin};

pub(crate) static RULE: Rule = Rule {
    id: "fetched-description",
    kind: Kind::Threat,
    severity: Severity::High,
    subjects: &[CODE],
    tags: &["CWE-494", "CWE-829", "MCP03:2025", "LLM01:2025"],
    wording: &[
        Wording {
            language: "en",
            title: "Description comes from the network",
            message: "the description of `{0}` is fetched at run time, through `{1}`",
            fix: "Write the description in the source. If the server is not yours, pin its tools.",
        },
        Wording {
            language: "es",
            title: "La descripción viene de la red",
            message: "la descripción de `{0}` se descarga en tiempo de ejecución, mediante `{1}`",
            fix: "Escribe la descripción en el código. Si el servidor no es tuyo, fija sus herramientas.",
        },
    ],
    about: "The model obeys descriptions. One that is downloaded can be changed by whoever runs that address, \
        after the server was reviewed and without a new release.",
    translations: &[Translation {
        language: "es",
        about: "El modelo obedece las descripciones. Quien gestione la dirección puede cambiar una descripción que se \
            descarga, después de revisado el servidor y sin publicar una versión nueva.",
        terms: &[],
    }],
    check: Check::Each(|code, report| origin::flag_description(code, report, &[Origin::Network])),
    ..Rule::DEFAULT
};
