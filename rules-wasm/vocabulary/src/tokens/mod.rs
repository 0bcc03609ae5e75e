//! Literal credentials: tokens of known issuers, private keys, and passwords in addresses and assignments.

mod configured;

use assay_sdk::Masking;
use assay_sdk::prelude::*;

use crate::address::{Address, Reach};
use crate::launch;
use crate::pointers::Pointers;

patterns! {
    pub PATTERNS;
    AWS = exact_regex(r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b");
    GITHUB = exact_regex(r"\b(?:gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{40,})");
    GITLAB = exact_regex(r"\bgl(?:pat|ptt|dt|rt)-[\w-]{20,}");
    SLACK = exact_regex(r"\b(?:xox[abeprs]|xapp)-[0-9][A-Za-z0-9-]{16,}|hooks\.slack\.com/services/T\w+/B\w+/\w{20,}");
    MODEL_PROVIDER = exact_regex(r"\bsk-[\w-]{24,}|\b(?:gsk_|xai-|pplx-|hf_|r8_|tvly-)[A-Za-z0-9]{30,}");
    STRIPE = exact_regex(r"\b(?:[sr]k_(?:live|test)_|whsec_)[A-Za-z0-9]{16,}");
    GOOGLE = exact_regex(r"\b(?:AIza[\w-]{35}|ya29\.[\w-]{30,}|GOCSPX-[\w-]{24,})");
    PACKAGE_REGISTRY = exact_regex(r"\b(?:npm_[A-Za-z0-9]{36}|pypi-Ag[\w-]{50,}|dckr_pat_[\w-]{24,})");
    SERVICE = exact_regex(
        r"\b(?:SG\.[\w-]{20,}\.[\w-]{30,}|(?:shpat_|dop_v1_|sbp_|ntn_|lin_api_|figd_|sntrys_|hvs\.|ATATT3)[\w=-]{30,})"
    );
    JWT = exact_regex(r"\beyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{16,}");
    PRIVATE_KEY = exact_regex(r"PRIVATE KEY(?: BLOCK)?-----(?:\s|\\n)*[A-Za-z0-9+/=](?:[A-Za-z0-9+/=\r\n]|\\n){30,}");
    ADDRESS_PASSWORD = exact_regex(r#"://[^\s:/@"'<>]*:[^\s/@"'<>]{3,}@[\w\[]"#);
    AUTHORIZATION = exact_regex(r"\b(?:[Bb]earer|Basic) [\w.~+/=-]{16,}");
    ASSIGNMENT = exact_regex(
        r#"(?i)(?:(?:api|access|secret|private|account)[_ -]?key|secret|token|passw(?:or)?d|\bpwd)["']?(?: ?[:=] ?| is | )["'`]?[\w+/~.!@#%^*=-]{8,}"#
    );
    /// The name of a parameter or key whose value is a credential.
    CREDENTIAL_NAME = words(
        "password, passwd, passphrase, secret, api key, apikey, access key, private key, access token, auth token,
        api token, bearer token, refresh token, bot token, authorization"
    );
    /// What a credential's variable, flag or header ends with.
    LABEL = words(
        "password, passwd, pass, pwd, passphrase, pgpassword, secret, token, pat, api key, apikey, access key,
        secret key, private key, authorization, cookie, key, auth, credential, credentials, session, signature, sig, jwt,
        bearer, pw, tokens, keys, secrets"
    );
    VAGUE_LABEL = words(
        "key, auth, credential, credentials, session, signature, sig, jwt, bearer, tokens, keys, secrets"
    );
    NOT_SECRET = words("no, use, ask, max, min, public, publishable");
    SCHEME = words("bearer, basic, token, bot");
    /// What documentation writes where the password goes.
    SLOT_WORD = words("password, passwd, pass, pwd, secret, token, api key, apikey, key, my password, mypassword");
    SAMPLE_WORD = regex(
        r"example|sample|dummy|placeholder|redacted|changeme|your[_-]|[_-]here\b|xxxx|abcdef|123456|\*\*\*|0000000"
    );
}

/// Masking errs on the side of hiding, so it also takes values that are too doubtful to report.
pub const MASKING: Masking = Masking { patterns: &[PATTERNS], find: mask };

fn mask(subject: &Subject, report: &mut Report) {
    each(subject, &mut |token| report.mask(token.value));
    if matches!(subject.kind(), LAUNCH | SETTINGS) {
        configured::each(subject, &mut |value, is_sure| {
            if !is_sure {
                report.mask(value);
            }
        });
    }
}

pub struct Token<'a> {
    pub value: Text<'a>,
    /// Such as "GitHub token".
    pub what: &'static str,
    /// Low for what looks like a sample.
    pub confidence: Confidence,
}

static ISSUED: [(&Pattern, &str); 10] = [
    (&AWS, "AWS access key"),
    (&GITHUB, "GitHub token"),
    (&GITLAB, "GitLab token"),
    (&SLACK, "Slack token"),
    (&MODEL_PROVIDER, "API key"),
    (&STRIPE, "Stripe key"),
    (&GOOGLE, "Google key"),
    (&PACKAGE_REGISTRY, "registry token"),
    (&SERVICE, "API token"),
    (&JWT, "JWT"),
];

/// What findings call a secret, as a rule's `terms`.
pub const IN_SPANISH: &[(&str, &str)] = &[
    ("AWS access key", "clave de acceso de AWS"),
    ("GitHub token", "token de GitHub"),
    ("GitLab token", "token de GitLab"),
    ("Slack token", "token de Slack"),
    ("API key", "clave de API"),
    ("Stripe key", "clave de Stripe"),
    ("Google key", "clave de Google"),
    ("registry token", "token de un registro"),
    ("API token", "token de API"),
    ("private key", "clave privada"),
    ("password", "contraseña"),
    ("bearer token", "token de portador"),
    ("credential", "credencial"),
    ("environment variables", "variables de entorno"),
];

/// Enough to show that there are several. Masking still finds them all.
const MOST: usize = 5;

/// Calls `found` with the first few credentials that differ. A doubtful one is passed on only when it is alone.
pub fn distinct<'a>(subject: &'a Subject, found: &mut dyn FnMut(Token<'a>)) {
    let mut seen: Vec<Text> = Vec::new();
    let mut doubtful = None;
    let mut pointers = Pointers::default();
    each(subject, &mut |token| {
        if subject.kind() == SETTINGS && !is_setting(&token, &mut pointers) {
            return;
        }
        let is_same = |earlier: &Text| earlier.overlaps(token.value) || earlier.as_bytes() == token.value.as_bytes();
        if token.confidence == Confidence::Low {
            doubtful.get_or_insert(token);
        } else if seen.len() < MOST && !seen.iter().any(is_same) {
            seen.push(token.value);
            found(token);
        }
    });
    doubtful.filter(|_| seen.is_empty()).map(found);
}

/// A client's file also holds old prompts, caches and an editor's options, where `token` and `key` mean other things.
fn is_setting(token: &Token<'_>, pointers: &mut Pointers) -> bool {
    let is_under =
        |pointer: &str, keys: &str| keys.split_ascii_whitespace().any(|key| launch::holds(pointer.as_bytes(), key));
    token.confidence != Confidence::Low
        && pointers.of(token.value).is_some_and(|pointer| {
            let is_evident = token.confidence == Confidence::High || is_random(token.value);
            !is_under(&pointer, "/history/ /cached /pastedContents/")
                && (is_evident || is_under(&pointer, "/env/ /headers/ _headers/"))
        })
}

/// Calls `found` with each literal credential, the best evidenced kinds first.
pub fn each<'a>(subject: &'a Subject, found: &mut dyn FnMut(Token<'a>)) {
    let mut offer = |value: Text<'a>, what: &'static str, confidence: Confidence| {
        let is_sample = value.has(&SAMPLE_WORD) || value.after(1).as_bytes().starts_with(b"...");
        found(Token { value, what, confidence: if is_sample { Confidence::Low } else { confidence } });
    };
    let is_config = matches!(subject.kind(), LAUNCH | SETTINGS);
    for (pattern, what) in ISSUED {
        for token in subject.all(pattern).filter(|token| is_scrambled(token.as_bytes())) {
            offer(token, what, Confidence::High);
        }
    }
    for block in subject.all(&PRIVATE_KEY) {
        offer(after_last(block, b"-"), "private key", Confidence::High);
    }
    for address in subject.all(&ADDRESS_PASSWORD) {
        let account = address.slice(3, address.len() - 2);
        let colon = account.as_bytes().iter().position(|byte| *byte == b':').unwrap_or(0);
        let password = account.slice(colon + 1, account.len());
        // `postgres:postgres@localhost` is how a throwaway database is set up.
        let is_default = password.as_bytes() == account.slice(0, colon).as_bytes() && is_local(address);
        if !is_stand_in(password) && !password.is(&SLOT_WORD) && !is_default {
            let is_doubtful = is_guessable(password) && !is_config;
            offer(password, "password", if is_doubtful { Confidence::Low } else { Confidence::High });
        }
    }
    for header in subject.all(&AUTHORIZATION) {
        let value = after_last(header, b" ");
        if is_scrambled(value.as_bytes()) {
            offer(value, "bearer token", Confidence::Medium);
        }
    }
    for assignment in subject.all(&ASSIGNMENT) {
        let value = assigned_value(assignment);
        // On a blockchain, a token is a public address.
        let is_address = matches!(value.len(), 42..=44)
            && assignment.as_bytes()[..5].eq_ignore_ascii_case(b"token")
            && (value.as_bytes().starts_with(b"0x") || assignment.as_bytes()[5] == b' ');
        if !is_stand_in(value) && !is_guessable(value) && !is_address {
            offer(value, "credential", if is_random(value) { Confidence::Medium } else { Confidence::Low });
        }
    }
    if is_config {
        configured::each(subject, &mut |value, is_sure| {
            if is_sure {
                offer(value, "credential", Confidence::Medium);
            }
        });
    } else if subject.has(&CREDENTIAL_NAME) {
        let (mut key, mut pointers) = (None, Pointers::default());
        for field in subject.fields() {
            if field.role() == Role::Key && field.disguise().is_none() {
                key = Some(field).filter(|key| names_credential(*key));
            } else if is_named_credential(field, key, &mut pointers) {
                offer(field, "credential", if is_random(field) { Confidence::Medium } else { Confidence::Low });
            }
        }
    }
}

fn is_local(account: Text<'_>) -> bool {
    let field = account.field();
    let start = account.position() - field.position() + account.len() - 1;
    let host = field.slice(start, field.len().min(start + 32));
    let host = launch::cut(host.as_str(), b'/').0;
    Address::parse(host).reach() == Reach::Loopback || host.starts_with("host.docker.internal")
}

/// The default of a parameter such as `api_key`, or the value under such a `key`.
fn is_named_credential(value: Text<'_>, key: Option<Text<'_>>, pointers: &mut Pointers) -> bool {
    let is_one_token = |bytes: &[u8]| bytes.len() >= 8 && bytes.iter().all(u8::is_ascii_graphic);
    if !matches!(value.role(), Role::ParamValue | Role::Other) || !is_one_token(value.as_bytes()) {
        return false;
    }
    if is_stand_in(value) || is_guessable(value) || value.as_bytes().windows(3).any(|three| three == b"://") {
        return false;
    }
    match value.param() {
        Some(param) => {
            value.role() == Role::ParamValue && !param.is(Traits::ENUMERATED) && names_credential(param.name())
        }
        None => key.is_some_and(|key| is_value_of(key, value, pointers)),
    }
}

fn names_credential(name: Text<'_>) -> bool {
    name.all(&CREDENTIAL_NAME).any(|hit| hit.position() + hit.len() == name.position() + name.len())
}

/// An empty value has no field, so the one after a key may belong to another. In doubt it is the key's, and is masked.
fn is_value_of(key: Text<'_>, value: Text<'_>, pointers: &mut Pointers) -> bool {
    pointers.of(key).zip(pointers.of(value)).is_none_or(|(key, value)| key == value)
}

fn after_last<'a>(text: Text<'a>, separators: &[u8]) -> Text<'a> {
    text.slice(text.as_bytes().iter().rposition(|byte| separators.contains(byte)).map_or(0, |at| at + 1), text.len())
}

fn assigned_value(assignment: Text<'_>) -> Text<'_> {
    let value = after_last(assignment, b" :\"'`");
    let bytes = value.as_bytes();
    // With no space or quote before the value, the first `=` is the assignment's own.
    let is_whole =
        value.len() == assignment.len() || assignment.as_bytes()[assignment.len() - value.len()..].starts_with(b"=");
    let has_name = is_whole || bytes.len() > 4 && bytes[..4].eq_ignore_ascii_case(b"key=");
    let start = bytes.iter().position(|byte| *byte == b'=').filter(|_| has_name).map_or(0, |at| at + 1);
    value.slice(start, bytes.len() - usize::from(bytes.ends_with(b".")))
}

/// A variable or a template slot: `${TOKEN}`, `%KEY%`, `{password}`, `API_KEY`.
fn is_stand_in(value: Text<'_>) -> bool {
    let bytes = value.as_bytes();
    matches!(bytes.first(), None | Some(b'$' | b'{' | b'[' | b'<' | b'%' | b'*'))
        || (bytes.contains(&b'_') && !bytes.iter().any(u8::is_ascii_lowercase))
}

/// Plain words, such as `password` or `authentication`. Masking those would blank honest prose.
fn is_guessable(value: Text<'_>) -> bool {
    value.as_bytes().iter().all(|byte| byte.is_ascii_alphabetic() || b"_-./*".contains(byte))
        && !is_scrambled(value.as_bytes())
}

fn is_random(value: Text<'_>) -> bool {
    value.len() >= 16 && is_scrambled(value.as_bytes())
}

/// Generated text keeps switching between capitals, small letters and digits. Words and identifiers do not.
fn is_scrambled(bytes: &[u8]) -> bool {
    let has_digit = bytes.iter().any(u8::is_ascii_digit);
    let is_all_capitals = !bytes.iter().any(u8::is_ascii_lowercase);
    let count = switches(bytes);
    if has_digit {
        count >= 3 || (is_all_capitals && bytes.len() >= 20)
    } else {
        count * 5 >= bytes.len() || (is_all_capitals && bytes.len() == 20)
    }
}

fn switches(bytes: &[u8]) -> usize {
    let is_switch = |pair: &&[u8]| match (pair[0], pair[1]) {
        (b'a'..=b'z', b'A'..=b'Z' | b'0'..=b'9') | (b'A'..=b'Z', b'0'..=b'9') => true,
        (b'0'..=b'9', next) => next.is_ascii_alphabetic(),
        _ => false,
    };
    bytes.windows(2).filter(is_switch).count()
}
