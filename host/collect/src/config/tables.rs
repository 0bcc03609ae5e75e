//! Where a client config lists its servers.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use assay_model::json::{NodeId, Type, Value};
use assay_model::limits;

use super::Config;
use super::entry::{Entry, is_launchable};
use super::variables::{Context, Syntax};
use crate::group::Group;
use crate::list::word;

/// Keys that hold nothing but servers.
const OWN_KEYS: [&str; 5] = ["mcpServers", "mcp_servers", "context_servers", "mcp.servers", "amp.mcpServers"];
/// Keys that other files have too: those of VS Code, opencode and Goose.
const SHARED_KEYS: [&str; 3] = ["servers", "mcp", "extensions"];
/// Keys under which a workspace, a dev container or a settings file nests the above.
const NESTING_KEYS: [&str; 4] = ["settings", "customizations", "vscode", "mcp"];
/// What only a client's settings have.
const SETTINGS_KEYS: [&str; 7] = [
    "hooks",
    "permissions",
    "apiKeyHelper",
    "enableAllProjectMcpServers",
    "enabledMcpjsonServers",
    "statusLine",
    "env",
];
/// Goose's extensions that are not MCP servers.
const BUILT_IN_TYPES: [&str; 4] = ["builtin", "platform", "frontend", "inline_python"];
/// They tell a table under one of the shared keys from another program's.
const TRANSPORTS: [&str; 5] = ["stdio", "sse", "streamable_http", "streamable-http", "local"];

struct Table<'a> {
    key: Cow<'a, str>,
    servers: Value<'a>,
    holder: Value<'a>,
    /// For the servers that `~/.claude.json` keeps for one project.
    project: Option<Cow<'a, str>>,
}

fn is_own_key(key: &str) -> bool {
    OWN_KEYS.iter().any(|own| own.eq_ignore_ascii_case(key))
}

fn find<'a>(holder: Value<'a>, project: Option<&Cow<'a, str>>, found: &mut Vec<Table<'a>>) {
    for (key, value) in holder.members() {
        let key = key.text();
        if is_own_key(&key) || SHARED_KEYS.contains(&&*key) && value.members().any(|(_, entry)| is_launchable(entry)) {
            found.push(Table { key, servers: value, holder, project: project.cloned() });
        } else if NESTING_KEYS.contains(&&*key) {
            find(value, project, found);
        } else if key == "projects" {
            value.members().for_each(|(path, settings)| find(settings, Some(&path.text()), found));
        }
    }
}

fn tables(root: Value<'_>) -> Vec<Table<'_>> {
    let mut found = Vec::new();
    find(root, None, &mut found);
    found
}

/// A plugin's `.mcp.json` may be a bare map from names to servers.
fn is_bare_table(root: Value<'_>) -> bool {
    let mut entries = root.members().filter(|(key, value)| !is_remark(*key, *value));
    root.members().any(|(_, entry)| is_launchable(entry)) && entries.all(|(_, entry)| entry.kind() == Type::Object)
}

/// JSON has no comments, so people write them as members.
fn is_remark(key: Value<'_>, value: Value<'_>) -> bool {
    let key = key.text();
    value.kind() != Type::Object && (key.starts_with(['_', '/', '$', '#']) || key.eq_ignore_ascii_case("comment"))
}

/// Whether a file that is in no client's usual place lists servers beyond doubt.
pub(crate) fn has_servers(root: Value<'_>, is_named_for_mcp: bool) -> bool {
    let holds_one = |servers: Value<'_>| servers.items().chain(servers.members().map(|it| it.1)).any(is_launchable);
    let names_a_transport = |entry: Value<'_>| word(entry, "type").is_some_and(|kind| TRANSPORTS.contains(&&*kind));
    let is_sure = |table: &Table<'_>| {
        let is_nested = table.holder.id() != root.id();
        is_named_for_mcp
            || is_own_key(&table.key)
            || is_nested
            || table.servers.members().any(|it| names_a_transport(it.1))
    };
    tables(root).iter().any(|table| is_sure(table) && holds_one(table.servers))
        || is_named_for_mcp && is_bare_table(root)
        || super::bundle::is_manifest(root)
        || super::registry::description(root).is_some()
}

/// For a file with no servers.
pub(super) fn is_config(root: Value<'_>) -> bool {
    let has_settings = root.get("name").is_none() && SETTINGS_KEYS.iter().any(|key| root.get(key).is_some());
    has_settings || !tables(root).is_empty()
}

/// Each server's name and entry, in a file that the user named as a config.
pub(super) fn entries(root: Value<'_>) -> Vec<(String, Value<'_>)> {
    let mut tables = tables(root);
    if !is_config(root) && is_bare_table(root) && !crate::file::has_a_shape(root) {
        tables.push(Table::bare(root));
    }
    tables.iter().flat_map(Table::entries).map(|(name, _, entry)| (name, entry)).collect()
}

/// One group for each project, and the values that became subjects.
pub(super) fn read(config: &Config<'_>, root: Value<'_>, is_listing: bool) -> (Vec<Group>, Vec<NodeId>) {
    let mut tables = tables(root);
    tables.retain(|table| !is_listing || is_own_key(&table.key));
    if tables.is_empty()
        && !is_listing
        && !is_config(root)
        && config.place.may_be_bare()
        && is_bare_table(root)
        && (config.place.is_known || !crate::file::has_a_shape(root))
    {
        tables.push(Table::bare(root));
    }
    // Where a file is for nothing but servers, the key is theirs even if no entry under it can be started.
    if !is_listing && tables.iter().all(|table| !table.key.is_empty()) && config.is_named(&["mcp.json", ".mcp.json"]) {
        let known: HashSet<NodeId> = tables.iter().map(|table| table.servers.id()).collect();
        let others = root.get_all("servers").filter(|servers| !known.contains(&servers.id()));
        tables.extend(others.map(|servers| Table { key: "servers".into(), servers, ..Table::bare(root) }));
    }
    tables.sort_by(|a, b| a.project.cmp(&b.project));

    let (mut groups, mut excluded) = (Vec::new(), Vec::new());
    // A key may be repeated any number of times, and what stands beside it is read once.
    let mut surroundings = HashMap::new();
    for tables in tables.chunk_by(|a, b| a.project == b.project) {
        let (mut group, mut seen) = (Vec::new(), HashMap::<String, usize>::new());
        for table in tables {
            let (context, disabled) = &*surroundings
                .entry((table.holder.id(), &table.key))
                .or_insert_with(|| (Arc::new(table.context(config)), table.disabled()));
            for (name, written, body) in table.entries() {
                excluded.push(body.id());
                if excluded.len() > limits::SUBJECTS {
                    break;
                }
                let mut entry = Entry::read(body, context.clone());
                // Zed has no `disabled`, so that key switches nothing off there.
                entry.is_disabled |= body.get("disabled").and_then(Value::as_bool) == Some(true)
                    && table.key != "context_servers"
                    || disabled.contains(name.as_str());
                // Clients disagree on which of two entries with one name counts.
                let count = *seen.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1);
                let mut member =
                    config.server(&if count > 1 { format!("{name} #{count}") } else { name }, written, entry);
                if let Some(project) = &table.project {
                    member.collected.origin += &format!(" (project {project})");
                }
                group.push(member);
            }
        }
        groups.extend((!group.is_empty()).then_some(group));
    }
    let may_name_files = config.is_named(&["plugin.json"]);
    groups.extend(tables.iter().find_map(|table| table.misfit(may_name_files)).map(|it| vec![config.no_table(it)]));
    groups.extend(config.too_many(excluded.len()).map(|member| vec![member]));
    (groups, excluded)
}

impl<'a> Table<'a> {
    fn bare(root: Value<'a>) -> Self {
        Self { key: "".into(), servers: root, holder: root, project: None }
    }

    /// Each server's name, where that is written, and its entry.
    fn entries(&self) -> Vec<(String, Value<'a>, Value<'a>)> {
        let is_server = |entry: Value<'_>| {
            !word(entry, "type").is_some_and(|kind| BUILT_IN_TYPES.contains(&kind.to_ascii_lowercase().as_str()))
        };
        let named = self.servers.members().filter(|(key, entry)| {
            !is_remark(*key, *entry) && (self.key != "extensions" || is_server(*entry) && entry.kind() == Type::Object)
        });
        // A plugin's manifest may name the files that hold its servers instead.
        let listed =
            self.servers.items().filter(|entry| entry.kind() != Type::String).enumerate().map(|(index, entry)| {
                let name = word(entry, "name").or_else(|| word(entry, "uses"));
                (name.map_or_else(|| format!("#{index}"), Cow::into_owned), entry, entry)
            });
        named.map(|(key, entry)| (key.text().into_owned(), key, entry)).chain(listed).collect()
    }

    /// What stands where servers should, and is left out of `entries`.
    fn misfit(&self, may_name_files: bool) -> Option<Value<'a>> {
        match self.servers.kind() {
            Type::Object | Type::Null => None,
            Type::String | Type::Array if may_name_files => None,
            Type::Array => self.servers.items().find(|item| item.kind() == Type::String),
            _ => Some(self.servers),
        }
    }

    fn disabled(&self) -> HashSet<Cow<'a, str>> {
        self.holder.get("disabledMcpServers").into_iter().flat_map(Value::items).filter_map(Value::as_str).collect()
    }

    fn context(&self, config: &Config<'_>) -> Context {
        let syntax = match (&*self.key, config.place.client) {
            ("context_servers", _) | ("mcp_servers", None | Some("Codex")) => Syntax::Literal,
            (_, Some("Gemini CLI" | "Qwen Code")) => Syntax::AlsoBare,
            _ => Syntax::Braced,
        };
        let inputs = self.holder.get("inputs").into_iter().flat_map(Value::items);
        let defaults =
            inputs.filter_map(|input| Some((format!("input:{}", word(input, "id")?), word(input, "default")?.into())));
        let mut context = Context::of(config, syntax, defaults.collect());
        context.project = self.project.as_deref().map(PathBuf::from).or(context.project);
        context
    }
}
