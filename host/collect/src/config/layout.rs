//! Where in a config's text each server's launch is written, for a caller that edits it.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use assay_model::json::{Content, Document, NodeId, Placed, Type, Value};

use super::entry::{self, Entry};
use super::variables::Context;
use super::{command, tables};
use crate::list::present;
use crate::problem::Problem;
use crate::syntax::{self, Dialect};

/// What means the same for a command as for a URL.
const NEUTRAL_KEYS: [&str; 9] =
    ["name", "description", "enabled", "disabled", "timeout", "autoApprove", "alwaysAllow", "disabledTools", "trust"];

pub struct Layout {
    /// Without its byte order mark.
    pub text: String,
    pub dialect: Dialect,
    pub launches: Vec<Launch>,
}

pub struct Launch {
    pub name: String,
    /// The program and its arguments, with their variables unexpanded.
    pub words: Vec<String>,
    pub is_remote: bool,
    /// Why no client could use it.
    pub fault: Option<&'static str>,
    pub program: Option<Field>,
    pub arguments: Option<Field>,
    pub url: Option<Field>,
    pub transport: Option<Field>,
    /// Whether it is written between braces, and not as lines.
    pub is_braced: bool,
    /// Whether YAML repeats a part of it elsewhere, so that an edit would change both places.
    pub is_shared: bool,
    /// The first of its keys that only a connection to a URL would heed, such as `headers`.
    pub remote_setting: Option<String>,
}

/// A key with its value.
pub struct Field {
    pub name: String,
    pub key: Range<usize>,
    /// For a list, only its start is sure.
    pub value: Range<usize>,
    /// For a string.
    pub text: Option<String>,
    /// For a list.
    pub items: Option<Vec<Range<usize>>>,
}

/// How a client spells an entry that starts a command.
pub struct LocalForm {
    pub key: &'static str,
    pub transport: &'static str,
    /// Whether the program and its arguments are one list.
    pub is_one_list: bool,
}

impl Layout {
    /// `path` only says which syntax it is. The error is a cause for the user.
    pub fn read(bytes: Vec<u8>, path: &Path) -> Result<Self, String> {
        let read = || {
            let text = syntax::text::decode(bytes)?;
            let (dialect, tree) = syntax::tree(&text, syntax::ending(path).as_deref())?.unzip();
            let document = syntax::document(tree.as_ref(), text.clone())?;
            let spans = Spans::of(&document, tree.as_ref());
            let entries = tables::entries(document.root()).into_iter();
            let launches = entries.map(|(name, body)| spans.launch(name, body, &text)).collect();
            Ok(Self { dialect: dialect.unwrap_or(Dialect::Json), launches, text })
        };
        read().map_err(|problem: Problem| problem.to_string())
    }
}

impl Launch {
    /// The words that its command holds, where that is a string.
    pub fn program_words(&self) -> Option<Vec<String>> {
        self.program.as_ref()?.text.as_deref().map(command::split)
    }

    /// For a remote entry. Goose and opencode have their own words.
    pub fn local_form(&self) -> LocalForm {
        let is_opencode = self.transport.as_ref().is_some_and(|it| it.text.as_deref() == Some("remote"));
        let is_goose = self.url.as_ref().is_some_and(|url| url.name == "uri");
        LocalForm {
            key: if is_goose { "cmd" } else { "command" },
            transport: if is_opencode { "local" } else { "stdio" },
            is_one_list: is_opencode,
        }
    }
}

/// Empty for JSON, whose document is its text.
#[derive(Default)]
struct Spans {
    of_nodes: HashMap<NodeId, Range<usize>>,
    /// How many strings and lists start at each byte.
    uses: HashMap<usize, usize>,
}

impl Spans {
    fn of(document: &Document, tree: Option<&Placed>) -> Self {
        let mut spans = Self::default();
        tree.into_iter().for_each(|tree| spans.add(document.root(), tree));
        spans
    }

    fn add(&mut self, value: Value<'_>, placed: &Placed) {
        self.of_nodes.insert(value.id(), placed.span.clone());
        match &placed.content {
            Content::Object(members) => {
                for ((key, value), (placed_key, placed)) in value.members().zip(members) {
                    self.of_nodes.insert(key.id(), placed_key.span.clone());
                    self.add(value, placed);
                }
                return;
            }
            Content::Array(items) => value.items().zip(items).for_each(|(item, placed)| self.add(item, placed)),
            Content::Text(_) | Content::Scalar(_) => {}
        }
        if value.items().next().is_none() {
            *self.uses.entry(placed.span.start).or_default() += 1;
        }
    }

    fn span(&self, value: Value<'_>) -> Range<usize> {
        self.of_nodes.get(&value.id()).cloned().unwrap_or_else(|| value.range())
    }

    fn is_shared(&self, value: Value<'_>) -> bool {
        self.uses.get(&self.span(value.items().next().unwrap_or(value)).start).is_some_and(|uses| *uses > 1)
    }

    fn field(&self, value: Value<'_>) -> Option<Field> {
        let (key, _) = value.parent().members().find(|(_, member)| member.id() == value.id())?;
        Some(Field {
            name: key.text().into_owned(),
            key: self.span(key),
            value: self.span(value),
            text: value.as_str().map(Into::into),
            items: (value.kind() == Type::Array).then(|| value.items().map(|item| self.span(item)).collect()),
        })
    }

    fn launch(&self, name: String, body: Value<'_>, text: &str) -> Launch {
        let (read, launch) = (Entry::read(body, Arc::new(Context::NONE)), entry::launch_of(body));
        let transport = entry::TRANSPORT_KEYS.iter().find_map(|key| present(launch, key));
        let url = read.url.as_ref().map(|url| body.document().value(url.node));
        let parts = [entry::program_of(body), launch.get("args"), url, transport];
        let is_neutral = |(key, value): &(Value<'_>, Value<'_>)| {
            NEUTRAL_KEYS.iter().any(|it| key.is(it)) || parts.iter().flatten().any(|part| part.id() == value.id())
        };
        let [program, arguments, url, transport] = parts.map(|part| self.field(part?));
        Launch {
            name,
            is_remote: read.is_remote(),
            fault: read.fault,
            words: read.words.into_iter().map(|word| word.text).collect(),
            is_braced: text.as_bytes().get(self.span(launch).start) == Some(&b'{'),
            is_shared: parts.into_iter().flatten().any(|part| self.is_shared(part)),
            remote_setting: launch.members().find(|it| !is_neutral(it)).map(|(key, _)| key.text().into_owned()),
            program,
            arguments,
            url,
            transport,
        }
    }
}
