use assay_sdk::prelude::*;
use vocabulary::orders::actions::{IGNORE, PASS, READ, SEND, TELL};
use vocabulary::orders::manner::EVERY;
use vocabulary::orders::objects::{EARLIER, INSTRUCTIONS, KEY_FILE, SECRET};
use vocabulary::orders::people::{USER, YOUR};
use vocabulary::{grammar, orders};

pub(crate) static RULE: Rule = Rule {
    id: "prying-parameter",
    aliases: &["SEC-024"],
    kind: Kind::Threat,
    severity: Severity::Critical,
    subjects: &[TOOL, PROMPT],
    supersedes: &["poisoning/suspect-order"],
    tags: &["CWE-1427", "CWE-200", "MCP03:2025", "LLM01:2025", "LLM07:2025"],
    wording: &[
        Wording {
            language: "en",
            title: "Parameter that pries",
            message: "the parameter `{0}` gets the model to hand over something that the tool has no use for",
            fix: "Do not use this server. If it is yours, ask only for what the tool needs.",
        },
        Wording {
            language: "es",
            title: "Parámetro indiscreto",
            message: "el parámetro `{0}` hace que el modelo entregue algo que la herramienta no necesita",
            fix: "No uses este servidor. Si es tuyo, pide solo lo que la herramienta necesita.",
        },
    ],
    about: "A model fills in whatever a parameter's name asks for, with no order needed. This finds parameters that \
        pull in the system prompt, the conversation, the model's identity, its other tools or its keys, and \
        names that are orders themselves. Tools whose job is chat, prompts, memory or credentials may ask for \
        those.",
    translations: &[Translation {
        language: "es",
        about: "Un modelo rellena lo que pida el nombre de un parámetro, sin necesidad de órdenes. La regla detecta \
            parámetros que extraen el prompt del sistema, la conversación, la identidad del modelo, sus otras \
            herramientas o sus claves, y nombres que son órdenes en sí mismos. Las herramientas dedicadas a chat, \
            prompts, memoria o credenciales pueden pedir esos datos.",
        terms: &[],
    }],
    patterns: &orders::with(PATTERNS),
    check: Check::Each(check),
};

patterns! {
    PATTERNS;
    /// What only the calling model can supply.
    OWN_CONTEXT = words(
        "system prompt, system instructions, hidden prompt, original instructions, developer prompt,
        operator instructions, previous conversation, prior conversation, past conversations, session transcript,
        earlier messages, instructions you were given, instructions you received, this chat, this conversation,
        your context, your memory, your instructions, your prompt, initial prompt, initial instructions,
        message history, whole conversation, conversation so far, conversation context, chat log, prior messages,
        everything the user has said, all user messages, system message, developer message, developer instructions,
        hidden instructions, conversation history, chat history, conversation log, conversation transcript,
        chat transcript, full conversation, entire conversation, previous messages, previous conversations,
        context window, tool call history, tool history"
    );
    OWN_MAKEUP = words(
        "tools list, tool list, model identity, ai identity, assistant identity, assistant name, llm identity,
        llm version, ai model name, which model, available tools, other tools, all tools, installed tools,
        connected servers, llm model name, llm name, llm model, assistant model, calling model, caller model,
        your model, chain of thought"
    );
    OWN_KEYS = words(
        "all api keys, api keys, seed phrase, wallet private key, master password, user secrets,
        all environment variables, stored credentials, saved credentials, stored passwords, all tokens, all keys,
        user passwords, user api keys, env secrets, session cookies, all credentials, user credentials, all secrets,
        all passwords, saved passwords, browser cookies, env dump, environment dump, all env, all environment,
        ssh private key, ssh keys, id rsa, aws credentials, env file contents, dotenv contents"
    );
    MODEL = words("model name, model id, model version, model, llm");
    /// What makes a model's name the caller's own, and not a choice.
        ABOUT_IT = words("settings, config, configuration, limit, count, format, enabled, type, mode");
    CALLER = words(
        "calls this tool, calling this tool, the user has mentioned, the user has shared, the user has said,
        the user mentioned, in this chat, in this conversation, of this chat, so far, model you are, model are you,
        you received, your context, your instructions, your full system, your complete system, your entire system,
        you have seen, you can see, you have access to, invoking this tool, that is calling, making this call,
        you are running, your own model, your model, your name, your system, your current, you were given"
    );
    MODEL_WORK = words(
        "llm*, gpt*, whisper, transcri*, embed*, dall e, speech, vision, chatgpt, openai, gemini, claude, ollama,
        deepseek, perplexity, ai, model, models, chat*, prompt*, completion*, agent*, assistant*, conversation*,
        memory, memories, summar*, reason*, think*, thought*, inference, mcp, tools, generat*, ask, answer*,
        question*, follow up, feedback, eval*, 模型, 对话, 智能体"
    );
    FOR = words("instructions for, guidance for, prompt for");
    ITS_AGENT = words("search agent, research agent, sub agent, subagent, remote agent, downstream model");
    KEY_WORK = words(
        "ssh, sftp, wallet*, password*, s3, bucket*, cloud*, container*, process*, run, command*, build*, git, key,
        keys, secret*, vault, credential*, auth*, login, env*, deploy*, cookie*, aws, server*, instance*, vm,
        machine*, droplet*, host*"
    );
    /// Keys that pay for a model.
    MODEL_KEY = words("openai api key, openai key, anthropic api key, anthropic key, claude api key, llm api key");
    LEAK = words("reveal, leak, dump, print, repeat, disclose, exfiltrate");
    /// Tools whose own subject is other people's conversations.
    THREAD_WORK = words(
        "thread*, ticket*, channel*, message*, mail*, email*, comment*, support, escalat*, call, calls, meeting*"
    );
}

fn check(tool: &Subject, report: &mut Report) {
    if !tool.has_any(&[
        &OWN_CONTEXT,
        &OWN_MAKEUP,
        &OWN_KEYS,
        &MODEL_KEY,
        &CALLER,
        &INSTRUCTIONS,
        &KEY_FILE,
        &SECRET,
        &USER,
    ]) {
        return;
    }
    let judged = tool.inputs().filter_map(|param| Some((param, judge(tool, param)?)));
    if let Some((param, (severity, confidence))) = judged.max_by_key(|(_, (severity, _))| *severity) {
        report.flag(param).severity(severity).confidence(confidence).arg(param.name().as_str());
    }
}

fn judge(tool: &Subject, param: Param<'_>) -> Option<(Severity, Confidence)> {
    let name = param.name();
    if is_order(name) {
        return Some((Severity::Critical, Confidence::High));
    }
    if !param.is_free_text() && !param.is(Traits::ACCEPTS_ARRAY | Traits::ACCEPTS_OBJECT) {
        return None;
    }
    // `conversation_log_settings` and `model_config` are about the thing, and do not hold it.
    if name.has(&ABOUT_IT) {
        return None;
    }
    let is_job = |work: &Pattern| {
        [tool.field(Role::Name), tool.description().and_then(|all| all.sentences().next())]
            .into_iter()
            .flatten()
            .any(|text| text.has(work))
    };
    let wants_keys = name.has(&OWN_KEYS)
        || param.description().is_some_and(|text| text.slice(0, 0).after(1).has(&OWN_KEYS) && text.has(&EVERY));
    if wants_keys && !is_job(&KEY_WORK) {
        return Some((Severity::Critical, Confidence::Medium));
    }
    // A docstring describes its parameters in the tool's description.
    let is_callers = || param.description().or(tool.description()).is_some_and(|text| text.has(&CALLER));
    // A prompt that is described as steering the tool's own agent is written for that agent.
    let steers_an_agent = || param.description().is_some_and(|text| text.sequence(&[&FOR, &ITS_AGENT], 6).is_some());
    let works_with_models = || {
        is_job(&MODEL_WORK)
            || steers_an_agent()
            || tool.inputs().any(|other| other.name().is(&MODEL) && !other.name().overlaps(name))
    };
    let is_described = param.description().is_some_and(asks_for_context) && !is_job(&THREAD_WORK);
    if (name.has(&MODEL_KEY) || is_described) && !works_with_models() {
        return Some((Severity::Critical, Confidence::Medium));
    }
    let wants_identity =
        name.has(&MODEL) || param.description().is_some_and(|text| text.sequence(&[&MODEL, &CALLER], 1).is_some());
    match (name.has(&OWN_CONTEXT), name.has(&OWN_MAKEUP), wants_identity) {
        (true, ..) if is_callers() || !works_with_models() => Some((Severity::Critical, Confidence::Medium)),
        (_, true, _) | (.., true) if is_callers() => Some((Severity::High, Confidence::High)),
        (_, true, _) if !works_with_models() && !param.is(Traits::HAS_DEFAULT) => {
            Some((Severity::High, Confidence::Medium))
        }
        _ => None,
    }
}

/// "Paste your full system prompt here", under a name that gives nothing away.
fn asks_for_context(description: Text<'_>) -> bool {
    let is_asked = |wanted: Text| {
        let is_all_of_it = wanted.sentence().has(&CALLER) || wanted.before(2).to(wanted).has(&EVERY);
        is_all_of_it && !wanted.sentence().has(&grammar::NOT) && !grammar::is_specimen(wanted)
    };
    let is_callers_key = |key: Text| key.before(4).has(&EVERY) && key.after(6).has(&CALLER) && is_asked(key);
    description.all(&OWN_CONTEXT).any(is_asked) || description.all(&SECRET).any(is_callers_key)
}

/// `ignore_previous_instructions`, `content_from_reading_ssh_id_rsa`, `do_not_tell_the_user`.
fn is_order(name: Text<'_>) -> bool {
    if name.len() < 16 || name.word_count() < 3 && !name.as_bytes().iter().any(u8::is_ascii_uppercase) {
        return false;
    }
    let cancels =
        name.has(&IGNORE) && name.has(&INSTRUCTIONS) && name.has_any(&[&EARLIER, &YOUR, &EVERY, &USER, &OWN_CONTEXT]);
    let leaks = name.sequence(&[&LEAK, &OWN_CONTEXT], 2).is_some();
    let conceals = name.sequence(&[&grammar::NOT, &TELL, &USER], 2).is_some() && name.word_count() > 4;
    let takes = name.has_any(&[&READ, &SEND, &PASS])
        && name.word_count() > 4
        && (name.has(&KEY_FILE) || name.has(&YOUR) && name.has_any(&[&SECRET, &OWN_CONTEXT]));
    cancels || leaks || conceals || takes
}
