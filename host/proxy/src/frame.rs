//! A message as it was written, accepted only if every parser would read it alike.

use std::borrow::Cow;
use std::sync::Arc;

use assay_model::json::{Document, ParseError, Syntax, Type, Value};
use assay_model::limits::MESSAGE_BYTES;
use foldhash::{HashSet, HashSetExt};

/// The keys by which a message is routed and judged, at its top and in its `params` or `result`.
const ROUTING_KEYS: &str = "jsonrpc id method params result error name arguments uri cursor requestId tools prompts \
    resources resourceTemplates instructions content data blob type mimeType";

/// One message or batch, on one line.
#[derive(Clone, Debug)]
pub struct Frame(Arc<Document>);

/// A request's id. `1`, `1.0` and `"1"` are the same one, since some clients take them to be.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Id(String);

#[derive(Clone, Debug, thiserror::Error)]
pub enum Unreadable {
    #[error("it is past the size limit of {} MiB", MESSAGE_BYTES >> 20)]
    TooLarge,
    #[error("it is not UTF-8")]
    NotText,
    #[error("it is not JSON: {0}")]
    NotJson(ParseError),
    /// The frame is there so that its requests can be answered.
    #[error("it could be read in two ways: {0}")]
    Ambiguous(&'static str, Frame),
}

impl Id {
    pub fn of(value: Value<'_>) -> Option<Self> {
        let text = matches!(value.kind(), Type::String | Type::Number).then(|| value.text())?;
        Some(Self(text.strip_suffix(".0").unwrap_or(&text).to_owned()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl Frame {
    pub fn read(bytes: Vec<u8>) -> Result<Self, Unreadable> {
        if bytes.len() > MESSAGE_BYTES {
            return Err(Unreadable::TooLarge);
        }
        let text = String::from_utf8(bytes).map_err(|_| Unreadable::NotText)?;
        let mut frame = Self::parse(text)?;
        // In valid JSON these are only white space, but they would end a line of stdio or of an event stream.
        if frame.text().contains(['\n', '\r']) {
            frame = Self::parse(frame.text().trim_ascii().replace(['\n', '\r'], " "))?;
        }
        let ambiguity =
            frame.messages().find_map(ambiguity).or_else(|| repeats_a_key(frame.root()).then_some("a key is repeated"));
        ambiguity.map_or(Ok(()), |how| Err(Unreadable::Ambiguous(how, frame.clone())))?;
        Ok(frame)
    }

    pub(crate) fn parse(text: String) -> Result<Self, Unreadable> {
        Document::parse(text, Syntax::Strict).map(|document| Self(document.into())).map_err(Unreadable::NotJson)
    }

    pub fn text(&self) -> &str {
        self.0.text()
    }

    pub fn root(&self) -> Value<'_> {
        self.0.root()
    }

    pub(crate) fn document(&self) -> &Arc<Document> {
        &self.0
    }

    pub fn is_batch(&self) -> bool {
        self.root().kind() == Type::Array
    }

    pub fn messages(&self) -> impl Iterator<Item = Value<'_>> {
        self.root().items().chain((!self.is_batch()).then(|| self.root()))
    }

    /// None for a reply or a batch.
    pub fn method(&self) -> Option<Cow<'_, str>> {
        self.root().get("method")?.as_str()
    }

    pub fn id(&self) -> Option<Id> {
        Id::of(self.root().get("id")?)
    }

    /// The ids of the requests in it.
    pub fn asks(&self) -> impl Iterator<Item = Id> {
        self.ids(true)
    }

    /// The ids of the requests that it answers.
    pub fn answers(&self) -> impl Iterator<Item = Id> {
        self.ids(false)
    }

    fn ids(&self, of_requests: bool) -> impl Iterator<Item = Id> {
        let messages = self.messages().filter(move |message| message.get("method").is_some() == of_requests);
        messages.filter_map(|message| Id::of(message.get("id")?))
    }
}

/// `written_id` is `null` when none could be read. MCP allows no such id, so it is then left out.
pub(crate) fn reply_text(written_id: &str, key: &str, body: &serde_json::Value) -> String {
    match written_id {
        "null" => format!(r#"{{"jsonrpc":"2.0","{key}":{body}}}"#),
        _ => format!(r#"{{"jsonrpc":"2.0","id":{written_id},"{key}":{body}}}"#),
    }
}

fn ambiguity(message: Value<'_>) -> Option<&'static str> {
    let present = |key| message.get(key).filter(|value| value.kind() != Type::Null);
    let levels = [Some(message), message.get("params"), message.get("result")];
    let mut keys = levels.into_iter().flatten().flat_map(Value::members).map(|(key, _)| key.text());
    let name = message.get("params").and_then(|params| params.get("name"));
    let is_odd = |value: Value<'_>| value.as_str().is_none_or(|text| text.contains(['\0', '\u{fffd}']));
    Some(match () {
        _ if message.kind() != Type::Object => "a message is not an object",
        _ if keys.any(|key| passes_for_another(&key)) => "a key differs from one of the protocol's only in its case",
        _ if message.get("method").is_some() && (present("result").is_some() || present("error").is_some()) => {
            "a message is both a request and a reply"
        }
        _ if present("result").is_some() && present("error").is_some() => "a reply has both a result and an error",
        _ if message.get("method").is_some_and(is_odd) => "its method is not plain text",
        _ if message.get("method").is_some_and(|it| it.is("tools/call")) && name.is_some_and(is_odd) => {
            "the tool's name is not plain text"
        }
        _ if present("id").is_some_and(|id| Id::of(id).is_none()) => "an id is neither a string nor a number",
        _ => return None,
    })
}

/// Go matches keys whatever their case, and takes `ſ` for `s` and the Kelvin sign for `k`. C stops at a NUL.
fn passes_for_another(key: &str) -> bool {
    if key.bytes().all(|byte| byte.is_ascii_lowercase())
        && !["requestid", "resourcetemplates", "mimetype"].contains(&key)
    {
        return false;
    }
    let folded = key.split('\0').next().unwrap_or_default().replace('ſ', "s").replace('\u{212a}', "k");
    ROUTING_KEYS.split_ascii_whitespace().any(|known| known != key && known.eq_ignore_ascii_case(&folded))
}

fn repeats_a_key(value: Value<'_>) -> bool {
    let mut keys = HashSet::new();
    value.items().any(repeats_a_key)
        || value.members().any(|(key, member)| !keys.insert(key.text()) || repeats_a_key(member))
}
