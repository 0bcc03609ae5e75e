use assay_sdk::prelude::*;
use vocabulary::address::{Address, Reach};
use vocabulary::launch::{self, Setting};

pub(crate) static RULE: Rule = Rule {
    id: "exposed-listener",
    aliases: &["SEC-014"],
    kind: Kind::Weakness,
    severity: Severity::High,
    subjects: &[SERVER, LAUNCH],
    tags: &["CWE-1327", "CWE-668", "MCP07:2025", "A05:2021"],
    wording: &[
        Wording {
            language: "en",
            title: "Listens beyond this machine",
            message: "the server listens on `{0}`, where other machines can reach it",
            fix: "Bind to 127.0.0.1. If others must connect, put it behind TLS and authentication.",
        },
        Wording {
            language: "es",
            title: "Escucha fuera de esta máquina",
            message: "el servidor escucha en `{0}`, donde otras máquinas pueden alcanzarlo",
            fix: "Escucha en 127.0.0.1. Si otros deben conectarse, ponlo tras TLS y autenticación.",
        },
    ],
    about: "A server on all interfaces or on a public address offers its tools to everyone who can reach the \
        machine. The address comes from what was stated for the scan, or from a launch's flags, variables and \
        published container ports. A private address, or a command that you typed for the scan, has medium \
        severity.",
    translations: &[Translation {
        language: "es",
        about: "Un servidor en todas las interfaces o en una dirección pública ofrece sus herramientas a cualquiera \
            que alcance el equipo. La dirección procede de lo indicado para el análisis, o de las opciones, las \
            variables y los puertos de contenedor publicados de un arranque. Una dirección privada, o un comando que \
            escribiste para el análisis, tiene gravedad media.",
        terms: &[],
    }],
    patterns: &[PATTERNS],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

patterns! {
    PATTERNS;
    BIND = words("bind, listen, interface");
    /// May as well name a machine that the server connects to.
    HOST = words("host, hostname, address, addr, ip, http, sse");
    OTHER_SERVICE = words(
        "db, database, postgres, mysql, redis, mongo, smtp, proxy, upstream, target, remote, allowed, url"
    );
}

fn check(subject: &Subject, report: &mut Report) {
    if subject.kind() == SERVER {
        let is_stdio = || subject.fact("/transport").is_some_and(|transport| transport.text() == "stdio");
        if let Some(address) = subject.fact("/bind_address").filter(|_| !is_stdio()) {
            flag(subject, &address, address.text(), report);
        }
        return;
    }
    let is_container = launch::command(subject)
        .is_some_and(|command| launch::is_program(command.text(), &["docker", "podman", "nerdctl"]));
    let mut settings = launch::flags(subject);
    let shares_network = settings.iter().any(|flag| flag.is_named(&["--network", "--net"]) && flag.value == "host");
    if is_container && !shares_network {
        // Inside a container, binding to all interfaces is usual. What counts is the published port.
        for port in settings.iter().filter(|flag| flag.name == "-p" || flag.name == "--publish") {
            if published_on(&port.value).is_some_and(|address| flag(subject, &port.place, address, report)) {
                return;
            }
        }
        return;
    }
    settings.extend(launch::env(subject));
    settings
        .iter()
        .filter(|setting| is_bind_address(setting))
        .any(|setting| flag(subject, &setting.place, &setting.value, report));
}

/// Whether the address was one to report.
fn flag(subject: &Subject, place: &Json, address: &str, report: &mut Report) -> bool {
    let severity = match Address::parse(address).reach() {
        Reach::AllInterfaces | Reach::Public => Severity::High,
        Reach::Private | Reach::LinkLocal => Severity::Medium,
        _ => return false,
    };
    let severity = if launch::is_typed(subject) { Severity::Medium } else { severity };
    report.flag(place).severity(severity).arg(address);
    true
}

fn is_bind_address(setting: &Setting) -> bool {
    let address = Address::parse(&setting.value);
    let is_everywhere = address.reach() == Reach::AllInterfaces && !matches!(setting.value.as_str(), "0" | "*");
    // A short number is a port or a switch, though a resolver would read it as an address.
    let is_ip_address = address.is_numeric() && setting.value.len() > 6;
    if !is_everywhere && !is_ip_address {
        return false;
    }
    let name = host::search(&setting.name);
    !name.has(&OTHER_SERVICE)
        && (name.has(&BIND) || (is_everywhere && (name.has(&HOST) || setting.is_named(&["-h", "-b", "-l"]))))
}

/// The host's side of `[ADDRESS:][HOST_PORT:]PORT`.
fn published_on(mapping: &str) -> Option<&str> {
    let mut colons = mapping.bytes().enumerate().rev().filter(|(_, byte)| *byte == b':');
    match colons.nth(1) {
        Some((end, _)) => mapping.get(..end),
        None => mapping.as_bytes().first()?.is_ascii_digit().then_some("0.0.0.0"),
    }
}
