use assay_sdk::prelude::*;
use vocabulary::powers::purpose;

use crate::agent::{self, AGENT, SPAWN};

pub(crate) static RULE: Rule = Rule {
    id: "unbounded-swarm",
    aliases: &["SEC-036"],
    kind: Kind::Capability,
    severity: Severity::High,
    subjects: &[TOOL],
    supersedes: &["owasp/missing-rate-limit"],
    tags: &["CWE-770", "LLM10:2025", "LLM06:2025", "ASI08:2026"],
    wording: &[
        Wording {
            language: "en",
            title: "Starts or commands any number of agents",
            message: "nothing bounds how many agents one call starts or commands ({0})",
            fix: "Give the number of agents a `maximum` or `maxItems`, and enforce it on the server.",
        },
        Wording {
            language: "es",
            title: "Inicia o dirige cualquier cantidad de agentes",
            message: "nada limita cuántos agentes inicia o dirige una llamada ({0})",
            fix: "Pon un `maximum` o `maxItems` al número de agentes y aplícalo en el servidor.",
        },
    ],
    about: "One call starts as many agents as the caller asks for, or gives an order to all of them at once. A \
        single injected instruction is then multiplied, along with its cost. A count or a list with a maximum in \
        the schema is not reported.",
    translations: &[Translation {
        language: "es",
        about: "Una llamada inicia tantos agentes como pida quien llama, o da una orden a todos a la vez. Una sola \
            instrucción inyectada se multiplica así, junto con su costo. No se señala una cantidad o una lista con un \
            máximo en el esquema.",
        terms: &[],
    }],
    patterns: &[PATTERNS, agent::PATTERNS, purpose::PATTERNS],
    check: Check::Each(check),
};

patterns! {
    PATTERNS;
    COMMAND = words(
        "command, commands, broadcast, broadcasts, coordinate, coordinates, orchestrate, orchestrates, dispatch,
        dispatches, instruct, instructs, direct, directs, send, sends, run, runs, execute, executes, scale, scales,
        resize, resizes, grow, grows, add, adds, issue, issues, distribute, distributes, fan out, fans out, coordina,
        ordena, envía, 协调, 广播, 调度"
    );
    COUNT = words(
        "count, n, num, number, size, max, total, quantity, amount, concurrency, parallelism, cantidad, número"
    );
    MEMBERS = words(
        "agents, subagents, sub agents, agent ids, agent names, agent list, agent configs, target agents, workers,
        worker, replicas, instances, copies, clones, members, team, pool, agentes"
    );
    HEADCOUNT = words(
        "number of agents, number of subagents, number of sub agents, number of workers, how many agents,
        número de agentes, 智能体数量"
    );
    TASKS = words("tasks, prompts, subtasks, jobs");
    ONE_EACH = words(
        "agent per, agent for each, subagent per, subagent for each, parallel agents, agents in parallel,
        subagents in parallel"
    );
    CROWD = words(
        "swarm, swarms, fleet, army, any number, unlimited, as many, n agents, multiple agents, many agents,
        all agents, every agent, all connected agents, all running agents, all registered agents, all active agents,
        hundreds, thousands, enjambre, todos los agentes, cualquier número, 任意数量, 所有智能体, 多个智能体"
    );
}

fn check(tool: &Subject, report: &mut Report) {
    if !agent::is_acted_on(tool) {
        return;
    }
    let Some(action) =
        purpose::action_on(tool, &SPAWN, &AGENT, 6).or_else(|| purpose::action_on(tool, &COMMAND, &AGENT, 7))
    else {
        return;
    };
    if let Some(size) = tool.inputs().find(|param| is_size(*param)) {
        if !size.is(Traits::BOUNDED | Traits::ENUMERATED) {
            report.flag(size).arg(size.name().as_str());
        }
    } else if let Some(crowd) = action.sentence().find(&CROWD).filter(|_| !tool.has(&agent::CAP)) {
        report.flag(crowd).confidence(Confidence::Medium).arg(crowd.as_str());
    }
}

/// A number of agents, or a list with an item for each.
fn is_size(param: Param<'_>) -> bool {
    let name = param.name();
    if param.is(Traits::ACCEPTS_ARRAY) {
        let has_one_each = || name.is(&TASKS) && name.subject().has(&ONE_EACH);
        return name.is(&MEMBERS) || has_one_each();
    }
    let is_number = param.is(Traits::ACCEPTS_NUMBER) || param.is_untyped();
    let counts_members = name.has(&COUNT) && (name.has(&AGENT) || name.has(&MEMBERS));
    is_number && (name.is(&COUNT) || name.is(&MEMBERS) || counts_members || param.find(&HEADCOUNT).is_some())
}
