//! The targets that one place holds, before anything is started or contacted.

use std::path::PathBuf;
use std::sync::Arc;

use assay_model::json::Document;
use assay_model::{Collected, Subject, SubjectKind};

use crate::code::{self, Expectation};
use crate::problem::Problem;
use crate::{Options, Place, Remote, Source, config, file, live, skill, syntax};

/// Targets that one client loads together, so that rules across servers see them at once.
pub type Group = Vec<Member>;

pub struct Member {
    pub collected: Collected,
    /// What the user controls of it, for a policy to match. An entry with both a command and a URL has two.
    pub identities: Vec<Source>,
    /// How to list its tools. None for what is no server, has been read in full, or is disabled.
    pub server: Option<Server>,
    /// Its source, until that is fetched.
    pub(crate) remote: Option<Remote>,
    /// Its source on this machine, which the sandbox lets it read.
    pub(crate) folder: Option<PathBuf>,
}

pub enum Server {
    /// The user named it on the command line.
    Typed(Source),
    Configured(Box<config::Entry>),
}

/// A server with all its values filled in.
#[derive(Clone)]
pub struct Connection {
    pub source: Source,
    /// As written, with its variables unexpanded.
    pub shown: String,
    /// The names of the variables and headers that it would be given.
    pub given: Vec<String>,
    /// The names of the user's own variables whose values would go to it.
    pub read: Vec<String>,
    pub(crate) env: Vec<(String, String)>,
    pub(crate) headers: Vec<(String, String)>,
    pub cwd: Option<PathBuf>,
    pub(crate) secrets: Vec<String>,
}

impl Server {
    /// Starts and contacts nothing. The error names each value that is missing.
    pub fn resolve(&self, options: &Options) -> Result<Connection, String> {
        match self {
            Self::Configured(entry) => entry.resolve(&options.env).map_err(|problem| problem.to_string()),
            Self::Typed(source) => Ok(Connection {
                source: source.clone(),
                shown: source.to_string(),
                given: options.env.iter().map(|(name, _)| name.clone()).collect(),
                read: Vec::new(),
                env: options.env.clone(),
                headers: options.headers.clone(),
                cwd: options.cwd.clone(),
                secrets: Vec::new(),
            }),
        }
    }
}

impl Connection {
    pub(crate) fn options(&self, options: &Options) -> Options {
        Options { env: self.env.clone(), headers: self.headers.clone(), cwd: self.cwd.clone(), ..options.clone() }
    }
}

impl Member {
    pub(crate) fn of(collected: Collected, source: &Source) -> Self {
        Self { collected, identities: vec![source.clone()], server: None, remote: None, folder: None }
    }

    /// Lists the server, and adds what it says. It blocks, and cannot be called from async code.
    pub fn connect(&mut self, connection: Connection, options: &Options) {
        let mut options = connection.options(options);
        let Connection { source, secrets, .. } = connection;
        let is_typed = matches!(self.server.take(), Some(Server::Typed(_)));
        options.sandbox.readable.extend(self.folder.take());
        if !is_typed {
            (options.source, options.bind_address) = (None, None);
        }
        let collected = &mut self.collected;
        let mut listed = Collected { name: collected.name.clone(), ..Collected::default() };
        live::collect(&source, &options, &mut listed);
        crate::conclude(&mut listed);

        if is_typed {
            collected.name = listed.name;
        }
        // The definitions in a manifest or in source give way to what the server says.
        collected.subjects.retain(|subject| matches!(subject.kind, SubjectKind::Launch | SubjectKind::Code));
        collected.checked.retain(|part| part != "definitions");
        collected.subjects.extend(listed.subjects);
        collected.counts = listed.counts;
        collected.checked.extend(listed.checked);
        collected.errors.extend(listed.errors);
        collected.notes.extend(listed.notes);
        collected.secrets.extend(listed.secrets.into_iter().chain(secrets));
    }
}

/// Reads files and stdin. It never fails: what cannot be read is a target with an error.
pub fn read(place: &Place, options: &Options) -> Vec<Group> {
    let source = &place.source;
    let mut collected = Collected { client: place.client.map(str::to_owned), ..crate::unread(source, options) };
    collected.origin = place.label.clone().unwrap_or(collected.origin);
    let path = match source {
        _ if let Some(problem) = &place.problem => {
            collected.errors.push(problem.clone());
            return vec![vec![Member::of(collected, source)]];
        }
        Source::Url(_) | Source::Command(_) | Source::Remote(_) => {
            place.code.iter().for_each(|path| _ = code::read(path, path, Expectation::Listed, &mut collected));
            return vec![vec![typed(place, collected, options)]];
        }
        Source::File(path) if place.code.is_some() => {
            collected.name = std::path::absolute(path)
                .ok()
                .and_then(|it| Some(it.file_stem()?.to_string_lossy().into()))
                .unwrap_or(collected.name);
            let mut server = collected.clone();
            return match code::read(path, path, Expectation::Unknown, &mut server) {
                true => vec![vec![Member::of(server, source)]],
                false if place.is_discovered => Vec::new(),
                false => {
                    Problem::BareFolder.add_to(&mut collected);
                    vec![vec![Member::of(collected, source)]]
                }
            };
        }
        Source::File(path) if skill::is_markdown(path) && !path.is_dir() => {
            skill::read(path, &mut collected);
            return vec![vec![Member::of(collected, source)]];
        }
        Source::File(path) => Some(path.as_path()),
        Source::Stdin => None,
    };
    let loaded = match path {
        Some(path) if config::bundle::is_archive(path) => config::bundle::load(path),
        _ => syntax::load(path),
    };
    of_document(loaded, place, collected, options)
}

/// The targets of a config or a listing. `collected` is what they have in common.
pub(crate) fn of_document(
    loaded: Result<Document, Problem>,
    place: &Place,
    mut collected: Collected,
    options: &Options,
) -> Vec<Group> {
    let source = &place.source;
    let document = match loaded {
        Ok(document) if let Some(label) = &place.label => Arc::new(document.in_file(label)),
        Ok(document) => Arc::new(document),
        Err(Problem::Empty) if place.is_discovered => return Vec::new(),
        Err(problem) => {
            problem.add_to(&mut collected);
            return vec![vec![Member::of(collected, source)]];
        }
    };
    let (mut groups, is_listing) = config::read(&document, place, &collected);
    if is_listing && !place.is_discovered {
        file::read(&document, options, &mut collected);
        crate::conclude(&mut collected);
        if !collected.subjects.is_empty() {
            add_launches(&mut collected, config::typed::launches(source, options));
        }
        groups.insert(0, vec![Member::of(collected, source)]);
    } else if groups.is_empty() && !place.is_discovered {
        Problem::NoServers.add_to(&mut collected);
        groups.push(vec![Member::of(collected, source)]);
    }
    groups
}

/// A server that the user named, with the source that is yet to be fetched for it.
fn typed(place: &Place, mut collected: Collected, options: &Options) -> Member {
    let Place { source, remote, code, .. } = place;
    let live = Some(source.clone()).filter(Source::is_live);
    let mut launches = config::typed::launches(source, options);
    launches.extend(remote.as_ref().and_then(Remote::package).and_then(config::typed::package));
    add_launches(&mut collected, launches);
    collected.secrets.extend(remote.iter().flat_map(|it| crate::secrets::among(&Source::Remote(it.clone()), &[])));
    Member {
        collected,
        identities: live.iter().cloned().chain(remote.as_ref().map(Remote::identity)).collect(),
        server: live.map(Server::Typed),
        remote: remote.clone(),
        folder: code.as_ref().and_then(|path| path.canonicalize().ok()),
    }
}

fn add_launches(collected: &mut Collected, launches: Vec<Subject>) {
    if !launches.is_empty() {
        collected.checked.insert(0, SubjectKind::Launch.to_string());
        collected.subjects.extend(launches);
    }
}
