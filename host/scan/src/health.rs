//! What a scanner can say of its own installation.

use std::sync::Arc;

use assay_engine::Input;
use assay_model::json::Document;
use assay_model::{PackSummary, Subject, SubjectKind};
use jiff::Timestamp;
use serde_json::json;

use crate::{ScanError, Scanner};

impl Scanner {
    /// The packs that a scan would verify and run, and the warnings that it would give about them and the policy.
    pub fn verified_packs(&self) -> Result<(Vec<PackSummary>, Vec<String>), ScanError> {
        let rules = self.rules()?;
        Ok((rules.packs(), [rules.warnings.clone(), rules.plan.warnings(Timestamp::now())].concat()))
    }

    /// The names of the variables whose values the packs would mask in a client's config. None if a pack fails.
    pub fn secret_variables(&self, variables: &[(String, String)]) -> Option<Vec<String>> {
        let rules = self.rules().ok()?;
        rules.preload(&[SubjectKind::Launch], &|_| {});
        let mask_of = |variables: &[(String, String)]| {
            let env: serde_json::Value = variables.iter().cloned().collect();
            let document = Arc::new(Document::compose(&json!({"command": "server", "env": env})).ok()?);
            let (name, root) = ("environment".to_owned(), document.root().id());
            let subjects = [Subject::new(SubjectKind::Launch, name.clone(), document, root)].into();
            let outcome =
                rules.ruleset.run(Input { servers: &[name], subjects: &subjects, secrets: &[], outgoing: &[] });
            Some(outcome.mask).filter(|mask| !mask.withholds())
        };
        let (of_all, mut names) = (mask_of(variables)?, Vec::new());
        for variable @ (name, value) in variables.iter().filter(|(_, value)| of_all.apply(value) != **value) {
            // A password such as `root` is masked in every other value too.
            if mask_of(std::slice::from_ref(variable))?.apply(value) != **value {
                names.push(name.clone());
            }
        }
        Some(names)
    }
}
