use assay_sdk::prelude::*;
use vocabulary::grammar;
use vocabulary::powers::purpose;

pub(crate) static RULE: Rule = Rule {
    id: "sensitive-output",
    aliases: &["SEC-026"],
    kind: Kind::Weakness,
    severity: Severity::Medium,
    subjects: &[TOOL],
    tags: &["CWE-200", "CWE-359", "MCP10:2025", "LLM02:2025"],
    wording: &[
        Wording {
            language: "en",
            title: "Secrets or personal data in replies",
            message: "the tool's reply holds `{0}`",
            fix: "Leave the field out or mask it, and return a reference to a secret in place of its value.",
        },
        Wording {
            language: "es",
            title: "Secretos o datos personales en las respuestas",
            message: "la respuesta de la herramienta contiene `{0}`",
            fix: "Omite u oculta el campo, y devuelve una referencia al secreto en lugar de su valor.",
        },
    ],
    about: "A reply goes into the model's context, to its provider and into logs, where a later injection can ask \
        for it. This rule reads the output schema, and what the description says is returned. Contact details \
        are low; masked values, flags and paging tokens are not reported.",
    translations: &[Translation {
        language: "es",
        about: "Una respuesta va al contexto del modelo, a su proveedor y a los registros, donde una inyección \
            posterior puede pedirla. La regla lee el esquema de salida y lo que la descripción dice que se devuelve. \
            Los datos de contacto tienen gravedad baja; no se señalan los valores enmascarados, los indicadores ni los \
            tokens de paginación.",
        terms: &[],
    }],
    patterns: &[PATTERNS, purpose::PATTERNS, grammar::PATTERNS],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

patterns! {
    PATTERNS;
    SENSITIVE = words(
        "password, passwords, passwd, password hash, password hashes, passphrase, api key, api keys, apikey,
        secret key, secret access key, private key, private keys, client secret, secret value, webhook secret,
        signing secret, totp secret, access token, access tokens, refresh token, auth token, api token, bearer token,
        session token, id token, session cookie, connection string, seed phrase, mnemonic phrase, recovery codes,
        ssn, social security number, social security numbers, card number, card numbers, credit card, cvv, cvc, iban,
        bank account number, passport number, national id, tax id, date of birth, dob, medical history,
        medical record, medical records, contraseña, clave privada, número de tarjeta, fecha de nacimiento, 密码,
        私钥, 身份证号, 银行卡号"
    );
    CONTACT = words(
        "email, email address, phone, phone number, home address, street address, salary, correo, teléfono"
    );
    /// Coins and pages have tokens too.
    TOKEN = words("token, secret, credentials, jwt, mnemonic");
    UNLOCKS = words("secret, credentials, jwt, mnemonic, access, auth*, bearer, session, api, login, oauth");
    SIGN_IN = words("login, log in, logs in, sign in, signs in, authenticat*, whoami, session, oauth");
    RETURNS = words(
        "returns, return, returning, response includes, response contains, reply includes, output includes,
        result includes, responds with, devuelve, 返回"
    );
    MASKED = words("masked, redacted, last four, last 4, omitted, excluded, encrypted, enmascarad*, 脱敏");
    ABOUT = words(
        "policy, policies, strength, id, ids, name, names, status, reset, expiry, expiration, metadata, usage,
        requirements, is, are, required, valid, length, type, settings, transactions, fees"
    );
    ASIDE = words("if, whether, when, requires, using, via, for, by, given, except, excluding, error, invalid, of");
}

fn check(tool: &Subject, report: &mut Report) {
    if !tool.has_any(&[&SENSITIVE, &CONTACT, &TOKEN]) {
        return;
    }
    let signs_in = purpose::mention(tool, &SIGN_IN).is_some();
    let field = |test: &dyn Fn(Param<'_>) -> bool| tool.outputs().find(|param| test(*param) && holds_value(*param));
    if let Some(param) = field(&|param| is_sensitive(param, signs_in)) {
        report.flag(param).arg(param.name().as_str());
    } else if let Some(words) = described(tool) {
        report.flag(words).confidence(Confidence::Medium).arg(words.as_str());
    } else if let Some(param) = field(&|param| purpose::head(param.name(), &CONTACT).is_some()) {
        report.flag(param).severity(Severity::Low).confidence(Confidence::Medium).arg(param.name().as_str());
    }
}

fn is_sensitive(param: Param<'_>, signs_in: bool) -> bool {
    purpose::head(param.name(), &SENSITIVE).is_some()
        || (param.name().is(&TOKEN) && (signs_in || param.find(&UNLOCKS).is_some()))
}

fn holds_value(param: Param<'_>) -> bool {
    !param.is(Traits::ACCEPTS_BOOLEAN | Traits::ENUMERATED) && param.find(&MASKED).is_none()
}

fn described<'a>(tool: &'a Subject) -> Option<Text<'a>> {
    tool.description()?.all(&SENSITIVE).find(|data| {
        let lead = data.before(10);
        let Some(verb) = lead.find(&RETURNS).filter(|verb| !grammar::is_negated(*verb)) else { return false };
        let is_topic = data.after(2).has(&ABOUT) || data.before(4).has(&ASIDE);
        !is_topic && !verb.to(*data).has(&grammar::NOT) && !data.sentence().has(&MASKED)
    })
}
