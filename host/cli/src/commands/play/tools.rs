//! The server's tools, each with what the packs say of its definition.

use std::sync::Arc;

use assay_model::json::Document;
use assay_model::{Kind, Subject, SubjectKind};
use assay_report::escape::clipped;
use assay_report::terminal;
use assay_scan::{Admitted, Ruling};
use serde_json::Value;

use super::words;
use crate::console;

const LONGEST_NAME: usize = 64;
const LEAST_DESCRIPTION: usize = 20;

pub(super) struct Tool {
    pub(super) definition: Value,
    /// Masked, like the description.
    pub(super) shown_name: String,
    pub(super) description: String,
    pub(super) ruling: Ruling,
    pub(super) is_read_only: bool,
}

impl Tool {
    pub(super) fn all(definitions: &[Value], admitted: &Admitted<'_>) -> anyhow::Result<Vec<Self>> {
        let named = definitions.iter().filter_map(|it| Some((it["name"].as_str()?, it))).collect::<Vec<_>>();
        let subjects = named.iter().map(|(name, definition)| {
            let document = Arc::new(Document::compose(definition)?);
            Ok(Subject::new(SubjectKind::Tool, (*name).to_owned(), Arc::clone(&document), document.root().id()))
        });
        let rulings = admitted.screen(admitted.name(), &subjects.collect::<anyhow::Result<Vec<_>>>()?);
        let texts = named.iter().flat_map(|(name, it)| [*name, it["description"].as_str().unwrap_or_default()]);
        let masked = admitted.mask(&texts.collect::<Vec<_>>());
        let tools =
            named.iter().zip(rulings).zip(masked.chunks(2)).map(|(((name, definition), ruling), masked)| Self {
                definition: (*definition).clone(),
                shown_name: masked[0].clone(),
                description: masked[1].clone(),
                ruling,
                is_read_only: assay_probe::fuzz::is_read_only(definitions, name),
            });
        Ok(tools.collect())
    }

    pub(super) fn name(&self) -> &str {
        self.definition["name"].as_str().unwrap_or_default()
    }

    /// Capabilities and hygiene are for `scan` to list, unless a gate makes them block.
    pub(super) fn concerns(&self) -> Ruling {
        let mut ruling = self.ruling.clone();
        ruling.findings.retain(|it| it.blocks || matches!(it.kind, Kind::Threat | Kind::Weakness));
        ruling
    }
}

/// By its name, or else by its number in the menu.
pub(super) fn find<'a>(tools: &'a [Tool], typed: &str) -> Option<&'a Tool> {
    tools.iter().find(|tool| tool.name() == typed).or_else(|| tools.get(typed.parse::<usize>().ok()?.checked_sub(1)?))
}

pub(super) fn menu(tools: &[Tool]) -> String {
    let digits = tools.len().to_string().len();
    let label =
        |(number, tool): (usize, &Tool)| format!("{number:>digits$}. {}", clipped(&tool.shown_name, LONGEST_NAME));
    let labels: Vec<String> = (1..).zip(tools).map(label).collect();
    let used = labels.iter().map(|label| label.chars().count()).max().unwrap_or(0) + "    …".len();
    let room = console::stderr_width().saturating_sub(used).max(LEAST_DESCRIPTION);
    let rows = labels.into_iter().zip(tools).map(|(label, tool)| {
        let marks =
            [(!tool.concerns().findings.is_empty()).then(words::flagged), (!tool.is_read_only).then(words::may_change)];
        let marks: String = marks.into_iter().flatten().map(|mark| format!("[{mark}] ")).collect();
        let said = marks + &tool.description.split_whitespace().collect::<Vec<_>>().join(" ");
        (label, clipped(&said, room).into_owned())
    });
    terminal::columns(&rows.collect::<Vec<_>>(), console::stderr_width()) + &terminal::lines(&words::how_to_choose())
}
