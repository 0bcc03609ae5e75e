//! Streamable HTTP in front.
//!
//! This part checks each request and finds its `lane`: a task with one session of the server. `table` holds the
//! lanes, `streams` sorts what comes back onto responses, and `identity` names the clients.

mod identity;
mod lane;
mod streams;
mod table;

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use assay_client::{Line, is_legacy_revision, is_modern_revision, routing_of};
use assay_model::limits::MESSAGE_BYTES;
use assay_registry::listen::{Listener, Peer};
use axum::Router;
use axum::body::{Body, to_bytes};
use axum::extract::{ConnectInfo, State};
use axum::http::header::{ACCEPT, CONTENT_TYPE};
use axum::http::{HeaderMap, HeaderName, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::post;

use self::identity::Identity;
use self::lane::{Errand, Lane, Tenancy};
use self::table::Table;
use super::RelayError;
use super::lines::{self, frame_in};
use super::params::routing_agrees;
use super::session::{HEADER_MISMATCH, INVALID_REQUEST, error_text, written_id};
use crate::{Frame, Guard, Sender, Unreadable};

/// Where the proxy takes messages.
pub const PATH: &str = "/mcp";

const SESSION_ID: HeaderName = HeaderName::from_static("mcp-session-id");
const PROTOCOL_VERSION: HeaderName = HeaderName::from_static("mcp-protocol-version");
const JSON: &str = "application/json";
const EVENT_STREAM: &str = "text/event-stream";
const PARSE_ERROR: i32 = -32_700;
const INVALID_PARAMS: i32 = -32_602;
/// A long check of one client's message holds one of them, however few cores there are.
const FEWEST_THREADS: usize = 4;

#[derive(Clone, Debug)]
pub struct HttpOptions {
    pub max_sessions: usize,
    /// How long a session is kept with no request or stream open.
    pub idle_timeout: Duration,
    /// The peers whose `x-client-id` and `x-forwarded-for` are believed.
    pub trusted_proxies: Vec<IpAddr>,
}

struct Site {
    guard: Arc<Guard>,
    options: HttpOptions,
    table: Table,
    /// Told, in masked words, why a session ended early.
    notify: Box<dyn Fn(&str) + Send + Sync>,
}

/// A request that goes no further.
struct Rejection(StatusCode, i32, &'static str);

const UNKNOWN_SESSION: Rejection =
    Rejection(StatusCode::NOT_FOUND, INVALID_REQUEST, "this session has ended; send `initialize` again");

impl Rejection {
    fn answering(self, written_id: &str) -> Response {
        (self.0, [(CONTENT_TYPE, JSON)], error_text(written_id, self.1, self.2)).into_response()
    }
}

impl IntoResponse for Rejection {
    fn into_response(self) -> Response {
        self.answering("null")
    }
}

/// Until the process ends. It blocks. `notify` is told why a session ended early, and must not wait.
pub fn serve_http(
    guard: Arc<Guard>,
    listener: Listener,
    options: HttpOptions,
    notify: impl Fn(&str) + Send + Sync + 'static,
) -> Result<(), RelayError> {
    guard.server().preload(&|_| {});
    let site = Site { guard, options, table: Table::default(), notify: Box::new(notify) };
    let routes = Router::new().route(PATH, post(message).get(stream).delete(end)).with_state(Arc::new(site));
    let threads = std::thread::available_parallelism().map_or(1, usize::from).max(FEWEST_THREADS);
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(threads).enable_all().build()?;
    Ok(runtime.block_on(listener.run(routes))?)
}

async fn message(
    State(site): State<Arc<Site>>,
    ConnectInfo(peer): ConnectInfo<Peer>,
    headers: HeaderMap,
    body: Body,
) -> Response {
    let client = Identity::of(&peer, &headers, &site.options.trusted_proxies);
    if !accepts(&headers, JSON) || !accepts(&headers, EVENT_STREAM) {
        let cause = "Accept must allow both application/json and text/event-stream";
        return Rejection(StatusCode::NOT_ACCEPTABLE, INVALID_REQUEST, cause).into_response();
    }
    if !media_types(&headers, CONTENT_TYPE).any(|kind| kind.eq_ignore_ascii_case(JSON)) {
        let cause = "Content-Type must be application/json";
        return Rejection(StatusCode::UNSUPPORTED_MEDIA_TYPE, INVALID_REQUEST, cause).into_response();
    }
    let read = match to_bytes(body, MESSAGE_BYTES).await {
        Ok(bytes) => lines::read(Line::Whole(bytes.into())).map_or_else(|| Frame::read(Vec::new()), |(read, _)| read),
        Err(_) => Err(Unreadable::TooLarge),
    };
    let Some(frame) = frame_in(&read).cloned() else { return unreadable(&site, &client, read).await };
    let is_modern = routing_of(frame.root()).is_some() || revision(&headers).is_some_and(is_modern_revision);
    let opens = !is_modern && frame.asks().count() == 1 && frame.method().is_some_and(|it| it == "initialize");
    let lane = match () {
        _ if is_modern
            && !site.guard.options().monitor
            && let Err(rejection) = check_routing(&frame, &headers) =>
        {
            Err(rejection)
        }
        _ if is_modern => match client.program(&peer, &headers, &frame) {
            Some(program) => Table::of_client(&site, &program, Tenancy::Program, frame.asks().collect()),
            None => Table::of_client(&site, &client, Tenancy::Client(&peer), frame.asks().collect()),
        },
        _ if opens => Table::open_session(&site, &client),
        _ => session(&site, &client, &headers),
    };
    let answer = match lane {
        Ok(lane) => lane.run(Errand::Post { read, modern: is_modern.then_some((headers, client.name)), opens }).await,
        Err(rejection) => Err(rejection),
    };
    answer.unwrap_or_else(|rejection| rejection.answering(written_id(&frame)))
}

/// It needs no session to be refused and logged.
async fn unreadable(site: &Site, client: &Identity, read: lines::Read) -> Response {
    let (status, code) = match read {
        Err(Unreadable::TooLarge) => (StatusCode::PAYLOAD_TOO_LARGE, INVALID_REQUEST),
        _ => (StatusCode::BAD_REQUEST, PARSE_ERROR),
    };
    let cause = read.as_ref().err().map(|cause| format!("a message was refused, because {cause}")).unwrap_or_default();
    site.guard.watch(&client.name).handle(Sender::Client, read).await;
    (status, [(CONTENT_TYPE, JSON)], error_text("null", code, &cause)).into_response()
}

async fn stream(
    State(site): State<Arc<Site>>,
    ConnectInfo(peer): ConnectInfo<Peer>,
    headers: HeaderMap,
) -> Result<Response, Rejection> {
    let lane = named_session(&site, &peer, &headers)?;
    if !accepts(&headers, EVENT_STREAM) {
        return Err(Rejection(StatusCode::NOT_ACCEPTABLE, INVALID_REQUEST, "Accept must allow text/event-stream"));
    }
    lane.run(Errand::Listen).await
}

async fn end(
    State(site): State<Arc<Site>>,
    ConnectInfo(peer): ConnectInfo<Peer>,
    headers: HeaderMap,
) -> Result<StatusCode, Rejection> {
    site.table.remove(named_session(&site, &peer, &headers)?.id());
    Ok(StatusCode::OK)
}

fn named_session(site: &Site, peer: &Peer, headers: &HeaderMap) -> Result<Lane, Rejection> {
    if !headers.contains_key(SESSION_ID) {
        return Err(Rejection(StatusCode::METHOD_NOT_ALLOWED, INVALID_REQUEST, "without a session there is only POST"));
    }
    session(site, &Identity::of(peer, headers, &site.options.trusted_proxies), headers)
}

fn session(site: &Site, client: &Identity, headers: &HeaderMap) -> Result<Lane, Rejection> {
    let bad = |cause| Rejection(StatusCode::BAD_REQUEST, INVALID_REQUEST, cause);
    let id = headers.get(SESSION_ID).ok_or(bad("there is no Mcp-Session-Id; send `initialize` first"))?;
    let lane = site.table.session(id.to_str().unwrap_or_default(), client).ok_or(UNKNOWN_SESSION)?;
    match revision(headers).is_none_or(is_legacy_revision) {
        true => Ok(lane),
        false => Err(bad("MCP-Protocol-Version names no revision that has sessions")),
    }
}

fn revision(headers: &HeaderMap) -> Option<&str> {
    headers.get(PROTOCOL_VERSION).map(|value| value.to_str().unwrap_or_default())
}

/// Whatever stands in front of the proxy may have routed by these, and the packs read the body.
fn check_routing(frame: &Frame, headers: &HeaderMap) -> Result<(), Rejection> {
    let bad = |code, cause| Err(Rejection(StatusCode::BAD_REQUEST, code, cause));
    match routing_of(frame.root()) {
        None if frame.asks().count() > 0 => bad(INVALID_PARAMS, "a request in this revision must name it in `_meta`"),
        Some(routing) if !routing_agrees(&routing, headers) => {
            bad(HEADER_MISMATCH, "MCP-Protocol-Version, Mcp-Method or Mcp-Name is missing or differs from the body")
        }
        _ => Ok(()),
    }
}

fn media_types(headers: &HeaderMap, name: HeaderName) -> impl Iterator<Item = &str> {
    let items = headers.get_all(name).into_iter().flat_map(|value| value.to_str().unwrap_or_default().split(','));
    items.map(|item| item.split(';').next().unwrap_or_default().trim())
}

fn accepts(headers: &HeaderMap, wanted: &str) -> bool {
    let covers = |kind: &str| match kind.strip_suffix('*') {
        Some(family) => family == "*/" || wanted.starts_with(family),
        None => kind.eq_ignore_ascii_case(wanted),
    };
    !headers.contains_key(ACCEPT) || media_types(headers, ACCEPT).any(covers)
}
