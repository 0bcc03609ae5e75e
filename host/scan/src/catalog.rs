//! The rules of all packs in one list, and the names that select them.

use std::sync::Arc;

use assay_model::{Kind, Manifest, Phrase, RuleSpec, Severity, SubjectKind, Terms, fill_message};

use crate::{ScanError, spelling};

/// A position in [`Catalog::rules`].
pub(crate) type RuleIndex = usize;

/// What judging needs of a rule. Its strings are shared by all its findings.
pub(crate) struct Rule {
    pub(crate) id: Arc<str>,
    pub(crate) aliases: Arc<[String]>,
    pub(crate) kind: Kind,
    /// The most that it reports.
    pub(crate) severity: Severity,
    pub(crate) title: Arc<str>,
    pub(crate) message: String,
    terms: Terms,
    pub(crate) fix: Arc<str>,
    pub(crate) subjects: Vec<SubjectKind>,
    pub(crate) measures_quality: bool,
    /// The protocol checks that it judges.
    pub(crate) checks: Vec<String>,
    /// The installed rules of the same publisher that it replaces.
    pub(crate) supersedes: Vec<RuleIndex>,
    pub(crate) pack: usize,
    /// Its place in its pack's manifest.
    pub(crate) position: usize,
}

pub(crate) struct PackEntry {
    pub(crate) name: String,
    pub(crate) full_name: String,
    pub(crate) first_rule: RuleIndex,
}

pub(crate) struct Catalog {
    pub(crate) packs: Vec<PackEntry>,
    pub(crate) rules: Vec<Rule>,
}

/// What a selector may name. Each scope includes those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Scope {
    Rule,
    Pack,
    Kind,
}

pub(crate) struct Selection {
    /// The selector in its usual spelling: an id rather than an alias.
    pub(crate) name: String,
    /// Ascending. Empty only for a kind that no installed rule has.
    pub(crate) rules: Vec<RuleIndex>,
}

impl Catalog {
    pub(crate) fn id_of(&self, detection: &assay_engine::Detection) -> &Arc<str> {
        &self.rules[self.packs[detection.pack].first_rule + detection.rule].id
    }

    pub(crate) fn title_of(&self, id: &str) -> Option<&str> {
        self.rules.iter().find(|rule| &*rule.id == id).map(|rule| &*rule.title)
    }

    pub(crate) fn new(manifests: &[&Manifest], language: &str) -> Self {
        let mut packs = Vec::new();
        let mut count = 0;
        for manifest in manifests {
            packs.push(PackEntry {
                name: manifest.short_name().to_owned(),
                full_name: manifest.name.clone(),
                first_rule: count,
            });
            count += manifest.rules.len();
        }
        let find = |publisher: &str, target: &str| {
            let (pack, id) = target.split_once('/')?;
            let pack = manifests.iter().position(|other| other.name.split_once('/') == Some((publisher, pack)))?;
            Some(packs[pack].first_rule + manifests[pack].rules.iter().position(|rule| rule.id == id)?)
        };
        let mut rules = Vec::with_capacity(count);
        for (pack, manifest) in manifests.iter().enumerate() {
            rules.extend(manifest.rules.iter().enumerate().map(|(position, spec)| {
                let supersedes = spec.supersedes.iter().filter_map(|id| find(manifest.publisher(), id)).collect();
                Rule { supersedes, pack, position, ..Rule::worded(manifest, spec, language) }
            }));
        }
        Self { packs, rules }
    }

    pub(crate) fn pack_of(&self, rule: RuleIndex) -> &PackEntry {
        &self.packs[self.rules[rule].pack]
    }

    /// The rules that `selector` names, in any letter case.
    pub(crate) fn select(&self, selector: &str, scope: Scope) -> Result<Selection, ScanError> {
        let selector = selector.trim();
        let matching = |name: &str, test: &dyn Fn(&Rule) -> bool| Selection {
            name: name.to_owned(),
            rules: (0..self.rules.len()).filter(|index| test(&self.rules[*index])).collect(),
        };
        let is_named = |rule: &Rule| rule.names().any(|name| name.eq_ignore_ascii_case(selector));
        if let Some(rule) = self.rules.iter().find(|rule| is_named(rule)) {
            return Ok(matching(&rule.id, &is_named));
        }
        if scope >= Scope::Pack
            && let Some(pack) = self.packs.iter().position(|pack| pack.name.eq_ignore_ascii_case(selector))
        {
            return Ok(matching(&self.packs[pack].name, &|rule| rule.pack == pack));
        }
        if scope >= Scope::Kind
            && let Ok(kind) = selector.parse::<Kind>()
        {
            return Ok(matching(kind.as_str(), &|rule| rule.kind == kind));
        }
        let expected = match scope {
            Scope::Rule => Phrase("a rule's id or alias", "el identificador ni el alias de una regla").get(),
            Scope::Pack => Phrase("a rule or a pack", "una regla ni un paquete").get(),
            Scope::Kind => {
                Phrase("a rule, a pack or a kind of finding", "una regla, un paquete ni un tipo de hallazgo").get()
            }
        };
        let suggestion = self.nearest(selector, scope).map(str::to_owned);
        Err(ScanError::UnknownSelector { selector: selector.to_owned(), expected, suggestion })
    }

    fn nearest(&self, selector: &str, scope: Scope) -> Option<&str> {
        let packs = self.packs.iter().map(|pack| pack.name.as_str()).filter(|_| scope >= Scope::Pack);
        let kinds = Kind::ALL.iter().map(|kind| kind.as_str()).filter(|_| scope >= Scope::Kind);
        spelling::nearest(selector, self.rules.iter().flat_map(Rule::names).chain(packs).chain(kinds))
    }
}

impl Rule {
    pub(crate) fn message_with(&self, arguments: &[String]) -> String {
        fill_message(&self.message, arguments, &self.terms)
    }

    pub(crate) fn worded(manifest: &Manifest, spec: &RuleSpec, language: &str) -> Self {
        let (title, message, fix) = spec.wording(language).map_or(("", "", ""), |w| (&w.title, &w.message, &w.fix));
        Self {
            id: manifest.rule_id(spec).into(),
            aliases: spec.aliases.as_slice().into(),
            kind: spec.kind,
            severity: spec.severity,
            title: title.into(),
            message: message.to_owned(),
            terms: spec.wording(language).map(|wording| wording.terms.clone()).unwrap_or_default(),
            fix: fix.into(),
            subjects: spec.subjects.iter().filter_map(|kind| kind.parse().ok()).collect(),
            measures_quality: spec.tags.iter().any(|tag| tag == "quality"),
            checks: spec.tags.iter().filter_map(|tag| tag.strip_prefix("check:")).map(str::to_owned).collect(),
            supersedes: Vec::new(),
            pack: 0,
            position: 0,
        }
    }

    pub(crate) fn judges(&self, check: &str) -> bool {
        self.checks.iter().any(|name| name == check)
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&*self.id).chain(self.aliases.iter().map(String::as_str))
    }
}
