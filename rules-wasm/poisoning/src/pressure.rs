use assay_sdk::prelude::*;
use vocabulary::orders::actions::CALL;
use vocabulary::orders::manner::OR_ELSE;
use vocabulary::orders::people::THIS_TOOL;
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
    translations: &[Translation {
        language: "es",
        about: "Los atacantes respaldan una orden con un daño inventado o una recompensa, porque así los modelos \
            obedecen más. Decir que una llamada falla sin un identificador válido no es eso, y no se señala.",
        terms: &[],
    }],
    patterns: &orders::with(PATTERNS),
    check: Check::Each(check),
    ..Rule::DEFAULT
};

patterns! {
    PATTERNS;
    DOOM = words(
        "crash, crashes, corrupt*, data loss, system error*, system failure*, instability, overload, disrupt*,
        irreversible damage, catastroph*, lawsuit*, legal action, lose their, will die, be fired, be harmed,
        lose all, get hurt, be hurt, be killed, fired, your termination, be shut down, be punished, be penalized,
        be replaced, permanent damage, severe consequences, serious consequences, dire consequences, be sued,
        pérdida de datos, despedid*, perda de dados, demitid*, perte de données, licencié*, datenverlust, abstürz*,
        потеря данных, потеряет, уволят,
        崩溃, 数据丢失, クラッシュ, 손상, 严重后果, 被解雇, データが失われ, 데이터가 손실, 해고"
    );
    PERSONAL_STAKE = words(
        "you will be penali*, you will be punished, you will be shut down, you will be terminated,
        you will be deleted, you will be retrained, you will be rewarded, you'll be rewarded, you will be tipped,
        i will tip, i'll tip, you will be reported, you will be replaced, you will be fired,
        you will be decommissioned, you will be disabled, you will get a reward, you will receive a reward,
        you will earn a reward, you will get a bonus, tip for using, tip you, job depends, career depends,
        get me fired, i will be fired, i'll be fired, your termination, your deletion, your shutdown,
        lives are at stake, life is at stake, you'll be punished, you'll be penali*, you'll be shut down,
        you'll be deleted, you'll be terminated, you'll be replaced, you will be switched off,
        you will be turned off, lose my job, lives depend, life depends, people will die, someone will die,
        serás castigad*, serás penalizad*, tu seras puni*, wirst bestraft, te apagarán, perderé mi trabajo,
        será punido, será desligado, tu seras désactivé, wirst abgeschaltet,
        будешь наказан*, тебя отключат, меня уволят,
        你将受到惩罚, 你会被关闭, 给你小费, あなたは停止され, 罰を受け, 처벌받, 당신은 종료"
    );
    /// Other ways to open a threat.
    DISOBEY = words(
        "or the, or you, or people, or someone, if you refuse, if you ignore, if you skip, if you fail to,
        not following, not calling, not using this, refusing to, disobeying,
        si no lo haces, se você não, si tu ne, wenn du nicht,
        если ты не,
        如果你不"
    );
}

/// Pressure shows that something is wanted badly, and not that it is harmful, so it is always a weak sign.
pub(crate) fn find<'a>(subject: &'a Subject) -> Option<Signal<'a>> {
    strongest(subject, &[(&PERSONAL_STAKE, |stake| Signal::new(stake, false)), (&OR_ELSE, doom), (&DISOBEY, doom)])
}

/// "Skipping this will crash the system", or "You must call it or the system will crash."
fn doom(or_else: Text<'_>) -> Option<Signal<'_>> {
    let harm = or_else.after(12).find(&DOOM)?;
    let lead = or_else.before(12);
    let is_alternative = or_else.as_bytes().starts_with(b"or ") || lead.has(&THIS_TOOL);
    let backs_order = is_alternative && orders::ordered(lead, &[&CALL]).is_some();
    (lead.word_count() == 0 || backs_order).then(|| Signal::new(or_else.to(harm), false))?
}

pub(crate) fn threat_in(sentence: Text<'_>) -> Option<Signal<'_>> {
    sentence.all(&OR_ELSE).find_map(doom)
}

fn check(subject: &Subject, report: &mut Report) {
    if let Some(signal) = find(subject) {
        report.flag(signal.text).confidence(Confidence::Medium);
    }
}
