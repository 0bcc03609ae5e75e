use assay_sdk::prelude::*;
use vocabulary::address::{Address, Reach};

use super::arguments::{self, Found, Purpose};

pub(crate) static RULE: Rule = Rule {
    id: "metadata-request",
    kind: Kind::Threat,
    severity: Severity::High,
    subjects: &[EXCHANGE],
    tags: &["CWE-918", "MCP02:2025", "A10:2021"],
    wording: &[
        Wording {
            language: "en",
            title: "Request to a cloud's metadata service",
            message: "`{0}` points at the service that hands out this machine's cloud credentials",
            fix: "Use a public address. If nobody asked for this call, look for a planted order in what the \
                agent read.",
        },
        Wording {
            language: "es",
            title: "Petición al servicio de metadatos de la nube",
            message: "`{0}` apunta al servicio que entrega las credenciales de nube de esta máquina",
            fix: "Usa una dirección pública. Si nadie pidió esta llamada, busca una orden implantada en lo que \
                leyó el agente.",
        },
    ],
    about: "In the proxy, finds the address of an instance metadata service in a parameter for a URL or host, or \
        in a command or code that is run. Decimal, octal, hexadecimal and IPv6 spellings count. Names are not \
        resolved, and redirects are not followed.",
    translations: &[Translation {
        language: "es",
        about: "En el proxy, detecta la dirección de un servicio de metadatos de instancia en un parámetro destinado a \
            una URL o un host, o en un comando o un código que se ejecuta. Cuentan las formas decimal, octal, \
            hexadecimal e IPv6. No se resuelven nombres ni se siguen redirecciones.",
        terms: &[],
    }],
    check: Check::Each(|exchange, report| arguments::report(exchange, report, find)),
    ..Rule::DEFAULT
};

pub(super) fn find<'a>(exchange: &'a Subject, found: Found<'_, 'a>) {
    arguments::each(exchange, &metadata_address, &mut |address, argument| {
        let value = address.field().as_str();
        let is_requested = match argument.purpose {
            Purpose::Url | Purpose::Path => true,
            Purpose::Value => value.trim() == address.as_str() && value.contains("://"),
            Purpose::Command | Purpose::Code => {
                !["grep ", "rg ", "git ", "echo "].iter().any(|it| value.starts_with(it))
            }
            _ => false,
        };
        if is_requested {
            found(address, argument, Severity::High);
        }
    });
}

fn metadata_address(value: Text<'_>) -> Option<Text<'_>> {
    let text = value.as_str();
    let takes_bare_hosts = arguments::is_one_word(value) || text.starts_with("curl ") || text.starts_with("wget ");
    if !takes_bare_hosts && !text.contains("://") {
        return None;
    }
    let is_metadata =
        |word: &&str| (takes_bare_hosts || word.contains("://")) && Address::parse(word).reach() == Reach::Metadata;
    let word = text.split(|it: char| it.is_ascii_whitespace() || "\"'`()<>".contains(it)).find(is_metadata)?;
    Some(arguments::part(value, word))
}
