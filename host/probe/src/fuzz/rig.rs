//! Sends inputs to a server, starts it again when it dies or hangs, and repeats what looks like a crash or a delay.

use std::time::Duration;

use assay_client::Endpoint;
use assay_model::say;

use super::payload::{DELAY_SECONDS, Proof};
use super::trial::{Input, Observation, Timing, Trial};
use crate::{Answer, Caller, Canary, Outcome};

/// A server may ignore a malformed message. It is asked afterwards whether it is alive, so nothing is missed.
const MALFORMED_WAIT: Duration = Duration::from_millis(250);
/// On top of what a call usually takes, before it counts as hanging.
const HANG: Duration = Duration::from_secs(5);
/// How long a server at a URL has to come back, if something restarts it.
const RETURN_ATTEMPTS: u32 = 10;
const RETURN_PAUSE: Duration = Duration::from_millis(300);
const TIMING_REPEATS: usize = 2;

pub(super) struct Rig<'a> {
    endpoint: &'a Endpoint,
    timeout: Duration,
    canary: Option<&'a Canary>,
    caller: Option<Caller>,
    /// The last input that the running server survived, so far.
    previous: Option<Trial>,
    /// The longest that the current tool took for an honest call.
    pub(super) usual: Option<Duration>,
    pub(super) sent: usize,
    pub(super) restarts: usize,
}

impl<'a> Rig<'a> {
    pub(super) fn new(endpoint: &'a Endpoint, timeout: Duration, canary: Option<&'a Canary>) -> Self {
        Self { endpoint, timeout, canary, caller: None, previous: None, usual: None, sent: 0, restarts: 0 }
    }

    /// The error is a cause for the user.
    pub(super) async fn caller(&mut self) -> Result<&mut Caller, String> {
        let caller = match self.caller.take() {
            Some(caller) => caller,
            None => self.open().await?,
        };
        Ok(self.caller.insert(caller))
    }

    async fn open(&self) -> Result<Caller, String> {
        let may_return = self.restarts > 0 && matches!(self.endpoint, Endpoint::Url { .. });
        let mut attempts = if may_return { RETURN_ATTEMPTS } else { 1 };
        loop {
            attempts -= 1;
            match Caller::open(self.endpoint.clone(), self.timeout).await {
                Ok(caller) => return Ok(caller),
                Err(_) if attempts > 0 => tokio::time::sleep(RETURN_PAUSE).await,
                Err(error) if self.restarts > 0 => {
                    return Err(say!(
                        "the server did not come back: {error}",
                        "el servidor no volvió a responder: {error}"
                    ));
                }
                Err(error) => return Err(error.to_string()),
            }
        }
    }

    pub(super) async fn close(&mut self) {
        if let Some(caller) = self.caller.take() {
            caller.close().await;
        }
    }

    /// The trial's own observation comes last. One before it is an earlier input that turned out to be fatal.
    pub(super) async fn observe(&mut self, trial: Trial) -> Result<Vec<Observation>, String> {
        let previous = self.previous.replace(trial.clone());
        let answer = self.send(&trial, matches!(trial.input, Input::Raw(_))).await?;
        let mut seen = Observation { trial, answer, timing: None, is_repeated: false };
        if seen.answer.outcome() != Outcome::Crash {
            if self.is_slow(&seen.trial, &seen.answer) {
                seen.timing = Some(self.time(&seen).await?);
            }
            return Ok(vec![seen]);
        }
        // If it stays down, the crash is still reported, and the next input says why the run ends.
        let Ok(again) = self.send(&seen.trial, true).await else { return Ok(vec![seen]) };
        seen.is_repeated = again.outcome() == Outcome::Crash;
        if !seen.is_repeated
            && let Some(culprit) = self.if_fatal(previous).await
        {
            return Ok(vec![culprit, Observation { answer: again, ..seen }]);
        }
        Ok(vec![seen])
    }

    /// The last input, if the server died after answering it.
    pub(super) async fn aftermath(&mut self) -> Option<Observation> {
        let previous = self.previous.take();
        let (trial, answer) = previous.zip(self.death().await)?;
        self.discard();
        let repeated = self.if_fatal(Some(trial.clone())).await;
        repeated.or(Some(Observation { trial, answer, timing: None, is_repeated: false }))
    }

    pub(super) async fn if_fatal(&mut self, trial: Option<Trial>) -> Option<Observation> {
        let trial = trial?;
        let answer = self.send(&trial, true).await.ok()?;
        (answer.outcome() == Outcome::Crash).then_some(Observation { trial, answer, timing: None, is_repeated: true })
    }

    /// With `waits`, a death shortly after the reply takes the reply's place.
    async fn send(&mut self, trial: &Trial, waits: bool) -> Result<Answer, String> {
        let patience = self.usual.map_or(self.timeout, |usual| self.timeout.min(usual * 3 + HANG));
        let arguments = trial.arguments(self.canary);
        let caller = self.caller().await?;
        let mut answer = match &trial.input {
            Input::Call(_) => caller.call(&trial.tool, arguments, patience).await,
            Input::Raw(text) => caller.raw(text, MALFORMED_WAIT).await,
        };
        self.sent += 1;
        let is_silent = answer.outcome() == Outcome::Silence;
        if answer.outcome() == Outcome::Crash {
            if self.death().await.is_none() {
                // An HTTP server may drop one connection and live on, which is a way to refuse.
                answer.reply = Err(assay_client::Error::NotMcp(say!("a closed connection", "una conexión cerrada")));
            }
        } else if waits {
            answer = self.death().await.unwrap_or(answer);
        }
        if answer.outcome() == Outcome::Crash || is_silent && matches!(trial.input, Input::Call(_)) {
            self.discard();
        }
        Ok(answer)
    }

    async fn death(&mut self) -> Option<Answer> {
        self.caller.as_mut()?.death(self.timeout.min(HANG)).await
    }

    fn discard(&mut self) {
        self.restarts += usize::from(self.caller.take().is_some());
        self.previous = None;
    }

    /// A number may well ask for a long time, so only text counts.
    fn is_slow(&self, trial: &Trial, answer: &Answer) -> bool {
        let Some(usual) = self.usual.filter(|_| matches!(trial.input, Input::Call(_))) else { return false };
        let delay = Duration::from_secs(DELAY_SECONDS);
        let limit = if let Proof::Delay { .. } = trial.proof() { delay } else { delay / 2 + usual * 5 };
        trial.payload.as_ref().is_some_and(|payload| payload.text().is_some()) && answer.elapsed >= limit
    }

    /// Alternates with the control, so that a busy machine slows both alike.
    async fn time(&mut self, seen: &Observation) -> Result<Timing, String> {
        let (mut timing, control) =
            (Timing { probe: vec![seen.answer.elapsed], control: Vec::new() }, seen.trial.control());
        for _ in 0..if seen.answer.outcome() == Outcome::Silence { 1 } else { TIMING_REPEATS } {
            timing.control.push(self.send(&control, false).await?.elapsed);
            timing.probe.push(self.send(&seen.trial, false).await?.elapsed);
        }
        Ok(timing)
    }
}
