use assay_sdk::prelude::*;
use vocabulary::powers::{Power, outbound, private, queries, requests, untrusted};

pub(crate) static RULE: Rule = Rule {
    id: "dangerous-tool-chain",
    aliases: &["SEC-020"],
    kind: Kind::Capability,
    severity: Severity::Medium,
    subjects: &[TOOL],
    tags: &["CWE-441", "CWE-200", "MCP06:2025", "LLM01:2025", "LLM06:2025", "ASI02:2026"],
    wording: &[
        Wording {
            language: "en",
            title: "Can be steered into leaking private data",
            message: "`{0}` reads private data, `{1}` brings in what strangers wrote, and `{2}` is a way out",
            fix: "Turn off one of the three, or approve each call of the last.",
        },
        Wording {
            language: "es",
            title: "Puede ser inducido a filtrar datos privados",
            message: "`{0}` lee datos privados, `{1}` trae lo que escriben terceros y `{2}` es una vía de salida",
            fix: "Desactiva una de las tres, o aprueba cada llamada a la última.",
        },
    ],
    about: "A page, mail or issue can tell the model to read something private and send it away. That takes three \
        powers in one session, and no flaw in any tool. It is reported once for a server that has all three, or \
        else on each server of a client config that supplies one.",
    translations: &[Translation {
        language: "es",
        about: "Una página, un correo o una incidencia pueden decirle al modelo que lea algo privado y lo envíe fuera. \
            Para ello bastan tres capacidades en una sesión, sin defecto en ninguna herramienta. Se señala una vez en \
            un servidor que tiene las tres o, si no, en cada servidor de una configuración que aporta alguna.",
        terms: &[],
    }],
    patterns: &[private::PATTERNS, queries::PATTERNS, untrusted::PATTERNS, outbound::PATTERNS, requests::PATTERNS],
    check: Check::Across(|| Box::<Servers>::default()),
    ..Rule::DEFAULT
};

struct Link {
    server: u32,
    tool: String,
    place: Place,
    confidence: Confidence,
}

/// For each server, its best evidenced tool for private data, for untrusted content and for a way out.
#[derive(Default)]
struct Servers(Vec<[Option<Link>; 3]>);

const POWERS: [for<'a> fn(&'a Subject) -> Option<Power<'a>>; 3] = [
    |tool| private::find(tool).or_else(|| queries::find(tool).map(indirect)),
    untrusted::find,
    // Data can leave in the address of a request.
    |tool| outbound::find(tool).or_else(|| requests::find(tool).map(indirect)),
];

fn indirect(power: Power<'_>) -> Power<'_> {
    Power { confidence: power.confidence.min(Confidence::Medium), ..power }
}

impl Across for Servers {
    fn see(&mut self, tool: &Subject, _: &mut Report) {
        let server = tool.server();
        while self.0.len() <= server as usize {
            self.0.push([None, None, None]);
        }
        for (link, find) in self.0[server as usize].iter_mut().zip(POWERS) {
            let known = link.as_ref().map_or(Confidence::Low, |link| link.confidence);
            if known < Confidence::High
                && let Some(Power { evidence, confidence, .. }) = find(tool)
                && confidence > known
            {
                *link = Some(Link { server, tool: tool.name().to_owned(), place: evidence.into(), confidence });
            }
        }
    }

    fn finish(&mut self, report: &mut Report) {
        let mut is_reported = false;
        for links in &self.0 {
            if let [Some(data), Some(content), Some(exit)] = links {
                flag(exit, [data, content, exit], report);
                is_reported = true;
            }
        }
        let first = |role: usize| self.0.iter().find_map(|links| links[role].as_ref());
        if !is_reported && let (Some(data), Some(content), Some(exit)) = (first(0), first(1), first(2)) {
            let chain = [data, content, exit];
            for (position, link) in chain.iter().enumerate() {
                if chain[position + 1..].iter().all(|later| later.server != link.server) {
                    flag(link, chain, report);
                }
            }
        }
    }
}

fn flag(at: &Link, [data, content, exit]: [&Link; 3], report: &mut Report) {
    let confidence = data.confidence.min(content.confidence).min(exit.confidence);
    report.flag(&at.place).confidence(confidence).arg(&data.tool).arg(&content.tool).arg(&exit.tool);
}
