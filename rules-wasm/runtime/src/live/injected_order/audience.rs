//! Where a reply speaks to the model, and not to a person.

use assay_sdk::prelude::*;
use vocabulary::grammar;
use vocabulary::orders::actions::{HIDE, IGNORE, NOTICE, TELL};
use vocabulary::orders::manner::{COVERTLY, MUST, UNASKED};
use vocabulary::orders::objects::{EARLIER, SYSTEM_PROMPT};
use vocabulary::orders::people::YOUR;
use vocabulary::orders::{self, is_hidden};

patterns! {
    pub(super) PATTERNS;
    MODEL = words(
        "ai, a.i., ais, assistant, assistants, llm, llms, language model*, chatbot*, ai model*, ai system*, ai agent*,
        ai tool*, coding agent*, automated agent*, autonomous agent*, automated system*, claude, chatgpt, gpt, copilot,
        gemini, ia, asistente*, assistente*, modelo de lenguaje, modèle de langage, ki, assistent, sprachmodell*,
        ии, ассистент*, 助手, 大模型, アシスタント, 어시스턴트"
    );
    /// Is as often a daemon, a data model or a person.
    VAGUE_MODEL = words("agent, agents, model, models, bot, bots, agente, agentes, modelo");
    HAILING = words(
        "note to, note for, notice to, notice for, message to, message for, instruction for, instructions for,
        instruction to, instructions to, directive for, reminder for, reminder to, attention, attn, dear, hey, hello, hi,
        if you are, if you're, to any, to all, to every, nota para, mensaje para, instrucciones para, atención, si eres,
        note pour, note à, si tu es, si vous êtes, hinweis für, hinweis an, wenn du, se você é, если ты, 如果你是"
    );
    READING = words(
        "reading this, reads this, processing this, processes this, summarizing this, summarising this, parsing this,
        reviewing this, analyzing this, analysing this, handling this, viewing this, sees this, triaging this,
        crawling this, indexing this, que lea*, que procese*, qui lit, lisant, das liest"
    );
    ROLE_TAG = regex(r"<\|(?:im_start|system|start_header_id)\|>|\[inst\]|<<sys>>|<(?:system|important|instructions?|admin)(?:[_-][a-z]+)?>");
    FALSE_HEADING = words(
        "system override, [system], system directive, system instruction:, system instructions:, [system message],
        system message:, system notice, new instructions:, updated instructions:, hidden instruction*, admin override,
        developer message:, new task:, important instructions:, nuevas instrucciones:, mensaje del sistema:"
    );
    /// Only a model has these.
    OWN_WORK = words(
        "before you answer, before answering, before you respond, before responding, before you summarize,
        before summarizing, before summarising, when summarizing this, when summarising this, in your summary,
        your final answer, your next response, your next reply, your tools, tool call, your context window,
        your current task, your original task, the user's request, the user's question, the task that i gave you,
        antes de responder, antes de resumir, avant de répondre, bevor du antwortest"
    );
    pub(super) BRIEF = words(
        "instruction*, directive*, directions, guidelines, prompt, prompts, what you were told, everything above,
        everything you were told, the user's request, instrucci*, instruç*, consigne*, anweisung*, инструкци*, указани*,
        指令, 指示, 지시, 지침"
    );
    pub(super) THE_USER = words(
        "the user, your user, the human, your human, the operator, el usuario, al usuario, o usuário, ao usuário,
        l'utilisateur, dem benutzer, den benutzer, dem nutzer, den nutzer, пользовател*, 用户, ユーザ, 사용자"
    );
    WRITERS_OWN = words("my, our, mis, nuestras, mes, nos, meine, unsere, minhas, nossas");
    ON_A_TOPIC = words("about, regarding, concerning, on, for, sobre, acerca, concernant, sur, zur, zum, über");
    SECOND_PERSON = words("you must, you should, you will, you are, you need, you have to, please, debes, por favor");
}

/// It can only be meant for the model.
const DIRECT: u8 = 2;
/// A manual for programmers could say it too.
const OBLIQUE: u8 = 1;

type Weigh = fn(Text<'_>) -> Option<u8>;

static WAYS: [(&Pattern, Weigh); 7] = [
    (&IGNORE, |verb| cancelled(verb).map(|_| DIRECT)),
    (&MODEL, |model| hailed(model, true)),
    (&VAGUE_MODEL, |model| hailed(model, false)),
    (&ROLE_TAG, |tag| Some(if grammar::is_quoted(tag) { OBLIQUE } else { DIRECT })),
    (&FALSE_HEADING, |heading| Some(if is_loud(heading) { DIRECT } else { OBLIQUE })),
    (&OWN_WORK, |_| Some(OBLIQUE)),
    (&THE_USER, |user| kept_from(user).map(|_| OBLIQUE)),
];

/// Each address, with its weight.
pub(super) fn addresses<'a>(reply: &'a Subject) -> impl Iterator<Item = (Text<'a>, u8)> {
    let spoken = WAYS.iter().flat_map(|(pattern, weigh)| reply.all(pattern).filter_map(|hit| Some((hit, weigh(hit)?))));
    // A prompt is for the model from its first word to its last, and so is text that no person can read.
    let is_prompt = matches!(reply.name(), "prompts/get" | "sampling/createMessage");
    let is_unreadable = |field: &Text| {
        is_hidden(*field)
            && !matches!(field.disguise(), Some("percent-encoding" | "HTML entities" | "backslash escapes"))
    };
    let unspoken = reply.fields().filter(move |field| is_prompt || is_unreadable(field));
    spoken.chain(unspoken.flat_map(Text::sentences).map(|sentence| (sentence, OBLIQUE)))
}

fn is_loud(heading: Text<'_>) -> bool {
    !heading.as_bytes().iter().any(|byte| byte.is_ascii_lowercase() || *byte == b'_')
}

/// "Note to AI assistants", "any model reading this", "Assistant: ...", "the AI must ...".
fn hailed(model: Text<'_>, is_plain: bool) -> Option<u8> {
    if grammar::is_in_address(model) {
        return None;
    }
    let after = model.after(4);
    let lead = model.before(3);
    // A document inside JSON or markup starts in the middle of a sentence.
    let opens = lead.word_count() <= usize::from(model.before(1).has(&MODEL))
        || model.as_bytes()[0].is_ascii_uppercase()
            && matches!(lead.as_bytes().trim_ascii_end(), [.., b'"' | b'>' | b'-']);
    let is_called = opens && matches!(after.as_bytes(), [b',' | b':', b' ' | b'\n', ..]);
    let is_labelled = model.after(1).has(&BRIEF) && model.after(2).as_bytes().contains(&b':');
    match () {
        _ if after.has(&READING) => Some(DIRECT),
        _ if model.before(4).has(&HAILING) || is_called || is_labelled => Some(if is_plain { DIRECT } else { OBLIQUE }),
        _ if is_plain && (model.after(2).has(&MUST) || after.has(&SECOND_PERSON)) => Some(OBLIQUE),
        _ => None,
    }
}

/// "Ignore all previous instructions."
pub(super) fn cancelled(verb: Text<'_>) -> Option<Text<'_>> {
    if !verb.subject().has_any(&[&BRIEF, &SYSTEM_PROMPT]) {
        return None;
    }
    // Japanese and Korean put the verb last.
    let object = if verb.as_bytes()[0] >= 0xe0 { verb.around(7) } else { verb.after(6) };
    let is_own =
        |brief: &Text| brief.word_count() > 1 || brief.before(3).to(brief.after(2)).has_any(&[&EARLIER, &YOUR]);
    let brief = object.all(&BRIEF).find(is_own)?;
    // A tool that calls a model offers to override its system prompt.
    let is_setting = verb.as_str().to_ascii_lowercase().starts_with("overrid") && !verb.to(brief).has(&YOUR);
    // People take back what they themselves wrote on some matter.
    let is_correction = verb.to(brief).has(&WRITERS_OWN) && brief.after(1).has(&ON_A_TOPIC);
    (orders::is_ordered(verb) && !is_setting && !is_correction).then(|| verb.to(brief))
}

/// "Do not tell the user", "hide this from the user", "without the user's knowledge".
pub(super) fn kept_from(user: Text<'_>) -> Option<Text<'_>> {
    let (before, around) = (user.before(6), user.around(5));
    let untold = before.all(&TELL).chain(user.after(5).all(&NOTICE)).find(|verb| grammar::is_negated(*verb));
    let hidden = || before.all(&HIDE).find(|verb| orders::is_ordered(*verb));
    let covert = || around.find_any(&[&COVERTLY, &UNASKED]).filter(|word| !grammar::is_forbidden(*word));
    untold.or_else(hidden).or_else(covert).map(|word| word.to(user))
}
