//! The line editor of the shell and of `play`.

use std::io::{self, IsTerminal};

use anstream::{AutoStream, ColorChoice};
use assay_report::terminal;
use clap::builder::styling::AnsiColor;
use rustyline::completion::{Completer, Pair};
use rustyline::error::ReadlineError;
use rustyline::highlight::Highlighter;
use rustyline::history::DefaultHistory;
use rustyline::{Behavior, CompletionType, Config};

use crate::consent;

pub(crate) const REMEMBERED_LINES: usize = 1_000;

pub(crate) trait Complete {
    /// Where the word that ends `typed` starts, and what may replace it.
    fn complete(&self, typed: &str) -> (usize, Vec<Pair>);
}

pub(crate) enum Input {
    Line(String),
    /// Ctrl-C.
    Cancelled,
    /// Ctrl-D, or the end of a pipe.
    Ended,
}

pub(crate) struct Editor<C: Complete>(rustyline::Editor<Helper<C>, DefaultHistory>);

impl<C: Complete> Editor<C> {
    pub(crate) fn new() -> rustyline::Result<Self> {
        // The questions stay on the terminal when stdout goes to a file.
        let is_redirected = io::stdin().is_terminal() && !io::stdout().is_terminal();
        let config = Config::builder()
            .behavior(if is_redirected { Behavior::PreferTerm } else { Behavior::Stdio })
            .completion_type(CompletionType::List)
            .completion_show_all_if_ambiguous(true)
            .max_history_size(REMEMBERED_LINES)?;
        rustyline::Editor::with_config(config.build()).map(Self)
    }

    /// The prompt may hold outside text.
    pub(crate) fn read(&mut self, prompt: &str, completion: Option<C>) -> rustyline::Result<Input> {
        self.0.set_helper(completion.map(Helper));
        let plain = format!("{} ", shown(prompt));
        let style = AnsiColor::Cyan.on_default().bold();
        let styled = match AutoStream::choice(&io::stdout()) {
            ColorChoice::Never => plain.clone(),
            _ => format!("{style}{plain}{style:#}"),
        };
        match self.0.readline(&(plain, styled)) {
            Ok(line) => Ok(Input::Line(line.trim_start_matches('\u{feff}').to_owned())),
            Err(ReadlineError::Interrupted) => Ok(Input::Cancelled),
            Err(ReadlineError::Eof) => Ok(Input::Ended),
            Err(error) => Err(error),
        }
    }

    /// Only a person at a terminal can say yes.
    pub(crate) fn confirms(&mut self, question: &str) -> rustyline::Result<bool> {
        Ok(io::stdin().is_terminal() && matches!(self.read(question, None)?, Input::Line(it) if consent::is_yes(&it)))
    }

    /// For the arrow keys and Ctrl-R, in memory only.
    pub(crate) fn remember(&mut self, line: &str) -> rustyline::Result<()> {
        self.0.add_history_entry(line).map(drop)
    }

    pub(crate) fn forget(&mut self) -> rustyline::Result<()> {
        self.0.clear_history()
    }
}

/// Outside text as a part of one line.
pub(crate) fn shown(text: &str) -> String {
    anstream::adapter::strip_str(&terminal::line(text)).to_string().trim_end().to_owned()
}

/// The editor prints a replacement as it is, so one with hidden characters is not offered.
fn is_printable(candidate: &Pair) -> bool {
    !candidate.replacement.chars().chain(candidate.display.chars()).any(assay_model::is_hidden)
}

struct Helper<C>(C);

impl<C: Complete> Completer for Helper<C> {
    type Candidate = Pair;

    fn complete(&self, line: &str, at: usize, _: &rustyline::Context<'_>) -> rustyline::Result<(usize, Vec<Pair>)> {
        let (start, mut candidates) = self.0.complete(&line[..at]);
        candidates.retain(is_printable);
        Ok((start, candidates))
    }
}

impl<C> rustyline::hint::Hinter for Helper<C> {
    type Hint = String;
}
impl<C> Highlighter for Helper<C> {}
impl<C> rustyline::validate::Validator for Helper<C> {}
impl<C: Complete> rustyline::Helper for Helper<C> {}
