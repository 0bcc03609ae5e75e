//! Settings files: their layers, their suppressions, and what a found one cannot do.

use std::time::Duration;

use assay_model::Severity::{Critical, High, Medium};
use assay_model::{FailOn, Finding, Kind, Origin, Report, Verdict};
use jiff::Timestamp;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};

use super::policies::under;
use super::*;
use crate::SettingsFile;
use crate::settings_file::Choice::{self, Found, Named, User};
use crate::suppressions::review;

const TOML: &str = "mcp-assay.toml";
const LIST: &str = ".mcpverifyignore";

fn with(files: &[(Choice, &str, &str)], mut settings: Settings) -> Settings {
    let parse =
        |(choice, name, text): &(Choice, &str, &str)| SettingsFile::parse((*name).into(), (*text).to_owned(), *choice);
    settings.packs.settings_files = files.iter().map(|file| Arc::new(parse(file).unwrap())).collect();
    settings
}

fn one(choice: Choice, name: &str, text: &str) -> Settings {
    with(&[(choice, name, text)], Settings::default())
}

fn suppress(keys: &str) -> String {
    format!("[[suppress]]\nreason = 'reviewed'\n{keys}\n")
}

fn warnings(scene: &Scene, checked: &str, hits: &[Hit]) -> Vec<String> {
    let (plan, now) = (plan(&scene.settings).unwrap(), Timestamp::now());
    let target = Target { checked: words(&[checked]), origin: "f".into(), ..scene.judge(hits) };
    let mut report =
        Report { targets: vec![target], warnings: plan.warnings(now), ..Report::not_started(String::new()) };
    report.settings_effects = crate::suppressions::effects(&report.targets, &plan);
    review(&mut report, &plan, now);
    report.warnings
}

#[test]
fn flags_win_over_the_project_and_the_project_over_the_user() {
    let user =
        (User, "settings.toml", "fail_on = 'low'\nmin_score = 50\ndeny = 'hygiene'\n[profiles.ci]\nextends = 'light'");
    let project = (Named, TOML, "fail_on = 'MEDIUM'\nignore = ['extra']\ndeny = ['capability']");
    let gates = |flags| {
        let plan = plan(&with(&[user, project], flags)).unwrap();
        (plan.gates.fail_on, plan.provenance.fail_on, plan.gates.min_score, plan.provenance.min_score, plan.gates.deny)
    };
    let denied = || words(&["hygiene", "capability"]);
    assert_eq!(gates(Settings::default()), (FailOn::Medium, Origin::Project, Some(50), Origin::User, denied()));
    let flags = Settings { profile: Some("CI".into()), min_score: Some(5), ..Settings::default() };
    assert_eq!(gates(flags), (FailOn::Critical, Origin::Profile, Some(5), Origin::Flag, denied()));

    let selecting = plan(&with(&[user, project], Settings { select: words(&["extra/ping"]), ..Settings::default() }));
    assert_eq!(selecting.unwrap().rules(true).map(|rule| &*rule.id).collect::<Vec<_>>(), ["extra/ping"]);
}

#[test]
fn a_suppression_covers_what_meets_all_of_its_keys() {
    let hits = [hit("core/weakness", High), Hit { tool: 1, ..hit("core/other-weakness", High) }];
    let fingerprint = format!("fingerprint = '{}'", judged(&hits).findings[1].fingerprint);
    for (keys, expected) in [
        ("rule = 'core/weakness'", &["tool0"][..]),
        ("rule = 'weakness'", &["tool0", "tool1"]),
        ("rule = 'core'\nsubject = '*1'", &["tool1"]),
        ("server = 'not*'\nexpires = 2999-01-01", &["tool0", "tool1"]),
        ("server = 'other'", &[]),
        ("path = './f'\nsubject = 'tool0'", &["tool0"]),
        ("path = 'g/**'", &[]),
        ("rule = 'core'\nexpires = 2020-01-01", &[]),
        (fingerprint.as_str(), &["tool1"]),
    ] {
        let target = Scene::new(one(Found, TOML, &suppress(keys))).judge(&hits);
        let suppressed = target.findings.iter().skip_while(|finding| finding.blocks && finding.points == 35);
        assert_eq!(suppressed.map(|finding| &*finding.subject.name).collect::<Vec<_>>(), expected, "{keys}");
        assert_eq!(target.verdict, if expected.len() == 2 { Verdict::Allow } else { Verdict::Block }, "{keys}");
    }
}

#[test]
fn paths_match_as_in_gitignore() {
    for (pattern, file, expected) in [
        ("*.test.js", "src/a.test.js", true),
        ("**/__tests__/**", "__tests__/a/b.js", true),
        ("vendor/", "a/vendor/b.json", true),
        ("/vendor", "a/vendor/b.json", false),
        ("a\\*.json", "a/b.json", true),
        ("a/*.json", "a/b/c.json", false),
    ] {
        let file_of = SettingsFile::parse(TOML.into(), suppress(&format!("path = '{pattern}'")), Found).unwrap();
        assert_eq!(!file_of.accepted.covering(file.as_ref()).is_empty(), expected, "{pattern}");
    }
}

#[test]
fn an_ignore_list_names_rules_tools_and_files() {
    for (line, suppressed) in
        [("sec-900", 2), ("tool1 # ours", 1), ("tool*", 2), ("# tool0", 0), ("**/f", 2), ("tool0:45:SEC-900", 1)]
    {
        let hits = [hit("core/threat", High), Hit { tool: 1, ..hit("core/threat", High) }];
        let count = |choice| {
            let findings = Scene::new(one(choice, LIST, line)).judge(&hits).findings;
            findings.iter().filter(|finding| finding.suppressed.is_some()).count()
        };
        assert_eq!((count(Named), count(Found)), (suppressed, 0), "{line}");
    }
}

#[test]
fn an_entry_is_stale_only_where_it_could_have_matched() {
    let stale = |choice, keys: &str, checked: &str, errors: &[&str]| {
        let scene = Scene { errors: words(errors), ..Scene::new(one(choice, TOML, &suppress(keys))) };
        warnings(&scene, checked, &[hit("core/weakness", High)]).iter().any(|warning| warning.contains("is stale"))
    };
    assert!(stale(Found, "rule = 'core/hygiene'", "definitions", &[]));
    assert!(stale(User, "server = 'notes'\nsubject = 'gone'", "definitions", &[]));
    assert!(!stale(User, "subject = 'gone'", "definitions", &[]));
    assert!(!stale(Found, "rule = 'core/hygiene'", "definitions", &["it timed out"]));
    assert!(!stale(Found, "subject = 'gone'", "launch", &[]));
    for keys in ["rule = 'core/weakness'", "rule = 'extra/launcher'", "server = 'other'", "path = 'other'"] {
        assert!(!stale(Found, keys, "definitions", &[]), "{keys}");
    }
}

#[test]
fn no_file_suppresses_what_the_policy_blocks_on() {
    let scene = Scene::new(with(&[(Named, TOML, &suppress("rule = 'core'"))], under("", Settings::default())));
    let hits = [hit("core/threat", Critical), hit("core/weakness", Medium)];
    let target = scene.judge(&hits);
    let states: Vec<_> = target.findings.iter().map(|it| (it.blocks, it.suppressed.is_some())).collect();
    assert_eq!((target.verdict, states), (Verdict::Block, vec![(true, false), (false, true)]));
    assert!(warnings(&scene, "definitions", &hits)[0].contains("that the policy blocks on (1 matched)"));
}

#[test]
fn a_found_file_loosens_weaknesses_alone_and_the_report_says_so() {
    let text = "fail_on = 'none'\nignore = ['core']\ntimeout = 0.001\nrepeat = 1";
    let scene = Scene::new(one(Found, TOML, text));
    assert_eq!(scene.judge(&[hit("core/weakness", Critical)]).verdict, Verdict::Allow);
    assert_eq!(scene.judge(&[hit("core/threat", High)]).verdict, Verdict::Block);
    assert_eq!((scene.settings.packs.timeout(), scene.settings.packs.repeat()), (Duration::from_secs(30), 3));
    let said = warnings(&scene, "definitions", &[]);
    assert!(said.len() == 4 && said.iter().all(|it| it.ends_with("add --settings mcp-assay.toml")), "{said:?}");

    let scene = Scene::new(one(Named, TOML, text));
    assert_eq!(scene.judge(&[hit("core/threat", High)]).verdict, Verdict::Allow);
    assert_eq!((scene.settings.packs.timeout(), scene.settings.packs.repeat()), (Duration::from_millis(1), 1));
}

const RULES: [&str; 9] = [
    "core/threat",
    "core/other-threat",
    "core/weakness",
    "core/capability",
    "extra/specific",
    "extra/most-specific",
    "extra/mild",
    "extra/ping",
    "extra/pong",
];

fn any_rules() -> impl Strategy<Value = Vec<&'static str>> {
    prop_oneof![2 => Just(Vec::new()), 1 => subsequence([&RULES[..], &["core", "extra"]].concat(), 1..3)]
}

fn any_gates() -> impl Strategy<Value = String> {
    (prop::option::of(select(FailOn::ALL)), prop::option::of(0..100u8)).prop_map(|(level, minimum)| {
        let level = level.map(|level| format!("fail_on = '{level}'\n"));
        level.into_iter().chain(minimum.map(|minimum| format!("min_score = {minimum}\n"))).collect()
    })
}

fn any_profile() -> impl Strategy<Value = Option<&'static str>> {
    prop::option::weighted(0.3, select(vec!["light", "aggressive", "own"]))
}

fn any_file() -> impl Strategy<Value = String> {
    let lists = (any_rules(), any_rules(), any_rules(), any_rules());
    let wide = prop::option::weighted(0.3, select(vec!["subject = 'tool0'", "server = '*'", "path = '**'"]));
    (any_gates(), any_profile(), lists, any_gates(), wide).prop_map(|(gates, profile, lists, own, wide)| {
        let (deny, chosen, ignore, accepted) = lists;
        let profile = profile.map(|name| format!("profile = '{name}'\n")).unwrap_or_default();
        let keys = accepted.iter().map(|rule| format!("rule = '{rule}'")).chain(wide.map(str::to_owned));
        let entries: String = keys.map(|keys| suppress(&keys)).collect();
        format!(
            "{gates}{profile}deny = {deny:?}\nselect = {chosen:?}\nignore = {ignore:?}\n[profiles.own]\n{own}{entries}"
        )
    })
}

fn any_hits() -> impl Strategy<Value = Vec<Hit>> {
    let any = (select(RULES.to_vec()), select(Severity::ALL), 0..2usize);
    prop::collection::vec(any.prop_map(|(rule, severity, tool)| Hit { tool, ..hit(rule, severity) }), 1..7)
}

proptest! {
    #![proptest_config(Config { cases: 600, ..seeded() })]

    #[test]
    fn no_found_file_lifts_a_threats_block_hides_a_threat_or_completes_a_scan(
        (user, found) in (prop::option::of(any_file()), any_file()),
        list in subsequence(vec!["SEC-900", "*", "**/*", "tool0:1:SEC-900"], 0..3),
        (fail_on, profile, deny) in (prop::option::weighted(0.2, select(FailOn::ALL)), any_profile(), any_rules()),
        (hits, errors) in (any_hits(), subsequence(vec!["it timed out"], 0..=1)),
    ) {
        let list = list.join("\n");
        let user = user.as_deref().map(|text| (User, "settings.toml", text));
        let judge = |found: &[(Choice, &str, &str)], hits: &[Hit]| {
            let flags = Settings { fail_on, profile: profile.map(str::to_owned), deny: words(&deny), ..Settings::default() };
            let settings = with(&[user.as_slice(), found].concat(), flags);
            plan(&settings).is_ok().then(|| Scene { errors: words(&errors), ..Scene::new(settings) }.judge(hits))
        };
        // Settings that are refused end the scan with an error, which is no pass.
        let judged = judge(&[], &hits).zip(judge(&[(Found, TOML, &found), (Found, LIST, &list)], &hits));
        let Some((alone, cloned)) = judged else { return Ok(()) };

        for threat in alone.findings.iter().filter(|finding| finding.kind == Kind::Threat) {
            let is_kept = |it: &Finding| {
                it.fingerprint == threat.fingerprint && it.suppressed == threat.suppressed && it.blocks >= threat.blocks
            };
            prop_assert!(cloned.findings.iter().any(is_kept), "{threat:?}");
        }
        let is_threat = |hit: &&Hit| !["core/weakness", "core/capability", "extra/mild"].contains(&hit.rule);
        let threats: Vec<Hit> = hits.iter().filter(is_threat).cloned().collect();
        if judge(&[], &threats).is_some_and(|target| target.verdict == Verdict::Block) {
            prop_assert_eq!(cloned.verdict, Verdict::Block);
        }
        prop_assert!(alone.complete || !cloned.complete);
    }
}
