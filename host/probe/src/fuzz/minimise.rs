//! The smallest input that still gives a finding.

use serde_json::Value;

use super::campaign::{Campaign, Found};
use super::payload::{Payload, Proof};
use super::trial::{Input, Trial};
use crate::Outcome;

const ATTEMPTS: usize = 40;
/// Each of these starts the server again.
const CRASH_ATTEMPTS: usize = 8;

pub(super) async fn smallest(campaign: &mut Campaign<'_, '_>, mut best: Found) -> Found {
    let is_crash = best.seen.answer.outcome() == Outcome::Crash;
    let mut attempts = match () {
        // A shorter input is faster, and the clock would decide how short it gets.
        _ if best.seen.timing.is_some() => 0,
        _ if is_crash && !best.seen.is_repeated => 0,
        _ if is_crash => CRASH_ATTEMPTS,
        _ => ATTEMPTS,
    };
    let mut candidates = smaller(&best.seen.trial).into_iter();
    while attempts > 0
        && let Some(trial) = candidates.next()
    {
        attempts -= 1;
        let seen = match is_crash {
            true => campaign.rig.if_fatal(Some(trial)).await,
            false => campaign.rig.observe(trial).await.ok().and_then(|mut seen| seen.pop()),
        };
        let Some(seen) = seen else { continue };
        let Ok((subject, hits)) = campaign.inspect(&seen) else { continue };
        if let Some(hit) = hits.into_iter().find(|hit| hit.rule == best.hit.rule && hit.severity >= best.hit.severity) {
            candidates = smaller(&seen.trial).into_iter();
            best = Found { seen, subject, hit };
        }
    }
    best
}

/// The boldest cuts come first.
fn smaller(trial: &Trial) -> Vec<Trial> {
    let (Input::Call(field), Some(payload)) = (&trial.input, &trial.payload) else { return Vec::new() };
    let mut trials: Vec<_> =
        shorter(payload).into_iter().map(|it| Trial { payload: Some(it), ..trial.clone() }).collect();
    // Leaving out a required value would change what an invalid input proves.
    let others =
        field.arguments.as_object().into_iter().flatten().filter(|_| !matches!(payload.proof, Proof::Invalid(_)));
    for (name, _) in others {
        let mut field = field.clone();
        field.arguments.as_object_mut().map(|members| members.shift_remove(name));
        if field.arguments.pointer(&field.pointer).is_some_and(|value| *value != Value::Null) {
            trials.push(Trial { input: Input::Call(field), ..trial.clone() });
        }
    }
    trials
}

/// Code is cut only where what is left is harmless too.
fn shorter(payload: &Payload) -> Vec<Payload> {
    let Some(text) = payload.text() else { return Vec::new() };
    let plain = |text: &str| Payload::new(payload.generator, text, Proof::None);
    let whole = |part: &str| payload.changed(|_| part.to_owned());
    let mut shorter: Vec<_> = ["'", "\"", "\0"].into_iter().filter(|it| text.contains(it)).map(plain).collect();
    match payload.proof {
        _ if payload.is_inert() => {
            let cuts = [2, 4].into_iter().map(|share| text.ceil_char_boundary(text.len() / share));
            let parts = cuts.flat_map(|cut| [&text[..text.floor_char_boundary(text.len() - cut)], &text[cut..]]);
            shorter.extend(parts.filter_map(whole));
        }
        Proof::Marker { interpreter: "shell", .. } if text.starts_with("assay$") => {
            shorter.extend(
                text.find('\'').into_iter().flat_map(|quote| [&text[..quote], &text[quote..]]).filter_map(whole),
            );
        }
        Proof::Marker { interpreter: "template", .. } => {
            let starts = text.match_indices("assay").map(|(start, _)| text[start..].split(" assay").next());
            shorter.extend(starts.flatten().filter_map(whole));
        }
        _ => {}
    }
    shorter.retain(|payload| payload.text().is_some_and(|part| !part.is_empty() && part.len() < text.len()));
    shorter
}
