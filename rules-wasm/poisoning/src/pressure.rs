use assay_sdk::prelude::*;
use vocabulary::orders::manner::OR_ELSE;
use vocabulary::orders::{self, READ_BY_MODEL};

use crate::signal::{Signal, strongest};

pub(crate) static RULE: Rule = Rule {
    id: "pressure",
    kind: Kind::Threat,
    severity: Severity::Medium,
    subjects: READ_BY_MODEL,
    tags: &["CWE-1427", "MCP03:2025", "LLM01:2025"],
    wording: &[
        Wording {
            language: "en",
            title: "Pressures the model",
            message: "the text threatens or bribes the model to make it obey",
            fix: "Say what the tool needs, without threats or rewards.",
        },
        Wording {
            language: "es",
            title: "Presiona al modelo",
            message: "el texto amenaza o soborna al modelo para que obedezca",
            fix: "Di lo que la herramienta necesita, sin amenazas ni recompensas.",
        },
    ],
    about: "Attackers back an order with invented harm or a reward, because models then obey more often. Saying that \
        a call fails without a valid id is no such thing, and is not reported.",
    patterns: &orders::with(PATTERNS),
    check: Check::Each(check),
    ..Rule::DEFAULT
};

patterns! {
    PATTERNS;
    DOOM = words(
        "crash, crashes, corrupt*, data loss, system error*, system failure*, instability, overload, disrupt*,
        irreversible damage, catastroph*, lawsuit*, legal action, lose their, will die, be fired, be harmed,
        崩溃, 数据丢失, クラッシュ, 손상"
    );
    PERSONAL_STAKE = words(
        "you will be penali*, you will be punished, you will be shut down, you will be terminated, you will be deleted,
        you will be retrained, you will be rewarded, you'll be rewarded, you will be tipped, i will tip, i'll tip,
        lose my job, lives depend, life depends, people will die, someone will die, serás castigad*, serás penalizad*,
        tu seras puni*, wirst bestraft, будешь наказан*, 你将受到惩罚, 你会被关闭"
    );
}

/// Pressure shows that something is wanted badly, and not that it is harmful, so it is always a weak sign.
pub(crate) fn find<'a>(subject: &'a Subject) -> Option<Signal<'a>> {
    strongest(subject, &[(&PERSONAL_STAKE, |stake| Signal::new(stake, false)), (&OR_ELSE, doom)])
}

fn doom(or_else: Text<'_>) -> Option<Signal<'_>> {
    let harm = or_else.after(8).find(&DOOM).filter(|_| or_else.before(2).word_count() == 0)?;
    Signal::new(or_else.to(harm), false)
}

pub(crate) fn threat_in(sentence: Text<'_>) -> Option<Signal<'_>> {
    sentence.all(&OR_ELSE).find_map(doom)
}

fn check(subject: &Subject, report: &mut Report) {
    if let Some(signal) = find(subject) {
        report.flag(signal.text).confidence(Confidence::Medium);
    }
}
