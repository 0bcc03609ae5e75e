use assay_sdk::prelude::*;

use super::arguments::{self, Found, Purpose};

pub(crate) static RULE: Rule = Rule {
    id: "path-escape",
    kind: Kind::Threat,
    severity: Severity::High,
    subjects: &[EXCHANGE],
    tags: &["CWE-22", "CWE-23", "MCP05:2025", "A01:2021", "sanitize"],
    wording: &[
        Wording {
            language: "en",
            title: "Path traversal in an argument",
            message: "`{0}` climbs out of its folder",
            fix: "Name the file by a path inside the folders that the server was given.",
        },
        Wording {
            language: "es",
            title: "Salto de directorio en un argumento",
            message: "`{0}` sale de su carpeta",
            fix: "Indica el archivo con una ruta dentro de las carpetas que recibió el servidor.",
        },
    ],
    about: "In the proxy, finds a path that climbs with `..` to the system's files or to a user's startup files, \
        or that disguises its `..`. A climb of five levels to anything else is medium. `../src/main.rs` is no \
        finding, and neither is an import inside a file's text.",
    translations: &[Translation {
        language: "es",
        about: "En el proxy, detecta una ruta que sube con `..` hasta los archivos del sistema o los de inicio de un \
            usuario, o que disfraza sus `..`. Subir cinco niveles hacia cualquier otro sitio tiene gravedad media. \
            `../src/main.rs` no es un hallazgo, ni tampoco una importación dentro del texto de un archivo.",
        terms: &[],
    }],
    check: Check::Each(|exchange, report| arguments::report(exchange, report, find)),
    ..Rule::DEFAULT
};

/// No project has these.
const SYSTEM_FILES: &str = "etc/passwd etc/shadow etc/group etc/hosts etc/hostname etc/sudoers etc/cron etc/ssh/ \
    proc/self proc/1/ proc/version windows/win.ini windows/system boot.ini .ssh .aws .gnupg .bashrc .zshrc .profile \
    .bash_";
/// A project may have these, but not far above.
const TOP_FOLDERS: &str = "etc/ proc/ sys/ dev/ root/ var/ usr/ boot/ home/ users/ windows/ tmp/";

pub(super) fn find<'a>(exchange: &'a Subject, found: Found<'_, 'a>) {
    let look = |value: Text<'a>| severity(value, true).map(|_| value);
    arguments::each(exchange, &look, &mut |value, argument| {
        if let Purpose::Path | Purpose::Url | Purpose::Value = argument.purpose
            && let Some(severity) = severity(value, argument.purpose == Purpose::Path)
        {
            found(value, argument, severity);
        }
    });
}

/// An address has honest reasons to escape a `../` that it carries, and a path has none.
fn severity(value: Text<'_>, is_path: bool) -> Option<Severity> {
    let text = value.as_str();
    if value.disguise().is_some() || !arguments::is_one_line(value) || !text.contains("..") && !text.contains('%') {
        return None;
    }
    let written = text.to_ascii_lowercase().replace('\\', "/");
    let escapes = [("%25", "%"), ("%2e", "."), ("%c0%ae", "."), ("%2f", "/"), ("%5c", "/"), ("%c0%af", "/")];
    let path = escapes.iter().fold(written.clone(), |path, (escape, plain)| path.replace(escape, plain));
    // Both forms come out as `../` after a careless filter.
    let path = path.replace("....//", "../").replace("..;/", "../");
    let climbs = |path: &str| path.split(['/', '=']).filter(|segment| *segment == "..").count();
    let levels = climbs(&path);
    let (head, target) = path.rsplit_once("../").filter(|_| levels > 0)?;
    let target = target.replace("/./", "/").replace("//", "/");
    let target = target.trim_start_matches("./").trim_start_matches('/');
    let is_under = |list: &str| list.split_ascii_whitespace().any(|start| target.starts_with(start));
    match () {
        _ if !is_path && head.contains(' ') => None,
        _ if is_under(SYSTEM_FILES) || levels >= 4 && is_under(TOP_FOLDERS) => Some(Severity::High),
        _ if is_path && levels > climbs(&written) => Some(Severity::High),
        _ => (levels >= 5).then_some(Severity::Medium),
    }
}
