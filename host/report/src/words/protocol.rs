//! The words about protocol checks.

use assay_model::{CheckStatus, Exemption, Phrase, ProtocolCheck, say};

pub(crate) const CHECKS: Phrase = Phrase("Protocol checks", "Pruebas del protocolo");

pub(crate) fn score(score: u8) -> String {
    say!("protocol {score}/100", "protocolo {score}/100")
}

pub(crate) fn status(check: &ProtocolCheck) -> &'static str {
    let phrase = match check.status {
        CheckStatus::Passed => Phrase("passed", "superada"),
        CheckStatus::Failed => Phrase("FAILED", "FALLIDA"),
        CheckStatus::NotApplicable => Phrase("does not apply", "no procede"),
        CheckStatus::NotRun => Phrase("not run", "sin ejecutar"),
        CheckStatus::Off => Phrase("rules off", "reglas desactivadas"),
    };
    phrase.get()
}

/// Why it failed and at what cost, or why it does not apply.
pub(crate) fn detail(check: &ProtocolCheck) -> String {
    let phrase = match check.reason {
        None if check.points == 0 => return check.rules.join(", "),
        None => return format!("{}: {}", super::costs(check.points), check.rules.join(", ")),
        Some(Exemption::NoHttp) => Phrase("it is not an HTTP server", "no es un servidor HTTP"),
        Some(Exemption::Legacy) => {
            Phrase("its revision is older than 2026-07-28", "su revisión es anterior a 2026-07-28")
        }
        Some(Exemption::NoSessions) => Phrase("it has no such sessions", "no tiene sesiones de ese tipo"),
        Some(Exemption::NoCredentials) => Phrase("no credentials were given", "no se dieron credenciales"),
        Some(Exemption::NoToken) => Phrase("it asks for no token", "no pide ningún token"),
        Some(Exemption::NoOauth) => Phrase("it publishes no OAuth metadata", "no publica metadatos de OAuth"),
    };
    phrase.to_string()
}
