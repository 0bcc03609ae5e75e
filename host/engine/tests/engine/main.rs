//! The engine as a pack meets it. Every test runs `fixtures/packs/unruly`, built with the real toolchain.
#![cfg(test)]

mod cache;
mod disguises;
mod fields;
mod masks;
mod misbehaviour;
mod patterns;
mod streaming;

use std::path::Path;
use std::sync::{Arc, LazyLock};

use assay_author::{Author, Draft};
use assay_engine::{ActivePack, CacheFolder, Detection, Engine, Input, Limits, Outcome, Ruleset};
use assay_model::json::{Document, Syntax};
use assay_model::{Manifest, PatternSpec, Subject, SubjectKind};
use assay_registry::{Pack, assemble};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

/// The pack's rules.
const MARKER: usize = 0;
const ROLL_CALL: usize = 1;
const ECHO: usize = 2;

static DRAFT: LazyLock<Draft> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/packs/unruly");
    Author::new().unwrap().compile(&folder).unwrap_or_else(|error| panic!("{error}"))
});

/// The test pack's file, with a manifest that does not mask unless `edit` says so.
fn pack_file(edit: impl FnOnce(&mut Manifest)) -> Vec<u8> {
    let mut manifest = Manifest { masks: false, ..DRAFT.manifest.clone() };
    edit(&mut manifest);
    assemble(&DRAFT.component, &manifest).unwrap()
}

fn pack(edit: impl FnOnce(&mut Manifest)) -> Arc<Pack> {
    Arc::new(Pack::admit_unsigned(pack_file(edit).into()).unwrap())
}

fn plain() -> Arc<Pack> {
    pack(|_| {})
}

fn masking() -> Arc<Pack> {
    pack(|manifest| manifest.masks = true)
}

fn with_patterns(patterns: impl IntoIterator<Item = PatternSpec>) -> Arc<Pack> {
    pack(|manifest| manifest.patterns = patterns.into_iter().collect())
}

fn words(phrases: &[&str]) -> PatternSpec {
    PatternSpec::Words(phrases.iter().map(|phrase| (*phrase).to_owned()).collect())
}

fn active(pack: Arc<Pack>, rules: &[usize], settings: Value) -> ActivePack {
    ActivePack { pack, rules: rules.to_vec(), settings: settings.to_string() }
}

fn ruleset(limits: Limits, packs: Vec<ActivePack>) -> Ruleset {
    let cache = CacheFolder::new(Path::new(env!("CARGO_TARGET_TMPDIR")).join("engine-cache"));
    Ruleset::new(&Engine::new(limits, Some(cache)).unwrap(), packs)
}

/// The pack, reporting all that it is shown of `what`.
fn echoing(pack: Arc<Pack>, what: &str) -> Ruleset {
    let limits = Limits { findings_per_subject: 1 << 20, ..Limits::default() };
    ruleset(limits, vec![active(pack, &[ECHO], json!({"echo": what}))])
}

/// The items of a JSON array.
fn tools(array: impl ToString) -> Arc<[Subject]> {
    let document = Arc::new(Document::parse(array.to_string(), Syntax::Strict).unwrap());
    let tool = |id| Subject::new(SubjectKind::Tool, "tool".to_owned(), Arc::clone(&document), id);
    document.root().items().map(|item| tool(item.id())).collect()
}

fn described(text: &str) -> Arc<[Subject]> {
    tools(json!([{"description": text}]))
}

fn run(ruleset: &Ruleset, subjects: &Arc<[Subject]>) -> Outcome {
    ruleset.run(Input { servers: &["server".to_owned()], subjects, secrets: &[], outgoing: &[] })
}

fn detections(ruleset: &Ruleset, subjects: &Arc<[Subject]>) -> Vec<Detection> {
    let outcome = run(ruleset, subjects);
    assert_eq!(outcome.failures, []);
    outcome.detections
}

fn evidence(ruleset: &Ruleset, text: &str) -> Vec<String> {
    detections(ruleset, &described(text)).into_iter().map(|detection| detection.excerpt.evidence).collect()
}

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() }
}

/// Any characters, among pieces that folding, splitting and decoding treat specially.
fn awkward_text() -> impl Strategy<Value = String> {
    let pieces = "marker|MARKER|mаrkеr|mar\u{200b}ker|ｍａｒｋｅｒ|sk-a1b2c3d4|apiKey|HTTPServer| | | |\n|\r\n|. |。|！|e.g. |1. |\"|\\|\
        ß|İ|ﬁ|㏂|⒈|…|\u{fdfa}|é|e\u{301}|\u{301}|\u{1100}|\u{1161}|か|\u{3099}|漢|не|ΣΑΣ|😀|\u{200b}|\u{feff}|\u{e0061}|\
        \u{e0151}|\u{1b}[|\u{1b}[31m|\u{9b}|\0|%|%20|%41|%e2%80|%25|&#105;|&amp;|&|\\x41|\\u00e9|bWFya2VyIG1hcmtlcg==|6d 61 72 6b |\
        a b c d |0x|rekram|znexre|m4rk3r";
    let piece = prop::sample::select(pieces.split('|').map(str::to_owned).collect::<Vec<_>>());
    let any = any::<char>().prop_map(String::from);
    prop::collection::vec(prop_oneof![4 => piece, 1 => any], 0..24).prop_map(|pieces| pieces.concat())
}
