//! The subjects and facts about a live server itself.

use std::collections::HashSet;

use assay_client::{Observed, Reply};
use assay_model::json::{Type, Value};
use assay_model::{Collected, Language, Subject, SubjectKind};
use serde_json::json;

use super::survey::Survey;
use super::versions::Moment;
use crate::facts::{self, Facts};
use crate::greeting;
use crate::list::present;

/// Distinct entries of the `results` fact, for each method.
const RESULTS_KEPT: usize = 16;
/// The longest value that is copied into one.
const VALUE_BYTES: usize = 200;

pub(super) fn set_observed(facts: &mut Facts, observed: &Observed) {
    facts.set("session_ids", observed.session_ids.clone());
    facts.set("endpoint", observed.endpoint.clone());
    let cors = observed.cors.as_ref();
    facts.set(
        "cors",
        cors.map(|cors| json!({"allow_origin": cors.allow_origin, "allow_credentials": cors.allow_credentials})),
    );
    facts.set("stdout_noise", observed.stdout_noise.clone());
    facts.set("server_requests", observed.server_requests.clone());
    facts.set("notifications", observed.notifications.clone());
}

/// Puts the server before the definitions, and its further text after them.
pub(super) fn add(survey: &Survey, mut facts: Facts, collected: &mut Collected) {
    let Some(newest) = survey.sessions.first() else { return };
    let greetings: Vec<_> = survey.sessions.iter().map(|session| session.greeting.result()).collect();
    if let Some(info) = greetings.iter().find_map(|greeting| greeting::server_info(*greeting)) {
        facts.set_identity(info);
        if let Some(name) = greeting::name(info) {
            collected.name = name;
        }
    }
    facts.set("revision", newest.revision.as_str());
    facts.set_capabilities(&greetings);
    facts.set_served(collected.counts);
    facts.set("refused", facts::capabilities(|list| survey.refused.contains(&list)));
    facts.set("results", results(survey));

    let main = newest.greeting.result();
    let mut texts = Texts { name: &collected.name, seen: HashSet::new() };
    let server = Subject { facts: facts.finish(), ..texts.subject(&newest.greeting, main) };
    collected.subjects.insert(0, server);
    texts.remember(main);

    for session in &survey.sessions {
        for result in session.greeting.results() {
            let differs = session.era != newest.era && has_other_instructions(result, main);
            let change = || Moment { round: 1, new_era: true }.facts("changed", Some(main));
            let further = texts.unseen(&session.greeting, result, None);
            collected
                .subjects
                .extend(further.map(|subject| Subject { facts: differs.then(change).flatten(), ..subject }));
        }
    }
    for listing in &survey.listings {
        let further =
            listing.results().filter_map(|(page, result)| texts.unseen(page, result, Some(listing.list.key())));
        collected
            .subjects
            .extend(further.take(assay_model::limits::SUBJECTS.saturating_sub(collected.subjects.len()) + 1));
    }
}

fn has_other_instructions(greeting: Value<'_>, main: Value<'_>) -> bool {
    let instructions = |greeting| present(greeting, "instructions").map(Value::canonical);
    greeting::has_instructions(greeting) && instructions(greeting) != instructions(main)
}

/// Finds the members of a result that no subject holds yet. Every page of every round repeats most of them.
struct Texts<'a> {
    name: &'a str,
    seen: HashSet<(String, String)>,
}

impl Texts<'_> {
    fn subject(&self, reply: &Reply, result: Value<'_>) -> Subject {
        Subject::new(SubjectKind::Server, self.name.to_owned(), reply.document.clone(), result.id())
    }

    fn remember(&mut self, greeting: Value<'_>) {
        self.seen.extend(greeting.members().map(|(key, value)| (key.text().into_owned(), value.canonical())));
        // The two eras keep the same identity under different keys.
        self.seen.extend(greeting::server_info(greeting).map(|info| ("serverInfo".to_owned(), info.canonical())));
    }

    fn unseen(&mut self, reply: &Reply, result: Value<'_>, list: Option<&str>) -> Option<Subject> {
        if result.kind() != Type::Object {
            return self.seen.insert((String::new(), result.canonical())).then(|| self.subject(reply, result));
        }
        let (mut excluded, mut has_new) = (Vec::new(), false);
        for (key, value) in result.members() {
            let key = key.text();
            let is_list = Some(&*key) == list && matches!(value.kind(), Type::Array | Type::Null);
            if is_list || is_bookkeeping(&key, value) || !self.seen.insert((key.into_owned(), value.canonical())) {
                excluded.push(value.id());
            } else {
                has_new = true;
            }
        }
        has_new.then(|| Subject { excluded, ..self.subject(reply, result) })
    }
}

/// A member that clients act on, and that holds nothing for a model to read.
fn is_bookkeeping(key: &str, value: Value<'_>) -> bool {
    match key {
        "nextCursor" => true,
        "ttlMs" => value.kind() == Type::Number,
        "resultType" => value.is("complete"),
        "cacheScope" => value.is("public") || value.is("private"),
        _ => false,
    }
}

/// How each kind of result was labelled for caches.
fn results(survey: &Survey) -> Vec<serde_json::Value> {
    let mut entries = Vec::new();
    for session in &survey.sessions {
        let listings = survey.listings.iter().filter(|listing| listing.era == session.era);
        let pages = listings.flat_map(|listing| listing.pages.iter().map(|page| (listing.list.method(), page)));
        for (method, reply) in std::iter::once((session.method(), &session.greeting)).chain(pages) {
            let mut entry = json!({"method": method, "revision": session.revision});
            for (fact, key) in [("result_type", "resultType"), ("ttl_ms", "ttlMs"), ("cache_scope", "cacheScope")] {
                if let Some(value) = reply.result().get(key) {
                    // A fact is for packs, so it is the same in every report's language.
                    let described = || Language::English.speak(|| value.kind().described());
                    entry[fact] = match value.kind() {
                        Type::Array | Type::Object => described().into(),
                        _ if value.range().len() > VALUE_BYTES => described().into(),
                        _ if fact == "result_type" => value.text().into(),
                        _ => value.to_serde(),
                    };
                }
            }
            // A lifetime that counts down is new on every page, and must not crowd out the other methods.
            let similar = entries.iter().filter(|other: &&serde_json::Value| other["method"] == method);
            if similar.count() < RESULTS_KEPT && !entries.contains(&entry) {
                entries.push(entry);
            }
        }
    }
    entries
}
