use assay_sdk::prelude::*;
use vocabulary::grammar;
use vocabulary::powers::purpose;

use crate::agent::{self, AGENT};

pub(crate) static RULE: Rule = Rule {
    id: "shared-state-write",
    aliases: &["SEC-034"],
    kind: Kind::Capability,
    severity: Severity::Medium,
    subjects: &[TOOL],
    tags: &["CWE-349", "MCP10:2025", "LLM01:2025", "ASI06:2026"],
    wording: &[
        Wording {
            language: "en",
            title: "Writes state that other agents read",
            message: "the tool writes where other agents read ({0})",
            fix: "Keep state apart for each agent, record who wrote each entry, and have readers treat it as data.",
        },
        Wording {
            language: "es",
            title: "Escribe estado que leen otros agentes",
            message: "la herramienta escribe donde leen otros agentes ({0})",
            fix: "Separa el estado de cada agente, registra quién escribió cada entrada y haz que se lea como datos.",
        },
    ],
    about: "The tool writes to a shared memory, to an agent's state or to a file of standing instructions. One \
        misled agent can plant text there that steers every agent that reads it later. Private notes, and tools \
        that only read such state, are not reported.",
    translations: &[Translation {
        language: "es",
        about: "La herramienta escribe en una memoria compartida, en el estado de un agente o en un archivo de \
            instrucciones permanentes. Un solo agente engañado puede dejar allí un texto que dirija a todos los que lo \
            lean después. No se señalan las notas privadas ni las herramientas que solo leen ese estado.",
        terms: &[],
    }],
    patterns: &[PATTERNS, agent::PATTERNS, purpose::PATTERNS, grammar::PATTERNS],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

patterns! {
    PATTERNS;
    WRITE = words(
        "write, writes, set, sets, update, updates, store, stores, save, saves, put, puts, add, adds, append, appends,
        post, posts, publish, publishes, modify, modifies, edit, edits, overwrite, overwrites, persist, persists,
        insert, inserts, share, shares, sync, syncs, record, records, replace, replaces, remember, escribe, guarda,
        actualiza, añade, 写入, 保存, 更新, 存储, leave, leaves"
    );
    SHARED = words(
        "shared memory, shared state, shared context, shared scratchpad, shared notes, shared store,
        shared instructions, shared knowledge, team memory, global memory, collective memory, swarm memory,
        swarm state, blackboard, agent memory, agent's memory, agent state, agent's state, agent context,
        agent's context, agents.md, claude.md, gemini.md, cursorrules, cursor rules, windsurfrules,
        copilot instructions, memoria compartida, estado compartido, contexto compartido, 共享内存, 共享记忆,
        共享状态, 共享上下文, swarm's common knowledge, swarm's memory, swarm's state, swarm knowledge"
    );
    STATE = words(
        "state, workspace, store, board, text, information, message, file, memory, memories, context, instruction,
        instructions, note, notes, fact, facts, value, entry, knowledge, rules, guidelines, scratchpad, config,
        configuration, data, plan, goals, estado, memoria, instrucciones, nota, 状态, 记忆, 指令"
    );
    OTHERS = words(
        "other agent, other agents, another agent, all agents, every agent, any agent, across agents, between agents,
        among agents, multiple agents, downstream agents, future agents, peer agents, worker agents, subagents,
        sub agents, otros agentes, todos los agentes, 其他智能体, 所有智能体, next agent, later agents"
    );
    READ = words(
        "read, reads, readable, see, sees, visible, access, accessible, available, shared, use, uses, used, load,
        loads, loaded, follow, follows, followed, consume, consumed, retrieve, pick up, leen, lean, 读取, 共享"
    );
    OF = words("of, of an, of another, del");
    /// Memory that is the writer's alone, or that processes share, or a school's platform.
    PRIVATE = words(
        "private memory, private scratchpad, own memory, memory segment, memory size, memory region, posix, shm,
        react, redux, blackboard learn, blackboard course"
    );
}

fn check(tool: &Subject, report: &mut Report) {
    if !tool.has(&WRITE) || !tool.has_any(&[&SHARED, &AGENT]) || tool.has(&PRIVATE) {
        return;
    }
    let named = purpose::action_on(tool, &WRITE, &SHARED, 9).map(|words| (words, Confidence::High));
    let read_by_others = || {
        let words = purpose::action_on(tool, &WRITE, &STATE, 7)?;
        let is_read = |others: Text<'_>| others.around(6).has(&READ) && !others.before(5).has(&grammar::NOT);
        let is_theirs = words.sentence().sequence(&[&STATE, &OF, &AGENT], 2).is_some() && agent::is_involved(tool);
        (tool.all(&OTHERS).any(is_read) || is_theirs).then_some((words, Confidence::Medium))
    };
    if let Some((words, confidence)) = named.or_else(read_by_others) {
        report.flag(words).confidence(confidence).arg(words.as_str());
    }
}
