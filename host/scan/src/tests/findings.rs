//! Which detections become findings, with what wording and what fingerprint.

use std::collections::BTreeSet;

use assay_model::Severity::{Critical, High, Medium};
use assay_model::{Confidence, Severity, Target};
use proptest::prelude::*;
use proptest::sample::select;

use super::{Hit, Scene, hit, judged, seeded, words};
use crate::Settings;

fn rules(target: &Target) -> Vec<&str> {
    target.findings.iter().map(|finding| &*finding.rule).collect()
}

fn fingerprints(target: &Target) -> BTreeSet<String> {
    target.findings.iter().map(|finding| finding.fingerprint.clone()).collect()
}

#[test]
fn a_rule_supersedes_only_what_it_overlaps_and_outweighs() {
    let specific = hit("extra/specific", High);
    let cases = [
        (specific.clone(), true),
        (Hit { span: 19..40, severity: Critical, ..specific.clone() }, true),
        (Hit { span: 20..40, ..specific.clone() }, false),
        (Hit { span: 0..10, ..specific.clone() }, false),
        (Hit { tool: 1, ..specific.clone() }, false),
        (Hit { severity: Medium, ..specific.clone() }, false),
        (Hit { severity: Critical, confidence: Confidence::Medium, ..specific.clone() }, false),
        (Hit { confidence: Confidence::Low, ..specific }, false),
        (hit("extra/mild", Critical), false),
        (hit("acme/rules/usurper", Critical), false),
    ];
    for (other, hides) in cases {
        let target = judged(&[hit("core/threat", High), other.clone()]);
        assert_eq!(!rules(&target).contains(&"core/threat"), hides, "{other:?}");
    }
}

#[test]
fn a_finding_that_is_itself_superseded_hides_nothing() {
    let chain = ["core/threat", "extra/specific", "extra/most-specific"].map(|rule| hit(rule, High));
    assert_eq!(rules(&judged(&chain)), ["core/threat", "extra/most-specific"]);
}

#[test]
fn of_two_rules_that_supersede_each_other_one_is_left() {
    assert_eq!(rules(&judged(&[hit("extra/pong", High), hit("extra/ping", High)])), ["extra/ping"]);
}

#[test]
fn a_denied_finding_is_not_hidden_by_one_that_is_allowed() {
    let hits = [hit("core/capability", Medium), hit("extra/specific", Medium)];
    assert_eq!(rules(&judged(&hits)), ["extra/specific"]);
    let denying = Scene::new(Settings { deny: words(&["capability"]), ..Settings::default() });
    assert_eq!(rules(&denying.judge(&hits)), ["extra/specific", "core/capability"]);
}

#[test]
fn a_rule_reports_once_for_a_place_at_its_strongest() {
    let first = hit("core/threat", Medium);
    let unsure = Hit { severity: Critical, confidence: Confidence::Low, ..first.clone() };
    let hits =
        [first.clone(), unsure, Hit { severity: High, span: 15..30, ..first.clone() }, Hit { span: 40..50, ..first }];
    let grades: Vec<_> = judged(&hits).findings.iter().map(|finding| finding.severity).collect();
    assert_eq!(grades, [High, Medium]);
}

#[test]
fn findings_come_worst_first() {
    let hits = [
        hit("core/hygiene", Critical),
        hit("core/capability", Critical),
        hit("core/threat", Medium),
        hit("core/weakness", High),
        hit("core/other-threat", High),
    ];
    let expected = ["core/other-threat", "core/weakness", "core/threat", "core/capability", "core/hygiene"];
    assert_eq!(rules(&judged(&hits)), expected);
}

#[test]
fn arguments_fill_the_message_once_in_the_chosen_language_or_else_english() {
    let scene = Scene::new(Settings { language: "es".to_owned(), ..Settings::default() });
    let target = scene.judge(&[hit("core/threat", High), hit("core/weakness", High)]);
    let messages: Vec<_> = target.findings.iter().map(|finding| finding.message.as_str()).collect();
    assert_eq!(messages, ["b tras {1}", "{1} then b {x} {"]);
}

#[test]
fn fingerprints_survive_moved_lines_reordered_tools_and_another_language() {
    let first = hit("core/threat", High);
    let before = judged(&[first.clone(), Hit { tool: 1, ..hit("core/weakness", High) }]);
    let mut scene = Scene::new(Settings { language: "es".to_owned(), ..Settings::default() });
    scene.tools.reverse();
    let after =
        scene.judge(&[Hit { tool: 3, span: 70..80, ..first.clone() }, Hit { tool: 2, ..hit("core/weakness", High) }]);
    assert_ne!(before.findings[0].location, after.findings[0].location);
    assert_eq!(fingerprints(&before), fingerprints(&after));
    assert!(fingerprints(&before).is_disjoint(&fingerprints(&judged(&[Hit { tool: 2, ..first }]))));
}

#[test]
fn a_huge_name_is_cut_visibly() {
    let scene = Scene { tools: vec!["é".repeat(100_000)], ..Scene::new(Settings::default()) };
    assert_eq!(*scene.judge(&[hit("core/threat", High)]).findings[0].subject.name, "é".repeat(256) + "…");
}

fn overlapping_hits() -> impl Strategy<Value = Vec<Hit>> {
    let rules = &[
        "core/threat",
        "core/capability",
        "extra/specific",
        "extra/most-specific",
        "extra/mild",
        "extra/ping",
        "extra/pong",
    ];
    let parts = (select(rules), select(Severity::ALL), select(Confidence::ALL), 0..2usize, 0..30usize, 0..20usize);
    let hit = parts.prop_map(|(rule, severity, confidence, tool, start, length)| Hit {
        rule,
        severity,
        confidence,
        tool,
        span: start..start + length,
    });
    prop::collection::vec(hit, 0..12)
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn hiding_never_changes_the_verdict(
        hits in overlapping_hits(),
        fail_on in select(assay_model::FailOn::ALL),
        deny in select(vec![vec![], vec!["capability"], vec!["core/threat"]]),
    ) {
        let scene = Scene::new(Settings { fail_on: Some(fail_on), deny: words(&deny), ..Settings::default() });
        let worst_alone = hits.iter().map(|hit| scene.judge(std::slice::from_ref(hit)).verdict).max();
        prop_assert_eq!(scene.judge(&hits).verdict, worst_alone.unwrap_or(assay_model::Verdict::Allow));
    }

    #[test]
    fn fingerprints_are_unique_even_among_tools_of_one_name(hits in overlapping_hits()) {
        let scene = Scene { tools: words(&["twin", "twin"]), ..Scene::new(Settings::default()) };
        let target = scene.judge(&hits);
        prop_assert_eq!(fingerprints(&target).len(), target.findings.len());
    }
}
