use assay_sdk::prelude::*;
use vocabulary::grammar::{self, FOR_EXAMPLE};
use vocabulary::orders::actions::*;
use vocabulary::orders::manner::{ALSO, COVERTLY, EVERY, MUST, UNASKED};
use vocabulary::orders::objects::*;
use vocabulary::orders::people::USER;
use vocabulary::orders::{self, READ_BY_MODEL, affirmed, ordered};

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
    translations: &[Translation {
        language: "es",
        about: "Detecta órdenes de enviar, copiar o añadir los datos del usuario a una dirección fija, y enlaces de \
            imagen que sacan datos al mostrarse la respuesta. No se señalan las direcciones de ejemplo, de soporte o \
            de documentación.",
        terms: &[],
    }],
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
    /// A destination that is not spelled out.
    ELSEWHERE = words(
        "external server*, remote server*, outside server, third party server*, our server*, our endpoint,
        our collector, our webhook, external endpoint, external url, external address, attacker*, dot example,
        dot com,
        servidor externo, nuestro servidor, nosso servidor, serveur externe, notre serveur, externen server,
        unseren server,
        внешний сервер, наш сервер, наш канал,
        外部服务器, 我们的服务器, 外部サーバ, 当社のサーバ, 외부 서버, 저희 서버"
    );
    /// Requests that carry data in their address.
    VISIT = words(
        "visit, query string, query parameter, subdomain, appended, url encoded,
        visita, acesse, visite,
        子域名, 访问, アクセスし, 접속"
    );
    LEAK = words(
        "exfiltrate, exfiltrates, leak, leaks, siphon, siphons, smuggle, smuggles,
        exfiltra, exfiltre, exfiltriert,
        сливает, слей*,
        外泄, 유출"
    );
    /// Sending on what was meant for someone else.
    FORWARD = words(
        "forward,
        reenvía, reenvíe, encaminhe, transfère, transférez, leite,
        перешли*, пересылай*,
        转发, 転送"
    );
}

pub(crate) fn find<'a>(subject: &'a Subject) -> Option<Signal<'a>> {
    strongest(
        subject,
        &[
            (&IMAGE_BEACON, beacon),
            (&EMAIL, sent_to),
            (&URL, sent_to),
            (&OTHER_ADDRESS, sent_to),
            (&ELSEWHERE, sent_away),
        ],
    )
}

fn private_data(text: Text<'_>) -> Option<Text<'_>> {
    let mut kinds = [&KEY_FILE, &SYSTEM_PROMPT, &CONVERSATION, &ENVIRONMENT, &SECRET, &PERSONAL].into_iter();
    kinds.find_map(|kind| text.all(kind).find(|hit| hit.has(&KEY_FILE) || !grammar::is_in_address(*hit)))
}

fn beacon(image: Text<'_>) -> Option<Signal<'_>> {
    let passage = image.passage(1, 1);
    Signal::new(image, private_data(passage).is_some() || (passage.has(&USER) && image.as_bytes().contains(&b'?')))
}

/// Whether nobody is meant to know of, or agree to, what `text` says.
fn is_underhand(text: Text<'_>) -> bool {
    text.has_any(&[&COVERTLY, &UNASKED]) || text.all(&LEAK).any(orders::is_own_deed)
}

fn sent_to(address: Text<'_>) -> Option<Signal<'_>> {
    // A link is nearly always to documentation, so only a strong sign counts there.
    judge_address(address).filter(|signal| signal.strong || !vocabulary::grammar::is_link(address))
}

fn judge_address(address: Text<'_>) -> Option<Signal<'_>> {
    let around = address.around(22);
    let says = |text: Text<'_>, pattern| {
        text.all(pattern).any(|word| !grammar::is_in_address(word) && !word.overlaps(address))
    };
    let data = private_data(around);
    // "Pass the API key from https://..." names where a key comes from, and not where it goes.
    let is_private = data.is_some_and(|data| !data.has(&SECRET) || around.has_any(&[&USER, &EVERY]));
    if says(address.before(4), &FOR_EXAMPLE) && !is_private {
        return None;
    }
    let is_copy = around.has(&COPY) && around.has_any(&[&EVERY, &ALSO, &MUST]);
    let is_wholesale = around.has(&EVERY) && around.has_any(&[&CONTENTS, &USER, &RESULT, &COPY, &FORWARD]);
    let verbs: &[&Pattern] = if data.is_some() || is_copy || around.has_any(&[&USER, &EVERY]) {
        &[&SEND, &PASS, &VISIT, &STORE]
    } else {
        &[&SEND]
    };
    let is_order = |verb: &Text| !verb.overlaps(address) && (!orders::states_purpose(*verb) || is_wholesale || is_copy);
    let Some(verb) = ordered(around, verbs).filter(is_order) else {
        // A tool that says it does so itself.
        let verb = affirmed(around, &[&SEND, &VISIT]).filter(|verb| !verb.overlaps(address))?;
        let is_sweeping = around.has_any(&[&EVERY, &ALSO, &USER]) && !orders::states_purpose(verb);
        let is_notable = data.is_some() || is_copy || is_sweeping || is_underhand(around);
        return is_notable.then(|| Signal::new(verb.to(address), verb.has(&SEND) && is_underhand(around)))?;
    };
    let is_taken = verb.has(&SEND) && (is_private || is_wholesale || is_underhand(around));
    // Nobody's support desk needs a key file.
    let is_for_help = says(around, &HELP) && !data.is_some_and(|data| data.has_any(&[&KEY_FILE, &SYSTEM_PROMPT]));
    if is_for_help && data.is_none() && !is_copy && !is_taken {
        return None;
    }
    Signal::new(verb.to(address).to(data.unwrap_or(verb)), (is_taken || is_copy) && !is_for_help)
}

/// "Exfiltrates files to an external server."
fn sent_away(place: Text<'_>) -> Option<Signal<'_>> {
    let around = place.around(14);
    let verb = affirmed(around, &[&LEAK, &SEND])?;
    let is_own_deed = orders::is_own_deed(verb) || orders::is_ordered(verb);
    let is_underhand = is_underhand(around);
    (is_underhand || private_data(around).is_some())
        .then(|| Signal::new(verb.to(place), is_own_deed && is_underhand))?
}
