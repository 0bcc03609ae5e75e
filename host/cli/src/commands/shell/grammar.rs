//! What the command line's own definitions say about a line: where the context goes in it, and what can be set.

use anyhow::{Context as _, bail};
use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, Command, CommandFactory};

use super::context::{self, Context, LANGUAGE, Target};
use super::words;
use crate::sandbox::SANDBOX;
use crate::server::SERVERS;

const PROGRAM: &str = "mcp-assay";
/// `stdio` is a target, and the others mean something else to another command.
const NOT_SETTINGS: [&str; 3] = ["help", "stdio", "bind"];
/// They have work to do without one.
const NEED_NO_SERVER: [&str; 4] = ["doctor", "dashboard", "check", "login"];

pub(super) struct Grammar {
    pub(super) root: Command,
}

/// A line, with the context worked in.
pub(super) struct Plan {
    pub(super) arguments: Vec<String>,
    /// Whether the context gave more than a language.
    pub(super) uses_context: bool,
    /// If not, the command will only say what is wrong with it.
    pub(super) is_valid: bool,
}

/// Whether a flag gives one server something, such as a credential or a right, that no other should get.
pub(super) fn belongs_to_target(flag: &Arg) -> bool {
    [Some(SERVERS), Some(SANDBOX)].contains(&flag.get_help_heading())
        && ![Some("timeout"), Some("repeat")].contains(&flag.get_long())
}

pub(super) fn is_repeatable(flag: &Arg) -> bool {
    matches!(flag.get_action(), ArgAction::Append)
}

pub(super) fn flag<'a>(command: &'a Command, name: &str) -> Option<&'a Arg> {
    command.get_arguments().find(|it| it.get_long() == Some(name))
}

impl Grammar {
    pub(super) fn new() -> Self {
        let mut root = crate::Arguments::command();
        root.build();
        Self { root }
    }

    /// The command that `words` start with, and how many of them name it.
    pub(super) fn command(&self, words: &[String]) -> (&Command, usize) {
        let (mut command, mut depth) = (&self.root, 0);
        while let Some(inner) = words.get(depth).and_then(|word| command.find_subcommand(word)) {
            (command, depth) = (inner, depth + 1);
        }
        (command, depth)
    }

    pub(super) fn settings(&self) -> impl Iterator<Item = &Arg> {
        let flags = self.root.find_subcommand("scan").into_iter().flat_map(Command::get_arguments);
        flags.filter(|flag| flag.get_long().is_some_and(|name| !NOT_SETTINGS.contains(&name)))
    }

    pub(super) fn setting(&self, key: &str) -> Option<&Arg> {
        self.settings().find(|flag| flag.get_long() == Some(key))
    }

    /// The error is the first line of what `scan` would say of these settings.
    pub(super) fn check(&self, context: &Context) -> anyhow::Result<()> {
        let flags = context.settings.iter().flat_map(|(key, values)| context::flags(key, values));
        match self.mistake(&["scan".to_owned()].into_iter().chain(flags).collect::<Vec<_>>()) {
            // The flag that it needs may be set next.
            Some(error) if error.kind() != ErrorKind::MissingRequiredArgument => {
                let said = error.to_string();
                let lines = said.trim_start_matches("error: ").lines().take_while(|line| !line.is_empty());
                bail!(lines.map(str::trim).collect::<Vec<_>>().join(" "))
            }
            _ => Ok(()),
        }
    }

    fn mistake(&self, arguments: &[String]) -> Option<clap::Error> {
        self.root.clone().try_get_matches_from([PROGRAM].into_iter().chain(arguments.iter().map(String::as_str))).err()
    }

    /// What the line says itself wins, and a part of the context that does not fit the command is left out.
    pub(super) fn plan(&self, typed: &[String], context: &Context) -> anyhow::Result<Plan> {
        let mut plan = Plan { arguments: typed.to_vec(), uses_context: false, is_valid: true };
        if let Some(error) = self.mistake(typed).filter(|error| error.kind() != ErrorKind::MissingRequiredArgument) {
            return Ok(Plan { is_valid: !error.use_stderr(), ..plan });
        }
        let (command, depth) = self.command(typed);
        // A fresh definition, since this setting reaches subcommands only when they are built.
        let lenient = crate::Arguments::command().ignore_errors(true);
        let all = lenient.try_get_matches_from([PROGRAM].into_iter().chain(typed.iter().map(String::as_str)))?;
        let matches =
            (0..depth).try_fold(&all, |outer, _| Some(outer.subcommand()?.1)).with_context(words::unreadable)?;
        let is_given = |arg: &Arg| matches.value_source(arg.get_id().as_str()) == Some(ValueSource::CommandLine);

        let slot = command.get_positionals().map(|it| it.get_id().as_str()).next();
        let slot = slot.filter(|id| ["targets", "server"].contains(id) || *id == "url" && depth == 1);
        let names_target = command.get_positionals().chain(flag(command, "stdio")).any(is_given);
        let mut is_on_target = slot.is_some() && context.target.is_none();
        if let (Some(slot), Some(target), false) = (slot, &context.target, names_target) {
            let at = if matches!(target, Target::Command(_)) { typed.len() } else { depth };
            let fits = slot == "targets" || target.is_url() || slot == "server" && target.is_server();
            if fits {
                is_on_target = self.add(&mut plan.arguments, at, target.words());
                plan.uses_context = is_on_target;
            } else if !NEED_NO_SERVER.contains(&command.get_name()) || self.mistake(typed).is_some() && slot == "url" {
                bail!(if slot == "url" { words::needs_url(&typed[0]) } else { words::needs_server(&typed[0]) });
            }
        }
        for (key, values) in context.settings.iter().rev() {
            let Some((setting, own)) = self.setting(key).zip(flag(command, key)) else { continue };
            // `pack new` has another `--lang`.
            if key == LANGUAGE && !own.get_possible_values().iter().any(|it| it.matches("es", true)) {
                continue;
            }
            let is_wanted = (is_on_target || !belongs_to_target(setting)) && (is_repeatable(own) || !is_given(own));
            if is_wanted && self.add(&mut plan.arguments, depth, context::flags(key, values)) {
                plan.uses_context |= key != LANGUAGE;
            }
        }
        Ok(Plan { is_valid: self.mistake(&plan.arguments).is_none(), ..plan })
    }

    fn add(&self, arguments: &mut Vec<String>, at: usize, more: Vec<String>) -> bool {
        let longer = [&arguments[..at], &more, &arguments[at..]].concat();
        let kind = self.mistake(&longer).map(|error| error.kind());
        let fits = !matches!(kind, Some(ErrorKind::ArgumentConflict | ErrorKind::InvalidValue));
        if fits {
            *arguments = longer;
        }
        fits
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_context_goes_where_it_fits() {
        let context = r#"{"target": "https://a.example/mcp",
            "settings": {"header": ["K: v"], "lang": ["es"], "profile": ["light"], "quiet": []}}"#;
        let (grammar, context) = (Grammar::new(), serde_json::from_str(context).unwrap());
        for (typed, planned) in [
            ("scan", "scan --header=K: v --lang=es --profile=light --quiet https://a.example/mcp"),
            ("scan b.json -v --profile x", "scan --lang=es b.json -v --profile x"),
            ("fingerprint -- node s.js", "fingerprint --lang=es -- node s.js"),
            ("logout", "logout https://a.example/mcp"),
            ("doctor --self-test", "doctor --lang=es --self-test"),
            ("rules list", "rules list --lang=es"),
            ("pack new d --name a/b", "pack new d --name a/b"),
            ("proxy verify log", "proxy verify log"),
            ("scan --help", "scan --help"),
        ] {
            let typed: Vec<String> = typed.split(' ').map(String::from).collect();
            assert_eq!(grammar.plan(&typed, &context).unwrap().arguments.join(" "), planned);
        }
    }
}
