//! A pack that misbehaves is stopped and named, and the other packs' findings stand.

use std::time::Duration;

use assay_engine::{PackFailure, check_patterns};
use assay_registry::{PrivateKey, Trust, sign};

use super::*;

const SHORT: Duration = Duration::from_millis(500);
const SMALL: usize = 16 << 20;

fn impatient() -> Limits {
    Limits { deadline: SHORT, ..Limits::default() }
}

fn cramped() -> Limits {
    Limits { memory_bytes: SMALL, ..Limits::default() }
}

/// Runs `unruly` between two honest packs, which share its patterns unless it has its own.
fn failure_on(limits: Limits, unruly: ActivePack, subjects: &Arc<[Subject]>) -> PackFailure {
    let honest = || active(plain(), &[MARKER], json!({}));
    let Outcome { detections, mut failures, mask } = run(&ruleset(limits, vec![honest(), unruly, honest()]), subjects);
    let found: Vec<_> = detections.iter().map(|found| (found.pack, found.excerpt.evidence.as_str())).collect();
    assert_eq!(found, [(0, "marker"), (2, "marker")], "{failures:?}");
    assert_eq!(failures.iter().map(|(pack, _)| *pack).collect::<Vec<_>>(), [1]);
    assert!(!mask.withholds());
    failures.remove(0).1
}

fn target() -> Arc<[Subject]> {
    tools(json!([{"name": "émile", "description": "A marker."}]))
}

fn failure(limits: Limits, what: &str) -> PackFailure {
    failure_on(limits, active(plain(), &[MARKER], json!({"do": what})), &target())
}

fn pattern_failure(limits: Limits, patterns: Vec<PatternSpec>, text: &str) -> String {
    let subjects = tools(json!([{"name": text, "description": "A marker."}]));
    let patterns = patterns.into_iter().chain(DRAFT.manifest.patterns.clone());
    failure_on(limits, active(with_patterns(patterns), &[MARKER], json!({})), &subjects).to_string()
}

#[test]
fn a_loop_is_stopped_in_every_export() {
    for what in ["loop in begin", "loop", "loop in the host", "loop in finish"] {
        assert_eq!(failure(impatient(), what), PackFailure::Deadline(SHORT), "{what}");
    }
}

#[test]
fn memory_and_stack_run_out() {
    assert_eq!(failure(cramped(), "hoard"), PackFailure::Memory(SMALL));
    assert_eq!(failure(Limits::default(), "recurse"), PackFailure::Stack);
}

#[test]
fn a_panic_and_a_refusal_show_their_messages() {
    let panic = failure(Limits::default(), "panic").to_string();
    assert!(panic.starts_with("crashed") && panic.ends_with("gave up on A marker."), "{panic}");
    assert_eq!(failure(Limits::default(), "refuse"), PackFailure::Settings("these settings will not do".into()));
}

#[test]
fn floods_are_refused() {
    assert_eq!(failure(Limits::default(), "flood"), PackFailure::Flood { what: "findings", limit: 256 + 32 + 1 });
    assert!(matches!(failure(Limits::default(), "long argument"), PackFailure::Trap(_)));
}

#[test]
fn each_invalid_answer_is_refused_with_its_cause() {
    for (what, cause) in [
        ("span past the end", "0..1048576 is not whole characters of a 6-byte field"),
        ("span in a character", "0..1 is not whole characters"),
        ("span backwards", "4..3 is not whole characters"),
        ("field", "has no field 4294967295"),
        ("pointer", "points at nothing in its subject"),
        ("fact", "points at nothing in its subject's facts"),
        ("subject", "given no subject 1048576"),
        ("pry", "given no subject 1048576"),
        ("rule", "has no rule 3"),
        ("severity", "reported high, above its declared medium"),
        ("arguments", "more than 8 arguments"),
    ] {
        let failure = failure(Limits::default(), what);
        assert!(matches!(&failure, PackFailure::Invalid(said) if said.contains(cause)), "{what}: {failure}");
    }
}

#[test]
fn a_pack_may_not_report_on_a_kind_that_it_was_not_shown() {
    let tool = target()[0].clone();
    let subjects = [tool.clone(), Subject { kind: SubjectKind::Prompt, ..tool }].into();
    let unruly = active(plain(), &[MARKER], json!({"do": "next subject"}));
    assert_eq!(
        failure_on(Limits::default(), unruly, &subjects),
        PackFailure::Invalid("it was given no subject 1".into())
    );
}

#[test]
fn an_unusable_pattern_fails_its_pack_and_its_build() {
    let regex = |source: &str| vec![PatternSpec::Regex(source.to_owned())];
    for (patterns, cause) in [
        (regex("(unclosed"), "unclosed group"),
        (regex("a*"), "matches empty text"),
        (regex("(?:(?:[a-z]{1,99}){9}){9}"), "compiles to more than 32 KiB"),
        (regex(&"a".repeat(5000)), "longer than the limit"),
        (regex(&format!("{}a{}", "(".repeat(900), ")".repeat(900))), "nested"),
        (vec![words(&["--"])], "must have from 1 to 32 words"),
        (vec![words(&["ab*"])], "stem"),
        (vec![words(&["same"]); 129], "more than 128 times"),
        (vec![words(&[]); 2049], "may have 2048 patterns"),
    ] {
        let manifest = Manifest { patterns: patterns.clone(), ..DRAFT.manifest.clone() };
        assert!(check_patterns(&manifest).is_err_and(|failure| failure.to_string().contains(cause)), "{cause}");
        let said = pattern_failure(Limits::default(), patterns, &"z".repeat(99));
        assert!(said.starts_with("declares an unusable pattern") && said.contains(cause), "{said}");
    }
}

/// Each is small, and reads to the end of its window for every letter.
fn slow_patterns() -> Vec<PatternSpec> {
    (1..=40).map(|length| PatternSpec::Regex(format!("z.*q{{{length}}}|z"))).collect()
}

#[test]
fn slow_patterns_share_one_deadline() {
    let said = pattern_failure(impatient(), slow_patterns(), &"z".repeat(200_000));
    assert!(said.ends_with("matching ran past the deadline"), "{said}");
}

#[test]
fn a_pack_that_is_out_of_time_takes_no_shared_pattern_with_it() {
    let shared = PatternSpec::Regex("needle".to_owned());
    let slow = with_patterns(slow_patterns().into_iter().chain([shared.clone()]));
    let packs = [slow, with_patterns([shared])].map(|pack| active(pack, &[ECHO], json!({"echo": "hits"})));
    let outcome = run(&ruleset(impatient(), packs.into()), &described(&format!("{} needle", "z".repeat(200_000))));
    assert!(matches!(outcome.failures[..], [(0, PackFailure::Pattern(_))]), "{:?}", outcome.failures);
    assert!(matches!(&outcome.detections[..], [found] if found.pack == 1 && found.excerpt.evidence == "needle"));
}

#[test]
fn patterns_that_hit_everywhere_are_stopped() {
    let said = pattern_failure(cramped(), vec![words(&["ha"]); 8], &"ha ".repeat(100_000));
    assert_eq!(said, format!("reported more than its limit of {} pattern hits in one batch", SMALL / 36));
}

#[test]
fn when_a_masking_pack_fails_all_text_is_withheld() {
    for what in ["panic", "secret", "vast secrets", "severity"] {
        let packs = vec![active(plain(), &[MARKER], json!({})), active(masking(), &[MARKER], json!({"do": what}))];
        let subjects = tools(json!([{"name": "a", "sk-a1b2c3d4": "The marker is sk-a1b2c3d4."}]));
        let Outcome { detections, failures, mask } = run(&ruleset(Limits::default(), packs), &subjects);
        assert!(matches!(failures[..], [(1, _)]), "{what}: {failures:?}");
        assert!(mask.withholds() && mask.apply("anything") == "[withheld]", "{what}");
        let [Detection { args, pointer, excerpt, .. }] = &detections[..] else { panic!("{what}: {detections:?}") };
        let shown = [&args[0], pointer, &excerpt.before, &excerpt.evidence, &excerpt.after];
        assert_eq!(shown, ["[withheld]", "[withheld]", "", "[withheld]", ""], "{what}");
    }
}

/// The engine compiles only a `Pack`, and a changed file never becomes one.
#[test]
fn a_pack_changed_by_one_byte_is_refused() {
    let key = PrivateKey::generate().unwrap();
    let trust = Trust::default().with("test", key.public_key());
    let signed = sign(&pack_file(|_| {}), &key).unwrap();
    for at in (0..signed.len()).step_by(signed.len() / 200).chain([signed.len() - 1]) {
        let mut changed = signed.clone();
        changed[at] ^= 1;
        assert!(Pack::verify(changed.into(), &trust).is_err(), "byte {at}");
    }
    let whole = Arc::new(Pack::verify(signed.into(), &trust).unwrap());
    assert_eq!(evidence(&ruleset(Limits::default(), vec![active(whole, &[MARKER], json!({}))]), "marker"), ["marker"]);
}
