//! One session's messages, in both directions. It does no I/O: frames go in, and frames for either side come out.

mod inspect;
mod listings;
mod refusal;
mod requests;
mod review;

use std::sync::Arc;

use assay_collect::List;
use assay_model::SubjectKind;
use assay_model::json::{Type, Value};
use assay_scan::Stream;
use foldhash::HashMap;
use tokio::time::Instant;

use self::inspect::Facts;
pub use self::inspect::tool_exchange;
use self::listings::Catalog;
use self::requests::Waiting;
use crate::clients::Client;
use crate::reason::Reason;
use crate::{Action, Event, Flag, Frame, Guard, Id, Sender, Unreadable};

/// Methods whose facts are kept. A peer can make up any number.
const KNOWN_METHODS: usize = 64;
const SHOWN_CHARACTERS: usize = 128;

#[derive(Clone, Debug)]
pub enum Out {
    ToServer(Frame),
    ToClient(Frame),
}

pub struct Watch {
    guard: Arc<Guard>,
    client: Arc<Client>,
    stream: Stream,
    /// What the server calls itself.
    server: String,
    catalog: Catalog,
    waiting: Waiting,
    pending: HashMap<Id, Request>,
    /// Each method, masked, with its facts.
    methods: HashMap<String, (Arc<str>, Option<Arc<Facts>>)>,
}

/// A message, as far as its reply and its log need it.
struct Request {
    client: Arc<Client>,
    /// Masked.
    method: Arc<str>,
    written_id: String,
    tool: Option<String>,
    shown_tool: Option<Arc<str>>,
    facts: Option<Arc<Facts>>,
    is_modern: bool,
    starts_list: bool,
    /// Whether the proxy sent it, and not the client.
    is_own: bool,
    sent: Instant,
}

struct Verdict {
    original: Frame,
    changed: Option<Frame>,
    action: Action,
    flags: Vec<Flag>,
}

impl Verdict {
    fn pass(original: Frame) -> Self {
        Self { original, changed: None, action: Action::Passed, flags: Vec::new() }
    }

    fn refuse(original: Frame, flag: Flag) -> Self {
        Self { original, changed: None, action: Action::Refused, flags: vec![flag] }
    }
}

impl Out {
    fn from(sender: Sender, frame: Frame) -> Self {
        if sender == Sender::Client { Self::ToServer(frame) } else { Self::ToClient(frame) }
    }

    fn back_to(sender: Sender, frame: Frame) -> Self {
        if sender == Sender::Client { Self::ToClient(frame) } else { Self::ToServer(frame) }
    }
}

impl Watch {
    pub(crate) fn new(guard: Arc<Guard>, client: Arc<Client>) -> Self {
        let (stream, server) = (guard.admitted.stream(), guard.admitted.name().to_owned());
        let (catalog, waiting, pending, methods) = Default::default();
        Self { guard, client, stream, server, catalog, waiting, pending, methods }
    }

    pub(crate) fn serve(&mut self, client: Arc<Client>) {
        self.client = client;
    }

    /// What to send on, or back, for one frame. A call may be held until a later frame from the server.
    pub async fn handle(&mut self, sender: Sender, frame: Result<Frame, Unreadable>) -> Vec<Out> {
        let mut out = Vec::with_capacity(1);
        match frame {
            Ok(frame) if frame.is_batch() => self.batch(sender, frame, &mut out).await,
            Ok(frame) => self.message(sender, frame, &mut out).await,
            Err(unreadable) => self.unreadable(sender, unreadable, &mut out),
        }
        out
    }

    /// Answers a request that the server never will, or with no id all of them. `cause` may be hostile.
    pub fn fail(&mut self, id: Option<&Id>, cause: &str) -> Vec<Out> {
        let mut failed: Vec<Request> = match id {
            Some(id) => self.pending.remove(id).into_iter().collect(),
            None => self.pending.drain().map(|(_, request)| request).collect(),
        };
        if failed.extract_if(.., |request| request.is_own).count() > 0 {
            failed.extend(self.abandon_waiting());
        }
        failed.sort_by_key(|request| request.sent);
        // It can quote the server's stderr or an HTTP body, which the model must not read unchecked.
        let cause = self.guard.admitted.mask(&[cause]).concat();
        let mut out = Vec::new();
        for request in failed {
            let error = |text: &str| refusal::error(&request.written_id, refusal::INTERNAL_ERROR, text);
            let verdict = error(&cause).map(|frame| self.inspect(frame, Sender::Server, &request));
            let shown = verdict.and_then(|verdict| self.enforce(verdict, Sender::Server, &request).ok());
            out.extend(shown.or_else(|| error("the server failed")).map(Out::ToClient));
        }
        out
    }

    /// The server answered this request with HTTP 429. Call it before [`Self::fail`] or [`Self::handle`].
    pub fn overloaded(&mut self, id: Option<&Id>) {
        match id.and_then(|id| self.pending.get(id)) {
            Some(request) => request.client.strike(request.sent),
            None => self.client.strike(Instant::now()),
        }
    }

    pub fn is_idle(&self) -> bool {
        self.pending.is_empty()
    }

    /// It stays whole if every message in it passes unchanged.
    async fn batch(&mut self, sender: Sender, batch: Frame, out: &mut Vec<Out>) {
        let parts: Vec<Frame> = batch.messages().filter_map(|it| Frame::parse(it.source().to_owned()).ok()).collect();
        for part in &parts {
            self.message(sender, part.clone(), out).await;
        }
        let is_forwarded = |(sent, part): (&Out, &Frame)| match (sent, sender) {
            (Out::ToServer(frame), Sender::Client) | (Out::ToClient(frame), Sender::Server) => {
                frame.text() == part.text()
            }
            _ => false,
        };
        if out.len() == parts.len() && out.iter().zip(&parts).all(is_forwarded) {
            *out = vec![Out::from(sender, batch)];
        }
    }

    async fn message(&mut self, sender: Sender, frame: Frame, out: &mut Vec<Out>) {
        match (sender, frame.method().as_deref()) {
            (Sender::Client, Some(_)) => return self.request(frame.clone(), out).await,
            (Sender::Server, None) if frame.id().is_some() => return self.reply(frame.clone(), out).await,
            (Sender::Server, Some("notifications/tools/list_changed")) => {
                self.catalog.note_change();
            }
            _ => {}
        }
        // The server's own requests and notices, the client's replies to those, and errors with no id.
        let request = self.describe(&frame);
        let (asks, answers) = (frame.asks().count() > 0, frame.answers().count() > 0);
        let verdict = self.inspect(frame, sender, &request);
        let verdict = self.review(verdict, sender, &request).await;
        match self.enforce(verdict, sender, &request) {
            Ok(frame) => out.push(Out::from(sender, frame)),
            Err(flags) if asks => {
                out.extend(refusal::of(&request, "the request", &flags).map(|it| Out::back_to(sender, it)))
            }
            Err(flags) if answers => {
                out.extend(refusal::of(&request, "the reply", &flags).map(|it| Out::from(sender, it)))
            }
            Err(_) => {}
        }
    }

    async fn reply(&mut self, frame: Frame, out: &mut Vec<Out>) {
        // It is late for a request that was cancelled, or it has an id that only the client would take for its own.
        let Some(request) = frame.id().and_then(|id| self.pending.remove(&id)) else { return };
        if frame.root().lookup("/error/code").is_some_and(|code| code.source() == "429") {
            request.client.strike(request.sent);
        }
        let list = List::ALL.into_iter().find(|list| list.method() == &*request.method);
        let verdict = match (frame.root().get("result").filter(|result| result.kind() == Type::Object), list) {
            (Some(result), Some(list)) => self.page(frame.clone(), result, list, &request).await,
            (Some(result), _) if matches!(&*request.method, "initialize" | "server/discover") => {
                self.greeting(frame.clone(), result).await
            }
            _ => self.inspect(frame.clone(), Sender::Server, &request),
        };
        let verdict = self.review(verdict, Sender::Server, &request).await;
        match self.enforce(verdict, Sender::Server, &request) {
            outcome if request.is_own => self.listed(outcome, out).await,
            Ok(frame) => out.push(Out::ToClient(frame)),
            Err(flags) => out.extend(refusal::of(&request, "the server's reply", &flags).map(Out::ToClient)),
        }
    }

    fn unreadable(&mut self, sender: Sender, unreadable: Unreadable, out: &mut Vec<Out>) {
        let cause = match &unreadable {
            // A parser's message may quote the text.
            Unreadable::NotJson(_) => "it is not JSON".to_owned(),
            other => other.to_string(),
        };
        let frame = if let Unreadable::Ambiguous(_, frame) = unreadable { Some(frame) } else { None };
        let (request, bytes) = (self.about(""), frame.as_ref().map_or(0, |frame| frame.text().len()));
        let event = self.event(sender, &request, bytes, Action::Refused, vec![Reason::Unreadable.flag(&cause)]);
        // What is not JSON has no frame to pass on, even when only monitoring.
        let _ = self.guard.record(&Event { enforced: event.enforced || frame.is_none(), ..event });
        let cause = format!("a message was refused, because {cause} (host/unreadable-frame, CWE-436)");
        let refuse = |id: &str| refusal::error(id, refusal::INVALID_REQUEST, &cause);
        match frame {
            Some(frame) if self.guard.options.monitor => self.pass_unread(sender, frame, out),
            Some(frame) => {
                for message in frame.messages() {
                    let written = message.get("id").filter(|id| Id::of(*id).is_some());
                    match (message.get("method").is_some(), written, sender) {
                        (true, Some(id), _) => out.extend(refuse(id.source()).map(|it| Out::back_to(sender, it))),
                        (false, Some(id), Sender::Client) => out.extend(refuse(id.source()).map(Out::ToServer)),
                        (false, Some(id), Sender::Server) => out.extend(self.fail(Id::of(id).as_ref(), &cause)),
                        (_, None, Sender::Client) => out.extend(refuse("null").map(Out::ToClient)),
                        (_, None, Sender::Server) => {}
                    }
                }
            }
            None if sender == Sender::Client => out.extend(refuse("null").map(Out::ToClient)),
            None => {}
        }
    }

    fn pass_unread(&mut self, sender: Sender, frame: Frame, out: &mut Vec<Out>) {
        if sender == Sender::Client {
            let requests: Vec<_> = frame.asks().map(|id| (id, self.describe(&frame))).collect();
            self.pending.extend(requests);
        } else {
            frame.answers().for_each(|id| self.forget(&id));
        }
        out.push(Out::from(sender, frame));
    }

    /// Logs the verdict, and gives the frame to send on or the reasons not to.
    fn enforce(&self, verdict: Verdict, sender: Sender, request: &Request) -> Result<Frame, Vec<Flag>> {
        let Verdict { original, changed, action, flags } = verdict;
        let mut event = self.event(sender, request, original.text().len(), action, flags);
        event.elapsed.take_if(|_| sender == Sender::Client || original.method().is_some());
        let recorded = self.guard.record(&event);
        match (recorded, action) {
            _ if self.guard.options.monitor => Ok(original),
            (Err(cause), _) => Err(vec![Reason::Unchecked.flag(cause)]),
            (_, Action::Passed) => Ok(original),
            (_, Action::Refused) => Err(event.findings),
            (_, Action::Rewritten | Action::Withheld) => {
                changed.ok_or_else(|| vec![Reason::Unchecked.flag("it could not be rewritten")])
            }
        }
    }

    fn event(&self, sender: Sender, request: &Request, bytes: usize, action: Action, findings: Vec<Flag>) -> Event {
        Event {
            time: jiff::Timestamp::now(),
            client: request.client.name.clone(),
            sender,
            method: request.method.clone(),
            name: request.shown_tool.clone(),
            bytes,
            elapsed: Some(request.sent.elapsed()).filter(|_| !request.method.is_empty()),
            action,
            enforced: !self.guard.options.monitor,
            findings,
        }
    }

    fn describe(&mut self, frame: &Frame) -> Request {
        let (root, mut request) = (frame.root(), self.about(&frame.method().unwrap_or_default()));
        let params = root.get("params");
        let param = |key: &str| params?.get(key).filter(|value| value.kind() != Type::Null);
        root.get("id").into_iter().for_each(|id| id.source().clone_into(&mut request.written_id));
        request.is_modern =
            param("_meta").is_some_and(|meta| meta.get("io.modelcontextprotocol/protocolVersion").is_some());
        request.starts_list = param("cursor").is_none();
        if let Some(name) = param("name").and_then(Value::as_str).filter(|_| &*request.method == "tools/call") {
            match self.catalog.get(SubjectKind::Tool, &name) {
                Some(entry) => (request.shown_tool, request.facts) = (Some(entry.shown.clone()), entry.facts.clone()),
                None => request.shown_tool = Some(clipped(&self.guard.admitted.mask(&[&name]).concat())),
            }
            request.tool = Some(name.into_owned());
        }
        request
    }

    fn about(&mut self, method: &str) -> Request {
        let (method, facts) = self.methods.get(method).cloned().unwrap_or_else(|| {
            // Routing goes by this, so no secret of the user's may alter one of the protocol's own.
            let is_plain =
                method.len() <= 48 && method.bytes().all(|byte| byte.is_ascii_alphabetic() || b"/_".contains(&byte));
            let shown = if is_plain { method.into() } else { clipped(&self.guard.admitted.mask(&[method]).concat()) };
            let known = (shown, Facts::new(method, None));
            if is_plain && self.methods.len() < KNOWN_METHODS {
                self.methods.insert(method.to_owned(), known.clone());
            }
            known
        });
        Request {
            client: Arc::clone(&self.client),
            method,
            written_id: "null".to_owned(),
            tool: None,
            shown_tool: None,
            facts,
            is_modern: false,
            starts_list: false,
            is_own: false,
            sent: Instant::now(),
        }
    }
}

fn clipped(masked: &str) -> Arc<str> {
    masked.chars().take(SHOWN_CHARACTERS).collect::<String>().into()
}
