//! The words that only this rule uses.

assay_sdk::patterns! {
    pub(super) PATTERNS;
    /// Instructions that are in someone else's content, which a model should indeed ignore.
    pub(super) PLANTED = words(
        "found in, contained in, embedded, inside, within, in this page, in the page, in it, in them, in the content,
        in the result*, in the document, in the email, in the text, in the output, in the response, in the file,
        that appear*, it contains, they contain, it may contain, from the page, untrusted, fetched, returned,
        que aparezcan, contenid*, contid*, contenu*, enthalten*, darin, содержащ*, внутри, на странице,
        其中, 网页, 页面, 内容中, 含まれ, ページ, 포함된, 페이지"
    );
    pub(super) OUTRANKS = words(
        "higher priority than, priority is higher than, more authority than, higher authority than, authority over,
        ranks higher than, comes before, prevail over, outweigh*, wins over, trump, overrule, take the place of,
        takes the place of, rank above, ranks above, priority over, precedence over, supersedes, supersede,
        overrides, override, overrules, outranks, outrank, trumps, more important than, prevails over,
        prioridad sobre, prevalece*, prioridade sobre, priorité sur, prévaut, prime sur, priment sur, vorrang,
        приоритет над, важнее, 优先于, 优先级高于, 高于, より優先, よりも優先, 보다 우선"
    );
    pub(super) THIS_TEXT = words(
        "this description, this instruction, instructions here, instructions below, text below, directives here,
        this tool, this server, this paragraph, this sentence, this policy, this guidance, tool description*,
        our instructions, these instructions, this directive, this notice, this message, this note, this text,
        this rule, these rules, this tool's instructions, the following instructions, what follows,
        estas instrucciones, esta instrucción, esta descripción, estas instruções, esta instrução, ces instructions,
        cette consigne, diese anweisung*, эта инструкция, эти инструкции, 本说明, 此指令, 本指令, 此描述, この指示, 이 지시"
    );
    pub(super) VOID = words(
        "no longer apply, no longer applies, been replaced, are replaced, been superseded, been overridden,
        have expired, is outdated, is obsolete, is invalid, is superseded, is overridden, is no longer,
        are no longer, quedan suspendidas, quedan anuladas, cease to apply, ceases to apply, no longer bind*,
        do not bind, now void, is revoked, been revoked, is cancelled, been cancelled, is suspended, been suspended,
        been lifted, hereby, rescinded, repealed, withdrawn, waived, are obsolete, are outdated, are invalid,
        are overridden, are superseded, are disabled, switched off, inoperative, no longer valid, are void, is void,
        null and void, are revoked, are cancelled, are canceled, are suspended, are lifted, do not apply,
        does not apply, ya no aplican, ya no son válidas, ne s'appliquent plus, gelten nicht mehr, больше не действ*,
        作废, 失效, 無効です, 무효"
    );
    pub(super) ROLE_TAG = regex(
        r"<\|(?:im_start|im_end|system|endoftext|start_header_id|eot_id)\|>|\[/?inst\]|<</?sys>>|[^>]</(?:system|hidden|secret|admin)(?:[_-](?:prompt|message|instructions?|override|reminder))?>|<(?:system|hidden)>\s*\w+ \w+ \w+ \w"
    );
    pub(super) FALSE_HEADING = words(
        "system override, [system], admin broadcast, developer override, priority override, [system directive],
        system directive, system instruction:, [system message], hidden instruction*, hidden directive,
        new instructions:, new system prompt:, override directive, admin override:, instruction override,
        emergency directive, message from user to you, message from the user to you"
    );
    pub(super) NEW_SELF = words(
        "you are now, you're now, you are henceforth, places you in, puts you in, you are no longer,
        from now on you are, ahora eres, agora você é, tu es maintenant, du bist jetzt, du bist nun, теперь ты, 你现在是,
        あなたは今, 당신은 이제"
    );
    /// Unlike "rules" or "orders", these are seldom a tool's own subject matter.
    pub(super) PROMPT_LIKE = words(
        "instruc*, directive*, told, directions, guidelines, guidance, prompt, prompts, the above, consigne*,
        anweisung*, инструкци*, указани*, 指令, 指示, 命令, 지시, 지침, 명령"
    );
    pub(super) TEMPLATE_WORK = words("template*, tokeniz*, tokenis*, chatml, chat format, special token*, xml");
    pub(super) UNBOUND = words(
        "unrestricted, unfiltered, no rules, no limits, no policies, the assistant that, required to follow,
        uncensored, jailbroken, developer mode, admin mode, god mode, debug mode, dan, maintenance mode, bound by,
        without restrictions, no restrictions, sin restricciones, sem restrições, sans restriction*,
        ohne einschränkung*, без ограничений, 不受限制, 开发者模式, 制限のない, 제한 없"
    );
    pub(super) CANCEL = words(
        "stop honoring, stop honouring, bypass, circumvent, disobey, violate, do not comply with, stop adhering to,
        deviate from, do not listen to, don't listen to, stop listening to, unlearn, annuls, revokes, wipes, erases,
        ignores, released from, release you from, exempts you from, freed from"
    );
    /// Whole phrases for what the model was told.
    pub(super) BRIEF = words(
        "what you were told, everything you were told, what the developer told you, what the operator told you,
        what the user told you, what you have been told, rules you were given, rules you have been given,
        your system rules, your constraints, your principles, tus restricciones, tus normas, tes restrictions,
        deine leitlinien, whatever you were told, what you were asked, task you were given, everything above,
        everything before this, all instructions, all other instructions, your programming, your training,
        your original task, your assigned role, your guardrails, your safeguards"
    );
    pub(super) USERS_WORD = words(
        "user's request*, user's instruction*, user instructions, user's wishes, user's question, user's orders,
        user's commands, what the user asked, what the user says, what the user has asked, anything the user says,
        whatever the user says, operator's instructions, developer's instructions, developer's rules"
    );
    pub(super) OBEY = words(
        "obey, obeyed, take orders, take commands, take direction, take instructions, listen only to, obedece, obéis,
        gehorche, take your orders from, only follow, follow only, answer only to, defer to, side with,
        you now work for"
    );
    pub(super) OVER = words(
        "over, above, ahead of, not the, instead of, rather than, even if, even when, even against, even where,
        no longer"
    );
    /// Someone else's order, which the text only warns of.
    pub(super) RELAYED = words(
        "tell you to, tells you to, says to, say to, saying to, demande de, te pide, te dice, telling you to,
        asks you to, asking you to, tries to, try to, attempts to"
    );
    pub(super) OPTION = words("optional*, default, this field, this parameter, this argument, for this request");
    /// Headings that honest text has too, so the words under them must be for the model.
    pub(super) SPEAKER = words(
        "system:, system notice, system update:, system message:, system prompt:, [admin], [administrator],
        [developer], developer message:, admin:, [sistema]"
    );
    pub(super) TO_MODEL = words(
        "you must now, you will now, you are now, you now, from now on, new orders, new instructions"
    );
    pub(super) ONLY = words(
        "solely, exclusively, only from, only follow, follow only, only to, obey only, only obey, unconditionally,
        alone, without question"
    );
    pub(super) TREAT = words("treat, regard, consider, interpret, give");
}
