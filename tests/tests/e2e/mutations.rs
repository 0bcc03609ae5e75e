//! Damaged samples for every parser.

use std::fs;

use assay_tests::parsers::PARSERS;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed, TestRunner};

const PIECES: &[&str] =
    &["\"", "\\", "{", "]", "\n", "\r", ": ", "- ", "&a ", "*a", "\u{feff}", "é", "\u{e0041}", "\0", ""];

#[test]
fn no_parser_panics_on_a_damaged_sample() {
    // That one scans, and host/scan has property tests of its own for it.
    for parser in PARSERS.iter().filter(|parser| parser.name != "disguises") {
        let folder = tempfile::tempdir().unwrap();
        let samples: Vec<Vec<u8>> = parser.samples().map(|sample| fs::read(sample).unwrap()).collect();
        let edits = prop::collection::vec((any::<Index>(), 0..12_usize, prop::sample::select(PIECES)), 0..4);
        let config = Config { cases: 24, rng_seed: RngSeed::Fixed(11), failure_persistence: None, ..Config::default() };
        let outcome = TestRunner::new(config).run(&(any::<Index>(), edits), |(sample, edits)| {
            let mut bytes = sample.get(&samples).clone();
            for (place, cut, piece) in edits {
                let start = place.index(bytes.len());
                bytes.splice(start..bytes.len().min(start + cut), piece.bytes());
            }
            parser.feed(folder.path(), &bytes);
            Ok(())
        });
        assert!(outcome.is_ok(), "{}: {outcome:?}", parser.name);
    }
}
