//! A server's source, read without running it. `docs/source.md` says what is followed.
//!
//! ```text
//! files ──► lower ──► machine, with sdk ──► definitions, subjects
//! ```
//!
//! This module knows the languages and the SDKs. What is dangerous, and what is a sufficient guard, only packs know.

mod definitions;
mod draft;
mod facts;
mod files;
mod flows;
mod ir;
mod lower;
mod machine;
mod project;
mod sdk;
mod subjects;
#[cfg(test)]
mod tests;

use std::path::Path;
use std::sync::LazyLock;

use assay_model::{Collected, Phrase, SubjectKind, limits, say};
use rayon::prelude::*;

pub use self::draft::Projects;
use self::files::{Listing, MOST_FILES, Standing};
use self::machine::Machine;
use self::project::Project;
use self::subjects::Shown;
use crate::problem::Problem;

/// Code that makes a server holds one of these. Any other project is not even parsed.
const MARKS: [&str; 10] = [
    "modelcontextprotocol",
    "@mastra/mcp",
    "mcp.server",
    "from mcp import",
    "fastmcp",
    "fastapi_mcp",
    "mcp-go",
    "tools/call",
    "mcp-framework",
    "mcp-handler",
];
/// The server SDKs of the languages that are not read, by the ending of their files.
const OTHER_SERVERS: [(&str, &str); 8] = [
    (".rs", "ServerHandler for"),
    (".java", "io.modelcontextprotocol.server"),
    (".java", "McpTool"),
    (".kt", "sdk.server"),
    (".cs", "ModelContextProtocol.Server"),
    (".rb", "MCP::Server"),
    (".php", "Mcp\\Server"),
    (".swift", "withMethodHandler"),
];
/// Code at the limits of depth takes under half of this, even in a debug build.
const STACK_BYTES: usize = 32 << 20;
const MANIFESTS: [&str; 4] = ["package.json", "tsconfig.json", "pyproject.toml", "go.mod"];
/// A cap on address space counts every stack in full.
const MOST_THREADS: usize = 8;
/// How far below one file its imports are looked for.
const NEARBY_DEPTH: usize = 4;
const FILES_NAMED: usize = 3;
const PAGE_BUNDLE_BYTES: usize = 128 << 10;

static THREADS: LazyLock<Option<rayon::ThreadPool>> = LazyLock::new(|| {
    let threads = std::thread::available_parallelism().map_or(1, |cores| cores.get().min(MOST_THREADS));
    rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build().ok()
});

/// What is known of a folder before it is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Expectation {
    /// It may be any project.
    Unknown,
    /// It is a published server, so what runs is its compiled output.
    Package,
    /// It is a server, whose tools come from listing it.
    Listed,
}

pub(crate) fn is_code(path: &Path) -> bool {
    files::language_of(&path.to_string_lossy()).is_some()
}

pub(crate) fn is_code_or_manifest(path: &Path) -> bool {
    let is_foreign = OTHER_SERVERS.iter().any(|(ending, _)| path.to_string_lossy().ends_with(ending));
    is_code(path) || is_foreign || MANIFESTS.iter().any(|name| path.ends_with(name))
}

/// Reads a folder, or one file and what it imports. Files are reported under `prefix`. Returns whether it is a server.
pub(crate) fn read(path: &Path, prefix: &Path, expectation: Expectation, collected: &mut Collected) -> bool {
    on_deep_stacks(collected, |collected| read_project(path, prefix, expectation, collected))
}

fn on_deep_stacks(collected: &mut Collected, read: impl FnOnce(&mut Collected) -> bool + Send) -> bool {
    match THREADS.as_ref() {
        Some(threads) => threads.install(|| read(collected)),
        None => {
            collected.errors.push(say!(
                "no thread could be started to read the source",
                "no se pudo iniciar ningún hilo para leer el código fuente"
            ));
            true
        }
    }
}

fn read_project(path: &Path, prefix: &Path, expectation: Expectation, collected: &mut Collected) -> bool {
    let only = path.file_name().filter(|_| !path.is_dir());
    let mut listing = match only {
        Some(_) => files::list(&Path::new(".").join(path).with_file_name(""), NEARBY_DEPTH, MOST_FILES),
        None => files::list(path, usize::MAX, MOST_FILES),
    };
    for file in listing.files.iter_mut().filter(|_| only.is_some()) {
        file.standing = if only.is_some_and(|name| *name == *file.name) { Standing::Own } else { Standing::Aside };
    }
    listing.problems.retain(|_| only.is_none());
    let prefix = if only.is_some() { prefix.parent().unwrap_or(prefix) } else { prefix };
    let is_server = expectation != Expectation::Unknown || only.is_some();
    read_files(listing, Reading { prefix, expectation, is_server, edited: None }, collected)
}

struct Reading<'a> {
    prefix: &'a Path,
    expectation: Expectation,
    /// Whether that is known beforehand.
    is_server: bool,
    /// For an editor. The project counts as a server only if this file is a part of it.
    edited: Option<u32>,
}

fn read_files(listing: Listing, reading: Reading<'_>, collected: &mut Collected) -> bool {
    let Reading { prefix, expectation, is_server, edited } = reading;
    let project = Project::new(listing.files);
    let holds = |file: &files::File, mark: &str| file.standing != Standing::Aside && file.source().contains(mark);
    let is_foreign = || {
        project
            .files
            .par_iter()
            .any(|file| OTHER_SERVERS.iter().any(|(ending, mark)| file.name.ends_with(ending) && holds(file, mark)))
    };
    // A file that is too large to read may be the server.
    let is_candidate =
        |file: &files::File| file.standing != Standing::Aside && (file.text().is_err() || file.is_marked());
    if !is_server
        && !project.files.par_iter().any(|file| file.language.is_some() && is_candidate(file))
        && !is_foreign()
    {
        return false;
    }

    let shown = Shown { project: &project, prefix };
    let (mut machine, entries) = follow(&project, expectation);
    let unsettled = definitions::add(&mut machine, &shown, collected);
    let unread: Vec<_> =
        (0..).zip(&project.files).filter_map(|(id, file)| Some((id, file.outcome()?.err()?))).collect();
    let answers_calls = || {
        collected.counts.tools > 0
            && project.files.iter().any(|file| file.outcome().is_some() && holds(file, "tools/call"))
    };
    let is_unread_server =
        || unread.iter().any(|(id, _)| project.file(*id).text().is_err() || is_candidate(project.file(*id)));
    if !(is_server || machine.registry.is_server || answers_calls() || is_foreign() || is_unread_server()) {
        return false;
    }
    machine.call_tools();
    if edited.is_some_and(|id| project.file(id).outcome().is_none()) {
        return false;
    }

    let is_read = |(id, file): &(u32, &files::File)| match file.language {
        Some(_) => (entries.contains(id) || file.outcome().is_some()) && file.text().is_ok(),
        None => file.standing == Standing::Own && matches!(file.text(), Ok(Some(_))),
    };
    let read: Vec<u32> =
        (0..).zip(&project.files).collect::<Vec<_>>().into_par_iter().filter(is_read).map(|(id, _)| id).collect();
    let code = subjects::of(&machine, &shown, &read, unsettled, &collected.subjects);
    collected.subjects.extend(code);
    collected.checked.extend(
        (collected.counts.tools > 0).then(|| "definitions".to_owned()).into_iter().chain(["source".to_owned()]),
    );

    let not_understood = account(&machine, &shown, collected);
    let skipped = project
        .files
        .iter()
        .enumerate()
        .filter(|(id, file)| read.binary_search(&(*id as u32)).is_err() && file.outcome().is_none())
        .count()
        + listing.passed_over;
    let understood = read
        .iter()
        .filter(|id| project.file(**id).outcome().is_none_or(|it| it.is_ok_and(|module| module.fault.is_none())))
        .count();
    collected.files = Some(assay_model::FileCounts { read: understood, skipped, not_understood });
    listing.problems.into_iter().for_each(|cause| Problem::Source(cause).add_to(collected));
    if collected.subjects.len() > limits::SUBJECTS {
        // Definitions, and calls that input reaches, are the last to go.
        collected.subjects.sort_by_key(|subject| subject.kind == SubjectKind::Code && subject.traces.is_empty());
        collected.subjects.truncate(limits::SUBJECTS);
        Problem::TooManySubjects.add_to(collected);
    }
    if collected.counts.tools + collected.counts.prompts + collected.counts.resources == 0
        && expectation != Expectation::Listed
    {
        Problem::NoToolsInSource(collected.origin.clone()).add_to(collected);
    }
    true
}

/// Follows the sources, and the compiled output only if they give no tool. In a package it is the other way round.
fn follow(project: &Project, expectation: Expectation) -> (Machine<'_>, foldhash::HashSet<u32>) {
    let is_typed = |file: &files::File| file.name.trim_end_matches('x').ends_with("ts");
    let ships_output = expectation == Expectation::Package
        && project
            .files
            .iter()
            .any(|it| it.language == Some(ir::Language::JavaScript) && it.standing == Standing::Built);
    let at_install = subjects::install_scripts(project).1;
    let attempt = |is_entry: &dyn Fn(&files::File) -> bool| {
        let entries: Vec<u32> = (0..)
            .zip(&project.files)
            .filter(|(id, file)| file.language.is_some() && (is_entry(file) || at_install.contains(id)))
            .map(|(id, _)| id)
            .collect();
        entries.par_iter().for_each(|file| _ = project.module(*file));
        let mut machine = Machine::new(project);
        let (for_pages, others): (Vec<u32>, Vec<u32>) =
            entries.iter().partition(|id| is_for_a_page(project.file(**id)) && !at_install.contains(*id));
        machine.set_up(&others);
        if machine.registry.count() == 0 && !machine.registry.is_server {
            machine.set_up(&for_pages);
        }
        machine.list_definitions();
        (machine, entries.into_iter().collect())
    };
    let first = attempt(&|file| {
        if ships_output { file.standing != Standing::Aside && !is_typed(file) } else { file.standing == Standing::Own }
    });
    let has_more = project
        .files
        .iter()
        .any(|file| file.language.is_some() && file.standing != Standing::Aside && file.outcome().is_none());
    if first.0.registry.count() == 0 && has_more { attempt(&|file| file.standing != Standing::Aside) } else { first }
}

/// A large script that imports nothing, not even from Node.js, is a bundle for a browser, such as an app's page.
fn is_for_a_page(file: &files::File) -> bool {
    file.language == Some(ir::Language::JavaScript)
        && file.source().len() > PAGE_BUNDLE_BYTES
        && matches!(file.outcome(), Some(Ok(module)) if !module.has_imports)
}

/// Says what was not followed, and returns how many files were not understood.
fn account(machine: &Machine<'_>, shown: &Shown<'_>, collected: &mut Collected) -> usize {
    let place = |site: &ir::Site| {
        let before = machine.project.file(site.file).source().get(..site.start as usize).unwrap_or_default();
        format!("{}:{}", shown.name(site.file), before.split('\n').count())
    };
    let some = |places: &mut dyn Iterator<Item = String>| places.take(FILES_NAMED).collect::<Vec<_>>().join(", ");
    let (mut count, mut faulty) = (0, Vec::new());
    for (id, file) in (0..).zip(&machine.project.files) {
        match file.outcome() {
            Some(Err(cause)) => Problem::Source(format!("{} {cause}", shown.name(id))).add_to(collected),
            Some(Ok(ir::Module { fault: Some(line), .. })) => faulty.push(format!("{}:{line}", shown.name(id))),
            _ => continue,
        }
        count += 1;
    }
    if !machine.abandoned.is_empty() {
        Problem::Source(say!(
            "the code at {} is too intricate to follow to its end",
            "el código de {} es demasiado intrincado para seguirlo hasta el final",
            some(&mut machine.abandoned.iter().map(place))
        ))
        .add_to(collected);
    }
    let mut unfollowed: Vec<_> = machine.unfollowed.iter().collect();
    unfollowed.sort_unstable();
    let is_bundle = |file: &files::File| matches!(file.outcome(), Some(Ok(module)) if module.has_dependencies);
    let mut bundles =
        (0..).zip(&machine.project.files).filter(|(_, file)| is_bundle(file)).map(|(id, _)| shown.name(id));
    let pages = (0..).zip(&machine.project.files).filter(|(id, file)| is_for_a_page(file) && !machine.has_loaded(*id));
    let notes = [
        (
            Phrase(
                "a bundle for a browser was read only as text",
                "el código empaquetado para un navegador se leyó solo como texto",
            )
            .get(),
            some(&mut pages.map(|(id, _)| shown.name(id))),
        ),
        (
            Phrase(
                "code that a bundle marks as a dependency's was not followed",
                "no se siguió el código que un archivo empaquetado atribuye a una dependencia",
            )
            .get(),
            some(&mut bundles),
        ),
        (
            Phrase(
                "there is syntax that was not understood, and the code around it was read",
                "hay sintaxis que no se entendió, y se leyó el código que la rodea",
            )
            .get(),
            some(&mut faulty.into_iter()),
        ),
        (
            Phrase(
                "tools are registered whose names are known only at run time",
                "se registran herramientas cuyos nombres solo se conocen durante la ejecución",
            )
            .get(),
            some(&mut machine.registry.unnamed.iter().map(place)),
        ),
        (
            Phrase(
                "tool input was not followed into calls nested this deep",
                "no se siguió la entrada de las herramientas en llamadas tan anidadas",
            )
            .get(),
            some(&mut unfollowed.into_iter().map(place)),
        ),
    ];
    collected.notes.extend(
        notes.iter().filter(|(_, places)| !places.is_empty()).map(|(note, places)| format!("{note}: {places}")),
    );
    count
}
