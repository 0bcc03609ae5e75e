//! A real pack that fails, as the report tells it.

use std::path::Path;

use assay_author::Author;
use assay_collect::{Source, collect};
use assay_engine::{ActivePack, CacheFolder, Engine, Limits, Ruleset};
use assay_model::Verdict;
use assay_registry::{Pack, assemble};

use super::*;
use crate::scanner::Rules;

#[test]
fn a_pack_that_fails_is_named_and_leaves_the_target_incomplete() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/packs/unruly");
    let draft = Author::new().unwrap().compile(&folder).unwrap();
    let home = tempfile::tempdir().unwrap();
    let file = home.path().join("tools.json");
    std::fs::write(&file, r#"{"tools": [{"name": "a", "description": "A marker for sk-a1b2c3d4."}]}"#).unwrap();
    let engine = Engine::new(Limits::default(), Some(CacheFolder::new(home.path().join("cache")))).unwrap();

    let scan = |what: &str, masks: bool| {
        let packs = [("test/honest", true, ""), ("test/unruly", masks, what)].map(|(name, masks, what)| {
            let manifest = Manifest { name: name.to_owned(), masks, ..draft.manifest.clone() };
            let pack = Pack::admit_unsigned(assemble(&draft.component, &manifest).unwrap().into()).unwrap();
            ActivePack { pack: Arc::new(pack), rules: vec![0], settings: json!({"do": what}).to_string() }
        });
        let settings = Settings::default();
        let plan = Plan::new(Catalog::new(&packs.each_ref().map(|active| active.pack.manifest()), "en"), &settings);
        let rules = Rules {
            plan: plan.unwrap(),
            ruleset: Ruleset::new(&engine, packs.into()),
            reviewer: None,
            warnings: Vec::new(),
        };
        let collected = collect(&Source::File(file.clone()), &settings.collect);
        rules.assess(vec![(collected, &Default::default())]).targets.remove(0)
    };

    assert!(scan("", false).complete);
    for (what, masks, cause, evidence) in [
        ("panic", false, "gave up on A marker for [masked].", "marker"),
        ("recurse", false, "exhausted its stack", "marker"),
        ("flood", false, "findings", "marker"),
        ("pointer", false, "points at nothing in its subject", "marker"),
        (
            "panic",
            true,
            "crashed; the target's text is withheld, because its secrets could not be masked",
            "[withheld]",
        ),
    ] {
        let target = scan(what, masks);
        assert_eq!((target.complete, target.verdict, target.score), (false, Verdict::Incomplete, None), "{what}");
        let [error] = &target.errors[..] else { panic!("{what}: {:?}", target.errors) };
        assert!(error.starts_with("the pack `test/unruly` ") && error.ends_with(cause), "{error}");
        let found: Vec<_> = target.findings.iter().map(|found| (&*found.rule, &*found.excerpt.evidence)).collect();
        assert_eq!(found, [("test/honest/marker", evidence)]);
        assert!(!serde_json::to_string(&target).unwrap().contains("a1b2c3d4"));
    }
}
