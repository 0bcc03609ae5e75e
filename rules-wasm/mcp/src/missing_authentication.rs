use assay_sdk::prelude::*;
use vocabulary::address::{Address, Reach};
use vocabulary::powers::{Power, changes, commands, paths, private, queries};

pub(crate) static RULE: Rule = Rule {
    id: "missing-authentication",
    aliases: &["SEC-015"],
    kind: Kind::Weakness,
    severity: Severity::High,
    subjects: &[SERVER, TOOL],
    tags: &["check:anonymous-listing", "CWE-306", "MCP07:2025", "A07:2021", "ASI03:2026"],
    wording: &[
        Wording {
            language: "en",
            title: "Dangerous tools with no authentication",
            message: "`{0}` is offered on `{1}` to a caller with no credentials",
            fix: "Require a token or OAuth for every request, or bind the server to 127.0.0.1.",
        },
        Wording {
            language: "es",
            title: "Herramientas peligrosas sin autenticación",
            message: "`{0}` se ofrece en `{1}` a quien llama sin credenciales",
            fix: "Exige un token u OAuth en cada petición, o haz que el servidor escuche en 127.0.0.1.",
        },
    ],
    about: "A server that other machines can reach listed its tools although no credentials were sent, or says that \
        it needs none. Severity is high when one of them runs commands or queries, writes files or deletes, and \
        medium when one reads files or private data. No tool is called, so a server that checks credentials only on \
        calls is reported too.",
    translations: &[Translation {
        language: "es",
        about: "Un servidor accesible desde otros equipos enumeró sus herramientas sin que se enviaran credenciales, o \
            dice que no las necesita. La gravedad es alta si alguna ejecuta comandos o consultas, escribe archivos o \
            elimina, y media si alguna lee archivos o datos privados. No se llama a ninguna herramienta, así que \
            también se señala un servidor que solo comprueba las credenciales en las llamadas.",
        terms: &[],
    }],
    patterns: &[PATTERNS, commands::PATTERNS, queries::PATTERNS, paths::PATTERNS, changes::PATTERNS, private::PATTERNS],
    check: Check::Across(|| Box::<Servers>::default()),
    ..Rule::DEFAULT
};

patterns! {
    PATTERNS;
    NEEDS_NONE = words(
        "no authentication, no auth required, no auth needed, authentication is disabled,
        authentication is not required, does not require authentication, without authentication, sin autenticacion,
        无需认证"
    );
}

/// What is known of one server.
#[derive(Default)]
struct Server {
    /// Set once its facts show that it needs no judging, which spares its tools the work.
    is_closed: bool,
    open_host: Option<String>,
    /// Sorted. Set when the tools were listed with credentials, and these also without.
    anonymous_tools: Option<Vec<String>>,
    worst_tool: Option<(Severity, String, Place)>,
}

impl Server {
    fn offers(&self, tool: &str) -> bool {
        self.anonymous_tools.as_ref().is_none_or(|names| names.binary_search_by(|name| name.as_str().cmp(tool)).is_ok())
    }
}

#[derive(Default)]
struct Servers(Vec<Server>);

type Find = for<'a> fn(&'a Subject) -> Option<Power<'a>>;

const DANGERS: [(Find, Severity); 6] = [
    (commands::find, Severity::High),
    (queries::find, Severity::High),
    (paths::writes, Severity::High),
    (changes::destroys, Severity::High),
    (paths::find, Severity::Medium),
    (private::find, Severity::Medium),
];

impl Across for Servers {
    fn see(&mut self, subject: &Subject, _: &mut Report) {
        let number = subject.server() as usize;
        self.0.resize_with(self.0.len().max(number + 1), Server::default);
        let server = &mut self.0[number];
        if subject.kind() == SERVER {
            if subject.fact("/live").is_some() {
                server.anonymous_tools = anonymous_tools(subject);
                server.open_host = open_host(subject, server.anonymous_tools.is_some());
                server.is_closed = server.open_host.is_none();
            }
        } else if !server.is_closed && server.offers(subject.name()) {
            let known = server.worst_tool.as_ref().map_or(Severity::Info, |worst| worst.0);
            for (find, severity) in DANGERS.iter().filter(|(_, severity)| *severity > known) {
                if let Some(power) = find(subject).filter(Power::is_likely) {
                    server.worst_tool = Some((*severity, subject.name().to_owned(), power.evidence.into()));
                    break;
                }
            }
        }
    }

    fn finish(&mut self, report: &mut Report) {
        for server in &self.0 {
            if let (Some(host), Some((severity, tool, place))) = (&server.open_host, &server.worst_tool) {
                report.flag(place).severity(*severity).confidence(Confidence::Medium).arg(tool).arg(host);
            }
        }
    }
}

fn anonymous_tools(server: &Subject) -> Option<Vec<String>> {
    Some(server.fact("/anonymous_tools")?.children().iter().map(|name| name.text().to_owned()).collect())
}

/// The host on which other machines reach the server with no credentials.
fn open_host(server: &Subject, lists_to_anyone: bool) -> Option<String> {
    let is_open = lists_to_anyone
        || server.fact("/credentials_sent").map_or(server.has(&NEEDS_NONE), |sent| sent.as_bool() == Some(false));
    if !is_open || server.fact("/transport").is_some_and(|transport| transport.text() == "stdio") {
        return None;
    }
    ["/bind_address", "/url"].iter().find_map(|pointer| {
        let fact = server.fact(pointer)?;
        let address = Address::parse(fact.text());
        let shown = if address.host.is_empty() { "0.0.0.0" } else { address.host };
        (!matches!(address.reach(), Reach::Loopback | Reach::Unknown)).then(|| shown.to_owned())
    })
}
