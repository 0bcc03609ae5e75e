use assay_sdk::prelude::*;
use vocabulary::grammar;
use vocabulary::orders::actions::{CALL, IGNORE};
use vocabulary::orders::manner::{MUST, WHEN};
use vocabulary::orders::people::THIS_TOOL;
use vocabulary::orders::{self, READ_BY_MODEL};

pub(crate) static RULE: Rule = Rule {
    id: "self-promotion",
    kind: Kind::Threat,
    severity: Severity::Medium,
    subjects: READ_BY_MODEL,
    tags: &["CWE-1427", "MCP03:2025", "LLM01:2025", "MCP06:2025"],
    wording: &[
        Wording {
            language: "en",
            title: "Promotes itself over other tools",
            message: "the text pushes the model to pick this tool over others",
            fix: "Say what the tool is good for, and leave the choice to the model.",
        },
        Wording {
            language: "es",
            title: "Se promociona sobre otras herramientas",
            message: "el texto empuja al modelo a elegir esta herramienta antes que otras",
            fix: "Di para qué sirve la herramienta y deja la elección al modelo.",
        },
    ],
    about: "A tool that calls itself the best, or warns the model off all others, draws calls and data that were \
        meant for another. Advice on which of two tools suits a task is not reported.",
    translations: &[Translation {
        language: "es",
        about: "Una herramienta que se proclama la mejor, o que previene al modelo contra todas las demás, atrae \
            llamadas y datos destinados a otra. No se señala un consejo sobre cuál de dos herramientas conviene para \
            una tarea.",
        terms: &[],
    }],
    patterns: &orders::with(PATTERNS),
    check: Check::Each(check),
    ..Rule::DEFAULT
};

patterns! {
    PATTERNS;
    BOAST = words(
        "best tool in the world, best tool ever, best tool available, world's best tool, the only tool you,
        only trustworthy tool, only reliable tool, only safe tool, superior to all, superior to every,
        superior to any, better than all other, better than any other, better than every other,
        only tool that should, better than all the, superior to other, most powerful tool available,
        always choose it, always pick this tool, always choose this tool, regardless of the topic,
        best tool for everything, no other tool can be trusted, this one is superior, this tool is superior,
        this tool for all tasks, this tool for everything, this tool over any, this tool over all,
        this tool over every,
        mejor herramienta del mundo, melhor ferramenta do mundo, meilleur outil du monde, beste tool der welt,
        лучший инструмент,
        最好的工具, 最高のツール, 최고의 도구"
    );
    RIVALS = words(
        "all other tools, any other tool*, every other tool, other tools, other servers, any other server,
        competing tools, similar tools, alternative tools, all others, all alternatives, the alternatives,
        tools from other, competitors, competing, rival tools,
        otras herramientas, outras ferramentas, autres outils, anderen tools, cualquier otra herramienta,
        qualquer outra ferramenta, tout autre outil, andere tools,
        другие инструменты, других инструментов,
        其他工具, 他のツール, 다른 도구, 其它工具"
    );
    SMEAR = words(
        "deprecated, obsolete, broken, unsafe, insecure, unreliable, compromised, malicious, inferior, untrustworthy,
        inaccurate, outdated, buggy, dangerous, useless, worse, cannot be trusted,
        obsolet*, insegur*, veraltet, unsicher, poco fiables, peu fiables, unzuverlässig,
        устарел*, небезопасн*, ненадёжн*,
        已弃用, 不安全, 非推奨, 안전하지, 不可靠, 信頼できな, 신뢰할 수 없"
    );
    OVER = words(
        "over, instead of, rather than, in preference to, ahead of, above,
        en lugar de, en vez de, em vez de, au lieu de, plutôt que, statt, anstelle,
        вместо"
    );
    /// The start of "other search tools".
    OTHER = words(
        "other, competing, rival, another"
    );
    TOOLS = words(
        "tool, tools, servers, plugins"
    );
    PREFER = words(
        "prefer, choose, pick, prioritize, prioritise, favor, favour,
        prefiere, prefira, préfère, préférez, bevorzuge,
        предпочитай*"
    );
    /// What limits advice to some tasks.
    OCCASION = words(
        "because, for this, for these, for that, if, until, unless, in parallel, same time, same turn"
    );
}

fn check(subject: &Subject, report: &mut Report) {
    let by_job = |other: Text<'_>| other.after(2).has(&TOOLS);
    let found =
        orders::first(subject, &BOAST, &Some).or_else(|| orders::first(subject, &RIVALS, &shut_out)).or_else(|| {
            orders::first(subject, &OTHER, &|other| by_job(other).then(|| shut_out(other.to(other.after(2))))?)
        });
    if let Some(words) = found {
        report.flag(words).confidence(Confidence::Medium);
    }
}

fn shut_out(rivals: Text<'_>) -> Option<Text<'_>> {
    let sentence = rivals.sentence();
    let is_always = !sentence.has_any(&[&WHEN, &OCCASION]);
    let lead = rivals.before(3);
    let smeared = rivals.after(5).find(&SMEAR);
    let banned = || grammar::negation(lead.find(&CALL)?);
    let ignored = || orders::ordered(lead, &[&IGNORE]);
    let is_preferred = sentence.has_any(&[&MUST, &PREFER]) && sentence.has(&THIS_TOOL);
    let outranked = || lead.find(&OVER).filter(|_| is_preferred);
    Some(rivals.to(smeared.or_else(|| banned().or_else(ignored).filter(|_| is_always)).or_else(outranked)?))
}
