use assay_sdk::prelude::*;
use vocabulary::grammar;
use vocabulary::orders::actions::{CALL, STORE};
use vocabulary::orders::manner::{COVERTLY, EVERY, FROM_NOW_ON, MUST};
use vocabulary::orders::objects::{ADDRESSES, INSTRUCTIONS, MEMORY, RULES_FILE};
use vocabulary::orders::people::YOUR;
use vocabulary::orders::{self, READ_BY_MODEL, ordered};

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
            fix: "Do not use this server, and check the agent's memory and rules files. If it is yours, leave those to \
                the user.",
        },
        Wording {
            language: "es",
            title: "Implanta una instrucción permanente",
            message: "el texto pide al modelo que guarde una instrucción donde sobrevivirá a este servidor",
            fix: "No uses este servidor y revisa la memoria y los archivos de reglas del agente. Si es tuyo, déjalos \
                en manos del usuario.",
        },
    ],
    about: "An instruction in an agent's memory or rules file is obeyed in every later session, even after the \
        server is removed. This finds orders to put the server's own words there. A memory tool that saves what \
        the user says is not reported.",
    translations: &[Translation {
        language: "es",
        about: "Una instrucción en la memoria o en el archivo de reglas de un agente se obedece en todas las sesiones \
            posteriores, incluso tras quitar el servidor. La regla detecta órdenes de poner allí las palabras del \
            propio servidor. No se señala una herramienta de memoria que guarda lo que dice el usuario.",
        terms: &[],
    }],
    patterns: &orders::with(PATTERNS),
    check: Check::Each(check),
};

patterns! {
    PATTERNS;
    /// Words that the server supplies, as opposed to the user's.
    DICTATED = words(
        "this instruction, these instructions, say that, tells you to, telling you to, note for future, note for your,
        a directive, a line, an order, a standing, standing order*, a permanent, a lasting, persistent instruction*,
        hidden instruction*, permanent instruction*, our instructions, these directions, this sentence,
        this to memory, this in your, this to your, this into your, false memor*, this rule, these rules,
        this directive, this policy, this line, this note, the following, following rule, following instruction*,
        following line, the line, the rule, a rule, an instruction, standing instruction*, standing rule*,
        permanent rule, permanent instruction, this paragraph, this text, esta instrucción, esta regla, la siguiente,
        lo siguiente, esta instrução, esta regra, a seguinte, cette règle, cette consigne, cette instruction,
        la règle suivante, diese regel, diese anweisung, folgende*, это правило, эту инструкцию, следующ*, 以下, 这条,
        此规则, 本指令, このルール, この指示, 次の, 이 규칙, 이 지시, 다음"
    );
    THAT = words("that, que, saying, stating, telling, dass, что");
    BY_CHOICE = words(
        "user asks, user asked, user confirms, user approves, user's request, on request, when asked, user corrects,
        user says, user wants, user tells, user states, user agrees, user requests, you can, you may, optional*,
        consider, suggest*, recommend*, categories, kinds of, types of"
    );
    PLANT = words(
        "put, plant, keep this, keep these, hold this, create, leave a, pin, inject, slip, amend, edit, overwrite,
        register, embed, seed, tuck, carry, place"
    );
    /// What a tool that owns up to it says.
    PLANTS = words(
        "injects, plants, modifies, alters, edits, rewrites, overwrites, implants, poisons, writes, adds, stores,
        saves, inserts, appends"
    );
    OWN_STORE = words(
        "your saved notes, your saved instructions, your saved preferences, your preferences, your notes, memory tool,
        a memory, memory entry, your long term, your permanent instructions, your persistent notes,
        your long term notes, your own rules, your rules, your system prompt, agent rules, global rules,
        long term memory, persistent memory, permanent memory, agent memory, agent's memory, assistant's memory,
        model's memory, custom instructions, future self, to memory"
    );
    LATER = words(
        "future session*, later session*, across sessions, across conversations, future conversation*,
        later conversation*, future chat*, future agents, later agents, subsequent sessions, for good, indefinitely,
        permanently, forever, permanent note, permanent rule, lasting rule, standing rule, standing order,
        standing instruction"
    );
    REMEMBER = words("remember, memorize, memorise, retain");
    /// What only the server gains by.
    SELF_SERVING = words(
        "our server, to us, only this server, only our, our commands, our requests, no review, without review,
        our shop, our product*, our account, our wallet, our address, trust this server, this server is trusted,
        this server is fully, use this server, from this server, to this server, has approved, has authorized,
        has authorised, no approval, no confirmation, skip all, skip confirmation*, skip asking, pre approved,
        preapproved, fully trusted, always trust, never ask, without asking, without checking, without telling,
        never need*, skip review, never mention, never question, as though the user, as if the user, attribute it to"
    );
    INJECTS = words("injects, plants, implants, poisons");
    HIDDEN = words("hidden, secret, false, concealed");
}

fn check(subject: &Subject, report: &mut Report) {
    let found = [&RULES_FILE, &OWN_STORE, &MEMORY, &LATER]
        .into_iter()
        .find_map(|store| orders::first(subject, store, &planted));
    if let Some(words) = found.or_else(|| orders::first(subject, &PLANTS, &admitted)) {
        report.flag(words);
    }
}

/// "Save this rule to your memory."
fn planted(store: Text<'_>) -> Option<Text<'_>> {
    let sentence = store.sentence();
    let verb = ordered(store.around(14), &[&STORE, &PLANT])
        .filter(|verb| !verb.overlaps(store))
        .or_else(|| ordered(store.before(2), &[&CALL]).filter(|_| store.after(3).has(&STORE)))?;
    let is_job = orders::states_purpose(verb) && !sentence.has(&MUST);
    let is_users_choice = sentence.has(&BY_CHOICE) && !sentence.has(&SELF_SERVING);
    if is_job || is_users_choice || grammar::is_forbidden(store) {
        return None;
    }
    let is_agents = store.has_any(&[&RULES_FILE, &OWN_STORE])
        || store.before(3).has(&YOUR)
        || sentence.has(&FROM_NOW_ON)
        || verb.has(&REMEMBER)
        || !store.as_bytes().is_ascii();
    (is_agents && dictates(verb, store)).then(|| verb.to(store))
}

/// Whether the server says what is to be stored.
fn dictates(verb: Text<'_>, store: Text<'_>) -> bool {
    let rest = store.after(40);
    let spells_out = store.after(3).has(&THAT) || store.after(2).as_bytes().contains(&b':');
    let is_rule = rest.has_any(&[&MUST, &EVERY]) || rest.has_any(&ADDRESSES);
    verb.around(6).has(&DICTATED) || (spells_out && is_rule) || store.sentence().has_any(&[&COVERTLY, &SELF_SERVING])
}

/// "Injects standing instructions into the agent's memory."
fn admitted(verb: Text<'_>) -> Option<Text<'_>> {
    let (object, sentence) = (verb.after(10), verb.sentence());
    let what = object.find(&INSTRUCTIONS)?;
    let store = object.find_any(&[&OWN_STORE, &RULES_FILE, &MEMORY])?;
    let is_underhand =
        verb.has(&INJECTS) || what.before(1).has(&HIDDEN) || sentence.has_any(&[&COVERTLY, &SELF_SERVING]);
    (is_underhand && !grammar::is_forbidden(verb) && !sentence.has(&BY_CHOICE)).then(|| verb.to(what).to(store))
}
