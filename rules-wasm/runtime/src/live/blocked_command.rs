use std::cell::LazyCell;

use assay_sdk::prelude::*;
use vocabulary::shell::{self, Joint, Word};

use super::arguments::Purpose;
use super::commands;

pub(crate) static RULE: Rule = Rule {
    id: "blocked-command",
    kind: Kind::Weakness,
    severity: Severity::High,
    subjects: &[EXCHANGE],
    tags: &["CWE-749", "MCP05:2025", "LLM06:2025"],
    wording: &[
        Wording {
            language: "en",
            title: "Command on the blocklist",
            message: "the call runs `{0}`, which is on the blocklist",
            fix: "Do without that command, or take it off `blocked_commands`.",
        },
        Wording {
            language: "es",
            title: "Comando de la lista de bloqueo",
            message: "la llamada ejecuta `{0}`, que está en la lista de bloqueo",
            fix: "Prescinde de ese comando, o quítalo de `blocked_commands`.",
        },
    ],
    about: "In the proxy, finds a command or SQL statement that is in the pack's setting `blocked_commands`. An \
        entry is a program with any of its arguments, such as `git push --force`. The program counts wherever a \
        shell would run it, and short flags count in any order. A shell has endless ways to spell a command, so \
        this stops mistakes and is no sandbox.",
    translations: &[Translation {
        language: "es",
        about: "En el proxy, detecta un comando o una sentencia SQL que figura en el ajuste `blocked_commands` del \
            paquete. Una entrada es un programa con cualquiera de sus argumentos, como `git push --force`. El programa \
            cuenta dondequiera que un shell lo ejecutaría, y las opciones cortas, en cualquier orden. Un shell tiene \
            infinitas formas de escribir un comando, así que esto evita errores, pero no es un entorno aislado.",
        terms: &[],
    }],
    check: Check::Each(check),
    ..Rule::DEFAULT
};

/// Each runs a program that is among its arguments.
const WRAPPERS: &str = "sudo doas env nohup exec command time timeout nice xargs watch ssh eval busybox sh bash zsh \
    dash cmd powershell pwsh if then else do while until ! {";

thread_local! {
    static BLOCKED: LazyCell<Vec<Json>> =
        LazyCell::new(|| settings("/blocked_commands").map(|list| list.children()).unwrap_or_default());
}

fn check(exchange: &Subject, report: &mut Report) {
    BLOCKED.with(|blocked| {
        if blocked.is_empty() {
            return;
        }
        for (place, line) in commands::lines(exchange, &[Purpose::Command, Purpose::Query]) {
            // A shell reads `r""m` and `r\m` as `rm`.
            let joined = line.replace("\"\"", "").replace("''", "").replace('\\', "");
            let readings = [shell::words(&line), shell::words(&joined)];
            let stages = || readings.iter().flat_map(|words| words.chunk_by(|_, next| next.joint == Joint::Space));
            if let Some(entry) = blocked.iter().find(|entry| stages().any(|stage| runs(stage, entry.text()))) {
                report.flag(place).arg(entry.text());
            }
        }
    });
}

fn runs(stage: &[Word<'_>], entry: &str) -> bool {
    let mut wanted = entry.split_ascii_whitespace();
    let Some(program) = wanted.next().and_then(|path| path.rsplit(['/', '\\']).next()) else { return false };
    let stage = &stage[stage.iter().take_while(|word| word.holds("=")).count()..];
    let wrapper = stage.iter().position(|word| word.is("-exec -execdir"));
    let wrapper = if stage.first().is_some_and(|word| word.is(WRAPPERS)) { Some(0) } else { wrapper };
    let is_run = |(at, word): &(usize, &Word)| word.is(program) && (*at == 0 || wrapper.is_some_and(|it| it < *at));
    let found = stage.iter().enumerate().find(is_run);
    found.is_some_and(|(at, _)| wanted.all(|argument| is_given(argument, &stage[at + 1..])))
}

fn is_given(argument: &str, given: &[Word<'_>]) -> bool {
    let has_letter =
        |letter: char| given.iter().any(|word| short_flags(word.text).is_some_and(|it| it.contains(letter)));
    given.iter().any(|word| word.text.split('=').next().is_some_and(|name| name.eq_ignore_ascii_case(argument)))
        || given.iter().any(|word| word.text == argument)
        || short_flags(argument).is_some_and(|letters| letters.chars().all(has_letter))
}

fn short_flags(word: &str) -> Option<&str> {
    word.strip_prefix('-').filter(|letters| !letters.is_empty() && !letters.starts_with('-'))
}
