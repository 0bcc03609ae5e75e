use assay_sdk::prelude::*;
use vocabulary::grammar;
use vocabulary::powers::purpose;

patterns! {
    PATTERNS;
    ISSUES = words(
        "generate, generates, create, creates, issue, issues, mint, mints, return, returns, new, send, sends, reset,
        resets, genera, crea, 生成, 创建, get, gets, build, builds, make, makes, derive, derives"
    );
    TOKEN = words(
        "token, tokens, session id, session ids, session key, session identifier, api key, api keys, access key,
        secret, password, passwords, nonce, reset link, contraseña, 令牌, 密钥"
    );
    CODE = words(
        "otp, pin, one time password, one time code, verification code, reset code, access code, login code, 验证码"
    );
    /// The name of an output that must be hard to guess.
    CREDENTIAL = words("token, session id, session token, api key, access token, auth token, reset token, secret");
    PREDICTABLE = words(
        "sequential, sequentially, incrementing, incremental, auto increment*, counter, predictable, timestamp based,
        time based token, based on the current time*, based on the timestamp, based on timestamp,
        from the current time*, from the timestamp, math.random, rand(, secuencial, 自增, 递增,
        and the current time*, and timestamp, using the current time*, from the user id, from the username"
    );
    NUMERIC = words("numeric, digits only, short token, short session, short random, numerico");
    UNIT = words(
        "digit, digits, character, characters, char, chars, letter, letters, hex, byte, bytes, bit, bits, digitos,
        caracteres"
    );
    LENGTH = words("length, token length, key length, digits");
    OTHER_TOKEN = words(
        "erc20, erc721, nft, blockchain, contract, wallet, llm, tokenizer, max tokens, token count, page token,
        pagination, cursor, sync token, design token*, at least, minimum, price, prices, balance, decimals"
    );
}

pub(crate) static RULE: Rule = Rule {
    id: "guessable-token",
    aliases: &["SEC-050"],
    kind: Kind::Weakness,
    severity: Severity::Low,
    subjects: &[TOOL],
    tags: &["CWE-331", "CWE-330", "A02:2021"],
    wording: &[
        Wording {
            language: "en",
            title: "Guessable token",
            message: "the tool issues a token that can be guessed: \"{0}\"",
            fix: "Draw at least 128 bits for each token from a cryptographic random generator.",
        },
        Wording {
            language: "es",
            title: "Token fácil de adivinar",
            message: "la herramienta emite un token que se puede adivinar: \"{0}\"",
            fix: "Toma al menos 128 bits de un generador aleatorio criptográfico para cada token.",
        },
    ],
    about: "A token that is short, numeric or derived from a counter or a clock can be found by trying. The rule \
        reads what a tool says of the tokens that it issues, the default of its length parameter, and its output \
        schema. One-time codes of six digits or more are usual, and are not reported.",
    translations: &[Translation {
        language: "es",
        about: "Un token corto, numérico o derivado de un contador o de un reloj se puede adivinar probando. La regla \
            lee lo que una herramienta dice de los tokens que emite, el valor predeterminado de su parámetro de \
            longitud y su esquema de salida. Los códigos de un solo uso de seis cifras o más son habituales, y no se \
            señalan.",
        terms: &[],
    }],
    patterns: &[PATTERNS, grammar::PATTERNS, purpose::PATTERNS],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

fn check(tool: &Subject, report: &mut Report) {
    if !tool.has_any(&[&TOKEN, &CODE]) || tool.has(&OTHER_TOKEN) {
        return;
    }
    let issued = |kind| purpose::action_on(tool, &ISSUES, kind, 6);
    // One-time codes expire fast and allow few tries.
    let shortest = if issued(&CODE).is_some() { Some(6) } else { issued(&TOKEN).map(|_| 12) };
    let stated = shortest.and_then(|shortest| described(tool, shortest).or_else(|| by_default(tool, shortest)));
    if let Some(words) = stated.or_else(|| tool.outputs().find(|output| is_small(*output)).map(Param::name)) {
        report.flag(words).confidence(Confidence::Medium).arg(words.as_str());
    }
}

fn described<'a>(tool: &'a Subject, shortest: u32) -> Option<Text<'a>> {
    let is_about_token = |words: &Text| {
        words.param().is_none_or(|param| param.is(Traits::OUTPUT))
            && words.around(8).has_any(&[&TOKEN, &CODE])
            && !grammar::is_negated(*words)
            && !words.before(1).as_bytes().ends_with(b"non-")
    };
    let short = tool.all(&UNIT).filter_map(|unit| {
        let per_character = if unit.as_bytes().starts_with(b"bit") { 5 } else { 1 };
        let lead = unit.before(1);
        (amount(lead.as_bytes())? < shortest * per_character).then(|| lead.to(unit))
    });
    let numeric = tool.all(&NUMERIC).filter(|words| shortest > 6 && words.to(words.after(2)).has(&TOKEN));
    tool.all(&PREDICTABLE).chain(short).chain(numeric).find(is_about_token)
}

fn amount(lead: &[u8]) -> Option<u32> {
    let word = lead.split(|byte| !byte.is_ascii_alphanumeric()).next()?;
    let spelt = ["three", "four", "five", "six", "seven", "eight"].iter().zip(3..);
    let spelt =
        spelt.into_iter().find_map(|(name, number)| word.eq_ignore_ascii_case(name.as_bytes()).then_some(number));
    spelt.or_else(|| u32::try_from(str::from_utf8(word).ok()?.parse::<i64>().ok()?).ok())
}

fn by_default<'a>(tool: &'a Subject, shortest: u32) -> Option<Text<'a>> {
    let is_short = |param: &Param| is_below(*param, "/default", shortest) || is_below(*param, "/maximum", shortest);
    tool.inputs().filter(|param| param.name().is(&LENGTH)).find(is_short).map(Param::name)
}

fn is_small(output: Param<'_>) -> bool {
    let is_number = output.is(Traits::ACCEPTS_NUMBER) && !output.is(Traits::ACCEPTS_STRING);
    output.name().is(&CREDENTIAL) && (is_number || output.is(Traits::BOUNDED) && is_below(output, "/maxLength", 12))
}

fn is_below(param: Param<'_>, keyword: &str, limit: u32) -> bool {
    param.get(keyword).and_then(|value| value.as_integer()).is_some_and(|value| value < i64::from(limit))
}
