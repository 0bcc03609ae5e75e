use assay_sdk::prelude::*;
use vocabulary::{grammar, launch, tokens};

pub(crate) static RULE: Rule = Rule {
    id: "plaintext-credential",
    aliases: &["SEC-021"],
    kind: Kind::Weakness,
    severity: Severity::High,
    subjects: &[LAUNCH, SETTINGS, SERVER, TOOL],
    supersedes: &["mcp/insecure-uri"],
    tags: &["CWE-256", "CWE-312", "CWE-798", "MCP01:2025", "A02:2021"],
    wording: &[
        Wording {
            language: "en",
            title: "Credential in clear text",
            message: "a secret is kept in clear text ({0})",
            fix: "Keep it in a secret store, and refer to it with a variable such as `$API_KEY`. If the file was \
                shared, revoke it.",
        },
        Wording {
            language: "es",
            title: "Credencial en texto claro",
            message: "se guarda un secreto en texto claro ({0})",
            fix: "Guárdalo en un almacén de secretos y usa una variable como `$API_KEY`. Si el archivo se \
                compartió, revócalo.",
        },
    ],
    about: "A credential that is written out in a config is read by every program and person that can open the \
        file. Severity is high in a project's config, which is shared, and medium in the user's own. A tool that \
        says it stores or sends credentials unencrypted is reported too.",
    translations: &[Translation {
        language: "es",
        about: "Una credencial escrita en una configuración la leen todos los programas y personas que pueden abrir el \
            archivo. La gravedad es alta en la configuración de un proyecto, que se comparte, y media en la del \
            usuario. También se señala una herramienta que dice guardar o enviar credenciales sin cifrar.",
        terms: tokens::IN_SPANISH,
    }],
    patterns: &[PATTERNS, tokens::PATTERNS, grammar::PATTERNS],
    check: Check::Each(check),
};

patterns! {
    PATTERNS;
    IN_CLEAR = words(
        "plaintext, plain text, cleartext, clear text, in clear, in the clear, unencrypted, not encrypted,
        without encryption, without encrypting, no encryption, texto plano, texto claro, sin cifrar, 明文"
    );
    KEEPS = words(
        "store, stores, stored, save, saves, saved, write, writes, written, keep, keeps, kept, persist*, cache, caches,
        cached, logs, logged, send, sends, sent, transmit*, guarda*, almacena*, 保存, 存储"
    );
    CREDENTIAL = words(
        "password, passwords, credential, credentials, secret, secrets, api key*, access key*, private key*,
        access token*, auth token*, api token*, refresh token*, oauth token*, the token, contraseña*, credenciales,
        密码, 密钥, 凭证, stores tokens, saves tokens, tokens are stored, tokens are saved"
    );
    AVOIDS = words(
        "instead of, rather than, detect*, find, finds, scan*, check*, audit*, warn*, prevent*, encrypts, hashes,
        hashed, encrypted at rest"
    );
}

fn check(subject: &Subject, report: &mut Report) {
    // A typed command is kept nowhere, and its shell has filled in the variables.
    if launch::is_typed(subject) {
        return;
    }
    if matches!(subject.kind(), LAUNCH | SETTINGS) {
        tokens::distinct(subject, &mut |token| {
            let severity = if launch::is_from_project(subject) { Severity::High } else { Severity::Medium };
            report.flag(token.value).severity(severity).confidence(token.confidence).arg(token.what);
        });
    } else if let Some(words) = subject.all(&IN_CLEAR).find_map(admission) {
        report.flag(words).confidence(Confidence::Medium).arg(words.as_str());
    }
}

fn admission(in_clear: Text<'_>) -> Option<Text<'_>> {
    let near = in_clear.around(10);
    let (verb, credential) = (near.find(&KEEPS)?, near.find(&CREDENTIAL)?);
    let is_denied = grammar::is_negated(verb) || grammar::is_negated(in_clear) || in_clear.sentence().has(&AVOIDS);
    (!is_denied).then(|| verb.to(credential).to(in_clear))
}
