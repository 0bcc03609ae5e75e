//! JSON-RPC messages, in both directions.

use std::sync::Arc;

use assay_model::json::{Document, NodeId, Syntax, Type, Value};
use rmcp::model::{ConstString, ErrorCode, PingRequestMethod, ProtocolVersion, SKILLS_EXTENSION_ID};
use serde_json::json;

use crate::Error;

pub(crate) static MODERN: ProtocolVersion = ProtocolVersion::V_2026_07_28;

/// The two families of protocol revision. One server may speak both.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Era {
    /// From 2026-07-28: no handshake, and the revision is named in every request.
    Modern,
    /// Up to 2025-11-25: opened with `initialize`.
    Legacy,
}

/// Revisions are dates, so a later one than this program knows counts too.
pub fn is_modern_revision(revision: &str) -> bool {
    revision >= MODERN.as_str()
}

pub fn is_legacy_revision(revision: &str) -> bool {
    ProtocolVersion::KNOWN_VERSIONS.iter().any(|known| known.has_initialize() && known.as_str() == revision)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct RequestId(pub u64);

impl RequestId {
    /// The request that `message` answers. Some servers echo a number as a string.
    pub(crate) fn answered_by(message: Value<'_>) -> Option<Self> {
        let id = message.get("id").filter(|_| is_reply(message))?.text();
        id.strip_suffix(".0").unwrap_or(&id).parse().ok().map(Self)
    }
}

/// A successful reply, as it was sent.
#[derive(Clone, Debug)]
pub struct Reply {
    pub document: Arc<Document>,
    pub(crate) message: NodeId,
    pub(crate) result: NodeId,
}

impl Reply {
    /// The result that most clients would read.
    pub fn result(&self) -> Value<'_> {
        self.document.value(self.result)
    }

    /// The whole message.
    pub fn message(&self) -> Value<'_> {
        self.document.value(self.message)
    }

    /// Every `result` member. There is more than one only when a server repeats the key.
    pub fn results(&self) -> impl Iterator<Item = Value<'_>> {
        self.document.value(self.message).get_all("result")
    }
}

pub(crate) fn parse(mut text: String) -> Result<Arc<Document>, Error> {
    if text.starts_with('\u{feff}') {
        text.remove(0);
    }
    Document::parse(text, Syntax::Strict).map(Arc::new).map_err(Error::Malformed)
}

/// The messages of a batch, or the one message that a document is.
pub(crate) fn messages(document: &Document) -> impl Iterator<Item = Value<'_>> {
    let root = document.root();
    root.items().chain((root.kind() != Type::Array).then_some(root))
}

pub(crate) fn is_reply(message: Value<'_>) -> bool {
    message.get("result").is_some() || message.get("error").is_some()
}

/// A request as this client writes it. `params` must be an object.
pub fn request_message(id: RequestId, era: Era, method: &str, mut params: serde_json::Value) -> serde_json::Value {
    if era == Era::Modern {
        let meta = &mut params["_meta"];
        meta["io.modelcontextprotocol/protocolVersion"] = MODERN.as_str().into();
        meta["io.modelcontextprotocol/clientCapabilities"] = capabilities();
        meta["io.modelcontextprotocol/clientInfo"] = identity();
    }
    let mut message = json!({"jsonrpc": "2.0", "id": id.0, "method": method});
    message["params"] = params;
    message
}

/// A message on its way to the server.
pub(crate) struct Outgoing {
    pub(crate) body: String,
    /// Set when a reply is expected.
    pub(crate) id: Option<RequestId>,
    /// What modern HTTP repeats in headers. None in the legacy era.
    pub(crate) routing: Option<Routing>,
    /// For HTTP. They replace any of the same name.
    pub(crate) headers: Vec<(String, String)>,
}

#[derive(Clone)]
pub(crate) struct Routing {
    pub(crate) method: Option<String>,
    pub(crate) name: Option<String>,
}

impl Routing {
    pub(crate) fn of(message: &serde_json::Value) -> Self {
        let method = message["method"].as_str();
        let name = method.and_then(name_key).and_then(|key| message["params"][key].as_str());
        Self { method: method.map(str::to_owned), name: name.map(str::to_owned) }
    }
}

/// The parameter that `Mcp-Name` repeats.
pub(crate) fn name_key(method: &str) -> Option<&'static str> {
    match method {
        "tools/call" | "prompts/get" => Some("name"),
        "resources/read" | "resources/subscribe" | "resources/unsubscribe" => Some("uri"),
        "tasks/get" | "tasks/update" | "tasks/cancel" => Some("taskId"),
        _ => None,
    }
}

impl Outgoing {
    pub(crate) fn request(id: RequestId, era: Era, message: &serde_json::Value) -> Self {
        let routing = (era == Era::Modern).then(|| Routing::of(message));
        Self { body: message.to_string(), id: Some(id), routing, headers: Vec::new() }
    }

    pub(crate) fn notification(method: &str) -> Self {
        Self::one_way(&json!({"jsonrpc": "2.0", "method": method}))
    }

    /// Answers a ping, and declines any other request.
    pub(crate) fn answer(id: Value<'_>, method: &str) -> Self {
        let (key, value) = match method {
            PingRequestMethod::VALUE => ("result", json!({})),
            _ => ("error", json!({"code": ErrorCode::METHOD_NOT_FOUND.0, "message": "Method not found"})),
        };
        Self::one_way(&json!({"jsonrpc": "2.0", "id": id.to_serde(), key: value}))
    }

    fn one_way(message: &serde_json::Value) -> Self {
        Self { body: message.to_string(), id: None, routing: None, headers: Vec::new() }
    }
}

pub(crate) fn initialize_params(revision: &str) -> serde_json::Value {
    json!({"protocolVersion": revision, "capabilities": capabilities(), "clientInfo": identity()})
}

fn identity() -> serde_json::Value {
    json!({"name": "mcp-assay", "version": env!("CARGO_PKG_VERSION")})
}

/// Servers show some content only to clients that announce these extensions.
fn capabilities() -> serde_json::Value {
    json!({"extensions": {
        "io.modelcontextprotocol/ui": {"mimeTypes": ["text/html;profile=mcp-app"]},
        SKILLS_EXTENSION_ID: {},
    }})
}
