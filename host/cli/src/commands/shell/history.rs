//! The lines of earlier sessions, which are masked before they come here.

use std::path::PathBuf;

use assay_registry::{StoredFormat, files};
use serde::{Deserialize, Serialize};

use crate::editor::REMEMBERED_LINES;

const FORMAT: StoredFormat = StoredFormat { name: "shell history", version: 1, remedy: "delete it" };

#[derive(Default, Serialize, Deserialize)]
struct Stored {
    lines: Vec<String>,
}

#[derive(Default)]
pub(super) struct History {
    pub(super) lines: Vec<String>,
    /// None when lines are kept for this session only.
    file: Option<PathBuf>,
}

impl History {
    pub(super) fn open(file: PathBuf) -> anyhow::Result<Self> {
        let Stored { lines } = FORMAT.read(&file)?.unwrap_or_default();
        Ok(Self { lines, file: Some(file) })
    }

    pub(super) fn add(&mut self, line: String) -> anyhow::Result<()> {
        self.change(|lines| {
            lines.extend(Some(line.clone()).filter(|line| !line.is_empty() && lines.last() != Some(line)));
            lines.drain(..lines.len().saturating_sub(REMEMBERED_LINES));
        })
    }

    pub(super) fn clear(&mut self) -> anyhow::Result<()> {
        self.change(Vec::clear)
    }

    /// The file is read again, since another shell may have added to it. After one failure it is left alone.
    fn change(&mut self, edit: impl Fn(&mut Vec<String>)) -> anyhow::Result<()> {
        edit(&mut self.lines);
        let Some(file) = self.file.take() else { return Ok(()) };
        let _turn = files::take_turn(&file.with_extension("lock")).map_err(|cause| FORMAT.unusable(&file, cause))?;
        let mut stored: Stored = FORMAT.read(&file)?.unwrap_or_default();
        edit(&mut stored.lines);
        FORMAT.write_secret(&file, &stored)?;
        self.file = Some(file);
        Ok(())
    }
}
