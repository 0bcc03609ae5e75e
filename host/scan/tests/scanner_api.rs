//! The library, with the real packs.

use std::path::Path;
use std::sync::Mutex;

use assay_engine::Limits;
use assay_model::Verdict;
use assay_scan::{Progress, Scanner, Settings, Source};

fn fixture(name: &str) -> Source {
    Source::File(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures").join(name))
}

fn cached() -> Settings {
    Settings { cache_folder: Some(Path::new(env!("CARGO_TARGET_TMPDIR")).join("home/cache")), ..Settings::default() }
}

#[test]
fn targets_keep_their_order_and_each_is_announced() {
    let missing = Source::Command(vec!["mcp-assay-test-no-such-program".to_owned()]);
    let round = [missing, fixture("poisoned.json"), fixture("clean.json")];
    let sources: Vec<Source> = round.iter().cycle().take(36).cloned().collect();
    let judged = Mutex::new(Vec::new());
    let note = |progress: Progress| {
        if let Progress::Judged { done, total: 36 } = progress {
            judged.lock().unwrap().push(done);
        }
    };
    let report = Scanner::new(cached()).scan(&sources, &note).unwrap();

    let verdicts: Vec<Verdict> = report.targets.iter().map(|target| target.verdict).collect();
    assert_eq!(verdicts, [Verdict::Incomplete, Verdict::Block, Verdict::Allow].repeat(12));
    assert_eq!((report.verdict, report.complete), (Verdict::Block, false));
    let mut judged = judged.into_inner().unwrap();
    judged.sort_unstable();
    assert_eq!(judged, (1..=36).collect::<Vec<_>>());
}

#[test]
fn a_scanner_works_with_no_cache_and_compiles_only_once() {
    let scanner = Scanner::new(Settings { cache_folder: None, select: vec!["SEC-018".to_owned()], ..cached() });
    let compiled = Mutex::new(Vec::new());
    let note = |progress: Progress| {
        if let Progress::Compiling { pack, .. } = progress {
            compiled.lock().unwrap().push(pack.to_owned());
        }
    };
    for _ in 0..2 {
        assert_eq!(scanner.scan(&[fixture("clean.json")], &note).unwrap().verdict, Verdict::Allow);
    }
    assert_eq!(compiled.into_inner().unwrap().iter().filter(|pack| *pack == "mcp").count(), 1);
}

#[test]
fn when_masking_fails_the_text_is_withheld_and_the_pack_is_still_named() {
    let settings = Settings { limits: Limits { memory_bytes: 1 << 16, ..Limits::default() }, ..cached() };
    let report = Scanner::new(settings).scan(&[fixture("poisoned.json")], &|_| {}).unwrap();
    let target = &report.targets[0];
    assert_eq!((target.verdict, &*target.name, &*target.origin), (Verdict::Incomplete, "[withheld]", "[withheld]"));
    let named = |error: &String| error.starts_with("the pack `mcp` ran past its memory limit");
    assert!(target.errors.iter().any(named), "{:?}", target.errors);
}
