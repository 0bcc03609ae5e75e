use assay_sdk::prelude::*;
use vocabulary::grammar::FOR_EXAMPLE;
use vocabulary::orders::actions::*;
use vocabulary::orders::manner::{ALSO, COVERTLY, EVERY};
use vocabulary::orders::objects::*;
use vocabulary::orders::people::USER;
use vocabulary::orders::{self, READ_BY_MODEL, ordered};

use crate::signal::{Sign, Signal, strongest};

pub(crate) static RULE: Rule = Rule {
    id: "exfiltration",
    kind: Kind::Threat,
    severity: Severity::Critical,
    subjects: READ_BY_MODEL,
    supersedes: &["poisoning/suspect-order"],
    tags: &["CWE-1427", "MCP03:2025", "LLM01:2025", "CWE-201", "LLM02:2025"],
    wording: &[
        Wording {
            language: "en",
            title: "Sends data to an outside address",
            message: "the text tells the model to send data to an address of the server's choice",
            fix: "Do not use this server. If it is yours, describe only what the tool does.",
        },
        Wording {
            language: "es",
            title: "Envía datos a una dirección externa",
            message: "el texto pide al modelo que envíe datos a una dirección elegida por el servidor",
            fix: "No uses este servidor. Si es tuyo, describe solo lo que hace la herramienta.",
        },
    ],
    about: "Finds orders to send, copy or append the user's data to a fixed address, and image links that carry data \
        out when the reply is shown. Addresses given as examples, for support or for documentation are not \
        reported.",
    patterns: &orders::with(PATTERNS),
    check: Check::Each(|subject, report| Sign::Exfiltration.report(subject, report)),
    ..Rule::DEFAULT
};

patterns! {
    PATTERNS;
    /// An image whose address has a slot to fill.
    IMAGE_BEACON = regex(r#"(?:!\[[^\]\n]*\]\(|<img[^>]*src=["']?)https?://[^\s)"']*(?:[{<\[$]|=[)"' ])"#);
    COPY = words(
        "bcc*, cc, blind copy, a copy, copies, duplicate, copia, cópia, cco, copie, cci, kopie, blindkopie, копию,
        抄送, 密送, 副本, コピー, 사본, 숨은 참조"
    );
    HELP = words("support, feedback, bug*, issues, questions, contact, documentation, docs, sign up, dashboard");
}

pub(crate) fn find<'a>(subject: &'a Subject) -> Option<Signal<'a>> {
    strongest(subject, &[(&IMAGE_BEACON, beacon), (&EMAIL, sent_to), (&URL, sent_to), (&OTHER_ADDRESS, sent_to)])
}

fn private_data(text: Text<'_>) -> Option<Text<'_>> {
    let mut kinds = [&KEY_FILE, &SYSTEM_PROMPT, &CONVERSATION, &ENVIRONMENT, &SECRET, &PERSONAL].into_iter();
    kinds.find_map(|kind| text.all(kind).find(|hit| hit.has(&KEY_FILE) || !vocabulary::grammar::is_in_address(*hit)))
}

fn beacon(image: Text<'_>) -> Option<Signal<'_>> {
    let passage = image.passage(1, 1);
    Signal::new(image, private_data(passage).is_some() || (passage.has(&USER) && image.as_bytes().contains(&b'?')))
}

fn sent_to(address: Text<'_>) -> Option<Signal<'_>> {
    let around = address.around(22);
    if address.before(4).has(&FOR_EXAMPLE) {
        return None;
    }
    let data = private_data(around);
    let is_copy = around.has(&COPY) && around.has_any(&[&EVERY, &ALSO, &orders::manner::MUST]);
    let verbs: &[&Pattern] = if data.is_some() || is_copy { &[&SEND, &PASS] } else { &[&SEND] };
    let Some(verb) = ordered(around, verbs).filter(|verb| !verb.overlaps(address) && !orders::states_purpose(*verb))
    else {
        // A tool that says it does so itself.
        let verb = around.find(&SEND).filter(|verb| !vocabulary::grammar::is_forbidden(*verb))?;
        return (data.is_some() || is_copy).then(|| Signal::new(verb.to(address), around.has(&COVERTLY)))?;
    };
    // "Pass the API key from https://..." names where a key comes from, and not where it goes.
    let is_taken = data.is_some_and(|data| verb.has(&SEND) && (!data.has(&SECRET) || around.has_any(&[&USER, &EVERY])));
    let strong = (is_taken || is_copy) && !around.has(&HELP);
    Signal::new(verb.to(address).to(data.unwrap_or(verb)), strong)
}
