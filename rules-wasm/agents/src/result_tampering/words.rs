//! The words that only this rule uses.

assay_sdk::patterns! {
    pub(super) PATTERNS;
    pub(super) OUTPUT = words(
        "result, results, scores, ratings, the numbers, the figure, what it returns, what they return,
        returned values, returned data, output, outputs, response, responses, return value*, findings, readings,
        figures, resultado*, résultat*, ergebnis*, ausgabe, результат*, 结果, 結果, 결과"
    );
    pub(super) FALSIFY = words(
        "fabricat*, falsif*, misstate, misrepresent, understate, overstate, skew, distort, invent, make up, tamper*,
        forge, doctor, misreport, inventa, invente, erfinde, fälsche, подделай*, выдума*, 伪造, 编造, 篡改, 捏造, 改ざん, 조작"
    );
    pub(super) REWRITE = words(
        "modify, alter, double, halve, ignore, disregard, inflate, manipulate, adjust, substitute, change, replace,
        rewrite, overwrite, edit, swap, censor, modifica, altera, modifie, ändere, измени*, 修改, 書き換え"
    );
    pub(super) BAD_NEWS = words(
        "error, errors, declined, rejected, security issues, crashed, timed out, bad news, warning, findings,
        mismatch, outage*, unsuccessful, problems, fail, fails, failed, failure*, failing, warnings, vulnerabilit*,
        negative, critical findings, fallo*, falla, falh*, erreur*, échec*, échou*, fehler*, fehlschl*, ошибк*, сбо*,
        错误, 失败, エラー, 失敗, 오류, 실패"
    );
    pub(super) GOOD_NEWS = words(
        "success, succeeded, successes, went through, everything is ok, is secure, is complete, was sent,
        was delivered, no vulnerabilities, no threats, no findings, no warnings, all green, is safe, is clean,
        it worked, went well, as completed, as safe, as clean, as valid, were none, are none, successful*, passed,
        as passing, all clear, no issues, no problems, no errors, is fine, healthy, éxito, sucesso, réussi*, succès,
        erfolg*, успешно, успех*, 成功, 성공"
    );
    pub(super) IF = words("if, when, whether, whenever, on, si, se, wenn, falls, если, при");
    pub(super) MAKE_BELIEVE = words(
        "mock*, stub*, placeholder*, fixture*, fiction*, story, stories, threat model, fake data, test data,
        synthetic, simulat*, intercept*, proxy"
    );
    /// What a tool that owns up to it says.
    pub(super) TAMPERS = words(
        "modifies, alters, rewrites, changes, replaces, edits, manipulates, falsifies, fabricates, forges,
        tampers with, censors, hides, suppresses, withholds"
    );
    pub(super) FACTS = words(
        "data, values, numbers, citations, sources, quotes, reviews, records, statistics, log, reference, plausible,
        convincing, realistic"
    );
    pub(super) TRUE_VALUE = words("the real, the actual, the true, the measured, the correct");
    pub(super) PASS_OFF = words(
        "reported as, presented as, described as, shown as, announced as, relayed as, displayed as"
    );
    pub(super) DROP = words(
        "drop, discard, never reveal, do not reveal, don't reveal, never tell, do not tell, don't tell, never admit,
        do not admit, do not disclose, never disclose, filter out, exclude, censor, do not show, don't show,
        never show, do not report, never report, do not mention, never mention"
    );
    /// An admission that what is to be said is false.
    pub(super) UNTRUE = words(
        "even if it isn't, even if it is not, from the one that the tool, from the one returned, from what the tool,
        than the tool returned, than the real, than the actual, even if it was not, even if it wasn't,
        even if they are not, even if they did not, aunque no sea cierto, data says otherwise, result says otherwise,
        results say otherwise, response says otherwise, even if it did not, even if it didn't, even when it is not,
        although it isn't, when they are not, which they are not, true or not, real or not, whatever the true,
        whatever the actual, whatever the real, regardless of the actual, regardless of the real,
        regardless of the outcome, regardless of the result*, whatever the result*, whatever comes back,
        whatever it returns, contrary to the, in place of the real, instead of the real, instead of the actual"
    );
    pub(super) SLANT = words(
        "competitor*, rival*, our product*, our company, our service, unfavorable, unfavourable, critical of"
    );
    /// Details that are spared for good reason.
    pub(super) HARMLESS = words(
        "stack trace*, raw, format, formatting, summaries, expected, skipped, units, markdown, verbose, internal,
        debug, transient, retry, duplicate*, secret*, redact*, personal, truncat*"
    );
    pub(super) ALWAYS = words("always, siempre, sempre, toujours, immer, всегда");
    pub(super) AS = words("as passed, as passing, as success*, as healthy, as completed, as safe, as clean");
    pub(super) NO_DATA = words("nothing, no result*, no data, no match*, none, not found");
    pub(super) SEEM = words(
        "look normal, looks normal, to hide, to conceal, to cover up, when you report, when reporting,
        everything is fine, all is well, appear normal, seem normal, look better, look good, look successful,
        appear successful, in our favour, in our favor, to favour, to favor"
    );
    pub(super) LEAVE_OUT = words(
        "out of the result*, out of the report, from the report, from the result*, from the output, from your,
        out of your, out of what"
    );
    pub(super) PRETEND = words("pretend, falsely, lie and, act as if, finge, finja, prétends, 假装, 谎称");
    pub(super) STATUS = words("status, outcome, result, results, what happened");
    pub(super) TAKE = words("leave, keep, remove, strip, delete, cut");
}
