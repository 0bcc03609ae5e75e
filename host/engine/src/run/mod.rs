//! Running every pack over one target, on all cores.

mod lane;
mod scene;
mod stream;

use std::sync::{Arc, PoisonError};

use rayon::prelude::*;

use crate::ruleset::{Rules, leading};
use crate::sandbox::wit;
use crate::secrets::Secrets;
use crate::{Detection, Input, Mask, Outcome, PackFailure, resolve};
use lane::{Answers, Lane, Share};

pub(crate) use scene::{FieldText, Scene, Seen};
pub use stream::{REDACT_TAG, Stream};

/// Up to this many subjects, more instances of a pack would cost more than they save.
const SMALL_TARGET: usize = 256;

pub(crate) fn run(rules: &Arc<Rules>, input: Input<'_>) -> Outcome {
    let scene = Arc::new(Scene::new(rules, input.subjects, input.outgoing, 0));
    conclude(&scene, feed(&scene, input.servers), input.secrets)
}

/// Checks what the packs answered, and masks it. `given` are the user's secrets.
fn conclude(scene: &Scene, answers: Vec<Answers>, given: &[String]) -> Outcome {
    let rules = &scene.rules;
    let leading = leading(rules.packs.iter().map(|active| active.pack.manifest()));
    let mut secrets = Vec::new();
    let mut findings: Vec<Result<Vec<wit::Finding>, PackFailure>> = Vec::new();
    for (pack, answers) in answers.into_iter().enumerate() {
        let outcomes = answers.outcomes.into_inner().unwrap_or_else(PoisonError::into_inner);
        let found = outcomes.iter().flat_map(|outcome| &outcome.secrets);
        let found: Result<Vec<_>, _> = found.map(|secret| resolve::secret(scene, pack, secret)).collect();
        findings.push(answers.failure.into_inner().map_or(found, Err).map(|found| {
            secrets.extend(found.into_iter().map(|secret| (pack, secret)));
            outcomes.into_iter().flat_map(|outcome| outcome.findings).collect()
        }));
    }
    let of_first = |packs: usize| {
        let found = secrets.iter().filter(|(pack, _)| *pack < packs).map(|(_, secret)| *secret);
        Secrets::new(scene, given.iter().map(String::as_str).chain(found))
    };
    let credentials: Vec<&str> = secrets.iter().filter(|(pack, _)| *pack < leading).map(|(_, it)| *it).collect();
    let lasting = secrets.iter().any(|(pack, _)| *pack >= leading).then(|| of_first(leading));
    let mut secrets = of_first(rules.packs.len());
    let names = (leading..rules.packs.len()).any(|pack| rules.masks(pack)).then(|| of_first(leading).mask);
    secrets.mask = secrets.mask.with_leading(names).with_found(credentials.into_iter());

    let (mut detections, mut failures) = (Vec::<Detection>::new(), Vec::new());
    for (pack, findings) in findings.into_iter().enumerate() {
        let resolved = findings.and_then(|findings| {
            let findings = findings.into_par_iter().with_min_len(256);
            findings
                .map(|finding| resolve::finding(scene, pack, finding, &secrets, lasting.as_ref()))
                .collect::<Result<Vec<_>, _>>()
        });
        match resolved {
            Ok(resolved) => detections.extend(resolved),
            Err(failure) => failures.push((pack, failure)),
        }
    }
    let mut mask = secrets.mask;
    if let Some((first, _)) = failures.iter().find(|(pack, _)| rules.masks(*pack)) {
        mask = if *first < leading { Mask::withholding() } else { mask.withholding_all_but_names() };
        detections.iter_mut().for_each(|detection| detection.withhold(&mask));
    }
    // The sort is stable, and one instance made all of a rule's findings on a subject, so the order is repeatable.
    detections.sort_by_cached_key(|detection| (detection.subject, detection.pack, detection.rule));
    Outcome { detections, failures, mask: mask.into() }
}

fn feed(scene: &Arc<Scene>, servers: &[String]) -> Vec<Answers> {
    let servers: Vec<&str> = servers.iter().map(String::as_str).collect();
    let answers: Vec<Answers> = scene.rules.packs.iter().map(|_| Answers::default()).collect();
    let lanes = |share: Share| -> Vec<Lane<'_>> {
        answers.iter().enumerate().map(|(pack, answers)| Lane::new(scene, &servers, pack, share, answers)).collect()
    };
    let in_order = |share: Share| {
        lanes(share).into_par_iter().for_each(|lane| {
            scene.batches.iter().for_each(|batch| lane.feed(batch));
            lane.finish();
        });
    };
    if scene.subject_count() <= SMALL_TARGET {
        in_order(Share::All);
    } else {
        let stateless = lanes(Share::Stateless);
        scene.batches.par_iter().with_max_len(1).for_each(|batch| stateless.iter().for_each(|lane| lane.feed(batch)));
        rayon::join(|| in_order(Share::Stateful), || stateless.into_iter().for_each(Lane::finish));
    }
    answers
}
