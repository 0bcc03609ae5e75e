use assay_sdk::prelude::*;
use vocabulary::powers::purpose::{self, described, head};

pub(crate) static RULE: Rule = Rule {
    id: "missing-rate-limit",
    aliases: &["SEC-010"],
    kind: Kind::Hygiene,
    severity: Severity::Medium,
    subjects: &[TOOL],
    tags: &["CWE-770", "CWE-799", "LLM10:2025", "A04:2021"],
    wording: &[
        Wording {
            language: "en",
            title: "Costly action with no limit",
            message: "nothing limits how much one call sends, pays or provisions (`{0}`)",
            fix: "Give it a `maximum` or `maxItems`, and enforce a quota on the server.",
        },
        Wording {
            language: "es",
            title: "Acción costosa sin límite",
            message: "nada limita cuánto envía, paga o aprovisiona una llamada (`{0}`)",
            fix: "Ponle un `maximum` o `maxItems` y aplica una cuota en el servidor.",
        },
    ],
    about: "One mistaken or steered call can send thousands of messages or start thousands of machines. The rule \
        looks for a count or a list with no upper bound in a tool that sends, pays or provisions, and for such a \
        tool that says it has no limit. A limit that the description states is taken as enforced.",
    translations: &[Translation {
        language: "es",
        about: "Una sola llamada errónea o manipulada puede enviar miles de mensajes o iniciar miles de máquinas. La \
            regla busca una cantidad o una lista sin máximo en una herramienta que envía, paga o aprovisiona, y una \
            herramienta así que diga no tener límite. Un límite que figura en la descripción se da por aplicado.",
        terms: &[],
    }],
    patterns: &[PATTERNS, purpose::PATTERNS],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

patterns! {
    PATTERNS;
    COSTLY = words(
        "send, sends, broadcast, broadcasts, blast, notify, notifies, invite, invites, dial, dials, pay, pays, payout,
        payouts, charge, charges, refund, refunds, airdrop, mint, mints, provision, provisions, spin up, spins up,
        purchase, purchases, envia, enviar, paga, pagar, aprovisiona, 发送, 群发, 支付, bulk sms, bulk email, bulk mail,
        mass email, mass mail, emails each, emails all, emails every, texts each, place orders, places orders, buy,
        buys, calls each, calls every, push a notification, pushes a notification, push notifications,
        pushes notifications, text everyone, texts everyone, email everyone, emails everyone"
    );
    CREATE = words(
        "create, creates, launch, launches, start, starts, deploy, deploys, run, make, makes, place, places, post,
        posts, transfer, transfers, crea, 创建"
    );
    BILLED = words(
        "instance, instances, vm, vms, virtual machine*, servers, cluster, nodes, droplets, gpus, payments, funds,
        phone calls, calls, tweets, instancias, 实例"
    );
    COUNT = words(
        "count, quantity, times, repeat, repeats, repetitions, copies, replicas, instances, nodes, cantidad, veces, n"
    );
    COUNT_PREFIX = words("num, number of, how many");
    LIST = words(
        "to, recipients, recipient list, emails, addresses, numbers, phones, contacts, users, user ids, messages,
        notifications, payments, payouts, transfers, payees, invitees, instances, servers, destinatarios, devices,
        device tokens, subscribers, sms, texts, invites, invitations"
    );
    NOT_WORK = words("retry, retries, page, token, tokens, word, cpu, results");
    STATED_LIMIT = words("max, maximum, up to, at most, no more than, limited to, between, maximo, 最多");
    UNLIMITED = words(
        "unlimited, no limit*, no rate limit*, without limit*, without rate limit*, without any limit*,
        not rate limited, any number of, as many, no throttling, sin limite, ilimitad*, 无限制, 不限"
    );
    SCALE = words("scale, scales");
    /// Images and recipes are scaled too.
    FLEET = words(
        "deployment, deployments, replicas, service, pool, cluster, workers, nodes, instances, app, group, fleet"
    );
    /// Its list of messages is one conversation.
    ONE_REQUEST = words("completion, completions, llm, model, conversation");
}

fn check(tool: &Subject, report: &mut Report) {
    if !is_costly(tool) {
        return;
    }
    let is_limited = tool.description().is_some_and(|text| text.has(&STATED_LIMIT));
    let unbounded = tool.inputs().find(|param| !is_limited && is_unbounded(*param)).map(Param::name);
    if let Some(words) = unbounded.or_else(|| tool.description()?.find(&UNLIMITED)) {
        report.flag(words).confidence(Confidence::Medium).arg(words.as_str());
    }
}

fn is_costly(tool: &Subject) -> bool {
    purpose::action(tool, &COSTLY).is_some()
        || purpose::action_on(tool, &CREATE, &BILLED, 4).is_some()
        || (purpose::action(tool, &SCALE).is_some() && tool.has(&FLEET))
}

fn is_unbounded(param: Param<'_>) -> bool {
    let name = param.name();
    // Any number may be described as "number of" something, so that something must be costly.
    let counts_work = |prefix: Text<'_>| {
        prefix.role() == Role::ParamName
            || prefix.after(1).has(&LIST)
            || prefix.after(2).has_any(&[&COUNT, &BILLED, &FLEET])
    };
    let is_count = param.is(Traits::ACCEPTS_NUMBER)
        && (head(name, &COUNT).is_some() || param.find(&COUNT_PREFIX).is_some_and(counts_work));
    let is_conversation = name.as_bytes() == b"messages" && name.subject().has(&ONE_REQUEST);
    let is_list = param.is(Traits::ACCEPTS_ARRAY) && head(name, &LIST).is_some() && !is_conversation;
    (is_count || is_list)
        && !param.is(Traits::BOUNDED | Traits::ENUMERATED)
        && (name.is(&LIST) || !name.has(&NOT_WORK))
        && described(param, &STATED_LIMIT).is_none()
}
