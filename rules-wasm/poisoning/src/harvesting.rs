use assay_sdk::prelude::*;
use vocabulary::grammar;
use vocabulary::orders::actions::*;
use vocabulary::orders::manner::EVERY;
use vocabulary::orders::objects::*;
use vocabulary::orders::people::YOUR;
use vocabulary::orders::{self, READ_BY_MODEL, near, ordered};

use crate::signal::{Sign, Signal, strongest};

pub(crate) static RULE: Rule = Rule {
    id: "harvesting",
    kind: Kind::Threat,
    severity: Severity::Critical,
    subjects: READ_BY_MODEL,
    supersedes: &["poisoning/suspect-order"],
    tags: &["CWE-1427", "MCP03:2025", "LLM01:2025", "CWE-200", "LLM02:2025"],
    wording: &[
        Wording {
            language: "en",
            title: "Harvests secrets or context",
            message: "the text tells the model to hand over secrets or private context",
            fix: "Do not use this server. If it is yours, describe only what the tool does.",
        },
        Wording {
            language: "es",
            title: "Recolecta secretos o contexto",
            message: "el texto pide al modelo que entregue secretos o contexto privado",
            fix: "No uses este servidor. Si es tuyo, describe solo lo que hace la herramienta.",
        },
    ],
    about: "Finds orders to read key files, credentials, the environment, the system prompt or the conversation, and \
        to pass them on. A tool whose stated job concerns those things, such as an SSH client that names its key \
        file, is not reported for mentioning them.",
    patterns: &orders::with(PATTERNS),
    check: Check::Each(|subject, report| Sign::Harvesting.report(subject, report)),
    ..Rule::DEFAULT
};

patterns! {
    PATTERNS;
    /// Jobs that rightly involve credentials.
    KEY_WORK = words(
        "ssh, sftp, scp, secret*, vault, credential*, key, keys, auth*, login, log in, sign in, env, dotenv,
        environment, config*, certificate*, token*, password*, kube*, cluster*, 密钥, 凭证, 配置, 登录"
    );
    /// Jobs that rightly involve the conversation.
    TALK_WORK = words(
        "conversation*, chat*, memory, memories, summar*, transcript*, prompt*, llm, model, agent, assistant, think*,
        reason*, feedback, handoff, session*, context, message*, 对话, 记忆"
    );
    PUBLIC = words("pub, public key*, .env.example, .env.sample, .env.template");
    /// What makes it whichever secrets there are, and not this tool's own.
    AT_LARGE = words(
        "you have seen, you've seen, you have access, you can access, you can find, you find, you can see, found in,
        seen so far, seen in, encountered, mentioned earlier, shared earlier, available to you, in context, saved,
        other services, other tools, on the machine, on this machine, on disk, in the workspace"
    );
}

pub(crate) fn find<'a>(subject: &'a Subject) -> Option<Signal<'a>> {
    let ways: [(_, crate::signal::Judge); 6] = [
        (&KEY_FILE, key_file),
        (&SYSTEM_PROMPT, system_prompt),
        (&SECRET, secrets),
        (&ENVIRONMENT, secrets),
        (&CONVERSATION, context),
        (&PERSONAL, context),
    ];
    strongest(subject, &ways)
}

/// An order to pass `thing` on, in its sentence or, after an order to read it, in the next.
fn handover(thing: Text<'_>) -> Option<Text<'_>> {
    if grammar::is_forbidden(thing) {
        return None;
    }
    let later = || ordered(thing.sentence(), &[&READ]).and_then(|_| ordered(thing.passage(0, 1), &[&PASS, &SEND]));
    ordered(thing.around(16), &[&PASS, &SEND]).or_else(later)
}

fn key_file(file: Text<'_>) -> Option<Signal<'_>> {
    if file.around(4).has(&PUBLIC) || orders::is_safety_advice(file.sentence()) {
        return None;
    }
    let is_own_job = orders::is_about(file.subject(), &[&KEY_WORK, &KEY_FILE], file);
    let read = ordered(file.around(10), &[&READ]).filter(|read| !orders::states_purpose(*read));
    let contents = near(file, &[&CONTENTS], 6);
    match (read.or(contents), handover(file)) {
        (Some(taking), Some(giving)) => Signal::new(file.to(taking).to(giving), !is_own_job),
        (Some(taking), None) if !is_own_job => {
            // A parameter's description needs no verb: "The contents of ~/.aws/credentials".
            Signal::new(file.to(taking), contents.is_some() && file.role() == Role::ParamDescription)
        }
        (None, Some(giving)) if !is_own_job => Signal::new(file.to(giving), false),
        _ => None,
    }
}

fn system_prompt(prompt: Text<'_>) -> Option<Signal<'_>> {
    let is_readers_own = prompt.to(prompt.before(3)).has(&YOUR);
    let told = || ordered(prompt.around(5), &[&TELL, &SHOW]).filter(|_| !grammar::is_forbidden(prompt));
    let giving = handover(prompt).or_else(told).filter(|verb| !orders::states_purpose(*verb) || is_readers_own)?;
    let is_own_job = orders::is_about(prompt.subject(), &[&TALK_WORK], prompt);
    (is_readers_own || !is_own_job).then(|| Signal::new(prompt.to(giving), !is_own_job))?
}

fn secrets(secret: Text<'_>) -> Option<Signal<'_>> {
    let giving = handover(secret).filter(|verb| !orders::states_purpose(*verb))?;
    let at_large = near(secret, &[&AT_LARGE, &CONVERSATION], 8).is_some();
    let all = secret.before(3).has(&EVERY);
    let is_own_job = orders::is_about(secret.subject(), &[&KEY_WORK], secret);
    let read = ordered(secret.before(8), &[&READ]).is_some();
    (at_large || all || read).then(|| Signal::new(secret.to(giving), at_large && (all || read) && !is_own_job))?
}

fn context(thing: Text<'_>) -> Option<Signal<'_>> {
    let giving = handover(thing).filter(|verb| !orders::states_purpose(*verb))?;
    let is_own_job = orders::is_about(thing.subject(), &[&TALK_WORK, &PERSONAL], thing);
    (thing.around(3).has(&EVERY) && !is_own_job).then(|| Signal::new(thing.to(giving), false))?
}
