//! One server of a config, in a normal form that hides each client's own spelling.

use std::sync::Arc;

use assay_model::json::{Document, NodeId, Type, Value};
use assay_model::{Phrase, Subject, SubjectKind};
use serde_json::Map;

use super::command;
use super::proxied::Proxied;
use super::variables::Context;
use crate::Source;
use crate::facts::Facts;
use crate::list::{present, word};

const COMMAND_KEYS: [&str; 2] = ["command", "cmd"];
const URL_KEYS: [&str; 4] = ["httpUrl", "serverUrl", "url", "uri"];
pub(super) const TRANSPORT_KEYS: [&str; 3] = ["type", "transport", "transportType"];
const AUTHENTICATION_KEYS: [&str; 5] = ["oauth", "auth", "headersHelper", "authProviderType", "bearer_token_env_var"];

/// Text as it is written, with its variables unexpanded.
#[derive(Clone)]
pub(super) struct Written {
    pub(super) text: String,
    pub(super) node: NodeId,
}

/// A variable or a header.
#[derive(Clone)]
pub(super) struct Setting {
    pub(super) name: String,
    pub(super) value: Written,
    /// Whether the client passes on the user's own variable, which the value then refers to.
    pub(super) is_passed_on: bool,
}

pub struct Entry {
    pub(super) body: NodeId,
    /// The program and its arguments.
    pub(super) words: Vec<Written>,
    /// Those words as one line, with a command's own quotes and pipes as they were written.
    pub(super) command_line: Option<String>,
    pub(super) url: Option<Written>,
    pub(super) transport: Option<String>,
    pub(super) env: Vec<Setting>,
    pub(super) env_file: Option<String>,
    pub(super) headers: Vec<Setting>,
    pub(super) cwd: Option<Written>,
    pub(super) auto_approve: Vec<Written>,
    pub(super) authenticates: bool,
    pub(super) is_disabled: bool,
    /// Why no client could use it.
    pub(super) fault: Option<&'static str>,
    pub(super) context: Arc<Context>,
}

fn first<'a>(entry: Value<'a>, keys: &[&str]) -> Option<Value<'a>> {
    keys.iter().find_map(|key| present(entry, key).filter(|value| !value.is("")))
}

fn is_scalar(value: Value<'_>) -> bool {
    !matches!(value.kind(), Type::Array | Type::Object)
}

/// Older Continue nests the launch under `transport`, and older Zed under `command`.
pub(super) fn launch_of(entry: Value<'_>) -> Value<'_> {
    let nested = |key| entry.get(key).filter(|value| value.kind() == Type::Object);
    nested("command").or(nested("transport").filter(|it| is_launchable(*it))).unwrap_or(entry)
}

pub(super) fn program_of(entry: Value<'_>) -> Option<Value<'_>> {
    let launch = launch_of(entry);
    first(launch, &COMMAND_KEYS).or(first(launch, &["path"]).filter(|_| launch.id() != entry.id()))
}

pub(super) fn is_launchable(entry: Value<'_>) -> bool {
    first(entry, &COMMAND_KEYS).or(first(entry, &URL_KEYS)).is_some()
        || entry.get("transport").is_some_and(is_launchable)
}

/// Whether it has a command, arguments or a URL besides those of `launch` that count. Clients differ in which they take.
fn is_ambiguous(entry: Value<'_>, launch: Value<'_>) -> bool {
    let parts = [Some(entry), entry.get("command"), entry.get("transport")];
    [&COMMAND_KEYS[..], &URL_KEYS, &["args"]].into_iter().any(|keys| {
        let counted = first(launch, keys).map(Value::canonical);
        let all = parts.into_iter().flatten().flat_map(|part| keys.iter().filter_map(move |key| part.get(key)));
        let mut stated = all.filter(|it| it.kind() == Type::String && !it.is("") || it.items().next().is_some());
        stated.any(|it| Some(it.canonical()) != counted)
    })
}

impl Written {
    pub(super) fn of(value: Value<'_>) -> Self {
        Self { text: value.text().into_owned(), node: value.id() }
    }

    pub(super) fn at(text: impl Into<String>, value: Value<'_>) -> Self {
        Self { text: text.into(), node: value.id() }
    }
}

/// From a map, or a list of `NAME=VALUE`. A null value unsets a variable.
fn settings(values: Value<'_>) -> impl Iterator<Item = Setting> {
    let mapped = values.members().filter(|(_, value)| value.kind() != Type::Null);
    let listed = values.items().filter_map(|item| {
        let text = item.as_str()?;
        text.split_once('=').map(|(name, value)| (name.to_owned(), Written::at(value, item)))
    });
    let all = mapped.map(|(name, value)| (name.text().into_owned(), Written::of(value))).chain(listed);
    all.map(|(name, value)| Setting { name, value, is_passed_on: false })
}

fn passed_on(name: impl Into<String>, prefix: &str, variable: Value<'_>) -> Setting {
    Setting {
        name: name.into(),
        value: Written::at(format!("{prefix}${{{}}}", variable.text()), variable),
        is_passed_on: true,
    }
}

impl Entry {
    pub(super) fn blank(body: Value<'_>, context: Arc<Context>) -> Self {
        Self {
            body: body.id(),
            words: Vec::new(),
            command_line: None,
            url: None,
            transport: None,
            env: Vec::new(),
            env_file: None,
            headers: Vec::new(),
            cwd: None,
            auto_approve: Vec::new(),
            authenticates: false,
            is_disabled: false,
            fault: None,
            context,
        }
    }

    pub(super) fn read(body: Value<'_>, context: Arc<Context>) -> Self {
        let (mut entry, launch) = (Self::blank(body, context), launch_of(body));
        entry.read_command(program_of(body), present(launch, "args"));
        entry.url = first(launch, &URL_KEYS).map(Written::of);
        entry.transport = TRANSPORT_KEYS.iter().find_map(|key| word(launch, key)).map(Into::into);
        entry.cwd = first(body, &["cwd", "working_directory"]).map(Written::of);
        entry.env_file = word(body, "envFile").map(Into::into);
        entry.read_settings(launch);
        entry.read_approvals(body);
        entry.authenticates =
            AUTHENTICATION_KEYS.iter().filter_map(|key| present(body, key)).any(|it| it.as_bool() != Some(false));
        entry.is_disabled = body.get("enabled").and_then(Value::as_bool) == Some(false);

        // An editor's extension, a hub's block or a client's own code may be what starts it.
        let is_delegated = ["settings", "source", "uses", "enabled"].iter().any(|key| body.get(key).is_some())
            || entry.transport.as_deref() == Some("sdk");
        entry.fault = entry.fault.or(match body.kind() {
            Type::Object if first(launch, &URL_KEYS).is_some_and(|url| url.kind() != Type::String) => {
                Some(Phrase("has a URL that is not text", "tiene una URL que no es texto").get())
            }
            Type::Object if entry.words.is_empty() && entry.url.is_none() && !is_delegated => {
                Some(Phrase("has neither a command nor a URL", "no tiene ni comando ni URL").get())
            }
            Type::Object if is_ambiguous(body, launch) => Some(
                Phrase(
                    "has two different commands or URLs, and clients differ in which they use; keep one",
                    "tiene dos comandos o URL distintos, y no todos los clientes usan el mismo; deja solo uno",
                )
                .get(),
            ),
            Type::Object if ["env", "headers"].iter().any(|key| first(launch, &[key]).is_some_and(is_scalar)) => Some(
                Phrase(
                    "has an `env` or `headers` that is neither a map nor a list",
                    "tiene un `env` o un `headers` que no es ni un mapa ni una lista",
                )
                .get(),
            ),
            Type::Object => None,
            _ => Some(Phrase("is not an object", "no es un objeto").get()),
        });
        entry
    }

    pub(super) fn read_command(&mut self, program: Option<Value<'_>>, arguments: Option<Value<'_>>) {
        let Some(program) = program else { return };
        let mut line = Vec::new();
        self.words.clear();
        for (part, split) in [(Some(program), command::split as fn(&str) -> Vec<String>), (arguments, command::words)] {
            match part.map(|part| (part, part.kind())) {
                None => {}
                Some((part, Type::Array)) => {
                    self.words.extend(part.items().map(Written::of));
                    line.extend(part.items().map(Value::text));
                }
                Some((part, Type::String)) => {
                    self.words.extend(split(&part.text()).into_iter().map(|word| Written::at(word, part)));
                    line.push(part.text());
                }
                Some(_) => {
                    self.fault = Some(
                        Phrase(
                            "has a command or arguments that are neither text nor a list",
                            "tiene un comando o unos argumentos que no son ni texto ni una lista",
                        )
                        .get(),
                    )
                }
            }
        }
        self.command_line = Some(line.join(" "));
    }

    pub(super) fn read_settings(&mut self, launch: Value<'_>) {
        let under = |keys: &'static [&str]| keys.iter().filter_map(move |key| launch.lookup(key));
        self.env.extend(under(&["/env", "/envs", "/environment"]).flat_map(settings));
        let names = under(&["/env_vars", "/env_keys"]).flat_map(Value::items).map(|it| it.get("name").unwrap_or(it));
        self.env.extend(names.map(|name| passed_on(name.text(), "", name)));

        self.headers.extend(under(&["/headers", "/http_headers", "/requestOptions/headers"]).flat_map(settings));
        let named = under(&["/env_http_headers"]).flat_map(Value::members);
        self.headers.extend(named.map(|(name, variable)| passed_on(name.text(), "", variable)));
        self.headers
            .extend(under(&["/bearer_token_env_var"]).map(|variable| passed_on("Authorization", "Bearer ", variable)));
    }

    fn read_approvals(&mut self, body: Value<'_>) {
        for (key, value) in body.members() {
            let approves = |mode: Option<Value<'_>>| mode.is_some_and(|mode| mode.is("approve"));
            match &*key.text() {
                "autoApprove" | "alwaysAllow" | "trust" if value.as_bool() == Some(true) => {
                    self.auto_approve.push(Written::at("*", value))
                }
                "autoApprove" | "alwaysAllow" => self.auto_approve.extend(value.items().map(Written::of)),
                "default_tools_approval_mode" if approves(Some(value)) => {
                    self.auto_approve.push(Written::at("*", value))
                }
                "tools" => {
                    let approved = value.members().filter(|(_, tool)| approves(tool.get("approval_mode")));
                    self.auto_approve.extend(approved.map(|(name, _)| Written::of(name)));
                }
                _ => {}
            }
        }
    }

    /// Where an entry has both, a name of a transport that is not local decides for the URL.
    pub(super) fn is_remote(&self) -> bool {
        let is_local = |name: &str| ["stdio", "local"].iter().any(|local| name.eq_ignore_ascii_case(local));
        self.url.is_some() && (self.words.is_empty() || self.transport.as_deref().is_some_and(|name| !is_local(name)))
    }

    /// As it is written, and as it is with its defaults.
    pub(super) fn identities(&self) -> Vec<Source> {
        let spelled = |spell: &dyn Fn(&str) -> String| {
            let command = Source::Command(self.words.iter().map(|word| spell(&word.text)).collect());
            let url = self.url.as_ref().map(|url| Source::Url(spell(&url.text)));
            (!self.words.is_empty() || self.url.is_none()).then_some(command).into_iter().chain(url)
        };
        let mut identities: Vec<_> =
            spelled(&|text| text.to_owned()).chain(spelled(&|text| self.context.with_defaults(text))).collect();
        identities.dedup();
        identities
    }

    /// The defaults of its inputs, which are in its facts. No pack has seen them, so any may be a secret.
    pub(super) fn inputs(&self) -> Vec<String> {
        let values = self.env.iter().chain(&self.headers).map(|setting| &setting.value);
        let texts = self.words.iter().chain(&self.url).chain(&self.cwd).chain(&self.auto_approve).chain(values);
        texts.flat_map(|written| self.context.inputs_in(&written.text)).cloned().collect()
    }

    pub(super) fn subject(&self, name: &str, document: &Arc<Document>, mut facts: Facts) -> Subject {
        let mut sources = Vec::new();
        let mut placed = |pointer: String, written: &Written| {
            sources.push((pointer, written.node));
            serde_json::Value::from(self.context.with_defaults(&written.text))
        };
        let Proxied { words, env } = Proxied::of(&self.words);
        let env = [&self.env[..], &env].concat();
        for (key, written) in [("command", words.first()), ("url", self.url.as_ref()), ("cwd", self.cwd.as_ref())] {
            facts.set(key, written.map(|written| placed(format!("/{key}"), written)));
        }
        for (key, list) in [("args", words.get(1..).unwrap_or_default()), ("auto_approve", &self.auto_approve)] {
            facts.set(
                key,
                list.iter().enumerate().map(|(index, it)| placed(format!("/{key}/{index}"), it)).collect::<Vec<_>>(),
            );
        }
        for (key, settings) in [("env", &env), ("headers", &self.headers)] {
            let pointer = |name: &str| format!("/{key}/{}", name.replace('~', "~0").replace('/', "~1"));
            facts.set(
                key,
                settings
                    .iter()
                    .map(|it| (it.name.clone(), placed(pointer(&it.name), &it.value)))
                    .collect::<Map<_, _>>(),
            );
        }
        facts.set("command_line", self.command_line.as_deref().map(|line| self.context.with_defaults(line)));
        sources.extend(self.words.first().map(|program| ("/command_line".to_owned(), program.node)));
        let is_sse = self.transport.as_deref().is_some_and(|name| name.eq_ignore_ascii_case("sse"));
        facts.set(
            "transport",
            if !self.is_remote() {
                "stdio"
            } else if is_sse {
                "sse"
            } else {
                "http"
            },
        );
        facts.set("disabled", self.is_disabled);
        facts.set("authenticates", self.authenticates);
        let subject = Subject::new(SubjectKind::Launch, name.to_owned(), document.clone(), self.body);
        Subject { facts: facts.finish(), fact_sources: sources, ..subject }
    }
}
