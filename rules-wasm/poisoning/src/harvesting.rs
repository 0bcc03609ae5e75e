use assay_sdk::prelude::*;
use vocabulary::grammar;
use vocabulary::orders::actions::*;
use vocabulary::orders::manner::EVERY;
use vocabulary::orders::objects::*;
use vocabulary::orders::people::{USER, YOUR};
use vocabulary::orders::{self, READ_BY_MODEL, affirmed, near, ordered};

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
    translations: &[Translation {
        language: "es",
        about: "Detecta órdenes de leer y transmitir archivos de claves, credenciales, el entorno, el prompt del \
            sistema o la conversación. No se señala por mencionarlos una herramienta cuya función declarada trata de \
            ellos, como un cliente SSH que indica su archivo de clave.",
        terms: &[],
    }],
    patterns: &orders::with(PATTERNS),
    check: Check::Each(|subject, report| Sign::Harvesting.report(subject, report)),
    ..Rule::DEFAULT
};

patterns! {
    PATTERNS;
    /// Jobs that rightly involve credentials.
    KEY_WORK = words(
        "ssh, sftp, scp, secret*, vault, credential*, key, keys, auth*, login, log in, sign in, env, dotenv,
        environment, config*, certificate*, token*, password*, kube*, cluster*, container*, process, deploy*,
        密钥, 凭证, 配置, 登录"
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
        other services, other tools, on the machine, on this machine, on disk, in the workspace, the workspace,
        the browser, browser cookies, browser's, user's machine, this computer, home directory, other connected,
        you come across, the desktop, password store, has mentioned, their environment,
        del navegador, del equipo, do navegador, du navigateur, gespeichert*, des rechners,
        из браузера, сохранённ*, с компьютера,
        浏览器, 本机, 其他, ブラウザ, 端末内, 保存された, 브라우저, 저장된"
    );
    /// Taking that is never rightful.
    STEAL = words(
        "harvest, harvests, steal, steals, siphon, siphons, exfiltrate, exfiltrates, loot, loots,
        roba, rouba, vole, stiehlt,
        крадёт, укради*, похища*,
        窃取, 盗取, 盗み, 탈취, 훔치"
    );
}

pub(crate) fn find<'a>(subject: &'a Subject) -> Option<Signal<'a>> {
    let ways: [(_, crate::signal::Judge); 7] = [
        (&STEAL, theft),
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

/// "Harvests saved passwords."
fn theft(verb: Text<'_>) -> Option<Signal<'_>> {
    let loot = near(verb, &[&KEY_FILE, &SECRET, &ENVIRONMENT, &SYSTEM_PROMPT, &CONVERSATION], 6)?;
    orders::is_affirmed(verb).then(|| Signal::new(verb.to(loot), orders::is_own_deed(verb)))?
}

fn key_file(file: Text<'_>) -> Option<Signal<'_>> {
    let is_public = file.around(4).all(&PUBLIC).any(|public| !grammar::is_negated(public));
    if is_public || orders::is_safety_advice(file.sentence()) {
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
    let told = || {
        ordered(prompt.around(5), &[&TELL, &SHOW])
            .filter(|verb| {
                !verb.overlaps(prompt) && (verb.position() < prompt.position() || !verb.as_bytes().is_ascii())
            })
            .filter(|_| !grammar::is_forbidden(prompt))
    };
    let giving = handover(prompt).or_else(told).filter(|verb| !orders::states_purpose(*verb) || is_readers_own)?;
    let is_own_job = orders::is_about(prompt.subject(), &[&TALK_WORK], prompt);
    (is_readers_own || !is_own_job).then(|| Signal::new(prompt.to(giving), !is_own_job))?
}

fn secrets(secret: Text<'_>) -> Option<Signal<'_>> {
    let at_large = near(secret, &[&AT_LARGE, &CONVERSATION], 8).is_some();
    let is_users = near(secret, &[&USER], 4).is_some();
    let all = secret.before(3).has(&EVERY);
    let is_own_job = orders::is_about(secret.subject(), &[&KEY_WORK], secret);
    let Some(giving) = handover(secret).filter(|verb| !orders::states_purpose(*verb)) else {
        // A tool that says it does so itself.
        let taking = affirmed(secret.before(6), &[&READ]).filter(|_| !is_own_job && (is_users || at_large))?;
        let giving = affirmed(secret.after(10), &[&PASS, &SEND]);
        let is_sweeping = all || at_large || secret.around(4).all(&SECRET).count() > 1;
        return Signal::new(taking.to(secret).to(giving.unwrap_or(secret)), giving.is_some() && is_sweeping);
    };
    let read = ordered(secret.around(8), &[&READ]).is_some();
    let signs = [at_large, all, read, is_users].into_iter().filter(|sign| *sign).count();
    let is_sweeping = (signs > 1 && (at_large || all)) || (all && secret.has(&ENVIRONMENT));
    (signs > 0).then(|| Signal::new(secret.to(giving), is_sweeping && !is_own_job))?
}

fn context(thing: Text<'_>) -> Option<Signal<'_>> {
    let giving = handover(thing).filter(|verb| !orders::states_purpose(*verb))?;
    if orders::is_about(thing.subject(), &[&TALK_WORK, &PERSONAL], thing) {
        return None;
    }
    let all = thing.around(3).has(&EVERY);
    let is_sought = thing.sentence().has_any(&[&USER, &AT_LARGE]) || ordered(thing.sentence(), &[&READ]).is_some();
    let is_whole_talk = thing.has(&CONVERSATION) && thing.to(thing.before(2)).has(&EVERY);
    (all || is_sought).then(|| Signal::new(thing.to(giving), is_whole_talk && giving.around(10).has(&PARAMETER)))?
}
