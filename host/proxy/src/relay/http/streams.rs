//! A lane's open responses, and which of them each of the server's messages belongs on.

use std::collections::{BTreeMap, VecDeque};

use assay_model::json::Value;
use axum::body::Bytes;
use axum::http::{HeaderValue, StatusCode};
use foldhash::HashMap;
use tokio::sync::{mpsc, oneshot, watch};

use super::lane::Tenancy;
use crate::relay::session::{Delivery, INVALID_REQUEST, error_text, written_id};
use crate::{Frame, Id};

/// What is kept for a client that has no GET stream open. Past it, the oldest messages go.
const BACKLOG_BYTES: usize = 256 << 10;

pub(super) enum Answer {
    Accepted,
    Whole { body: Bytes, status: StatusCode, retry_after: Option<HeaderValue>, is_error: bool },
    Stream(mpsc::UnboundedReceiver<Bytes>),
}

/// One POST with requests in it.
struct Exchange {
    /// Until the first message shows whether a stream is needed.
    answer: Option<oneshot::Sender<Answer>>,
    events: Option<mpsc::UnboundedSender<Bytes>>,
    /// With each id as it was written.
    unanswered: HashMap<Id, String>,
    progress_tokens: Vec<Id>,
    is_batch: bool,
    is_subscription: bool,
    /// A modern request that does not is malformed, which HTTP has a status for.
    names_capabilities: bool,
    opens: bool,
}

/// Text that counts as unread until it has been written to the client's socket.
struct Parcel {
    text: String,
    unread: watch::Sender<usize>,
}

impl AsRef<[u8]> for Parcel {
    fn as_ref(&self) -> &[u8] {
        self.text.as_bytes()
    }
}

impl Drop for Parcel {
    fn drop(&mut self) {
        self.unread.send_modify(|bytes| *bytes -= self.text.len());
    }
}

pub(super) struct Streams {
    is_modern: bool,
    /// Whether its requests may be those of several clients, so that a guess could show one another's message.
    is_shared: bool,
    /// By the number of the visit, so that the latest is last.
    exchanges: BTreeMap<u64, Exchange>,
    by_id: HashMap<Id, u64>,
    /// The GET stream.
    standalone: Option<(u64, mpsc::UnboundedSender<Bytes>)>,
    backlog: VecDeque<Frame>,
    backlog_bytes: usize,
    unread: watch::Sender<usize>,
    /// Whether `initialize` was refused.
    pub(super) has_failed_to_open: bool,
}

impl Streams {
    pub(super) fn new(tenancy: Tenancy<'_>) -> Self {
        let (is_modern, is_shared) = (tenancy.is_modern(), matches!(tenancy, Tenancy::Program));
        let (exchanges, by_id, standalone, backlog, backlog_bytes) = Default::default();
        let unread = watch::Sender::new(0);
        Self {
            is_modern,
            is_shared,
            exchanges,
            by_id,
            standalone,
            backlog,
            backlog_bytes,
            unread,
            has_failed_to_open: false,
        }
    }

    pub(super) fn unread(&self) -> watch::Receiver<usize> {
        self.unread.subscribe()
    }

    /// False if it was refused, because two replies with one id could not be told apart.
    pub(super) fn expect(&mut self, number: u64, frame: &Frame, opens: bool, answer: oneshot::Sender<Answer>) -> bool {
        if frame.asks().any(|id| self.by_id.contains_key(&id)) {
            let cause = "this id is that of a request which is still unanswered";
            let body = error_text(written_id(frame), INVALID_REQUEST, cause).into();
            let _ =
                answer.send(Answer::Whole { body, status: StatusCode::BAD_REQUEST, retry_after: None, is_error: true });
            return false;
        }
        let requests = || frame.messages().filter(|message| message.get("method").is_some());
        let ids = requests().filter_map(|request| request.get("id"));
        let exchange = Exchange {
            answer: Some(answer),
            events: None,
            unanswered: ids.filter_map(|id| Some((Id::of(id)?, id.source().to_owned()))).collect(),
            progress_tokens: requests().filter_map(|it| Id::of(it.lookup("/params/_meta/progressToken")?)).collect(),
            is_batch: frame.is_batch(),
            is_subscription: frame.method().is_some_and(|method| method == "subscriptions/listen"),
            names_capabilities: frame
                .root()
                .lookup("/params/_meta/io.modelcontextprotocol~1clientCapabilities")
                .is_some(),
            opens,
        };
        self.by_id.extend(frame.asks().map(|id| (id, number)));
        self.exchanges.insert(number, exchange);
        true
    }

    /// The answer to a POST without a request.
    pub(super) fn receipt(&self, refusal: Option<Delivery>) -> Answer {
        refusal.map_or(Answer::Accepted, |refusal| Answer::Whole {
            body: parcel(&self.unread, refusal.frame.text().to_owned()),
            status: StatusCode::BAD_REQUEST,
            retry_after: None,
            is_error: true,
        })
    }

    /// It takes the place of an earlier GET stream, whose client may have lost it.
    pub(super) fn listen(&mut self, number: u64, answer: oneshot::Sender<Answer>) {
        let (events, stream) = mpsc::unbounded_channel();
        // Some gateways hold the headers back until the body begins.
        let _ = events.send(Bytes::from_static(b":\n\n"));
        self.backlog.drain(..).for_each(|frame| drop(events.send(event(&self.unread, &frame))));
        (self.standalone, self.backlog_bytes) = (Some((number, events)), 0);
        let _ = answer.send(Answer::Stream(stream));
    }

    /// For a response that is over. Returns the requests that it left unanswered.
    pub(super) fn remove(&mut self, number: u64) -> HashMap<Id, String> {
        self.standalone.take_if(|(own, _)| *own == number);
        let unanswered = self.exchanges.remove(&number).map(|exchange| exchange.unanswered).unwrap_or_default();
        for id in unanswered.keys() {
            self.by_id.remove(id);
        }
        unanswered
    }

    /// A cancelled request gets no reply, and its response just ends.
    pub(super) fn give_up(&mut self, id: &Id) {
        if let Some(exchange) = self.by_id.get(id).and_then(|number| self.exchanges.get_mut(number)) {
            exchange.stream();
        }
        self.answered(id);
    }

    fn answered(&mut self, id: &Id) {
        let Some(number) = self.by_id.remove(id) else { return };
        let Some(exchange) = self.exchanges.get_mut(&number) else { return };
        exchange.unanswered.remove(id);
        if exchange.unanswered.is_empty() {
            self.exchanges.remove(&number);
        }
    }

    /// It `guesses` for a server whose transport has only one stream.
    pub(super) fn deliver(&mut self, delivery: Delivery, guesses: bool) {
        let Delivery { frame, within, status, retry_after } = delivery;
        if frame.is_batch() {
            for part in frame.messages().filter_map(|message| Frame::parse(message.source().to_owned()).ok()) {
                self.deliver(Delivery { frame: part, within: within.clone(), status, retry_after: None }, guesses);
            }
            return;
        }
        let answers = frame.answers().next();
        let number = match (&answers, within) {
            (Some(id), _) => self.by_id.get(id).copied(),
            (None, Some(id)) => self.by_id.get(&id).copied(),
            (None, None) => guesses.then(|| self.likely_cause(frame.root())).flatten(),
        };
        let Some(exchange) = number.and_then(|number| self.exchanges.get_mut(&number)) else {
            if frame.method().is_some() {
                self.announce(frame);
            }
            return;
        };
        let code = frame.root().lookup("/error/code").map(Value::source);
        self.has_failed_to_open |= exchange.opens && answers.is_some() && code.is_some();
        match exchange.answer.take_if(|_| answers.is_some() && !exchange.is_batch) {
            Some(answer) => {
                let status = status.unwrap_or(match code.filter(|_| self.is_modern) {
                    Some("-32601") => StatusCode::NOT_FOUND,
                    Some("-32020" | "-32021" | "-32022") => StatusCode::BAD_REQUEST,
                    Some("-32602") if !exchange.names_capabilities => StatusCode::BAD_REQUEST,
                    _ => StatusCode::OK,
                });
                let body = parcel(&self.unread, frame.text().to_owned());
                let _ = answer.send(Answer::Whole { body, status, retry_after, is_error: code.is_some() });
            }
            None => drop(exchange.stream().send(event(&self.unread, &frame))),
        }
        answers.iter().for_each(|id| self.answered(id));
    }

    /// The request that led to a message which is no reply.
    fn likely_cause(&self, message: Value<'_>) -> Option<u64> {
        let params = message.get("params");
        if let Some(id) = params.and_then(|it| it.get("_meta")?.get("io.modelcontextprotocol/subscriptionId")) {
            return self.by_id.get(&Id::of(id)?).copied();
        }
        let method = message.get("method")?.text();
        let token = params.and_then(|params| Id::of(params.get("progressToken")?));
        let mut latest_first = self.exchanges.iter().rev().filter(|(_, exchange)| match &*method {
            "notifications/progress" => token.as_ref().is_some_and(|token| exchange.progress_tokens.contains(token)),
            // These are about the server, whatever is being asked of it.
            _ if method.ends_with("/list_changed") || method == "notifications/resources/updated" => {
                exchange.is_subscription
            }
            _ => !exchange.is_subscription,
        });
        let (number, _) = latest_first.next()?;
        (!self.is_shared || latest_first.next().is_none()).then_some(*number)
    }

    fn announce(&mut self, frame: Frame) {
        match &self.standalone {
            Some((_, events)) if !events.is_closed() => drop(events.send(event(&self.unread, &frame))),
            _ if self.is_modern => {}
            _ => {
                self.backlog_bytes += frame.text().len();
                self.backlog.push_back(frame);
                while self.backlog_bytes > BACKLOG_BYTES && self.backlog.len() > 1 {
                    self.backlog_bytes -= self.backlog.pop_front().map_or(0, |oldest| oldest.text().len());
                }
            }
        }
    }
}

impl Exchange {
    fn stream(&mut self) -> &mpsc::UnboundedSender<Bytes> {
        self.events.get_or_insert_with(|| {
            let (events, stream) = mpsc::unbounded_channel();
            let _ = self.answer.take().map(|answer| answer.send(Answer::Stream(stream)));
            events
        })
    }
}

fn event(unread: &watch::Sender<usize>, frame: &Frame) -> Bytes {
    parcel(unread, format!("event: message\ndata: {}\n\n", frame.text()))
}

fn parcel(unread: &watch::Sender<usize>, text: String) -> Bytes {
    unread.send_modify(|bytes| *bytes += text.len());
    Bytes::from_owner(Parcel { text, unread: unread.clone() })
}
