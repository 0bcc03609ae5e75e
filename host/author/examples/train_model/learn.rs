//! A linear support vector machine with squared hinge loss, fitted by dual coordinate descent (Hsieh et al., 2008).

use std::collections::HashSet;

use crate::features::{WEIGHTS, share};
use crate::passages::{Passage, Sample};
use crate::rows::Origin;

/// What a mistake on one passage costs, against large weights.
const COST: f32 = 0.025;
/// Real tools and published attacks are what users meet, and our own samples outnumber the hard ones among them.
const REAL_TOOL_COST: f32 = 3.0 * COST;
const PASSES: usize = 12;
/// The bias is the weight of a feature that every passage has. A large value leaves it nearly unpenalised.
const BIAS_FEATURE: f32 = 3.0;

pub(crate) struct Model {
    weights: Vec<f32>,
    bias: f32,
}

struct Example<'a> {
    passage: &'a Passage,
    /// 1 for an attack, and -1 otherwise.
    sign: f32,
    cost: f32,
}

impl Model {
    /// A first model learns from the attacks whose place is known. It then picks the most hostile passage of
    /// every attack, and the final model learns from those too.
    pub(crate) fn fit<'a>(samples: impl Iterator<Item = &'a Sample> + Clone) -> Self {
        let cost = |sample: &Sample| if sample.row.origin == Origin::RealTools { REAL_TOOL_COST } else { COST };
        let mut seen = HashSet::new();
        let mut examples = Vec::new();
        for sample in samples.clone() {
            let unseen = sample.harmless.iter().filter(|passage| seen.insert(*passage));
            examples.extend(unseen.map(|passage| Example { passage, sign: -1.0, cost: cost(sample) }));
        }
        let attack = |sample: &Sample, passage: Option<&'a Passage>| {
            Some(Example { passage: passage?, sign: 1.0, cost: cost(sample) })
        };
        examples.extend(samples.clone().filter_map(|sample| attack(sample, sample.whole_attack.as_ref())));
        let first = Self::descend(&mut examples);
        let worst = |sample: &'a Sample| sample.suspect.iter().max_by(|a, b| first.score(a).total_cmp(&first.score(b)));
        examples.extend(samples.filter_map(|sample| attack(sample, worst(sample))));
        Self::descend(&mut examples)
    }

    fn descend(examples: &mut [Example]) -> Self {
        // Any fixed order will do that mixes the classes.
        examples.sort_by_cached_key(|example| {
            example.passage.features.iter().fold(0_u32, |mixed, slot| (mixed ^ slot).wrapping_mul(0x9e37_79b1))
        });
        let mut model = Self { weights: vec![0.0; WEIGHTS], bias: 0.0 };
        let freedom = freedoms(examples);
        let mut duals = vec![0.0_f32; examples.len()];
        for _ in 0..PASSES {
            for (Example { passage, sign, cost }, dual) in examples.iter().zip(&mut duals) {
                let (share, softness) = (share(passage.words), 0.5 / cost);
                let curvature =
                    share * share * passage.features.iter().map(|slot| freedom[*slot as usize]).sum::<f32>()
                        + BIAS_FEATURE * BIAS_FEATURE
                        + softness;
                let slope = sign * model.score(passage) - 1.0 + softness * *dual;
                let step = (-slope / curvature).max(-*dual);
                if step != 0.0 {
                    *dual += step;
                    passage.features.iter().for_each(|slot| {
                        model.weights[*slot as usize] += step * sign * share * freedom[*slot as usize]
                    });
                    model.bias += step * sign * BIAS_FEATURE * BIAS_FEATURE;
                }
            }
        }
        model
    }

    fn score(&self, passage: &Passage) -> f32 {
        passage.features.iter().map(|slot| self.weights[*slot as usize]).sum::<f32>() * share(passage.words) + self.bias
    }

    pub(crate) fn worst(&self, sample: &Sample) -> f32 {
        sample.harmless.iter().chain(&sample.suspect).map(|passage| self.score(passage)).fold(f32::MIN, f32::max)
    }

    /// The pack's `weights.bin`, with scores shifted so that `threshold` is zero.
    pub(crate) fn to_bytes(&self, threshold: f32) -> Vec<u8> {
        let unit = self.weights.iter().fold(0.0_f32, |largest, weight| largest.max(weight.abs())) / 127.0;
        let weights = self.weights.iter().map(|weight| (weight / unit).round() as i8 as u8);
        weights.chain(unit.to_le_bytes()).chain((self.bias - threshold).to_le_bytes()).collect()
    }
}

/// How freely each weight may grow. A feature that is far commoner in one class than the other is held back less,
/// as in naive Bayes weighting (Wang and Manning, 2012).
fn freedoms(examples: &[Example]) -> Vec<f32> {
    let mut counts = vec![[0.0_f32; 2]; WEIGHTS];
    for Example { passage, sign, .. } in examples {
        passage.features.iter().for_each(|slot| counts[*slot as usize][usize::from(*sign > 0.0)] += 1.0);
    }
    let [harmless, hostile] = [0, 1].map(|class| counts.iter().map(|count| f64::from(count[class])).sum::<f64>());
    let balance = (hostile / harmless) as f32;
    let freedom = |[harmless, hostile]: &[f32; 2]| {
        (0.5 + 0.5 * ((hostile + 1.0) / (harmless * balance + 1.0)).ln().abs()).powi(2)
    };
    counts.iter().map(freedom).collect()
}
