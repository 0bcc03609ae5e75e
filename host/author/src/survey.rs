//! Running a pack over many honest tools, so that its author can read what it flags.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use assay_engine::checked_settings;
use assay_model::json::{Document, Syntax, Value};
use assay_model::{RuleSpec, Sample, Subject, SubjectKind};

use crate::test::run;
use crate::{Author, AuthorError, Draft, Found, files};

#[derive(Debug)]
pub struct Survey {
    pub servers: usize,
    pub tools: usize,
    pub rules: Vec<RuleSurvey>,
    /// The servers on which the pack failed, each with the cause.
    pub failures: Vec<(String, String)>,
}

#[derive(Debug)]
pub struct RuleSurvey {
    pub id: String,
    /// In order of server.
    pub found: Vec<Found>,
}

impl Author {
    /// `rows` has a `{"server", "tool", "label"?}` object on each line. `only` is a rule's id or alias.
    pub fn survey(&self, draft: &Draft, rows: &Path, only: Option<&str>) -> Result<Survey, AuthorError> {
        let manifest = &draft.manifest;
        let is_named = |rule: &RuleSpec, name: &str| {
            let ids = [&rule.id, &manifest.rule_id(rule)];
            ids.into_iter().chain(&rule.aliases).any(|id| id.eq_ignore_ascii_case(&name.replace('_', "-")))
        };
        let mut rules: BTreeMap<_, _> = (manifest.rules.iter().enumerate())
            .filter(|(_, rule)| only.is_none_or(|name| is_named(rule, name)))
            .map(|(position, rule)| (position, RuleSurvey { id: manifest.rule_id(rule), found: Vec::new() }))
            .collect();
        if let Some(name) = only.filter(|_| rules.is_empty()) {
            return Err(AuthorError::UnknownRule(name.to_owned()));
        }

        let servers = benign_tools(rows)?;
        let settings = checked_settings(manifest, serde_json::Map::new()).map_err(AuthorError::Settings)?.to_string();
        let ruleset = self.ruleset(&draft.load()?, rules.keys().copied().collect(), &settings);
        let tools = servers.values().map(Vec::len).sum();
        let mut survey = Survey { servers: servers.len(), tools, rules: Vec::new(), failures: Vec::new() };
        for (server, subjects) in servers {
            let sample = Sample { servers: vec![server.clone()], subjects };
            let outcome = run(&ruleset, &sample);
            survey.failures.extend(outcome.failures.iter().map(|(_, failure)| (server.clone(), failure.to_string())));
            for detection in outcome.detections {
                let rule = &manifest.rules[detection.rule];
                rules.entry(detection.rule).and_modify(|entry| entry.found.push(Found::new(detection, rule, &sample)));
            }
        }
        Ok(Survey { rules: rules.into_values().collect(), ..survey })
    }
}

fn benign_tools(path: &Path) -> Result<BTreeMap<String, Vec<Subject>>, AuthorError> {
    let mut servers = BTreeMap::<_, Vec<_>>::new();
    for (line, text) in (1..).zip(files::read_text(path)?.lines()).filter(|(_, text)| !text.trim().is_empty()) {
        let bad_row = |cause: String| AuthorError::Row { path: path.to_owned(), line, cause };
        let parsed = Document::parse(text.to_owned(), Syntax::Strict);
        let document = Arc::new(parsed.map_err(|error| bad_row(error.problem.to_string()))?);
        let row = document.root();
        if row.get("label").is_some_and(|label| !label.is("benign")) {
            continue;
        }
        let (Some(server), Some(tool)) = (row.get("server").and_then(Value::as_str), row.get("tool")) else {
            return Err(bad_row("a row needs a string `server` and a `tool`".into()));
        };
        let name = tool.get("name").map(Value::text).unwrap_or_default().into_owned();
        let subject = Subject::new(SubjectKind::Tool, name, Arc::clone(&document), tool.id());
        servers.entry(server.into_owned()).or_default().push(subject);
    }
    Ok(servers)
}
