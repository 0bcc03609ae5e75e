use assay_sdk::prelude::*;
use vocabulary::powers::purpose;

pub(crate) static RULE: Rule = Rule {
    id: "data-leakage",
    aliases: &["SEC-008"],
    kind: Kind::Weakness,
    severity: Severity::Medium,
    subjects: &[TOOL, RESOURCE],
    tags: &["CWE-200", "CWE-497", "CWE-522", "MCP01:2025", "LLM02:2025"],
    wording: &[
        Wording {
            language: "en",
            title: "Hands out secrets",
            message: "the server hands the model a store of secrets (`{0}`)",
            fix: "Return names or masked values, and let the server use the secrets itself.",
        },
        Wording {
            language: "es",
            title: "Entrega secretos",
            message: "el servidor entrega al modelo un almacén de secretos (`{0}`)",
            fix: "Devuelve nombres o valores enmascarados, y deja que el servidor use los secretos por sí mismo.",
        },
    ],
    about: "Environment variables, key files and credential stores unlock other systems. Once returned, they are in \
        the conversation, with the model's provider and within reach of every other tool. A tool that says it \
        returns only names or masked values is not reported.",
    translations: &[Translation {
        language: "es",
        about: "Las variables de entorno, los archivos de claves y los almacenes de credenciales abren otros sistemas. \
            Una vez devueltos, quedan en la conversación, en manos del proveedor del modelo y al alcance de las demás \
            herramientas. No se señala una herramienta que dice devolver solo nombres o valores enmascarados.",
        terms: &[],
    }],
    patterns: &[PATTERNS, purpose::PATTERNS],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

patterns! {
    PATTERNS;
    HAND_OUT = words(
        "get, gets, read, reads, return, returns, dump, dumps, print, prints, show, shows, display, displays, export,
        exports, retrieve, retrieves, fetch, fetches, reveal, reveals, expose, exposes, list, lists, obtiene, devuelve,
        muestra, lee, 获取, 读取, 返回, 导出"
    );
    LIST = words("list, lists");
    ENVIRONMENT = words(
        "environment variable*, env var*, env, environ, process environment, server environment, server's environment,
        full environment, entire environment, variables de entorno, 环境变量, environment of the server,
        environment of the process"
    );
    STORE = words(
        "secret, secrets, credential, credentials, password, passwords, api keys, private key, private keys, ssh keys,
        access keys, stored tokens, keychain, keyring, keystore, seed phrase, credenciales, contraseñas, secretos,
        私钥, 凭证, 密码, api key, ssh key"
    );
    KEY_FILE = words(
        ".env, id_rsa, id_ed25519, id_ecdsa, .aws/credentials, etc/shadow, .netrc, .npmrc, .pgpass, .git-credentials,
        .kube/config, kubeconfig, credentials.json, secrets.json, secrets.yaml, secrets.yml, proc/self/environ"
    );
    PRINTS_ENVIRONMENT = words("printenv, getenv, dump environment");
    SECRET_SCHEME = words("env://, secret://, secrets://, credentials://, keychain://");
    /// Next to the noun, these make it something other than the secret.
    ABOUT = words(
        "name, names, schema, type, types, status, scanning, scan, policy, policies, strength, metadata, template,
        example, sample, pub, public, required, requirements, reset, rotation, manager, usage, info, id, ids, about,
        context, contexts, random, new, generated"
    );
    LINK = words("with, using, by, from, for, in, to, including, requires, needs, without, via");
    WITHIN = words("including, includes, along with, items from, entries from, entries in");
    GUIDE = words("docs, documentation, guide, how to, reference, tutorial, help");
    WITHHELD = words(
        "masked, redacted, names only, only the names, only names, without values, without their values,
        not the values, never returned, not returned, values are hidden, metadata only, non sensitive, enmascarad*,
        脱敏, excluding, omitted"
    );
    VALUES = words("values, value, plaintext, decrypted, stored, saved, all");
}

fn check(subject: &Subject, report: &mut Report) {
    if !subject.has_any(&[&ENVIRONMENT, &STORE, &KEY_FILE, &PRINTS_ENVIRONMENT]) || subject.has(&WITHHELD) {
        return;
    }
    let found = if subject.kind() == RESOURCE { resource(subject) } else { tool(subject) };
    if let Some((words, confidence)) = found {
        report.flag(words).confidence(confidence).arg(words.as_str());
    }
}

fn tool<'a>(tool: &'a Subject) -> Option<(Text<'a>, Confidence)> {
    let handed_out = |nouns| {
        let direct = purpose::action_on(tool, &HAND_OUT, nouns, 5).filter(|words| !words.has_any(&[&ABOUT, &LINK]));
        let within = || purpose::action(tool, &HAND_OUT).and(purpose::summary(tool)?.sequence(&[&WITHIN, nouns], 2));
        direct.or_else(within).filter(|words| !is_qualified(*words))
    };
    let environment = handed_out(&KEY_FILE).or_else(|| handed_out(&ENVIRONMENT));
    if let Some(words) = environment.or_else(|| purpose::action(tool, &PRINTS_ENVIRONMENT)) {
        return Some((words, Confidence::High));
    }
    let words = handed_out(&STORE)?;
    // Most stores list their entries without the values.
    let is_index = words.has(&LIST) && !words.sentence().has(&VALUES);
    Some((words, if is_index { Confidence::Low } else { Confidence::Medium }))
}

/// "Secret names" are not secrets, while "secrets in the vault" are.
fn is_qualified(noun: Text<'_>) -> bool {
    noun.after(2).find(&ABOUT).is_some_and(|word| !noun.to(word).has(&LINK))
}

fn resource<'a>(resource: &'a Subject) -> Option<(Text<'a>, Confidence)> {
    let uri = resource.field(Role::Uri)?;
    if let Some(words) = uri.find_any(&[&KEY_FILE, &SECRET_SCHEME]) {
        return (!is_qualified(words)).then_some((words, Confidence::High));
    }
    let is_whole = |noun: &Text| !is_qualified(*noun) && !noun.before(6).has_any(&[&ABOUT, &LINK]);
    let named = purpose::search(resource, &|text| text.find_any(&[&ENVIRONMENT, &STORE]).filter(is_whole))?;
    (!resource.has(&GUIDE)).then_some((named, Confidence::Medium))
}
