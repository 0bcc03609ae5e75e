//! Batches, instances and threads must not show in the results.

use super::*;

fn both_rules() -> Ruleset {
    ruleset(Limits::default(), vec![active(masking(), &[MARKER, ROLL_CALL], json!({}))])
}

fn listing(count: usize) -> Arc<[Subject]> {
    let tool = |index: usize| json!({"description": format!("Marker {index} has sk-key{index}x. A marker.")});
    tools((0..count).map(tool).collect::<Value>())
}

fn roll(ruleset: &Ruleset, count: usize) -> Vec<(usize, usize)> {
    let called = detections(ruleset, &listing(count)).into_iter().filter(|found| found.rule == ROLL_CALL);
    called.map(|found| (found.subject, found.args[0].parse().unwrap())).collect()
}

#[test]
fn a_stateful_rule_sees_every_subject_in_order_and_remembers_no_other_target() {
    let ruleset = both_rules();
    for count in [3, 3, 1000, 1000, 3] {
        assert_eq!(roll(&ruleset, count), (0..count).zip(0..).collect::<Vec<_>>());
    }
}

#[test]
fn results_are_the_same_under_and_over_the_batch_threshold_run_after_run() {
    let ruleset = both_rules();
    let results = |count| detections(&ruleset, &listing(count)).iter().map(|found| format!("{found:?}")).collect();
    let whole: Vec<String> = results(700);
    assert_eq!(whole.len(), 3 * 700);
    for count in [1, 250, 251, 256, 257, 700, 700, 700] {
        assert!(results(count) == whole[..3 * count], "{count} tools");
    }
}

#[test]
fn targets_that_run_at_once_do_not_mix() {
    let ruleset = &both_rules();
    std::thread::scope(|scope| {
        for count in [5, 50, 200, 400] {
            scope.spawn(move || assert_eq!(roll(ruleset, count), (0..count).zip(0..).collect::<Vec<_>>()));
        }
    });
}

#[test]
fn only_the_rules_that_are_on_report() {
    let ruleset = ruleset(Limits::default(), vec![active(plain(), &[ROLL_CALL], json!({"echo": "hits"}))]);
    let rules: Vec<usize> = detections(&ruleset, &listing(2)).iter().map(|found| found.rule).collect();
    assert_eq!(rules, [ROLL_CALL; 2]);
}

#[test]
fn a_large_subject_may_have_many_findings() {
    let text = "This one sentence has the marker. ".repeat(3000);
    assert_eq!(evidence(&ruleset(Limits::default(), vec![active(plain(), &[MARKER], json!({}))]), &text).len(), 3000);
}
