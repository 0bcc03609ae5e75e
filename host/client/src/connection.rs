//! Requests and their replies, over any transport.

mod pipeline;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use assay_model::json::{Document, Type, Value};

pub use self::pipeline::Template;
use crate::error::Refusal;
use crate::http::{Head, Http};
use crate::message::{self, Outgoing, Routing, request_message};
use crate::observed::note;
use crate::stdio::{Launch, Stdio};
use crate::{Deadline, Era, Error, Observed, Reply, RequestId, Sandbox};

/// Where a server is, and what was given for it.
#[derive(Clone)]
pub enum Endpoint {
    Command {
        program: String,
        arguments: Vec<String>,
        env: Vec<(String, String)>,
        cwd: Option<PathBuf>,
        sandbox: Sandbox,
    },
    Url {
        url: String,
        headers: Vec<(String, String)>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transport {
    Stdio,
    /// Streamable HTTP.
    Http,
    /// The HTTP+SSE transport of 2024-11-05.
    Sse,
}

/// What a transport reports.
pub(crate) enum Event {
    Json(Arc<Document>),
    /// A line on stdout that is not JSON.
    Noise(String),
    Head(Head),
    /// This request will get no reply.
    Failed(RequestId, Error),
    /// No request will.
    Broken(Error),
}

enum Link {
    Stdio(Box<Stdio>),
    Http(Box<Http>),
}

impl Link {
    fn new(endpoint: &Endpoint) -> Result<Self, Error> {
        Ok(match endpoint {
            Endpoint::Command { program, arguments, env, cwd, sandbox } => {
                let launch = Launch { program, arguments, env, cwd: cwd.as_deref(), sandbox, is_relayed: false };
                Self::Stdio(Box::new(Stdio::launch(&launch)?))
            }
            Endpoint::Url { url, headers } => Self::Http(Box::new(Http::new(url, headers)?)),
        })
    }

    async fn send(&mut self, message: Outgoing) {
        match self {
            Self::Stdio(stdio) => stdio.send(message.body).await,
            Self::Http(http) => http.send(message).await,
        }
    }

    async fn receive(&mut self) -> Event {
        match self {
            Self::Stdio(stdio) => stdio.receive().await,
            Self::Http(http) => http.receive().await,
        }
    }

    async fn close(&mut self) {
        match self {
            Self::Stdio(stdio) => stdio.close().await,
            Self::Http(http) => http.close().await,
        }
    }
}

/// One server. It needs a tokio runtime, and dropping it kills whatever it launched.
pub struct Connection {
    endpoint: Endpoint,
    link: Link,
    last_id: u64,
    /// Each request that has not been collected, with its outcome once there is one.
    requests: BTreeMap<RequestId, Option<Result<Reply, Error>>>,
    /// A request whose id the server may echo in any form, so that a reply to no other request is its own.
    irregular: Option<RequestId>,
    /// The requests that got their outcome from the latest event.
    just_settled: Vec<RequestId>,
    broken: Option<Error>,
    has_responded: bool,
    observed: Observed,
}

impl Connection {
    pub fn new(endpoint: Endpoint) -> Result<Self, Error> {
        let link = Link::new(&endpoint)?;
        let (requests, observed) = (BTreeMap::new(), Observed::default());
        Ok(Self {
            endpoint,
            link,
            last_id: 0,
            requests,
            irregular: None,
            just_settled: Vec::new(),
            broken: None,
            has_responded: false,
            observed,
        })
    }

    pub fn transport(&self) -> Transport {
        match &self.link {
            Link::Stdio(_) => Transport::Stdio,
            Link::Http(http) if http.is_sse() => Transport::Sse,
            Link::Http(_) => Transport::Http,
        }
    }

    /// Whether this is HTTP, and no response has begun yet.
    pub(crate) fn is_waking(&self) -> bool {
        self.transport() == Transport::Http && !self.has_responded
    }

    pub fn observed(&self) -> &Observed {
        &self.observed
    }

    pub async fn request(
        &mut self,
        era: Era,
        method: &str,
        params: serde_json::Value,
        deadline: Deadline,
    ) -> Result<Reply, Error> {
        let id = self.send(era, method, params, deadline).await;
        self.reply(id, deadline).await
    }

    /// Sends a request, whose `params` must be an object. Any failure is reported by [`Self::reply`].
    pub async fn send(&mut self, era: Era, method: &str, params: serde_json::Value, deadline: Deadline) -> RequestId {
        self.send_with(era, method, params, Vec::new(), deadline).await
    }

    /// Like [`Self::send`], with HTTP headers for this request alone.
    pub async fn send_with(
        &mut self,
        era: Era,
        method: &str,
        params: serde_json::Value,
        headers: Vec<(String, String)>,
        deadline: Deadline,
    ) -> RequestId {
        let id = self.expect(None);
        let message = Outgoing::request(id, era, &request_message(id, era, method, params));
        self.write(Outgoing { headers, ..message }, deadline).await;
        id
    }

    /// Sends one line as it is, which need not be a valid message. Only one may be unanswered at a time.
    pub async fn send_raw(
        &mut self,
        era: Era,
        text: &str,
        headers: Vec<(String, String)>,
        deadline: Deadline,
    ) -> RequestId {
        let message: serde_json::Value = serde_json::from_str(text).unwrap_or_default();
        let id = self.expect(message["id"].as_u64().map(RequestId));
        self.irregular = Some(id);
        let routing = (era == Era::Modern).then(|| Routing::of(&message));
        self.write(Outgoing { body: text.to_owned(), id: Some(id), routing, headers }, deadline).await;
        id
    }

    /// The id that the next request will have.
    pub fn next_id(&self) -> RequestId {
        RequestId(self.last_id + 1)
    }

    fn expect(&mut self, id: Option<RequestId>) -> RequestId {
        self.last_id += 1;
        let id = id.unwrap_or(RequestId(self.last_id));
        self.requests.insert(id, None);
        id
    }

    /// Stops waiting for a request. A late reply is dropped.
    pub fn abandon(&mut self, id: RequestId) {
        self.requests.remove(&id);
        self.irregular.take_if(|irregular| *irregular == id);
        if let Link::Http(http) = &mut self.link {
            http.release(id);
        }
    }

    /// Waits for the reply to a request. After a timeout it can be waited for again.
    pub async fn reply(&mut self, id: RequestId, deadline: Deadline) -> Result<Reply, Error> {
        self.first_of(&[id], deadline).await?.1
    }

    /// Waits until one of the requests has an outcome, and collects it.
    pub async fn first_of(
        &mut self,
        ids: &[RequestId],
        deadline: Deadline,
    ) -> Result<(RequestId, Result<Reply, Error>), Error> {
        loop {
            if let Some(settled) = ids.iter().find_map(|id| Some((*id, self.take(*id)?))) {
                return Ok(settled);
            }
            if let Some(error) = &self.broken {
                return Err(error.clone());
            }
            let event = deadline.bound(self.link.receive()).await.map_err(|error| self.with_clues(error))?;
            self.handle(event, deadline).await;
        }
    }

    /// Collects the outcome of a request, if it has one already.
    pub(crate) fn take(&mut self, id: RequestId) -> Option<Result<Reply, Error>> {
        let outcome = self.requests.get_mut(&id)?.take()?;
        self.abandon(id);
        Some(outcome)
    }

    pub(crate) async fn notify(&mut self, method: &str, deadline: Deadline) {
        self.write(Outgoing::notification(method), deadline).await;
    }

    /// Records the revision that `initialize` settled on, which HTTP repeats in a header.
    pub(crate) fn agree_on(&mut self, revision: &str) {
        if let Link::Http(http) = &mut self.link {
            http.agree_on(revision);
        }
    }

    /// Starts again as a new client would: in a new process, or with no HTTP session.
    pub(crate) async fn restart(&mut self) -> Result<(), Error> {
        self.close().await;
        if let Link::Stdio(_) = self.link {
            self.link = Link::new(&self.endpoint)?;
        }
        self.requests.clear();
        (self.irregular, self.broken) = (None, None);
        Ok(())
    }

    /// Switches a URL to the legacy SSE transport.
    pub(crate) async fn open_event_stream(&mut self, deadline: Deadline) -> Result<(), Error> {
        self.restart().await?;
        match &mut self.link {
            Link::Http(http) => deadline.bound(http.open_event_stream(&mut self.observed)).await?,
            Link::Stdio(_) => Ok(()),
        }
    }

    /// Ends the HTTP session, or lets the process exit before it is killed.
    pub async fn close(&mut self) {
        self.link.close().await;
    }

    async fn write(&mut self, message: Outgoing, deadline: Deadline) {
        if self.broken.is_none()
            && let Err(error) = deadline.bound(self.link.send(message)).await
            && self.transport() == Transport::Stdio
        {
            // Half a line may have been written, so nothing can follow it.
            self.broken = Some(self.with_clues(error));
        }
    }

    fn with_clues(&self, error: Error) -> Error {
        match (error, &self.link) {
            (Error::Timeout { allowed, .. }, Link::Stdio(stdio)) => Error::Timeout { allowed, clues: stdio.clues() },
            (error, _) => error,
        }
    }

    async fn handle(&mut self, event: Event, deadline: Deadline) {
        self.just_settled.clear();
        match event {
            Event::Json(document) => {
                let mut is_protocol = false;
                for message in message::messages(&document) {
                    is_protocol |= self.dispatch(&document, message, deadline).await;
                }
                if !is_protocol && self.transport() == Transport::Stdio {
                    note(&mut self.observed.stdout_noise, document.text().trim());
                }
            }
            Event::Noise(line) => note(&mut self.observed.stdout_noise, &line),
            Event::Head(head) => {
                self.has_responded = true;
                head.record(&mut self.observed);
            }
            Event::Failed(id, error) => self.settle(Some(id), Err(error)),
            Event::Broken(error) => self.broken = Some(error),
        }
    }

    /// Returns whether `message` is part of the protocol. A JSON log line may well have a `method` or an `error`.
    async fn dispatch(&mut self, document: &Arc<Document>, message: Value<'_>, deadline: Deadline) -> bool {
        let id = RequestId::answered_by(message);
        if message.get("jsonrpc").is_none() && !id.is_some_and(|id| self.requests.contains_key(&id)) {
            return false;
        }
        let was_sent = |id: &RequestId| self.requests.contains_key(id) || id.0 <= self.last_id;
        let id = id.filter(was_sent).or(self.irregular);
        let present = |key| message.get(key).filter(|value| value.kind() != Type::Null);
        match (present("result"), present("error")) {
            (None, Some(error)) => {
                // A server that could not read a request cannot echo its id, but it answers in order.
                let oldest = self.requests.iter().find(|(_, outcome)| outcome.is_none()).map(|(id, _)| *id);
                let unread = id.is_none() && present("id").is_none() && self.transport() != Transport::Http;
                self.settle(if unread { oldest } else { id }, Err(Error::Refused(Refusal::read(error))));
            }
            _ if let Some(result) = message.get("result") => {
                self.settle(id, Ok(Reply { document: document.clone(), message: message.id(), result: result.id() }));
            }
            _ => {
                let Some(method) = present("method").map(Value::text) else { return false };
                match present("id") {
                    Some(id) => {
                        note(&mut self.observed.server_requests, &method);
                        self.write(Outgoing::answer(id, &method), deadline).await;
                    }
                    None => note(&mut self.observed.notifications, &method),
                }
            }
        }
        true
    }

    fn settle(&mut self, id: Option<RequestId>, outcome: Result<Reply, Error>) {
        if let Some(slot) = id.and_then(|id| self.requests.get_mut(&id)) {
            slot.get_or_insert(outcome);
            self.just_settled.extend(id);
        }
    }
}
