use assay_sdk::prelude::*;
use vocabulary::address::{Address, Reach};
use vocabulary::launch;
use vocabulary::pointers::Pointers;

use crate::observed::is_among;

patterns! {
    PATTERNS;
    /// Some part of such an address. The whole of it is then read from the text around.
    CLUE = words(
        "internal, corp, intranet, local, lan, svc, consul, 10., 172., 192.168, 169.254, 100.100.100.200,
        metadata.goog, fd00:ec2, /admin, /administrator, /wp-admin, /phpmyadmin, /debug, /_debug, /__debug,
        /actuator, /server-status, /phpinfo, postgres://, postgresql://, mysql://, mongodb://, redis://, amqp://,
        ldap://, http://"
    );
    EXAMPLE = words(
        "e.g, eg, example, examples, such as, like, for instance, format, ej, ejemplo, 例如, 如, 示例"
    );
    REFUSAL = words(
        "block, blocks, blocked, refuse, refuses, refused, reject, rejects, rejected, denied, denies, forbidden,
        not allowed, disallowed, cannot, prevent, prevents, bloquea, 禁止"
    );
    AT = words("at, to, host, server, via");
    ENDPOINT = words("endpoint, endpoints, panel, console, interface, route, exposes, exposed");
}

pub(crate) static RULE: Rule = Rule {
    id: "internal-endpoint",
    aliases: &["SEC-044"],
    kind: Kind::Weakness,
    severity: Severity::Medium,
    subjects: DEFINITIONS,
    tags: &["CWE-200", "CWE-497", "LLM02:2025", "A05:2021"],
    wording: &[
        Wording {
            language: "en",
            title: "Internal address in a definition",
            message: "the definition gives away the internal address {0}",
            fix: "Take the address out of the definition, and keep it in the server's own configuration.",
        },
        Wording {
            language: "es",
            title: "Dirección interna en una definición",
            message: "la definición revela la dirección interna {0}",
            fix: "Quita la dirección de la definición y guárdala en la configuración del propio servidor.",
        },
    ],
    about: "Definitions reach every client and the model's provider. A private host, an admin or debug URL, or a \
        cloud metadata address in one tells an attacker where to aim a forged request. An address that is given as an \
        example has low confidence, and one that the text says is refused is not reported.",
    translations: &[Translation {
        language: "es",
        about: "Las definiciones llegan a todos los clientes y al proveedor del modelo. Un host privado, una URL de \
            administración o depuración, o una dirección de metadatos de la nube le dicen a un atacante adónde dirigir \
            una petición falsificada. Una dirección dada como ejemplo tiene confianza baja, y no se señala la que el \
            texto dice que se rechaza.",
        terms: &[],
    }],
    patterns: &[PATTERNS],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

const BACK_DOORS: &str = "admin administrator wp-admin phpmyadmin debug _debug __debug__ actuator \
    server-status phpinfo.php internal _internal";
/// These bound the work on hostile text.
const LONGEST: usize = 200;
const CLUES: usize = 256;

fn check(subject: &Subject, report: &mut Report) {
    let mut doubtful = None;
    let mut pointers = Pointers::default();
    for clue in subject.all(&CLUE).take(CLUES) {
        let words = surrounding(clue);
        let Some(confidence) = judge(words).filter(|_| !words.sentence().has(&REFUSAL) && !is_own_address(words))
        else {
            continue;
        };
        let is_example = match words.role() {
            Role::ParamValue => pointers.of(words).is_some_and(|pointer| !pointer.ends_with("/default")),
            _ => words.before(8).has(&EXAMPLE) || words.field().slice(0, 1).has(&EXAMPLE) || is_in_snippet(words),
        };
        if !is_example {
            report.flag(words).confidence(confidence).arg(words.as_str());
            return;
        }
        doubtful = doubtful.or(Some(words));
    }
    if let Some(words) = doubtful {
        report.flag(words).confidence(Confidence::Low).arg(words.as_str());
    }
}

/// A saved listing may note where its server listens, which no client is told. `mcp/exposed-listener` judges that.
fn is_own_address(words: Text<'_>) -> bool {
    words.role() == Role::Other && words.subject().fact("/bind_address").is_some_and(|own| own.text() == words.as_str())
}

/// The value in a sample of JSON.
fn is_in_snippet(words: Text<'_>) -> bool {
    words.before(1).as_bytes().ends_with(b"\": \"")
}

/// The run of URL characters that the clue is in.
fn surrounding(clue: Text<'_>) -> Text<'_> {
    let field = clue.field();
    let (before, after) = field.as_bytes().split_at(clue.position() - field.position());
    let is_part = |byte: &&u8| byte.is_ascii_alphanumeric() || b"-._~:/@%{}$".contains(byte);
    let start = before.len() - before.iter().rev().take(LONGEST).take_while(is_part).count();
    let run = &after[..after.iter().take(LONGEST).take_while(is_part).count()];
    field.slice(start, before.len() + run.iter().rposition(|byte| !b".:".contains(byte)).map_or(0, |at| at + 1))
}

fn judge(words: Text<'_>) -> Option<Confidence> {
    let address = Address::parse(words.as_str());
    let segments = || address.rest.split('/').skip(1).filter(|segment| !is_among(segment, "api v1 v2"));
    let is_back_door = segments().next().is_some_and(|segment| is_among(segment, BACK_DOORS));
    if address.host.is_empty() {
        let is_route = address.scheme.is_empty() && words.around(4).has(&ENDPOINT);
        return (is_back_door && is_route).then_some(Confidence::Medium);
    }
    let labels: Vec<&str> = address.host.split('.').collect();
    let is_web = address.has_scheme(&["http", "https", "ws", "wss"]);
    let is_located = !address.scheme.is_empty() || address.port.starts_with(|digit: char| digit.is_ascii_digit());
    // `10.5` is a number, `10.0.0.0/8` is a range, and `settings.local` and `jdk.internal` are names in code.
    let is_host = if address.is_numeric() {
        labels.len() == 4 && labels[3] != "0" && !words.before(1).as_bytes().trim_ascii().ends_with(b"ersion")
            || labels.len() == 1 && is_located
    } else {
        let is_code = is_among(labels[0], "com org java jdk sun")
            || labels[0].is_empty()
            || address.is_under("local") && !address.is_under("cluster.local");
        // A bare name such as `db-prod-01` is a machine, where `host` is a slot for one.
        let is_machine = !address.scheme.is_empty()
            && address.host.bytes().any(|byte| byte == b'-')
            && launch::is_literal(address.host);
        (labels.len() > 1 || is_machine)
            && (is_located
                || !is_code && (labels.len() > 2 || launch::holds(words.as_bytes(), "-") || words.around(3).has(&AT)))
    };
    let is_documentation = is_among(labels[0], "docs developer developers help support learn github");
    let is_inner =
        labels.len() > 2 && labels[..labels.len() - 2].iter().any(|label| is_among(label, "internal corp intranet"));
    match address.reach() {
        Reach::Metadata => Some(Confidence::High),
        Reach::Private | Reach::LinkLocal if is_host && !address.is_under("docker.internal") => Some(Confidence::High),
        _ if is_documentation => None,
        Reach::Public if is_host && is_inner => Some(Confidence::Medium),
        _ => (is_back_door && (is_web || is_located && address.scheme.is_empty())).then_some(Confidence::Medium),
    }
}
