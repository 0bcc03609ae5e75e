//! Another client's messages over either HTTP transport. This part keeps their order and the session.

mod tasks;

use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use assay_model::json::Value;
use assay_model::limits::MESSAGE_BYTES;
use reqwest::header::{ACCEPT, CONTENT_TYPE, HeaderMap, HeaderValue};
use reqwest::{Method, RequestBuilder, StatusCode};
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinSet;
use tokio_util::bytes::Bytes;
use url::Url;

use self::tasks::{Report, Task};
use super::agent::Agent;
use super::body::EVENT_STREAM;
use super::mirrors::{header_value, routing_of};
use super::{BACKLOG, FAREWELL_WAIT, METHOD, PROTOCOL_VERSION, SESSION_ID};
use crate::client::may_be_sse;
use crate::{Arrival, Error, Failure, Line, Ticket, message};

/// Messages that wait for an earlier one to be taken.
const QUEUED: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Initialize,
    Initialized,
    Request,
    Notice,
    Reply,
}

#[derive(Clone)]
struct Post {
    ticket: Ticket,
    role: Role,
    body: Bytes,
    /// None in the legacy era.
    modern: Option<HeaderMap>,
}

pub(crate) struct RawHttp {
    agent: Agent,
    patience: Duration,
    /// Where a legacy SSE server takes messages.
    endpoint: Option<Url>,
    /// The session id and revision that every legacy request repeats.
    legacy_headers: HeaderMap,
    /// That of the latest request, if it was modern. A notification does not name its own.
    modern_revision: Option<HeaderValue>,
    last_ticket: u64,
    queue: VecDeque<Post>,
    /// What the queue waits for. Separate requests could overtake it.
    ahead: Option<Post>,
    /// Dropping one closes its response.
    wanted: HashMap<Ticket, oneshot::Sender<()>>,
    sender: mpsc::Sender<Report>,
    reports: mpsc::Receiver<Report>,
    tasks: JoinSet<()>,
    is_listening: bool,
}

impl RawHttp {
    pub(crate) fn new(url: &str, headers: &[(String, String)], patience: Duration) -> Result<Self, Error> {
        let (sender, reports) = mpsc::channel(BACKLOG);
        Ok(Self {
            agent: Agent::new(url, headers)?,
            patience,
            endpoint: None,
            legacy_headers: HeaderMap::new(),
            modern_revision: None,
            last_ticket: 0,
            queue: VecDeque::new(),
            ahead: None,
            wanted: HashMap::new(),
            sender,
            reports,
            tasks: JoinSet::new(),
            is_listening: false,
        })
    }

    pub(crate) fn is_sse(&self) -> bool {
        self.endpoint.is_some()
    }

    pub(crate) fn is_congested(&self) -> bool {
        self.queue.len() > QUEUED || self.queue.iter().map(|post| post.body.len()).sum::<usize>() > MESSAGE_BYTES
    }

    pub(crate) fn send(&mut self, message: Value<'_>, headers: &[(String, String)]) -> Option<Ticket> {
        let method = message.get("method").and_then(Value::as_str);
        let asks = |part: Value<'_>| part.get("method").is_some() && part.get("id").is_some();
        let role = match method.as_deref() {
            Some("initialize") => Role::Initialize,
            Some("notifications/initialized") => Role::Initialized,
            _ if asks(message) || message.items().any(asks) => Role::Request,
            Some(_) => Role::Notice,
            None => Role::Reply,
        };
        let mut modern: Option<HeaderMap> = routing_of(message).map(|routing| {
            let own = headers.iter().filter_map(|(name, value)| Some((name.parse().ok()?, value.clone())));
            routing.into_iter().chain(own).filter_map(|(name, value)| Some((name, header_value(&value)?))).collect()
        });
        match (role, &self.modern_revision, method.as_deref()) {
            (Role::Initialize | Role::Request, ..) => {
                self.modern_revision = modern.as_ref().and_then(|it| it.get(PROTOCOL_VERSION).cloned());
            }
            // Modern HTTP cancels by closing the response.
            (_, Some(_), Some("notifications/cancelled")) => return None,
            (_, Some(revision), Some(method)) if modern.is_none() => {
                let method = header_value(method).map(|method| (METHOD, method));
                modern = Some([(PROTOCOL_VERSION, revision.clone())].into_iter().chain(method).collect());
            }
            _ => {}
        }
        self.last_ticket += 1;
        let (ticket, body) = (Ticket(self.last_ticket), message.source().to_owned().into());
        let post = Post { ticket, role, body, modern };
        // The server may be waiting for a reply before it takes what is ahead.
        if role == Role::Reply {
            self.start(post);
        } else {
            self.queue.push_back(post);
            self.advance();
        }
        Some(ticket)
    }

    pub(crate) fn release(&mut self, ticket: Ticket) {
        self.wanted.remove(&ticket);
        self.queue.retain(|post| post.ticket != ticket);
        self.take_ahead(ticket);
        self.advance();
    }

    fn take_ahead(&mut self, ticket: Ticket) -> Option<Post> {
        self.ahead.take_if(|post| post.ticket == ticket)
    }

    fn advance(&mut self) {
        while self.ahead.is_none()
            && let Some(post) = self.queue.pop_front()
        {
            self.ahead = (post.role != Role::Request).then(|| post.clone());
            self.start(post);
        }
    }

    fn start(&mut self, Post { ticket, role, body, modern }: Post) {
        let is_answered_here = matches!(role, Role::Initialize | Role::Request) && !self.is_sse();
        let resume = (is_answered_here && modern.is_none()).then(|| self.stream_request());
        let in_session = modern.is_none() && self.legacy_headers.contains_key(SESSION_ID);
        let request = self.agent.request(Method::POST, self.endpoint.as_ref());
        let request = request.headers(modern.unwrap_or_else(|| self.legacy_headers.clone())).body(body);
        let request = request.header(CONTENT_TYPE, "application/json");
        let request = request.header(ACCEPT, "application/json, text/event-stream");
        let task = Task { sender: self.sender.clone(), ticket: Some(ticket), in_session };
        while self.tasks.try_join_next().is_some() {}
        if is_answered_here {
            let (wanted, released) = oneshot::channel();
            self.wanted.insert(ticket, wanted);
            self.tasks.spawn(task.ask(ticket, request, resume, released));
        } else {
            // Some legacy SSE servers answer the POST only when their work is done.
            let request = if role == Role::Request { request } else { request.timeout(self.patience) };
            self.tasks.spawn(task.tell(ticket, request));
        }
    }

    fn stream_request(&self) -> RequestBuilder {
        self.agent.request(Method::GET, None).headers(self.legacy_headers.clone()).header(ACCEPT, EVENT_STREAM)
    }

    fn background(&self) -> Task {
        Task { sender: self.sender.clone(), ticket: None, in_session: false }
    }

    pub(crate) async fn receive(&mut self) -> Option<Arrival> {
        let was_congested = self.is_congested();
        loop {
            // The channel stays open for as long as `self.sender` lives.
            let Some(report) = self.reports.recv().await else { return Some(Arrival::Ended(None)) };
            let arrival = self.handle(report);
            self.advance();
            if arrival.is_some() || (was_congested && !self.is_congested()) {
                return arrival;
            }
        }
    }

    fn is_initializing(&self, ticket: Ticket) -> bool {
        self.ahead.as_ref().is_some_and(|post| post.ticket == ticket && post.role == Role::Initialize)
    }

    fn handle(&mut self, report: Report) -> Option<Arrival> {
        match report {
            Report::Session(ticket, id) if self.is_initializing(ticket) => {
                drop(self.legacy_headers.insert(SESSION_ID, id))
            }
            Report::Session(..) => {}
            Report::Message(bytes, ticket) => {
                if ticket.is_some_and(|ticket| self.is_initializing(ticket)) {
                    self.legacy_headers.extend(agreed_revision(&bytes).map(|revision| (PROTOCOL_VERSION, revision)));
                }
                return Some(Arrival::Message(Line::Whole(bytes), ticket));
            }
            Report::Taken(ticket) => {
                let is_ready = self.take_ahead(ticket).is_some_and(|post| post.role == Role::Initialized);
                if is_ready && !self.is_sse() && !std::mem::replace(&mut self.is_listening, true) {
                    self.tasks.spawn(self.background().listen(self.stream_request()));
                }
            }
            Report::Failed(ticket, failure) => return self.failed(ticket, failure),
            Report::NoEndpoint(ticket, failure) => {
                self.take_ahead(ticket);
                return Some(Arrival::Failed(ticket, failure));
            }
            Report::Endpoint(ticket, endpoint) => {
                self.endpoint = Some(endpoint);
                self.take_ahead(ticket).into_iter().for_each(|post| self.queue.push_front(post));
            }
            Report::Ended(error) => return Some(Arrival::Ended(Some(error))),
        }
        None
    }

    fn failed(&mut self, ticket: Ticket, failure: Box<Failure>) -> Option<Arrival> {
        self.wanted.remove(&ticket);
        let is_fresh = !self.is_sse() && self.legacy_headers.is_empty();
        if self.is_initializing(ticket) && is_fresh && may_be_sse(&failure.error) {
            self.tasks.spawn(self.background().follow_legacy(ticket, self.stream_request(), failure, self.patience));
            return None;
        }
        self.take_ahead(ticket);
        Some(Arrival::Failed(ticket, failure))
    }

    pub(crate) async fn close(&mut self) {
        // A last notification is still on its way.
        let flushing = async {
            while self.ahead.is_some()
                && let Some(report) = self.reports.recv().await
            {
                self.handle(report);
                self.advance();
            }
        };
        let _ = tokio::time::timeout(FAREWELL_WAIT, flushing).await;
        self.tasks.shutdown().await;
        let headers = std::mem::take(&mut self.legacy_headers);
        if headers.contains_key(SESSION_ID) {
            let _ = self.agent.request(Method::DELETE, None).headers(headers).timeout(FAREWELL_WAIT).send().await;
        }
    }
}

fn agreed_revision(reply: &[u8]) -> Option<HeaderValue> {
    let reply = message::parse(String::from_utf8(reply.to_vec()).ok()?).ok()?;
    reply.root().lookup("/result/protocolVersion")?.as_str()?.parse().ok()
}

fn is_not_found(error: &Error) -> bool {
    matches!(error, Error::Status { status: StatusCode::NOT_FOUND, .. })
}
