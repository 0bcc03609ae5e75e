//! Definitions as they were written, cut into pages.

use std::collections::HashSet;
use std::path::Path;

use assay_collect::{Options, Place, Source};
use assay_model::json::{Document, NodeId, Type, Value};
use assay_model::{Collected, Subject, SubjectKind};

/// Well under the size that clients allow a message, and yet the largest listing needs few pages.
const PAGE_BYTES: usize = 1 << 20;
/// Members of a saved message that belong to the exchange that it came from. rmcp writes its own.
const FRAMING: [&str; 8] =
    ["jsonrpc", "id", "nextCursor", "resultType", "ttlMs", "cacheScope", "protocolVersion", "supportedVersions"];

#[derive(Debug, thiserror::Error)]
pub enum ReplayError {
    #[error("{0}")]
    Unreadable(String),
    #[error("it is no saved listing of one server; give a file with the server's tools, prompts or resources")]
    NoListing,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum List {
    Tools,
    Prompts,
    Resources,
    Templates,
}

impl List {
    const ALL: [Self; 4] = [Self::Tools, Self::Prompts, Self::Resources, Self::Templates];

    fn key(self) -> &'static str {
        ["tools", "prompts", "resources", "resourceTemplates"][self as usize]
    }

    fn of(subject: &Subject) -> Option<Self> {
        match subject.kind {
            SubjectKind::Tool => Some(Self::Tools),
            SubjectKind::Prompt => Some(Self::Prompts),
            SubjectKind::Resource if subject.body().get("uriTemplate").is_some() => Some(Self::Templates),
            SubjectKind::Resource => Some(Self::Resources),
            _ => None,
        }
    }
}

/// A key, and the whole member as JSON.
type Member = (String, String);

#[derive(Default)]
struct Page {
    /// JSON values with commas between them.
    items: String,
    beside: Vec<Member>,
}

#[derive(Default)]
pub(super) struct Listing {
    pub(super) name: String,
    pub(super) version: Option<String>,
    greeting: Vec<Member>,
    declared: Vec<List>,
    pages: [Vec<Page>; List::ALL.len()],
    /// What a request calls each item by.
    addresses: [HashSet<String>; List::ALL.len()],
    /// The tools that have an output schema.
    structured: HashSet<String>,
}

impl Listing {
    /// For an object with lists in it, and nothing odd.
    pub(super) fn of(document: &Document) -> Self {
        let mut listing = Self::default();
        let mut lists = Vec::new();
        for (list, items) in List::ALL.into_iter().filter_map(|list| Some((list, document.root().get(list.key())?))) {
            items.items().for_each(|item| listing.add(list, item, &[]));
            lists.push(items.id());
        }
        lists.sort_unstable();
        listing.greeting = members(document.root(), &lists);
        listing
    }

    pub(super) fn read(file: &Path) -> Result<Self, ReplayError> {
        let groups = assay_collect::read(&Place::of(Source::File(file.to_owned())), &Options::default());
        let member = groups.into_iter().flatten().next().ok_or(ReplayError::NoListing)?;
        let Collected { name, subjects, errors, .. } = member.collected;
        if !errors.is_empty() {
            return Err(ReplayError::Unreadable(errors.join("; ")));
        }
        let mut servers = subjects.iter().filter(|subject| subject.kind == SubjectKind::Server);
        let server = servers.next().ok_or(ReplayError::NoListing)?;
        let version = server.facts.as_ref().and_then(|facts| Some(facts.root().get("version")?.text().into_owned()));
        let mut listing = Self { name, version, greeting: members(server.body(), &server.excluded), ..Self::default() };
        let capabilities = server.body().get("capabilities");
        listing
            .declared
            .extend(List::ALL.iter().filter(|list| capabilities.and_then(|it| it.get(list.key())).is_some()));
        for subject in &subjects {
            List::of(subject).into_iter().for_each(|list| listing.add(list, subject.body(), &subject.excluded));
        }
        // Any other text in the file goes where a scan finds it again: beside an empty page of tools.
        let mut seen = HashSet::new();
        let further = servers.map(|server| members(server.body(), &server.excluded));
        let further = further.filter(|beside| !beside.is_empty() && seen.insert(beside.clone()));
        listing.pages[List::Tools as usize].extend(further.map(|beside| Page { items: String::new(), beside }));
        Ok(listing)
    }

    fn add(&mut self, list: List, item: Value<'_>, excluded: &[NodeId]) {
        let address = item.get(if list == List::Resources { "uri" } else { "name" });
        self.addresses[list as usize].extend(address.map(|address| address.text().into_owned()));
        if list == List::Tools && item.get("outputSchema").is_some_and(|schema| schema.kind() == Type::Object) {
            self.structured.extend(address.map(|address| address.text().into_owned()));
        }
        let pages = &mut self.pages[list as usize];
        match pages.last_mut() {
            Some(page) if page.items.len() + item.range().len() <= PAGE_BYTES => {
                page.items.push(',');
                write(item, excluded, &mut page.items);
            }
            _ => pages.push(Page { items: written(item, excluded), beside: Vec::new() }),
        }
    }

    pub(super) fn page_count(&self, list: List) -> usize {
        self.pages[list as usize].len()
    }

    /// Whether the saved greeting promises this list, which may yet be empty.
    pub(super) fn declares(&self, list: List) -> bool {
        self.declared.contains(&if list == List::Templates { List::Resources } else { list })
    }

    pub(super) fn has(&self, list: List, address: &str) -> bool {
        self.addresses[list as usize].contains(address)
    }

    pub(super) fn has_output_schema(&self, tool: &str) -> bool {
        self.structured.contains(tool)
    }

    /// Puts the definitions into a greeting, or into an empty list whose `nextCursor` is the page that was asked for.
    pub(super) fn fill(&self, reply: Value<'_>) -> Option<String> {
        let (id, result) = (reply.get("id")?.source(), reply.get("result")?);
        let (mut added, own) = match List::ALL.into_iter().find(|list| result.get(list.key()).is_some()) {
            Some(list) => {
                let number: usize = result.get("nextCursor")?.text().parse().ok()?;
                let page = self.pages[list as usize].get(number);
                let items = page.map_or("", |page| &page.items);
                let mut added = vec![format!(r#""{}":[{items}]"#, list.key())];
                added.extend((number + 1 < self.page_count(list)).then(|| format!(r#""nextCursor":"{}""#, number + 1)));
                (added, page.map_or(&[][..], |page| &page.beside))
            }
            None => result.get("capabilities").map(|_| (Vec::new(), &self.greeting[..]))?,
        };
        let is_replaced = |key: Value<'_>| {
            key.is("nextCursor")
                || List::ALL.iter().any(|list| key.is(list.key()))
                || own.iter().any(|(name, _)| key.is(name))
        };
        let kept = result.members().filter(|(key, _)| !is_replaced(*key));
        added.splice(..0, kept.map(|(key, value)| format!("{}:{}", key.source(), value.source())));
        added.extend(own.iter().map(|(_, member)| member.clone()));
        Some(format!(r#"{{"jsonrpc":"2.0","id":{id},"result":{{{}}}}}"#, added.join(",")))
    }
}

/// What is left of a saved message without its lists.
fn members(value: Value<'_>, excluded: &[NodeId]) -> Vec<Member> {
    if value.kind() == Type::String {
        return vec![("text".to_owned(), format!(r#""text":{}"#, value.source()))];
    }
    let is_kept = |(key, value): &(Value<'_>, Value<'_>)| {
        let is_absent = value.kind() == Type::Null;
        !is_absent && excluded.binary_search(&value.id()).is_err() && !FRAMING.iter().any(|name| key.is(name))
    };
    let kept = value.members().filter(is_kept);
    kept.map(|(key, value)| (key.text().into_owned(), format!("{}:{}", key.source(), written(value, &[])))).collect()
}

fn written(value: Value<'_>, excluded: &[NodeId]) -> String {
    let mut out = String::with_capacity(value.range().len());
    write(value, excluded, &mut out);
    out
}

/// On one line and without comments, but with its order, its duplicate keys and each string's own spelling.
fn write(value: Value<'_>, excluded: &[NodeId], out: &mut String) {
    match value.kind() {
        Type::Array => {
            out.push('[');
            for (index, item) in value.items().enumerate() {
                out.push_str(if index == 0 { "" } else { "," });
                write(item, &[], out);
            }
            out.push(']');
        }
        Type::Object => {
            out.push('{');
            for (index, (key, value)) in
                value.members().filter(|it| excluded.binary_search(&it.1.id()).is_err()).enumerate()
            {
                out.extend([if index == 0 { "" } else { "," }, key.source(), ":"]);
                write(value, &[], out);
            }
            out.push('}');
        }
        _ => out.push_str(value.source()),
    }
}
