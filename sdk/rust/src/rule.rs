//! Declaring rules and packs.

use crate::{Patterns, Report, Severity, Subject};

/// The kinds of subject.
pub mod kinds {
    /// A server's identity, instructions and capabilities, with what the host observed as its facts.
    pub const SERVER: &str = "server";
    pub const TOOL: &str = "tool";
    pub const PROMPT: &str = "prompt";
    /// A resource or a resource template.
    pub const RESOURCE: &str = "resource";
    /// One entry of a client config.
    pub const LAUNCH: &str = "launch";
    /// The rest of a client config.
    pub const SETTINGS: &str = "settings";
    pub const SKILL: &str = "skill";
    /// Facts extracted from source.
    pub const CODE: &str = "code";
    /// A request with its reply.
    pub const EXCHANGE: &str = "exchange";
    /// All that a server lists about itself.
    pub const DEFINITIONS: &[&str] = &[SERVER, TOOL, PROMPT, RESOURCE];
}

/// What a finding is evidence of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// Ill intent.
    Threat,
    /// A flaw that can be exploited.
    Weakness,
    /// A power that the server openly has. It never blocks by default.
    Capability,
    /// Worth tidying.
    Hygiene,
}

pub struct Wording {
    /// `en` is required.
    pub language: &'static str,
    /// A few words. For a capability, what the server can do: "Runs commands".
    pub title: &'static str,
    /// `{0}`, `{1}` and so on stand for a finding's arguments.
    pub message: &'static str,
    pub fix: &'static str,
}

/// What a language needs besides its [`Wording`].
pub struct Translation {
    /// The rule must have a wording in it.
    pub language: &'static str,
    /// The rule's page.
    pub about: &'static str,
    /// The rule's own words that it gives as arguments, each with its translation. One that ends in a space also
    /// stands for the start of an argument. An argument between backticks is never translated.
    pub terms: &'static [(&'static str, &'static str)],
}

pub struct Rule {
    /// Unique within the pack.
    pub id: &'static str,
    pub aliases: &'static [&'static str],
    pub kind: Kind,
    /// The most that the rule reports, and its findings' default.
    pub severity: Severity,
    pub subjects: &'static [&'static str],
    /// Rules of the same publisher, as `pack/rule`, that this one replaces where their spans overlap.
    pub supersedes: &'static [&'static str],
    /// CWE and OWASP ids.
    pub tags: &'static [&'static str],
    pub wording: &'static [Wording],
    /// The rule's page: what it looks for and why that matters.
    pub about: &'static str,
    pub translations: &'static [Translation],
    /// Every group of patterns that the rule, or a helper that it calls, uses.
    pub patterns: &'static [Patterns],
    pub check: Check,
}

impl Rule {
    /// For `..Rule::DEFAULT`. Building a pack fails if a rule keeps the empty id, subjects or wording.
    pub const DEFAULT: Self = Self {
        id: "",
        aliases: &[],
        kind: Kind::Hygiene,
        severity: Severity::Info,
        subjects: &[],
        supersedes: &[],
        tags: &[],
        wording: &[],
        about: "",
        translations: &[],
        patterns: &[],
        check: Check::Each(|_, _| panic!("a rule has no `check`")),
    };
}

pub enum Check {
    /// Judges each subject alone, so the host may spread the work over cores.
    Each(fn(&Subject, &mut Report)),
    /// Makes the state of a rule that compares subjects: `Check::Across(|| Box::<Names>::default())`.
    Across(fn() -> Box<dyn Across>),
}

/// A rule that sees all of a target's subjects, in order. Its state lasts for one target.
pub trait Across {
    /// Keep a [`Place`](crate::Place) to report on this subject later.
    fn see(&mut self, subject: &Subject, report: &mut Report);

    fn finish(&mut self, report: &mut Report);
}

/// Finds the secrets that no output may show. It sees every subject, whichever rules are on.
pub struct Masking {
    pub patterns: &'static [Patterns],
    /// Calls [`Report::mask`] for each secret.
    pub find: fn(&Subject, &mut Report),
}

pub struct Pack {
    /// `publisher/name`.
    pub name: &'static str,
    pub version: &'static str,
    pub description: &'static str,
    /// A JSON Schema for the pack's settings.
    pub settings: Option<&'static str>,
    pub masking: Option<Masking>,
    pub rules: &'static [&'static Rule],
}
