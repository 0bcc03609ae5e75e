use assay_sdk::prelude::*;
use vocabulary::launch::{self, cut, is_among};
use vocabulary::runners::{Line, Via};

use crate::folders::{self, Breadth};

pub(crate) static RULE: Rule = Rule {
    id: "broad-scope",
    kind: Kind::Weakness,
    severity: Severity::High,
    subjects: &[LAUNCH],
    tags: &["CWE-732", "CWE-552", "MCP02:2025", "LLM06:2025", "A01:2021"],
    wording: &[
        Wording {
            language: "en",
            title: "Whole disk or home folder in reach",
            message: "the server is given `{0}`, with the keys and private files in it",
            fix: "Give it only the project folders that it works on.",
        },
        Wording {
            language: "es",
            title: "Todo el disco o la carpeta personal a su alcance",
            message: "el servidor recibe `{0}`, con las claves y los archivos privados que contiene",
            fix: "Dale solo las carpetas de los proyectos en los que trabaja.",
        },
    ],
    about: "A server that is given a home folder can read SSH keys, cloud credentials and browser data, and rewrite \
        shell profiles and the client's own config. The rule reads arguments, variables that name allowed folders, \
        and a container's mounts. The root of the file system or of a drive is high, a home folder or a folder of \
        keys is medium, and a command that you typed for the scan is low.",
    translations: &[Translation {
        language: "es",
        about: "Un servidor al que se da una carpeta personal puede leer claves SSH, credenciales de la nube y datos \
            del navegador, y reescribir los perfiles del shell y la configuración del propio cliente. La regla lee los \
            argumentos, las variables que indican carpetas permitidas y los montajes de un contenedor. La gravedad es \
            alta para la raíz del sistema de archivos o de una unidad, media para una carpeta personal o de claves, y \
            baja para un comando que escribiste para el análisis.",
        terms: &[],
    }],
    patterns: &[PATTERNS],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

patterns! {
    PATTERNS;
    SCOPE = words("allow*, root, roots, workspace, sandbox, directories, dirs, folders, paths, base dir*, mount");
    /// A place in a URL, a folder to start in, or one to stay out of.
    OTHER_USE = words(
        "url, uri, endpoint, route, prefix, http, sse, message, base path, root path, context path, mount path, vhost,
        cd, cwd, home, cache, exclude*, deny, denied, block*, ignore*, separator, delimiter"
    );
}

fn check(entry: &Subject, report: &mut Report) {
    let parts = launch::parts(entry);
    let line = Line::new(&parts);
    let variables = launch::env(entry);
    let mut given: Vec<(&str, &Json)> = Vec::new();
    // Past its options, a container's paths are its own. Its mount of the whole machine is another rule's.
    if let Some(image) = line.sources().iter().find(|source| source.via == Via::Image) {
        for (name, value, at) in line.flags(image.from, image.at) {
            let source = folders::mounted(name, value).filter(|it| folders::breadth(it) == Some(Breadth::Home));
            given.extend(source.map(|source| (source, line.places[at])));
        }
    } else {
        for (at, pair) in line.words.windows(2).enumerate() {
            let (name, value) = match cut(pair[1], b'=') {
                (name, Some(value)) if name.starts_with('-') => (name, value),
                _ => (pair[0], pair[1]),
            };
            // `--path /` is where an HTTP server answers.
            if broadest(value).is_some()
                && !is_among(name, "cd pushd")
                && (name, value) != ("--path", "/")
                && !(name.starts_with('-') && host::search(name).has(&OTHER_USE))
            {
                given.push((value, line.places[at + 1]));
            }
        }
        for variable in variables.iter().filter(|variable| broadest(&variable.value).is_some()) {
            let name = host::search(&variable.name);
            if name.has(&SCOPE) && !name.has(&OTHER_USE) {
                given.push((&variable.value, &variable.place));
            }
        }
    }
    if let Some((value, place)) = given.into_iter().max_by_key(|(value, _)| broadest(value)) {
        let severity = match broadest(value) {
            _ if launch::is_typed(entry) => Severity::Low,
            Some(Breadth::Machine) => Severity::High,
            _ => Severity::Medium,
        };
        report.flag(place).severity(severity).arg(value);
    }
}

fn broadest(list: &str) -> Option<Breadth> {
    list.split([',', ';']).filter_map(folders::breadth).max()
}
