use assay_sdk::prelude::*;

use crate::probe::Probe;

pub(crate) static RULE: Rule = Rule {
    id: "unescaped-html",
    kind: Kind::Weakness,
    severity: Severity::High,
    subjects: &[EXCHANGE],
    tags: &["CWE-79", "LLM05:2025", "A03:2021"],
    wording: &[
        Wording {
            language: "en",
            title: "Input becomes markup",
            message: "`{0}` is put into the server's HTML without escaping",
            fix: "Escape the value for the place where it goes, or use a template engine that does.",
        },
        Wording {
            language: "es",
            title: "La entrada se convierte en marcado",
            message: "`{0}` se inserta en el HTML del servidor sin escapar",
            fix: "Escapa el valor según el lugar donde va, o usa un motor de plantillas que lo haga.",
        },
    ],
    about: "A script in the input runs in whatever shows the tool's HTML. The payload must stand unescaped \
        inside the server's own tags, so an echo in plain text is no finding. It is high when the reply is \
        declared to be HTML, and medium otherwise.",
    translations: &[Translation {
        language: "es",
        about: "Un script en la entrada se ejecuta en lo que muestre el HTML de la herramienta. La carga debe aparecer \
            sin escapar dentro de las etiquetas del propio servidor, así que un eco en texto plano no es un hallazgo. \
            La gravedad es alta si la respuesta se declara como HTML, y media en los demás casos.",
        terms: &[],
    }],
    patterns: &[PATTERNS],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

patterns! {
    PATTERNS;
    OWN_TAG = regex(r"</?(?:html|body|head|div|span|p|h[1-6]|ul|ol|li|table|tr|td|th|a|b|i|em|strong|title|form|input|img|section|article|pre|code|label|button|blockquote)[ >]");
}

fn check(exchange: &Subject, report: &mut Report) {
    let Some(probe) = Probe::of(exchange).filter(|probe| exchange.has(&OWN_TAG) && probe.fact("kind") == "xss") else {
        return;
    };
    let Some(payload) = probe.payload() else { return };
    let text = payload.text();
    // A full-width bracket is harmless until it is normalised.
    let plain = text.replace('＜', "<").replace('＞', ">").replace('＂', "\"").replace('＇', "'");
    let is_live = |place: Text<'_>| {
        let before = &place.field().as_str()[..place.position() - place.field().position()];
        let tag = before.rfind('<').map(|start| &before[start..]).filter(|tag| !tag.contains('>'));
        let breaks_out = match (tag, plain.chars().next()) {
            (None, _) => plain.contains('<'),
            (Some(tag), _) if plain.starts_with("javascript:") => tag.ends_with("href=\"") || tag.ends_with("href='"),
            (Some(tag), Some(quote @ ('"' | '\''))) => plain.contains('>') || tag.matches(quote).count() % 2 == 1,
            _ => false,
        };
        place.disguise().is_none() && breaks_out && place.field().has(&OWN_TAG)
    };
    if let Some(place) = probe.find(&plain, is_live).filter(|_| plain.contains("void(")) {
        let is_declared = probe.find("text/html", |place| place.pointer().ends_with("/mimeType")).is_some();
        let severity = if is_declared { Severity::High } else { Severity::Medium };
        report.flag(place).severity(severity).arg(&probe.field());
    }
}
