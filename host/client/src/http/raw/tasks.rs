//! The HTTP requests of a raw link, each in a task of its own.

use std::time::Duration;

use assay_model::say;
use reqwest::header::{HeaderValue, RETRY_AFTER};
use reqwest::{RequestBuilder, Response};
use tokio::sync::{mpsc, oneshot};
use tokio::time::{sleep, timeout};
use url::Url;

use super::is_not_found;
use crate::client::may_be_sse;
use crate::http::agent::network;
use crate::http::body::{self, EVENT_STREAM, Events};
use crate::http::exchange::{DRAIN_WAIT, RESUME_WAIT, stream_ended, text_in};
use crate::http::{SESSION_ID, legacy_stream};
use crate::{Error, Failure, Ticket};

/// The pause before the server's own stream is opened again doubles up to this while that fails.
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

pub(super) enum Report {
    Session(Ticket, HeaderValue),
    Message(Vec<u8>, Option<Ticket>),
    /// The server took a message that it does not answer in the response.
    Taken(Ticket),
    Failed(Ticket, Box<Failure>),
    /// The server speaks legacy SSE, so this `initialize` is to be sent again.
    Endpoint(Ticket, Url),
    NoEndpoint(Ticket, Box<Failure>),
    Ended(Error),
}

pub(super) struct Task {
    pub(super) sender: mpsc::Sender<Report>,
    pub(super) ticket: Option<Ticket>,
    /// Whether the request names a session, so that 404 means its end.
    pub(super) in_session: bool,
}

/// Where a stream can be picked up.
#[derive(Default)]
struct Place {
    last_event: Option<String>,
    pause: Option<Duration>,
}

impl Place {
    fn resume(&self, request: &RequestBuilder) -> Option<RequestBuilder> {
        Some(self.last_event.iter().fold(request.try_clone()?, |request, id| request.header("last-event-id", id)))
    }

    fn pause(&self) -> Duration {
        self.pause.unwrap_or(RESUME_WAIT).max(DRAIN_WAIT * 2)
    }
}

async fn accepted(request: RequestBuilder) -> Result<Response, Box<Failure>> {
    let response = request.send().await.map_err(|error| network(&error.without_url()))?;
    let retry_after = response.headers().get(RETRY_AFTER).cloned();
    body::accepted(response).await.map_err(|error| Box::new(Failure { error, retry_after }))
}

impl Task {
    /// It waits while the link's owner is not receiving, and so the server's bytes are left unread.
    async fn report(&self, report: Report) {
        let _ = self.sender.send(report).await;
    }

    async fn fail(&self, ticket: Ticket, failure: Box<Failure>) {
        let is_over = self.in_session && is_not_found(&failure.error);
        self.report(Report::Failed(ticket, failure)).await;
        if is_over {
            self.report(Report::Ended(Error::Ended { how: crate::Ending::EndedSession, clues: String::new() })).await;
        }
    }

    pub(super) async fn tell(self, ticket: Ticket, request: RequestBuilder) {
        match accepted(request).await {
            Ok(response) => {
                self.report(Report::Taken(ticket)).await;
                let _ = timeout(DRAIN_WAIT, body::read_bytes(response)).await;
            }
            Err(failure) => self.fail(ticket, failure).await,
        }
    }

    /// Only the link's owner knows whether the request was answered, so the end of the response is always a failure.
    pub(super) async fn ask(
        self,
        ticket: Ticket,
        request: RequestBuilder,
        resume: Option<RequestBuilder>,
        released: oneshot::Receiver<()>,
    ) {
        let unwanted = async {
            let _ = released.await;
            sleep(DRAIN_WAIT).await;
        };
        tokio::select! {
            Err(failure) = self.answer(ticket, request, resume) => self.fail(ticket, failure).await,
            () = unwanted => {}
        }
    }

    async fn answer(
        &self,
        ticket: Ticket,
        request: RequestBuilder,
        resume: Option<RequestBuilder>,
    ) -> Result<(), Box<Failure>> {
        let mut response = accepted(request).await?;
        let session = response.headers().get(SESSION_ID).filter(|_| !self.in_session).cloned();
        if let Some(id) = &session {
            self.report(Report::Session(ticket, id.clone())).await;
        }
        if body::media_type(&response) != EVENT_STREAM {
            let unexpected = body::unexpected(&response);
            let bytes = body::read_bytes(response).await?;
            if !bytes.is_empty() {
                self.report(Report::Message(bytes, self.ticket)).await;
            }
            return Err(unexpected.into());
        }
        let mut place = Place::default();
        loop {
            let outcome = self.pass_on(Events::of(response)?, &mut place).await;
            let again = resume.as_ref().filter(|_| place.last_event.is_some()).and_then(|it| place.resume(it));
            let request = match (outcome, again) {
                (Ok(()) | Err(Error::Network(_)), Some(request)) => request,
                (outcome, _) => return Err(outcome.err().unwrap_or_else(stream_ended).into()),
            };
            sleep(place.pause()).await;
            response = accepted(request.headers(session.iter().map(|id| (SESSION_ID, id.clone())).collect())).await?;
        }
    }

    async fn pass_on(&self, mut events: Events, place: &mut Place) -> Result<(), Error> {
        while let Some(mut event) = events.next().await? {
            if event.event.as_deref() == Some("endpoint") && self.ticket.is_some() {
                return Err(Error::NotMcp(say!("a legacy event stream", "un flujo de eventos antiguo")));
            }
            place.last_event = event.id.take().or(place.last_event.take());
            place.pause = event.retry.map(Duration::from_millis).or(place.pause);
            if let Some(text) = text_in(event) {
                self.report(Report::Message(text.into(), self.ticket)).await;
            }
        }
        Ok(())
    }

    /// The stream for what the server says on its own. A server need not have one.
    pub(super) async fn listen(self, request: RequestBuilder) {
        let (mut place, mut backoff) = (Place::default(), RESUME_WAIT);
        while let Some(request) = place.resume(&request) {
            match accepted(request).await.map_err(|failure| failure.error).and_then(Events::of) {
                Ok(events) => {
                    backoff = RESUME_WAIT;
                    // Resuming would bring the same event again.
                    if let Err(Error::TooLarge) = self.pass_on(events, &mut place).await {
                        place.last_event = None;
                    }
                }
                Err(error) if may_be_sse(&error) || error.denial().is_some() => return,
                Err(_) => backoff = LONGEST_PAUSE.min(backoff * 2),
            }
            sleep(place.pause().max(backoff)).await;
        }
    }

    /// Legacy SSE, after `initialize` failed in a way that it would explain.
    pub(super) async fn follow_legacy(
        self,
        ticket: Ticket,
        request: RequestBuilder,
        first: Box<Failure>,
        patience: Duration,
    ) {
        let opening = async { legacy_stream(request.send().await.map_err(|it| network(&it.without_url()))?).await };
        match timeout(patience, opening).await {
            Ok(Ok((endpoint, events))) => {
                self.report(Report::Endpoint(ticket, endpoint)).await;
                let outcome = self.pass_on(events, &mut Place::default()).await;
                self.report(Report::Ended(outcome.err().unwrap_or_else(stream_ended))).await;
            }
            Ok(Err(second)) if !may_be_sse(&second) => self.report(Report::NoEndpoint(ticket, second.into())).await,
            _ => self.report(Report::NoEndpoint(ticket, first)).await,
        }
    }
}
