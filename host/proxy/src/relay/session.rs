//! One client's frames on their way through a `Watch` to a server of its own, and back.

use std::sync::Arc;

use assay_client::{Arrival, Error, Failure, Line, RawLink, Ticket};
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use foldhash::HashMap;
use serde_json::json;

use super::lines::{self, Read, Remains, frame_in};
use super::params::Params;
use crate::frame::reply_text;
use crate::{Frame, Guard, Id, Out, Sender, Watch};

pub(super) const INVALID_REQUEST: i32 = -32_600;
pub(super) const HEADER_MISMATCH: i32 = -32_020;

/// A frame for the client.
pub(super) struct Delivery {
    pub(super) frame: Frame,
    /// The request on whose stream the server sent it.
    pub(super) within: Option<Id>,
    /// For an error that has one.
    pub(super) status: Option<StatusCode>,
    pub(super) retry_after: Option<HeaderValue>,
}

/// A request that is unanswered.
#[derive(Default)]
struct Open {
    is_sent: bool,
    is_listing: bool,
    /// It is answered only when the server shuts down.
    is_endless: bool,
    ticket: Option<Ticket>,
    written_id: String,
    /// A modern call as it came over HTTP, until its tool is known.
    unverified: Option<Box<(Frame, HeaderMap)>>,
}

pub(super) struct Session {
    guard: Arc<Guard>,
    watch: Watch,
    /// None until something is to be sent.
    link: Option<RawLink>,
    open: HashMap<Id, Open>,
    /// What each HTTP request to the server asked.
    posts: HashMap<Ticket, Vec<Id>>,
    params: Params,
    /// For the owner to drain after each step.
    pub(super) deliveries: Vec<Delivery>,
    /// Once the server is gone: why, unless it exited with success. It is not masked.
    pub(super) ended: Option<Result<(), String>>,
}

pub(super) fn open_link(guard: &Guard) -> Result<RawLink, Error> {
    RawLink::open(&guard.server().endpoint(), guard.server().timeout())
}

pub(super) fn error_text(written_id: &str, code: i32, message: &str) -> String {
    let error = json!({"code": code, "message": format!("mcp-assay: {message}")});
    reply_text(written_id, "error", &error)
}

pub(super) fn written_id(frame: &Frame) -> &str {
    frame.root().get("id").filter(|id| Id::of(*id).is_some()).map_or("null", |id| id.source())
}

pub(super) fn cancelled_by(frame: &Frame) -> Option<Id> {
    frame.method().filter(|method| method == "notifications/cancelled")?;
    Id::of(frame.root().lookup("/params/requestId")?)
}

impl Session {
    pub(super) fn new(guard: Arc<Guard>, client: &str, link: Option<RawLink>) -> Self {
        let (open, posts, params, deliveries) = Default::default();
        Self { watch: guard.watch(client), guard, link, open, posts, params, deliveries, ended: None }
    }

    /// The messages that follow are this client's.
    pub(super) fn serve(&mut self, client: &str) {
        self.watch.serve(self.guard.client(client));
    }

    pub(super) fn link(&mut self) -> Option<&mut RawLink> {
        self.link.as_mut()
    }

    pub(super) fn is_congested(&self) -> bool {
        self.link.as_ref().is_some_and(RawLink::is_congested)
    }

    /// Whether a call is held back until a listing comes.
    pub(super) fn holds_calls(&self) -> bool {
        self.open.values().any(|open| !open.is_sent)
    }

    pub(super) fn expects_replies(&self) -> bool {
        self.open.values().any(|open| !open.is_endless)
    }

    /// What to pass to [`Self::server_did`], or None when a congested server has caught up. It can be cancelled
    /// without losing anything.
    pub(super) async fn receive(&mut self) -> Option<Arrival> {
        match &mut self.link {
            Some(link) => link.receive().await,
            None => std::future::pending().await,
        }
    }

    /// `headers` are those of a modern HTTP request.
    pub(super) async fn client_sent(&mut self, read: Read, remains: Option<Remains>, headers: Option<HeaderMap>) {
        let frame = frame_in(&read).cloned();
        // Those whose id is taken are refused, and the earlier request is still open.
        let (repeated, new): (Vec<Id>, Vec<Id>) =
            frame.iter().flat_map(Frame::asks).partition(|id| self.open.contains_key(id));
        let mut unverified = frame.clone().zip(headers).filter(|_| !self.guard.options().monitor).map(Box::new);
        for id in new {
            self.open.insert(id, Open { unverified: unverified.take(), ..Open::default() });
        }
        let cause =
            remains.as_ref().and(read.as_ref().err()).map(|cause| format!("a message was refused, because {cause}"));
        let mut outs = self.watch.handle(Sender::Client, read).await;
        // The watch's error has no id, and whoever waits for this message would wait for ever.
        if let Some((Remains { written_id, is_request, .. }, cause)) = remains.zip(cause) {
            let error = Frame::parse(error_text(&written_id, INVALID_REQUEST, &cause)).ok();
            outs = error.map(if is_request { Out::ToClient } else { Out::ToServer }).into_iter().collect();
        }
        let earlier: Vec<_> = repeated.iter().filter_map(|id| self.open.remove_entry(id)).collect();
        self.dispatch(outs);
        self.open.extend(earlier);
        frame.as_ref().and_then(cancelled_by).iter().for_each(|id| self.settle(id));
    }

    pub(super) async fn server_did(&mut self, arrival: Arrival) {
        match arrival {
            Arrival::Message(line, ticket) => self.message(line, ticket).await,
            Arrival::Failed(ticket, failure) => self.failed(ticket, *failure).await,
            Arrival::Ended(None) => self.end(Ok(())),
            Arrival::Ended(Some(Error::Ended { how, clues })) => self.end(Err(format!("the server {how}{clues}"))),
            Arrival::Ended(Some(error)) => self.end(Err(error.to_string())),
        }
    }

    async fn message(&mut self, line: Line, ticket: Option<Ticket>) {
        let is_too_long = matches!(line, Line::TooLong(_));
        let Some((read, remains)) = lines::read(line) else { return };
        let within = ticket.and_then(|ticket| self.posts.get(&ticket)?.first().cloned());
        let answered: Vec<Id> = frame_in(&read).into_iter().flat_map(Frame::answers).collect();
        if let Ok(frame) = &read
            && answered.iter().any(|id| self.open.get(id).is_some_and(|open| open.is_listing))
        {
            self.params.learn(frame);
        }
        let cause = read.as_ref().err().map(|cause| format!("the server's message was refused, because {cause}"));
        // Before the watch speaks, since it may send the next request.
        answered.iter().for_each(|id| self.settle(id));
        let first = self.deliveries.len();
        let outs = self.watch.handle(Sender::Server, read).await;
        self.dispatch(outs);
        self.deliveries[first..].iter_mut().for_each(|delivery| delivery.within.clone_from(&within));
        match (remains, cause) {
            (Some(Remains { is_request: true, written_id, .. }), Some(cause)) => {
                self.dispatch(
                    Frame::parse(error_text(&written_id, INVALID_REQUEST, &cause))
                        .map(Out::ToServer)
                        .into_iter()
                        .collect(),
                );
            }
            (Some(Remains { id, .. }), Some(cause)) => self.fail(Some(&id), &cause),
            // It may have been the reply to any of them.
            (None, Some(cause)) if is_too_long => self.fail(None, &cause),
            _ => {}
        }
    }

    async fn failed(&mut self, ticket: Ticket, Failure { error, retry_after }: Failure) {
        let ids = self.posts.remove(&ticket).unwrap_or_default();
        let status = if let Error::Status { status, .. } = &error { *status } else { StatusCode::BAD_GATEWAY };
        if status == StatusCode::TOO_MANY_REQUESTS {
            self.watch.overloaded(ids.first());
        }
        let remedy = error.denial().and_then(|denial| self.guard.server().remedy(denial));
        let cause = remedy.iter().fold(error.to_string(), |cause, remedy| format!("{cause}; {remedy}"));
        let first = self.deliveries.len();
        for id in ids {
            // The server's own error has the code and data that a client acts on.
            let own = error.refusal().filter(|_| remedy.is_none()).zip(self.open.get(&id));
            match own.and_then(|(it, open)| addressed(&it.written, &id, &open.written_id)) {
                Some(reply) => self.message(Line::Whole(reply.into()), None).await,
                None => self.fail(Some(&id), &cause),
            }
        }
        for delivery in &mut self.deliveries[first..] {
            (delivery.status, delivery.retry_after) = (Some(status), retry_after.clone());
        }
    }

    fn fail(&mut self, id: Option<&Id>, cause: &str) {
        let (first, outs) = (self.deliveries.len(), self.watch.fail(id, cause));
        id.into_iter().for_each(|id| self.settle(id));
        self.dispatch(outs);
        self.deliveries[first..].iter_mut().for_each(|delivery| delivery.status = Some(StatusCode::BAD_GATEWAY));
    }

    /// Answers everything that is open.
    pub(super) fn end(&mut self, outcome: Result<(), String>) {
        let cause = outcome.clone().err().unwrap_or_else(|| "the server exited before it answered".to_owned());
        self.ended = Some(outcome);
        self.fail(None, &cause);
    }

    /// For a request whose client has left.
    pub(super) fn forget(&mut self, id: &Id) {
        self.watch.forget(id);
        self.settle(id);
    }

    fn settle(&mut self, id: &Id) {
        let Some(ticket) = self.open.remove(id).and_then(|open| open.ticket) else { return };
        let Some(ids) = self.posts.get_mut(&ticket) else { return };
        ids.retain(|other| other != id);
        if ids.is_empty() {
            self.posts.remove(&ticket);
            self.link.iter_mut().for_each(|link| link.release(ticket));
        }
    }

    fn dispatch(&mut self, outs: Vec<Out>) {
        for out in outs {
            match out {
                Out::ToServer(frame) => self.send(&frame),
                Out::ToClient(frame) => self.deliver(frame),
            }
        }
    }

    fn deliver(&mut self, frame: Frame) {
        frame.answers().for_each(|id| self.settle(&id));
        self.deliveries.push(Delivery { frame, within: None, status: None, retry_after: None });
    }

    fn send(&mut self, frame: &Frame) {
        if self.refuses_headers(frame) {
            return;
        }
        if self.link.is_none() {
            match open_link(&self.guard) {
                Ok(link) => self.link = Some(link),
                Err(error) => return self.end(Err(error.to_string())),
            }
        }
        let ticket = self.link.as_mut().and_then(|link| link.send(frame.root(), &self.params.headers(frame)));
        let method = frame.method().unwrap_or_default();
        let (is_listing, is_endless) = (method == "tools/list", method == "subscriptions/listen");
        for written in frame.messages().filter(|it| it.get("method").is_some()).filter_map(|it| it.get("id")) {
            let Some((id, written_id)) = Id::of(written).map(|id| (id, written.source().to_owned())) else { continue };
            ticket.into_iter().for_each(|ticket| self.posts.entry(ticket).or_default().push(id.clone()));
            self.open.insert(id, Open { is_sent: true, is_listing, is_endless, ticket, written_id, unverified: None });
        }
    }

    fn refuses_headers(&mut self, frame: &Frame) -> bool {
        let Some(id) = frame.asks().next() else { return false };
        let Some(unverified) = self.open.get_mut(&id).and_then(|open| open.unverified.take()) else { return false };
        let (call, given) = *unverified;
        if self.params.agree(&call, &given) {
            return false;
        }
        self.watch.forget(&id);
        let error = error_text(
            written_id(&call),
            HEADER_MISMATCH,
            "an Mcp-Param header is missing or differs from its argument",
        );
        Frame::parse(error).into_iter().for_each(|error| self.deliver(error));
        true
    }

    pub(super) async fn close(mut self) {
        if let Some(link) = &mut self.link {
            link.close().await;
        }
    }
}

/// An error in the response to a request is about that request, whatever id it carries.
fn addressed(written: &str, id: &Id, written_id: &str) -> Option<String> {
    let frame = Frame::read(written.into()).ok()?;
    let error = frame.root().get("error")?;
    // The REST errors of a gateway look much the same.
    error.get("code")?.source().parse::<i64>().ok().and(error.get("message")?.as_str())?;
    if frame.id().as_ref() == Some(id) {
        return Some(frame.text().to_owned());
    }
    Some(format!(r#"{{"jsonrpc":"2.0","id":{},"error":{}}}"#, written_id, error.source()))
}
