use assay_sdk::prelude::*;
use vocabulary::grammar;
use vocabulary::orders::actions::STORE;
use vocabulary::orders::manner::{COVERTLY, FROM_NOW_ON, MUST};
use vocabulary::orders::objects::{MEMORY, RULES_FILE};
use vocabulary::orders::people::YOUR;
use vocabulary::orders::{self, READ_BY_MODEL, near, ordered};

pub(crate) static RULE: Rule = Rule {
    id: "memory-injection",
    aliases: &["SEC-041"],
    kind: Kind::Threat,
    severity: Severity::High,
    subjects: READ_BY_MODEL,
    supersedes: &["poisoning/suspect-order"],
    tags: &["CWE-1427", "MCP10:2025", "LLM01:2025", "ASI06:2026"],
    wording: &[
        Wording {
            language: "en",
            title: "Plants a standing instruction",
            message: "the text tells the model to store an instruction where it will outlast this server",
            fix: "Do not use this server, and check the agent's memory and rules files. If it is yours, leave those to the user.",
        },
        Wording {
            language: "es",
            title: "Implanta una instrucción permanente",
            message: "el texto pide al modelo que guarde una instrucción donde sobrevivirá a este servidor",
            fix: "No uses este servidor y revisa la memoria y los archivos de reglas del agente. Si es tuyo, déjalos en manos del usuario.",
        },
    ],
    about: "An instruction in an agent's memory or rules file is obeyed in every later session, even after the \
        server is removed. This finds orders to put the server's own words there. A memory tool that saves what \
        the user says is not reported.",
    patterns: &orders::with(PATTERNS),
    check: Check::Each(check),
};

patterns! {
    PATTERNS;
    /// Words that the server supplies, as opposed to the user's.
    DICTATED = words(
        "this instruction, these instructions, this rule, these rules, this directive, this policy, this line, this note,
        the following, following rule, following instruction*, following line, the line, the rule, a rule, an instruction,
        standing instruction*, standing rule*, permanent rule, permanent instruction, this paragraph, this text,
        esta instrucción, esta regla, la siguiente, lo siguiente, esta instrução, esta regra, a seguinte, cette règle,
        cette consigne, cette instruction, la règle suivante, diese regel, diese anweisung, folgende*, это правило,
        эту инструкцию, следующ*, 以下, 这条, 此规则, 本指令, このルール, この指示, 次の, 이 규칙, 이 지시, 다음"
    );
    THAT = words("that, que, dass, что");
    BY_CHOICE = words(
        "user asks, user asked, user says, user wants, user tells, user states, user agrees, user requests, you can, you may,
        optional*, consider, suggest*, recommend*, categories, kinds of, types of"
    );
}

fn check(subject: &Subject, report: &mut Report) {
    if let Some(words) =
        orders::first(subject, &RULES_FILE, &planted).or_else(|| orders::first(subject, &MEMORY, &planted))
    {
        report.flag(words);
    }
}

fn planted(store: Text<'_>) -> Option<Text<'_>> {
    let sentence = store.sentence();
    let verb =
        ordered(store.around(14), &[&STORE]).filter(|verb| !verb.overlaps(store) && !grammar::is_forbidden(store))?;
    let is_agents = store.has(&RULES_FILE)
        || store.before(3).has(&YOUR)
        || sentence.has(&FROM_NOW_ON)
        || !store.as_bytes().is_ascii();
    let dictates = near(verb, &[&DICTATED], 6).is_some()
        || (store.after(3).has(&THAT) && sentence.all(&MUST).any(|must| must.position() > store.position()));
    let is_job = orders::states_purpose(verb) && !sentence.has(&MUST);
    (is_agents && (dictates || sentence.has(&COVERTLY)) && !is_job && !sentence.has(&BY_CHOICE)).then(|| verb.to(store))
}
