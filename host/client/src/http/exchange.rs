//! One HTTP request, from sending it to handing over its messages.

use std::sync::Arc;
use std::time::Duration;

use assay_model::json::{Document, Problem};
use assay_model::say;
use reqwest::{RequestBuilder, Response};
use sse_stream::Sse;
use tokio::sync::mpsc::Sender;

use super::Head;
use super::agent::network;
use super::body::{self, EVENT_STREAM, Events};
use crate::connection::Event;
use crate::error::Refusal;
use crate::{Error, RequestId, message};

/// The pause before a stream is resumed, unless the server names its own.
pub(super) const RESUME_WAIT: Duration = Duration::from_millis(250);
/// How long a stream is read after its reply. Only one that was read to its end leaves a connection to use again.
pub(super) const DRAIN_WAIT: Duration = Duration::from_millis(100);

/// Sending fails only when the connection is gone, and that ends this task too.
async fn report(sender: &Sender<Event>, event: Event) {
    let _ = sender.send(event).await;
}

pub(super) async fn post(request: RequestBuilder, sender: &Sender<Event>) -> Result<Response, Error> {
    let response = request.send().await.map_err(|error| network(&error.without_url()))?;
    let mut head = Head::of(response.headers());
    // Some servers put a session id on a refusal, and then do not accept it.
    head.session.take_if(|_| !response.status().is_success());
    if head.session.is_some() || head.cors.is_some() || !head.software.is_empty() {
        report(sender, Event::Head(head)).await;
    }
    body::accepted(response).await
}

/// Streamable HTTP. `resume` picks up a stream that closes early or breaks, as legacy revisions allow.
pub(super) async fn streamable(
    request: RequestBuilder,
    id: RequestId,
    resume: Option<RequestBuilder>,
    sender: &Sender<Event>,
) -> Result<(), Error> {
    let mut response = post(request, sender).await?;
    if body::media_type(&response) != EVENT_STREAM {
        let (unexpected, claims_json) = (body::unexpected(&response), body::media_type(&response).ends_with("json"));
        return match message::parse(body::read(response).await?) {
            Ok(document) => deliver(document, id, sender).await?.then_some(()).ok_or(unexpected),
            Err(Error::Malformed(error)) if !claims_json || error.problem == Problem::Empty => Err(unexpected),
            Err(error) => Err(error),
        };
    }

    let session = Head::of(response.headers()).session;
    let (mut last_event, mut pause) = (None, RESUME_WAIT);
    loop {
        let mut events = Events::of(response)?;
        let ending = loop {
            let mut event = match events.next().await {
                Ok(Some(event)) => event,
                Ok(None) => break stream_ended(),
                Err(error @ Error::Network(_)) => break error,
                Err(error) => return Err(error),
            };
            if event.event.as_deref() == Some("endpoint") {
                return Err(Error::NotMcp(say!("a legacy event stream", "un flujo de eventos antiguo")));
            }
            last_event = event.id.take().or(last_event);
            pause = event.retry.map_or(pause, Duration::from_millis);
            if let Some(document) = message_in(event)?
                && deliver(document, id, sender).await?
            {
                let drain = async { while let Ok(Some(_)) = events.next().await {} };
                let _ = tokio::time::timeout(DRAIN_WAIT, drain).await;
                return Ok(());
            }
        };
        let (Some(last_event), Some(request)) = (&last_event, resume.as_ref().and_then(RequestBuilder::try_clone))
        else {
            return Err(ending);
        };
        tokio::time::sleep(pause).await;
        let request = request.headers(session.iter().map(|id| (super::SESSION_ID, id.clone())).collect());
        response = post(request.header("last-event-id", last_event), sender).await?;
    }
}

/// Legacy SSE: every message from the server comes on this one stream.
pub(super) async fn follow(mut events: Events, sender: Sender<Event>) {
    let error = loop {
        match events.next().await.and_then(|event| message_in(event.ok_or_else(stream_ended)?)) {
            Ok(Some(document)) => report(&sender, Event::Json(document)).await,
            Ok(None) => {}
            Err(error) => break error,
        }
    };
    report(&sender, Event::Broken(error)).await;
}

/// Hands over a document, and says whether it answers the request.
async fn deliver(document: Arc<Document>, id: RequestId, sender: &Sender<Event>) -> Result<bool, Error> {
    let answers = message::messages(&document).any(|message| RequestId::answered_by(message) == Some(id));
    // An error in this response is about this request, whatever id it carries.
    if !answers && let Some(error) = document.root().get("error") {
        return Err(Error::Refused(Refusal::read(error)));
    }
    report(sender, Event::Json(document)).await;
    Ok(answers)
}

fn message_in(event: Sse) -> Result<Option<Arc<Document>>, Error> {
    text_in(event).map(message::parse).transpose()
}

/// Clients skip other kinds of event, and keep-alives that are not JSON.
pub(super) fn text_in(event: Sse) -> Option<String> {
    let is_message = matches!(event.event.as_deref(), None | Some("" | "message"));
    event.data.filter(|data| is_message && data.contains(['{', '[']))
}

pub(super) fn stream_ended() -> Error {
    Error::Ended { how: crate::Ending::ClosedStream, clues: String::new() }
}
