//! `mcp-assay interactive`: the shell.
//!
//! - `line` splits what was typed, `grammar` works the current `context` into it, and `child` runs it.
//! - `settings`, `contexts` and `profiles` are the shell's own commands. They change the `session`.
//! - `store` and `history` keep it for the next one, once `secrets` has been over it.

mod child;
mod completion;
mod context;
mod contexts;
mod grammar;
mod history;
mod line;
mod profiles;
mod secrets;
mod session;
mod settings;
mod store;
mod words;

use std::cell::RefCell;
use std::io::{self, IsTerminal, Write};
use std::rc::Rc;

use anyhow::{Context, bail, ensure};
use assay_report::terminal;
use assay_scan::MASKED;
use clap::builder::styling::Style;

use self::completion::Completion;
use self::history::History;
use self::line::{Expanded, Line, Redirect};
use self::session::Session;
use self::store::Store;
use super::Exit;
use crate::editor::{self, Editor, Input};
use crate::{console, signals};

const BUILT_IN: [&str; 9] = ["set", "unset", "status", "context", "profile", "history", "help", "exit", "quit"];
const LANGUAGES: [&str; 2] = ["en", "es"];
const LINES_LISTED: usize = 25;

const EPILOGUE: &str = "\
`mcp-assay` alone starts it too, on a terminal. Type `help` in it.

Exit codes:
  0 on a terminal. With its lines on stdin, the highest code of any of them";

/// Open a shell in which every command works on a current target
#[derive(clap::Args)]
#[command(after_help = EPILOGUE)]
pub(crate) struct Arguments {
    /// The language of the shell and its commands [default: the context's, the settings files', or the locale's]
    #[arg(long, value_name = "LANGUAGE", value_parser = LANGUAGES, ignore_case = true)]
    lang: Option<String>,
}

struct Shell {
    /// Completion reads it while a line is being typed.
    session: Rc<RefCell<Session>>,
    editor: Editor<Completion>,
    history: History,
    has_ended: bool,
}

pub(super) fn run(Arguments { lang }: Arguments) -> anyhow::Result<Exit> {
    let _listeners = signals::outlive_interrupts()?;
    let is_attended = io::stdin().is_terminal();
    let folder = assay_scan::data_folder().map(|folder| folder.join("shell"));
    let mut session = Session::new(Store::new(folder.as_deref())?, lang);
    // A script must not pass on another target than the one that was saved.
    let mut worst =
        session.language().speak(|| session.load().inspect_err(warn).map_or(Exit::Unchecked, |()| Exit::Passed));
    let history = session.language().speak(|| {
        let file = folder.filter(|_| is_attended).map(|folder| folder.join("history.json"));
        file.and_then(|file| History::open(file).inspect_err(warn).ok()).unwrap_or_default()
    });
    if is_attended {
        console::say(&session.language().speak(|| words::greeting(env!("CARGO_PKG_VERSION"))))?;
    }
    let mut shell = Shell { session: Rc::new(session.into()), editor: Editor::new()?, history, has_ended: false };
    shell.history.lines.iter().try_for_each(|line| shell.editor.remember(line))?;

    let completion = Completion::new(Rc::clone(&shell.session));
    while !shell.has_ended {
        let prompt = if is_attended { shell.session.borrow().prompt() } else { String::new() };
        let typed = match shell.editor.read(&prompt, Some(completion.clone()))? {
            Input::Line(typed) => typed,
            Input::Cancelled => continue,
            Input::Ended => break,
        };
        // Pasted lines come as one.
        for typed in typed.lines() {
            let language = shell.session.borrow().language();
            worst = worst.max(language.speak(|| shell.take(typed).unwrap_or_else(|error| shell.complain(&error))));
            if shell.has_ended {
                break;
            }
        }
    }
    Ok(if is_attended { Exit::Passed } else { worst })
}

fn warn(error: &anyhow::Error) {
    console::notice(&terminal::line(&words::warning(format!("{error:#}"))));
}

fn aside(text: &str) {
    let style = Style::new().dimmed();
    console::notice(&format!("{style}{}{style:#}\n", editor::shown(text)));
}

impl Shell {
    fn complain(&self, error: &anyhow::Error) -> Exit {
        console::error(&self.session.borrow().secrets.mask(&[format!("{error:#}")]).concat());
        Exit::Unchecked
    }

    fn take(&mut self, typed: &str) -> anyhow::Result<Exit> {
        let line = Line::split(typed);
        if line.words.is_empty() {
            return Ok(Exit::Passed);
        }
        self.editor.remember(typed)?;
        let masked = self.session.borrow_mut().secrets.mask_line(typed, &line);
        // Where the words end is not known, and so neither is where a secret does.
        if !line.is_unclosed {
            self.history.add(masked).as_ref().err().into_iter().for_each(warn);
        }
        ensure!(!typed.contains(MASKED), words::holds_mask(MASKED));
        let Expanded { words: mut all, redirect, values } = line.expand()?;
        self.session.borrow_mut().secrets.learn(values);
        if all.first().is_some_and(|first| first == "mcp-assay") {
            all.remove(0);
        }
        match all.first().map(String::as_str) {
            Some("help") if all.len() > 1 && !BUILT_IN.contains(&&*all[1]) => self.run_command(&all, redirect),
            Some(first) if !BUILT_IN.contains(&first) => self.run_command(&all, redirect),
            _ => {
                let said = self.run_own(&all)?;
                match redirect {
                    Some(to) => {
                        let written =
                            to.open(&all)?.write_all(anstream::adapter::strip_str(&said).to_string().as_bytes());
                        written.with_context(|| words::cannot_write(&to.file))?;
                    }
                    None => console::print(&said)?,
                }
                Ok(Exit::Passed)
            }
        }
    }

    fn run_own(&mut self, all: &[String]) -> anyhow::Result<String> {
        let session = &mut *self.session.borrow_mut();
        match &all.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            [] | ["help", ..] | [_, "--help" | "-h"] => Ok(help(session)),
            ["set", ..] => settings::set(session, &all[1..]),
            ["unset", ..] => settings::unset(session, &all[1..]),
            ["status"] => Ok(settings::status(session)),
            ["context", rest @ ..] => contexts::run(session, rest),
            ["profile", rest @ ..] => profiles::run(session, rest),
            ["history"] => Ok(self.last_lines(LINES_LISTED)),
            ["history", count] if let Ok(count) = count.parse() => Ok(self.last_lines(count)),
            ["history", "clear"] => {
                self.editor.forget()?;
                self.history.clear().map(|()| terminal::lines(&words::history_cleared()))
            }
            ["exit" | "quit"] => {
                self.has_ended = true;
                Ok(String::new())
            }
            [name, ..] => bail!(words::bad_arguments(name)),
        }
    }

    fn last_lines(&self, count: usize) -> String {
        let numbered = (1..).zip(&self.history.lines).skip(self.history.lines.len().saturating_sub(count));
        numbered.map(|(number, line): (usize, _)| terminal::line(&format!("{number:>5}  {line}"))).collect()
    }

    fn run_command(&mut self, typed: &[String], redirect: Option<Redirect>) -> anyhow::Result<Exit> {
        let session = &mut *self.session.borrow_mut();
        let name = &typed[0];
        ensure!(name != "interactive", words::already_in_shell());
        ensure!(
            name.starts_with('-') || session.grammar.root.find_subcommand(name).is_some(),
            words::no_such_command(name)
        );
        let plan = session.grammar.plan(typed, &session.effective())?;
        if plan.uses_context {
            session.obtain_approval(|question| self.editor.confirms(question))?;
            aside(&format!("mcp-assay {}", line::join(&session.secrets.mask(&plan.arguments))));
        }
        // A mistyped command does not cost the file its content.
        let stdout = redirect.filter(|_| plan.is_valid).map(|to| to.open(&plan.arguments)).transpose()?;
        let exit = child::run(&plan.arguments, stdout)?;
        match exit {
            Some(Exit::Passed) => {}
            Some(exit) => aside(&words::exit_code(exit as u8)),
            None => {
                // The terminal has left its `^C` on this line.
                console::notice("\n");
                aside(&words::stopped());
            }
        }
        Ok(exit.unwrap_or(Exit::Unchecked))
    }
}

fn help(session: &Session) -> String {
    let own = [
        ("set target TARGET", words::help_target()),
        ("set KEY [VALUE...]", words::help_set()),
        ("set lang en|es", words::help_lang()),
        ("unset KEY", words::help_unset()),
        ("status", words::help_status()),
        ("context", words::help_context()),
        ("profile", words::help_profile()),
        ("history [N|clear]", words::help_history()),
        ("help [COMMAND]", words::help_help()),
        ("exit", words::help_exit()),
    ];
    let names = session.grammar.root.get_subcommands().map(|command| command.get_name());
    let names: Vec<&str> = names.filter(|name| !["interactive", "help"].contains(name)).collect();
    let paragraph = |text: String| terminal::columns(&[(String::new(), text)], console::stdout_width());
    [
        terminal::lines(&words::help_commands()) + &paragraph(names.join(", ")),
        terminal::lines(&words::help_own())
            + &terminal::columns(&own.map(|(usage, said)| (usage.to_owned(), said)), console::stdout_width()),
        paragraph(words::help_keys()),
    ]
    .join("\n")
}
