//! A live page of what the proxy does, for the user who started it.
//!
//! The page and its script hold no data, so anyone on this machine may fetch them. `/state` needs a token, which the
//! page takes from its URL's fragment. A cookie would not do: browsers send it to every port of a host.

mod board;
mod door;
mod series;

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use assay_registry::Digest;
use assay_registry::listen::{ListenError, Listener};
use assay_report::escape::{Piece, pieces};
use axum::http::StatusCode;
use axum::http::header::{self, HeaderMap, HeaderName};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use serde_json::{Value, json};

pub use self::board::Board;
use self::door::Door;
pub use self::door::running;
use crate::Guard;

const FILES: [(&str, &str, &str); 5] = [
    ("/", "text/html; charset=utf-8", include_str!("../../page/index.html")),
    ("/report.css", "text/css; charset=utf-8", assay_report::html::STYLE),
    ("/dashboard.css", "text/css; charset=utf-8", include_str!("../../page/dashboard.css")),
    ("/dashboard.js", "text/javascript; charset=utf-8", include_str!("../../page/dashboard.js")),
    ("/charts.js", "text/javascript; charset=utf-8", include_str!("../../page/charts.js")),
];

/// With Trusted Types and no policy for them, the browser refuses to parse any string as markup.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'";

const HEADERS: [(HeaderName, &str); 6] = [
    (header::CONTENT_SECURITY_POLICY, POLICY),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "no-referrer"),
    (header::CACHE_CONTROL, "no-store"),
    (HeaderName::from_static("cross-origin-opener-policy"), "same-origin"),
    (HeaderName::from_static("cross-origin-resource-policy"), "same-origin"),
];

#[derive(Debug, thiserror::Error)]
pub enum DashboardError {
    #[error("the dashboard {0}")]
    Listen(#[from] ListenError),
    #[error("the dashboard's link cannot be saved in {}: {cause}; set MCP_ASSAY_HOME to a folder of yours", .folder.display())]
    Door { folder: PathBuf, cause: io::Error },
    #[error("the dashboard cannot start: {0}")]
    Start(#[from] io::Error),
}

/// It is served until the process ends.
pub struct Dashboard {
    link: String,
    door: Door,
}

impl Dashboard {
    /// `board` must be among the guard's sinks. Port 0 takes a free one.
    pub fn serve(board: Arc<Board>, guard: Arc<Guard>, port: u16, folder: &Path) -> Result<Self, DashboardError> {
        let listener = Listener::bind(SocketAddr::from((Ipv4Addr::LOCALHOST, port)), None)?;
        let mut token = [0; 32];
        getrandom::fill(&mut token).map_err(|error| io::Error::other(error.to_string()))?;
        let (token, address) = (hex::encode(token), listener.address());
        let link = format!("http://{address}/#{token}");
        let door = Door::new(folder, address.port(), &link)
            .map_err(|cause| DashboardError::Door { folder: folder.into(), cause })?;

        // Comparing digests tells a timer nothing about the token.
        let expected = Digest::of(format!("Bearer {token}").as_bytes());
        let state = move |headers: HeaderMap| async move {
            if headers.get(header::AUTHORIZATION).map(|given| Digest::of(given.as_bytes())) != Some(expected) {
                return (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer")]).into_response();
            }
            let mut state = board.snapshot(jiff::Timestamp::now());
            let mut clients = guard.clients();
            clients.sort_by_key(|client| std::cmp::Reverse(client.strikes));
            state["client_count"] = clients.len().into();
            clients.truncate(board::MOST_ROWS);
            state["clients"] = json!(clients);
            state["monitor"] = guard.options().monitor.into();
            reveal(&mut state);
            Json(state).into_response()
        };
        let files = FILES.into_iter().fold(Router::new(), |routes, (path, kind, text)| {
            routes.route(path, get(move || async move { ([(header::CONTENT_TYPE, kind)], text) }))
        });
        let secure = |response: Response| async move { (HEADERS, response) };
        let routes = files.route("/state", get(state)).layer(axum::middleware::map_response(secure));

        // On a thread of its own, so that no browser can hold up a message.
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        std::thread::Builder::new().name("dashboard".into()).spawn(move || runtime.block_on(listener.run(routes)))?;
        Ok(Self { link, door })
    }

    /// It holds the token, so it is for the user's eyes alone: not for a log, nor for a command line.
    pub fn link(&self) -> &str {
        &self.link
    }

    /// A page that forwards to the link, and that only its owner can read. Its path is no secret.
    pub fn file(&self) -> &Path {
        self.door.path()
    }
}

/// Turns each string with hidden characters into a list, where plain text and code points alternate.
fn reveal(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(reveal),
        Value::Object(members) => members.values_mut().for_each(reveal),
        Value::String(text) if pieces(text).any(|piece| matches!(piece, Piece::Hidden(_))) => {
            let mut parts = Vec::new();
            for piece in pieces(text) {
                match piece {
                    Piece::Plain(plain) => parts.push(plain.to_owned()),
                    Piece::Hidden(label) if parts.len() % 2 == 0 => parts.extend([String::new(), label]),
                    Piece::Hidden(label) => parts.push(label),
                }
            }
            *value = parts.into();
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn hidden_characters_are_at_the_odd_places() {
        let mut value = json!({"a": ["plain", "\u{202e}\u{200b}b\n"]});
        super::reveal(&mut value);
        assert_eq!(value, json!({"a": ["plain", ["", "<U+202E>", "", "<U+200B>", "b", "\\n"]]}));
    }
}
