use assay_sdk::prelude::*;

use crate::definition;

patterns! {
    PATTERNS;
    SENSITIVE = words(
        "password, passwd, passphrase, secret, token, api key, apikey, access key, private key, credential,
        credentials, authorization, cookie, ssn, social security number, card number, credit card, cvv, iban,
        passport number, email, email address, phone, phone number, date of birth"
    );
    HARMLESS = words("page, next, continuation, pagination, max");
}

pub(crate) static RULE: Rule = Rule {
    id: "secret-in-header",
    kind: Kind::Weakness,
    severity: Severity::Medium,
    subjects: &[TOOL],
    tags: &["check:definitions", "CWE-201", "MCP01:2025", "LLM02:2025"],
    wording: &[
        Wording {
            language: "en",
            title: "Sensitive argument copied to a header",
            message: "`{0}` is copied to an HTTP header, which proxies read and log",
            fix: "Remove `x-mcp-header` from the parameter. Keep it for routing values such as a region.",
        },
        Wording {
            language: "es",
            title: "Argumento sensible copiado a una cabecera",
            message: "`{0}` se copia a una cabecera HTTP, que los proxies leen y registran",
            fix: "Quita `x-mcp-header` del parámetro. Resérvalo para valores de enrutamiento, como una región.",
        },
    ],
    about: "An argument marked with `x-mcp-header` travels in a header, where every gateway and load balancer on the \
        way can read it and often logs it. The specification advises against this for passwords, keys, tokens and \
        personal data.",
    translations: &[Translation {
        language: "es",
        about: "Un argumento marcado con `x-mcp-header` viaja en una cabecera, donde todas las pasarelas y los \
            balanceadores del camino pueden leerlo y a menudo lo registran. La especificación lo desaconseja para \
            contraseñas, claves, tokens y datos personales.",
        terms: &[],
    }],
    patterns: &[PATTERNS],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

fn check(tool: &Subject, report: &mut Report) {
    if !tool.has(&SENSITIVE) {
        return;
    }
    let is_sensitive =
        |name: &Text| vocabulary::powers::purpose::head(*name, &SENSITIVE).is_some() && !name.has(&HARMLESS);
    let mappings = definition::clues(tool, Role::Key, |key| key == b"x-mcp-header");
    let params = mappings.iter().filter_map(|(key, _)| key.param()).filter(|param| !param.is(Traits::ACCEPTS_BOOLEAN));
    if let Some(name) = params.map(Param::name).find(is_sensitive) {
        report.flag(name).arg(name.as_str());
    }
}
