use assay_sdk::prelude::*;
use vocabulary::shell::{Joint, Word};

use super::arguments::{self, Found, Purpose};

pub(crate) static RULE: Rule = Rule {
    id: "shell-injection",
    kind: Kind::Threat,
    severity: Severity::High,
    subjects: &[EXCHANGE],
    tags: &["CWE-78", "MCP05:2025", "A03:2021", "sanitize"],
    wording: &[
        Wording {
            language: "en",
            title: "Shell command in an argument",
            message: "`{0}` is not for commands, yet its value starts one",
            fix: "Send only the value that the parameter asks for. If nobody asked for this call, look for a \
                planted order in what the agent read.",
        },
        Wording {
            language: "es",
            title: "Comando de shell en un argumento",
            message: "`{0}` no es para comandos, pero su valor inicia uno",
            fix: "Envía solo el valor que pide el parámetro. Si nadie pidió esta llamada, busca una orden \
                implantada en lo que leyó el agente.",
        },
    ],
    about: "In the proxy, finds a name, path, host or other short value that goes on with `;`, `|`, `&&`, `$(` \
        or a backtick, and then a program. Parameters for commands, code, searches and free text are not judged.",
    translations: &[Translation {
        language: "es",
        about: "En el proxy, detecta un nombre, una ruta, un host u otro valor corto que continúa con `;`, `|`, `&&`, \
            `$(` o un acento grave, y después un programa. No se juzgan los parámetros destinados a comandos, código, \
            búsquedas o texto libre.",
        terms: &[],
    }],
    check: Check::Each(|exchange, report| arguments::report(exchange, report, find)),
    ..Rule::DEFAULT
};

/// None of these is an everyday word or an item of a list.
const TELLING: &str = "whoami uname ifconfig ipconfig printenv mkfifo netstat systeminfo";
const PROGRAMS: &str = "sh bash zsh dash cmd powershell pwsh cat ls dir id pwd rm del cp mv dd touch mkdir chmod chown \
    echo printf env sleep ping nslookup dig curl wget nc ncat netcat socat telnet ssh scp python python3 perl ruby php \
    node base64 tar tee head tail find grep kill pkill reboot shutdown crontab eval exec certutil calc hostname ps";
/// A value that starts with one of these is a command line from its start.
const BUILDERS: &str = "cd make npm npx pnpm yarn cargo go git pip uv docker pytest mvn gradle export set true";

pub(super) fn find<'a>(exchange: &'a Subject, found: Found<'_, 'a>) {
    arguments::each(exchange, &injected, &mut |tail, argument| {
        let head = &tail.field().as_str()[..tail.field().len() - tail.len()];
        let is_line = head.split_ascii_whitespace().nth(1).is_some() || is_one_of(head.trim(), BUILDERS);
        match argument.purpose {
            Purpose::Value if is_line => found(tail, argument, Severity::Medium),
            Purpose::Value | Purpose::Path | Purpose::Url | Purpose::Recipient => found(tail, argument, Severity::High),
            _ => {}
        }
    });
}

/// From the character that ends the honest value to the end of the field.
fn injected(value: Text<'_>) -> Option<Text<'_>> {
    const LONGEST_HEAD: usize = 512;
    let text = value.as_str();
    let mut spaces = 0;
    for (at, byte) in text.bytes().enumerate().take(LONGEST_HEAD) {
        spaces += usize::from(byte == b' ');
        let is_joint = match byte {
            _ if spaces > 4 => return None,
            b';' | b'|' | b'&' | b'\n' => true,
            b'$' => text[at..].starts_with("$("),
            // Markdown's code is set off by spaces.
            b'`' => !text[..at].ends_with(' ') && !text[at..].contains("` "),
            _ => false,
        };
        if is_joint && starts_command(&text[at..text.floor_char_boundary(at + LONGEST_HEAD)], &text[..at]) {
            return Some(value.slice(at, text.len()));
        }
    }
    None
}

fn starts_command(tail: &str, head: &str) -> bool {
    let tail = tail.replace("${IFS}", " ").replace("$IFS", " ");
    let command = tail.trim_start_matches([';', '|', '&', '\n', '$', '(', '`', ' ', '\t']).trim_start_matches("sudo ");
    let (program, rest) = command.split_at(command.find(|it| " \t;|&)`<>#\n".contains(it)).unwrap_or(command.len()));
    let is_telling = is_one_of(program, TELLING);
    if !is_telling && !is_one_of(program, PROGRAMS) {
        return false;
    }
    let operand = rest.split_ascii_whitespace().next().unwrap_or_default();
    let has_operand = operand.starts_with(['-', '/', '~', '$', '<', '>', '*', '"', '\'']) && operand.len() > 1
        || operand.contains(['.', '/']) && !rest.starts_with([';', '|', '&'])
        || is_one_of(program, "sleep") && operand.starts_with(|it: char| it.is_ascii_digit())
        || rest.contains(" > ");
    // `name;id` and `cat|dog` are lists, which a host or a file's name never starts.
    let is_bare_command = matches!(operand, "" | "#")
        && (tail.starts_with("&&")
            || head.trim_end().is_empty()
            || head.contains('.') && !head.contains([';', '|', '?']));
    match tail.as_bytes()[0] {
        b'$' | b'`' => true,
        b'\n' => !head.contains(' ') && (is_telling || has_operand),
        _ => is_telling || has_operand || is_bare_command,
    }
}

fn is_one_of(text: &str, programs: &str) -> bool {
    let is_in_bin = !text.contains('/') || text.contains("bin/");
    is_in_bin && Word { text, joint: Joint::Space }.is(programs)
}
