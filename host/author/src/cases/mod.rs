//! Case files: which there are, and whether every rule has enough.

mod case;
mod subjects;

use std::fmt;
use std::path::{Path, PathBuf};

use assay_model::{BUILT_IN_PUBLISHER, Example, Manifest, RuleSpec};
use assay_registry::files::read_text;
use serde::Deserialize;
use toml::Spanned;

pub(crate) use case::{Case, Wanted};

use crate::{AuthorError, files};

const SUFFIX: &str = ".cases.toml";
/// Of flagged cases, and of quiet ones.
const BUILT_IN_MINIMUM: usize = 3;

/// A pack's cases. One bad file or case does not keep the others from running.
#[derive(Default)]
pub struct Suite {
    pub(crate) files: Vec<CaseFile>,
    pub problems: Vec<CaseProblem>,
}

#[derive(Clone, Debug)]
pub struct CaseProblem {
    pub path: PathBuf,
    pub line: Option<usize>,
    pub cause: String,
}

impl fmt::Display for CaseProblem {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        write!(formatter, "{}{line}: {}", self.path.display(), self.cause)
    }
}

pub(crate) struct CaseFile {
    pub(crate) path: PathBuf,
    /// A position in the manifest's rules.
    pub(crate) rule: usize,
    /// Each with its line.
    pub(crate) cases: Vec<(usize, Case)>,
}

impl CaseFile {
    pub(crate) fn example(&self) -> Option<Example> {
        let first = |flagged| {
            let mut cases = self.cases.iter().map(|(_, case)| case);
            cases.find(|case| case.wanted.is_some() == flagged && !case.has_own_settings).map(|case| case.json.clone())
        };
        Some(Example { flagged: first(true)?, quiet: first(false)? })
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Lists {
    #[serde(default)]
    flagged: Vec<Spanned<toml::Value>>,
    #[serde(default)]
    quiet: Vec<Spanned<toml::Value>>,
}

impl Suite {
    /// Reads every `RULE_ID.cases.toml` under `folder`.
    pub fn load(folder: &Path, manifest: &Manifest) -> Result<Self, AuthorError> {
        let built_in = manifest.publisher() == BUILT_IN_PUBLISHER;
        let mut suite = Self::default();
        for path in files::sources(folder)? {
            let name = files::file_name(&path).to_ascii_lowercase().replace('_', "-");
            let Some(id) = name.strip_suffix(SUFFIX) else { continue };
            let Some(rule) = manifest.rules.iter().position(|rule| rule.id == id) else {
                suite.report(&path, None, format!("the pack has no rule `{id}`; name the file after its rule"));
                continue;
            };
            if let Some(first) = suite.files.iter().find(|file| file.rule == rule) {
                suite.report(&path, None, format!("the cases of `{id}` are in {} already", first.path.display()));
                continue;
            }
            let cases = suite.read(&path, &manifest.rules[rule], manifest)?;
            suite.files.push(CaseFile { path, rule, cases });
        }
        for (position, rule @ RuleSpec { id, .. }) in manifest.rules.iter().enumerate() {
            if !suite.files.iter().any(|file| file.rule == position) {
                suite.report(folder, None, format!("the rule `{id}` has no cases; write {id}{SUFFIX}"));
            }
            for part in undocumented(rule).filter(|_| built_in) {
                suite.report(folder, None, format!("the built-in rule `{id}` needs {part}"));
            }
        }
        Ok(suite)
    }

    fn read(&mut self, path: &Path, rule: &RuleSpec, manifest: &Manifest) -> Result<Vec<(usize, Case)>, AuthorError> {
        let minimum = if manifest.publisher() == BUILT_IN_PUBLISHER { BUILT_IN_MINIMUM } else { 1 };
        let text = read_text(path).map_err(AuthorError::at(path))?;
        let line_ends: Vec<_> = text.match_indices('\n').map(|(offset, _)| offset).collect();
        let line_of = |offset| line_ends.partition_point(|end| *end < offset) + 1;
        let mut cases = Vec::new();
        let lists: Lists = match toml::from_str(&text) {
            Ok(lists) => lists,
            Err(error) => {
                self.report(path, error.span().map(|span| line_of(span.start)), error.message().to_owned());
                return Ok(cases);
            }
        };
        for (name, flagged, list) in [("flagged", true, lists.flagged), ("quiet", false, lists.quiet)] {
            if list.len() < minimum {
                self.report(path, None, format!("`{name}` needs at least {minimum}, but has {} cases", list.len()));
            }
            for entry in list {
                let line = line_of(entry.span().start);
                match Case::parse(entry.into_inner(), flagged, rule, manifest) {
                    Ok(case) => cases.push((line, case)),
                    Err(cause) => self.report(path, Some(line), cause),
                }
            }
        }
        Ok(cases)
    }

    fn report(&mut self, path: &Path, line: Option<usize>, cause: String) {
        self.problems.push(CaseProblem { path: path.to_owned(), line, cause });
    }
}

fn undocumented(rule: &RuleSpec) -> impl Iterator<Item = &'static str> {
    let parts = [
        (!rule.text.contains_key("es"), "Spanish wording"),
        (rule.text.get("es").is_some_and(|spanish| spanish.about.trim().is_empty()), "a Spanish `about` text"),
        (rule.tags.is_empty(), "tags"),
        (rule.about.trim().is_empty(), "an `about` text"),
    ];
    parts.into_iter().filter_map(|(missing, part)| missing.then_some(part))
}
