use assay_sdk::prelude::*;
use vocabulary::harm;

use crate::code::{alternatives, items, string, text_at, text_of};
use crate::flow::{Danger, process};
use crate::origin::{self, Origin};

pub(crate) static RULE: Rule = Rule {
    id: "install-script",
    kind: Kind::Threat,
    severity: Severity::Critical,
    subjects: &[CODE],
    tags: &["CWE-494", "CWE-506", "MCP04:2025", "LLM03:2025", "A08:2021"],
    wording: &[
        Wording {
            language: "en",
            title: "Installing it runs code that it does not show",
            message: "installing the package runs a download, hidden code or a harmful command (`{0}`)",
            fix: "Do not install it. If it is yours, ship the code in the package.",
        },
        Wording {
            language: "es",
            title: "Instalarlo ejecuta código que no muestra",
            message: "instalar el paquete ejecuta una descarga, código oculto o un comando dañino (`{0}`)",
            fix: "No lo instales. Si es tuyo, incluye el código en el paquete.",
        },
    ],
    about: "A package manager runs install scripts and `setup.py` with your rights, before the server is ever \
        started. The rule reads those and the files that they start, for code that is fetched or decoded and then \
        run, and for commands that upload secrets or destroy. Building, and downloading a program without running \
        it, are not reported.",
    translations: &[Translation {
        language: "es",
        about: "Un gestor de paquetes ejecuta los scripts de instalación y `setup.py` con tus permisos, antes de que \
            el servidor llegue a iniciarse. La regla los lee, junto con los archivos que inician, en busca de código \
            que se descarga o descodifica y luego se ejecuta, y de comandos que suben secretos o destruyen. No se \
            señala compilar, ni descargar un programa sin ejecutarlo.",
        terms: &[],
    }],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

fn check(code: &Subject, report: &mut Report) {
    let is_at_install = || code.fact("/at_install").is_some_and(|fact| fact.as_bool() == Some(true));
    let shell_file = || text_of(code, "file").filter(|_| string(code, "file").ends_with(".sh") && is_at_install());
    if let Some(text) = text_of(code, "script").or_else(shell_file) {
        flag_harm(text.as_str(), text, report);
    } else if let Some((danger, script)) = process::script(code).filter(|_| is_at_install())
        && let Some(text) = text_of(code, "call")
    {
        for value in alternatives(&script) {
            let mut parts = items(value.get("/parts")).into_iter().chain(value.get("/unknown"));
            let is_unseen = |part: &Json| matches!(origin::of(part.text()), Some(Origin::Network | Origin::Decoded));
            if let Some(part) = parts.find(is_unseen) {
                report.flag(text).arg(part.text());
            } else if danger == Danger::Shell {
                flag_harm(&(text_at(&value, "") + &text_at(&value, "/text")), text, report);
            } else if value.as_str().is_none() && string(code, "language") != "python" {
                // A download arrives through callbacks, which hide where it came from. Only `setup.py` has an honest
                // use for this: reading its own version.
                report.flag(text).severity(Severity::High).confidence(Confidence::Medium).arg(string(code, "callee"));
            }
        }
    }
}

fn flag_harm(command: &str, text: Text<'_>, report: &mut Report) {
    let without_comments = command.lines().filter(|line| !line.trim_start().starts_with('#'));
    let command: Vec<_> = without_comments.map(|line| line.rsplit_once(" #").map_or(line, |(code, _)| code)).collect();
    let command = command.join("\n");
    if let Some(harm) = harm::find(&command) {
        let start = text.as_str().find(harm.words[0]).filter(|_| text.as_str().contains('\n'));
        let place = start.map_or(text, |start| text.slice(start, start + harm.words[0].len()));
        report.flag(place).severity(harm.severity).arg(&harm.words.join(" … "));
    }
}
