//! The task that owns one session. Nothing in it is shared with another client, so none can hold another up.

use std::convert::Infallible;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use assay_registry::listen::Peer;
use axum::body::{Body, Bytes};
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE, RETRY_AFTER};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use foldhash::HashSet;
use serde_json::json;
use tokio::sync::{mpsc, oneshot};
use tokio::time::{Instant, sleep_until, timeout};

use super::streams::{Answer, Streams};
use super::{EVENT_STREAM, JSON, Rejection, SESSION_ID, Site, UNKNOWN_SESSION};
use crate::clients::locked;
use crate::relay::lines::{Read, frame_in};
use crate::relay::session::{Session, cancelled_by};
use crate::{Frame, Id};

/// With this much unread by the client, the server is left to wait.
const UNREAD_BYTES: usize = 1 << 20;
/// Gateways drop a stream that is silent for long, and only a write shows that a client has vanished.
const KEEP_ALIVE: Duration = Duration::from_secs(15);

/// Whom a lane serves.
#[derive(Clone, Copy)]
pub(super) enum Tenancy<'a> {
    /// A session of the legacy era.
    Session,
    /// A modern client, which asked on this connection.
    Client(&'a Peer),
    /// The connections of a modern program that has no token. Two copies of it may be among them.
    Program,
}

impl Tenancy<'_> {
    pub(super) fn is_modern(self) -> bool {
        !matches!(self, Self::Session)
    }
}

pub(super) enum Errand {
    /// In the modern revision, with its headers and the name of its client.
    Post {
        read: Read,
        modern: Option<(HeaderMap, String)>,
        opens: bool,
    },
    Listen,
}

struct Visit {
    number: u64,
    errand: Errand,
    answer: oneshot::Sender<Answer>,
}

struct Shared {
    id: String,
    opened: Instant,
    visits: mpsc::Sender<Visit>,
    /// The number of each visit whose response is over.
    departures: mpsc::UnboundedSender<u64>,
    usage: Mutex<Usage>,
}

struct Usage {
    visits: u64,
    present: usize,
    last_departure: Instant,
    claimed: HashSet<Id>,
}

#[derive(Clone)]
pub(super) struct Lane {
    shared: Arc<Shared>,
    /// The ids that [`Self::run`] gives back.
    claims: Vec<Id>,
}

/// It lives as long as the response does.
struct Presence {
    lane: Lane,
    number: u64,
}

impl Drop for Presence {
    fn drop(&mut self) {
        let _ = self.lane.shared.departures.send(self.number);
        let mut usage = locked(&self.lane.shared.usage);
        (usage.present, usage.last_departure) = (usage.present - 1, Instant::now());
        for id in &self.lane.claims {
            usage.claimed.remove(id);
        }
    }
}

impl Lane {
    pub(super) fn id(&self) -> &str {
        &self.shared.id
    }

    pub(super) fn opened(&self) -> Instant {
        self.shared.opened
    }

    pub(super) fn idle_for(&self) -> Duration {
        let usage = locked(&self.shared.usage);
        if usage.present == 0 { usage.last_departure.elapsed() } else { Duration::ZERO }
    }

    pub(super) fn is_free_for(&self, ids: &[Id]) -> bool {
        let usage = locked(&self.shared.usage);
        !ids.iter().any(|id| usage.claimed.contains(id))
    }

    pub(super) fn claiming(self, claims: Vec<Id>) -> Self {
        locked(&self.shared.usage).claimed.extend(claims.iter().cloned());
        Self { claims, ..self }
    }

    fn enter(self) -> Presence {
        let mut usage = locked(&self.shared.usage);
        (usage.visits, usage.present) = (usage.visits + 1, usage.present + 1);
        let number = usage.visits;
        drop(usage);
        Presence { lane: self, number }
    }

    pub(super) async fn run(self, errand: Errand) -> Result<Response, Rejection> {
        let session = matches!(errand, Errand::Post { opens: true, .. }).then(|| [(SESSION_ID, self.id().to_owned())]);
        let (presence, (answer, answered)) = (self.enter(), oneshot::channel());
        let visit = Visit { number: presence.number, errand, answer };
        presence.lane.shared.visits.send(visit).await.map_err(|_| UNKNOWN_SESSION)?;
        Ok(match answered.await.map_err(|_| UNKNOWN_SESSION)? {
            Answer::Accepted => StatusCode::ACCEPTED.into_response(),
            Answer::Whole { body, status, retry_after, is_error } => {
                let retry_after = retry_after.map(|value| [(RETRY_AFTER, value)]);
                (status, session.filter(|_| !is_error), retry_after, [(CONTENT_TYPE, JSON)], body).into_response()
            }
            Answer::Stream(events) => {
                let chunks = futures_util::stream::unfold((events, presence), async |(mut events, presence)| {
                    let chunk =
                        timeout(KEEP_ALIVE, events.recv()).await.unwrap_or(Some(Bytes::from_static(b":\n\n")))?;
                    Some((Ok::<_, Infallible>(chunk), (events, presence)))
                });
                let headers = [(CONTENT_TYPE, EVENT_STREAM), (CACHE_CONTROL, "no-cache")];
                (session, headers, [("x-accel-buffering", "no")], Body::from_stream(chunks)).into_response()
            }
        })
    }
}

struct Driver {
    lane: Lane,
    session: Session,
    streams: Streams,
    is_modern: bool,
}

pub(super) fn start(
    site: Arc<Site>,
    id: String,
    client: String,
    tenancy: Tenancy<'_>,
    unwanted: impl Future<Output = ()> + Send + 'static,
) -> Lane {
    let ((visits, arriving), (departures, departing)) = (mpsc::channel(1), mpsc::unbounded_channel());
    let usage = Usage { visits: 0, present: 0, last_departure: Instant::now(), claimed: HashSet::default() };
    let shared = Arc::new(Shared { id, opened: Instant::now(), visits, departures, usage: Mutex::new(usage) });
    let lane = Lane { shared, claims: Vec::new() };
    let (own, is_modern, streams) = (lane.clone(), tenancy.is_modern(), Streams::new(tenancy));
    tokio::spawn(async move {
        let session = Session::new(Arc::clone(&site.guard), &client, None);
        let mut driver = Driver { lane: own, session, streams, is_modern };
        driver.drive(&site, arriving, departing, unwanted).await;
        let Driver { lane, mut session, streams, .. } = driver;
        site.table.remove(lane.id());
        drop(streams);
        if let Some(Err(cause)) = session.ended.take() {
            (site.notify)(&format!("the session of {client} ended: {}", site.guard.server().mask(&[&cause]).concat()));
        }
        session.close().await;
    });
    lane
}

impl Driver {
    async fn drive(
        &mut self,
        site: &Site,
        mut visits: mpsc::Receiver<Visit>,
        mut departures: mpsc::UnboundedReceiver<u64>,
        unwanted: impl Future<Output = ()>,
    ) {
        let (mut unwanted, mut unread) = (std::pin::pin!(unwanted), self.streams.unread());
        let (idle_timeout, patience) = (site.options.idle_timeout, site.guard.server().timeout());
        let mut expiry = std::pin::pin!(sleep_until(Instant::now() + idle_timeout));
        let mut stalled_since = None;
        while self.session.ended.is_none() && !self.streams.has_failed_to_open {
            let is_stalled = *unread.borrow_and_update() > UNREAD_BYTES;
            stalled_since = is_stalled.then(|| stalled_since.unwrap_or_else(Instant::now));
            let (takes_visits, given_up) =
                (!is_stalled && !self.session.is_congested(), stalled_since.map(|it| it + patience));
            tokio::select! {
                biased;
                // Before a visit, which may use the same id again.
                Some(number) = departures.recv() => self.depart(number).await,
                () = &mut unwanted => {
                    self.session.end(Err("the session was ended".to_owned()));
                    self.session.ended = Some(Ok(()));
                }
                Some(visit) = visits.recv(), if takes_visits => self.visit(visit).await,
                arrival = self.session.receive(), if !is_stalled => if let Some(arrival) = arrival {
                    self.session.server_did(arrival).await;
                },
                _ = unread.changed(), if is_stalled => stalled_since = None,
                () = async { sleep_until(given_up.unwrap_or_else(Instant::now)).await }, if is_stalled => {
                    let seconds = patience.as_secs_f64();
                    self.session.end(Err(format!("the client left its replies unread for {seconds} s (see --timeout)")));
                }
                () = &mut expiry => match idle_timeout.checked_sub(self.lane.idle_for()) {
                    Some(left) => expiry.as_mut().reset(Instant::now() + left),
                    None => return,
                },
            }
            let guesses = self.session.link().is_none_or(|link| !link.has_streams());
            self.session.deliveries.drain(..).for_each(|delivery| self.streams.deliver(delivery, guesses));
        }
    }

    async fn visit(&mut self, Visit { number, errand, answer }: Visit) {
        // Its departure may have been seen already.
        if answer.is_closed() {
            return;
        }
        let Errand::Post { read, modern, opens } = errand else { return self.streams.listen(number, answer) };
        let (headers, client) = modern.unzip();
        client.iter().for_each(|client| self.session.serve(client));
        let Some(frame) = frame_in(&read).cloned() else { return };
        if frame.asks().count() > 0 {
            if self.streams.expect(number, &frame, opens, answer) {
                self.session.client_sent(read, None, headers).await;
            }
            return;
        }
        // Over modern HTTP only closing a response cancels: this id could be that of another program's request.
        let cancelled = cancelled_by(&frame);
        if cancelled.is_none() || !self.is_modern {
            self.session.client_sent(read, None, None).await;
            cancelled.iter().for_each(|id| self.streams.give_up(id));
        }
        let _ = answer.send(self.streams.receipt(self.session.deliveries.pop()));
    }

    async fn depart(&mut self, number: u64) {
        for (id, written_id) in self.streams.remove(number) {
            // Only the modern revision means a cancellation by it.
            if self.is_modern
                && let Ok(written) = serde_json::from_str::<serde_json::Value>(&written_id)
            {
                let notice =
                    json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": written}});
                self.session.client_sent(Frame::read(notice.to_string().into()), None, None).await;
            }
            self.session.forget(&id);
        }
    }
}
