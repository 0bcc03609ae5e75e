//! Copies of a config, beside it. None is ever overwritten.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use assay_collect::layout::Layout;
use assay_model::limits::LISTING_BYTES;
use assay_registry::files;

fn name(config: &Path, number: usize) -> PathBuf {
    config.with_added_extension(if number == 1 { "mcp-assay.bak".into() } else { format!("mcp-assay.{number}.bak") })
}

/// Only its owner can read it, since a config may hold secrets. The newest is used again if it is equal.
pub(super) fn save(config: &Path, bytes: &[u8]) -> io::Result<PathBuf> {
    let mut number = 1;
    loop {
        let (path, is_newest) = (name(config, number), !name(config, number + 1).exists());
        match files::create(&path, bytes, true) {
            Ok(()) => return Ok(path),
            Err(error) if error.kind() != ErrorKind::AlreadyExists => return Err(error),
            Err(_) if is_newest && files::read_regular(&path, LISTING_BYTES).is_ok_and(|old| old == bytes) => {
                return Ok(path);
            }
            Err(_) => number += 1,
        }
    }
}

/// Newest first.
pub(super) fn layouts(config: &Path) -> Vec<Layout> {
    let paths: Vec<_> = (1..).map(|number| name(config, number)).take_while(|path| path.exists()).collect();
    let read = |path: &PathBuf| Layout::read(files::read_regular(path, LISTING_BYTES).ok()?, config).ok();
    paths.iter().rev().filter_map(read).collect()
}
