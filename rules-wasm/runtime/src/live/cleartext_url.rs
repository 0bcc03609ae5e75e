use assay_sdk::prelude::*;
use vocabulary::address::{Address, Reach};
use vocabulary::launch;

use super::arguments::{self, Found, Purpose};

pub(crate) static RULE: Rule = Rule {
    id: "cleartext-url",
    kind: Kind::Weakness,
    severity: Severity::High,
    subjects: &[EXCHANGE],
    tags: &["CWE-319", "MCP01:2025", "A02:2021"],
    wording: &[
        Wording {
            language: "en",
            title: "Cleartext URL in an argument",
            message: "`{0}` is an unencrypted address on another machine",
            fix: "Use the https:// address, and keep credentials out of URLs.",
        },
        Wording {
            language: "es",
            title: "URL sin cifrar en un argumento",
            message: "`{0}` es una dirección sin cifrar de otra máquina",
            fix: "Usa la dirección https:// y no pongas credenciales en las URL.",
        },
    ],
    about: "In the proxy, finds an `http://`, `ws://` or `ftp://` address of another machine in a parameter for \
        a URL. It is low, and blocks only when it is denied, as by `--require-https`. It is high when the \
        address holds a password or a key.",
    translations: &[Translation {
        language: "es",
        about: "En el proxy, detecta una dirección `http://`, `ws://` o `ftp://` de otro equipo en un parámetro \
            destinado a una URL. Tiene gravedad baja, y solo bloquea si se veta, por ejemplo con `--require-https`. La \
            gravedad es alta si la dirección contiene una contraseña o una clave.",
        terms: &[],
    }],
    check: Check::Each(|exchange, report| arguments::report(exchange, report, find)),
    ..Rule::DEFAULT
};

const CREDENTIALS: &str = "password passwd pwd secret client_secret api_key apikey api-key access_token auth_token";

fn find<'a>(exchange: &'a Subject, found: Found<'_, 'a>) {
    let is_cleartext = |value: &Text| {
        let address = Address::parse(value.as_str());
        address.has_scheme(&["http", "ws", "ftp"]) && !matches!(address.reach(), Reach::Loopback | Reach::AllInterfaces)
    };
    let look = |value| Some(value).filter(|it: &Text| it.disguise().is_none() && arguments::is_one_line(*it));
    arguments::each(exchange, &|value| look(value).filter(is_cleartext), &mut |value, argument| {
        let is_whole_value =
            matches!(argument.purpose, Purpose::Path | Purpose::Value) && arguments::is_one_word(value);
        // Namespaces and vocabularies are named by addresses that nobody requests.
        if argument.purpose == Purpose::Url || is_whole_value && !argument.is_named("namespace xmlns schema type id") {
            let address = Address::parse(value.as_str());
            let is_credential = |(name, value): (&str, &str)| {
                launch::is_among(&name.to_ascii_lowercase(), CREDENTIALS)
                    && value.len() >= 8
                    && launch::is_literal(value)
            };
            let has_credential = !address.password.is_empty()
                || address.rest.split(['?', '&']).filter_map(|pair| pair.split_once('=')).any(is_credential);
            found(value, argument, if has_credential { Severity::High } else { Severity::Low });
        }
    });
}
