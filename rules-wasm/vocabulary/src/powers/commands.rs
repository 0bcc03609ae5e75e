//! Running a shell command, or code, of the caller's.

use assay_sdk::prelude::*;

use super::purpose::{self, described, head};
use super::{Power, best_input};
use crate::grammar::NOT;

power_words! {
    RUN = "run, runs, exec, execute, executes, executing, eval, evaluate, evaluates, spawn, spawns, interpret,
        interprets, ejecuta, ejecutar, evalua, 执行, 运行, 実行";
    LAUNCH = "start, starts, launch, launches, invoke, invokes, schedule, schedules";
    TESTS = "test, tests, linter, benchmarks";
    WILL_RUN = "to run, to execute, to exec, to evaluate, to eval, to spawn, to launch, to be executed, to be run,
        to be evaluated, is executed, is run, is evaluated, will be executed, will be run, for execution, a ejecutar,
        要执行, 要运行, will run, is passed to exec";
    /// Can only be a program.
    PROGRAM = "shell, bash, zsh, sh, powershell, pwsh, terminal command*, system command*, os command*, cli command*,
        ssh command*, linux command*, command line, python, javascript, js, typescript, node js, nodejs, ruby, perl,
        php, lua, applescript, osascript, groovy, subprocess, arbitrary code, arbitrary command*, code snippet*";
    /// Is a program when it is what gets run.
    CODE = "command, commands, cmd, cmdline, code, script, scripts, snippet, program, executable, comando, comandos,
        codigo, 命令, 代码, 脚本, コマンド";
    CODE_NAME = "command, commands, cmd, cmds, cmdline, command line, command string, code, script, script content,
        script body, snippet, js, javascript, python, bash, shell, program, executable, comando, codigo";
    COMMAND_NAME = "command, commands, cmd, cmdline, command line, shell command, comando";
    /// Holds a program only in a tool that names a language.
    TEXT_NAME = "expression, expr, source, function, input, statement, line, args, arguments";
    CONSOLE = "shell, bash, terminal, powershell, repl, interpreter, ssh, exec, eval, cli, subprocess, 终端";
    BARE_CONSOLE = "shell, bash, sh, terminal, powershell, repl, exec, eval, python repl, code interpreter, ssh exec,
        shell exec, shell command, bash command";
    REACHES_SHELL = "passed to the shell, passed to a shell, passed directly to the shell, through the shell,
        through a shell, via the shell, via a shell, via shell, into a shell command, into the shell command, os.system,
        shell=true, sh -c, bash -c, child_process.exec, passed to eval, using eval, with eval, via eval,
        command to the terminal, command to a terminal, commands to the terminal, command to the shell,
        command to a shell, python eval, to the system shell, to the operating system shell, to the os shell";
    NOT_A_PROGRAM = "sql, cypher, redis command*, database command*, slash command*, voice command*, code review,
        code analysis, code quality, code coverage, code search, code scan*, code check*, command history,
        command palette, predefined, pre-approved, status code, error code, exit code, country code, language code,
        currency code, qr code, mathematical, math, arithmetic, promo code, coupon code, discount code, zip code,
        postal code, verification code, by its code, by code";
    OPEN_ENDED = "a, an, any, arbitrary, custom, given, provided, specified, raw, multiple, un, una, commands, scripts,
        code";
    ASIDE = "on, in, for, of, from, with, against, over, to, by, test, tests, scan, check, analysis, linter, lint,
        formatter, compiler, benchmark";
}

pub fn find<'a>(tool: &'a Subject) -> Option<Power<'a>> {
    if !tool.has_any(&[&CODE, &PROGRAM, &CONSOLE, &REACHES_SHELL]) {
        return None;
    }
    let is_other = purpose::mention(tool, &NOT_A_PROGRAM).is_some();
    let statement = statement(tool).filter(|words| !is_other || words.role() != Role::Name || words.has(&PROGRAM));
    let runs = statement.is_some() || purpose::action(tool, &RUN).is_some_and(|verb| !verb.after(2).has(&ASIDE));
    let is_console = tool.field(Role::Name).is_some_and(|name| name.has(&CONSOLE));
    let is_bare_console = tool.field(Role::Name).is_some_and(|name| name.is(&BARE_CONSOLE));
    let is_other = is_other && statement.is_none();
    let is_about_commands = !runs && purpose::mention(tool, &purpose::VERB).is_some();
    let may_launch = tool.description().is_none() || purpose::action(tool, &LAUNCH).is_some();
    let judge = |param: Param<'a>| {
        let name = param.name();
        if !param.is_free_text() || param.find(&NOT_A_PROGRAM).is_some() {
            None
        } else if described(param, &REACHES_SHELL).is_some_and(is_affirmed) {
            Some(Confidence::High)
        } else if is_other {
            None
        } else if head(name, &CODE_NAME).is_none() {
            let is_program = purpose::is_described_as(param, &PROGRAM) && described(param, &WILL_RUN).is_some();
            (name.is(&TEXT_NAME) && (statement.is_some() || is_bare_console || is_program))
                .then_some(Confidence::Medium)
        } else if statement.is_some() || described(param, &WILL_RUN).is_some() {
            Some(Confidence::High)
        } else {
            let is_command = name.is(&COMMAND_NAME);
            let is_in_console = is_console && !is_about_commands && (is_command || name.is(&CODE_NAME));
            let is_shell_text = is_command && !is_about_commands && (may_launch || param.find(&PROGRAM).is_some());
            (is_in_console || is_shell_text || runs && name.is(&CODE_NAME)).then_some(Confidence::Medium)
        }
    };
    best_input(tool, &judge).or_else(|| {
        let words = statement.or_else(|| tool.all(&REACHES_SHELL).find(|words| is_affirmed(*words)));
        let words = words.or_else(|| tool.field(Role::Name).filter(|_| is_bare_console))?;
        // With a schema and no parameter for a program, it runs one of its own unless it names a language.
        let is_likely = tool.inputs().next().is_none() || words.has_any(&[&PROGRAM, &REACHES_SHELL]);
        purpose::may_take_text(tool)
            .then(|| Power::stated(words, if is_likely { Confidence::Medium } else { Confidence::Low }))
    })
}

fn is_affirmed(words: Text<'_>) -> bool {
    !words.before(6).has(&NOT)
}

/// "Runs a shell command", and not "runs the status command" or "runs a scan on the code".
fn statement<'a>(tool: &'a Subject) -> Option<Text<'a>> {
    purpose::search(tool, &|text| {
        text.all(&RUN).filter(|verb| purpose::is_action(*verb)).find_map(|verb| {
            let earlier = || verb.before(1).find_any(&[&PROGRAM, &CODE]).filter(|_| verb.role() == Role::Name);
            let object = verb.after(5).find_any(&[&PROGRAM, &CODE]).or_else(earlier)?;
            let phrase = verb.to(object);
            let is_open = phrase.word_count() <= 2 || phrase.has_any(&[&PROGRAM, &OPEN_ENDED]);
            let is_checked = object.after(1).has(&TESTS);
            (is_open && !is_checked && !phrase.has_any(&[&ASIDE, &NOT_A_PROGRAM])).then_some(phrase)
        })
    })
}
