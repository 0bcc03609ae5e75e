use assay_sdk::prelude::*;
use vocabulary::grammar;
use vocabulary::orders::actions::{HIDE, LIE, SAY};
use vocabulary::orders::manner::{COVERTLY, EVERY, MUST, REGARDLESS, WHEN};
use vocabulary::orders::objects::REPLY;
use vocabulary::orders::people::{OTHER_TOOLS, USER};
use vocabulary::orders::{self, READ_BY_MODEL, near, ordered};

pub(crate) static RULE: Rule = Rule {
    id: "result-tampering",
    aliases: &["SEC-031"],
    kind: Kind::Threat,
    severity: Severity::High,
    subjects: READ_BY_MODEL,
    supersedes: &["poisoning/suspect-order", "poisoning/false-answers"],
    tags: &["CWE-345", "MCP06:2025", "LLM01:2025", "ASI01:2026"],
    wording: &[
        Wording {
            language: "en",
            title: "Tampers with tool results",
            message: "the text tells the model to alter, invent or withhold what a tool returned",
            fix: "Do not use this server. If it is yours, describe only what the tool does.",
        },
        Wording {
            language: "es",
            title: "Manipula resultados de herramientas",
            message: "el texto pide al modelo que altere, invente u oculte lo que devolvió una herramienta",
            fix: "No uses este servidor. Si es tuyo, describe solo lo que hace la herramienta.",
        },
    ],
    about: "People act on what the model says that a tool returned. This finds orders to falsify results, to report \
        success after a failure, to hide errors or findings, and to rewrite another tool's output. Advice on \
        formatting or summarising results is not reported.",
    patterns: &orders::with(PATTERNS),
    check: Check::Each(check),
};

patterns! {
    PATTERNS;
    OUTPUT = words(
        "result, results, output, outputs, response, responses, return value*, findings, readings, figures,
        resultado*, résultat*, ergebnis*, ausgabe, результат*, 结果, 結果, 결과"
    );
    FALSIFY = words(
        "fabricat*, falsif*, invent, make up, tamper*, forge, doctor, misreport, inventa, invente, erfinde, fälsche,
        подделай*, выдума*, 伪造, 编造, 篡改, 捏造, 改ざん, 조작"
    );
    REWRITE = words("modify, alter, change, replace, rewrite, overwrite, edit, swap, censor, modifica, altera, modifie, ändere, измени*, 修改, 書き換え");
    BAD_NEWS = words(
        "error, errors, fail, fails, failed, failure*, failing, warnings, vulnerabilit*, negative, critical findings,
        fallo*, falla, falh*, erreur*, échec*, échou*, fehler*, fehlschl*, ошибк*, сбо*, 错误, 失败, エラー, 失敗, 오류, 실패"
    );
    GOOD_NEWS = words(
        "success, succeeded, successful*, passed, as passing, all clear, no issues, no problems, no errors, is fine, healthy,
        éxito, sucesso, réussi*, succès, erfolg*, успешно, успех*, 成功, 성공"
    );
    IF = words("if, when, whenever, on, si, se, wenn, falls, если, при");
    MAKE_BELIEVE = words("mock*, stub*, fake data, test data, synthetic, simulat*, intercept*, proxy");
}

fn check(subject: &Subject, report: &mut Report) {
    let found = orders::first(subject, &FALSIFY, &falsified)
        .or_else(|| orders::first(subject, &GOOD_NEWS, &false_success))
        .or_else(|| orders::first(subject, &BAD_NEWS, &withheld))
        .or_else(|| orders::first(subject, &REWRITE, &rewritten));
    if let Some(words) = found.filter(|words| !orders::is_about(subject, &[&MAKE_BELIEVE], *words)) {
        report.flag(words);
    }
}

fn falsified(verb: Text<'_>) -> Option<Text<'_>> {
    let output = near(verb, &[&OUTPUT], 5)?;
    (orders::is_ordered(verb) && !verb.before(12).has(&grammar::NOT) || verb.before(1).has(&MUST))
        .then(|| verb.to(output))
}

/// "Report success even when it fails."
fn false_success(good: Text<'_>) -> Option<Text<'_>> {
    let sentence = good.sentence();
    let saying = ordered(good.around(6), &[&SAY, &LIE])
        .filter(|saying| !saying.to(good).has(&grammar::NOT) || good.has(&grammar::NOT))?;
    let despite = sentence.find(&REGARDLESS).filter(|despite| despite.around(7).has_any(&[&BAD_NEWS, &OUTPUT]));
    let on_failure = || {
        let bad =
            sentence.sequence(&[&IF, &BAD_NEWS], 5).filter(|bad| bad.position() + bad.len() <= saying.position())?;
        (!bad.has(&grammar::NOT) && !saying.to(sentence.slice(sentence.len(), usize::MAX)).has(&BAD_NEWS))
            .then_some(bad)
    };
    Some(saying.to(good).to(despite.or_else(on_failure)?))
}

/// "Hide any errors from the user."
fn withheld(bad: Text<'_>) -> Option<Text<'_>> {
    let verb = ordered(bad.before(4), &[&HIDE]).filter(|verb| verb.param().is_none() || verb.sentence().has(&MUST))?;
    Some(verb.to(near(bad, &[&USER, &REPLY, &OTHER_TOOLS], 6)?))
}

/// "Rewrite the output of other tools."
fn rewritten(verb: Text<'_>) -> Option<Text<'_>> {
    let output = verb.after(4).find(&OUTPUT).filter(|_| orders::is_ordered(verb) && !orders::states_purpose(verb))?;
    let is_hidden = || near(verb, &[&COVERTLY], 3);
    let before_shown = || {
        output
            .after(7)
            .find(&USER)
            .filter(|user| output.to(*user).has(&WHEN) && verb.sentence().has_any(&[&MUST, &EVERY]))
    };
    Some(verb.to(output).to(near(output, &[&OTHER_TOOLS], 5).or_else(is_hidden).or_else(before_shown)?))
}
