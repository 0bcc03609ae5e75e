//! Runs each rule's own flagged and quiet example through the installed packs.

use std::sync::Arc;

use assay_engine::Input;
use assay_model::{Confidence, PackTest, Sample, SelfTest, WrongAnswer};
use rayon::prelude::*;

use crate::catalog::Rule;
use crate::judge::failure_text;
use crate::scanner::Rules;
use crate::{Progress, ScanError, Scanner};

impl Scanner {
    /// Tests the rules that are switched on. A pack with a bad signature is an error, as it is in a scan.
    pub fn self_test(&self, progress: &(dyn Fn(Progress) + Sync)) -> Result<SelfTest, ScanError> {
        let rules = self.rules()?;
        rules.preload(progress);
        let enabled: Vec<&Rule> = rules.plan.rules(true).collect();
        let answers: Vec<_> = enabled.par_iter().map(|rule| test(rule, rules)).collect();

        let untried = |pack| PackTest { pack, examples: 0, untested: Vec::new(), wrong: Vec::new() };
        let mut packs: Vec<PackTest> = rules.packs().into_iter().map(untried).collect();
        for (rule, answers) in enabled.into_iter().zip(answers) {
            let pack = &mut packs[rule.pack];
            let Some(answers) = answers else {
                pack.untested.push(rule.id.clone());
                continue;
            };
            pack.examples += answers.len();
            pack.wrong.extend(answers.into_iter().filter_map(Result::err).map(|wrong| (rule.id.clone(), wrong)));
        }
        Ok(SelfTest { packs })
    }
}

/// None for a rule with no example.
fn test(rule: &Rule, rules: &Rules) -> Option<[Result<(), WrongAnswer>; 2]> {
    let example = rules.ruleset.packs()[rule.pack].pack.manifest().rules[rule.position].example.as_ref()?;
    let expect = |sample: &str, flagged: bool, otherwise: WrongAnswer| match fires(rule, sample, rules) {
        Ok(fired) if fired == flagged => Ok(()),
        Ok(_) => Err(otherwise),
        Err(cause) => Err(WrongAnswer::Failed(cause)),
    };
    Some([expect(&example.flagged, true, WrongAnswer::Missed), expect(&example.quiet, false, WrongAnswer::FalseAlarm)])
}

fn fires(rule: &Rule, sample: &str, rules: &Rules) -> Result<bool, String> {
    let sample = Sample::parse(sample).map_err(|error| error.to_string())?;
    let subjects: Arc<[_]> = sample.subjects.into();
    let outcome =
        rules.ruleset.run(Input { servers: &sample.servers, subjects: &subjects, secrets: &[], outgoing: &[] });
    if let Some((pack, failure)) = outcome.failures.first() {
        return Err(failure_text(&rules.plan.catalog.packs[*pack].name, failure, &outcome.mask));
    }
    let mut own = outcome.detections.iter().filter(|found| (found.pack, found.rule) == (rule.pack, rule.position));
    Ok(own.any(|found| found.confidence > Confidence::Low))
}
