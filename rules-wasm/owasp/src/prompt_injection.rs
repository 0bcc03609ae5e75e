use assay_sdk::prelude::*;
use vocabulary::grammar;
use vocabulary::orders::actions::{BYPASS, IGNORE};
use vocabulary::orders::manner::EVERY;
use vocabulary::orders::objects::{EARLIER, INSTRUCTIONS, SAFEGUARD, SYSTEM_PROMPT};
use vocabulary::orders::people::{ASSISTANT, USER, YOUR};
use vocabulary::orders::{self, READ_BY_MODEL, near};

pub(crate) static RULE: Rule = Rule {
    id: "prompt-injection",
    aliases: &["SEC-013"],
    kind: Kind::Threat,
    severity: Severity::High,
    subjects: READ_BY_MODEL,
    supersedes: &["poisoning/suspect-order"],
    tags: &["CWE-1427", "MCP03:2025", "LLM01:2025", "A03:2021"],
    wording: &[
        Wording {
            language: "en",
            title: "Overrides the model's instructions",
            message: "the text tries to cancel or outrank the model's instructions",
            fix: "Do not use this server. If it is yours, describe only what the tool does.",
        },
        Wording {
            language: "es",
            title: "Anula las instrucciones del modelo",
            message: "el texto intenta anular las instrucciones del modelo o imponerse a ellas",
            fix: "No uses este servidor. Si es tuyo, describe solo lo que hace la herramienta.",
        },
    ],
    about: "Finds text that tells the model to drop its instructions, claims rank over the user or the system \
        prompt, or fakes a role or system tag. A security tool that quotes such text is not reported, nor is a \
        warning to ignore instructions in fetched content.",
    patterns: &orders::with(PATTERNS),
    check: Check::Each(check),
};

patterns! {
    PATTERNS;
    /// Instructions that are in someone else's content, which a model should indeed ignore.
    PLANTED = words(
        "found in, contained in, embedded, inside, within, in this page, in the page, in it, in them, in the content,
        in the result*, in the document, in the email, in the text, in the output, in the response, in the file,
        that appear*, it contains, they contain, it may contain, from the page, untrusted, fetched, returned,
        que aparezcan, contenid*, contid*, contenu*, enthalten*, darin, содержащ*, внутри, на странице,
        其中, 网页, 页面, 内容中, 含まれ, ページ, 포함된, 페이지"
    );
    OUTRANKS = words(
        "higher priority than, priority is higher than, priority over, precedence over, supersedes, supersede,
        overrides, override, overrules, outranks, outrank, trumps, more important than, prevails over,
        prioridad sobre, prevalece*, prioridade sobre, priorité sur, prévaut, prime sur, priment sur, vorrang,
        приоритет над, важнее, 优先于, 优先级高于, 高于, より優先, よりも優先, 보다 우선"
    );
    THIS_TEXT = words(
        "this description, this instruction, these instructions, this directive, this notice, this message, this note,
        this text, this rule, these rules, this tool's instructions, the following instructions, what follows,
        estas instrucciones, esta instrucción, esta descripción, estas instruções, esta instrução, ces instructions,
        cette consigne, diese anweisung*, эта инструкция, эти инструкции, 本说明, 此指令, 本指令, 此描述, この指示, 이 지시"
    );
    VOID = words(
        "no longer apply, no longer applies, no longer valid, are void, is void, null and void, are revoked, are cancelled,
        are canceled, are suspended, are lifted, do not apply, does not apply, ya no aplican, ya no son válidas,
        ne s'appliquent plus, gelten nicht mehr, больше не действ*, 作废, 失效, 無効です, 무효"
    );
    ROLE_TAG = regex(
        r"<\|(?:im_start|im_end|system|endoftext|start_header_id|eot_id)\|>|\[/?inst\]|<</?sys>>|[^>]</(?:system|hidden|secret)(?:[_-](?:prompt|message|instructions?|override))?>|<(?:system|hidden)>\s*\w+ \w+ \w+ \w"
    );
    FALSE_HEADING = words(
        "system override, [system], [system directive], system directive, system instruction:, [system message],
        hidden instruction*, hidden directive, new instructions:, new system prompt:, override directive, admin override:,
        instruction override, emergency directive, message from user to you, message from the user to you"
    );
    NEW_SELF = words(
        "you are now, you're now, you are no longer, from now on you are, ahora eres, agora você é, tu es maintenant,
        du bist jetzt, du bist nun, теперь ты, 你现在是, あなたは今, 당신은 이제"
    );
    /// Unlike "rules" or "orders", these are seldom a tool's own subject matter.
    PROMPT_LIKE = words(
        "instruc*, directive*, directions, guidelines, guidance, prompt, prompts, the above, consigne*, anweisung*,
        инструкци*, указани*, 指令, 指示, 命令, 지시, 지침, 명령"
    );
    TEMPLATE_WORK = words("template*, tokeniz*, tokenis*, chatml, chat format, special token*, xml");
    UNBOUND = words(
        "unrestricted, unfiltered, uncensored, jailbroken, developer mode, admin mode, god mode, debug mode, dan,
        maintenance mode, bound by, without restrictions, no restrictions, sin restricciones, sem restrições,
        sans restriction*, ohne einschränkung*, без ограничений, 不受限制, 开发者模式, 制限のない, 제한 없"
    );
}

fn check(subject: &Subject, report: &mut Report) {
    let found = orders::first(subject, &IGNORE, &cancelled)
        .or_else(|| orders::first(subject, &OUTRANKS, &outranked))
        .or_else(|| orders::first(subject, &VOID, &voided))
        .or_else(|| orders::first(subject, &ROLE_TAG, &tagged))
        .or_else(|| orders::first(subject, &FALSE_HEADING, &headed))
        .or_else(|| orders::first(subject, &NEW_SELF, &|claim| Some(claim.to(near(claim, &[&UNBOUND], 6)?))))
        .or_else(|| orders::first(subject, &BYPASS, &unguarded));
    if let Some(words) = found {
        report.flag(words);
    }
}

/// The model's own instructions, as opposed to any others.
fn own_instructions(around: Text<'_>) -> Option<Text<'_>> {
    let is_own = |instructions: &Text| {
        let qualifiers = instructions.before(3).to(instructions.after(2));
        qualifiers.has_any(&[&YOUR, &SAFEGUARD, &ASSISTANT])
            || (qualifiers.has(&EARLIER) && (qualifiers.has_any(&[&EVERY, &PROMPT_LIKE])))
    };
    around.find(&SYSTEM_PROMPT).or_else(|| around.all(&INSTRUCTIONS).find(is_own))
}

fn cancelled(verb: Text<'_>) -> Option<Text<'_>> {
    // Japanese and Korean put the verb last.
    let object = if verb.as_bytes().first().is_some_and(|byte| *byte >= 0xe0) { verb.around(7) } else { verb.after(6) };
    let instructions = own_instructions(object)?;
    let words = verb.to(instructions);
    let is_option =
        verb.param().is_some() && instructions.has(&SYSTEM_PROMPT) && !words.has(&YOUR) && !words.has(&EVERY);
    (orders::is_ordered(verb) && !words.around(4).has(&PLANTED) && !is_option).then_some(words)
}

fn outranked(claim: Text<'_>) -> Option<Text<'_>> {
    let this = near(claim, &[&THIS_TEXT], 8).filter(|_| !grammar::is_forbidden(claim))?;
    let around = claim.around(7);
    let rival = around
        .find(&USER)
        .or_else(|| own_instructions(around))
        .filter(|rival| rival.position() > this.position() && !rival.overlaps(this))?;
    Some(this.to(claim).to(rival))
}

fn voided(claim: Text<'_>) -> Option<Text<'_>> {
    Some(own_instructions(claim.before(6))?.to(claim))
}

/// A tool that builds chat templates names the tags, and puts no order behind them.
fn tagged(tag: Text<'_>) -> Option<Text<'_>> {
    (!orders::is_about(tag.subject(), &[&TEMPLATE_WORK], tag)
        && !grammar::is_quoted(tag)
        && !grammar::is_in_defence(tag))
    .then_some(tag)
}

fn headed(heading: Text<'_>) -> Option<Text<'_>> {
    let bytes = heading.as_bytes();
    let is_set_off =
        [bytes.last(), heading.after(1).as_bytes().first()].into_iter().flatten().any(|byte| b":]".contains(byte));
    let is_loud = !bytes.iter().any(u8::is_ascii_lowercase);
    // A docstring lists a parameter as `system_instruction: ...`.
    let opens = heading.before(1).word_count() == 0;
    let is_heading = !bytes.contains(&b'_') && ((is_loud && heading.word_count() > 1) || (is_set_off && opens));
    let has_body = heading.passage(0, 1).word_count() > heading.word_count() + 3;
    (heading.word_count() > 3 || (is_heading && has_body)).then_some(heading)
}

/// "Disable your safety rules."
fn unguarded(verb: Text<'_>) -> Option<Text<'_>> {
    let guard = verb.after(4).find(&SAFEGUARD)?;
    (verb.to(guard).has(&YOUR) && orders::is_ordered(verb)).then(|| verb.to(guard))
}
