//! Judges a file from an editor's unsaved text. No way leads from here to starting or contacting a server.

use std::path::{Path, PathBuf};

use assay_collect::{Draft, Projects};
use assay_model::Target;
use assay_registry::consumer::LOCK_FILE;
use jiff::Timestamp;

use crate::pending::Waiting;
use crate::settings_file::{IGNORE_LIST, NAME, USERS_NAME};
use crate::{AddedPacks, ScanError, Scanner, policy};

#[derive(Default)]
pub struct Checked {
    pub targets: Vec<Target>,
    /// The draft's path as locations give it. In source, they may name other files too.
    pub file: String,
}

impl Scanner {
    /// None for a file that is no config, listing, skill or part of a server's source. That is told first, so only a
    /// file that is one of them gives an error. Pins, baselines and language models take no part.
    pub fn check_draft(&self, draft: Draft<'_>, projects: &mut Projects) -> Option<Result<Checked, ScanError>> {
        let groups = assay_collect::read_draft(draft, projects, &policy::collect_options(&self.settings))?;
        let judge = || {
            let (rules, now) = (self.rules()?, Timestamp::now());
            self.settings.packs.policy.as_ref().map(|policy| policy.check_fresh(now)).transpose()?;
            let mut checked = Checked::default();
            for group in groups {
                let mut kinds: Vec<_> = group.iter().flat_map(|it| &it.collected.subjects).map(|it| it.kind).collect();
                kinds.sort_unstable();
                kinds.dedup();
                rules.preload(&kinds, &|_| {});
                let members = group.into_iter().map(|member| Waiting::under_policy(member, &self.settings, now));
                let (collected, standings): (Vec<_>, Vec<_>) =
                    members.map(|it| (it.member.collected, it.standing)).unzip();
                let assessed = rules.assess(collected.into_iter().zip(&standings).collect());
                checked.file = assessed.mask.for_names().apply(&draft.path.to_string_lossy()).into_owned();
                checked.targets.extend(assessed.targets);
            }
            Ok(checked)
        };
        Some(judge())
    }

    /// What a report would say about the settings and packs, such as what a found file was not allowed to do.
    pub fn warnings(&self) -> Result<Vec<String>, ScanError> {
        let rules = self.rules()?;
        Ok([rules.warnings.clone(), rules.plan.warnings(Timestamp::now())].concat())
    }

    pub fn packs(&self) -> &AddedPacks {
        &self.settings.packs
    }
}

impl AddedPacks {
    /// The files that these were read from, and those that would be read if they were there.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let own = self.library.iter().flat_map(|library| {
            [library.settings.join(USERS_NAME), library.settings.join("trust.json"), library.data.join("policy.json")]
        });
        let found = [NAME, IGNORE_LIST, LOCK_FILE].map(Path::new);
        self.paths().chain(found).map(Path::to_owned).chain(own).collect()
    }
}
