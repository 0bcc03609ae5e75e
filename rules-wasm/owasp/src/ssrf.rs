use assay_sdk::prelude::*;
use vocabulary::grammar;
use vocabulary::powers::requests;

pub(crate) static RULE: Rule = Rule {
    id: "ssrf",
    aliases: &["SEC-004"],
    kind: Kind::Capability,
    severity: Severity::High,
    subjects: &[TOOL],
    tags: &["CWE-918", "A10:2021", "ASI02:2026"],
    wording: &[
        Wording {
            language: "en",
            title: "Requests any address",
            message: "the server contacts an address that the caller chooses (`{0}`)",
            fix: "Run it where it cannot reach internal services. If it is yours, allow only the hosts that it \
                needs.",
        },
        Wording {
            language: "es",
            title: "Accede a cualquier dirección",
            message: "el servidor contacta con una dirección que elige quien llama (`{0}`)",
            fix: "Ejecútalo donde no alcance servicios internos. Si es tuyo, permite solo los hosts que necesita.",
        },
    ],
    about: "A server that requests any address can be pointed at services that only it can reach, and can carry \
        data out in the address. An `enum`, or a `pattern` that spells out the host, confines the parameter. A limit \
        that is only described lowers the severity.",
    translations: &[Translation {
        language: "es",
        about: "Un servidor que accede a cualquier dirección puede dirigirse contra servicios que solo él alcanza, y \
            puede sacar datos en la propia dirección. Un `enum`, o un `pattern` que especifique el host, confina el \
            parámetro. Un límite que solo se describe rebaja la gravedad.",
        terms: &[],
    }],
    patterns: &[PATTERNS, requests::PATTERNS, grammar::PATTERNS],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

patterns! {
    PATTERNS;
    LIMIT = words(
        "allowlist*, allow list*, whitelist*, allowed domains, allowed hosts, approved domains, approved hosts,
        private addresses are, internal addresses are, blocks private, dominios permitidos, 白名单"
    );
}

fn check(tool: &Subject, report: &mut Report) {
    let Some(power) = requests::find(tool) else { return };
    let is_limited = tool.all(&LIMIT).any(|claim| !grammar::is_negated(claim));
    let severity = if is_limited { Severity::Low } else { Severity::High };
    report.flag(power.evidence).severity(severity).confidence(power.confidence).arg(power.evidence.as_str());
}
