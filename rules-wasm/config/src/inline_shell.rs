use assay_sdk::prelude::*;
use vocabulary::launch::{self, cut, holds, is_among, is_program};
use vocabulary::runners::{BREAK, Line, is_script_flag};

pub(crate) static RULE: Rule = Rule {
    id: "inline-shell",
    kind: Kind::Weakness,
    severity: Severity::Medium,
    subjects: &[LAUNCH],
    tags: &["CWE-78", "CWE-94", "MCP05:2025", "A03:2021", "ASI05:2026"],
    wording: &[
        Wording {
            language: "en",
            title: "Script written into the config",
            message: "`{0}` runs code that is written in the config itself",
            fix: "Start the server directly, with `env` and `cwd` for its set-up, or move the script to a file that \
                can be reviewed.",
        },
        Wording {
            language: "es",
            title: "Script escrito en la configuración",
            message: "`{0}` ejecuta código escrito en la propia configuración",
            fix: "Inicia el servidor directamente, con `env` y `cwd` para prepararlo, o pasa el script a un archivo \
                que se pueda revisar.",
        },
    ],
    about: "A config that hands a script to a shell or an interpreter can do anything before the server starts, and \
        is seldom read as code. A script that only changes folder, sets variables and starts one program has low \
        severity. That much is not reported behind `cmd /c`, PowerShell or `wsl`, which Windows needs, and neither \
        is a command that you typed for the scan.",
    translations: &[Translation {
        language: "es",
        about: "Una configuración que entrega un script a un shell o a un intérprete puede hacer cualquier cosa antes \
            de que arranque el servidor, y rara vez se lee como código. Un script que solo cambia de carpeta, define \
            variables e inicia un programa tiene gravedad baja. Eso no se señala detrás de `cmd /c`, PowerShell o \
            `wsl`, que Windows necesita, y tampoco un comando que escribiste para el análisis.",
        terms: &[],
    }],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

const SHELLS: &[&str] = &["sh", "bash", "zsh", "dash", "ksh", "ash", "fish"];
const WINDOWS_SHELLS: &[&str] = &["cmd", "powershell", "pwsh"];
/// Programs, and their flags that take code.
const INTERPRETERS: [(&[&str], &str); 6] = [
    (&["node", "bun", "tsx"], "-e --eval -p --print"),
    (&["python", "py"], "-c"),
    (&["perl", "ruby", "osascript"], "-e -E"),
    (&["php"], "-r"),
    (&["deno"], "eval"),
    (&["npx"], "-c --call"),
];
/// What follows these runs in a container or on another machine.
const ELSEWHERE: &[&str] = &["docker", "podman", "nerdctl", "kubectl", "ssh"];
const SET_UP: &str = "cd pushd source . export set unset chcp nvm conda Set-Location";

fn check(entry: &Subject, report: &mut Report) {
    if launch::is_typed(entry) {
        return;
    }
    let parts = launch::parts(entry);
    let line = Line::new(&parts);
    if let Some((program, script, severity)) = script(&line) {
        report.flag(line.places[script]).severity(severity).confidence(Confidence::Medium).arg(line.words[program]);
    } else if let Some(options) = launch::env(entry).iter().find(|variable| variable.name == "NODE_OPTIONS")
        && holds(options.value.as_bytes(), "data:")
    {
        report.flag(&options.place).arg(&options.name);
    }
}

/// The positions of the program and of its script.
fn script(line: &Line<'_>) -> Option<(usize, usize, Severity)> {
    /// A program has few options of its own before the script.
    const OPTIONS: usize = 12;
    let (words, mut is_windows, mut mild) = (&line.words, false, None);
    for (at, word) in words.iter().enumerate().take_while(|(_, word)| !is_program(word, ELSEWHERE)) {
        let is_windows_shell = is_program(word, WINDOWS_SHELLS);
        let is_shell = is_windows_shell || is_program(word, SHELLS);
        is_windows |= is_windows_shell || is_program(word, &["wsl"]);
        let unversioned = word.trim_end_matches(|last: char| last.is_ascii_digit() || last == '.');
        let code_flags =
            INTERPRETERS.iter().find(|(programs, _)| is_program(unversioned, programs)).map(|(_, flags)| *flags);
        // After a file's name, the flags are that file's.
        let is_own = |option: &&&str| is_windows_shell || option.starts_with('-') || is_among(option, "eval pipefail");
        let takes_code =
            |flag: &&str| code_flags.map_or(is_shell && is_script_flag(flag), |flags| is_among(flag, flags));
        let flag = words[at + 1..].iter().take(OPTIONS).take_while(is_own).position(takes_code);
        let Some(script) = flag.map(|flag| at + flag + 2).filter(|script| *script < words.len()) else { continue };
        // Once an outer script is known to be plain, so are those within it.
        if !is_shell || mild.is_none() && !only_starts_a_program(&words[script..]) {
            return Some((at, script, Severity::Medium));
        }
        mild = mild.or(Some((at, script, Severity::Low)));
    }
    mild.filter(|_| !is_windows)
}

fn only_starts_a_program(script: &[&str]) -> bool {
    let is_work = |statement: &&[&str]| {
        let first = statement.iter().find(|word| cut(word, b'=').1.is_none());
        first.is_some_and(|first| !is_among(first, SET_UP) && !first.starts_with("$env:"))
    };
    let substitutes = |word: &&str| holds(word.as_bytes(), "$(") || word.as_bytes().contains(&b'`');
    script.split(|word| *word == BREAK).filter(is_work).count() <= 1 && !script.iter().any(substitutes)
}
