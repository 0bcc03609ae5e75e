//! What Tab offers.

use std::cell::RefCell;
use std::rc::Rc;

use clap::Arg;
use rustyline::completion::{FilenameCompleter, Pair};

use super::context::{Context, PROFILE, Target};
use super::grammar::flag;
use super::line::{self, Line};
use super::session::Session;
use super::settings::{self, TARGET};
use super::{BUILT_IN, child, contexts, profiles};
use crate::editor::Complete;

/// The keyboard is dead while a server is being listed.
const LISTING_SECONDS: &str = "--timeout=5";

#[derive(Clone)]
pub(super) struct Completion {
    session: Rc<RefCell<Session>>,
    tools: Rc<RefCell<Listed>>,
}

#[derive(Default)]
struct Listed {
    by: Vec<String>,
    names: Vec<String>,
}

enum Offer {
    Words(Vec<String>),
    Paths,
}

fn offer<T: ToString>(words: impl IntoIterator<Item = T>) -> Offer {
    Offer::Words(words.into_iter().map(|word| word.to_string()).collect())
}

impl Complete for Completion {
    fn complete(&self, typed: &str) -> (usize, Vec<Pair>) {
        let mut words = Line::split(typed).words;
        let partial = words.pop_if(|word| word.span.end == typed.len() && !word.is_operator);
        let (mut start, mut partial) = partial.map_or((typed.len(), String::new()), |it| (it.span.start, it.text));
        let is_redirect = words.last().is_some_and(|word| word.is_operator);
        let mut before: Vec<String> = words.into_iter().map(|it| it.text).skip_while(|it| it == "mcp-assay").collect();
        if let Some((name, value)) = partial.clone().split_once('=')
            && name.starts_with("--")
            && typed[start..].starts_with(&partial[..=name.len()])
        {
            before.push(name.to_owned());
            (start, partial) = (start + name.len() + 1, value.to_owned());
        }
        match if is_redirect { Offer::Paths } else { self.offer(&before, &partial) } {
            Offer::Paths => FilenameCompleter::new().complete_path(typed, typed.len()).unwrap_or_default(),
            Offer::Words(mut all) => {
                all.retain(|word| word.starts_with(&partial));
                all.sort();
                all.dedup();
                (start, all.into_iter().map(|it| Pair { replacement: line::quote(&it) + " ", display: it }).collect())
            }
        }
    }
}

impl Completion {
    pub(super) fn new(session: Rc<RefCell<Session>>) -> Self {
        Self { session, tools: Rc::default() }
    }

    fn offer(&self, before: &[String], partial: &str) -> Offer {
        let session = self.session.borrow();
        let (grammar, context) = (&session.grammar, &session.entry().context);
        let commands = || grammar.root.get_subcommands().map(|it| it.get_name()).filter(|it| *it != "interactive");
        match before.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            [] | ["help"] => offer(commands().chain(BUILT_IN)),
            ["set"] => offer(grammar.settings().filter_map(Arg::get_long).chain([TARGET])),
            ["unset"] => offer(context.settings.keys().map(String::as_str).chain([TARGET])),
            ["set", TARGET, ..] => Offer::Paths,
            ["set", key, ..] => {
                grammar.setting(&settings::key_of(key)).map_or(offer([""; 0]), |it| values(it, context))
            }
            ["context"] => offer(contexts::ACTIONS),
            ["context", "switch" | "clone" | "delete"] => offer(session.entries.keys()),
            ["profile"] => offer(profiles::ACTIONS),
            ["profile", "set" | "save"] => profile_names(context),
            ["history"] => offer(["clear"]),
            [first, ..] if BUILT_IN.contains(&first) => offer([""; 0]),
            ref all if all.contains(&"--") => Offer::Paths,
            [.., last] => {
                let (command, depth) = grammar.command(before);
                let is_short = |arg: &&Arg| arg.get_short().is_some_and(|letter| last == format!("-{letter}"));
                let open = last.strip_prefix("--").and_then(|name| flag(command, name));
                let flags = command.get_arguments().filter(|it| !it.is_hide_set()).filter_map(Arg::get_long);
                match open.or(command.get_arguments().find(is_short)).filter(|it| it.get_action().takes_values()) {
                    Some(arg) if arg.get_long() == Some("tool") => Offer::Words(self.tool_names(&session)),
                    Some(arg) => values(arg, context),
                    None if partial.starts_with('-') => offer(flags.map(|name| format!("--{name}"))),
                    None if depth == before.len() && command.has_subcommands() => {
                        offer(command.get_subcommands().map(|it| it.get_name()))
                    }
                    None => command.get_positionals().next().map_or(offer([""; 0]), |it| values(it, context)),
                }
            }
        }
    }

    /// The target is listed once, and never before the user has agreed to its context.
    fn tool_names(&self, session: &Session) -> Vec<String> {
        let context = session.effective();
        if session.entry().is_foreign || !context.target.as_ref().is_some_and(Target::is_server) {
            return Vec::new();
        }
        let listing = ["play", "--list", LISTING_SECONDS].map(String::from);
        let Ok(plan) = session.grammar.plan(&listing, &context) else { return Vec::new() };
        let mut listed = self.tools.borrow_mut();
        if listed.by != plan.arguments || listed.names.is_empty() {
            *listed = Listed { names: child::lines_of(&plan.arguments), by: plan.arguments };
        }
        listed.names.clone()
    }
}

fn values(arg: &Arg, context: &Context) -> Offer {
    let possible = arg.get_possible_values();
    let value_name = arg.get_value_names().and_then(<[_]>::first).map_or("", |name| name.as_str());
    match arg.get_long() {
        _ if !arg.get_action().takes_values() => offer(["on", "off"]),
        Some(PROFILE) => profile_names(context),
        Some("fail-on") => offer(assay_model::Severity::ALL.iter().map(|it| it.as_str()).chain(["warn", "none"])),
        _ if !possible.is_empty() => offer(possible.iter().map(|it| it.get_name())),
        _ if value_name.starts_with("RULE") => rule_ids(context),
        _ => Offer::Paths,
    }
}

fn profile_names(context: &Context) -> Offer {
    offer(profiles::packs(context).iter().flat_map(|packs| packs.profiles()).map(|(name, ..)| name))
}

fn rule_ids(context: &Context) -> Offer {
    let installed = profiles::packs(context).ok().and_then(|packs| assay_scan::Installed::load(&packs).ok());
    let manifests = installed.iter().flat_map(|installed| installed.manifests());
    offer(manifests.flat_map(|pack| pack.rules.iter().map(move |rule| format!("{}/{}", pack.short_name(), rule.id))))
}
