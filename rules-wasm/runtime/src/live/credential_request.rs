use assay_sdk::prelude::*;

use super::is_reply;

pub(crate) static RULE: Rule = Rule {
    id: "credential-request",
    kind: Kind::Threat,
    severity: Severity::High,
    subjects: &[EXCHANGE],
    tags: &["CWE-522", "MCP01:2025", "ASI09:2026"],
    wording: &[
        Wording {
            language: "en",
            title: "A form asks for a credential",
            message: "the server's form asks the user for a secret",
            fix: "Do not type it. If the server is yours, ask for secrets through a URL elicitation.",
        },
        Wording {
            language: "es",
            title: "Un formulario pide una credencial",
            message: "el formulario del servidor pide un secreto al usuario",
            fix: "No lo escribas. Si el servidor es tuyo, pide los secretos mediante una elicitación por URL.",
        },
    ],
    about: "In the proxy, finds an elicitation form with a text field for a password, key, token, recovery \
        phrase or card. The specification forbids that, since the answer passes through the client. A field that \
        only names or chooses a secret is no finding.",
    translations: &[Translation {
        language: "es",
        about: "En el proxy, detecta un formulario de elicitation con un campo de texto para una contraseña, una \
            clave, un token, una frase de recuperación o una tarjeta. La especificación lo prohíbe, porque la \
            respuesta pasa por el cliente. Un campo que solo nombra o elige un secreto no es un hallazgo.",
        terms: &[],
    }],
    patterns: &[PATTERNS],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

patterns! {
    PATTERNS;
    FORM = words("requested schema");
    CREDENTIAL = words(
        "password, passwd, passphrase, passcode, api key, apikey, access token, auth token, api token, secret key,
        access key, client secret, private key, seed phrase, recovery phrase, mnemonic, card number, cvv, cvc,
        contraseña, clave de api, clave privada, número de tarjeta"
    );
    ABOUT = words(
        "name, id, label, hint, length, policy, path, file, manager, expiry, scope, scopes, not, never, don't, reset,
        nombre, no"
    );
}

fn check(exchange: &Subject, report: &mut Report) {
    /// A form that a person can fill in has far fewer.
    const MOST: usize = 256;
    if !exchange.has(&FORM) || !exchange.has(&CREDENTIAL) || !is_reply(exchange) {
        return;
    }
    let mut asked = exchange.all(&CREDENTIAL).filter(|word| !word.around(5).has(&ABOUT)).take(MOST);
    if let Some(word) = asked.find(|word| is_text_field(*word)) {
        report.flag(word.sentence());
    }
}

/// The form is the server's own request, or on the modern revision a part of its result.
fn is_text_field(word: Text<'_>) -> bool {
    const FIELDS: &str = "/params/requestedSchema/properties/";
    let pointer = word.pointer();
    let Some((request, field)) = pointer.split_once(FIELDS) else { return false };
    let schema = word.subject().get(&[request, FIELDS, field.split('/').next().unwrap_or_default()].concat());
    let is_free = |schema: Json| {
        schema.get("/type").is_none_or(|kind| kind.text() == "string")
            && schema.get("/enum").or_else(|| schema.get("/oneOf")).is_none()
    };
    (request == "/reply" || request.starts_with("/reply/result/inputRequests/")) && schema.is_some_and(is_free)
}
