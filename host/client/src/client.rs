//! Finding out what a server speaks.

use std::time::{Duration, Instant};

use assay_model::json::Value;
use rmcp::model::{
    ConstString, DiscoverRequestMethod, ErrorCode, InitializeResultMethod, InitializedNotificationMethod,
    ProtocolVersion,
};
use serde_json::json;

use crate::message::{MODERN, initialize_params};
use crate::{Connection, Deadline, Endpoint, Era, Error, Reply, RequestId, Transport};

/// How long one opening request may stay unanswered before the other is tried. Nothing is given up at that point:
/// a server that is still starting finds both waiting.
const PROBE_WAIT: Duration = Duration::from_millis(750);
/// Over HTTP, until a response has begun. A server that is only slow to wake must not end up in the older era.
const WAKING_WAIT: Duration = Duration::from_secs(5);
/// For a server that has just shown how long it takes to start, on top of twice that time.
const RESTART_WAIT: Duration = Duration::from_secs(2);
/// For a server that may have been struck dumb by the probe, and has already had its full time.
const LAST_CHANCE: Duration = Duration::from_secs(5);

/// A server's answer to `server/discover` or `initialize`.
#[derive(Clone, Debug)]
pub struct Session {
    pub era: Era,
    pub revision: String,
    pub greeting: Reply,
}

impl Session {
    /// The request that opened it.
    pub fn method(&self) -> &'static str {
        match self.era {
            Era::Modern => DiscoverRequestMethod::VALUE,
            Era::Legacy => InitializeResultMethod::VALUE,
        }
    }

    /// Some legacy servers answer every unknown method with an empty result.
    fn discovered(greeting: Reply) -> Option<Self> {
        let is_modern = match greeting.result().get("supportedVersions") {
            Some(revisions) => revisions.items().any(|revision| revision.is(MODERN.as_str())),
            None => greeting.result().get("capabilities").is_some(),
        };
        is_modern.then(|| Self { era: Era::Modern, revision: MODERN.to_string(), greeting })
    }

    fn offers_legacy(&self) -> bool {
        let mut revisions = self.greeting.result().get("supportedVersions").into_iter().flat_map(Value::items);
        revisions.any(|revision| *revision.text() < *MODERN.as_str())
    }
}

/// What became of `server/discover`.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Probe {
    Unanswered(RequestId),
    Accepted,
    Declined,
    /// The server exited or fell silent, and had to be started again.
    Fatal,
}

pub struct Client {
    pub connection: Connection,
    timeout: Duration,
    probe: Probe,
    /// How long the first session took to open.
    startup: Duration,
}

impl Client {
    /// Launches the server, if it is a command. `timeout` bounds each attempt to open a session.
    pub fn new(endpoint: Endpoint, timeout: Duration) -> Result<Self, Error> {
        Ok(Self { connection: Connection::new(endpoint)?, timeout, probe: Probe::Declined, startup: Duration::ZERO })
    }

    /// Whether the server has been seen to ignore, or die of, a method that it does not know.
    pub fn drops_unknown_methods(&self) -> bool {
        matches!(self.probe, Probe::Unanswered(_) | Probe::Fatal)
    }

    /// Whether silence is its usual answer to a method that it does not know.
    pub fn ignores_unknown_methods(&mut self) -> bool {
        self.collect_late_probe();
        matches!(self.probe, Probe::Unanswered(_))
    }

    /// Opens a session in whichever era and transport the server answers.
    pub async fn open(&mut self) -> Result<Session, Error> {
        let started = Instant::now();
        let outcome = self.probe().await;
        self.startup = started.elapsed();
        let Err(error) = outcome else { return outcome };
        match (self.connection.transport(), &error) {
            (Transport::Stdio, Error::Ended { .. }) => {
                self.probe = Probe::Fatal;
                match self.restart_in_legacy(self.deadline()).await {
                    // A slow server found both requests waiting, so it may have died of `initialize` instead.
                    Err(error) if self.startup >= PROBE_WAIT && !matches!(error, Error::Timeout { .. }) => {
                        self.probe = Probe::Accepted;
                        self.rediscover().await.ok().flatten().ok_or(error)
                    }
                    outcome => outcome,
                }
            }
            (Transport::Stdio, Error::Timeout { .. }) => {
                self.probe = Probe::Fatal;
                self.restart_in_legacy(self.deadline().within(LAST_CHANCE)).await.map_err(|_| error)
            }
            (Transport::Http, _) if may_be_sse(&error) => {
                self.probe = Probe::Declined;
                match self.connection.open_event_stream(self.deadline()).await {
                    Ok(()) => self.initialize(self.deadline()).await,
                    Err(second) => Err(if may_be_sse(&second) { error } else { second }),
                }
            }
            _ => Err(error),
        }
    }

    /// Opens a session in the other era, if the server speaks it too. `first` cannot be used afterwards.
    pub async fn open_other(&mut self, first: &Session) -> Result<Option<Session>, Error> {
        if first.era == Era::Legacy {
            self.collect_late_probe();
            return if self.probe == Probe::Accepted { self.rediscover().await } else { Ok(None) };
        }
        // The first request often fixes a process's era, so only a new process shows what an older client sees.
        let may_be_silent = self.connection.transport() == Transport::Stdio && !first.offers_legacy();
        let patience = if may_be_silent { self.startup * 2 + RESTART_WAIT } else { self.timeout };
        match self.restart_in_legacy(self.deadline().within(patience)).await {
            Ok(session) => Ok(Some(session)),
            Err(error) if is_final_refusal(&error) || (may_be_silent && error.is_silence()) => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Opens one more HTTP session, if the server issues ids for them: one id alone cannot show a pattern.
    pub async fn sample_session_id(&mut self) {
        if self.connection.transport() == Transport::Http && !self.connection.observed().session_ids.is_empty() {
            // A server is free to allow only one session.
            let _ = self.restart_in_legacy(self.deadline().within(RESTART_WAIT)).await;
        }
    }

    fn deadline(&self) -> Deadline {
        Deadline::after(self.timeout)
    }

    /// Sends `server/discover`, and `initialize` as well unless a modern answer comes at once.
    async fn probe(&mut self) -> Result<Session, Error> {
        let deadline = self.deadline();
        let (mut may_retry, mut denial) = (true, None);
        let probe = loop {
            let probe = self.connection.send(Era::Modern, DiscoverRequestMethod::VALUE, json!({}), deadline).await;
            self.probe = Probe::Unanswered(probe);
            let Some(answer) = self.early_answer(probe, deadline).await else { break probe };
            denial = answer.as_ref().err().filter(|error| error.denial().is_some()).cloned();
            // Behind one URL, a server that is being upgraded may refuse the very revision that it offers.
            let is_offered = answer.as_ref().is_err_and(offers_modern);
            match self.settle_probe(answer) {
                Some(modern) => return Ok(modern),
                None if is_offered && std::mem::take(&mut may_retry) => {}
                None => break probe,
            }
        };

        let hello = self.send_initialize(ProtocolVersion::LATEST_WITH_INITIALIZE.as_str(), deadline).await;
        let mut modern = None;
        let answer = match self.connection.first_of(&[probe, hello], deadline).await? {
            (id, answer) if id == hello => answer,
            (_, answer) => {
                modern = self.settle_probe(answer);
                let deadline = if modern.is_some() { deadline.within(PROBE_WAIT) } else { deadline };
                self.connection.reply(hello, deadline).await
            }
        };
        let error = match self.finish_initialize(answer, deadline).await {
            Ok(legacy) => return Ok(legacy),
            Err(error) => error,
        };

        // A modern server may want a login for `server/discover`, and refuse `initialize` whoever asks.
        if let Some(denial) = denial.filter(|_| error.is_answer() && error.denial().is_none()) {
            return Err(denial);
        }
        if modern.is_none() {
            let sounds_modern = error.is_method_not_found() || error.has_code(ErrorCode::UNSUPPORTED_PROTOCOL_VERSION);
            modern = self.await_probe(if sounds_modern { deadline } else { deadline.within(PROBE_WAIT) }).await;
        }
        // A modern server may exit after it has refused `initialize`.
        if modern.is_some() { self.rediscover().await?.ok_or(error) } else { Err(error) }
    }

    async fn early_answer(&mut self, probe: RequestId, deadline: Deadline) -> Option<Result<Reply, Error>> {
        let (started, longest) = (Instant::now(), WAKING_WAIT.min(self.timeout / 3));
        loop {
            match self.connection.first_of(&[probe], deadline.within(PROBE_WAIT)).await {
                Ok((_, answer)) => return Some(answer),
                Err(Error::Timeout { .. }) if self.connection.is_waking() && started.elapsed() < longest => {}
                Err(_) => return None,
            }
        }
    }

    async fn await_probe(&mut self, deadline: Deadline) -> Option<Session> {
        let Probe::Unanswered(id) = self.probe else { return None };
        let (_, answer) = self.connection.first_of(&[id], deadline).await.ok()?;
        self.settle_probe(answer)
    }

    fn collect_late_probe(&mut self) {
        if let Probe::Unanswered(id) = self.probe
            && let Some(answer) = self.connection.take(id)
        {
            self.settle_probe(answer);
        }
    }

    fn settle_probe(&mut self, answer: Result<Reply, Error>) -> Option<Session> {
        let session = answer.ok().and_then(Session::discovered);
        self.probe = if session.is_some() { Probe::Accepted } else { Probe::Declined };
        session
    }

    /// Returns to the modern era after `initialize`. Only a slow server gets here, so its process is tried first.
    async fn rediscover(&mut self) -> Result<Option<Session>, Error> {
        if let Ok(Some(session)) = self.discover(self.deadline().within(RESTART_WAIT)).await {
            return Ok(Some(session));
        }
        self.connection.restart().await?;
        self.discover(self.deadline()).await
    }

    async fn discover(&mut self, deadline: Deadline) -> Result<Option<Session>, Error> {
        let reply = self.connection.request(Era::Modern, DiscoverRequestMethod::VALUE, json!({}), deadline).await?;
        Ok(Session::discovered(reply))
    }

    async fn restart_in_legacy(&mut self, deadline: Deadline) -> Result<Session, Error> {
        self.connection.restart().await?;
        self.initialize(deadline).await
    }

    async fn initialize(&mut self, deadline: Deadline) -> Result<Session, Error> {
        let id = self.send_initialize(ProtocolVersion::LATEST_WITH_INITIALIZE.as_str(), deadline).await;
        let answer = self.connection.reply(id, deadline).await;
        self.finish_initialize(answer, deadline).await
    }

    async fn send_initialize(&mut self, revision: &str, deadline: Deadline) -> RequestId {
        self.connection.send(Era::Legacy, InitializeResultMethod::VALUE, initialize_params(revision), deadline).await
    }

    async fn finish_initialize(&mut self, answer: Result<Reply, Error>, deadline: Deadline) -> Result<Session, Error> {
        let mut offered = &ProtocolVersion::LATEST_WITH_INITIALIZE;
        let greeting = match answer {
            Ok(greeting) => greeting,
            // A server should answer with its own revision, but some refuse and list theirs.
            Err(error) => {
                offered = older_revision(&error).ok_or(error)?;
                let id = self.send_initialize(offered.as_str(), deadline).await;
                self.connection.reply(id, deadline).await?
            }
        };
        let named = greeting.result().get("protocolVersion").and_then(Value::as_str);
        let revision = named.map_or_else(|| offered.to_string(), String::from);
        self.connection.agree_on(&revision);
        self.connection.notify(InitializedNotificationMethod::VALUE, deadline).await;
        Ok(Session { era: Era::Legacy, revision, greeting })
    }
}

/// The newest legacy revision among those that a refusal offers.
fn older_revision(error: &Error) -> Option<&'static ProtocolVersion> {
    let supported = &error.refusal()?.supported;
    let mut legacy = ProtocolVersion::KNOWN_VERSIONS.iter().rev().filter(|known| known.has_initialize());
    legacy.find(|known| supported.iter().any(|revision| revision == known.as_str()))
}

fn offers_modern(error: &Error) -> bool {
    error.has_code(ErrorCode::UNSUPPORTED_PROTOCOL_VERSION)
        && error.refusal().is_some_and(|refusal| refusal.supported.iter().any(|it| it == MODERN.as_str()))
}

/// Whether a POST failed in a way that the URL of an event stream would explain.
pub(crate) fn may_be_sse(error: &Error) -> bool {
    match error {
        Error::Status { status, .. } => matches!(status.as_u16(), 400 | 404 | 405 | 406 | 415 | 501),
        _ => matches!(error, Error::NotMcp(_)),
    }
}

/// Whether the server meant no, rather than "not now".
fn is_final_refusal(error: &Error) -> bool {
    match error {
        Error::Status { status, refusal: None, .. } => {
            status.is_client_error() && !matches!(status.as_u16(), 408 | 429)
        }
        _ => error.is_answer(),
    }
}
