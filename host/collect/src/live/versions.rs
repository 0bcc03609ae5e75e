//! Every distinct version of each definition, with what changed between listings.

use std::collections::HashMap;
use std::sync::Arc;

use assay_client::Era;
use assay_model::json::{Document, Value};
use assay_model::{Collected, Subject, limits};

use super::pages::Listing;
use crate::facts::Facts;
use crate::list::List;

/// When a difference was seen.
#[derive(Clone, Copy)]
pub(super) struct Moment {
    pub(super) round: u32,
    /// Whether the listing before was in the other era.
    pub(super) new_era: bool,
}

impl Moment {
    pub(super) fn facts(self, change: &str, previous: Option<Value<'_>>) -> Option<Arc<Document>> {
        let mut facts = Facts::new();
        facts.set("change", change);
        facts.set("round", self.round);
        facts.set("between", if self.new_era { "revisions" } else { "rounds" });
        facts.set("previous", previous.map(Value::to_serde));
        facts.finish()
    }
}

/// How often something occurs in the current listing, and the most that it has in any.
#[derive(Default)]
struct Tally {
    listing: usize,
    now: usize,
    most: usize,
}

impl Tally {
    /// Returns whether no listing had this many before.
    fn count(&mut self, listing: usize) -> bool {
        self.now = if self.listing == listing { self.now + 1 } else { 1 };
        self.listing = listing;
        let is_record = self.now > self.most;
        self.most = self.most.max(self.now);
        is_record
    }
}

/// All the versions that share a name.
struct Definition<'a> {
    first: Value<'a>,
    first_listing: usize,
    /// The position of the first version among the subjects.
    subject: usize,
    tally: Tally,
    /// Shared by all of one listing's new versions, since it holds a copy of the first.
    changed: Option<(usize, Option<Arc<Document>>)>,
}

struct Version<'a> {
    value: Value<'a>,
    definition: usize,
    tally: Tally,
}

#[derive(Default)]
struct History<'a> {
    definitions: Vec<Definition<'a>>,
    by_identity: HashMap<String, usize>,
    versions: Vec<Version<'a>>,
    by_source: HashMap<&'a str, usize>,
    /// Filled only when a later listing has text that no earlier one had.
    by_canonical: HashMap<String, usize>,
    canonical_up_to: usize,
}

pub(super) fn add(list: List, listings: &[Listing], collected: &mut Collected) {
    let mut history = History::default();
    let mut era_before: Option<Era> = None;
    // Only what a complete listing lacked can have been added.
    let mut any_complete = false;
    for (number, listing) in listings.iter().filter(|listing| listing.list == list).enumerate() {
        let moment = Moment { round: listing.round, new_era: era_before.is_some_and(|era| era != listing.era) };
        let added = if any_complete { moment.facts("added", None) } else { None };
        for (index, (page, item)) in listing.items().enumerate() {
            // One past the limit, so that the excess is noticed and reported.
            if collected.subjects.len() > limits::SUBJECTS {
                return;
            }
            let known = history.find(item, number);
            let version = known
                .unwrap_or_else(|| history.insert(item, list.identity(item, index), number, collected.subjects.len()));
            let version = &mut history.versions[version];
            let definition = &mut history.definitions[version.definition];
            let is_one_more = definition.tally.count(number);
            *list.count(&mut collected.counts) += usize::from(is_one_more);
            if version.tally.count(number) {
                let is_change = known.is_none() && definition.first_listing < number;
                let facts = if is_change { definition.change(number, moment) } else { added.clone() };
                let subject = Subject::new(list.kind(), list.name_of(item, index), page.document.clone(), item.id());
                collected.subjects.push(Subject { facts, ..subject });
            }
        }
        if listing.complete {
            let removed = moment.facts("removed", None);
            for gone in history.definitions.iter().filter(|definition| definition.tally.listing != number) {
                let facts = &mut collected.subjects[gone.subject].facts;
                *facts = facts.take().or_else(|| removed.clone());
            }
        }
        any_complete |= listing.complete;
        era_before = Some(listing.era);
    }
}

impl Definition<'_> {
    fn change(&mut self, listing: usize, moment: Moment) -> Option<Arc<Document>> {
        self.changed.take_if(|(made_for, _)| *made_for != listing);
        self.changed.get_or_insert_with(|| (listing, moment.facts("changed", Some(self.first)))).1.clone()
    }
}

impl<'a> History<'a> {
    fn find(&mut self, item: Value<'a>, listing: usize) -> Option<usize> {
        let same_text = self.by_source.get(item.source()).copied();
        if same_text.is_some() || listing == 0 {
            return same_text;
        }
        for (index, version) in self.versions.iter().enumerate().skip(self.canonical_up_to) {
            self.by_canonical.entry(version.value.canonical()).or_insert(index);
        }
        self.canonical_up_to = self.versions.len();
        self.by_canonical.get(&item.canonical()).copied()
    }

    fn insert(&mut self, item: Value<'a>, identity: String, listing: usize, subject: usize) -> usize {
        let definition = *self.by_identity.entry(identity).or_insert_with(|| {
            let tally = Tally::default();
            self.definitions.push(Definition { first: item, first_listing: listing, subject, tally, changed: None });
            self.definitions.len() - 1
        });
        self.by_source.insert(item.source(), self.versions.len());
        self.versions.push(Version { value: item, definition, tally: Tally::default() });
        self.versions.len() - 1
    }
}
