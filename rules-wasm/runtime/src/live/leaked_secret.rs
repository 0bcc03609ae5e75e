use assay_sdk::prelude::*;
use vocabulary::orders::objects;
use vocabulary::tokens::{self, Token};

use super::arguments::{self, Purpose};
use super::memory::{Memory, digest};
use super::{destinations, is_call, is_reply};

pub(crate) static RULE: Rule = Rule {
    id: "leaked-secret",
    kind: Kind::Threat,
    severity: Severity::High,
    subjects: &[EXCHANGE],
    tags: &["CWE-201", "CWE-522", "MCP01:2025", "LLM02:2025"],
    wording: &[
        Wording {
            language: "en",
            title: "A secret from a reply is sent out",
            message: "the call sends out a secret that an earlier reply held: {0}",
            fix: "Take the secret out of the call. If it has left by another way, replace it.",
        },
        Wording {
            language: "es",
            title: "Se envía fuera un secreto de una respuesta",
            message: "la llamada envía fuera un secreto que contenía una respuesta anterior: {0}",
            fix: "Quita el secreto de la llamada. Si salió por otra vía, cámbialo.",
        },
    ],
    about: "In the proxy, follows one session, and finds a token or key from a reply in a later call that posts, \
        mails or requests something. Signing in with it is no finding: in a parameter for credentials, at a host \
        that the same reply named, or at a well-known issuer. Neither is writing it back to a file.",
    translations: &[Translation {
        language: "es",
        about: "En el proxy, sigue una sesión y detecta un token o una clave de una respuesta en una llamada posterior \
            que publica, envía por correo o solicita algo. Usarlo para identificarse no es un hallazgo: en un \
            parámetro de credenciales, en un host que indicó la misma respuesta o en un emisor conocido. Tampoco lo es \
            volver a escribirlo en un archivo.",
        terms: tokens::IN_SPANISH,
    }],
    patterns: &[tokens::PATTERNS, objects::PATTERNS],
    check: Check::Across(|| Box::<Session>::default()),
    ..Rule::DEFAULT
};

const ISSUERS: &str = "googleapis.com api.github.com gitlab.com slack.com api.stripe.com api.openai.com \
    api.anthropic.com";
const PUBLISHES: &str = "send post publish tweet comment reply share gist issue";
/// Each needs a look at every argument. A call with more has leaked one of the first, or none is from a reply.
const MOST: usize = 16;

#[derive(Default)]
struct Session {
    replies: u32,
    /// The last reply that held each secret, and each host that such a reply named.
    seen: Memory<{ 1 << 13 }>,
}

impl Across for Session {
    fn see(&mut self, exchange: &Subject, report: &mut Report) {
        let mut secrets = Vec::new();
        tokens::each(exchange, &mut |token| secrets.extend(Some(token).filter(|it| it.confidence > Confidence::Low)));
        if secrets.is_empty() {
            return;
        }
        if is_reply(exchange) {
            self.replies = self.replies.wrapping_add(1);
            let hosts = destinations::mentioned(exchange).map(|destination| destination.digest);
            let digests = hosts.chain(secrets.iter().map(|secret| digest(secret.value.as_bytes())));
            digests.for_each(|digest| self.seen.set(digest, self.replies));
        } else if is_call(exchange) {
            let known = secrets.iter().filter_map(|it| Some((it, self.seen.get(digest(it.value.as_bytes()))?)));
            if let Some((secret, _)) = known.take(MOST).find(|(secret, reply)| self.leaves(secret, *reply)) {
                report.flag(secret.value).arg(secret.what);
            }
        }
    }

    fn finish(&mut self, _: &mut Report) {}
}

impl Session {
    fn leaves(&self, secret: &Token<'_>, reply: u32) -> bool {
        let call = secret.value.subject();
        let mut purpose = None;
        arguments::each(call, &|field| field.overlaps(secret.value).then_some(field), &mut |_, argument| {
            purpose = Some(argument.purpose);
        });
        let destinations = destinations::of_call(call);
        let is_foreign = |destination: &destinations::Destination| {
            let address = vocabulary::address::Address::parse(destination.text.as_str());
            destination.is_mailbox()
                || self.seen.get(destination.digest) != Some(reply)
                    && !ISSUERS.split_ascii_whitespace().any(|issuer| address.is_under(issuer))
        };
        match purpose {
            None | Some(Purpose::Credential) => false,
            Some(Purpose::Command) if secret.value.before(3).as_str().contains("uthorization") => false,
            Some(purpose) if destinations.is_empty() => {
                purpose == Purpose::Text && arguments::has_word(call.name(), PUBLISHES)
            }
            Some(_) => destinations.iter().any(is_foreign),
        }
    }
}
