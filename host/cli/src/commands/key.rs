//! `mcp-assay key`, and reading key files for other commands.

use std::path::{Path, PathBuf};

use anyhow::Context;
use assay_registry::{KeyError, PrivateKey, files};

use super::Exit;
use crate::console;

/// Make keys for signing packs
#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Make an Ed25519 key pair. An existing file is never overwritten
    New {
        /// Gets the private key, which only you can read. FILE.pub gets the public key
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
    },
}

pub(super) fn run(Command::New { out }: Command) -> anyhow::Result<Exit> {
    let key = PrivateKey::generate()?;
    let public = key.save(&out)?;
    console::say(&format!(
        "Made the key {}\n{} is private. Give {} to those who use your packs.",
        key.public_key(),
        out.display(),
        public.display()
    ))?;
    Ok(Exit::Passed)
}

pub(super) fn read<Key>(path: &Path, parse: fn(&str) -> Result<Key, KeyError>) -> anyhow::Result<Key> {
    // An error names the path, which must not be the key itself.
    anyhow::ensure!(!path.to_string_lossy().contains("PRIVATE KEY"), "give the name of the key's file, not its text");
    let pem = files::read_text(path).with_context(|| format!("cannot read the key {}", path.display()))?;
    parse(&pem).with_context(|| path.display().to_string())
}
