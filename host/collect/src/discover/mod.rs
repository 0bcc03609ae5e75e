//! Finding configs and skills: in each client's `places` on this machine, or by a `walk` through a folder.

mod places;
mod walk;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

pub(crate) use self::places::has_config_ending;
use self::places::{Shape, UserPlace};
use self::walk::Walk;
pub(crate) use self::walk::{SNIFFED_BYTES, has_usual_name};
use crate::{Remote, Source, code, syntax};

/// A file to read, or a server that the user named.
#[derive(Clone, Debug)]
pub struct Place {
    pub source: Source,
    pub(crate) client: Option<&'static str>,
    /// Whether a client reads a config from this path, whatever it holds.
    pub(crate) is_known: bool,
    /// Anything else may have come with a stranger's clone.
    pub(crate) is_users_own: bool,
    /// Whether it was come upon rather than named. It may then hold nothing of interest.
    pub(crate) is_discovered: bool,
    pub(crate) project: Option<PathBuf>,
    /// The folder or file of a server's source.
    pub(crate) code: Option<PathBuf>,
    /// Where that source is to be fetched from.
    pub(crate) remote: Option<Remote>,
    /// What a report calls a file that was fetched.
    pub(crate) label: Option<String>,
    /// Why it cannot be read.
    pub(crate) problem: Option<String>,
}

impl Place {
    pub fn of(source: Source) -> Self {
        Self {
            remote: if let Source::Remote(remote) = &source { Some(remote.clone()) } else { None },
            label: None,
            source,
            client: None,
            is_known: false,
            is_users_own: false,
            is_discovered: false,
            project: None,
            code: None,
            problem: None,
        }
    }

    /// With what its path says about it.
    fn at(path: PathBuf) -> Self {
        let (client, project) = places::in_project(&path).unzip();
        let client = client.or_else(|| places::owner_of_skill(&path));
        Self {
            client: client.filter(|it| !it.is_empty()),
            is_known: project.is_some(),
            project,
            ..Self::of(Source::File(path))
        }
    }

    fn discovered(path: PathBuf) -> Self {
        Self { is_discovered: true, ..Self::at(path) }
    }

    fn unreadable(path: PathBuf, problem: String) -> Self {
        Self { problem: Some(problem), ..Self::discovered(path) }
    }

    pub fn needs_fetching(&self) -> bool {
        self.remote.is_some()
    }

    fn path(&self) -> &Path {
        if let Source::File(path) = &self.source { path } else { Path::new("") }
    }

    /// Any object of objects would pass for a bare map of servers, so a file that was come upon needs a fitting name.
    pub(crate) fn may_be_bare(&self) -> bool {
        !self.is_discovered && !self.is_known || is_named_for_mcp(self.path())
    }

    fn owned_by(self, client: &'static str) -> Self {
        let client = Some(client).filter(|client| !client.is_empty());
        Self { client, is_known: true, is_users_own: true, project: None, ..self }
    }
}

pub(crate) fn is_named_for_mcp(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.to_string_lossy().to_ascii_lowercase().contains("mcp"))
}

/// The places that the targets stand for, in order. With no target, those of this machine.
pub fn places(sources: &[Source]) -> Vec<Place> {
    if sources.is_empty() {
        return machine();
    }
    let own = std::cell::LazyCell::new(places::of_user);
    let mut places = Vec::new();
    // `FOLDER -- COMMAND` is one server, with its source.
    let joined = match sources {
        [Source::File(code), Source::Command(_)] if code.is_dir() || code::is_code(code) => Some(code),
        _ => None,
    };
    if let [Source::Remote(remote), command @ Source::Command(_)] = sources {
        return vec![Place { remote: Some(remote.clone()), ..Place::of(command.clone()) }];
    }
    for source in sources {
        let found = match source {
            Source::File(path) if path.is_dir() || code::is_code(path) => {
                let found = if path.is_dir() { distinct(Walk::FOLDER.through(path)) } else { Vec::new() };
                let own =
                    Place { code: Some(path.clone()), is_discovered: !found.is_empty(), ..Place::of(source.clone()) };
                places.extend(joined.is_none().then_some(own));
                found
            }
            Source::Command(_) => vec![Place { code: joined.cloned(), ..Place::of(source.clone()) }],
            Source::File(path) => vec![Place::at(path.clone())],
            other => vec![Place::of(other.clone())],
        };
        places.extend(found.into_iter().map(|place| {
            let path = std::path::absolute(place.path()).unwrap_or_default();
            match own.iter().find(|own| own.holds(&path)) {
                Some(own) => place.owned_by(own.client),
                None => place,
            }
        }));
    }
    places
}

/// The configs and skills of a download, which are reported under `label`.
pub(crate) fn fetched(root: &Path, label: &str) -> Vec<Place> {
    let labelled = |place: Place| {
        let steps = place.path().strip_prefix(root).unwrap_or(place.path()).iter();
        let label = steps.fold(label.to_owned(), |label, step| format!("{label}/{}", step.to_string_lossy()));
        Place { label: Some(label), ..place }
    };
    distinct(Walk::FOLDER.through(root)).into_iter().map(labelled).collect()
}

fn machine() -> Vec<Place> {
    let own: Vec<_> = places::of_user().par_iter().flat_map_iter(UserPlace::contents).collect();
    let here = std::env::current_dir().unwrap_or_default();
    let remembered =
        own.iter().filter(|place| place.path().ends_with(".claude.json")).flat_map(|place| projects_in(place.path()));
    let projects: Vec<_> = [PathBuf::new()].into_iter().chain(remembered).collect();
    let in_projects: Vec<_> = projects.par_iter().flat_map_iter(|project| places::of_project(project)).collect();
    let above = here.ancestors().skip(1).map(|folder| folder.join(".mcp.json")).filter(|path| path.is_file());
    let mut found: Vec<_> = own.into_iter().chain(in_projects).chain(above.map(Place::discovered)).collect();
    found.extend(walk::skills_named_in(&found, None));
    distinct(found)
}

/// The folders that Claude Code has been used in.
fn projects_in(config: &Path) -> Vec<PathBuf> {
    let Ok(document) = syntax::load(Some(config)) else { return Vec::new() };
    let projects = document.root().get("projects").into_iter().flat_map(|projects| projects.members());
    projects.map(|(path, _)| PathBuf::from(&*path.text())).filter(|path| path.is_absolute()).collect()
}

/// Clients share files through links. A file is read once, under the path that says the most about it.
fn distinct(places: Vec<Place>) -> Vec<Place> {
    let real: Vec<_> =
        places.par_iter().map(|place| place.path().canonicalize().unwrap_or(place.path().into())).collect();
    let mut order: Vec<_> = (0..places.len()).collect();
    order.sort_by_key(|index| !places[*index].is_known);
    let mut seen = HashSet::new();
    let kept: HashSet<_> = order
        .into_iter()
        .filter(|index| seen.insert((&real[*index], crate::skill::is_skill_md(places[*index].path()))))
        .collect();
    places.into_iter().enumerate().filter(|(index, _)| kept.contains(index)).map(|(_, place)| place).collect()
}

impl UserPlace {
    fn holds(&self, path: &Path) -> bool {
        path.starts_with(&self.path) && (self.shape == Shape::File || self.shape.takes(path))
    }

    fn contents(&self) -> Vec<Place> {
        let found = walk::contents(&self.path, self.shape);
        found.into_iter().map(|place| place.owned_by(self.client)).collect()
    }
}
