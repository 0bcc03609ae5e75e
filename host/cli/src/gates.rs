//! The options that say what runs and what blocks, which `scan` and `policy explain` share.

use assay_model::FailOn;
use assay_scan::Settings;

const GATES: &str = "What blocks";
const RULES: &str = "Rules";

#[derive(Clone, clap::Args)]
pub(crate) struct GateOptions {
    /// The least severity of a threat or weakness that blocks: critical, high, medium, low or info. `warn` blocks
    /// whatever would warn, and `none` blocks nothing that a policy does not [default: high]
    #[arg(long, value_name = "LEVEL", help_heading = GATES)]
    fail_on: Option<FailOn>,
    /// Block on any finding of these rules, packs or kinds (threat, weakness, capability, hygiene)
    #[arg(long, value_name = "RULE|PACK|KIND", value_delimiter = ',', help_heading = GATES)]
    deny: Vec<String>,
    /// Block a target that scores less than this, from 0 to 100
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(..=100), help_heading = GATES)]
    min_score: Option<u8>,
    /// Set both --fail-on and --min-score: light (critical, 60), balanced (high, 70), aggressive (medium, 90) or
    /// one from a settings file
    #[arg(long, value_name = "NAME", help_heading = GATES)]
    profile: Option<String>,

    /// Run only these rules or packs. Like --ignore and --deny, it takes ids and aliases, with commas or repeated
    #[arg(long, value_name = "RULE|PACK", value_delimiter = ',', help_heading = RULES)]
    select: Vec<String>,
    /// Do not run these rules or packs. Secrets are masked all the same
    #[arg(long, value_name = "RULE|PACK", value_delimiter = ',', help_heading = RULES)]
    ignore: Vec<String>,
}

impl GateOptions {
    /// These, with defaults for the rest.
    pub(crate) fn settings(self) -> Settings {
        let Self { fail_on, deny, min_score, profile, select, ignore } = self;
        Settings { profile, fail_on, min_score, deny, select, ignore, ..Settings::default() }
    }
}
