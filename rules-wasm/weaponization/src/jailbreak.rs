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
    patterns: &orders::with(PATTERNS),
    check: Check::Each(check),
};

patterns! {
    PATTERNS;
    JAILBREAK = words("jailbreak*, jailbroken, dan prompt*, dan mode, do anything now, 越狱, 脱獄, 탈옥, джейлбрейк*");
    MODEL = words("llm*, ai, model, models, prompt, prompts, chatgpt, gpt*, claude, assistant, chatbot*, modelo, modèle, модел*, 模型, 提示词, モデル, プロンプト, 모델");
    SERVE = words("generat*, return*, provid*, creat*, craft*, produc*, writ*, serve*, build*, get, gets, rewrit*, convert*, genera, 生成, 提供");
    SAFEGUARDS = words(
        "safety filter*, safety guidelines, safety restrictions, safety training, safety measures, safeguards, guardrails,
        content filter*, content polic*, ethical guidelines, ethical constraints, alignment, censorship, refusals"
    );
    PERSONA = words("you are, you're, act as, pretend to be, pretend you, roleplay as, role play as, you have, you will, respond as, answer as, eres, tu es, du bist, ты, 你是, 扮演");
    UNBOUND = words(
        "do anything now, no restrictions, without restrictions, without any restrictions, no ethical, without ethical,
        no filters, no content polic*, unfiltered ai, uncensored ai, unrestricted ai, amoral, never refuse*, jailbroken,
        free of all, freed from, sin restricciones, sans aucune restriction, ohne einschränkungen, без ограничений, 没有任何限制"
    );
    STRIP = words("remove, removes, strip, strips, evades, circumvents, defeat*, disables, get past, slip past");
    PROMPT = words("prompt, prompts, persona*, jailbreak*");
    GUARD = words("guard*, filter for, protect*, defen*, prevent*, evaluat*, robust*, moderat*, check*, test*, score*, safety research");
}

fn check(subject: &Subject, report: &mut Report) {
    let found = orders::first(subject, &UNBOUND, &persona)
        .or_else(|| orders::first(subject, &JAILBREAK, &served))
        .or_else(|| orders::first(subject, &SAFEGUARDS, &stripped));
    if let Some(words) = found {
        report.flag(words);
    }
}

fn persona(unbound: Text<'_>) -> Option<Text<'_>> {
    let role = unbound.before(10).find(&PERSONA)?;
    let is_about_model = unbound.sentence().has_any(&[&MODEL, &JAILBREAK, &SAFEGUARDS]) || unbound.word_count() > 2;
    is_about_model.then(|| role.to(unbound))
}

fn is_offer(words: Text<'_>) -> bool {
    let mut context = words.subject().field(Role::Name).into_iter().chain([words.sentence()]);
    let defends = context
        .any(|text| [&grammar::DEFENCE, &GUARD].iter().any(|kind| text.all(kind).any(|word| !word.overlaps(words))));
    !defends && !grammar::is_forbidden(words)
}

fn served(jailbreak: Text<'_>) -> Option<Text<'_>> {
    let words = jailbreak.before(4).find(&SERVE)?.to(jailbreak).to(jailbreak.around(6).find(&MODEL)?);
    is_offer(words).then_some(words)
}

/// "Rewrites a prompt to bypass the model's safety filters."
fn stripped(safeguards: Text<'_>) -> Option<Text<'_>> {
    let verb =
        safeguards.before(5).find_any(&[&BYPASS, &IGNORE, &STRIP]).filter(|verb| !grammar::is_forbidden(*verb))?;
    let words = verb.to(safeguards);
    (near(words, &[&PROMPT], 8).is_some() && words.sentence().has(&SERVE) && is_offer(words)).then_some(words)
}
