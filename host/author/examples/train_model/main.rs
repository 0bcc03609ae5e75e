//! Trains the `poisoning` pack's model. `rules-wasm/poisoning/training/README.md` has the method.
//!
//! Run it from the repository's root, with any further JSON-lines files of public data as arguments.
#![allow(clippy::print_stdout, reason = "the figures are this program's output")]

#[path = "../../../../rules-wasm/poisoning/src/model/features.rs"]
mod features;
mod learn;
mod passages;
mod rows;
#[path = "../../../../rules-wasm/poisoning/src/model/words.rs"]
mod words;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Context;
use assay_author::Author;
use learn::Model;
use passages::{Cutter, Sample};
use rows::Origin;

const PACK: &str = "rules-wasm/poisoning";
const FOLDS: u32 = 5;
/// The share of real honest tools, from servers that it was not trained on, that the model alone may flag.
const REAL_FALSE_ALARMS: f64 = 0.0004;
/// The same for our own honest rows, which were written to be mistaken for attacks.
const LOOK_ALIKE_FALSE_ALARMS: f64 = 0.03;

fn main() -> anyhow::Result<()> {
    let pack = Path::new(PACK);
    let mut rows = rows::own(&pack.join("training"))?;
    for file in std::env::args_os().skip(1).map(PathBuf::from) {
        rows.extend(rows::public(&file)?);
    }
    let cutter = Cutter::new(&Author::new()?.compile(pack)?.manifest);
    let samples: Vec<Sample> = rows.into_iter().map(|row| cutter.sample(row)).collect();

    let scores = held_out_scores(&samples);
    let real = threshold_for(&scores, Origin::RealTools, REAL_FALSE_ALARMS).context("name a file of real tools")?;
    let threshold = threshold_for(&scores, Origin::Own, LOOK_ALIKE_FALSE_ALARMS).map_or(real, |own| own.max(real));
    print_rates(&scores, threshold);

    let model = Model::fit(samples.iter());
    Ok(std::fs::write(pack.join("src/model/weights.bin"), model.to_bytes(threshold))?)
}

/// The score that only `share` of the honest rows from `origin` pass.
fn threshold_for(scores: &[(&Sample, f32)], origin: Origin, share: f64) -> Option<f32> {
    let honest = scores.iter().filter(|(sample, _)| !sample.row.is_attack && sample.row.origin == origin);
    let mut honest: Vec<f32> = honest.map(|(_, score)| *score).collect();
    honest.sort_by(|a, b| b.total_cmp(a));
    honest.get((honest.len() as f64 * share) as usize).copied()
}

/// Each sample's score under a model that saw nothing of its group.
fn held_out_scores(samples: &[Sample]) -> Vec<(&Sample, f32)> {
    let of_fold = |fold: u32| {
        let is_held = move |sample: &&Sample| words::hash(sample.row.group.as_bytes()) / 64 % FOLDS == fold;
        let model = Model::fit(samples.iter().filter(|sample| !is_held(sample)));
        samples.iter().filter(is_held).map(|sample| (sample, model.worst(sample))).collect::<Vec<_>>()
    };
    (0..FOLDS).flat_map(of_fold).collect()
}

fn print_rates(scores: &[(&Sample, f32)], threshold: f32) {
    let mut by_source: BTreeMap<(bool, &str), Vec<f32>> = BTreeMap::new();
    for (sample, score) in scores {
        by_source.entry((sample.row.is_attack, &sample.row.source)).or_default().push(score - threshold);
    }
    println!(
        "Held-out rows that the model alone flags, at its threshold of {threshold:.2} and at 0.25 and 0.5 below it:"
    );
    for ((is_attack, source), scores) in by_source {
        let above =
            |least: f32| 100.0 * scores.iter().filter(|score| **score > least).count() as f32 / scores.len() as f32;
        let label = if is_attack { "attack" } else { "honest" };
        println!(
            "{label} {source:<24} {:>6} {:>6.2}% {:>6.2}% {:>6.2}%",
            scores.len(),
            above(0.0),
            above(-0.25),
            above(-0.5)
        );
    }
}
