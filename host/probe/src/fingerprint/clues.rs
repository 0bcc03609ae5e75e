//! The texts in which a server's making shows.

use std::path::Path;
use std::time::Duration;

use assay_client::{Endpoint, Era, Error, Session};
use assay_model::json::Value;
use assay_model::say;
use serde::{Serialize, Serializer};
use serde_json::json;

use crate::{Answer, Caller};

pub(super) const NO_METHOD: &str = "mcp-assay/no-such-method";
pub(super) const NO_TOOL: &str = "mcp_assay_no_such_tool";
/// An SDK turns these questions down at once, or never.
const PATIENCE: Duration = Duration::from_secs(3);
/// One SDK wrote them all.
const TOOLS_READ: usize = 50;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    Command,
    Greeting,
    ServerInfo,
    Capabilities,
    Schema,
    Header,
    UnknownMethod,
    BadParams,
    UnknownTool,
}

impl Place {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Command => "command",
            Self::Greeting => "greeting",
            Self::ServerInfo => "server_info",
            Self::Capabilities => "capabilities",
            Self::Schema => "schema",
            Self::Header => "header",
            Self::UnknownMethod => "unknown_method",
            Self::BadParams => "bad_params",
            Self::UnknownTool => "unknown_tool",
        }
    }
}

impl Serialize for Place {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

pub(super) type Clue = (Place, String);

/// What any client is shown.
pub(super) async fn offered(caller: &mut Caller, endpoint: &Endpoint) -> Vec<Clue> {
    let mut clues = Vec::new();
    if let Endpoint::Command { program, .. } = endpoint {
        let name = Path::new(program).file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        clues.push((Place::Command, name.trim_end_matches(".exe").trim_end_matches(".cmd").to_owned()));
    }
    let greeting = caller.session.greeting.result();
    let info = greeting.get("serverInfo").or_else(|| greeting.lookup("/_meta/io.modelcontextprotocol~1serverInfo"));
    let written = |value: Value<'_>| value.to_serde().to_string();
    clues.extend(info.map(|info| (Place::ServerInfo, written(info))));
    clues.extend(greeting.get("capabilities").map(|capabilities| (Place::Capabilities, written(capabilities))));
    let tools = caller.tools().await.unwrap_or_default();
    clues.extend(tools.iter().take(TOOLS_READ).map(|tool| (Place::Schema, tool.to_string())));
    clues.extend(caller.client.connection.observed().software.iter().map(|header| (Place::Header, header.clone())));
    clues
}

/// The revision that the server named, and its words. The session's own falls back on the one that was offered.
pub(super) fn revision(session: &Session) -> Option<(String, String)> {
    let named = session.greeting.result().get("protocolVersion").and_then(Value::as_str);
    let is_stated = session.era == Era::Modern || named.is_some();
    let is_date = session.revision.parse::<jiff::civil::Date>().is_ok() && session.revision.len() == "2025-11-25".len();
    (is_stated && is_date)
        .then(|| (session.revision.clone(), say!("agreed in `{}`", "acordada en `{}`", session.method())))
}

#[derive(Clone, Copy)]
pub(super) enum Question {
    BadCursor,
    UnknownMethod,
    BadName,
    UnknownTool,
}

impl Question {
    pub(super) const ALL: [Self; 4] = [Self::BadCursor, Self::UnknownMethod, Self::BadName, Self::UnknownTool];

    pub(super) fn is_a_call(self) -> bool {
        matches!(self, Self::BadName | Self::UnknownTool)
    }

    pub(super) async fn ask(self, caller: &mut Caller) -> Option<Clue> {
        let is_listed = caller.tools().await.is_ok_and(|tools| tools.iter().any(|tool| tool["name"] == NO_TOOL));
        let (place, method, params) = match self {
            Self::UnknownMethod if caller.client.drops_unknown_methods() => return None,
            Self::UnknownTool if is_listed => return None,
            Self::BadCursor => (Place::BadParams, "tools/list", json!({"cursor": 7})),
            Self::UnknownMethod => (Place::UnknownMethod, NO_METHOD, json!({})),
            Self::BadName => (Place::BadParams, "tools/call", json!({"name": {}})),
            Self::UnknownTool => (Place::UnknownTool, "tools/call", json!({"name": NO_TOOL, "arguments": {}})),
        };
        Some((place, complaint(&caller.request(method, params, PATIENCE).await)?))
    }
}

/// The code, message and data of an error, or else the words of a tool error or an HTTP response, on one line.
fn complaint(answer: &Answer) -> Option<String> {
    let text = match &answer.reply {
        Ok(reply) if answer.is_tool_error() => format!("isError {}", reply.result().lookup("/content/0/text")?.text()),
        Err(error) if let Some(refusal) = error.refusal() => {
            let message: serde_json::Value = serde_json::from_str(&refusal.written).ok()?;
            let data = message["error"].get("data").map(|data| format!(", data {data}")).unwrap_or_default();
            format!("{} {}{data}", refusal.code?, refusal.message)
        }
        Err(Error::Status { status, detail, .. }) => format!("HTTP {} {detail}", status.as_u16()),
        _ => return None,
    };
    Some(text.split_whitespace().collect::<Vec<_>>().join(" "))
}
