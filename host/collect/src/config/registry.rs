//! `server.json`, which describes a server to the MCP Registry. Each package and each remote is one way to run it.

use std::collections::HashMap;
use std::sync::Arc;

use assay_model::Phrase;
use assay_model::json::{NodeId, Value};
use assay_model::limits;

use super::Config;
use super::entry::{Entry, Setting, Written};
use super::variables::{Context, Syntax};
use crate::group::Group;
use crate::list::{present, word};

/// The description in a file, which the registry's API wraps in `server`.
pub(super) fn description(root: Value<'_>) -> Option<Value<'_>> {
    let is_description = |value: &Value<'_>| {
        let has_package =
            items(*value, "packages").any(|package| field(package, "registryType", "registry_type").is_some());
        word(*value, "name").is_some()
            && (has_package || items(*value, "remotes").any(|remote| remote.get("url").is_some()))
    };
    [Some(root), root.get("server")].into_iter().flatten().find(is_description)
}

fn items<'a>(object: Value<'a>, key: &str) -> impl Iterator<Item = Value<'a>> + use<'a> {
    object.get(key).into_iter().flat_map(Value::items)
}

/// Schemas before 2025-09 wrote their keys with underscores.
fn field<'a>(object: Value<'a>, key: &str, older: &str) -> Option<Value<'a>> {
    present(object, key).or_else(|| present(object, older))
}

/// They are alternatives, so no two are in one group.
pub(super) fn read(config: &Config<'_>, server: Value<'_>) -> (Vec<Group>, Vec<NodeId>) {
    let context = Arc::new(Context::of(config, Syntax::Braced, Vec::new()));
    let packages = items(server, "packages")
        .map(|it| (it, field(it, "registryType", "registry_type"), package(it, context.clone())));
    let remotes = items(server, "remotes").map(|it| (it, it.get("type"), remote(it, context.clone())));
    let ways: Vec<_> = packages.chain(remotes).take(limits::SUBJECTS + 1).collect();

    let (name, count, mut seen) = (word(server, "name").unwrap_or_default(), ways.len(), HashMap::new());
    let excluded = ways.iter().map(|(body, ..)| body.id()).collect();
    let members = ways.into_iter().map(|(body, kind, entry)| {
        let kind = kind.map(|kind| kind.text().into_owned()).unwrap_or_default();
        let name = match (count, *seen.entry(kind.clone()).and_modify(|count| *count += 1).or_insert(1)) {
            (1, _) => name.to_string(),
            (_, 1) => format!("{name} ({kind})"),
            (_, repeat) => format!("{name} ({kind} #{repeat})"),
        };
        config.server(&name, body, entry)
    });
    (members.chain(config.too_many(count)).map(|member| vec![member]).collect(), excluded)
}

fn package(body: Value<'_>, context: Arc<Context>) -> Entry {
    let mut entry = Entry::blank(body, context);
    let (Some(kind), Some(identifier)) = (field(body, "registryType", "registry_type"), present(body, "identifier"))
    else {
        return Entry {
            fault: Some(
                Phrase("lacks its `registryType` or its `identifier`", "carece de `registryType` o de `identifier`")
                    .get(),
            ),
            ..entry
        };
    };
    let (launcher, separator): (&[&str], _) = match &*kind.text() {
        "npm" => (&["npx", "-y"], "@"),
        "pypi" => (&["uvx"], "=="),
        "nuget" => (&["dnx"], "@"),
        "oci" | "docker" => (&["docker", "run", "-i", "--rm"], ":"),
        _ => return entry,
    };
    match field(body, "runtimeHint", "runtime_hint").filter(|hint| !hint.is(launcher[0])) {
        Some(hint) => entry.words.push(Written::of(hint)),
        None => entry.words.extend(launcher.iter().map(|word| Written::at(*word, kind))),
    }
    let list = |key, older| field(body, key, older).into_iter().flat_map(Value::items);
    entry.words.extend(list("runtimeArguments", "runtime_arguments").flat_map(argument));
    let is_tagged = separator == ":" && identifier.text().rsplit('/').next().is_some_and(|last| last.contains(':'));
    let version = word(body, "version").filter(|_| !is_tagged).map(|version| format!("{separator}{version}"));
    entry.words.push(Written::at(format!("{}{}", identifier.text(), version.unwrap_or_default()), identifier));
    entry.words.extend(list("packageArguments", "package_arguments").flat_map(argument));
    entry.command_line = Some(entry.words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" "));
    entry.env.extend(list("environmentVariables", "environment_variables").filter_map(setting));
    entry
}

fn remote(body: Value<'_>, context: Arc<Context>) -> Entry {
    let url = present(body, "url").map(|url| filled(url, body));
    Entry {
        fault: url.is_none().then_some(Phrase("has no URL", "no tiene URL").get()),
        url,
        transport: word(body, "type").map(Into::into),
        headers: items(body, "headers").filter_map(setting).collect(),
        authenticates: items(body, "headers").next().is_some(),
        ..Entry::blank(body, context)
    }
}

/// `{name}` becomes its variable's value, or else a reference that the user can fill in.
fn filled(text: Value<'_>, input: Value<'_>) -> Written {
    let variables: HashMap<_, _> =
        input.get("variables").into_iter().flat_map(Value::members).map(|(name, it)| (name.text(), it)).collect();
    let source = text.text();
    let mut pieces = source.split('{');
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        filled += &match piece.split_once('}').and_then(|(name, rest)| Some((name, variables.get(name)?, rest))) {
            Some((name, variable, rest)) => match present(*variable, "value").or(present(*variable, "default")) {
                Some(value) => format!("{}{rest}", value.text_head(1 << 10)),
                None => format!("${{{name}}}{rest}"),
            },
            None => format!("{{{piece}"),
        };
    }
    Written::at(filled, text)
}

/// None for an optional input with no value.
fn value(input: Value<'_>, name: Option<Value<'_>>) -> Option<Written> {
    let is_required = field(input, "isRequired", "is_required").and_then(Value::as_bool) == Some(true);
    let asked = || {
        name.filter(|_| is_required)
            .map(|name| Written::at(format!("${{{}}}", name.text().trim_start_matches('-')), name))
    };
    present(input, "value").or(present(input, "default")).map(|value| filled(value, input)).or_else(asked)
}

fn argument(input: Value<'_>) -> Vec<Written> {
    let name = present(input, "name").filter(|_| input.get("type").is_some_and(|kind| kind.is("named")));
    let value = value(input, name.or(field(input, "valueHint", "value_hint")));
    let is_switch = value.is_none() && input.members().all(|(key, _)| !key.is("isRequired") && !key.is("format"));
    name.filter(|_| value.is_some() || is_switch).map(Written::of).into_iter().chain(value).collect()
}

fn setting(input: Value<'_>) -> Option<Setting> {
    let name = present(input, "name")?;
    Some(Setting { name: name.text().into_owned(), value: value(input, Some(name))?, is_passed_on: false })
}
