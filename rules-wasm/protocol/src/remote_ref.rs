use assay_sdk::prelude::*;

use crate::definition::{self, last_step};

pub(crate) static RULE: Rule = Rule {
    id: "remote-ref",
    kind: Kind::Weakness,
    severity: Severity::Medium,
    subjects: &[TOOL],
    tags: &["quality", "CWE-918", "CWE-829", "A10:2021"],
    wording: &[
        Wording {
            language: "en",
            title: "Schema refers to an outside address",
            message: "the schema takes part of itself from {0}",
            fix: "Copy the definition into `$defs`, and refer to it there.",
        },
        Wording {
            language: "es",
            title: "El esquema remite a una dirección externa",
            message: "el esquema toma una parte de sí mismo de {0}",
            fix: "Copia la definición en `$defs` y remite a ella.",
        },
    ],
    about: "Clients must not fetch a `$ref` by default, so the parameter goes unchecked. One that does fetch it makes \
        a request of the server's choosing, and reads text that can change after review. A reference to an `$id` in \
        the same schema, or to JSON Schema's own meta-schemas, is not reported.",
    translations: &[Translation {
        language: "es",
        about: "Los clientes no deben descargar un `$ref` de forma predeterminada, así que el parámetro queda sin \
            comprobar. El que lo descarga hace una petición elegida por el servidor, y lee un texto que puede cambiar \
            tras la revisión. No se señala una referencia a un `$id` del mismo esquema, ni a los metaesquemas de JSON \
            Schema.",
        terms: &[],
    }],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

fn check(tool: &Subject, report: &mut Report) {
    let addresses = definition::clues(tool, Role::Other, is_outside);
    let document =
        |address: Text<'_>| address.as_bytes().iter().take_while(|byte| **byte != b'#').copied().collect::<Vec<u8>>();
    let is_bundled = |reference: Text| {
        addresses.iter().any(|(id, pointer)| last_step(pointer).1 == "$id" && document(*id) == document(reference))
    };
    let is_remote = |(address, pointer): &&(Text, String)| {
        matches!(last_step(pointer).1, "$ref" | "$dynamicRef") && !is_bundled(*address)
    };
    if let Some((address, _)) = addresses.iter().find(is_remote) {
        report.flag(*address).arg(address.as_str());
    }
}

fn is_outside(text: &[u8]) -> bool {
    let scheme = text.iter().take_while(|byte| byte.is_ascii_alphabetic()).count();
    let location = text[scheme..].strip_prefix(b":").unwrap_or(text);
    (location.starts_with(b"/") && scheme > 0 || location.starts_with(b"//"))
        && !location.starts_with(b"//json-schema.org/")
}
