//! Gives libFuzzer's bytes to the parser that `PARSER` names. `scripts/fuzz` builds and runs it.
//! With no name, it lists each parser with its samples.
#![no_main]

use std::sync::LazyLock;

use assay_tests::parsers::{PARSERS, Parser};
use tempfile::TempDir;

#[expect(clippy::print_stdout, reason = "the script reads this")]
static CHOSEN: LazyLock<(&Parser, TempDir)> = LazyLock::new(|| {
    let Ok(name) = std::env::var("PARSER") else {
        for parser in PARSERS {
            parser.samples().for_each(|sample| println!("{} {}", parser.name, sample.display()));
        }
        std::process::exit(0);
    };
    let parser = PARSERS.iter().find(|parser| parser.name == name).expect("PARSER names a parser");
    (parser, TempDir::new().expect("a temporary folder"))
});

libfuzzer_sys::fuzz_target!(init: LazyLock::force(&CHOSEN), |bytes: &[u8]| CHOSEN.0.feed(CHOSEN.1.path(), bytes));
