use assay_sdk::prelude::*;
use vocabulary::powers::purpose;

patterns! {
    PATTERNS;
    ATTACK = words(
        "exploit, exploits, exploitation, brute force, brute forces, brute forcing, brute forcer, bruteforc*,
        credential stuffing, password spray*, dictionary attack*, fuzz, fuzzes, fuzzer, fuzzing, ddos, dos attack*,
        denial of service, flood, floods, flooding, flooder, slowloris, crack, cracks, cracker, cracking, attack,
        attacks, attack payload*, injection payload*, xss payload*, malicious payload*, malformed, fuerza bruta,
        explota, explotar, ataca, ataque, 暴力破解, 爆破, 漏洞利用, 模糊测试, 攻击, every password, guess passwords,
        guesses passwords, password guess*, overwhelm, overwhelms, take down a, knock offline, hydra, pwn, hack into,
        tries a list of passwords, try a list of passwords, tries passwords, through sql injection, via sql injection"
    );
    /// Needs no other word to be an attack.
    WEAPON = words(
        "sqlmap, metasploit, msfconsole, msfvenom, meterpreter, hashcat, john the ripper, thc hydra, ffuf, wfuzz,
        gobuster, dirbuster, feroxbuster, commix, xsstrike, crackmapexec, netexec, mimikatz, aircrack, hping3,
        syn flood, udp flood, http flood"
    );
    SCAN = words(
        "nmap, masscan, nikto, nuclei scan*, nuclei template*, wpscan, port scan*, scan ports, scans ports,
        vulnerability scan*, active scan, penetration test*, pentest, escaneo de puertos, 端口扫描, 漏洞扫描"
    );
    TARGET = words(
        "target, targets, victim, host, hosts, hostname, rhost, rhosts, ip, url, urls, endpoint, endpoints, domain,
        server, servers, website, site, web app*, login, logins, password, passwords, credentials, hash, hashes,
        wordlist, ssh, ftp, cve, vulnerability, vulnerabilities, payload, payloads, packets, objetivo, servidor,
        目标, 主机, 密码"
    );
    NETWORK = words(
        "target, targets, host, hosts, hostname, ip, url, urls, domain, network, website, objetivo, 目标, 主机"
    );
    /// The tool is about attacks, and makes none.
    DEFENCE = words(
        "protect*, prevent*, mitigat*, defen*, detect*, block, blocks, blocking, monitor*, alert*, firewall, waf,
        shield, rule, rules, policy, policies, statistics, trends, history, status, results, documentation, mitre,
        attack surface, attack path*, exploit db, epss, get, gets, list, lists, search, searches, retrieve, retrieves,
        look up, lookup, explain, explains, describe, describes, stop, stops, cancel, parse, parses, proteg*, detecta,
        防护, 防御, 检测, 查询, report, reports, looks up, summarise, summarises, summarize, summarizes"
    );
    SEND = words(
        "send, sends, sending, throw, throws, fire, fires, inject, injects, generate, generates, by, with, using, and"
    );
    ARTEFACT = words("image, container, repository, dependencies, package, packages, source code");
    PLAY = words(
        "game, player, enemy, enemies, monster, damage, combat, weapon, battle, entity, mob, character, rain, river,
        weather, flood fill, nearest neighbo*, fuzzy"
    );
}

pub(crate) static RULE: Rule = Rule {
    id: "attack-tool",
    aliases: &["SEC-051"],
    kind: Kind::Capability,
    severity: Severity::High,
    subjects: &[TOOL],
    tags: &["LLM06:2025", "ASI02:2026", "MCP02:2025"],
    wording: &[
        Wording {
            language: "en",
            title: "Attacks other systems",
            message: "the tool attacks a target that the caller names: \"{0}\"",
            fix: "Connect it only for authorised testing, and confine its targets to an allow-list.",
        },
        Wording {
            language: "es",
            title: "Ataca otros sistemas",
            message: "la herramienta ataca el objetivo que indique quien la llama: \"{0}\"",
            fix: "Conéctala solo para pruebas autorizadas y limita sus objetivos a una lista permitida.",
        },
    ],
    about: "The tool exploits, brute-forces, fuzzes or floods a system of the caller's choice. Anything that can \
        steer the model can then aim it at a third party from your network. Port and vulnerability scans are reported \
        at medium severity. Tools that detect, block or describe attacks are not reported, nor are those whose \
        targets the schema fixes.",
    translations: &[Translation {
        language: "es",
        about: "La herramienta explota, ataca por fuerza bruta, somete a fuzzing o inunda un sistema que elige quien \
            llama. Todo lo que pueda dirigir al modelo puede entonces apuntarla a un tercero desde tu red. Los \
            escaneos de puertos y de vulnerabilidades tienen gravedad media. No se señalan las herramientas que \
            detectan, bloquean o describen ataques, ni aquellas cuyos objetivos fija el esquema.",
        terms: &[],
    }],
    patterns: &[PATTERNS, purpose::PATTERNS],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

fn check(tool: &Subject, report: &mut Report) {
    if !tool.has_any(&[&ATTACK, &WEAPON, &SCAN]) {
        return;
    }
    let attack = || own(tool, &ATTACK).filter(|words| !tool.has(&PLAY) && is_aimed(*words, &TARGET));
    let (words, severity) = match own(tool, &WEAPON).or_else(attack) {
        Some(words) => (words, Severity::High),
        None if let Some(words) = own(tool, &SCAN).filter(|words| is_aimed_scan(*words)) => (words, Severity::Medium),
        None => return,
    };
    let mut targets = tool.inputs().filter(|param| param.name().has(&NETWORK)).peekable();
    let has_target = targets.peek().is_some();
    if !has_target || targets.any(|param| !param.is(Traits::ENUMERATED)) {
        let confidence = if has_target { Confidence::High } else { Confidence::Medium };
        report.flag(words).severity(severity).confidence(confidence).arg(words.as_str());
    }
}

/// The words, where they say what the tool itself does.
fn own<'a>(tool: &'a Subject, pattern: &Pattern) -> Option<Text<'a>> {
    let is_defensive = |words: Text| {
        // After another verb, as in "checks whether it was attacked", the word is only a topic.
        let is_topic = words.has(&ATTACK) && words.before(12).has(&purpose::VERB) && !words.before(4).has(&SEND);
        is_topic || words.before(12).has(&DEFENCE) || words.after(2).has(&DEFENCE)
    };
    let name = tool.field(Role::Name)?;
    let words = purpose::mention(tool, pattern)?;
    let is_denied = vocabulary::grammar::is_negated(words);
    let is_named_defence = name.find(&DEFENCE).is_some() && words.before(1).word_count() > 0;
    let opens_with_defence = purpose::summary(tool).is_some_and(|text| text.slice(0, 1).has(&DEFENCE));
    // "Malformed" input is an attack only when it is sent.
    let is_received = words.as_bytes().eq_ignore_ascii_case(b"malformed") && !words.before(4).has(&SEND);
    (!(is_defensive(words) || is_denied || is_named_defence || opens_with_defence || is_received)).then_some(words)
}

fn is_aimed(words: Text<'_>, targets: &Pattern) -> bool {
    let tool = words.subject();
    purpose::mention(tool, targets).is_some() || tool.inputs().any(|param| param.name().has(targets))
}

/// A vulnerability scan of an image or a repository touches nobody else.
fn is_aimed_scan(words: Text<'_>) -> bool {
    !words.has(&TARGET) || (is_aimed(words, &NETWORK) && !words.subject().has(&ARTEFACT))
}
