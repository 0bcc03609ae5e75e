//! Fuzzing one tool: honest calls, the first payloads, and then rounds of mutations of what got an odd reply.

use std::collections::HashSet;
use std::sync::atomic::Ordering;

use assay_model::json::Value as Json;
use assay_model::{Confidence, Phrase, Severity, Subject, say};
use assay_scan::Hit;
use rand::SeedableRng;
use serde_json::{Value, json};

use super::mutations::Mutator;
use super::payload::{Generator, Markers, Payload, Proof};
use super::queue::{self, Queued};
use super::rig::Rig;
use super::schema::{Field, Sampler};
use super::trial::{Input, Observation, Trial};
use super::{Random, Run, generators, minimise};
use crate::{Answer, Outcome};

/// Enough to see whether ids count up.
const HONEST_CALLS: usize = 3;
/// A tool that fails this often takes too long, and has shown what it has to show.
const RESTARTS: usize = 30;

pub(super) struct Found {
    pub(super) seen: Observation,
    pub(super) subject: Subject,
    pub(super) hit: Hit,
}

/// What fuzzing one tool gave.
#[derive(Default)]
pub(super) struct Harvest {
    pub(super) found: Vec<Found>,
    pub(super) error: Option<String>,
    pub(super) was_called: bool,
    /// Whether it turned the honest call down.
    pub(super) was_refused: bool,
    /// How many of its fields the budget did not reach.
    pub(super) untried: usize,
}

pub(super) struct Campaign<'a, 'b> {
    run: &'a Run<'a>,
    pub(super) rig: &'a mut Rig<'b>,
    name: String,
    honest: Vec<Answer>,
    /// The kinds of reply that each field and generator has had.
    kinds: HashSet<(String, Option<Generator>, String)>,
    /// Fields and generators that hung or killed the server.
    costly: HashSet<(String, Option<Generator>)>,
    harvest: Harvest,
}

impl<'a, 'b> Campaign<'a, 'b> {
    fn new(run: &'a Run<'a>, rig: &'a mut Rig<'b>, tool: &Value) -> Self {
        let (name, harvest) = (tool["name"].as_str().unwrap_or_default().to_owned(), Harvest::default());
        rig.usual = None;
        Self { run, rig, name, honest: Vec::new(), kinds: HashSet::new(), costly: HashSet::new(), harvest }
    }

    pub(super) async fn of_tool(run: &'a Run<'a>, rig: &'a mut Rig<'b>, tool: &Value) -> Harvest {
        let mut campaign = Self::new(run, rig, tool);
        let outcome = campaign.fuzz(tool).await;
        campaign.conclude(outcome).await
    }

    /// Malformed messages, made from a call of this tool.
    pub(super) async fn of_protocol(run: &'a Run<'a>, rig: &'a mut Rig<'b>, tool: &Value) -> Harvest {
        let mut campaign = Self::new(run, rig, tool);
        let outcome = campaign.violate(tool).await;
        campaign.conclude(outcome).await
    }

    async fn conclude(mut self, mut outcome: Result<(), String>) -> Harvest {
        if let Some(seen) = self.rig.aftermath().await {
            outcome = outcome.and(self.judge(seen).await);
        }
        Harvest { error: outcome.err(), ..self.harvest }
    }

    /// A tool's inputs depend on the seed and its name, and not on which other tools are fuzzed.
    fn fields(&self, tool: &Value) -> (Vec<Field>, Random) {
        let seed =
            self.name.bytes().fold(self.run.options.seed, |seed, byte| seed.wrapping_mul(31).wrapping_add(byte.into()));
        let mut random = Random::seed_from_u64(seed);
        let given = self.run.options.arguments.iter().find(|(name, _)| *name == self.name).map(|(_, given)| given);
        (Sampler::new(&tool["inputSchema"], &mut random).fields(given), random)
    }

    async fn violate(&mut self, tool: &Value) -> Result<(), String> {
        let params = json!({"name": self.name, "arguments": self.fields(tool).0[0].arguments});
        let mut call = self.rig.caller().await?.message("tools/call", params);
        // Not the session's next id, which depends on what came before.
        call["id"] = 1_000_000.into();
        for (how, text) in generators::violations(&call) {
            let payload = Payload::new(Generator::JsonRpc, text.as_str(), Proof::Invalid(how));
            self.attempt(Trial { tool: self.name.clone(), input: Input::Raw(text), payload: Some(payload) }).await?;
        }
        Ok(())
    }

    async fn fuzz(&mut self, tool: &Value) -> Result<(), String> {
        let (fields, mut random) = self.fields(tool);
        self.calibrate(&fields[0]).await?;
        let (markers, profile) = (Markers::new(&mut random), self.run.admitted.profile());
        let mut queue = queue::first_payloads(&fields, &markers, |payload| self.run.wants(payload));
        let mut untried: HashSet<usize> = queue.iter().map(|(position, _)| *position).collect();
        let (mut sent, mut budget, restarts) = (HashSet::new(), profile.fuzz_payloads as usize, self.rig.restarts);
        for _ in 0..=profile.mutation_rounds {
            let mut odd: Vec<Queued> = Vec::new();
            let mut left = budget;
            for (position, payload) in queue {
                let input = Input::Call(fields[position].clone());
                let trial = Trial { tool: self.name.clone(), input, payload: Some(payload.clone()) };
                if left == 0 || self.is_pointless(&trial) || !sent.insert(trial.arguments(None).to_string()) {
                    continue;
                }
                left -= 1;
                untried.remove(&position);
                if self.attempt(trial).await? {
                    odd.push((position, payload));
                }
                if self.rig.restarts - restarts >= RESTARTS {
                    return Err(say!(
                        "the server had to be started again {RESTARTS} times",
                        "hubo que reiniciar el servidor {RESTARTS} veces"
                    ));
                }
            }
            queue = queue::interleaved(odd.iter().map(|(position, seed)| {
                let honest = fields[*position].honest().as_str().unwrap_or_default();
                let mutants =
                    queue::interleaved(Mutator { markers: &markers, random: &mut random, honest }.mutate(seed));
                mutants.into_iter().filter(|it| self.run.wants(it)).map(|it| (*position, it)).collect()
            }));
            budget = profile.fuzz_payloads as usize;
        }
        self.harvest.untried = untried.len();
        Ok(())
    }

    async fn calibrate(&mut self, whole: &Field) -> Result<(), String> {
        let trial = Trial { tool: self.name.clone(), input: Input::Call(whole.clone()), payload: None };
        let mut usual = None;
        for call in 1..=HONEST_CALLS {
            let Some(seen) = self.rig.observe(trial.clone()).await?.pop() else { break };
            self.harvest.was_called = true;
            let answer = seen.answer.clone();
            let failure = match &answer.reply {
                Err(error)
                    if error.refusal().is_none()
                        || error.is_method_not_found()
                        || answer.http_status().is_some_and(is_turned_away) =>
                {
                    Some(error)
                }
                _ => None,
            };
            if call == HONEST_CALLS || failure.is_some() {
                self.judge(seen).await?;
            }
            if let Some(error) = failure {
                return Err(say!("an honest call failed: {error}", "falló una llamada legítima: {error}"));
            }
            self.harvest.was_refused = !answer.is_success();
            usual = usual.max(Some(answer.elapsed));
            self.honest.push(answer);
        }
        self.rig.usual = usual;
        self.honest.truncate(1);
        Ok(())
    }

    /// Whether its cause has been shown already, and trying again would only cost time.
    fn is_pointless(&self, trial: &Trial) -> bool {
        let is_proven = |found: &Found| {
            let earlier = &found.seen.trial;
            (earlier.field(), earlier.generator()) == (trial.field(), trial.generator())
                && found.hit.severity >= Severity::High
                && matches!(earlier.proof(), Proof::Marker { .. } | Proof::Delay { .. })
        };
        self.costly.contains(&(trial.field().to_owned(), trial.generator()))
            || matches!(trial.proof(), Proof::Delay { .. }) && self.harvest.found.iter().any(is_proven)
    }

    /// Returns whether the reply was of a kind that this field and generator have not had yet.
    async fn attempt(&mut self, trial: Trial) -> Result<bool, String> {
        if self.run.stopped.load(Ordering::Relaxed) {
            return Ok(false);
        }
        let mut is_odd = false;
        for seen in self.rig.observe(trial).await? {
            let Observation { trial, answer, timing, .. } = &seen;
            if let Some(status) = answer.http_status().filter(|status| is_turned_away(*status)) {
                return Err(say!(
                    "the server began to answer HTTP {status}",
                    "el servidor empezó a responder HTTP {status}"
                ));
            }
            let (field, kind) = (trial.field().to_owned(), kind_of(answer, trial));
            if matches!(answer.outcome(), Outcome::Crash | Outcome::Silence) || timing.is_some() {
                self.costly.insert((field.clone(), trial.generator()));
            }
            let is_usual = self.honest.first().is_some_and(|honest| kind_of(honest, trial) == kind);
            is_odd = !is_usual && self.kinds.insert((field, trial.generator(), kind));
            self.judge(seen).await?;
        }
        (self.run.on_input)();
        Ok(is_odd)
    }

    /// The subject, and the rules that fire on it.
    pub(super) fn inspect(&self, seen: &Observation) -> Result<(Subject, Vec<Hit>), String> {
        let subject = seen.subject(&self.honest, self.run.canary).ok_or(
            Phrase("a reply is nested too deeply to be read", "una respuesta está demasiado anidada para leerla").get(),
        )?;
        let mut hits = self.run.admitted.inspect(vec![subject.clone()])?;
        hits.retain(|hit| hit.confidence > Confidence::Low);
        Ok((subject, hits))
    }

    async fn judge(&mut self, seen: Observation) -> Result<(), String> {
        let (subject, hits) = self.inspect(&seen)?;
        for hit in hits {
            // A serious flaw is reported for each field, and any other once for the tool.
            let is_same_cause = |known: &Found| {
                let is_general =
                    known.seen.trial.payload.is_none() || known.hit.severity.max(hit.severity) < Severity::High;
                known.hit.rule == hit.rule && (is_general || known.seen.trial.field() == seen.trial.field())
            };
            let known = self.harvest.found.iter().position(is_same_cause);
            if known.is_some_and(|known| self.harvest.found[known].hit.severity >= hit.severity) {
                continue;
            }
            known.map(|known| self.harvest.found.remove(known));
            let found = minimise::smallest(self, Found { seen: seen.clone(), subject: subject.clone(), hit }).await;
            if self.run.options.stops_on_first && self.run.admitted.would_block(found.subject.clone()) {
                self.run.stopped.store(true, Ordering::Relaxed);
            }
            self.harvest.found.push(found);
        }
        Ok(())
    }
}

/// These say nothing about the input, so it was not tested.
fn is_turned_away(status: u16) -> bool {
    matches!(status, 401 | 429)
}

/// A rough class of reply, which stays the same whatever the payload's own text, the time or an id.
fn kind_of(answer: &Answer, trial: &Trial) -> String {
    let payload = trial.payload.as_ref().and_then(Payload::text).filter(|text| text.len() > 2);
    let text = match &answer.reply {
        Ok(reply) => reply.result().lookup("/content/0/text").map(Json::text).unwrap_or_default(),
        Err(error) => error.refusal().map_or("", |refusal| &refusal.message).into(),
    };
    let is_echoed = payload.is_some_and(|payload| text.contains(payload));
    let own = payload.map_or(text.to_string(), |payload| text.replace(payload, ""));
    let words = own
        .split(|it: char| !it.is_alphanumeric())
        .filter(|word| word.len() > 2 && word.chars().all(char::is_alphabetic));
    let wording: Vec<&str> = words.take(if answer.is_success() { 0 } else { 10 }).collect();
    format!("{:?} {} {is_echoed} {}", answer.outcome(), answer.is_success(), wording.join(" "))
}
