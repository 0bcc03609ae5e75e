//! The promises of the two scores.

use assay_model::{Confidence, Severity, Target};
use proptest::prelude::*;
use proptest::sample::select;

use super::{Hit, PLAIN_RULES, Scene, hit, judged, seeded, words};
use crate::Settings;

fn any_hit(rules: &'static [&'static str]) -> impl Strategy<Value = Hit> {
    let parts = (select(rules), select(Severity::ALL), select(Confidence::ALL), 0..4usize, 0..6usize);
    parts.prop_map(|(rule, severity, confidence, tool, place)| Hit {
        rule,
        severity,
        confidence,
        tool,
        span: place * 10..place * 10 + 5,
    })
}

/// Short lists as often as long ones, since a long one nearly always scores 0.
fn any_hits(rules: &'static [&'static str]) -> impl Strategy<Value = Vec<Hit>> {
    prop_oneof![prop::collection::vec(any_hit(rules), 0..6), prop::collection::vec(any_hit(rules), 0..60)]
}

fn score(hits: &[Hit]) -> u8 {
    judged(hits).score.unwrap()
}

fn verbose(hits: &[Hit]) -> Target {
    Scene::new(Settings { list_low_confidence: true, ..Settings::default() }).judge(hits)
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn every_lost_point_belongs_to_a_finding(hits in any_hits(&PLAIN_RULES)) {
        let target = judged(&hits);
        let points: usize = target.findings.iter().map(|finding| usize::from(finding.points)).sum();
        prop_assert_eq!(points + usize::from(target.score.unwrap()), 100);
    }

    #[test]
    fn a_new_finding_never_raises_the_score_or_softens_the_verdict(
        mut hits in any_hits(&PLAIN_RULES),
        new in any_hit(&PLAIN_RULES),
    ) {
        let before = judged(&hits);
        hits.push(new);
        let after = judged(&hits);
        prop_assert!(after.score <= before.score);
        prop_assert!(after.verdict >= before.verdict);
    }

    #[test]
    fn repeats_saturate(one in any_hit(&PLAIN_RULES), copies in 3..200usize) {
        let spread = |count: usize| {
            let hits: Vec<Hit> = (0..count).map(|tool| Hit { tool, ..one.clone() }).collect();
            100 - usize::from(Scene::with_tools(Settings::default(), count).judge(&hits).score.unwrap())
        };
        prop_assert_eq!(spread(copies), spread(3));
        prop_assert!(2 * spread(copies) <= 3 * spread(1));
    }

    #[test]
    fn a_critical_threat_scores_under_40(
        mut hits in any_hits(&PLAIN_RULES),
        confidence in select(&Confidence::ALL[1..]),
    ) {
        hits.push(Hit { confidence, ..hit("core/threat", Severity::Critical) });
        prop_assert!(score(&hits) < 40);
    }

    #[test]
    fn capabilities_and_hygiene_never_score_under_70(hits in any_hits(&PLAIN_RULES[4..])) {
        prop_assert!(score(&hits) >= 70);
    }

    #[test]
    fn low_confidence_decides_nothing(hits in any_hits(&PLAIN_RULES)) {
        let sure: Vec<Hit> = hits.iter().filter(|hit| hit.confidence > Confidence::Low).cloned().collect();
        let (all, sure) = (verbose(&hits), judged(&sure));
        prop_assert_eq!((all.score, all.verdict), (sure.score, sure.verdict));
        prop_assert_eq!(all.findings.len(), sure.findings.len() + judged(&hits).low_confidence);
        for (listed, alone) in all.findings.iter().zip(&sure.findings) {
            prop_assert_eq!((&listed.fingerprint, listed.points), (&alone.fingerprint, alone.points));
        }
    }

    #[test]
    fn the_order_of_detections_changes_nothing(
        (hits, shuffled) in any_hits(&PLAIN_RULES).prop_flat_map(|hits| (Just(hits.clone()), Just(hits).prop_shuffle())),
    ) {
        prop_assert_eq!(serde_json::to_string(&verbose(&hits))?, serde_json::to_string(&verbose(&shuffled))?);
    }

    #[test]
    fn quality_does_not_depend_on_size(hits in any_hits(&["extra/undocumented", "extra/untyped"]), times in 2..20usize) {
        let copy = |round: usize| hits.iter().map(move |hit| Hit { tool: hit.tool + 4 * round, ..hit.clone() });
        let large = Scene::with_tools(Settings::default(), 4 * times).judge(&(0..times).flat_map(copy).collect::<Vec<_>>());
        prop_assert_eq!(large.quality_score, judged(&hits).quality_score);
    }
}

#[test]
fn points_are_as_documented() {
    let table = [
        ("core/threat", [0, 5, 15, 40, 65]),
        ("core/weakness", [0, 3, 8, 35, 45]),
        ("core/capability", [0, 1, 2, 5, 10]),
        ("core/hygiene", [0, 1, 2, 3, 5]),
    ];
    for (rule, points) in table {
        let lost: Vec<u8> = Severity::ALL.iter().map(|severity| 100 - score(&[hit(rule, *severity)])).collect();
        assert_eq!(lost, points, "{rule}");
    }
}

#[test]
fn the_caps_bind() {
    let everywhere = |rules: &[&'static str]| -> Vec<Hit> {
        rules.iter().flat_map(|rule| (0..4).map(|tool| Hit { tool, ..hit(rule, Severity::Critical) })).collect()
    };
    assert_eq!(score(&everywhere(&PLAIN_RULES[6..])), 90);
    assert_eq!(score(&everywhere(&PLAIN_RULES[4..])), 70);
    assert_eq!(score(&everywhere(&PLAIN_RULES)), 0);
}

#[test]
fn quality_is_the_weighted_share_of_definitions() {
    let quality = |hits: &[Hit]| judged(hits).quality_score;
    let medium = hit("extra/undocumented", Severity::Medium);
    assert_eq!(quality(&[hit("core/hygiene", Severity::High)]), Some(100));
    assert_eq!(quality(&[medium.clone(), Hit { tool: 1, ..medium.clone() }]), Some(75));
    assert_eq!(quality(&[medium.clone(), Hit { span: 50..60, ..medium.clone() }]), Some(87), "a rule counts once");
    assert_eq!(quality(&[medium, hit("extra/untyped", Severity::High)]), Some(75), "a tool loses at most its share");
}

#[test]
fn quality_is_null_when_it_was_not_measured() {
    let without_rules = Scene::new(Settings { ignore: words(&["extra"]), ..Settings::default() });
    assert_eq!(without_rules.judge(&[]).quality_score, None);
    let cut_short = Scene { errors: words(&["cut off"]), ..Scene::new(Settings::default()) };
    assert_eq!(cut_short.judge(&[hit("core/threat", Severity::High)]).quality_score, None);
}
