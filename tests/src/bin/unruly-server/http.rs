//! The server on loopback. It refuses any request whose headers are not as the specification says.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::{Arc, Mutex, MutexGuard};

use axum::Router;
use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, StatusCode};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{any, get, post};
use futures_util::{StreamExt, stream};
use serde_json::{Value, json};
use tokio::sync::mpsc;

use crate::protocol::{self, MODERN, Peer};
use crate::{has, log, value};

const EVENT_STREAM: (&str, &str) = ("content-type", "text/event-stream");

#[derive(Default)]
struct Server {
    /// Modern requests have no session, and share the empty id.
    peers: HashMap<String, Peer>,
    opened: u32,
    stream: Option<mpsc::UnboundedSender<String>>,
    /// The events of a stream that was closed early.
    held: String,
}

type Shared = State<Arc<Mutex<Server>>>;

fn lock(shared: &Shared) -> MutexGuard<'_, Server> {
    shared.lock().expect("no handler panics")
}

#[tokio::main(flavor = "current_thread")]
pub(crate) async fn serve() -> std::io::Result<()> {
    let router = Router::new()
        .route("/mcp", post(streamable).get(resume).delete(end_session))
        .route("/sse", get(open_stream))
        .route("/messages", post(legacy_message))
        .route("/moved", any(async || Redirect::temporary(&value("moved-to").unwrap_or_else(|| "/mcp".to_owned()))))
        .route("/page", any(async || ([("content-type", "text/html")], "<h1>Welcome</h1>")))
        .layer(middleware::from_fn(guard))
        .with_state(Arc::default());
    assay_tests::serve(router).await
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> &'a str {
    headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
}

/// `authorization=VALUE` demands that header, though with `any-token` any value will do. `origin=STATUS` refuses
/// every web page.
async fn guard(request: Request, next: Next) -> Response {
    log(&format!("{} {}", request.method(), request.uri().path()));
    // With `slow=MILLISECONDS`, each `server/discover` finds it asleep.
    if let Some(delay) = value("slow").filter(|_| header(request.headers(), "mcp-method") == "server/discover") {
        tokio::time::sleep(std::time::Duration::from_millis(delay.parse().unwrap_or(0))).await;
    }
    let given = header(request.headers(), "authorization");
    if value("authorization").is_some_and(|wanted| wanted != given && (given.is_empty() || !has("any-token"))) {
        let token = given.rsplit(' ').next().unwrap_or_default();
        return (StatusCode::UNAUTHORIZED, format!("unknown token {token}")).into_response();
    }
    if let Some(status) = value("origin").filter(|_| request.headers().contains_key("origin")) {
        return status.parse::<StatusCode>().expect("a status").into_response();
    }
    let cors =
        has("cors").then_some([("access-control-allow-origin", "*"), ("access-control-allow-credentials", "true")]);
    (cors, next.run(request).await).into_response()
}

fn events(messages: &[Value]) -> String {
    messages.iter().map(|message| format!(": a comment\r\nevent: message\r\ndata: {message}\r\n\r\n")).collect()
}

fn bad_request(code: i32, message: &str) -> Response {
    let error = json!({"jsonrpc": "2.0", "id": "server-error", "error": {"code": code, "message": message}});
    (StatusCode::BAD_REQUEST, error.to_string()).into_response()
}

async fn streamable(shared: Shared, headers: HeaderMap, body: String) -> Response {
    let request: Value = serde_json::from_str(&body).unwrap_or_default();
    let (method, version) = (request["method"].as_str().unwrap_or_default(), header(&headers, "mcp-protocol-version"));
    let mut server = lock(&shared);
    let mut session = header(&headers, "mcp-session-id").to_owned();
    if !["application/json", "text/event-stream"].iter().all(|kind| header(&headers, "accept").contains(kind)) {
        return StatusCode::NOT_ACCEPTABLE.into_response();
    } else if protocol::is_modern(&request) {
        if version != MODERN || (header(&headers, "mcp-method") != method && !has("any-header")) || !session.is_empty()
        {
            return bad_request(-32020, "Header mismatch");
        }
    } else if method == "initialize" {
        server.opened += 1;
        session = format!("session-{:04}", server.opened);
    } else if has("any-session") && !session.is_empty() {
        session = format!("session-{:04}", server.opened);
    } else if session.is_empty() || !server.peers.contains_key(&session) {
        return bad_request(-32000, "No valid session");
    } else if *protocol::revision() >= *"2025-06-18" && version != protocol::revision() {
        return bad_request(-32000, "Wrong protocol version");
    }

    let messages = server.peers.entry(session.clone()).or_default().handle(&request);
    let Some(last) = messages.last() else {
        let never = Body::from_stream(stream::pending::<Result<String, Infallible>>());
        let expects_reply = !method.is_empty() && !request["id"].is_null();
        return if expects_reply {
            ([EVENT_STREAM], never).into_response()
        } else {
            StatusCode::ACCEPTED.into_response()
        };
    };
    let status = match last["error"]["code"].as_i64() {
        Some(-32601) if protocol::is_modern(&request) => StatusCode::NOT_FOUND,
        Some(-32022) => StatusCode::BAD_REQUEST,
        _ => StatusCode::OK,
    };
    let session = (method == "initialize").then_some([("mcp-session-id", session)]);
    if status != StatusCode::OK || has("plain-json") {
        (status, session, [("content-type", "application/json; charset=utf-8")], last.to_string()).into_response()
    } else if has("close-early") {
        server.held = events(&messages);
        (session, [EVENT_STREAM], "id: held\nretry: 1\ndata:\n\n").into_response()
    } else if has("break-off") {
        server.held = events(&messages);
        // The pause lets the first event leave before the connection is dropped.
        let failure = stream::once(async {
            tokio::time::sleep(std::time::Duration::from_millis(10)).await;
            Err(std::io::Error::other("broken off"))
        });
        let chunks = stream::iter([Ok("id: held\nretry: 1\ndata:\n\n")]).chain(failure);
        (session, [EVENT_STREAM], Body::from_stream(chunks)).into_response()
    } else {
        (session, [EVENT_STREAM], events(&messages)).into_response()
    }
}

async fn resume(shared: Shared, headers: HeaderMap) -> Response {
    let mut server = lock(&shared);
    if header(&headers, "last-event-id") != "held" || header(&headers, "mcp-session-id").is_empty() {
        return StatusCode::METHOD_NOT_ALLOWED.into_response();
    }
    ([EVENT_STREAM], std::mem::take(&mut server.held)).into_response()
}

async fn end_session(shared: Shared, headers: HeaderMap) {
    let session = header(&headers, "mcp-session-id");
    lock(&shared).peers.remove(session);
    log(&format!("ended {session}"));
}

async fn open_stream(shared: Shared) -> Response {
    let (sender, mut receiver) = mpsc::unbounded_channel();
    let endpoint = value("endpoint").unwrap_or_else(|| "/messages?sessionId=stream-0001".to_owned());
    let _ = sender.send(format!("event: endpoint\ndata: {endpoint}\n\n"));
    *lock(&shared) = Server { stream: Some(sender), ..Server::default() };
    let chunks =
        stream::poll_fn(move |context| receiver.poll_recv(context).map(|chunk| chunk.map(Ok::<_, Infallible>)));
    ([EVENT_STREAM], Body::from_stream(chunks)).into_response()
}

async fn legacy_message(shared: Shared, body: String) -> StatusCode {
    let mut server = lock(&shared);
    let messages =
        server.peers.entry(String::new()).or_default().handle(&serde_json::from_str(&body).unwrap_or_default());
    match server.stream.as_ref().map(|stream| stream.send(events(&messages))) {
        Some(Ok(())) => StatusCode::ACCEPTED,
        _ => StatusCode::NOT_FOUND,
    }
}
