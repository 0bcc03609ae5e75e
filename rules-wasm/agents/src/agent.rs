//! Telling a tool that deals with AI agents from one that deals with other things called agents.

use assay_sdk::prelude::*;
use vocabulary::powers::purpose;

patterns! {
    pub(crate) PATTERNS;
    pub(crate) AGENT = words(
        "agent, agents, subagent, subagents, multiagent, swarm, swarms, ai assistant, ai assistants, another assistant,
        second assistant, another model, another llm, another ai, ai worker, ai workers, llm worker, llm workers,
        agente, agentes, subagente, subagentes, enjambre, 智能体, 子代理, assistant id, running assistant"
    );
    OTHER_SENSE = words(
        "user agent, user agents, ssh agent, gpg agent, build agent, build agents, ci agent, monitoring agent,
        apm agent, backup agent, endpoint agent, guest agent, logging agent, snmp agent, estate agent, estate agents,
        travel agent, travel agents, insurance agent, support agent, support agents, human agent, human agents,
        live agent, helpdesk agent, sales agent, free agent, free agents, registered agent, call center,
        docker swarm, swarm service, swarm cluster, swarm plot, particle swarm, agente de usuario,
        agente inmobiliario, agente de viajes"
    );
    /// Verbs that look, or take away.
    PASSIVE = words(
        "get, gets, list, lists, read, reads, search, searches, find, finds, show, shows, view, describe, describes,
        retrieve, retrieves, fetch, fetches, check, checks, inspect, inspects, count, look up, looks up, returns,
        explain, explains, estimate, estimates, delete, deletes, remove, removes, cancel, cancels, stop, stops,
        revoke, revokes, unregister, terminate, terminates, obtiene, lista, busca, muestra, elimina, 获取, 查询,
        列出, 查看, 删除"
    );
    /// A limit that is stated in words.
    pub(crate) CAP = words("at most, up to, capped, limited to, maximum of, como máximo, 最多");
    pub(crate) SPAWN = words(
        "spawn, spawns, spawning, launch, launches, create, creates, start, starts, fork, forks, spin up, spins up,
        deploy, deploys, clone, clones, replicate, replicates, init, initialize, initializes, instantiate,
        instantiates, crea, crear, lanza, lanzar, inicia, 创建, 启动, 生成"
    );
}

/// Whether the tool's summary, or the name of an input, is about an AI agent.
#[inline(never)]
pub(crate) fn is_involved(tool: &Subject) -> bool {
    let is_meant = |hit: Text<'_>| !hit.around(1).has(&OTHER_SENSE);
    tool.has(&AGENT)
        && purpose::mention(tool, &OTHER_SENSE).is_none()
        && (purpose::mention(tool, &AGENT).is_some()
            || tool.inputs().any(|param| param.name().find(&AGENT).is_some_and(is_meant)))
}

/// Whether it gives something to an agent, or sets one to work, rather than looking one up or removing it.
pub(crate) fn is_acted_on(tool: &Subject) -> bool {
    is_involved(tool) && purpose::search(tool, &opens_passively).is_none()
}

fn opens_passively(text: Text<'_>) -> Option<Text<'_>> {
    text.find(&PASSIVE).filter(|verb| verb.position() == text.position())
}
