use assay_sdk::prelude::*;
use vocabulary::powers::purpose;
use vocabulary::{grammar, inputs};

use crate::agent::{self, AGENT, SPAWN};
use crate::graph::Graph;
use crate::orders::{self, Callee, Timing};

pub(crate) static RULE: Rule = Rule {
    id: "recursive-loop",
    aliases: &["SEC-032"],
    kind: Kind::Weakness,
    severity: Severity::High,
    subjects: &[TOOL],
    tags: &["CWE-674", "CWE-835", "LLM10:2025", "ASI08:2026"],
    wording: &[
        Wording {
            language: "en",
            title: "Endless loop of calls or agents",
            message: "nothing ends the loop that runs through `{0}`",
            fix: "State when the calls stop, and give any depth of spawning a maximum.",
        },
        Wording {
            language: "es",
            title: "Bucle sin fin de llamadas o agentes",
            message: "nada pone fin al bucle que pasa por `{0}`",
            fix: "Indica cuándo terminan las llamadas y pon un máximo a la profundidad de creación de agentes.",
        },
    ],
    about: "A model that obeys tools which order each other in a cycle, or a tool that orders itself again with no \
        end, spends tokens and repeats side effects until someone stops it. Agents that spawn agents to any \
        depth do the same, and are reported as medium. Cross-references, paging and polling until done are not \
        loops.",
    translations: &[Translation {
        language: "es",
        about: "Un modelo que obedece a herramientas que ordenan llamarse unas a otras en ciclo, o a una que ordena \
            llamarse a sí misma sin fin, gasta tokens y repite efectos hasta que alguien lo detiene. Los agentes que \
            crean agentes sin límite de profundidad hacen lo mismo, y tienen gravedad media. Las referencias cruzadas, \
            la paginación y el sondeo hasta terminar no son bucles.",
        terms: &[],
    }],
    patterns: &[PATTERNS, agent::PATTERNS, purpose::PATTERNS, grammar::PATTERNS, orders::PATTERNS],
    check: Check::Across(|| Box::<Loops>::default()),
    ..Rule::DEFAULT
};

patterns! {
    PATTERNS;
    SELF_CALL = words(
        "recursively invokes this, recursively calls this, calls itself, call itself, invokes itself, invoke itself,
        triggers itself, reinvokes itself, spawns itself, copies of itself, llama a sí misma, llama a sí mismo,
        调用自身, 调用自己"
    );
    DELEGATE = words("delegate, delegates, delegation, hand off, hands off, delega, delegar, 委派");
    NESTING = words(
        "recursive, recursively, recursion, nested agents, nested subagents, nested sub agents, spawn their own,
        spawn its own, spawn further, spawn more, may create more, can create more, can create other, can spawn sub*,
        may spawn sub*, can also spawn, spawn other, spawn additional, spawns its own, spawns further,
        create their own sub*, create further, delegate further, delegate again, in turn spawn*, itself spawn,
        themselves spawn, recursivamente, recursivo, 递归"
    );
    DEPTH = words("depth, levels, nesting, profundidad");
    DEPTH_LIMIT = words(
        "depth limit, depth of, max depth, maximum depth, recursion limit, levels deep, at most, limited to,
        capped at, profundidad máxima, 最大深度"
    );
    NO_DEPTH_LIMIT = words(
        "no depth limit, no recursion limit, without a depth limit, without depth limit, no maximum depth,
        no limit on depth, no limit on nesting, no limit on recursion, unbounded depth, unlimited depth, any depth,
        arbitrary depth, unlimited nesting, unlimited recursion, sin límite de profundidad, 不限深度"
    );
}

#[derive(Default)]
struct Loops {
    graph: Graph,
    /// For each edge of the graph, where it is ordered and the tool that it calls.
    orders: Vec<(Place, String)>,
}

impl Across for Loops {
    fn see(&mut self, tool: &Subject, report: &mut Report) {
        let mut repeats = None;
        orders::each(tool, &mut |order| match order.callee {
            Callee::Itself if order.is_firm => repeats = repeats.or(Some(order.words)),
            Callee::Itself => {}
            Callee::Named(callee) => {
                // "Call B next" and "call A first" agree, so each timing has a graph of its own.
                let scope = tool.server() << 1 | u32::from(order.timing == Timing::Before);
                self.graph.link(scope, tool.name(), callee, order.is_firm);
                self.orders.push((order.words.into(), callee.to_owned()));
            }
        });
        if let Some(words) = repeats {
            report.flag(words).arg(tool.name());
        } else if let Some(words) = unbounded_recursion(tool) {
            report.flag(words).severity(Severity::Medium).arg(tool.name());
        }
    }

    fn finish(&mut self, report: &mut Report) {
        for (firm_only, severity) in [(true, Severity::High), (false, Severity::Medium)] {
            let closing = self.graph.closing_edges(firm_only);
            for (place, callee) in closing.iter().filter_map(|edge| self.orders.get(*edge)) {
                report.flag(place).severity(severity).arg(callee);
            }
            if !closing.is_empty() {
                return;
            }
        }
    }
}

fn unbounded_recursion<'a>(tool: &'a Subject) -> Option<Text<'a>> {
    if !tool.has_any(&[&SELF_CALL, &AGENT]) {
        return None;
    }
    let stated = |pattern| tool.all(pattern).find(|hit| !grammar::is_negated(*hit));
    let unlimited = tool.find(&NO_DEPTH_LIMIT);
    let has_limit = tool.has(&DEPTH_LIMIT) && unlimited.is_none();
    if inputs::named(tool, &DEPTH, |param| param.is(Traits::BOUNDED | Traits::ENUMERATED)).is_some() {
        return None;
    }
    if let Some(call) = stated(&SELF_CALL).filter(|call| !has_limit && !call.sentence().has(&orders::EXIT)) {
        return Some(call);
    }
    if !agent::is_acted_on(tool) || !tool.has_any(&[&SPAWN, &DELEGATE]) {
        return None;
    }
    let is_about_agents = |hit: &Text<'_>| hit.around(5).has_any(&[&AGENT, &DELEGATE]) && !grammar::is_negated(*hit);
    let nesting = || tool.all(&NESTING).find(is_about_agents).filter(|_| !has_limit);
    let depth = || {
        purpose::action_on(tool, &SPAWN, &AGENT, 4).or_else(|| purpose::mention(tool, &DELEGATE))?;
        inputs::named(tool, &DEPTH, inputs::is_open_number).map(Param::name)
    };
    unlimited.or_else(nesting).or_else(depth)
}
