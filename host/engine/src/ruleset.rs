//! The packs of a scan, ready to run on any number of targets at once.

use std::sync::{Arc, OnceLock};

use assay_model::json::{Document, Syntax};
use assay_model::{Manifest, RuleSpec, Subject, SubjectKind};
use assay_registry::Pack;
use rayon::prelude::*;

use crate::matcher::{Matcher, Patterns};
use crate::sandbox::Loaded;
use crate::{Detection, Engine, Mask, PackFailure, Stream, run};

const FAMILIES: usize = 5;

/// Kinds that come together share a matcher. So a listing does not pay for the patterns of source, nor source for its.
fn family(kind: SubjectKind) -> usize {
    match kind {
        SubjectKind::Server | SubjectKind::Tool | SubjectKind::Prompt | SubjectKind::Resource | SubjectKind::Output => {
            0
        }
        SubjectKind::Launch | SubjectKind::Settings => 1,
        SubjectKind::Skill => 2,
        SubjectKind::Code => 3,
        SubjectKind::Exchange => 4,
    }
}

pub struct ActivePack {
    pub pack: Arc<Pack>,
    /// The rules that are on, by position in the manifest.
    pub rules: Vec<usize>,
    /// A JSON object.
    pub settings: String,
}

impl ActivePack {
    pub(crate) fn active_rules(&self) -> impl Iterator<Item = (usize, &RuleSpec)> {
        self.rules.iter().filter_map(|rule| Some((*rule, self.pack.manifest().rules.get(*rule)?)))
    }
}

/// One target.
pub struct Input<'a> {
    pub servers: &'a [String],
    pub subjects: &'a Arc<[Subject]>,
    /// Values that the user gave, which are masked like the secrets that packs find.
    pub secrets: &'a [String],
    /// Text that will be shown, such as the origin and errors, for the masking packs to read.
    pub outgoing: &'a [&'a str],
}

pub struct Outcome {
    /// In order of subject, pack and rule. A pack that failed has none.
    pub detections: Vec<Detection>,
    /// By position in [`Ruleset::packs`].
    pub failures: Vec<(usize, PackFailure)>,
    pub mask: Arc<Mask>,
}

pub struct Ruleset(Arc<Rules>);

pub(crate) struct Rules {
    pub(crate) engine: Engine,
    pub(crate) packs: Vec<ActivePack>,
    pub(crate) settings: Vec<Result<Document, PackFailure>>,
    /// For each pack, the kinds that its active rules ask for.
    kinds: Vec<Vec<SubjectKind>>,
    /// By [`family`].
    matchers: [OnceLock<Matcher>; FAMILIES],
    loaded: Vec<OnceLock<Result<Loaded, PackFailure>>>,
}

impl Ruleset {
    /// A pack is compiled when a target first needs it.
    ///
    /// The packs at the front that share a publisher lead; in a scan, those are the built-in ones. No later pack can
    /// change which text they are shown, or take the subject's name and the pointer out of a finding.
    pub fn new(engine: &Engine, packs: Vec<ActivePack>) -> Self {
        let parse = |active: &ActivePack| {
            Document::parse(active.settings.clone(), Syntax::Strict)
                .map_err(|error| PackFailure::Settings(error.to_string()))
        };
        Self(Arc::new(Rules {
            engine: engine.clone(),
            settings: packs.iter().map(parse).collect(),
            kinds: packs.iter().map(|active| kinds_of(active.active_rules().map(|(_, rule)| rule))).collect(),
            matchers: Default::default(),
            loaded: packs.iter().map(|_| OnceLock::new()).collect(),
            packs,
        }))
    }

    pub fn packs(&self) -> &[ActivePack] {
        &self.0.packs
    }

    /// [`Self::load`], and meanwhile gets the patterns for these kinds ready.
    pub fn preload(&self, kinds: &[SubjectKind], on_compile: &(dyn Fn(&Pack) + Sync)) {
        rayon::join(|| kinds.iter().for_each(|kind| _ = self.0.matcher(*kind)), || self.load(kinds, on_compile));
    }

    /// Loads every pack that looks at one of these kinds, and calls `on_compile` for each that is not in the cache.
    pub fn load(&self, kinds: &[SubjectKind], on_compile: &(dyn Fn(&Pack) + Sync)) {
        let rules = &self.0;
        let needed =
            (0..rules.packs.len()).into_par_iter().filter(|pack| kinds.iter().any(|kind| rules.receives(*pack, *kind)));
        needed.for_each(|pack| drop(rules.load(pack, on_compile)));
    }

    pub fn run(&self, input: Input<'_>) -> Outcome {
        run::run(&self.0, input)
    }

    /// For the exchanges of one session with this server. `secrets` are the values that the user gave.
    pub fn stream(&self, server: String, secrets: Vec<String>) -> Stream {
        Stream::new(Arc::clone(&self.0), server, secrets)
    }
}

pub(crate) fn kinds_of<'a>(rules: impl Iterator<Item = &'a RuleSpec>) -> Vec<SubjectKind> {
    let mut kinds: Vec<SubjectKind> =
        rules.flat_map(|rule| &rule.subjects).filter_map(|kind| kind.parse().ok()).collect();
    kinds.retain(|kind| *kind != SubjectKind::Output);
    kinds.sort_unstable();
    kinds.dedup();
    kinds
}

/// How many of these packs lead.
pub(crate) fn leading<'a>(mut manifests: impl Iterator<Item = &'a Manifest>) -> usize {
    manifests.next().map_or(0, |first| 1 + manifests.take_while(|next| next.publisher() == first.publisher()).count())
}

impl Rules {
    pub(crate) fn masks(&self, pack: usize) -> bool {
        self.packs[pack].pack.manifest().masks
    }

    pub(crate) fn receives(&self, pack: usize, kind: SubjectKind) -> bool {
        self.masks(pack) || self.kinds[pack].contains(&kind)
    }

    /// It has the patterns of the packs that are written for this kind's family, whether or not their rules are on.
    pub(crate) fn matcher(&self, kind: SubjectKind) -> &Matcher {
        self.matchers[family(kind)].get_or_init(|| {
            let packs = self.packs.iter().zip(&self.settings).map(|(active, settings)| {
                let manifest = active.pack.manifest();
                let is_needed = manifest.masks
                    || kinds_of(manifest.rules.iter()).into_iter().any(|own| family(own) == family(kind));
                Patterns { manifest, settings: settings.as_ref().ok().map(Document::root), is_needed }
            });
            Matcher::new(&packs.collect::<Vec<_>>(), self.engine.limits())
        })
    }

    pub(crate) fn load(&self, pack: usize, on_compile: &dyn Fn(&Pack)) -> Result<&Loaded, PackFailure> {
        let source = &self.packs[pack].pack;
        let loaded = self.loaded[pack].get_or_init(|| self.engine.load(source, &|| on_compile(source)));
        loaded.as_ref().map_err(PackFailure::clone)
    }
}
