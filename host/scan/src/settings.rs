//! What the caller chooses.

use std::path::PathBuf;
use std::sync::Arc;

use assay_engine::Limits;
use assay_model::{FailOn, Shard};

use crate::{AddedPacks, Baseline, CollectOptions, Llm, Pins, state};

/// The gates and rules chosen here win over those of the settings files in `packs`.
pub struct Settings {
    /// A built-in one, or one from a settings file. With none, `balanced` applies without its minimum score, so that
    /// only a finding blocks.
    pub profile: Option<String>,
    /// Overrides the profile's.
    pub fail_on: Option<FailOn>,
    /// Overrides the profile's.
    pub min_score: Option<u8>,
    /// Rules, packs and kinds whose findings block.
    pub deny: Vec<String>,
    /// The only rules and packs to run. Empty for all.
    pub select: Vec<String>,
    /// Rules and packs not to run, even when selected.
    pub ignore: Vec<String>,
    /// For the rules' wording. A rule that lacks it answers in English.
    pub language: String,
    /// Whether findings of low confidence are listed as well as counted.
    pub list_low_confidence: bool,
    /// Whether the servers of client configs are started or contacted, to list their tools.
    pub live: bool,
    /// Scans only this share of the targets, for [`Shards`](crate::Shards) to merge. That is where a baseline goes.
    pub shard: Option<Shard>,
    pub packs: AddedPacks,
    pub pins: Option<Arc<Pins>>,
    pub baseline: Option<Baseline>,
    /// The model that also reviews the text. With none, no text leaves the machine for one.
    pub llm: Option<Llm>,
    pub collect: CollectOptions,
    pub limits: Limits,
    /// Where compiled packs are kept. With none, they are compiled anew for each scanner.
    pub cache_folder: Option<PathBuf>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            profile: None,
            fail_on: None,
            min_score: None,
            deny: Vec::new(),
            select: Vec::new(),
            ignore: Vec::new(),
            language: "en".to_owned(),
            list_low_confidence: false,
            live: false,
            shard: None,
            packs: AddedPacks::default(),
            pins: None,
            baseline: None,
            llm: None,
            collect: CollectOptions { logins: state::logins().ok(), ..CollectOptions::default() },
            limits: Limits::default(),
            cache_folder: state::cache_folder(),
        }
    }
}

/// A set of gates and fuzzing budgets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Profile {
    pub fail_on: FailOn,
    pub min_score: Option<u8>,
    /// For each tool.
    pub fuzz_payloads: u32,
    pub mutation_rounds: u32,
}

impl Profile {
    pub const LIGHT: Self =
        Self { fail_on: FailOn::Critical, min_score: Some(60), fuzz_payloads: 25, mutation_rounds: 0 };
    pub const BALANCED: Self =
        Self { fail_on: FailOn::High, min_score: Some(70), fuzz_payloads: 50, mutation_rounds: 3 };
    pub const AGGRESSIVE: Self =
        Self { fail_on: FailOn::Medium, min_score: Some(90), fuzz_payloads: 100, mutation_rounds: 5 };
    /// What applies when none is named.
    pub const UNNAMED: Self = Self { min_score: None, ..Self::BALANCED };
    pub(crate) const BUILT_IN: [(&str, Self); 3] =
        [("light", Self::LIGHT), ("balanced", Self::BALANCED), ("aggressive", Self::AGGRESSIVE)];

    pub(crate) fn built_in(name: &str) -> Option<Self> {
        Self::BUILT_IN.into_iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, profile)| profile)
    }
}
