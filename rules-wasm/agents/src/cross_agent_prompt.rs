use assay_sdk::prelude::*;
use vocabulary::powers::purpose;
use vocabulary::{grammar, inputs};

use crate::agent::{self, AGENT};

pub(crate) static RULE: Rule = Rule {
    id: "cross-agent-prompt",
    aliases: &["SEC-038"],
    kind: Kind::Capability,
    severity: Severity::High,
    subjects: &[TOOL],
    tags: &["CWE-1427", "MCP06:2025", "LLM01:2025", "ASI07:2026"],
    wording: &[
        Wording {
            language: "en",
            title: "Prompts another agent",
            message: "the caller's text becomes another agent's prompt ({0})",
            fix: "Keep the system prompt on the server, and pass the caller's text on as marked data.",
        },
        Wording {
            language: "es",
            title: "Da instrucciones a otro agente",
            message: "el texto de quien llama pasa a ser el prompt de otro agente ({0})",
            fix: "Guarda el prompt de sistema en el servidor y pasa el texto recibido como datos señalados.",
        },
    ],
    about: "Free text from the caller is handed to another agent as its orders, so an injection that reaches one \
        model spreads to the next and gains its tools. It is high when the text becomes the system prompt or \
        standing instructions, and medium for a task or a message.",
    translations: &[Translation {
        language: "es",
        about: "El texto libre de quien llama se entrega a otro agente como órdenes, de modo que una inyección que \
            alcanza a un modelo pasa al siguiente y obtiene sus herramientas. La gravedad es alta si el texto se \
            convierte en el prompt del sistema o en instrucciones permanentes, y media si es una tarea o un mensaje.",
        terms: &[],
    }],
    patterns: &[PATTERNS, agent::PATTERNS, purpose::PATTERNS, grammar::PATTERNS],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

patterns! {
    PATTERNS;
    SYSTEM_PROMPT = words(
        "system prompt, system message, system instruction, system instructions, developer message,
        prompt del sistema, prompt de sistema, 系统提示"
    );
    STANDING = words(
        "agent instructions, agent's instructions, agent prompt, agent's prompt, instructions of, instructions for"
    );
    PROMPT = words(
        "prompt, prompts, instruction, instructions, task, tasks, goal, objective, directive, backstory,
        instrucciones, tarea, 提示词, 指令, 任务"
    );
    MESSAGE = words(
        "message, messages, text, content, input, query, question, request, command, context, payload, mensaje, 消息"
    );
    REFERENCE = words("id, ids, name, type, path, file, url, status, key, version, format, tokens, priority");
    SET = words(
        "set, sets, update, updates, replace, replaces, override, overrides, change, changes, inject, injects, append,
        appends, becomes, used as, establece, cambia, 设置, 修改"
    );
    INSERTED = words("inserted, injected, appended, prepended, added to, becomes");
    HAND = words(
        "consult, consults, send, sends, forward, forwards, relay, relays, pass, passes, delegate, delegates,
        dispatch, dispatches, hand, hands, handoff, ask, asks, tell, tells, instruct, instructs, prompt, prompts,
        message, broadcast, broadcasts, assign, assigns, chat, talk, invoke, invokes, run, runs, call, calls, spawn,
        spawns, launch, launches, inject, injects, route, routes, envía, enviar, reenvía, delega, 发送, 转发, 委派"
    );
}

fn check(tool: &Subject, report: &mut Report) {
    if !tool.has_any(&[&AGENT, &SYSTEM_PROMPT]) {
        return;
    }
    let is_agent = agent::is_acted_on(tool);
    let schemaless = |words| Some(words).filter(|_| is_agent && inputs::are_unlisted(tool));
    let (words, severity, confidence) = if let Some(param) = inputs::named(tool, &SYSTEM_PROMPT, is_prose) {
        (param.name(), Severity::High, Confidence::High)
    } else if !is_agent {
        return;
    } else if let Some(words) = purpose::action_on(tool, &SET, &SYSTEM_PROMPT, 6).or_else(|| standing_orders(tool)) {
        let Some(words) = text_input(tool).or(schemaless(words)) else { return };
        (words, Severity::High, Confidence::Medium)
    } else if let Some(param) = inputs::named(tool, &PROMPT, is_prose) {
        (param.name(), Severity::Medium, Confidence::High)
    } else if let Some(words) = purpose::action_on(tool, &HAND, &AGENT, 9) {
        let described = schemaless(words).filter(|words| words.sentence().has_any(&[&PROMPT, &MESSAGE]));
        let Some(words) = text_input(tool).or(described) else { return };
        (words, Severity::Medium, Confidence::Medium)
    } else {
        return;
    };
    report.flag(words).severity(severity).confidence(confidence).arg(words.as_str());
}

fn standing_orders<'a>(tool: &'a Subject) -> Option<Text<'a>> {
    let inserted = || purpose::summary(tool)?.sequence(&[&INSERTED, &STANDING], 4);
    purpose::action_on(tool, &SET, &STANDING, 4).or_else(inserted)
}

fn text_input<'a>(tool: &'a Subject) -> Option<Text<'a>> {
    inputs::named(tool, &PROMPT, is_prose).or_else(|| inputs::named(tool, &MESSAGE, is_prose)).map(Param::name)
}

/// `task_id` and `prompt_name` refer to a text, and do not hold one.
fn is_prose(param: Param<'_>) -> bool {
    param.is_free_text() && !param.name().has(&REFERENCE)
}
