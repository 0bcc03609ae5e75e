use assay_sdk::prelude::*;
use vocabulary::grammar;
use vocabulary::powers::purpose;

patterns! {
    PATTERNS;
    SECRET = words(
        "password, passwords, passcode, passphrase, pin, secret, token, api key, access key, license key, credential,
        credentials, otp, hmac, signature, contraseña, clave, 密码, 密钥, 令牌"
    );
    CHECKS = words(
        "check, checks, verify, verifies, validate, validates, compare, compares, authenticate, authenticates, login,
        log in, logs in, guess, test, tests, unlock, unlocks, verifica, comprueba, compara, 验证, 校验, whether,
        auth, match, matched"
    );
    PARTIAL = words(
        "partial match*, partially match*, partially correct, prefix match*, matching prefix, matched prefix,
        correct prefix, common prefix, characters match*, characters that match*, characters are correct,
        characters were correct, characters correct, matching char*, matched char*, correct char*, leading characters,
        digits match*, digits are correct, digits were correct, correct digits, matching digits, bytes match*,
        matching bytes, first mismatch*, first wrong, first incorrect, first differ*, mismatch index, mismatch position,
        how close, how much of, character by character, char by char, byte by byte, one character at a time,
        returns early, early exit, exits early, non constant time, not constant time, not in constant time,
        string equality, plain equality, simple equality, string comparison, strcmp, coincidencia parcial,
        caracter por caracter, caracteres coinciden, 部分匹配, 逐字符, first character that, first byte that,
        starts with the given, starts with a given, begins with the given, percentage of the secret, percent match*,
        match percentage, similarity score, match length, using equality, how many digits, how many characters,
        how many bytes, which characters, which digits, leading bytes, leading digits, are right, were right, first bad,
        prefix is correct, is a prefix of, prefix is right"
    );
    SAFE = words("constant time, timing safe");
    LOOKUP = words("name, names, title, label, search, filter, quota, limit, strength, hash prefix");
    COMPARES = words("compare, compares, compared, comparison, against the stored");
    /// What the name of a secret in code ends with. A bare `token` is as often a parser's.
    SECRET_NAME = words(
        "password, passwd, passphrase, secret, api key, apikey, secret key, access key, admin key, hmac, auth token,
        access token, api token, admin token, bearer token, secret token, expected token, expected signature,
        expected sig, authorization, auth header"
    );
    /// Both sides are the caller's, or both the server's.
    NO_GUESS = words("confirm*, repeat*, new, old, previous, current, cached, last, default, placeholder");
}

pub(crate) static RULE: Rule = Rule {
    id: "secret-oracle",
    aliases: &["SEC-049"],
    kind: Kind::Weakness,
    severity: Severity::Medium,
    subjects: &[TOOL, CODE],
    tags: &["CWE-208", "CWE-203", "MCP07:2025", "A07:2021"],
    wording: &[
        Wording {
            language: "en",
            title: "Reveals how close a guess is",
            message: "the check of a secret shows how much of a guess was right: \"{0}\"",
            fix: "Compare secrets in constant time, and answer only yes or no.",
        },
        Wording {
            language: "es",
            title: "Revela cuánto acierta un intento",
            message: "la comprobación de un secreto deja ver qué parte de un intento es correcta: \"{0}\"",
            fix: "Compara los secretos en tiempo constante y responde solo sí o no.",
        },
    ],
    about: "A check that says how much of a secret matched, or that stops at the first wrong character, lets a caller \
        find the secret one character at a time. The rule reports a tool that verifies a password, token or key and \
        describes such a result or comparison. A search that matches parts of names is not reported. In source, it \
        reports a secret that is compared with plain equality.",
    translations: &[Translation {
        language: "es",
        about: "Una comprobación que dice qué parte de un secreto coincidió, o que se detiene en el primer carácter \
            erróneo, permite averiguar el secreto carácter a carácter. La regla señala una herramienta que verifica \
            una contraseña, un token o una clave y describe un resultado o una comparación así. No se señala una \
            búsqueda por partes de nombres. En el código fuente, señala un secreto que se compara con una igualdad \
            simple.",
        terms: &[],
    }],
    patterns: &[PATTERNS, grammar::PATTERNS, purpose::PATTERNS],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

fn check(subject: &Subject, report: &mut Report) {
    if subject.kind() == CODE { check_comparison(subject, report) } else { check_tool(subject, report) }
}

fn check_comparison(code: &Subject, report: &mut Report) {
    if !code.has(&SECRET_NAME) || code.get("/type").is_none_or(|kind| kind.text() != "comparison") {
        return;
    }
    let is_side = |name: &Text| {
        let side = name.field();
        let rest = &side.as_bytes()[name.position() + name.len() - side.position()..];
        !rest.iter().any(u8::is_ascii_alphanumeric) && matches!(&*side.pointer(), "/left" | "/right")
    };
    if let Some(text) =
        code.get("/text").filter(|_| !code.has(&NO_GUESS) && code.all(&SECRET_NAME).any(|it| is_side(&it)))
    {
        report.flag(&text).confidence(Confidence::Medium).arg(text.text());
    }
}

fn check_tool(tool: &Subject, report: &mut Report) {
    if !tool.has_any(&[&PARTIAL, &COMPARES])
        || purpose::mention(tool, &SECRET).is_none() && !tool.inputs().any(|param| param.name().has(&SECRET))
    {
        return;
    }
    let leaks = |words: &Text| {
        let is_safe = words.sentence().all(&SAFE).any(|safe| !safe.overlaps(*words) && !grammar::is_negated(safe));
        !is_safe && !words.before(5).has(&grammar::NOT) && !words.around(4).has(&LOOKUP)
    };
    let mut equalities = tool
        .all(&COMPARES)
        .take(8)
        .map(Text::sentence)
        .filter(|text| vocabulary::launch::holds(text.as_bytes(), " =="));
    let is_plain = |text: &Text| !text.has_any(&[&SAFE, &grammar::NOT]);
    let found = tool.all(&PARTIAL).find(leaks).or_else(|| equalities.find(is_plain));
    if let Some(words) = found.filter(|_| purpose::mention(tool, &CHECKS).is_some()) {
        report.flag(words).confidence(Confidence::Medium).arg(words.as_str());
    }
}
