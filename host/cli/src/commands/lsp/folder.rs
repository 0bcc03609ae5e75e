//! A workspace folder, which is to its files what the working folder is to a scan.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use assay_model::RuleSpec;
use assay_report::{Language, editor as words};
use assay_scan::{AddedPacks, Checked, Draft, Projects, Scanner, Settings};
use lsp_types::MessageType;

use super::transport;
use crate::added_packs::PackOptions;
use crate::gates::GateOptions;
use crate::language::LanguageOption;

/// What the user chose for every folder.
pub(super) struct Choices {
    pub(super) language: LanguageOption,
    /// The editor's, which counts where neither `language` nor the settings choose.
    pub(super) locale: Option<String>,
    pub(super) gates: GateOptions,
    pub(super) packs: PackOptions,
}

/// Its methods need the process to be in its folder and to speak its language, which [`Self::enter`] sees to.
pub(super) struct Folder {
    root: PathBuf,
    scanner: Scanner,
    language: Language,
    /// Why the settings are not in use. The defaults then are.
    problem: Option<String>,
    stamps: Vec<Stamp>,
    pub(super) projects: Projects,
}

type Stamp = Option<(SystemTime, u64)>;

/// What became of a file that is one of ours.
#[derive(Default)]
pub(super) struct Outcome {
    pub(super) checked: Checked,
    /// Those that belong to no target, and have no place in the file.
    pub(super) failures: Vec<String>,
}

fn stamps(packs: &AddedPacks) -> Vec<Stamp> {
    let stamp = |path: &PathBuf| path.metadata().and_then(|file| Ok((file.modified()?, file.len()))).ok();
    packs.inputs().iter().map(stamp).collect()
}

fn change_to(root: &Path) -> anyhow::Result<()> {
    std::env::set_current_dir(root).map_err(|error| anyhow::anyhow!(words::folder_unusable(root, &error)))
}

impl Choices {
    fn language(&self, of_settings: Option<&str>) -> Language {
        self.language.or(of_settings).or(self.locale.as_deref()).get()
    }

    fn scanner(&self, root: &Path) -> anyhow::Result<(Scanner, Language)> {
        change_to(root)?;
        let packs = self.packs.clone().validate()?;
        let language = self.language(packs.language());
        language.adopt();
        let settings = Settings { packs, language: language.code().to_owned(), ..self.gates.clone().settings() };
        let scanner = Scanner::new(settings);
        scanner.warnings()?.iter().for_each(|warning| transport::log(MessageType::WARNING, words::plain(warning)));
        Ok((scanner, language))
    }
}

impl Folder {
    pub(super) fn open(root: &Path, choices: &Choices) -> Self {
        let language = choices.language(None);
        language.adopt();
        let (scanner, language, problem) = match choices.scanner(root) {
            Ok((scanner, language)) => (scanner, language, None),
            Err(error) => {
                let settings = Settings { language: language.code().to_owned(), ..Settings::default() };
                (Scanner::new(settings), language, Some(format!("{error:#}")))
            }
        };
        let stamps = stamps(scanner.packs());
        Self { root: root.into(), scanner, language, problem, stamps, projects: Projects::default() }
    }

    pub(super) fn enter(&mut self) {
        self.language.adopt();
        if let Err(error) = change_to(&self.root) {
            self.problem = Some(error.to_string());
        }
    }

    /// Reads the settings again if they have changed on disk, and returns whether they had.
    pub(super) fn refresh(&mut self, choices: &Choices) -> bool {
        self.enter();
        if self.problem.is_none() && stamps(self.scanner.packs()) == self.stamps {
            return false;
        }
        let fresh = Self::open(&self.root, choices);
        let is_changed = fresh.problem.is_none() || fresh.problem != self.problem;
        if is_changed {
            *self = fresh;
        }
        is_changed
    }

    /// None for a file that is none of ours.
    pub(super) fn check(&mut self, draft: Draft<'_>) -> Option<Outcome> {
        let mut outcome = Outcome { failures: Vec::from_iter(self.problem.clone()), ..Outcome::default() };
        // An editor gives up on a server that keeps crashing, and then every file would look clean.
        match catch_unwind(AssertUnwindSafe(|| self.scanner.check_draft(draft, &mut self.projects))) {
            Ok(checked) => match checked? {
                Ok(checked) => outcome.checked = checked,
                Err(error) => outcome.failures.push(error.to_string()),
            },
            Err(_) => outcome.failures.push(words::crashed()),
        }
        Some(outcome)
    }

    /// None while the settings cannot be used.
    pub(super) fn packs(&self) -> Option<&AddedPacks> {
        self.problem.is_none().then(|| self.scanner.packs())
    }

    pub(super) fn rule(&self, id: &str) -> Option<&RuleSpec> {
        let manifests = self.scanner.manifests();
        manifests.into_iter().find_map(|manifest| manifest.rules.iter().find(|rule| manifest.rule_id(rule) == id))
    }
}
