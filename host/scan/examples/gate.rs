//! Scans what its arguments name, and prints each target's verdict with the findings that block it.
//!
//!     cargo run --package assay-scan --example gate -- fixtures/clean.json fixtures/poisoned.json

#![expect(clippy::print_stdout, reason = "this is the result")]

use std::process::ExitCode;

use assay_scan::model::{FailOn, Verdict};
use assay_scan::{ScanError, Scanner, Settings, Source};

fn main() -> Result<ExitCode, ScanError> {
    let sources: Vec<Source> = std::env::args().skip(1).map(|target| Source::parse(&target)).collect();
    let scanner = Scanner::new(Settings { fail_on: Some(FailOn::Medium), ..Settings::default() });
    let report = scanner.scan(&sources, &|_progress| {})?;

    // A report's text is masked, but may still hold a server's control characters. `{:?}` escapes them.
    for target in &report.targets {
        println!("{} {:?}", target.verdict, target.name);
        for finding in target.findings.iter().filter(|finding| finding.blocks) {
            println!("  {} in {:?}: {:?}", finding.rule, finding.subject.name, finding.excerpt.evidence);
        }
        target.errors.iter().for_each(|error| println!("  not checked: {error:?}"));
    }
    // What was not checked must not pass.
    Ok(if report.complete && report.verdict != Verdict::Block { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
