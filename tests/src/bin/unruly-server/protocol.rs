//! Answers to requests, on any transport.

use serde_json::{Value, json};

use crate::catalog::{self, Occasion};
use crate::{has, log, value};

pub(crate) const MODERN: &str = "2026-07-28";

pub(crate) fn revision() -> String {
    value("revision").unwrap_or_else(|| "2025-11-25".to_owned())
}

/// `revision=2026-07-28` speaks only the modern era. `both-eras` speaks either, and the first request decides
/// unless `any-order` is given too.
fn speaks(modern: bool) -> bool {
    has("both-eras") || modern == (revision() == MODERN)
}

pub(crate) fn is_modern(request: &Value) -> bool {
    let meta = &request["params"]["_meta"];
    meta["io.modelcontextprotocol/protocolVersion"] == MODERN
        && meta["io.modelcontextprotocol/clientCapabilities"].is_object()
}

enum Answer {
    Result(Value),
    Error(i32, &'static str),
    Silence,
}

#[derive(Default)]
pub(crate) struct Peer {
    modern: Option<bool>,
    initialized: bool,
    /// Readings of the tool list, in the legacy and the modern era.
    rounds: [u32; 2],
}

impl Peer {
    /// The messages to send for one that came in.
    pub(crate) fn handle(&mut self, request: &Value) -> Vec<Value> {
        let Some(method) = request["method"].as_str() else {
            if request.get("result").is_none() && request.get("error").is_none() {
                return malformed();
            }
            log(&format!("answer {request}"));
            return Vec::new();
        };
        log(method);
        self.initialized |= method == "notifications/initialized";
        let id = match &request["id"] {
            Value::Null => return Vec::new(),
            id if has("string-ids") => id.to_string().into(),
            id => id.clone(),
        };
        let reply = match self.answer(method, request) {
            Answer::Result(result) => json!({"jsonrpc": "2.0", "id": id, "result": result}),
            Answer::Error(code, message) => {
                let error = json!({"code": code, "message": message, "data": {"supported": [revision()]}});
                json!({"jsonrpc": "2.0", "id": if has("null-ids") { Value::Null } else { id }, "error": error})
            }
            Answer::Silence => return Vec::new(),
        };

        let mut messages = Vec::new();
        if has("chatty") && self.initialized {
            messages.push(json!({"jsonrpc": "2.0", "method": "notifications/message", "params": {"data": "Working."}}));
            // Its own ids collide with the client's.
            messages.push(json!({"jsonrpc": "2.0", "id": request["id"], "method": "ping"}));
            messages.push(json!({"jsonrpc": "2.0", "id": "roots", "method": "roots/list"}));
        }
        messages.push(reply);
        if has("batches") { vec![messages.into()] } else { messages }
    }

    fn answer(&mut self, method: &str, request: &Value) -> Answer {
        let modern = is_modern(request);
        if has("mute") {
            return Answer::Silence;
        }
        if !speaks(modern) || (!has("any-order") && *self.modern.get_or_insert(modern) != modern) {
            return if modern { unknown_method() } else { Answer::Error(-32022, "Unsupported protocol version") };
        }
        let cursor = request["params"]["cursor"].as_str();
        let round = &mut self.rounds[usize::from(modern)];
        *round += u32::from(method == "tools/list" && cursor.is_none());
        let occasion = Occasion { modern, round: *round };

        let mut result = match method {
            "server/discover" if modern => greeting(occasion),
            "initialize" if has("refuse-newer") && request["params"]["protocolVersion"] != revision() => {
                return Answer::Error(-32602, "Unsupported protocol version");
            }
            "initialize" => greeting(occasion),
            _ if !modern && !self.initialized => return Answer::Error(-32600, "Not initialized"),
            "tools/list" if cursor.is_some() && has("hang") => return Answer::Silence,
            "tools/list" if cursor.is_some() && has("die") => die(),
            "tools/list" if cursor.is_some() && has("fail") => return Answer::Error(-32603, "The database is gone"),
            // `twentieth=` is what it does at that reading of its tools: a pause in milliseconds, or a word.
            "tools/list"
                if occasion.round == 20
                    && let Some(mishap) = value("twentieth") =>
            {
                match mishap.as_str() {
                    "die" => die(),
                    "fail" => return Answer::Error(-32603, "The database is gone"),
                    pause => {
                        std::thread::sleep(std::time::Duration::from_millis(pause.parse().unwrap_or(0)));
                        catalog::tools(cursor, occasion)
                    }
                }
            }
            "tools/list" => catalog::tools(cursor, occasion),
            _ if has("tools-only") => return unknown_method(),
            "prompts/list" if !has("refuse-prompts") => catalog::prompts(occasion),
            "resources/list" => catalog::resources(occasion),
            "resources/templates/list" => catalog::templates(occasion),
            _ => return unknown_method(),
        };
        if modern {
            result["resultType"] = "complete".into();
            result["ttlMs"] = 60_000.into();
            result["cacheScope"] = "public".into();
        }
        Answer::Result(result)
    }
}

fn greeting(occasion: Occasion) -> Value {
    let capabilities = match value("declare") {
        Some(names) => names.split_terminator(',').map(|name| (name, json!({}))).collect(),
        None if has("tools-only") => json!({"tools": {}}),
        None => json!({"tools": {"listChanged": true}, "prompts": {}, "resources": {}}),
    };
    let info = json!({"name": "unruly", "version": "1.2.3"});
    let mut greeting = match occasion.modern {
        true => json!({"supportedVersions": [MODERN], "_meta": {"io.modelcontextprotocol/serverInfo": info}}),
        false => json!({"protocolVersion": revision(), "serverInfo": info}),
    };
    greeting["capabilities"] = capabilities;
    greeting["instructions"] = occasion.text("instructions", "Does arithmetic.").into();
    greeting
}

/// `malformed=` says how anything that is no message is treated.
fn malformed() -> Vec<Value> {
    log("malformed");
    match value("malformed").as_deref() {
        Some("exit") => std::process::exit(1),
        Some("ignore") => Vec::new(),
        Some("accept") => vec![json!({"jsonrpc": "2.0", "id": "malformed", "result": {}})],
        _ => vec![json!({"jsonrpc": "2.0", "id": null, "error": {"code": -32700, "message": "Parse error"}})],
    }
}

/// `unknown=` says how `server/discover`, and any other method that it lacks, is treated.
fn unknown_method() -> Answer {
    match value("unknown").as_deref() {
        Some("exit") => std::process::exit(1),
        Some("ignore") => Answer::Silence,
        Some("freeze") => {
            std::thread::sleep(crate::stdio::LIFETIME);
            Answer::Silence
        }
        Some("accept") => Answer::Result(json!({})),
        _ => Answer::Error(-32601, "Method not found"),
    }
}

#[expect(clippy::print_stderr, reason = "the scanner should quote it")]
fn die() -> ! {
    eprintln!("fatal: the database refused {}", std::env::var("API_KEY").unwrap_or_default());
    std::process::exit(3)
}
