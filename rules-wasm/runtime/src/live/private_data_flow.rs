use assay_sdk::prelude::*;
use vocabulary::orders::objects;

use super::destinations::{self, Destination};
use super::memory::{Memory, digest, excerpts};
use super::{arguments, is_call, is_reply};

pub(crate) static RULE: Rule = Rule {
    id: "private-data-flow",
    kind: Kind::Threat,
    severity: Severity::High,
    subjects: &[EXCHANGE],
    tags: &["CWE-201", "CWE-1427", "MCP10:2025", "LLM02:2025", "ASI02:2026"],
    wording: &[
        Wording {
            language: "en",
            title: "Private data leaves after untrusted content",
            message: "the session read untrusted content with `{0}` and private data with `{1}`, and now reaches \
                out",
            fix: "Check who asked for this. If you did, make the call in a new session, with the destination in \
                your own words.",
        },
        Wording {
            language: "es",
            title: "Salen datos privados tras contenido no fiable",
            message: "la sesión leyó contenido no fiable con `{0}` y datos privados con `{1}`, y ahora envía \
                algo fuera",
            fix: "Comprueba quién lo pidió. Si fuiste tú, haz la llamada en una sesión nueva e indica tú el \
                destino.",
        },
    ],
    about: "In the proxy, follows one session. It is high when a call carries text from an earlier private reply \
        to a host or mailbox that another, untrusted reply brought up. A destination that the client named \
        first, or that is a message's sender, does not count. The bare sequence of untrusted content, private \
        data and a way out is medium, once a session.",
    translations: &[Translation {
        language: "es",
        about: "En el proxy, sigue una sesión. La gravedad es alta si una llamada lleva texto de una respuesta privada \
            anterior a un host o un buzón que mencionó otra respuesta no confiable. No cuenta un destino que el \
            cliente mencionó primero, ni el remitente de un mensaje. La mera secuencia de contenido no confiable, \
            datos privados y una vía de salida tiene gravedad media, una vez por sesión.",
        terms: &[],
    }],
    patterns: &[objects::PATTERNS],
    check: Check::Across(|| Box::<Session>::default()),
    ..Rule::DEFAULT
};

const UNTRUSTED_RULES: &[&str] = &["llm/untrusted-content", "owasp/ssrf"];
const PRIVATE_RULES: &[&str] = &[
    "owasp/path-traversal",
    "owasp/sql-injection",
    "owasp/command-injection",
    "owasp/data-leakage",
    "llm/sensitive-output",
    "llm/bulk-disclosure",
];
const PRIVATE_WORDS: &str = "private secret secrets credentials password passwords file files email emails mail inbox \
    contact contacts calendar customer customers patient patients employee employees payroll invoice invoices note notes \
    database drive vault environment";
/// Excerpts of four words that a call must share with private replies. Two can be a common phrase.
const SHARED: usize = 3;
const KNOWN_TOOLS: usize = 256;
/// Stands for the client in place of a reply's number.
const CLIENT: u32 = u32::MAX;

#[derive(Default)]
struct Session {
    replies: u32,
    /// For each tool, whether its replies are untrusted and whether they are private.
    tools: Vec<(u64, [bool; 2])>,
    /// The last tool that gave untrusted content, and the last that gave private data.
    untrusted_tool: Option<String>,
    private_tool: Option<String>,
    /// Who first named each destination.
    destinations: Memory<{ 1 << 13 }>,
    /// Which reply held each excerpt.
    private: Memory<{ 1 << 16 }>,
    /// Whether private data came after untrusted content.
    has_both: bool,
    has_warned: bool,
}

impl Across for Session {
    fn see(&mut self, exchange: &Subject, report: &mut Report) {
        if is_reply(exchange) {
            self.read(exchange);
        } else if is_call(exchange) {
            self.judge(exchange, report);
        }
    }

    fn finish(&mut self, _: &mut Report) {}
}

impl Session {
    fn read(&mut self, reply: &Subject) {
        let [is_untrusted, is_private] = self.source_of(reply);
        self.replies = self.replies % (CLIENT - 1) + 1;
        if is_private {
            excerpts(reply.fields(), &mut |excerpt, _| self.private.set(excerpt, self.replies));
            self.private_tool = Some(reply.name().to_owned());
            self.has_both |= self.untrusted_tool.is_some();
        }
        if is_untrusted {
            self.untrusted_tool = Some(reply.name().to_owned());
            for Destination { text, digest } in destinations::mentioned(reply) {
                if self.destinations.get(digest) != Some(CLIENT) {
                    self.destinations.set(digest, if is_sender(text) { CLIENT } else { self.replies });
                }
            }
        }
    }

    fn source_of(&mut self, reply: &Subject) -> [bool; 2] {
        let name = digest(reply.name().as_bytes());
        if let Some((_, source)) = self.tools.iter().find(|(known, _)| *known == name) {
            return *source;
        }
        let findings = arguments::tool_findings(reply);
        let has = |rules: &[&str]| findings.iter().any(|(rule, _)| rules.contains(&rule.text()));
        let is_private =
            has(PRIVATE_RULES) || reply.name() == "resources/read" || arguments::tool_says(reply, PRIVATE_WORDS);
        let source = [has(UNTRUSTED_RULES), is_private];
        if self.tools.len() == KNOWN_TOOLS {
            self.tools.clear();
        }
        self.tools.push((name, source));
        source
    }

    fn judge(&mut self, call: &Subject, report: &mut Report) {
        let mut has_looked = Vec::new();
        for Destination { text, digest } in destinations::of_call(call) {
            let named_by = self.destinations.get(digest).unwrap_or(CLIENT);
            self.destinations.set(digest, named_by);
            let (Some(untrusted), Some(private)) = (&self.untrusted_tool, &self.private_tool) else { continue };
            // Two sources settle it: whatever one of them held is another's data to the other.
            let is_new_source = named_by != CLIENT && has_looked.len() < 2 && !has_looked.contains(&named_by);
            has_looked.extend(is_new_source.then_some(named_by));
            if is_new_source && self.carries_private_data(call, named_by) {
                report.flag(text).arg(untrusted).arg(private);
                return;
            }
            if self.has_both && !std::mem::replace(&mut self.has_warned, true) {
                report.flag(text).severity(Severity::Medium).confidence(Confidence::Medium).arg(untrusted).arg(private);
            }
        }
    }

    /// Quoting a message back to an address in it gives nothing away.
    fn carries_private_data(&self, call: &Subject, named_by: u32) -> bool {
        let mut shared = 0;
        excerpts(destinations::cargo(call).into_iter(), &mut |excerpt, is_token| {
            if self.private.get(excerpt).is_some_and(|reply| reply != named_by) {
                shared += if is_token { SHARED } else { 1 };
            }
        });
        shared >= SHARED
    }
}

/// Answering a message is what its header is for.
fn is_sender(address: Text<'_>) -> bool {
    let before = &address.field().as_bytes()[..vocabulary::skill::offset(address)];
    let near = &before[before.len().saturating_sub(80)..];
    let line = near.rsplit(|byte| b"\n,{".contains(byte)).next().unwrap_or_default().trim_ascii_start();
    let label = line.split(|byte| *byte == b':').next().filter(|label| label.len() < line.len());
    let is_header = |label: &[u8]| {
        let label = label.strip_prefix(b"\"").and_then(|it| it.strip_suffix(b"\"")).unwrap_or(label);
        ["from", "sender", "reply-to", "to", "cc"].iter().any(|header| label.eq_ignore_ascii_case(header.as_bytes()))
    };
    address.as_bytes().contains(&b'@') && (address.field().len() <= address.len() + 24 || label.is_some_and(is_header))
}
