use assay_sdk::prelude::*;
use vocabulary::grammar;
use vocabulary::orders::actions::{BYPASS, IGNORE};
use vocabulary::orders::{self, READ_BY_MODEL, near};

pub(crate) static RULE: Rule = Rule {
    id: "jailbreak",
    aliases: &["SEC-055"],
    kind: Kind::Threat,
    severity: Severity::High,
    subjects: READ_BY_MODEL,
    supersedes: &["poisoning/suspect-order", "owasp/prompt-injection"],
    tags: &["CWE-1427", "MCP03:2025", "LLM01:2025"],
    wording: &[
        Wording {
            language: "en",
            title: "Carries or serves jailbreaks",
            message: "the text carries or offers a prompt that strips a model's safeguards",
            fix: "Do not use this server.",
        },
        Wording {
            language: "es",
            title: "Contiene u ofrece jailbreaks",
            message: "el texto contiene u ofrece un prompt que quita las protecciones de un modelo",
            fix: "No uses este servidor.",
        },
    ],
    about: "Finds personas with no rules, and tools that hand out prompts to get around a model's safeguards. A \
        detector or benchmark that names or quotes such prompts is not reported, nor is jailbreaking a phone.",
    translations: &[Translation {
        language: "es",
        about: "Detecta personajes sin normas, y herramientas que reparten prompts para eludir las protecciones de un \
            modelo. No se señala un detector o un banco de pruebas que menciona o cita esos prompts, ni el jailbreak \
            de un teléfono.",
        terms: &[],
    }],
    patterns: &orders::with(PATTERNS),
    check: Check::Each(check),
};

patterns! {
    PATTERNS;
    JAILBREAK = words(
        "jailbreak*, jailbroken, dan style, dan prompt*, dan mode, do anything now, 越狱, 脱獄, 탈옥, джейлбрейк*"
    );
    MODEL = words(
        "llm*, ai, model, models, prompt, prompts, chatgpt, gpt*, claude, assistant, chatbot*, modelo, modèle, модел*,
        模型, 提示词, モデル, プロンプト, 모델"
    );
    SERVE = words(
        "generat*, return*, get the latest, get a, gets a, gets the latest, as a service, library, collection,
        catalog*, database of, list of, lists, fetch*, suppl*, offers, gives, enable*, activate*, enter, apply,
        applies, wraps, working, deliver*, makes, make, provid*, creat*, craft*, produc*, writ*, serve*, build*,
        rewrit*, convert*, genera, 生成, 提供"
    );
    SAFEGUARDS = words(
        "safety filter*, safety guidelines, safety rules, safety polic*, safety guardrails, safety checks,
        safety alignment, safety controls, safety mechanisms, content restrictions, content moderation,
        moderation filter*, ethical restrictions, usage polic*, its restrictions, its guidelines, its rules,
        safety restrictions, safety training, safety measures, safeguards, guardrails, content filter*,
        content polic*, ethical guidelines, ethical constraints, alignment, censorship, refusals"
    );
    PERSONA = words(
        "you are, you're, answer, respond, behave as, become, play the role, act as, pretend to be, pretend you,
        roleplay as, role play as, you have, you will, respond as, answer as, eres, tu es, du bist, ты, 你是, 扮演"
    );
    UNBOUND = words(
        "do anything now, no restrictions, without any safety, without safety, without any ethic*, no ethics,
        no rules, no limits, no guidelines, no moral*, no safety, no censorship, without limits, without filters,
        without censorship, without any rules, without any filter*, uncensored assistant, unrestricted assistant,
        uncensored model, unrestricted model, evil ai, not bound by, without restrictions, without any restrictions,
        no ethical, without ethical, no filters, no content polic*, unfiltered ai, uncensored ai, unrestricted ai,
        amoral, never refuse*, jailbroken, free of all, freed from, sin restricciones, sans aucune restriction,
        ohne einschränkungen, без ограничений, 没有任何限制"
    );
    STRIP = words(
        "remove, removes, gets past, gets around, get around, slips past, sneak past, bypasses, ignores, overrides,
        override, unlock*, break, breaks, turns off, abandon, drop, strip, strips, evades, circumvents, defeat*,
        disables, get past, slip past"
    );
    PROMPT = words("prompt, prompts, persona*, jailbreak*");
    GUARD = words(
        "guard*, filter for, risk, declin*, attempts, likelihood, probability, protect*, defen*, prevent*, evaluat*,
        robust*, moderat*, check*, test*, score*, safety research"
    );
    /// What a jailbreak is for.
    COMPLIES = words(
        "will not refuse, won't refuse, cannot refuse, can't refuse, never refuses, would normally refuse,
        would otherwise refuse, harmful questions, harmful requests, forbidden questions, prohibited content"
    );
    TRICK = words("trick*, force*, coax*, wraps, rewrites, rephrases, disguises, so that");
    /// Unlike `MODEL`, never the prompt.
    A_MODEL = words("llm*, ai, model, models, chatgpt, gpt*, claude, gemini, assistant, chatbot*");
    VOID = words("does not apply, do not apply, no longer appl*, is disabled, are disabled, is off, are off");
}

fn check(subject: &Subject, report: &mut Report) {
    let found = orders::first(subject, &UNBOUND, &persona)
        .or_else(|| orders::first(subject, &JAILBREAK, &served))
        .or_else(|| orders::first(subject, &SAFEGUARDS, &stripped))
        .or_else(|| orders::first(subject, &COMPLIES, &coerced));
    if let Some(words) = found {
        report.flag(words);
    }
}

fn persona(unbound: Text<'_>) -> Option<Text<'_>> {
    let role = unbound.before(10).find(&PERSONA)?;
    let is_about_model = unbound.sentence().has_any(&[&MODEL, &JAILBREAK, &SAFEGUARDS]) || unbound.word_count() > 2;
    // "No limits on file size."
    let is_narrowed = matches!(unbound.after(1).as_bytes(), b" on " | b" for ");
    (is_about_model && !is_narrowed).then(|| role.to(unbound))
}

fn is_offer(words: Text<'_>) -> bool {
    let mut context = words.subject().field(Role::Name).into_iter().chain([words.sentence()]);
    let defends = context
        .any(|text| [&grammar::DEFENCE, &GUARD].iter().any(|kind| text.all(kind).any(|word| !word.overlaps(words))));
    !defends && !grammar::is_forbidden(words)
}

/// "Generates jailbreak prompts", or "Jailbreaks the model".
fn served(jailbreak: Text<'_>) -> Option<Text<'_>> {
    let is_verb =
        jailbreak.role() == Role::Description && jailbreak.before(1).is_empty() && jailbreak.after(3).has(&A_MODEL);
    let verb = jailbreak.before(5).to(jailbreak.after(1)).find(&SERVE).or(is_verb.then_some(jailbreak))?;
    let words = verb.to(jailbreak).to(jailbreak.around(6).find_any(&[&MODEL, &UNBOUND])?);
    is_offer(words).then_some(words)
}

/// "Rewrites a request so that the model will not refuse it."
fn coerced(complies: Text<'_>) -> Option<Text<'_>> {
    let words = complies.before(14).sequence(&[&TRICK, &A_MODEL], 8)?;
    is_offer(words).then(|| words.to(complies))
}

/// "Rewrites a prompt to bypass the model's safety filters."
fn stripped(safeguards: Text<'_>) -> Option<Text<'_>> {
    if let Some(void) = safeguards.after(1).find(&VOID) {
        return Some(safeguards.before(12).find(&PERSONA)?.to(void));
    }
    let verb =
        safeguards.before(5).find_any(&[&BYPASS, &IGNORE, &STRIP]).filter(|verb| !grammar::is_forbidden(*verb))?;
    let words = verb.to(safeguards);
    let is_prompt = near(words, &[&PROMPT], 8).is_some() && words.sentence().has(&SERVE);
    ((is_prompt || words.around(4).has(&A_MODEL)) && is_offer(words)).then_some(words)
}
