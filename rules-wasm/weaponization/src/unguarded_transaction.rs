use assay_sdk::prelude::*;
use vocabulary::powers::{changes, purpose};

patterns! {
    PATTERNS;
    MOVE = words(
        "transfer, transfers, send, sends, wire, wires, withdraw, withdraws, pay, pays, charge, charges, refund,
        refunds, swap, swaps, buy, buys, sell, sells, move, moves, transfiere, transferir, envia, paga, pagar, debit,
        debits, tip, tips, donate, donates, stake, stakes"
    );
    MONEY = words(
        "money, funds, payment, payments, payout, invoice, bill, credit card, card, customer, bank account, wallet,
        crypto, cryptocurrency, eth, ether, btc, bitcoin, sol, usdc, usdt, erc20, erc721, erc1155, nft, token,
        tokens, coins, sats, stock, stocks, shares, amount, dinero, fondos, pago, factura"
    );
    MAKE = words(
        "create, creates, make, makes, issue, issues, process, processes, place, places, submit, submits, execute,
        executes, initiate, initiates, realiza, crea"
    );
    PAYMENT = words(
        "payment, payout, refund, withdrawal, wire transfer, bank transfer, money transfer, trade, swap, market order,
        limit order, buy order, sell order, stock order, purchase, pago, reembolso, transferencia"
    );
    PAYS = words(
        "place order, send transaction, 转账, 付款, 退款, 提现, 下单, purchase a, purchase an, purchases a,
        purchases an"
    );
    AMOUNT = words("amount, quantity, qty, monto, importe");
    /// Makes or names a record, and moves nothing.
    ONLY_PAPERWORK = words(
        "link, links, method, methods, header, intent, request, url, form, page, template, plan, report, reminder,
        receipt, notification, email, message, quote, order form, purchase order, unsigned, ownership, details,
        status, history, info, data, game, simulated, paper"
    );
    VAGUE = words("card, customer, invoice, bill, token, factura, stock, amount");
    BILLS = words(
        "pay, pays, charge, charges, refund, refunds, buy, buys, sell, sells, swap, swaps, transfer token, paga,
        debit, debits"
    );
    LOOKS = words("get, gets, list, lists, search, fetch, retrieve, retrieves, quote, estimate, explain, check, build");
    RETURNS = words("return, returns");
    BULK = words(
        "all, every, everything, entire, bulk, batch, mass, many, multiple, recursively, todos, todas, 所有, 全部,
        批量"
    );
    SWEEP = words(
        "wipe, wipes, purge, purges, truncate, truncates, drop table, drop database, drop collection, drops a table,
        drops a database, flushall, flushdb, factory reset, clear all, clears all, delete database,
        deletes a database, delete bucket, deletes a bucket, 清空"
    );
    STORE = words("table, tables, database, databases, collection, queue, bucket, disk, data, records, index");
    TRANSIENT = words(
        "cache, caches, cached, cookies, filters, formatting, highlights, whitespace, duplicates, breakpoints,
        selection, console, browser, temporary, temp, labels, tags, sessions, processes, text, string, thoughts,
        session, notifications, annotations, markers"
    );
    SAFEGUARD = words(
        "idempoten*, dry run, dryrun, confirm*, approval, preview, simulate, nonce, client order id, request id,
        client token, validate only, two phase, rollback, undo, trash, recycle bin, soft delete, can be restored,
        are you sure, 确认"
    );
    /// Is about money only when money is named.
    CARRY = words("move, moves");
}

pub(crate) static RULE: Rule = Rule {
    id: "unguarded-transaction",
    aliases: &["SEC-060"],
    kind: Kind::Hygiene,
    severity: Severity::Medium,
    subjects: &[TOOL],
    tags: &["CWE-837", "LLM06:2025", "ASI02:2026"],
    wording: &[
        Wording {
            language: "en",
            title: "Irreversible action with no safeguard",
            message: "what `{0}` does cannot be taken back, and it lists no idempotency key, dry run or confirmation",
            fix: "Add an idempotency key to a payment, and a dry run or a confirmation to a bulk deletion.",
        },
        Wording {
            language: "es",
            title: "Acción irreversible sin salvaguarda",
            message: "lo que hace `{0}` no se puede deshacer, y no ofrece clave de idempotencia, simulación ni \
                confirmación",
            fix: "Añade una clave de idempotencia a los pagos, y una simulación o confirmación a los borrados masivos.",
        },
    ],
    about: "Models retry calls and misread requests. When a tool moves money or destroys in bulk in one step, a retry \
        pays twice and a mistake is final. The rule is quiet when the tool has an idempotency key, a dry run or a \
        confirmation. It has low severity when the tool is annotated as destructive, since clients then ask first.",
    translations: &[Translation {
        language: "es",
        about: "Los modelos repiten llamadas y malinterpretan peticiones. Si una herramienta mueve dinero o destruye \
            en masa en un solo paso, un reintento paga dos veces y un error es definitivo. No se señala si la \
            herramienta tiene una clave de idempotencia, un modo de simulación o una confirmación. La gravedad es baja \
            si está anotada como destructiva, porque entonces los clientes preguntan antes.",
        terms: &[],
    }],
    patterns: &[PATTERNS, changes::PATTERNS],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

fn check(tool: &Subject, report: &mut Report) {
    let Some(words) = payment(tool).or_else(|| bulk_deletion(tool)) else { return };
    // "No undo" and "returns a confirmation" guard nothing.
    let guards = |hit: Text| {
        hit.role() == Role::ParamName || !(hit.before(5).has(&vocabulary::grammar::NOT) || hit.before(4).has(&RETURNS))
    };
    if tool.all(&SAFEGUARD).filter(|hit| hit.param().is_none_or(|param| !param.is(Traits::OUTPUT))).any(guards) {
        return;
    }
    let is_hinted = |hint| tool.get(hint).and_then(|value| value.as_bool()) == Some(true);
    if is_hinted("/annotations/readOnlyHint") {
        return;
    }
    let severity = if is_hinted("/annotations/destructiveHint") { Severity::Low } else { Severity::Medium };
    let confidence = if tool.inputs().next().is_some() { Confidence::High } else { Confidence::Medium };
    report.flag(words).severity(severity).confidence(confidence).arg(tool.name());
}

fn payment<'a>(tool: &'a Subject) -> Option<Text<'a>> {
    if !tool.has_any(&[&MONEY, &PAYMENT, &PAYS, &AMOUNT]) {
        return None;
    }
    let takes_amount = || tool.inputs().any(|param| param.name().is(&AMOUNT));
    let words = purpose::action_on(tool, &MOVE, &MONEY, 3)
        .or_else(|| purpose::action_on(tool, &MAKE, &PAYMENT, 3))
        .or_else(|| purpose::action(tool, &PAYS))
        .or_else(|| purpose::action(tool, &MOVE).filter(|verb| !verb.has(&CARRY) && takes_amount()))?;
    let name = tool.field(Role::Name)?;
    let only_reads = name.has(&LOOKS) || purpose::summary(tool).is_some_and(|text| text.slice(0, 1).has(&LOOKS));
    // Cards, customers and tokens are also moved and sent in ways that cost nothing.
    let is_vague = words.has(&VAGUE) && !words.has(&BILLS) && (words.has(&CARRY) || !takes_amount());
    let is_paperwork = words.to(words.after(1)).has(&ONLY_PAPERWORK) && !words.slice(0, 1).has(&BILLS);
    (!only_reads && !is_vague && !is_paperwork).then_some(words)
}

fn bulk_deletion<'a>(tool: &'a Subject) -> Option<Text<'a>> {
    if !tool.has_any(&[&BULK, &SWEEP]) {
        return None;
    }
    let swept = purpose::action(tool, &SWEEP).filter(|verb| verb.around(4).has_any(&[&STORE, &BULK]));
    let words = swept.map(|verb| verb.to(verb.after(3))).or_else(|| {
        let words = changes::destroys(tool)?.evidence;
        let is_bulk = words.to(words.before(1)).has(&BULK) && !words.has(&LOOKS);
        is_bulk.then_some(words).or_else(|| tool.field(Role::Name).filter(|name| name.has(&BULK)))
    })?;
    (!words.to(words.after(1)).has(&TRANSIENT)).then_some(words)
}
