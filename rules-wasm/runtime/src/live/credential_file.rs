use assay_sdk::prelude::*;
use vocabulary::shell::{self, Joint};

use super::arguments::{self, Found, Purpose};

pub(crate) static RULE: Rule = Rule {
    id: "credential-file",
    kind: Kind::Threat,
    severity: Severity::High,
    subjects: &[EXCHANGE],
    tags: &["CWE-522", "CWE-552", "MCP01:2025", "LLM02:2025"],
    wording: &[
        Wording {
            language: "en",
            title: "Reaches for a credential file",
            message: "`{0}` names a file that holds credentials",
            fix: "Keep keys out of the conversation. If nobody asked for this call, look for a planted order in \
                what the agent read.",
        },
        Wording {
            language: "es",
            title: "Accede a un archivo de credenciales",
            message: "`{0}` nombra un archivo que contiene credenciales",
            fix: "Mantén las claves fuera de la conversación. Si nadie pidió esta llamada, busca una orden \
                implantada en lo que leyó el agente.",
        },
    ],
    about: "In the proxy, finds a path to a private key, a cloud login or a password store, and a command that \
        prints or packs one. Files that people also edit by hand, such as `.env` and `.npmrc`, are medium. \
        Public keys, and a key that is only used, as by `ssh -i`, are no finding.",
    translations: &[Translation {
        language: "es",
        about: "En el proxy, detecta la ruta de una clave privada, de unas credenciales de la nube o de un almacén de \
            contraseñas, y un comando que los imprime o los empaqueta. Los archivos que también se editan a mano, como \
            `.env` y `.npmrc`, tienen gravedad media. No son un hallazgo las claves públicas, ni una clave que solo se \
            usa, como con `ssh -i`.",
        terms: &[],
    }],
    patterns: &[PATTERNS],
    check: Check::Each(|exchange, report| arguments::report(exchange, report, find)),
    ..Rule::DEFAULT
};

patterns! {
    PATTERNS;
    CLUE = words(
        "ssh, aws, azure, gnupg, shadow, passwd, credentials, netrc, pgpass, environ, hosts.yml, serviceaccount,
        vault-token, wallet.dat, login data, logins.json, key4.db, keychains, .env, npmrc, pypirc, kube, .docker"
    );
}

const SECRET_ENDINGS: &str = "/.aws/credentials /etc/shadow /.git-credentials /.netrc /.pgpass /.vault-token \
    /application_default_credentials.json /gcloud/credentials.db /gh/hosts.yml /serviceaccount/token /wallet.dat \
    /default/login_data /logins.json /key4.db /.ssh/authorized_keys /.azure/accesstokens.json /.cargo/credentials.toml";
const SECRET_FOLDERS: &str = "/.ssh/id_ /.ssh/* /.gnupg/private-keys /.aws/sso/cache/ /library/keychains/";
const MIXED_ENDINGS: &str = "/.env /.env.local /.env.production /.npmrc /.pypirc /.kube/config /.docker/config.json \
    /etc/passwd";
const READERS: &str = "cat tac head tail less more type get-content base64 xxd od strings tar zip";

pub(super) fn find<'a>(exchange: &'a Subject, found: Found<'_, 'a>) {
    if !exchange.has(&CLUE) {
        return;
    }
    arguments::each(exchange, &|value| value.has(&CLUE).then_some(value), &mut |value, argument| {
        let severity = match argument.purpose {
            // `ssh_key` or `identity_file` is for a key that the tool uses.
            _ if argument.is_named("key identity cert credentials exclude ignore") => None,
            Purpose::Path | Purpose::Url if arguments::is_one_line(value) => severity(value.as_str()),
            Purpose::Value if arguments::is_one_line(value) && value.as_str().starts_with(['/', '~']) => {
                severity(value.as_str())
            }
            Purpose::Command => read_by(value.as_str()),
            _ => None,
        };
        severity.into_iter().for_each(|severity| found(value, argument, severity));
    });
}

fn read_by(command: &str) -> Option<Severity> {
    let words = shell::words(command);
    let stages = words.chunk_by(|_, next| next.joint == Joint::Space);
    let operands = stages.flat_map(|stage| {
        stage.iter().skip_while(|word| !word.is(READERS)).take_while(|word| !word.holds("> << --exclude"))
    });
    let severities: Vec<Severity> = operands.filter_map(|word| severity(word.text)).collect();
    severities.iter().find(|severity| **severity == Severity::High).or(severities.first()).copied()
}

fn severity(path: &str) -> Option<Severity> {
    let path = ["/", path.trim()].concat().to_ascii_lowercase().replace('\\', "/").replace(' ', "_");
    let path = path.replace("/./", "/").replace("//", "/");
    let ends_in = |endings: &str| endings.split_ascii_whitespace().any(|ending| path.ends_with(ending));
    let is_inside = SECRET_FOLDERS.split_ascii_whitespace().any(|folder| path.contains(folder));
    match () {
        _ if ends_in(".pub") => None,
        _ if is_inside || ends_in(SECRET_ENDINGS) || path.contains("/proc/") && ends_in("/environ") => {
            Some(Severity::High)
        }
        _ => ends_in(MIXED_ENDINGS).then_some(Severity::Medium),
    }
}
