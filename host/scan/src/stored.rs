//! What pins and baselines share: their files, and their part in a report.

use std::fmt::Write;
use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use assay_model::{Phrase, Report, Verdict, is_hidden};
use assay_registry::{StoredError, StoredFormat, files};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Settings;
use crate::plan::Plan;

/// Adds what can be said only once every target has been judged.
pub(crate) fn conclude(mut report: Report, settings: &Settings, plan: &Plan) -> Report {
    settings.pins.iter().for_each(|pins| pins.conclude(&mut report));
    settings.baseline.iter().for_each(|baseline| baseline.compare(&mut report, plan));
    sum_up(&mut report);
    report
}

pub(crate) fn sum_up(report: &mut Report) {
    report.complete &= report.targets.iter().all(|target| target.complete);
    report.verdict = report.targets.iter().map(|target| target.verdict).fold(report.verdict, Verdict::max);
}

pub(crate) fn read<Content: DeserializeOwned>(format: StoredFormat, path: &Path) -> Result<Content, StoredError> {
    format.read(path)?.ok_or_else(|| {
        format.unusable(path, std::io::Error::other(Phrase("there is no such file", "no existe ese archivo").get()))
    })
}

/// What a file holds that is about to be replaced. Anything but this format, or nothing, is an error.
pub(crate) fn read_replaceable<Content: DeserializeOwned + Default>(
    format: StoredFormat,
    path: &Path,
) -> Result<Content, StoredError> {
    match files::require_regular(path).and_then(|()| fs::metadata(path)) {
        Ok(metadata) if metadata.len() > 0 => read(format, path),
        Err(error) if error.kind() != ErrorKind::NotFound => Err(format.unusable(path, error)),
        _ => Ok(Content::default()),
    }
}

/// Characters that a reviewer of the file could not see are written as JSON escapes.
pub(crate) fn write(format: StoredFormat, path: &Path, content: &impl Serialize) -> Result<(), StoredError> {
    format.write_edited(path, content, |json| {
        let mut visible = String::with_capacity(json.len());
        for character in json.chars() {
            if character == '\n' || !is_hidden(character) {
                visible.push(character);
            } else {
                character.encode_utf16(&mut [0; 2]).iter().for_each(|unit| _ = write!(visible, "\\u{unit:04x}"));
            }
        }
        visible
    })
}
