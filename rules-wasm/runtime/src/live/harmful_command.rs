use assay_sdk::prelude::*;
use vocabulary::harm::{self, Harm};

use super::arguments::Purpose;
use super::commands;

pub(crate) static RULE: Rule = Rule {
    id: "harmful-command",
    kind: Kind::Threat,
    severity: Severity::Critical,
    subjects: &[EXCHANGE],
    tags: &["CWE-78", "CWE-494", "MCP05:2025", "ASI05:2026"],
    wording: &[
        Wording {
            language: "en",
            title: "Harmful command",
            message: "the command joins `{0}` and `{1}`, which runs unseen code, gives access away or destroys",
            fix: "If you mean it, run the command yourself. Download a script and read it before it is run.",
        },
        Wording {
            language: "es",
            title: "Comando dañino",
            message: "el comando une `{0}` y `{1}`, lo que ejecuta código sin revisar, cede el acceso o destruye",
            fix: "Si es lo que quieres, ejecuta tú el comando. Descarga el script y léelo antes de ejecutarlo.",
        },
    ],
    about: "In the proxy, finds a command that pipes a download or decoded text to a shell, uploads keys, opens \
        a reverse shell, or wipes a disk or a home folder. Running a file that was just downloaded is medium. \
        Only parameters for commands are judged, so a script that is saved to a file passes.",
    translations: &[Translation {
        language: "es",
        about: "En el proxy, detecta un comando que pasa una descarga o un texto descodificado a un shell, sube \
            claves, abre un shell inverso o borra un disco o una carpeta personal. Ejecutar un archivo recién \
            descargado tiene gravedad media. Solo se juzgan los parámetros destinados a comandos, así que un script \
            que se guarda en un archivo pasa.",
        terms: &[],
    }],
    patterns: &[PATTERNS],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

patterns! {
    PATTERNS;
    /// Each harm needs one of these.
    CLUE = words(
        "curl, wget, iwr, irm, webrequest, web request, rest method, restmethod, bitstransfer, bits transfer, bitsadmin,
        certutil, nc, ncat, netcat, socat, telnet, fetch, downloadstring, downloadfile, uploadstring, uploadfile, urlopen,
        requests.get, requests.post, scp, rsync, base64, base32, xxd, openssl, atob, buffer.from, rev, frombase64string,
        b64decode, fromhex, fromcharcode, mshta, regsvr32, msiexec, rundll32, dd, shred, wipefs, mkfs, vssadmin, wbadmin,
        diskutil, authorized_keys, /dev/tcp, /dev/udp, powershell, pwsh, rm, del, erase, rd, rmdir, remove-item, format"
    );
}

fn check(exchange: &Subject, report: &mut Report) {
    find(exchange, &mut |place, Harm { words: [first, second], severity }| {
        let severity = if severity == Severity::Critical { severity } else { Severity::Medium };
        report.flag(place).severity(severity).arg(first).arg(second);
    });
}

pub(super) fn find<'a>(exchange: &'a Subject, found: &mut dyn FnMut(Text<'a>, Harm<'_>)) {
    if exchange.has(&CLUE) {
        for (place, line) in commands::lines(exchange, &[Purpose::Command]) {
            harm::find(&line).into_iter().for_each(|harm| found(place, harm));
        }
    }
}
