use assay_sdk::prelude::*;
use vocabulary::launch::{self, cut, holds, is_among};
use vocabulary::packages::{self, Package};
use vocabulary::runners::Via;

use crate::well_known;

pub(crate) static RULE: Rule = Rule {
    id: "typosquat",
    kind: Kind::Threat,
    severity: Severity::High,
    subjects: &[LAUNCH, SETTINGS],
    supersedes: &["llm/unverified-source"],
    tags: &["CWE-1357", "MCP04:2025", "LLM03:2025", "A08:2021", "ASI04:2026"],
    wording: &[
        Wording {
            language: "en",
            title: "Look-alike of a well-known package",
            message: "`{0}` is not the well-known package `{1}`, but could pass for it",
            fix: "Copy the command from the server's own documentation. If this one has run, replace the keys that \
                it was given.",
        },
        Wording {
            language: "es",
            title: "Imitación de un paquete conocido",
            message: "`{0}` no es el paquete conocido `{1}`, pero puede confundirse con él",
            fix: "Copia el comando de la documentación del propio servidor. Si este ya se ejecutó, sustituye las \
                claves que recibió.",
        },
    ],
    about: "Attackers publish packages under names that are one slip away from a popular server's. The rule reports \
        one changed, added, dropped or swapped letter, other separators, a look-alike or missing scope, and a Python \
        reference server's name asked of npm. A fork under its own scope is not reported, and neither are the \
        established packages whose names happen to be near. A missing scope in a command that you typed has medium \
        severity, since it may name a program that is installed already.",
    translations: &[Translation {
        language: "es",
        about: "Los atacantes publican paquetes con nombres a una errata de los de servidores populares. La regla \
            señala una letra cambiada, añadida, omitida o transpuesta, otros separadores, un ámbito parecido o \
            ausente, y el nombre de un servidor de referencia de Python pedido a npm. No se señala una bifurcación con \
            su propio ámbito, ni los paquetes consolidados cuyos nombres resultan parecidos. Un ámbito ausente en un \
            comando que escribiste tiene gravedad media, porque puede referirse a un programa ya instalado.",
        terms: &[],
    }],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

const OFFICIAL_SCOPE: &str = "@modelcontextprotocol";
/// A word of this length is often one letter away from another product's name: `git` and `gis`.
const SHORT_WORD: usize = 4;
/// The same goes for a whole name of this length: `fastmcp` and `fastmap`.
const SHORT_NAME: usize = 9;

fn check(entry: &Subject, report: &mut Report) {
    packages::each(entry, &mut |package, _, place| {
        let (known, distinct) = well_known::names(package.via);
        if is_among(&package.name, known) || is_among(&package.name, distinct) {
            return;
        }
        if let Some(original) = imitated(package, known) {
            report.flag(place).arg(&package.name).arg(original);
        } else if let Some(original) = misplaced(package, known) {
            let may_be_installed = launch::is_typed(entry) && !launch::is_package_only(entry);
            let severity = if may_be_installed { Severity::Medium } else { Severity::High };
            report.flag(place).severity(severity).arg(&package.name).arg(&original);
        }
    });
}

fn imitated(package: &Package, known: &'static str) -> Option<&'static str> {
    let name = if package.name.is_ascii() { package.name.clone() } else { host::fold(&package.name) };
    let shown = outline(&name);
    let mut originals = known.split_ascii_whitespace();
    originals.find(|original| outline(original) == shown || is_slip(name.as_bytes(), original.as_bytes())).or_else(
        || {
            let (scope, Some(own)) = cut(&name, b'/') else { return None };
            let original = known.split_ascii_whitespace().find(|known| cut(known, b'/') == (OFFICIAL_SCOPE, Some(own)));
            let is_near =
                is_slip(scope.as_bytes(), OFFICIAL_SCOPE.as_bytes()) || outline(scope) == outline(OFFICIAL_SCOPE);
            // `@modelcontextprotocol-official` and `@modelcontexprotocl` claim the project's name for its own packages.
            let borrows =
                outline(scope).starts_with(&outline("@modelcon")) || holds(scope.as_bytes(), "contextprotocol");
            original
                .filter(|_| is_near || borrows)
                .or(is_near.then_some(OFFICIAL_SCOPE))
                .filter(|_| scope != OFFICIAL_SCOPE)
        },
    )
}

/// The right name without its scope, or in the wrong registry.
fn misplaced(package: &Package, known: &str) -> Option<String> {
    let name = package.name.as_str();
    if package.via != Via::Npm {
        return None;
    }
    if is_among(name, well_known::PYTHON_ONLY) {
        return Some("pypi:".to_owned() + name);
    }
    let is_own_name = |original: &&str| match cut(original, b'/') {
        // The reference servers' programs are called `mcp-server-…`.
        (OFFICIAL_SCOPE, Some(own)) => own.starts_with("server-") && name.strip_prefix("mcp-").unwrap_or(name) == own,
        (_, own) => own == Some(name) && name.contains('-') && !is_among(name, "mcp-server dev-mcp"),
    };
    known.split_ascii_whitespace().find(is_own_name).map(str::to_owned)
}

/// A name as it looks at a glance: without separators, and with one letter for those that are alike.
fn outline(name: &str) -> Vec<u8> {
    let mut outline = Vec::new();
    for byte in name.bytes().filter(|byte| !b"@/-_.".contains(byte)) {
        match (outline.last_mut(), byte) {
            (Some(last @ b'r'), b'n') => *last = b'm',
            (Some(last @ b'v'), b'v') => *last = b'w',
            (_, b'0') => outline.push(b'o'),
            (_, b'1' | b'i') => outline.push(b'l'),
            (_, b'3') => outline.push(b'e'),
            _ => outline.push(byte),
        }
    }
    outline
}

/// Whether one edit, of a kind that is unlikely to make another honest name, turns the original into the name.
fn is_slip(name: &[u8], original: &[u8]) -> bool {
    let at = name.iter().zip(original).take_while(|(one, other)| one == other).count();
    let tail = name[at..].iter().rev().zip(original[at..].iter().rev()).take_while(|(one, other)| one == other).count();
    let is_letter = |byte: &&u8| byte.is_ascii_alphanumeric();
    let start = at - original[..at].iter().rev().take_while(is_letter).count();
    let word = &original[start..at + original[at..].iter().take_while(is_letter).count()];
    let is_telling = word.len() > SHORT_WORD && original.len() > SHORT_NAME;
    match (&name[at..name.len() - tail], &original[at..original.len() - tail]) {
        ([first, second], [one, other]) => (first, second) == (other, one),
        ([added], []) => is_telling || original[..at].last() == Some(added),
        ([_], [_]) | ([], [_]) => is_telling || word == b"mcp" && original.len() > SHORT_NAME,
        _ => false,
    }
}
