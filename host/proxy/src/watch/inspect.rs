//! Showing one message to the packs, and rewriting it where the user asked for that.

use std::ops::Range;
use std::sync::Arc;

use assay_model::json::{Document, NodeId, Syntax, Type, Value};
use assay_model::{Subject, SubjectKind};
use assay_scan::Ruling;
use serde_json::json;
use sha2::{Digest, Sha256};

use super::{Request, Verdict, Watch};
use crate::guard::Key;
use crate::reason::Reason;
use crate::{Action, Frame, Sender};

/// What the packs are told of a tool besides the message.
pub(super) struct Facts {
    client: Arc<Document>,
    server: Arc<Document>,
    digest: Key,
}

impl Facts {
    /// `tool` is its `definition`, with the `findings` on that.
    pub(super) fn new(method: &str, tool: Option<serde_json::Value>) -> Option<Arc<Self>> {
        let mut facts = json!({"facts_version": 1, "origin": "proxy", "method": method});
        tool.into_iter().for_each(|tool| facts["tool"] = tool);
        let digest = Sha256::digest(facts.to_string()).into();
        let mut from = |sender: &str| {
            facts["sender"] = sender.into();
            Document::compose(&facts).ok().map(Arc::new)
        };
        Some(Arc::new(Self { client: from("client")?, server: from("server")?, digest }))
    }

    pub(super) fn of_tool(definition: serde_json::Value, ruling: &Ruling) -> Option<Arc<Self>> {
        let findings =
            ruling.findings.iter().map(|it| json!({"rule": it.rule, "pointer": it.pointer, "severity": it.severity}));
        Self::new("tools/call", Some(json!({"definition": definition, "findings": findings.collect::<Vec<_>>()})))
    }
}

/// A tool's call or reply as the proxy shows it to the packs. `ruling` is the one on the tool's `definition`.
pub fn tool_exchange(
    message: &str,
    sender: Sender,
    definition: &serde_json::Value,
    ruling: &Ruling,
) -> Result<Subject, String> {
    let facts = Facts::of_tool(definition.clone(), ruling).ok_or("the tool's definition is nested too deeply")?;
    exchange(message, sender, &facts, definition["name"].as_str().unwrap_or_default())
}

fn opening(sender: Sender) -> &'static str {
    match sender {
        Sender::Client => r#"{"version":1,"request":"#,
        Sender::Server => r#"{"version":1,"reply":"#,
    }
}

impl Watch {
    /// `request` is the message itself, or what it answers.
    pub(super) fn inspect(&mut self, frame: Frame, sender: Sender, request: &Request) -> Verdict {
        let ruling = match self.rule(&frame, sender, request) {
            Ok(Some(ruling)) => ruling,
            Ok(None) => return Verdict::pass(frame),
            Err(cause) => return Verdict::refuse(frame, Reason::Unchecked.flag(cause)),
        };
        let mut flags = self.guard.flags(&ruling);
        let Some(rewritten) = self.rewritten(&frame, sender, &ruling).filter(|_| ruling.errors.is_empty()) else {
            let action = if ruling.blocks() { Action::Refused } else { Action::Passed };
            return Verdict { original: frame, changed: None, action, flags };
        };
        // What is forwarded must itself have been checked, and cutting one thing out can join two others.
        let checked = rewritten.and_then(|changed| Ok((self.rule(&changed, sender, request)?, changed)));
        flags.iter_mut().for_each(|flag| flag.blocks = false);
        let left = match checked {
            Ok((Some(left), _)) if left.blocks() => self.guard.flags(&left),
            Ok((_, changed)) => {
                return Verdict { original: frame, changed: Some(changed), action: Action::Rewritten, flags };
            }
            Err(cause) => vec![Reason::Unchecked.flag(cause)],
        };
        Verdict { original: frame, changed: None, action: Action::Refused, flags: [left, flags].concat() }
    }

    fn rule(&mut self, frame: &Frame, sender: Sender, request: &Request) -> Result<Option<Arc<Ruling>>, String> {
        let facts = request.facts.as_ref().ok_or("the tool's definition is nested too deeply")?;
        let name = request.tool.as_deref().unwrap_or(&request.method);
        let key = key(frame, sender, facts, [name, &self.server]);
        // Spans count from the start of the frame, and so move with the length of its id.
        let is_lasting = |ruling: &Ruling| {
            !ruling.depends_on_session
                && ruling.errors.is_empty()
                && ruling.spans.iter().all(|(rule, _)| self.guard.replacement(rule, sender).is_none())
        };
        let cached = self.guard.cached(&key);

        let subject = exchange(frame.text(), sender, facts, name)?;
        let ruling =
            self.guard.admitted.rule_on(&mut self.stream, &self.server, subject, cached.is_none()).map(Arc::new);
        if cached.is_none() && ruling.as_deref().is_none_or(is_lasting) {
            self.guard.remember(key, ruling.clone());
        }
        Ok(ruling.or(cached.flatten()))
    }

    /// None when nothing in it is to be replaced.
    fn rewritten(&self, frame: &Frame, sender: Sender, ruling: &Ruling) -> Option<Result<Frame, String>> {
        let shift = |span: &Range<usize>| {
            Some(span.start.checked_sub(opening(sender).len())?..span.end - opening(sender).len())
        };
        let spans =
            ruling.spans.iter().filter_map(|(rule, span)| Some((shift(span)?, self.guard.replacement(rule, sender)?)));
        let spans: Vec<_> = spans.collect();
        let text = (!spans.is_empty()).then(|| replaced(frame.text(), spans))?;
        let is_same_message = |changed: &Frame| {
            (changed.id(), changed.method()) == (frame.id(), frame.method())
                && changed.root().lookup("/params/name").map(Value::source)
                    == frame.root().lookup("/params/name").map(Value::source)
        };
        Some(
            Frame::read(text.into_bytes())
                .ok()
                .filter(is_same_message)
                .ok_or_else(|| "it could not be rewritten".to_owned()),
        )
    }
}

/// Spans that overlap get one replacement.
pub(super) fn replaced(text: &str, mut spans: Vec<(Range<usize>, &str)>) -> String {
    spans.sort_by_key(|(span, _)| span.start);
    let (mut changed, mut end) = (String::with_capacity(text.len()), 0);
    for (span, replacement) in spans {
        if let Some(kept) = text.get(end..span.start) {
            changed.extend([kept, replacement]);
        }
        end = end.max(span.end);
    }
    changed + text.get(end..).unwrap_or_default()
}

pub(super) fn exchange(message: &str, sender: Sender, facts: &Facts, name: &str) -> Result<Subject, String> {
    let document = Document::parse([opening(sender), message, "}"].concat(), Syntax::Strict);
    let document = Arc::new(document.map_err(|_| "the message is nested too deeply")?);
    let mut excluded = Vec::new();
    find_media(document.root(), &mut excluded);
    Ok(Subject {
        facts: Some(Arc::clone(if sender == Sender::Client { &facts.client } else { &facts.server })),
        excluded,
        ..Subject::new(SubjectKind::Exchange, name.to_owned(), Arc::clone(&document), document.root().id())
    })
}

pub(super) fn key(frame: &Frame, sender: Sender, facts: &Facts, names: [&str; 2]) -> Key {
    let id = frame.root().get("id").filter(|id| id.kind() == Type::Number).map_or(0..0, Value::range);
    let mut hasher = Sha256::new_with_prefix(facts.digest);
    for part in [opening(sender), names[0], names[1], &frame.text()[..id.start], &frame.text()[id.end..]] {
        hasher.update(part.len().to_le_bytes());
        hasher.update(part);
    }
    hasher.finalize().into()
}

/// The bytes of pictures and sounds, which are large and are not text to a model.
fn find_media(value: Value<'_>, found: &mut Vec<NodeId>) {
    let is_media = |kind: Value<'_>| {
        let kind = kind.text();
        (kind.starts_with("image/") || kind.starts_with("audio/")) && !kind.contains("svg")
    };
    let is_base64 = |text: &str| text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"\"+/=".contains(&byte));
    for (key, member) in value.members() {
        let is_large = member.range().len() > 4 << 10;
        if is_large
            && (key.is("data") || key.is("blob"))
            && value.get("mimeType").is_some_and(is_media)
            && is_base64(member.source())
        {
            found.push(member.id());
        } else if is_large {
            find_media(member, found);
        }
    }
    value.items().for_each(|item| find_media(item, found));
}
