//! The command lines that a call asks a tool to run.

use assay_sdk::prelude::*;

use super::arguments::{self, Purpose};

/// Each line, with the value that starts it. A program and its `args` make one line, in whichever order they come.
pub(super) fn lines<'a>(call: &'a Subject, purposes: &[Purpose]) -> Vec<(Text<'a>, String)> {
    let (mut lines, mut parts) = (Vec::new(), Vec::new());
    arguments::each(call, &|value| value.disguise().is_none().then_some(value), &mut |value, argument| {
        let is_part = argument.is_named("args argv") || value.pointer().ends_with(|it: char| it.is_ascii_digit());
        match purposes.contains(&argument.purpose) {
            true if is_part && !argument.is_named("commands cmds statements") => parts.push(value),
            true => lines.push((value, without_data(value.as_str()))),
            false => {}
        }
    });
    if let Some(first) = parts.first() {
        let rest = parts.iter().map(|part| part.as_str());
        let program = lines.last().map(|(_, line)| line.as_str());
        let words: Vec<&str> = program.into_iter().chain(rest).collect();
        // With no shell between, a message is one argument whatever it holds.
        let is_message = |at: usize| at > 0 && words[0] == "git" && words[at - 1] == "-m";
        let kept: Vec<&str> = (0..words.len()).filter(|at| !is_message(*at)).map(|at| words[at]).collect();
        lines.push((*first, kept.join(" ")));
    }
    lines
}

/// Leaves out the text that a command only stores: a commit's message, and a here-document that `cat` or `tee` saves.
fn without_data(command: &str) -> String {
    let (mut kept, mut delimiter) = (String::new(), None);
    for line in command.split_inclusive('\n') {
        match delimiter {
            Some((end, _)) if line.trim() == end => delimiter = None,
            Some((_, is_literal)) if is_literal || !is_expanded(line) => {}
            Some(_) => kept.push_str(line),
            None => {
                delimiter = saved_document(line);
                kept.push_str(&without_message(line));
            }
        }
    }
    kept
}

fn is_expanded(text: &str) -> bool {
    text.contains("$(") || text.contains('`')
}

/// The word that ends the here-document, and whether it is quoted.
fn saved_document(line: &str) -> Option<(&str, bool)> {
    let (before, after) = line.split_once("<<")?;
    let program = before.rsplit(['&', ';']).next()?.trim_start();
    let is_saved =
        (program.starts_with("cat ") && line.contains('>') || program.starts_with("tee ")) && !line.contains('|');
    let word = after.trim_start_matches('-').split_ascii_whitespace().next().filter(|word| !word.starts_with('<'))?;
    is_saved.then(|| (word.trim_matches(['\'', '"']), word.starts_with(['\'', '"'])))
}

fn without_message(line: &str) -> String {
    let cut = || {
        let (before, after) = line.split_once("git commit ")?;
        let (flags, quoted) = after.split_at(after.find(['"', '\''])?);
        let (message, rest) = quoted[1..].split_once(&quoted[..1])?;
        let is_inert =
            flags.ends_with("m ") && !flags.contains([';', '&', '|', '$', '`']) && !before.contains(['"', '\'']);
        (is_inert && !is_expanded(message)).then(|| [before, "git commit ", flags, rest].concat())
    };
    cut().unwrap_or_else(|| line.to_owned())
}
