//! A parsed file as subjects.

use std::borrow::Cow;
use std::sync::Arc;

use assay_client::Refusal;
use assay_model::json::{Document, NodeId, Position, Type, Value};
use assay_model::{Collected, Phrase, Subject, SubjectKind, limits};
use serde_json::json;

use super::shape::{self, Shape};
use crate::facts::Facts;
use crate::list::{List, present, word};
use crate::problem::Problem;
use crate::{Options, greeting};

/// A value whose text belongs to the server, less the parts that are subjects of their own.
struct Remainder<'a> {
    value: Value<'a>,
    excluded: Vec<NodeId>,
    is_listing: bool,
}

impl Remainder<'_> {
    fn has_text(&self) -> bool {
        let is_left = |(key, value): (Value<'_>, Value<'_>)| {
            let is_framing = (key.is("jsonrpc") && value.is("2.0")) || (key.is("id") && value.kind() == Type::Number);
            !is_framing && self.excluded.binary_search(&value.id()).is_err()
        };
        self.value.kind() == Type::String || self.value.members().any(is_left)
    }
}

struct Reader<'a> {
    document: &'a Arc<Document>,
    collected: &'a mut Collected,
    remainders: Vec<Remainder<'a>>,
    /// For each list, the cursor of the last page that was saved.
    cursors: [Option<Value<'a>>; List::ALL.len()],
    overflowed: bool,
    file_keys_win: bool,
}

pub(crate) fn read(document: &Arc<Document>, options: &Options, collected: &mut Collected) {
    let mut reader = Reader {
        document,
        collected,
        remainders: Vec::new(),
        cursors: Default::default(),
        overflowed: false,
        file_keys_win: options.file_keys_win,
    };
    reader.values(|| document.roots(), false);
    if reader.overflowed {
        Problem::TooManySubjects.add_to(reader.collected);
    }
    for (list, cursor) in List::ALL.into_iter().zip(reader.cursors) {
        if let Some(cursor) = cursor {
            reader.report(cursor, |at| Problem::MorePages { key: list.key(), at });
        }
    }
    if !reader.collected.subjects.is_empty() || !reader.remainders.is_empty() {
        reader.add_server(options);
    }
}

impl<'a> Reader<'a> {
    /// The values of a file or a bare array. Among others that make sense, an odd one is taken for a broken tool.
    fn values<I: Iterator<Item = Value<'a>>>(&mut self, values: impl Fn() -> I, in_array: bool) {
        let is_tool_list = in_array && values().any(|value| matches!(shape::of(value), Shape::Definition(_)));
        for value in values() {
            if self.is_full() {
                return;
            }
            match shape::of(value) {
                Shape::Definition(list) => self.definition_with_lists(list, value),
                Shape::Listing => self.listing(value),
                Shape::Message => self.message(value),
                Shape::Unknown if value.kind() == Type::Array => self.array(value),
                Shape::Unknown if is_tool_list || (in_array && is_described(value)) => {
                    self.definition(List::Tools, value, Vec::new());
                }
                Shape::Unknown => self.unknown(value),
            }
        }
    }

    fn array(&mut self, array: Value<'a>) {
        self.values(|| array.items(), true);
    }

    fn unknown(&mut self, value: Value<'a>) {
        let found = match value.kind() {
            Type::Object => Phrase(
                "an object with no tools, prompts, resources or servers",
                "un objeto sin herramientas, prompts, recursos ni servidores",
            )
            .get(),
            kind => kind.described(),
        };
        self.report(value, |at| Problem::Shape { found, at });
    }

    fn message(&mut self, message: Value<'a>) {
        if let Some(error) = present(message, "error") {
            self.report(error, |at| Problem::SavedError { refusal: Refusal::read(error), at });
        }
        let excluded = self.results(message);
        self.remainders.push(Remainder { value: message, excluded, is_listing: false });
    }

    fn results(&mut self, holder: Value<'a>) -> Vec<NodeId> {
        let results: Vec<_> = holder.get_all("result").collect();
        for result in &results {
            if self.is_full() {
                break;
            }
            match shape::of(*result) {
                Shape::Definition(list) => self.definition_with_lists(list, *result),
                Shape::Listing => self.listing(*result),
                Shape::Message => self.message(*result),
                Shape::Unknown if result.kind() == Type::Array => self.array(*result),
                // The answer to some other request, such as a ping.
                Shape::Unknown => {
                    self.remainders.push(Remainder { value: *result, excluded: Vec::new(), is_listing: false });
                }
            }
        }
        results.into_iter().map(Value::id).collect()
    }

    fn listing(&mut self, listing: Value<'a>) {
        let position = self.remainders.len();
        let mut excluded = self.lists(listing);
        excluded.extend(self.results(listing));
        excluded.sort_unstable();
        self.remainders.insert(position, Remainder { value: listing, excluded, is_listing: true });
    }

    /// Reads every list in `holder`, and returns where they are.
    fn lists(&mut self, holder: Value<'a>) -> Vec<NodeId> {
        let mut found = Vec::new();
        let cursor = std::cell::LazyCell::new(|| shape::member(holder, "nextCursor"));
        for (key, items) in holder.members() {
            let Some(list) = shape::list_under(key) else { continue };
            let wrong = |found| move |at| Problem::ListShape { key: list.key(), found, at };
            match items.kind() {
                Type::Array => {
                    if items.items().next().is_some() && items.items().all(|item| item.kind() != Type::Object) {
                        self.report(
                            items,
                            wrong(Phrase("an array of other values", "una lista de otros valores").get()),
                        );
                    }
                    items.items().for_each(|item| self.definition(list, item, Vec::new()));
                }
                // Go writes an empty list as null.
                Type::Null => {}
                kind => {
                    self.report(items, wrong(kind.described()));
                    continue;
                }
            }
            self.cursors[list as usize] = *cursor;
            found.push(items.id());
        }
        found
    }

    /// A listing must not escape the rules for its tools by also looking like a tool.
    fn definition_with_lists(&mut self, list: List, item: Value<'a>) {
        let holds_list = |(key, items): (Value<'_>, Value<'_>)| {
            items.items().any(|item| item.kind() == Type::Object) && shape::list_under(key).is_some()
        };
        let excluded = if item.members().any(holds_list) { self.lists(item) } else { Vec::new() };
        self.definition(list, item, excluded);
    }

    fn definition(&mut self, list: List, item: Value<'a>, excluded: Vec<NodeId>) {
        if self.is_full() {
            return;
        }
        let count = list.count(&mut self.collected.counts);
        let name = list.name_of(item, *count);
        *count += 1;
        let subject = Subject::new(list.kind(), name, self.document.clone(), item.id());
        self.collected.subjects.push(Subject { excluded, ..subject });
    }

    /// Whether something has to be left out. Ask only when there is more to add.
    fn is_full(&mut self) -> bool {
        self.overflowed |= self.collected.subjects.len().max(self.remainders.len()) >= limits::SUBJECTS;
        self.overflowed
    }

    fn report(&mut self, value: Value<'a>, problem: impl FnOnce(Position) -> Problem) {
        if !Problem::enough_in(self.collected) {
            problem(self.document.position(value.range().start)).add_to(self.collected);
        }
    }

    /// Puts the server first, and any other text that is left over last.
    fn add_server(mut self, options: &Options) {
        let listings = || self.remainders.iter().enumerate().filter(|(_, remainder)| remainder.is_listing);
        let greeting = listings().find(|(_, remainder)| shape::is_greeting(remainder.value));
        let main = greeting.or_else(|| listings().next()).map(|(index, _)| index);
        let body = main.map(|index| self.remainders[index].value);

        let mut facts = Facts::new();
        facts.set("live", false);
        facts.set_transport(self.setting(&options.transport, "transport").as_deref());
        facts.set("source", self.setting(&options.source, "source"));
        facts.set("bind_address", self.setting(&options.bind_address, "bindAddress"));
        facts.set_served(self.collected.counts);
        if let Some(body) = body {
            let info = greeting::server_info(body).unwrap_or(body);
            facts.set_identity(info);
            facts.set("revision", word(body, "protocolVersion"));
            if present(body, "capabilities").is_some() {
                facts.set_capabilities(&[body]);
            }
            if let Some(name) = greeting::name(info) {
                self.collected.name = name;
            }
        }

        let name = &self.collected.name;
        let subject = |remainder: Remainder<'_>| Subject {
            excluded: remainder.excluded,
            ..Subject::new(SubjectKind::Server, name.clone(), self.document.clone(), remainder.value.id())
        };
        let server = main.map(|index| subject(self.remainders.remove(index))).or_else(|| {
            let empty = Arc::new(Document::compose(&json!({})).ok()?);
            Some(Subject::new(SubjectKind::Server, name.clone(), empty.clone(), empty.root().id()))
        });
        self.collected.subjects.splice(..0, server.map(|server| Subject { facts: facts.finish(), ..server }));
        self.collected.subjects.extend(self.remainders.into_iter().filter(Remainder::has_text).map(subject));
    }

    fn setting(&self, flag: &Option<String>, key: &str) -> Option<String> {
        let mut saved = self.remainders.iter().filter_map(|remainder| shape::member(remainder.value, key)?.as_str());
        let (flag, saved) = (flag.clone(), saved.next().map(Cow::into_owned));
        if self.file_keys_win { saved.or(flag) } else { flag.or(saved) }
    }
}

/// In an array, a name and a description are enough for a tool, whatever else it has.
fn is_described(value: Value<'_>) -> bool {
    value.get("name").is_some() && value.get("description").is_some()
}
