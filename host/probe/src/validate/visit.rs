//! What the checks share: the scan's facts, an open session, and the exchanges so far.

use std::time::Duration;

use assay_client::{Endpoint, Era, Error};
use assay_model::{Exemption, Subject, say};
use serde_json::{Value, json};

use super::Skip;
use crate::{Answer, Caller, Outcome, exchange};

const LISTS: [(&str, &str); 3] =
    [("tools", "tools/list"), ("prompts", "prompts/list"), ("resources", "resources/list")];

pub(super) struct Visit {
    pub(super) endpoint: Endpoint,
    pub(super) timeout: Duration,
    /// Of the `server` subject. Null if the scan could open no session.
    pub(super) facts: Value,
    pub(super) is_listed_in_full: bool,
    /// The name of the check that is running.
    pub(super) check: &'static str,
    pub(super) exchanges: Vec<Subject>,
    pub(super) secrets: Vec<String>,
    pub(super) anonymous: Option<Tried>,
    /// How long the open session took over an ordinary request.
    pub(super) round_trip: Duration,
    session: Option<Result<Caller, String>>,
}

#[derive(Clone)]
pub(super) struct Tried {
    pub(super) request: Value,
    pub(super) answer: Answer,
}

impl Visit {
    pub(super) fn new(endpoint: Endpoint, timeout: Duration, facts: Value, is_listed_in_full: bool) -> Self {
        Self {
            endpoint,
            timeout,
            facts,
            is_listed_in_full,
            check: "",
            exchanges: Vec::new(),
            secrets: Vec::new(),
            anonymous: None,
            round_trip: Duration::ZERO,
            session: None,
        }
    }

    pub(super) fn require_http(&self) -> Result<(), Skip> {
        match self.endpoint {
            Endpoint::Url { .. } => Ok(()),
            Endpoint::Command { .. } => Err(Exemption::NoHttp.into()),
        }
    }

    pub(super) fn require_sessions(&self) -> Result<(), Skip> {
        self.require_http()?;
        match self.facts["session_ids"][0] {
            _ if self.facts.is_null() => Err(Skip::Unlisted),
            Value::Null => Err(Exemption::NoSessions.into()),
            _ => Ok(()),
        }
    }

    /// A request that the server is known to answer: one of its lists, if it has any.
    pub(super) fn ordinary(&self, era: Era) -> &'static str {
        let has = |fact: &str, list: &str| self.facts[fact].as_array().is_some_and(|all| all.contains(&json!(list)));
        let served = LISTS.iter().find(|(list, _)| has("served", list));
        match served.or_else(|| LISTS.iter().find(|(list, _)| has("declared", list) && !has("refused", list))) {
            Some((_, method)) => method,
            None if self.facts.is_null() => "tools/list",
            None if era == Era::Modern => "server/discover",
            None => "ping",
        }
    }

    /// The open session, or a new one in which an ordinary request has worked. Give it back with [`Self::keep`].
    pub(super) async fn session(&mut self) -> Result<Caller, Skip> {
        if self.facts.is_null() {
            return Err(Skip::Unlisted);
        }
        let session = match self.session.take() {
            Some(session) => session,
            None => self.open().await,
        };
        session.inspect_err(|cause| self.session = Some(Err(cause.clone()))).map_err(Skip::Failed)
    }

    async fn open(&mut self) -> Result<Caller, String> {
        let opened = Caller::open(self.endpoint.clone(), self.timeout).await;
        let mut caller = opened.map_err(|error| {
            say!("no new session could be opened: {error}", "no se pudo abrir una sesión nueva: {error}")
        })?;
        let Tried { answer, .. } = self.ask(&mut caller, Vec::new()).await;
        self.round_trip = answer.elapsed;
        match answer.reply {
            Ok(_) => Ok(caller),
            Err(error) => {
                self.close(caller).await;
                Err(say!("an ordinary request failed: {error}", "falló una petición normal: {error}"))
            }
        }
    }

    pub(super) fn keep(&mut self, caller: Caller) {
        self.session = Some(Ok(caller));
    }

    pub(super) async fn close(&mut self, caller: Caller) {
        self.secrets.extend_from_slice(&caller.client.connection.observed().session_ids);
        caller.close().await;
    }

    pub(super) async fn hang_up(&mut self) {
        if let Some(Ok(caller)) = self.session.take() {
            self.close(caller).await;
        }
    }

    /// Sends the ordinary request, with these headers.
    pub(super) async fn ask(&self, caller: &mut Caller, headers: Vec<(String, String)>) -> Tried {
        let method = self.ordinary(caller.session.era);
        let request = caller.message(method, json!({}));
        Tried { request, answer: caller.request_with(method, json!({}), headers, self.timeout).await }
    }

    /// Adds an exchange for the running check. `probe` is an object of its further facts.
    pub(super) fn record(&mut self, tried: &Tried, sent: &str, mut probe: Value) -> Result<(), Skip> {
        (probe["kind"], probe["sent"]) = (self.check.into(), sent.into());
        let known = ["transport", "revision"].map(|key| (key, self.facts[key].clone()));
        for (key, value) in known.into_iter().chain([("entries", json!(tried.entries()))]) {
            if probe.get(key).is_none() && !value.is_null() {
                probe[key] = value;
            }
        }
        let facts = json!({"origin": "validate", "probe": probe});
        let subject = exchange::subject(self.check, &tried.request, &tried.answer, facts);
        self.exchanges.push(subject.ok_or_else(|| {
            Skip::Failed(say!("the reply is nested too deeply", "la respuesta está demasiado anidada"))
        })?);
        Ok(())
    }
}

impl Tried {
    /// Fails unless the server served or refused the request. Anything else says nothing of how it treats one.
    pub(super) fn decided(self) -> Result<Self, Skip> {
        let is_busy = matches!(self.answer.http_status(), Some(408 | 429));
        match &self.answer.reply {
            Err(error) if is_busy || !(error.is_answer() || matches!(error, Error::Redirect(_))) => {
                Err(Skip::Failed(error.to_string()))
            }
            _ => Ok(self),
        }
    }

    /// How many definitions are on the page that was served.
    fn entries(&self) -> Option<usize> {
        let (list, _) = LISTS.iter().find(|(_, method)| self.request["method"] == *method)?;
        Some(self.answer.reply.as_ref().ok()?.result().get(list).map_or(0, |page| page.items().count()))
    }

    /// As a fact of another exchange.
    pub(super) fn summary(&self) -> Value {
        let mut summary = json!({"outcome": self.answer.outcome().as_str()});
        for (key, value) in [("http_status", self.answer.http_status().map(usize::from)), ("entries", self.entries())] {
            if let Some(value) = value {
                summary[key] = value.into();
            }
        }
        summary
    }

    pub(super) fn is_served(&self) -> bool {
        self.answer.outcome() == Outcome::Result
    }
}
