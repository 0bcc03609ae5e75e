//! Many files of ten tools each: whether time is linear, how much memory it takes, and what sharding adds.

use std::fs;

use crate::desk::Desk;
use crate::{Outcome, listings};

const TOOLS_IN_A_FILE: usize = 10;

pub(crate) fn run(desk: &Desk) -> Outcome {
    let mut names = Vec::new();
    for (number, tools) in listings::honest(100_000)?.chunks(TOOLS_IN_A_FILE).enumerate() {
        let name = format!("{number}.json");
        fs::write(desk.path(&name), listings::text(tools))?;
        names.push(name);
    }
    let scan = |files: usize| format!("scan {} --format json", names[..files].join(" "));
    for files in [100, 1_000, 10_000] {
        desk.time(&format!("scan of {} tools in {files} files", files * TOOLS_IN_A_FILE), &scan(files), || Ok(()))?;
    }
    for shard in 1..=2 {
        desk.run(&format!("{} --shard {shard}/2 --output shard-{shard}", scan(names.len())))?;
    }
    desk.time("merge of those, from two shards", "merge shard-1 shard-2 --format json", || Ok(()))
}
