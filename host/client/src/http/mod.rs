//! The two HTTP transports. Both POST each message. Streamable HTTP answers in the response, and legacy SSE on one
//! long event stream.

mod agent;
mod body;
mod exchange;
mod mirrors;
mod raw;

use std::collections::BTreeMap;
use std::time::Duration;

use assay_model::say;
use reqwest::header::{ACCEPT, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};
use reqwest::{Method, RequestBuilder};
use rmcp::model::ProtocolVersion;
use tokio::sync::mpsc;
use tokio::task::{AbortHandle, JoinSet};
use url::Url;

use self::agent::Agent;
use self::body::{EVENT_STREAM, Events};
use self::mirrors::header_value;
pub use self::mirrors::{header_text, mirrored, param_headers, param_text, routing_of};
pub(crate) use self::raw::RawHttp;
use crate::connection::Event;
use crate::error::quotable;
use crate::message::{MODERN, Outgoing, Routing};
use crate::observed::note;
use crate::{Cors, Error, Observed, RequestId};

const SESSION_ID: HeaderName = HeaderName::from_static("mcp-session-id");
const PROTOCOL_VERSION: HeaderName = HeaderName::from_static("mcp-protocol-version");
const METHOD: HeaderName = HeaderName::from_static("mcp-method");
const NAME: HeaderName = HeaderName::from_static("mcp-name");

/// Ending a session is a courtesy, and the scan does not wait long for it.
const FAREWELL_WAIT: Duration = Duration::from_secs(1);
/// Messages that have been read but not handled. Each can be large.
const BACKLOG: usize = 4;

/// The response headers that matter.
pub(crate) struct Head {
    session: Option<HeaderValue>,
    cors: Option<Cors>,
    software: Vec<String>,
}

impl Head {
    fn of(headers: &HeaderMap) -> Self {
        let cors = headers.get("access-control-allow-origin").map(|origin| Cors {
            allow_origin: text(origin),
            allow_credentials: headers.get("access-control-allow-credentials").is_some_and(|value| value == "true"),
        });
        let named = |name| Some(format!("{name}: {}", text(headers.get(name)?)));
        let software = ["server", "x-powered-by"].into_iter().filter_map(named).collect();
        Self { session: headers.get(SESSION_ID).cloned(), software, cors }
    }

    pub(crate) fn record(self, observed: &mut Observed) {
        if let Some(session) = &self.session {
            note(&mut observed.session_ids, &text(session));
        }
        self.software.iter().for_each(|header| note(&mut observed.software, header));
        observed.cors = self.cors.or(observed.cors.take());
    }
}

fn text(value: &HeaderValue) -> String {
    quotable(&String::from_utf8_lossy(value.as_bytes())).into_owned()
}

fn routing_headers(Routing { method, name }: &Routing) -> HeaderMap {
    let values = [(PROTOCOL_VERSION, Some(MODERN.as_str())), (METHOD, method.as_deref()), (NAME, name.as_deref())];
    values.into_iter().filter_map(|(header, value)| Some((header, header_value(value?)?))).collect()
}

pub(crate) struct Http {
    agent: Agent,
    /// Where a legacy SSE server takes messages.
    endpoint: Option<Url>,
    /// The session id and revision that every legacy request repeats.
    legacy_headers: HeaderMap,
    sender: mpsc::Sender<Event>,
    events: mpsc::Receiver<Event>,
    tasks: JoinSet<()>,
    /// The task of each request that has not been collected.
    posts: BTreeMap<RequestId, AbortHandle>,
}

impl Http {
    pub(crate) fn new(url: &str, headers: &[(String, String)]) -> Result<Self, Error> {
        let (sender, events) = mpsc::channel(BACKLOG);
        let agent = Agent::new(url, headers)?;
        let (tasks, posts) = (JoinSet::new(), BTreeMap::new());
        Ok(Self { agent, endpoint: None, legacy_headers: HeaderMap::new(), sender, events, tasks, posts })
    }

    pub(crate) fn is_sse(&self) -> bool {
        self.endpoint.is_some()
    }

    pub(crate) fn agree_on(&mut self, revision: &str) {
        if revision >= ProtocolVersion::V_2025_06_18.as_str() {
            self.legacy_headers.extend(revision.parse().ok().map(|value| (PROTOCOL_VERSION, value)));
        }
    }

    pub(crate) async fn send(&mut self, message: Outgoing) {
        let request = self.agent.request(Method::POST, self.endpoint.as_ref());
        let mut headers = message.routing.as_ref().map_or_else(|| self.legacy_headers.clone(), routing_headers);
        let own = message.headers.iter().filter_map(|(name, value)| Some((name.parse().ok()?, header_value(value)?)));
        headers.extend(own.collect::<HeaderMap>());
        let request = request.header(CONTENT_TYPE, "application/json");
        let request = request.header(ACCEPT, "application/json, text/event-stream").headers(headers).body(message.body);
        let Some(id) = message.id else {
            // Waiting keeps the messages in order. If this one is refused, the next request will say why.
            let _ = request.send().await;
            return;
        };
        let (sender, is_sse) = (self.sender.clone(), self.is_sse());
        let resume = message.routing.is_none().then(|| self.stream_request());
        while self.tasks.try_join_next().is_some() {}
        let task = self.tasks.spawn(async move {
            let outcome = match is_sse {
                true => exchange::post(request, &sender).await.map(drop),
                false => exchange::streamable(request, id, resume, &sender).await,
            };
            if let Err(error) = outcome {
                let _ = sender.send(Event::Failed(id, error)).await;
            }
        });
        self.posts.insert(id, task);
    }

    pub(crate) fn release(&mut self, id: RequestId) -> Option<AbortHandle> {
        self.posts.remove(&id)
    }

    pub(crate) async fn receive(&mut self) -> Event {
        // The channel stays open for as long as `self.sender` lives.
        let event = self.events.recv().await.unwrap_or(Event::Broken(Error::Interrupted));
        if let Event::Head(Head { session: Some(session), .. }) = &event {
            self.legacy_headers.insert(SESSION_ID, session.clone());
        }
        event
    }

    fn stream_request(&self) -> RequestBuilder {
        self.agent.request(Method::GET, None).headers(self.legacy_headers.clone()).header(ACCEPT, EVENT_STREAM)
    }

    /// Opens the legacy SSE stream, and waits for it to say where messages go.
    pub(crate) async fn open_event_stream(&mut self, observed: &mut Observed) -> Result<(), Error> {
        let response = self.stream_request().send().await.map_err(|error| agent::network(&error.without_url()))?;
        Head::of(response.headers()).record(observed);
        let (endpoint, events) = legacy_stream(response).await?;
        for (_, id) in endpoint.query_pairs().filter(|(key, _)| key.to_ascii_lowercase().contains("session")) {
            note(&mut observed.session_ids, &id);
        }
        observed.endpoint = Some(endpoint.to_string());
        self.endpoint = Some(endpoint);
        self.tasks.spawn(exchange::follow(events, self.sender.clone()));
        Ok(())
    }

    /// Afterwards the link is as good as new.
    pub(crate) async fn close(&mut self) {
        self.tasks.shutdown().await;
        self.posts.clear();
        while self.events.try_recv().is_ok() {}
        let headers = std::mem::take(&mut self.legacy_headers);
        if self.endpoint.take().is_none() && headers.contains_key(SESSION_ID) {
            let farewell = self.agent.request(Method::DELETE, None).headers(headers).send();
            let _ = tokio::time::timeout(FAREWELL_WAIT, farewell).await;
        }
    }
}

/// Reads a legacy SSE stream until it says where messages go.
async fn legacy_stream(response: reqwest::Response) -> Result<(Url, Events), Error> {
    let response = body::accepted(response).await?;
    let base = response.url().clone();
    let mut events = Events::of(response)?;
    let address = loop {
        match events.next().await? {
            Some(event) if event.event.as_deref() == Some("endpoint") => break event.data.unwrap_or_default(),
            Some(_) => {}
            None => {
                return Err(Error::NotMcp(say!(
                    "an event stream that names no endpoint",
                    "un flujo de eventos que no indica ningún punto de acceso"
                )));
            }
        }
    };
    let endpoint = base.join(address.trim()).ok().filter(|endpoint| endpoint.origin() == base.origin());
    let endpoint = endpoint.ok_or_else(|| Error::ForeignEndpoint(quotable(&address).into_owned()))?;
    Ok((endpoint, events))
}
