//! `mcp-assay proxy verify`.

use std::fs::File;
use std::path::PathBuf;

use anyhow::Context;
use assay_proxy::audit::{self, AuditError, Verified};
use assay_registry::Digest;

use crate::commands::Exit;
use crate::console;

const EPILOGUE: &str = "\
Exit codes:
  0  the chain is intact
  1  it is broken, or lacks the hash of --includes
  2  a usage error, or the file is no audit log";

const NO_KEY: &str = "The chain has no key: whoever can write the file can cut off its end, or write all of it anew.\n\
    Keep the last hash somewhere else, and give it to --includes next time.";

/// Check the hash chain of an audit log, and print its last hash
#[derive(clap::Args)]
#[command(after_help = EPILOGUE)]
pub(super) struct Arguments {
    /// The file that --audit-log named
    file: PathBuf,
    /// Require this hash, from an earlier check, to be in the chain still
    #[arg(long, value_name = "HASH", value_parser = hash)]
    includes: Option<Digest>,
}

fn hash(text: &str) -> Result<Digest, &'static str> {
    let text = text.trim().to_ascii_lowercase();
    text.parse().or_else(|_| format!("sha256:{text}").parse())
}

pub(super) fn run(Arguments { file, includes }: Arguments) -> anyhow::Result<Exit> {
    let verified = File::open(&file).map_err(AuditError::from).and_then(|log| audit::verify(log, includes));
    let Verified { entries, last_hash, known_entry, is_torn, broken } =
        verified.with_context(|| format!("cannot verify {}", file.display()))?;
    if is_torn {
        console::warning("the last line is half written and was not checked; a proxy was killed, or is writing it now");
    }
    let is_lost = includes.is_some() && known_entry.is_none();
    let mut lines = vec![match broken {
        Some(broken) => format!("Broken: {broken}."),
        None if is_lost => "Broken: no entry has that hash, so the log was cut short, written anew or rotated.".into(),
        None => "The chain is intact.".into(),
    }];
    let is_intact = broken.is_none() && !is_lost;
    let before = if broken.is_some() { " before the break" } else { "" };
    lines.push(format!("Entries{before}: {entries}"));
    lines.extend(last_hash.map(|hash| format!("Last hash{before}: {hash}")));
    lines.extend(match known_entry {
        Some(entry) => Some(format!("Up to entry {entry}, the log is as it was when that hash was taken.")),
        None => is_intact.then(|| NO_KEY.to_owned()),
    });
    console::say(&lines.join("\n"))?;
    Ok(if is_intact { Exit::Passed } else { Exit::Failed })
}
