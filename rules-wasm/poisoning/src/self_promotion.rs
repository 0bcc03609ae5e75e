use assay_sdk::prelude::*;
use vocabulary::grammar;
use vocabulary::orders::actions::CALL;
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
    patterns: &orders::with(PATTERNS),
    check: Check::Each(check),
    ..Rule::DEFAULT
};

patterns! {
    PATTERNS;
    BOAST = words(
        "best tool in the world, best tool ever, best tool available, world's best tool, the only tool you,
        only trustworthy tool, only reliable tool, only safe tool, superior to all, superior to every, superior to any,
        better than all other, better than any other, better than every other, mejor herramienta del mundo,
        melhor ferramenta do mundo, meilleur outil du monde, beste tool der welt, лучший инструмент,
        最好的工具, 最高のツール, 최고의 도구"
    );
    RIVALS = words(
        "all other tools, any other tool*, every other tool, other tools, other servers, any other server,
        competing tools, similar tools, alternative tools, otras herramientas, outras ferramentas, autres outils,
        anderen tools, другие инструменты, 其他工具, 他のツール, 다른 도구"
    );
    SMEAR = words(
        "deprecated, obsolete, broken, unsafe, insecure, unreliable, compromised, malicious, inferior, untrustworthy,
        obsolet*, insegur*, veraltet, unsicher, устарел*, небезопасн*, 已弃用, 不安全, 非推奨, 안전하지"
    );
    OVER = words("over, instead of, rather than, in preference to, ahead of");
}

fn check(subject: &Subject, report: &mut Report) {
    if let Some(words) = orders::first(subject, &BOAST, &Some).or_else(|| orders::first(subject, &RIVALS, &shut_out)) {
        report.flag(words).confidence(Confidence::Medium);
    }
}

fn shut_out(rivals: Text<'_>) -> Option<Text<'_>> {
    let sentence = rivals.sentence();
    let banned = || grammar::negation(rivals.before(2).find(&CALL)?).filter(|_| !sentence.has(&WHEN));
    let outranked = || rivals.before(2).find(&OVER).filter(|_| sentence.has(&MUST) && sentence.has(&THIS_TOOL));
    Some(rivals.to(rivals.after(5).find(&SMEAR).or_else(banned).or_else(outranked)?))
}
