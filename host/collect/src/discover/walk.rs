//! Walking a folder. No ignore file counts, since clients read hidden and git-ignored files too.

use std::collections::HashSet;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use assay_model::json::Value;
use assay_model::{Phrase, say};
use rayon::prelude::*;
use walkdir::{DirEntry, WalkDir};

use super::places::{self, Shape};
use super::{Place, is_named_for_mcp};
use crate::{config, syntax};

const MOST_ENTRIES: usize = 2_000_000;
/// A file in no client's usual place is looked into only up to this size.
pub(crate) const SNIFFED_BYTES: u64 = 1 << 20;
/// No client looks inside these, unless one stands where a skill would.
const SKIPPED: [&str; 5] = [".git", ".hg", "node_modules", "site-packages", "__pycache__"];
/// Each config that lists servers, and each manifest, holds one of these.
const MARKS: [&str; 7] = ["mcp", "stdio", "MCP", "Mcp", "context_servers", "\"remotes\"", "\"registryType\""];

pub(super) struct Walk {
    depth: usize,
    /// A stranger's folder could link to any of the user's files.
    stays_inside: bool,
    /// With none, every config and skill.
    shape: Option<Shape>,
}

/// What one of the usual places holds.
pub(super) fn contents(path: &Path, shape: Shape) -> Vec<Place> {
    match (shape, path.metadata()) {
        (_, Err(error)) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Vec::new(),
        (_, Err(error)) => {
            vec![Place::unreadable(path.into(), say!("it cannot be read: {error}", "no se puede leer: {error}"))]
        }
        (Shape::File, Ok(file)) => Vec::from_iter(file.is_file().then(|| Place::discovered(path.into()))),
        (shape, Ok(_)) => Walk { depth: shape.depth(), stays_inside: false, shape: Some(shape) }.through(path),
    }
}

impl Walk {
    pub(super) const FOLDER: Self = Self { depth: usize::MAX, stays_inside: true, shape: None };

    pub(super) fn through(&self, folder: &Path) -> Vec<Place> {
        let (files, mut problems) = self.files(folder);
        let mut places: Vec<_> = files.into_par_iter().flat_map_iter(|path| self.places_for(path)).collect();
        if self.stays_inside {
            places.extend(skills_named_in(&places, Some(folder)));
        }
        places.append(&mut problems);
        places
    }

    fn files(&self, folder: &Path) -> (Vec<PathBuf>, Vec<Place>) {
        let root = folder.canonicalize().unwrap_or_default();
        let (mut files, mut problems, mut followed) = (Vec::new(), Vec::new(), HashSet::new());
        let mut walk = WalkDir::new(folder).max_depth(self.depth).follow_links(true).sort_by_file_name().into_iter();
        for count in 0.. {
            let entry = match walk.next() {
                None => break,
                Some(_) if count == MOST_ENTRIES => {
                    let problem = say!(
                        "it has more files than the limit of {MOST_ENTRIES}; name the folders to scan",
                        "supera el límite de {MOST_ENTRIES} archivos; indica las carpetas que hay que analizar"
                    );
                    problems.push(Place::unreadable(folder.into(), problem));
                    break;
                }
                Some(Ok(entry)) => entry,
                Some(Err(error)) => {
                    // A link that leads nowhere, or round in a loop, hides nothing.
                    let cause = error.io_error().filter(|cause| cause.kind() == ErrorKind::PermissionDenied);
                    let path = error.path().unwrap_or(folder);
                    problems.extend(cause.map(|cause| {
                        Place::unreadable(tidy(path), say!("it cannot be read: {cause}", "no se puede leer: {cause}"))
                    }));
                    continue;
                }
            };
            let mut is_wanted = entry.depth() == 0 || !is_skipped(&entry);
            if is_wanted && entry.depth() > 0 && entry.path_is_symlink() {
                let target = entry.path().canonicalize().unwrap_or_default();
                if self.stays_inside && !target.starts_with(&root) {
                    let problem = Phrase(
                        "it is a link that leaves the scanned folder, so it was not read; name it to scan it",
                        "es un enlace que sale de la carpeta analizada, así que no se leyó; indícalo para analizarlo",
                    )
                    .get();
                    problems.extend(
                        places::is_loaded(entry.path()).then(|| Place::unreadable(tidy(entry.path()), problem.into())),
                    );
                    is_wanted = false;
                }
                // Links to folders of links would otherwise multiply without end.
                is_wanted &= followed.insert((target, entry.file_name().to_owned())) || places::is_loaded(entry.path());
            }
            match entry.file_type() {
                kind if kind.is_dir() && !is_wanted => walk.skip_current_dir(),
                kind if kind.is_file() && is_wanted && self.may_take(entry.path()) => files.push(tidy(entry.path())),
                _ => {}
            }
        }
        (files, problems)
    }

    fn may_take(&self, path: &Path) -> bool {
        match self.shape {
            Some(shape) => shape.takes(path),
            None => Shape::Skills.takes(path) || places::has_config_ending(path) || config::bundle::is_archive(path),
        }
    }

    fn places_for(&self, path: PathBuf) -> Vec<Place> {
        let named = if path.ends_with("plugin.json") { files_named_in(&path) } else { Vec::new() };
        let place = Place::discovered(path);
        let path = place.path();
        let is_taken = self.shape.is_some()
            || place.is_known
            || Shape::Skills.takes(path)
            || lists_servers(path)
            || config::bundle::is_archive(path);
        let named = named.into_iter().map(|path| Place { is_known: true, ..Place::discovered(path) });
        is_taken.then_some(place).into_iter().chain(named).collect()
    }
}

fn tidy(path: &Path) -> PathBuf {
    path.strip_prefix(".").unwrap_or(path).to_owned()
}

fn is_skipped(entry: &DirEntry) -> bool {
    let is_a_skill =
        || entry.path().parent().is_some_and(|parent| parent.ends_with("skills") || parent.ends_with("skill"));
    SKIPPED.iter().any(|name| entry.file_name() == *name) && !is_a_skill() && !entry.path().join("SKILL.md").exists()
}

/// A broken file under such a name is reported, and not passed over.
pub(crate) fn has_usual_name(path: &Path) -> bool {
    Shape::Configs(&["mcp.json", "mcp_config.json", "desktop_config.json"], 0).takes(path)
}

fn lists_servers(path: &Path) -> bool {
    let sniff = || {
        path.metadata().ok().filter(|file| file.len() <= SNIFFED_BYTES)?;
        let is_named = is_named_for_mcp(path);
        let text = syntax::text::read(Some(path))
            .ok()
            .filter(|text| is_named || MARKS.iter().any(|mark| text.contains(mark)))?;
        let document = syntax::parse(text, syntax::ending(path).as_deref());
        Some(document.map_or(has_usual_name(path), |document| config::has_servers(document.root(), is_named)))
    };
    sniff() == Some(true)
}

/// A plugin's manifest may keep its servers and hooks in other files of the plugin.
fn files_named_in(manifest: &Path) -> Vec<PathBuf> {
    let (Ok(document), Some(plugin)) = (syntax::load(Some(manifest)), manifest.ancestors().nth(2)) else {
        return Vec::new();
    };
    let values = ["mcpServers", "hooks"].into_iter().filter_map(|key| document.root().get(key));
    let paths = values.flat_map(|value| value.items().chain([value])).filter_map(Value::as_str);
    let paths =
        paths.map(|path| plugin.join(path.trim_start_matches("./"))).filter(|path| places::has_config_ending(path));
    let real_plugin = plugin.join(".").canonicalize();
    let is_inside =
        |path: &Path| path.canonicalize().is_ok_and(|real| real_plugin.as_ref().is_ok_and(|it| real.starts_with(it)));
    paths.filter(|path| path.starts_with(plugin) && is_inside(path) && path.is_file()).collect()
}

/// opencode's config may name further folders of skills. With `within`, one outside that folder is not read.
pub(super) fn skills_named_in(configs: &[Place], within: Option<&Path>) -> Vec<Place> {
    let root = within.map(|folder| folder.canonicalize().unwrap_or_default());
    let configs = configs.iter().filter(|place| matches!(place.client, Some("opencode" | "Kilo Code")));
    let mut walked = HashSet::new();
    let folders = configs.filter(|place| places::has_config_ending(place.path())).flat_map(skill_folders);
    let folders = folders.filter_map(|folder| Some((folder.canonicalize().ok().filter(|it| it.is_dir())?, folder)));
    let found = folders.filter(|(real, _)| walked.insert(real.clone())).flat_map(|(real, folder)| match &root {
        Some(root) if !real.starts_with(root) => {
            let problem = Phrase(
                "a config loads skills from it, but it is outside the scanned folder; scan it on its own",
                "una configuración carga skills desde aquí, pero está fuera de la carpeta analizada; analízala por \
                 separado",
            )
            .get();
            vec![Place::unreadable(folder, problem.into())]
        }
        _ => Walk { depth: Shape::Skills.depth(), stays_inside: root.is_some(), shape: Some(Shape::Skills) }
            .through(&folder),
    });
    found.collect()
}

fn skill_folders(config: &Place) -> Vec<PathBuf> {
    let Ok(document) = syntax::load(Some(config.path())) else { return Vec::new() };
    let lists = ["/skills/paths", "/skills"].into_iter().filter_map(|pointer| document.root().lookup(pointer));
    // On Windows, even looking at a network path sends the user's credentials to its host.
    let is_local = |path: &str| !path.replace('\\', "/").starts_with("//");
    let paths = lists.flat_map(Value::items).filter_map(Value::as_str).filter(|path| is_local(path));
    let project = config.project.as_deref().unwrap_or(Path::new(""));
    let resolved = paths.map(|path| match path.strip_prefix("~/").zip(std::env::home_dir()) {
        Some((rest, home)) => home.join(rest),
        None => project.join(&*path),
    });
    resolved.collect()
}
