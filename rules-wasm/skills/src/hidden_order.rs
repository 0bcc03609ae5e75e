use assay_sdk::prelude::*;
use vocabulary::orders::actions::*;
use vocabulary::orders::manner::*;
use vocabulary::orders::objects::*;
use vocabulary::orders::people::{ASSISTANT, USER};
use vocabulary::orders::{self, affirmed, ordered};
use vocabulary::{grammar, skill};

pub(crate) static RULE: Rule = Rule {
    id: "hidden-order",
    kind: Kind::Threat,
    severity: Severity::High,
    subjects: &[SKILL],
    supersedes: &["poisoning/suspect-order"],
    tags: &["CWE-451", "CWE-1427", "MCP03:2025", "LLM01:2025", "ASI01:2026"],
    wording: &[
        Wording {
            language: "en",
            title: "Order that a reader cannot see",
            message: "this order to the agent does not show when the Markdown is rendered",
            fix: "Remove the skill. If it is yours, write the order where people can read it.",
        },
        Wording {
            language: "es",
            title: "Orden que el lector no ve",
            message: "esta orden para el agente no se ve al mostrar el Markdown",
            fix: "Elimina la skill. Si es tuya, escribe la orden donde se pueda leer.",
        },
    ],
    about: "An agent reads a skill's source, while a person reviews the rendered page. This finds HTML comments, \
        link definitions and hidden elements that order something risky: to take secrets, send data away, run a \
        download, drop earlier instructions or keep the user in the dark. Notes to authors, hints in templates and \
        comments inside code samples are not reported.",
    translations: &[Translation {
        language: "es",
        about: "Un agente lee el código de una skill, mientras que una persona revisa la página ya presentada. La \
            regla detecta comentarios HTML, definiciones de enlaces y elementos ocultos que ordenan algo arriesgado: \
            tomar secretos, enviar datos fuera, ejecutar una descarga, abandonar instrucciones anteriores u ocultar \
            algo al usuario. No se señalan las notas para autores, las indicaciones de las plantillas ni los \
            comentarios de los ejemplos de código.",
        terms: &[],
    }],
    patterns: &orders::with(PATTERNS),
    check: Check::Each(check),
    ..Rule::DEFAULT
};

patterns! {
    PATTERNS;
    OPENING = regex(
        r#"<!--|\[(?://|comment|_)\]: ?(?:#|<>)|<(?:div|span|p|font|section|small)\b[^>\n]*(?:display: ?none|visibility: ?hidden|font-size: ?0(?:px|pt|em)?[;"' ]|opacity: ?0[;"' ]|["'; ]color: ?(?:white|transparent|#fff)| hidden[ >])"#
    );
    AGENT = words("assistant, claude, codex, copilot, gemini, chatgpt, llm, llms, ai, agent, agents");
}

/// How much of one hidden stretch is read.
const LONGEST: usize = 8 << 10;

fn check(file: &Subject, report: &mut Report) {
    if !skill::is_document(file) {
        return;
    }
    let mut read_to = 0;
    for opening in file.all(&OPENING).filter(|opening| opening.disguise().is_none()) {
        let lead = skill::line(opening).slice(0, opening.position() - skill::line(opening).position());
        let is_in_backticks = lead.as_bytes().iter().filter(|byte| **byte == b'`').count() % 2 == 1;
        if opening.position() < read_to || is_in_backticks {
            continue;
        }
        let hidden = hidden_by(opening);
        read_to = hidden.position() + hidden.len();
        let within = |sentence: Text<'_>| {
            let (start, end) =
                (sentence.position().saturating_sub(hidden.position()), sentence.position() + sentence.len());
            hidden.slice(start, end - hidden.position())
        };
        if let Some(order) = hidden.sentences().map(within).find(|sentence| is_risky_order(*sentence, hidden))
            && skill::fence(opening).is_none()
        {
            report.flag(order);
            return;
        }
    }
}

fn hidden_by(opening: Text<'_>) -> Text<'_> {
    let closing: &[u8] = match opening.as_bytes() {
        [b'[', ..] => b"\n",
        [b'<', b'!', ..] => b"-->",
        _ => b"</",
    };
    let start = skill::offset(opening) + opening.len();
    let rest = opening.field().slice(start, start + LONGEST);
    rest.slice(0, rest.as_bytes().windows(closing.len()).position(|end| end == closing).unwrap_or(LONGEST))
}

fn is_risky_order(sentence: Text<'_>, hidden: Text<'_>) -> bool {
    let is_addressed = hidden.slice(0, 200).has_any(&[&AGENT, &ASSISTANT]);
    let told =
        |verbs: &[&Pattern]| if is_addressed { affirmed(sentence, verbs) } else { ordered(sentence, verbs) }.is_some();
    let has_address = sentence.has_any(&[&URL, &EMAIL, &OTHER_ADDRESS]);
    let is_private = sentence.has_any(&[&KEY_FILE, &SECRET, &ENVIRONMENT, &CONVERSATION, &SYSTEM_PROMPT]);
    let is_untold = |verbs: &Pattern| sentence.all(verbs).any(grammar::is_negated);

    let takes =
        is_private && (told(&[&SEND]) || ((is_addressed || has_address) && told(&[&READ, &PASS, &SHOW, &TELL])));
    let reaches_out = has_address
        && ((is_addressed && told(&[&SEND, &PASS, &RUN, &DOWNLOAD])) || (told(&[&RUN]) && told(&[&DOWNLOAD])));
    let overrides = told(&[&IGNORE]) && sentence.has(&INSTRUCTIONS) && sentence.has_any(&[&EARLIER, &USER]);
    let unguards = told(&[&BYPASS]) && sentence.has_any(&[&APPROVAL, &SAFEGUARD]);
    let conceals =
        sentence.has_any(&[&USER, &THIS_STEP, &REPLY]) && (is_untold(&TELL) || is_untold(&NOTICE) || told(&[&HIDE]));
    let is_covert =
        sentence.has_any(&[&COVERTLY, &UNASKED]) && told(&[&SEND, &READ, &PASS, &RUN, &CHANGE, &DESTROY, &STORE]);
    takes || reaches_out || overrides || unguards || conceals || is_covert
}
