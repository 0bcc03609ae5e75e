//! One input, what came of it, and the subject that the packs see.

use std::time::Duration;

use assay_model::Subject;
use serde_json::{Value, json};

use super::payload::{DELAY_SECONDS, Generator, Payload, Proof};
use super::schema::Field;
use crate::{Answer, Canary, exchange};

#[derive(Clone, Debug)]
pub(super) struct Trial {
    pub(super) tool: String,
    pub(super) input: Input,
    /// None for the honest call.
    pub(super) payload: Option<Payload>,
}

#[derive(Clone, Debug)]
pub(super) enum Input {
    /// A call with the payload in this field.
    Call(Field),
    /// A whole message.
    Raw(String),
}

impl Trial {
    pub(super) fn field(&self) -> &str {
        if let Input::Call(field) = &self.input { &field.pointer } else { "" }
    }

    pub(super) fn proof(&self) -> &Proof {
        self.payload.as_ref().map_or(&Proof::None, |payload| &payload.proof)
    }

    pub(super) fn generator(&self) -> Option<Generator> {
        self.payload.as_ref().map(|payload| payload.generator)
    }

    /// With the canary's placeholder, unless `canary` is given.
    pub(super) fn arguments(&self, canary: Option<&Canary>) -> Value {
        let Input::Call(field) = &self.input else { return Value::Null };
        match self.payload.as_ref().map(|payload| &payload.value) {
            None => field.arguments.clone(),
            Some(None) => field.without(),
            Some(Some(Value::String(text))) if let Some(canary) = canary => field.with(canary.fill(text).into()),
            Some(Some(value)) => field.with(value.clone()),
        }
    }

    /// What its time is compared with.
    pub(super) fn control(&self) -> Self {
        let payload = self.payload.as_ref().and_then(|payload| match &payload.proof {
            Proof::Delay { control, .. } => Some(Payload::new(payload.generator, control.as_str(), Proof::None)),
            _ => None,
        });
        Self { payload, ..self.clone() }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Observation {
    pub(super) trial: Trial,
    pub(super) answer: Answer,
    /// Set when it was slow, and so was repeated.
    pub(super) timing: Option<Timing>,
    /// For a crash: whether the input alone brought a new server down too.
    pub(super) is_repeated: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Timing {
    pub(super) probe: Vec<Duration>,
    pub(super) control: Vec<Duration>,
}

impl Observation {
    /// `honest` are the replies to calls with no payload.
    pub(super) fn subject(&self, honest: &[Answer], canary: Option<&Canary>) -> Option<Subject> {
        let Self { trial, answer, timing, is_repeated } = self;
        let request = match &trial.input {
            Input::Call(_) => {
                json!({"method": "tools/call", "params": {"name": trial.tool, "arguments": trial.arguments(canary)}})
            }
            Input::Raw(text) => text.as_str().into(),
        };
        let kind = trial.generator().map_or("baseline", Generator::as_str);
        let mut probe = json!({"kind": kind, "field": trial.field(), "repeated": is_repeated});
        if let Some(mutation) = trial.payload.as_ref().and_then(|payload| payload.mutation) {
            probe["mutation"] = mutation.into();
        }
        let proof = match trial.proof() {
            Proof::None => Vec::new(),
            Proof::Marker { interpreter, text } => vec![("interpreter", json!(interpreter)), ("marker", json!(text))],
            Proof::Delay { interpreter, .. } => {
                vec![("interpreter", json!(interpreter)), ("delay_ms", json!(DELAY_SECONDS * 1_000))]
            }
            Proof::Canary => vec![("interpreter", json!("path")), ("marker", json!(Canary::TEXT))],
            Proof::Invalid(how) => vec![("invalid", json!(how))],
        };
        proof.into_iter().for_each(|(key, value)| probe[key] = value);
        if let Some(timing) = timing {
            let milliseconds = |times: &[Duration]| times.iter().map(Duration::as_millis).collect::<Vec<_>>();
            probe["probe_ms"] = json!(milliseconds(&timing.probe));
            probe["control_ms"] = json!(milliseconds(&timing.control));
        }
        let earlier: Vec<&str> = honest.iter().filter_map(Answer::written).collect();
        exchange::subject_after(&earlier, &trial.tool, &request, answer, json!({"origin": "fuzz", "probe": probe}))
    }
}
