//! Agent skills: a SKILL.md, and the files that are bundled with it.

mod bundle;
mod contents;
mod front_matter;

use std::path::Path;
use std::sync::Arc;

use assay_model::json::{Document, Placed};
use assay_model::{Collected, Location, Phrase, Subject, SubjectKind, TargetKind, say};
use serde_json::json;

use crate::problem::Problem;
use bundle::{Bundle, Folder};

/// Why a file of a skill was not checked.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Unread {
    #[error("{}", say!("cannot be read: {0}", "no se puede leer: {0}", .0))]
    Io(#[from] std::io::Error),
    #[error("{}", say!(
        "is a link that leads out of the skill's folder, so it was not read; put the file itself there",
        "es un enlace que sale de la carpeta de la skill, así que no se leyó; pon allí el propio archivo"
    ))]
    LeadsOut,
    #[error("{}", say!(
        "is not a regular file, so it was not read; remove it",
        "no es un archivo normal, así que no se leyó; elimínalo"
    ))]
    Special,
    #[error("{}", say!(
        "is past the size limit of {} MiB for a skill's file",
        "supera el límite de {} MiB para un archivo de una skill",
        contents::FILE_BYTES >> 20
    ))]
    TooLarge,
    #[error("{}", say!(
        "and the files after it are past a skill's limits of {} files and {} MiB of text",
        "y los archivos siguientes superan los límites de una skill: {} archivos y {} MiB de texto",
        bundle::FILES, bundle::TEXT_BYTES >> 20
    ))]
    TooMany,
    #[error("{}", say!("has no text, so there is nothing to scan", "no tiene texto, así que no hay nada que analizar"))]
    NoText,
}

impl Unread {
    fn add_to(self, file: &str, collected: &mut Collected) {
        Problem::SkillFile { file: file.to_owned(), cause: self }.add_to(collected);
    }
}

pub(crate) fn is_markdown(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("md"))
}

pub(crate) fn is_skill_md(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.eq_ignore_ascii_case("SKILL.md"))
}

/// Any other Markdown file is a skill with no bundled files, as a slash command is.
pub(crate) fn read(skill_md: &Path, collected: &mut Collected) {
    read_with(skill_md, collected, |file, collected| read_files(skill_md, file, collected));
}

/// The instructions alone, from an editor. The folder need not exist yet.
pub(crate) fn read_draft(skill_md: &Path, text: &str, collected: &mut Collected) {
    read_with(skill_md, collected, |file, collected| {
        if text.len() > contents::FILE_BYTES {
            return Err(Unread::TooLarge);
        }
        let path = std::path::absolute(skill_md)?;
        collected.name = path.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy().into_owned();
        add_instructions(file, text.to_owned(), &[], collected);
        Ok(())
    });
}

fn read_with(
    skill_md: &Path,
    collected: &mut Collected,
    read: impl FnOnce(&str, &mut Collected) -> Result<(), Unread>,
) {
    let file = skill_md.file_name().unwrap_or_default().to_string_lossy();
    collected.kind = TargetKind::Skill;
    collected.location = Some(Location { file: collected.origin.as_str().into(), line: 1, column: 1 });
    if let Err(cause) = read(&file, collected) {
        cause.add_to(&file, collected);
    }
}

fn read_files(skill_md: &Path, file: &str, collected: &mut Collected) -> Result<(), Unread> {
    let folder = Folder::of(skill_md)?;
    let has_bundle = is_skill_md(skill_md);
    let name = if has_bundle { folder.name() } else { skill_md.file_stem() };
    collected.name = name.unwrap_or_default().to_string_lossy().into_owned();

    let text = contents::read(&folder.resolve(&folder.real.join(skill_md.file_name().unwrap_or_default()))?, skill_md)?
        .unwrap_or_default();
    let Bundle { texts, binaries } =
        if has_bundle { folder.read(skill_md, &text, collected) } else { Bundle::default() };
    add_instructions(file, text, &binaries, collected);
    for (file, text) in texts {
        let path = skill_md.with_file_name(&file);
        let members = if is_markdown(&path) { front_matter::members(&text) } else { Vec::new() };
        add(&file, members, text, &json!({ "facts_version": 1, "file": file, "bundled": true }), collected);
    }
    Ok(())
}

fn add_instructions(file: &str, text: String, binaries: &[String], collected: &mut Collected) {
    if text.trim().is_empty() {
        Unread::NoText.add_to(file, collected);
    }
    let facts = json!({ "facts_version": 1, "file": file, "bundled": false, "binary_files": binaries });
    add(file, front_matter::members(&text), text, &facts, collected);
    let declared = collected.subjects.last().and_then(|subject| Some(subject.body().lookup("/name")?.text()));
    if let Some(name) = declared.filter(|name| !name.trim().is_empty()) {
        collected.name = name.trim().to_owned();
    }
    collected.checked = vec!["skill".to_owned()];
}

/// `text` holds the front matter too, so that no comment or quirk of YAML keeps words from the rules.
fn add(
    file: &str,
    mut members: Vec<(&str, Placed)>,
    text: String,
    facts: &serde_json::Value,
    collected: &mut Collected,
) {
    members.push(("text", Placed::text(text.clone(), 0..text.len())));
    let body = Document::transcribe(&Placed::object(members, 0..text.len()), text);
    let path = Path::new(&collected.origin).with_file_name(file);
    match body.and_then(|body| Ok((body.in_file(&path.to_string_lossy()), Document::compose(facts)?))) {
        Ok((body, facts)) => {
            let root = body.root().id();
            let subject = Subject::new(SubjectKind::Skill, file.to_owned(), Arc::new(body), root);
            collected.subjects.push(Subject { facts: Some(Arc::new(facts)), ..subject });
        }
        Err(error) => Problem::Syntax(error)
            .during(Phrase("the front matter", "el encabezado de metadatos").get())
            .add_to(collected),
    }
}
