//! Client configs, `server.json` and `.mcpb` manifests, recognised by their content.
//!
//! `tables` finds the servers in a config. `entry` brings each client's spelling into one normal form, which rules
//! read as the facts of a `launch` subject, and `variables` fills it in when the server is to be started.

pub(crate) mod bundle;
mod command;
mod entry;
pub mod layout;
mod proxied;
mod registry;
mod tables;
#[cfg(test)]
mod tests;
pub(crate) mod typed;
mod variables;

use std::path::Path;
use std::sync::Arc;

use assay_model::json::{Document, NodeId, Type, Value};
use assay_model::{Collected, Subject, SubjectKind, TargetKind, limits, say};

pub use self::entry::Entry;
pub(crate) use self::tables::has_servers;
use crate::facts::Facts;
use crate::group::{Group, Member, Server};
use crate::problem::Problem;
use crate::{Place, Source, file};

/// One config that is being read.
struct Config<'a> {
    document: &'a Arc<Document>,
    place: &'a Place,
    /// What all its targets have in common.
    blank: &'a Collected,
}

/// The groups of a config, and whether the document is to be read as a listing too. One that looks like both is read
/// as both, so that neither half can hide the other.
pub(crate) fn read(document: &Arc<Document>, place: &Place, blank: &Collected) -> (Vec<Group>, bool) {
    let (config, root) = (Config { document, place, blank }, document.root());
    let is_listing = !place.is_known && file::is_listing(document);
    if document.roots().nth(1).is_some() || root.kind() != Type::Object {
        return if place.is_known { (vec![vec![config.unusable(root)]], false) } else { (Vec::new(), true) };
    }
    if bundle::is_manifest(root) {
        return (vec![vec![bundle::read(&config, root)]], false);
    }
    let (mut groups, mut excluded) = match registry::description(root).filter(|_| !is_listing && !place.is_known) {
        Some(server) => registry::read(&config, server),
        None => tables::read(&config, root, is_listing),
    };
    if is_listing || groups.is_empty() && !place.is_known && !tables::is_config(root) {
        return (groups, true);
    }
    excluded.sort_unstable();
    if holds_a_value(root, &excluded) {
        groups.push(vec![config.settings(excluded)]);
    }
    (groups, false)
}

fn holds_a_value(value: Value<'_>, excluded: &[NodeId]) -> bool {
    let mut inside = value.items().chain(value.members().map(|(_, member)| member));
    excluded.binary_search(&value.id()).is_err()
        && (!matches!(value.kind(), Type::Array | Type::Object | Type::Null)
            || inside.any(|it| holds_a_value(it, excluded)))
}

impl Config<'_> {
    fn path(&self) -> Option<&Path> {
        if let Source::File(path) = &self.place.source { Some(path) } else { None }
    }

    fn is_named(&self, names: &[&str]) -> bool {
        self.path().is_some_and(|path| names.iter().any(|name| path.ends_with(name)))
    }

    fn facts(&self) -> Facts {
        let mut facts = Facts::new();
        facts.set("scope", if self.place.is_users_own { "user" } else { "project" });
        facts.set("client", self.place.client);
        facts
    }

    /// The target of one server, which is written at `written`.
    fn server(&self, name: &str, written: Value<'_>, entry: Entry) -> Member {
        let mut collected = Collected {
            name: name.to_owned(),
            location: self.document.location(written.range().start),
            checked: vec![SubjectKind::Launch.to_string()],
            subjects: vec![entry.subject(name, self.document, self.facts())],
            ..self.blank.clone()
        };
        collected.secrets.extend(entry.inputs());
        if let Some(fault) = entry.fault {
            let at = self.document.position(written.range().start);
            Problem::Entry { fault, at }.add_to(&mut collected);
            collected.checked.clear();
        }
        collected.notes.extend(
            entry.is_disabled.then(|| say!("it is disabled in its config", "está desactivado en su configuración")),
        );
        let is_delegated = entry.fault.is_none() && entry.words.is_empty() && entry.url.is_none();
        collected.notes.extend(
            is_delegated
                .then(|| say!("its config does not say how it is started", "su configuración no dice cómo se inicia")),
        );
        let identities = entry.identities();
        let is_usable = !entry.is_disabled && entry.fault.is_none();
        let server = is_usable.then(|| Server::Configured(entry.into()));
        Member { identities, server, ..Member::of(collected, &self.place.source) }
    }

    fn settings(&self, excluded: Vec<NodeId>) -> Member {
        let name =
            self.path().and_then(Path::file_name).map_or("stdin".into(), |name| name.to_string_lossy().into_owned());
        let subject =
            Subject::new(SubjectKind::Settings, name.clone(), self.document.clone(), self.document.root().id());
        let fetches_skills = self.document.root().lookup("/skills/urls").is_some_and(|urls| urls.items().count() > 0);
        let collected = Collected {
            name,
            notes: Vec::from_iter(fetches_skills.then(|| {
                say!("the skills of its `skills.urls` were not read", "no se leyeron las skills de su `skills.urls`")
            })),
            kind: TargetKind::Settings,
            location: self.document.location(self.document.root().range().start),
            checked: vec![SubjectKind::Settings.to_string()],
            subjects: vec![Subject { excluded, facts: self.facts().finish(), ..subject }],
            ..self.blank.clone()
        };
        Member::of(collected, &self.place.source)
    }

    fn incomplete(&self, problem: Problem) -> Member {
        let mut collected = self.blank.clone();
        problem.add_to(&mut collected);
        Member::of(collected, &self.place.source)
    }

    fn unusable(&self, value: Value<'_>) -> Member {
        self.incomplete(Problem::NotAConfig { at: self.document.position(value.range().start) })
    }

    fn no_table(&self, value: Value<'_>) -> Member {
        let at = self.document.position(value.range().start);
        self.incomplete(Problem::NotServers { found: value.kind().described(), at })
    }

    fn too_many(&self, count: usize) -> Option<Member> {
        (count > limits::SUBJECTS).then(|| self.incomplete(Problem::TooManySubjects))
    }
}
