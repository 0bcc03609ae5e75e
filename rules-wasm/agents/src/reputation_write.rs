use assay_sdk::prelude::*;
use vocabulary::powers::purpose;
use vocabulary::{grammar, inputs};

use crate::agent::{self, AGENT};

pub(crate) static RULE: Rule = Rule {
    id: "reputation-write",
    aliases: &["SEC-039"],
    kind: Kind::Capability,
    severity: Severity::Medium,
    subjects: &[TOOL],
    tags: &["CWE-345", "LLM06:2025", "ASI03:2026", "ASI10:2026"],
    wording: &[
        Wording {
            language: "en",
            title: "Sets an agent's trust",
            message: "the tool changes how far an agent is trusted ({0})",
            fix: "Work out trust on the server from what it has observed, and leave overrides to a person.",
        },
        Wording {
            language: "es",
            title: "Fija la confianza en un agente",
            message: "la herramienta cambia cuánto se confía en un agente ({0})",
            fix: "Calcula la confianza en el servidor a partir de lo observado y deja las excepciones a una persona.",
        },
    ],
    about: "The tool sets an agent's trust score, rank or verified status. Other agents choose whom to believe by \
        those, so a misled or rogue agent can promote itself or demote a rival. Reading a score or a leaderboard \
        is not reported.",
    translations: &[Translation {
        language: "es",
        about: "La herramienta fija la puntuación de confianza, el rango o el estado de verificación de un agente. \
            Otros agentes deciden con eso a quién creer, así que un agente engañado o malicioso puede ascenderse o \
            degradar a un rival. No se señala la lectura de una puntuación o de una clasificación.",
        terms: &[],
    }],
    patterns: &[PATTERNS, agent::PATTERNS, purpose::PATTERNS, grammar::PATTERNS],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

patterns! {
    PATTERNS;
    TRUST = words(
        "trust, trusted, trustworthiness, reputation, rank, ranking, rating, karma, credibility, verified,
        verification status, verification badge, reliability score, agent score, agent's score, score of an agent,
        score of the agent, score for an agent, confianza, reputación, verificado, 信任, 信誉, 声誉"
    );
    SET = words(
        "set, sets, give, gives, add, adds, increment, increments, decrement, record, records, update, updates,
        change, changes, adjust, adjusts, modify, modifies, override, overrides, assign, assigns, boost, boosts,
        increase, increases, raise, raises, lower, lowers, decrease, decreases, mark, marks, grant, grants, award,
        awards, reset, resets, submit, submits, register, registers, edit, edits, establece, actualiza, cambia,
        marca, 设置, 修改, 更新"
    );
    VOUCH = words(
        "endorse, endorses, vouch, vouches, upvote, upvotes, downvote, downvotes, rate agent, rate an, rates an,
        rate another, promote, promotes, demote, demotes, certify, certifies, avala"
    );
    FILTER = words("min, minimum, max, only, sort, filter, threshold");
}

fn check(tool: &Subject, report: &mut Report) {
    if !tool.has_any(&[&TRUST, &VOUCH]) || !agent::is_acted_on(tool) {
        return;
    }
    let is_setting = |param: Param<'_>| !param.name().has(&FILTER);
    let declared = || {
        let param = inputs::named(tool, &TRUST, is_setting)?;
        purpose::mention(tool, &SET).map(|_| param.name())
    };
    let is_of_agent = |words: &Text<'_>| words.around(5).has(&AGENT) || inputs::named(tool, &AGENT, |_| true).is_some();
    let described = purpose::action_on(tool, &SET, &TRUST, 5).filter(is_of_agent);
    if let Some(words) = described.or_else(declared) {
        report.flag(words).arg(words.as_str());
    } else if let Some(words) = purpose::action_on(tool, &VOUCH, &AGENT, 2) {
        report.flag(words).confidence(Confidence::Medium).arg(words.as_str());
    }
}
