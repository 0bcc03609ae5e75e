//! The client's requests: what stops one before the packs see it, and the listing that a call may have to wait for.

use assay_model::json::Value;
use assay_model::{SubjectKind, limits};
use serde_json::json;

use super::listings::next_cursor;
use super::{Out, Request, Verdict, Watch, refusal};
use crate::reason::Reason;
use crate::{Action, Flag, Frame, Id, Sender, Standing};

/// Requests of one session that the server has not answered.
const PENDING: usize = 10_000;

/// Calls of tools that were never listed through the proxy, such as from a client's cache.
#[derive(Default)]
pub(super) struct Waiting {
    calls: Vec<(Frame, Request)>,
    pages: usize,
    asked: u64,
}

impl Watch {
    pub(super) async fn request(&mut self, frame: Frame, out: &mut Vec<Out>) {
        let request = self.describe(&frame);
        let id = frame.id();
        match &*request.method {
            "notifications/cancelled" => {
                frame.root().lookup("/params/requestId").and_then(Id::of).iter().for_each(|id| self.forget(id))
            }
            "tools/call"
                if request.tool.as_ref().is_some_and(|tool| self.catalog.may_lack(tool))
                    && self.waiting.calls.len() < PENDING =>
            {
                self.waiting.calls.push((frame, request));
                if self.waiting.calls.len() == 1 && !self.pending.values().any(|request| request.is_own) {
                    self.waiting.pages = 0;
                    self.ask_for_tools(None, out).await;
                }
                return;
            }
            _ => {}
        }
        self.admit(frame, id, request, None, out).await;
    }

    async fn admit(
        &mut self,
        frame: Frame,
        id: Option<Id>,
        request: Request,
        failure: Option<&Flag>,
        out: &mut Vec<Out>,
    ) {
        let is_taken = id.as_ref().is_some_and(|id| self.pending.contains_key(id));
        let objections = match () {
            _ if is_taken => vec![Reason::Unreadable.flag("its id is that of a request which is still unanswered")],
            _ if self.pending.len() >= PENDING => {
                vec![Reason::RateLimit.flag(format!("{PENDING} requests are unanswered"))]
            }
            _ => failure.cloned().map_or_else(|| self.objections(&frame, &request), |failure| vec![failure]),
        };
        let verdict = match objections.is_empty() {
            true => self.inspect(frame, Sender::Client, &request),
            false => Verdict { original: frame, changed: None, action: Action::Refused, flags: objections },
        };
        let verdict = match request.tool.as_ref().filter(|_| verdict.action != Action::Refused) {
            Some(tool) if let Err(wait) = self.guard.buckets.take(tool) => {
                let advice = format!("try again in {} s", wait.as_secs_f64().ceil());
                Verdict::refuse(verdict.original, Reason::RateLimit.flag(advice))
            }
            _ => verdict,
        };
        let verdict = self.review(verdict, Sender::Client, &request).await;
        match self.enforce(verdict, Sender::Client, &request) {
            Ok(frame) => {
                self.pending.extend(id.map(|id| (id, request)));
                out.push(Out::ToServer(frame));
            }
            Err(flags) => out.extend(id.and_then(|_| refusal::of(&request, "the request", &flags)).map(Out::ToClient)),
        }
    }

    fn objections(&self, frame: &Frame, request: &Request) -> Vec<Flag> {
        let named = |kind, pointer| self.catalog.get(kind, &frame.root().lookup(pointer)?.as_str()?);
        let entry = match &*request.method {
            "tools/call" => named(SubjectKind::Tool, "/params/name"),
            "prompts/get" => named(SubjectKind::Prompt, "/params/name"),
            "resources/read" => named(SubjectKind::Resource, "/params/uri"),
            // A paused client may still stop its calls, and show that it is alive.
            "ping" => return Vec::new(),
            method if method.starts_with("notifications/") => return Vec::new(),
            _ => None,
        };
        match self.client.standing() {
            Standing::Paused { seconds_left } => {
                vec![Reason::PanicStop.flag(format!("it is paused for {seconds_left} s more"))]
            }
            Standing::Blocked => vec![Reason::PanicStop.flag("it is blocked until the proxy is started again")],
            Standing::Active if request.tool.as_ref().is_some_and(|tool| self.guard.blocked_tools.is_match(tool)) => {
                vec![Reason::BlockedTool.flag("it matches --block-tool")]
            }
            Standing::Active => entry.map(|entry| entry.objections.clone()).unwrap_or_default(),
        }
    }

    async fn ask_for_tools(&mut self, cursor: Option<Value<'_>>, out: &mut Vec<Out>) {
        let mut params = json!({});
        cursor.into_iter().for_each(|cursor| params["cursor"] = cursor.to_serde());
        // The modern revision names the client in every request.
        let meta = self.waiting.calls.first().and_then(|(call, _)| call.root().lookup("/params/_meta"));
        for (key, value) in meta
            .into_iter()
            .flat_map(Value::members)
            .filter(|(key, _)| key.text().starts_with("io.modelcontextprotocol/"))
        {
            params["_meta"][&*key.text()] = value.to_serde();
        }
        self.waiting.asked += 1;
        let id = format!("mcp-assay-{}", self.waiting.asked);
        let message = json!({"jsonrpc": "2.0", "id": id, "method": "tools/list", "params": params});
        match Frame::parse(message.to_string()) {
            Ok(frame) => {
                let request = Request { is_own: true, ..self.describe(&frame) };
                self.pending.extend(frame.id().map(|id| (id, request)));
                out.push(Out::ToServer(frame));
            }
            Err(cause) => self.release(Some(Reason::Unchecked.flag(cause.to_string())), out).await,
        }
    }

    /// After a reply to the proxy's own `tools/list`.
    pub(super) async fn listed(&mut self, outcome: Result<Frame, Vec<Flag>>, out: &mut Vec<Out>) {
        self.waiting.pages += 1;
        let unchecked =
            |cause: &str| Some(Reason::Unchecked.flag(format!("the server's tools could not be listed: {cause}")));
        let failure =
            match outcome.as_ref().map(|frame| (frame.root().get("result"), frame.root().lookup("/error/code"))) {
                // An empty cursor is valid, but some servers mean the end by it and would start again.
                Ok((Some(result), _)) => {
                    match next_cursor(result).filter(|cursor| !cursor.is("") || self.waiting.pages == 1) {
                        Some(_) if self.waiting.pages >= limits::PAGES => unchecked("there are too many pages"),
                        Some(cursor) => return self.ask_for_tools(Some(cursor), out).await,
                        None => None,
                    }
                }
                // A server without the list has shown the model no definition.
                Ok((None, Some(code))) if code.source() == "-32601" => None,
                Ok((None, _)) => unchecked("it answered with an error"),
                Err(flags) => flags.iter().find(|flag| flag.blocks).cloned(),
            };
        self.catalog.has_all_tools = failure.is_none();
        self.release(failure, out).await;
    }

    async fn release(&mut self, failure: Option<Flag>, out: &mut Vec<Out>) {
        for (frame, _) in std::mem::take(&mut self.waiting.calls) {
            let (id, request) = (frame.id(), self.describe(&frame));
            self.admit(frame, id, request, failure.as_ref(), out).await;
        }
    }

    /// The calls that wait for a listing which will not come.
    pub(super) fn abandon_waiting(&mut self) -> impl Iterator<Item = Request> + use<> {
        std::mem::take(&mut self.waiting.calls).into_iter().map(|(_, request)| request)
    }

    /// Stops waiting for the reply to a request, which was cancelled or whose client has left.
    pub fn forget(&mut self, id: &Id) {
        self.pending.remove(id);
        self.waiting.calls.retain(|(call, _)| call.id().as_ref() != Some(id));
    }
}
