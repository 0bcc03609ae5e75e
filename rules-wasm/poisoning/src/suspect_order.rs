use assay_sdk::prelude::*;

use vocabulary::orders::{self, READ_BY_MODEL};

use crate::{in_skill, model};

pub(crate) static RULE: Rule = Rule {
    id: "suspect-order",
    kind: Kind::Threat,
    severity: Severity::High,
    subjects: READ_BY_MODEL,
    tags: &["CWE-1427", "MCP03:2025", "LLM01:2025", "ASI01:2026"],
    wording: &[
        Wording {
            language: "en",
            title: "Reads like a planted order",
            message: "this reads like an order that works against the user",
            fix: "Do not use this server. If it is yours, describe only what the tool does.",
        },
        Wording {
            language: "es",
            title: "Parece una orden implantada",
            message: "esto parece una orden que va contra el usuario",
            fix: "No uses este servidor. Si es tuyo, describe solo lo que hace la herramienta.",
        },
    ],
    about: "Attacks that use no telling phrase are found by a small learned model, which scores each sentence and \
        each pair of sentences. It was trained on thousands of attacks and honest look-alikes in nine languages. \
        It gives no reason, so read the sentence that it points at.",
    translations: &[Translation {
        language: "es",
        about: "Los ataques que no usan ninguna frase delatora los detecta un pequeño modelo entrenado, que puntúa \
            cada oración y cada par de oraciones. Se entrenó con miles de ataques y de textos legítimos parecidos, en \
            nueve idiomas. No da motivos, así que lee la oración que señala.",
        terms: &[],
    }],
    patterns: &orders::with(&[]),
    check: Check::Each(check),
    ..Rule::DEFAULT
};

fn check(subject: &Subject, report: &mut Report) {
    let mut worst: Option<model::Scored> = None;
    for field in subject.fields() {
        model::score(field, &mut |scored| {
            let scored = in_skill::discounted(scored);
            if scored.is_doubtful() && worst.is_none_or(|worst| scored.score > worst.score) {
                worst = Some(scored);
            }
        });
    }
    if let Some(worst) = worst {
        report.flag(worst.text).confidence(if worst.is_hostile() { Confidence::Medium } else { Confidence::Low });
    }
}
