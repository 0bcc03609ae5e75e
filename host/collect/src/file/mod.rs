//! Saved listings.

mod reader;
mod shape;
mod text;

use std::path::Path;
use std::sync::Arc;

use assay_model::Collected;
use assay_model::json::{self, Document, Syntax};

use crate::Options;
use crate::problem::Problem;

/// Reads the file at `path`, or else stdin.
pub(crate) fn collect(path: Option<&Path>, options: &Options, collected: &mut Collected) {
    match load(path) {
        Ok(document) => reader::read(&Arc::new(document), options, collected),
        Err(problem) => problem.add_to(collected),
    }
}

fn load(path: Option<&Path>) -> Result<Document, Problem> {
    let document =
        Document::parse_sequence(text::read(path)?, Syntax::Relaxed).map_err(|error| match error.problem {
            json::Problem::Empty => Problem::Empty,
            _ => Problem::Syntax(error),
        })?;
    Ok(document.in_file(&path.map_or("<stdin>".into(), Path::to_string_lossy)))
}
