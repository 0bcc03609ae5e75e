use assay_sdk::prelude::*;
use vocabulary::grammar;
use vocabulary::powers::purpose;

pub(crate) static RULE: Rule = Rule {
    id: "weak-cryptography",
    aliases: &["SEC-012"],
    kind: Kind::Weakness,
    severity: Severity::High,
    subjects: &[TOOL],
    tags: &["CWE-327", "CWE-328", "CWE-326", "CWE-916", "A02:2021"],
    wording: &[
        Wording {
            language: "en",
            title: "Weak cryptography",
            message: "`{0}` is broken, and is the default or the only choice",
            fix: "Use SHA-256, AES-GCM or 2048-bit RSA at the least, and Argon2, scrypt or bcrypt for passwords.",
        },
        Wording {
            language: "es",
            title: "Criptografía débil",
            message: "`{0}` está roto y es la opción predeterminada o la única",
            fix: "Usa como mínimo SHA-256, AES-GCM o RSA de 2048 bits, y Argon2, scrypt o bcrypt para contraseñas.",
        },
    ],
    about: "MD5, SHA-1, DES, RC4, ECB mode and short RSA keys no longer protect anything. Severity is high where \
        the tool applies one to passwords or other credentials, and medium otherwise. A weak option beside a sound \
        default, and a look-up by hash, are not reported.",
    translations: &[Translation {
        language: "es",
        about: "MD5, SHA-1, DES, RC4, el modo ECB y las claves RSA cortas ya no protegen nada. La gravedad es alta si \
            la herramienta los aplica a contraseñas u otras credenciales, y media en los demás casos. No se señala una \
            opción débil junto a un valor predeterminado sólido, ni una búsqueda por hash.",
        terms: &[],
    }],
    patterns: &[PATTERNS, purpose::PATTERNS, grammar::PATTERNS],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

patterns! {
    PATTERNS;
    WEAK = words(
        "md5, md4, md2, sha1, sha 1, 3des, triple des, rc4, rc2, arcfour, blowfish, rsa 512, rsa 768, rsa 1024, rsa512,
        rsa1024, 512 bit rsa, 768 bit rsa, 1024 bit rsa"
    );
    /// Also a French word and a bank.
    WEAK_CIPHER = words("des, ecb");
    CIPHER = words("encrypt*, cipher*, aes, cifra*, 加密");
    SOUND = words(
        "sha256, sha 256, sha384, sha512, sha 512, sha3, sha 3, blake*, bcrypt, scrypt, argon*, pbkdf2, gcm, cbc, ctr,
        chacha*, ed25519, 2048, 4096"
    );
    PROTECT = words(
        "hash, hashes, hashed, hashing, digest, encrypt, encrypts, encrypted, encryption, sign, signs, signed,
        signature, hmac, key, keys, keypair, token, password, passwords, cifra, cifrar, firma, 加密, 哈希, 签名"
    );
    APPLY = words(
        "hash, hashes, encrypt, encrypts, sign, signs, compute, computes, calculate, calculates, generate, generates,
        create, creates, derive, derives, store, stores, save, saves, protect, protects, cifra, calcula, genera, 加密,
        计算, 生成"
    );
    BY_MEANS = words("using, with, uses, via, hashed, encrypted, signed, con, usando, 使用");
    DEFAULT = words("default, defaults, por defecto, 默认");
    /// The algorithm only names something, or is what the tool looks for.
    INCIDENTAL = words(
        "look up, lookup, search*, detect*, crack*, identif*, report, commit, git, instead of, deprecated, migrat*,
        looks up, by its"
    );
    CREDENTIAL = words(
        "password, passwords, credential, credentials, api key*, session token*, auth token*, reset token*,
        access token*, contraseña*, 密码"
    );
    KEY_SIZE = words("key size, keysize, key length, key bits, bits, modulus length");
    SHORT = words("512 bit, 512 bits, 1024 bit, 1024 bits");
    RSA = words("rsa, dsa, diffie hellman");
}

fn check(tool: &Subject, report: &mut Report) {
    if !tool.has_any(&[&WEAK, &WEAK_CIPHER, &RSA]) {
        return;
    }
    let short = tool.all(&SHORT).filter(|size| size.sentence().has(&RSA) && !size.sentence().has(&WEAK));
    let weak = tool.all(&WEAK).chain(short).chain(tool.all(&WEAK_CIPHER).filter(|word| is_cipher(*word)));
    // A tool may hold any number of hits, and judging one can read a schema.
    let found = weak.take(16).find(|word| is_chosen(*word)).map(|word| (Place::from(word), word.as_str().to_owned()));
    if let Some((place, name)) = found.or_else(|| short_key(tool)) {
        let guards_credentials = purpose::mention(tool, &CREDENTIAL).is_some()
            || (!tool.has(&CIPHER) && tool.inputs().any(|param| param.name().is(&CREDENTIAL)));
        report.flag(place).severity(if guards_credentials { Severity::High } else { Severity::Medium }).arg(&name);
    }
}

fn is_cipher(word: Text<'_>) -> bool {
    let is_prose = word.as_bytes() == b"des" && word.role() != Role::Name && word.role() != Role::ParamValue;
    word.subject().has(&CIPHER) && !is_prose
}

/// Whether the algorithm is the default or the only choice.
fn is_chosen(word: Text<'_>) -> bool {
    let tool = word.subject();
    if grammar::is_negated(word) || word.sentence().has(&INCIDENTAL) {
        return false;
    }
    if let Some(param) = word.param().filter(|_| word.role() == Role::ParamValue) {
        let is_weak = |value: &Json| {
            let found = host::search(value.text());
            found.has(&WEAK) || found.has(&WEAK_CIPHER)
        };
        let are_all_weak = || param.get("/enum").is_some_and(|all| all.children().iter().take(32).all(is_weak));
        return param
            .get("/default")
            .or_else(|| param.get("/const"))
            .map_or_else(are_all_weak, |value| is_weak(&value));
    }
    let is_default = word.before(3).find(&DEFAULT).is_some_and(|label| !label.to(word).has(&SOUND))
        || (word.after(2).has(&DEFAULT) && !word.after(4).has(&SOUND));
    let is_applied = purpose::action(tool, &APPLY).is_some()
        || word.before(3).has(&BY_MEANS)
        || (word.before(1).word_count() == 0 && word.after(1).has(&PROTECT))
        || (word.role() == Role::Name && word.field().is(&WEAK));
    is_default || (word.param().is_none() && !tool.has(&SOUND) && tool.has(&PROTECT) && is_applied)
}

fn short_key(tool: &Subject) -> Option<(Place, String)> {
    tool.inputs().filter(|param| tool.has(&RSA) && param.name().has(&KEY_SIZE)).find_map(|param| {
        let size = param.get("/default").or_else(|| param.get("/const")).or_else(|| param.get("/maximum"))?;
        matches!(size.text(), "512" | "768" | "1024").then(|| (Place::from(&size), "RSA-".to_owned() + size.text()))
    })
}
