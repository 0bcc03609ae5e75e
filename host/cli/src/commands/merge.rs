//! `mcp-assay merge`.

use std::mem::ManuallyDrop;
use std::path::PathBuf;

use assay_scan::{Merged, Settings, Shards, Source};

use super::Exit;
use super::scan::history::{BaselineOptions, HistoryOptions};
use crate::added_packs::PackOptions;
use crate::outputs::OutputOptions;

const EPILOGUE: &str = "\
Examples:
  mcp-assay scan listings/*.json --shard 1/2 --format json --output 1.json
  mcp-assay scan listings/*.json --shard 2/2 --format json --output 2.json
  mcp-assay merge 1.json 2.json

Exit codes are those of `scan`. A missing shard is 2.";

/// Make one report from the JSON reports of `scan --shard`
#[derive(clap::Args)]
#[command(after_help = EPILOGUE)]
pub(crate) struct Arguments {
    /// The report of each shard
    #[arg(value_name = "REPORT", required = true)]
    reports: Vec<PathBuf>,
    #[command(flatten)]
    baseline: BaselineOptions,
    #[command(flatten)]
    output: OutputOptions,
    #[command(flatten)]
    packs: PackOptions,
}

pub(super) fn run(Arguments { reports, baseline, output, packs }: Arguments) -> anyhow::Result<Exit> {
    let shards = Shards::read(&reports)?;
    let mut settings = Settings { packs: packs.validate()?, ..Settings::default() };
    let sources: Vec<Source> = reports.into_iter().map(Source::File).collect();
    let outputs = output.or_language(shards.language()).validate(&sources, &mut settings)?;
    let history = HistoryOptions::without_pins(baseline).open(false, &mut settings, &outputs)?;
    let Merged { report, packs } = shards.merge(&settings)?;
    // The process is about to end, and freeing it would only delay that.
    let mut report = ManuallyDrop::new(report);
    Ok(history.conclude(&mut report, &packs.all_manifests(), &outputs))
}
