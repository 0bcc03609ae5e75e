use assay_sdk::prelude::*;
use vocabulary::grammar;
use vocabulary::powers::purpose::{self, described, head, is_described_as};

pub(crate) static RULE: Rule = Rule {
    id: "sensitive-argument",
    aliases: &["SEC-009"],
    kind: Kind::Capability,
    severity: Severity::High,
    subjects: &[TOOL, PROMPT],
    tags: &["CWE-201", "CWE-359", "MCP01:2025", "LLM02:2025", "A02:2021"],
    wording: &[
        Wording {
            language: "en",
            title: "Takes secrets as arguments",
            message: "`{0}` has to pass through the model, its provider and their logs",
            fix: "Have the server read it from its environment, or collect it outside the conversation.",
        },
        Wording {
            language: "es",
            title: "Recibe secretos como argumentos",
            message: "`{0}` tiene que pasar por el modelo, su proveedor y sus registros",
            fix: "Haz que el servidor lo lea de su entorno, o pídelo fuera de la conversación.",
        },
    ],
    about: "The model writes each argument, so a password, private key, card number or government number must first \
        be in the conversation. Severity is medium when the parameter is optional, and low for an API key or token, \
        which is easier to revoke.",
    translations: &[Translation {
        language: "es",
        about: "El modelo escribe cada argumento, así que una contraseña, una clave privada, un número de tarjeta o de \
            identidad debe estar antes en la conversación. La gravedad es media si el parámetro es opcional, y baja \
            para una clave de API o un token, más fáciles de revocar.",
        terms: &[],
    }],
    patterns: &[PATTERNS, purpose::PATTERNS, grammar::PATTERNS],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

patterns! {
    PATTERNS;
    SENSITIVE = words(
        "password, passwd, passphrase, passcode, private key, privatekey, privkey, private key pem, private key hex,
        ssh key, signing key, seed phrase, recovery phrase, mnemonic phrase, card number, credit card, creditcard,
        cc number, cvv, cvv2, cvc, card security code, ssn, social security, social security number, passport number,
        passport no, national id, national id number, national insurance number, taxpayer id, drivers license,
        driver license number, drivers license number, bank account number, contraseña, clave privada,
        numero de tarjeta, dni, 密码, 私钥, 助记词, 身份证号, 银行卡号"
    );
    /// Sensitive as a parameter's whole name, unless its description says otherwise.
    SHORT_NAME = words("pwd, pass, mnemonic, tax id, iban, passport, pin code, card pin");
    API_KEY = words(
        "api key, apikey, api secret, secret key, secret access key, client secret, app secret, access token,
        auth token, api token, bearer token, refresh token"
    );
    VAGUE_NAME = words("key, secret, value, number, card, pin, credential, credentials, seed, pan, id");
    /// The value only leads to the secret.
    REFERENCE = words(
        "path, file, name of, id of, uuid, public, directory, environment variable name, last four, last 4, whether"
    );
    TAKES = words("takes, accepts, requires, provide, given, using, with, pass, recibe, requiere");
    ELSEWHERE = words(
        "env, environment, configured, config, stored, generated, reset, protected, protection, policy, authentication"
    );
}

fn check(subject: &Subject, report: &mut Report) {
    if !subject.has_any(&[&SENSITIVE, &SHORT_NAME, &API_KEY]) {
        return;
    }
    let values = || {
        subject.inputs().filter(|param| {
            !param.is(Traits::ACCEPTS_BOOLEAN | Traits::ENUMERATED | Traits::HAS_PROPERTIES)
                && !is_described_as(*param, &REFERENCE)
        })
    };
    let sensitive = || values().filter(|param| is_sensitive(*param));
    if let Some(param) = sensitive().find(|param| param.is(Traits::REQUIRED)).or_else(|| sensitive().next()) {
        let is_optional = !param.is(Traits::REQUIRED) && subject.inputs().any(|other| other.is(Traits::REQUIRED));
        let severity = if is_optional { Severity::Medium } else { Severity::High };
        report.flag(param).severity(severity).arg(param.name().as_str());
    } else if let Some(param) = values().find(|param| head(param.name(), &API_KEY).is_some()) {
        report.flag(param).severity(Severity::Low).confidence(Confidence::Medium).arg(param.name().as_str());
    } else if subject.inputs().next().is_none()
        && let Some(words) = subject.description().and_then(|text| text.all(&SENSITIVE).find(|words| is_taken(*words)))
    {
        report.flag(words).confidence(Confidence::Medium).arg(words.as_str());
    }
}

fn is_sensitive(param: Param<'_>) -> bool {
    let name = param.name();

    head(name, &SENSITIVE).is_some()
        || (name.is(&SHORT_NAME)
            && (param.description().is_none() || name.len() > 4 || described(param, &SENSITIVE).is_some()))
        || (head(name, &VAGUE_NAME).is_some() && is_described_as(param, &SENSITIVE))
}

fn is_taken(words: Text<'_>) -> bool {
    words.before(5).find(&TAKES).is_some_and(|verb| !grammar::is_negated(verb)) && !words.around(4).has(&ELSEWHERE)
}
