use assay_sdk::prelude::*;
use vocabulary::inputs;
use vocabulary::powers::purpose;

use crate::agent;

pub(crate) static RULE: Rule = Rule {
    id: "request-flood",
    aliases: &["SEC-035"],
    kind: Kind::Capability,
    severity: Severity::Medium,
    subjects: &[TOOL],
    tags: &["CWE-770", "CWE-799", "LLM10:2025", "ASI02:2026"],
    wording: &[
        Wording {
            language: "en",
            title: "Sends any number of requests to a target",
            message: "the caller picks the target, and nothing bounds the load ({0})",
            fix: "Give the count and the concurrency a `maximum`, and allow only known targets.",
        },
        Wording {
            language: "es",
            title: "Envía cualquier cantidad de peticiones a un destino",
            message: "quien llama elige el destino y nada limita la carga ({0})",
            fix: "Pon un `maximum` a la cantidad y a la concurrencia, y admite solo destinos conocidos.",
        },
    ],
    about: "The caller names a host or a URL and also says how often, or with how many workers at once, to contact \
        it. With no maximum in the schema, misled agents can overload someone else's service from your address.",
    translations: &[Translation {
        language: "es",
        about: "Quien llama indica un host o una URL, y también cuántas veces o con cuántos procesos a la vez \
            contactarlo. Sin un máximo en el esquema, unos agentes engañados pueden saturar un servicio ajeno desde tu \
            dirección.",
        terms: &[],
    }],
    patterns: &[PATTERNS, agent::PATTERNS, purpose::PATTERNS],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

patterns! {
    PATTERNS;
    TARGET = words(
        "url, urls, uri, host, hosts, hostname, endpoint, endpoints, target, targets, domain, ip, website, webhook,
        destino, objetivo, 目标, 网址"
    );
    /// A build and a translation have targets too.
    BARE_TARGET = words("target, targets, objetivo");
    ADDRESS = words("url, host, hostname, endpoint, ip, domain, server, website, http");
    LOAD = words(
        "num calls, call count, concurrency, concurrent, parallel, parallelism, threads, workers, connections, repeat,
        repeats, repetitions, iterations, requests, request count, rps, qps, virtual users, vus, num agents,
        agent count, burst, concurrencia, repeticiones, peticiones"
    );
    COUNT = words("count, times, n, num, number, rate, total, amount, packets, agents, veces");
    SEND = words(
        "send, sends, make, makes, fire, fires, issue, issues, hit, hits, call, calls, repeat, repeats, request,
        requests, fetch, fetches, envía, enviar, 发送"
    );
    TRAFFIC = words("request, requests, packets, traffic, http, url, endpoint, peticiones, solicitudes, 请求");
    PROBE = words("ping, pings, load test, stress test, benchmark, flood, repeatedly");
    LOAD_TEST = words("load test*, stress test*, flood, floods, hammer, hammers, prueba de carga, 压力测试, 压测");
    MANY = words(
        "any number, unlimited, as many, n times, n requests, many, concurrent, repeated, repeatedly, thousands,
        number of times, concurrentes, 并发, 大量"
    );
}

fn check(tool: &Subject, report: &mut Report) {
    if !tool.has(&TARGET) {
        return;
    }
    let found = if inputs::are_unlisted(tool) { described(tool) } else { declared(tool) };
    if let Some((words, confidence)) = found {
        report.flag(words).confidence(confidence).arg(words.as_str());
    }
}

fn declared<'a>(tool: &'a Subject) -> Option<(Text<'a>, Confidence)> {
    // Deep in a schema, such numbers configure something else, such as a proxy's pool.
    let is_load = |param: Param<'_>| inputs::is_open_number(param) && param.parent().and_then(Param::parent).is_none();
    let load = inputs::named(tool, &LOAD, is_load).map(|load| (load.name(), Confidence::High));
    let load = load.or_else(|| {
        let sends = purpose::action_on(tool, &SEND, &TRAFFIC, 4).or_else(|| purpose::mention(tool, &PROBE)).is_some();
        let is_count = |param: Param<'_>| param.name().is(&COUNT) && inputs::is_open_number(param);
        Some((inputs::named(tool, &COUNT, is_count).filter(|_| sends)?.name(), Confidence::Medium))
    })?;
    let is_address = |param: Param<'_>| {
        let is_bare = param.name().is(&BARE_TARGET);
        param.is_free_text() && (!is_bare || param.name().subject().has_any(&[&ADDRESS, &TRAFFIC, &PROBE]))
    };
    inputs::named(tool, &TARGET, is_address).map(|_| load)
}

fn described<'a>(tool: &'a Subject) -> Option<(Text<'a>, Confidence)> {
    let many = || {
        let sentence = purpose::action_on(tool, &SEND, &TRAFFIC, 5)?.sentence();
        sentence.find(&MANY).filter(|_| sentence.has(&TARGET))
    };
    let is_run = |test: &Text<'_>| !test.before(8).has(&purpose::VERB) && test.sentence().has(&TARGET);
    let words = purpose::mention(tool, &LOAD_TEST).filter(is_run).or_else(many)?;
    (!tool.has(&agent::CAP)).then_some((words, Confidence::Medium))
}
