//! A new project: a template, with the WIT and the SDK that match this binary.

use std::fs;
use std::path::Path;

use assay_registry::check_pack_name;

use crate::{AuthorError, Language};

/// Each file's path in the checkout, and its content.
static EMBEDDED: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/embedded.rs"));

/// Writes a project for the pack `name` into `folder`. It overwrites nothing, and writes nothing if it would have to.
pub fn scaffold(folder: &Path, language: Language, name: &str) -> Result<(), AuthorError> {
    check_pack_name(name)?;
    let templates = ["common", language.code()].map(|part| format!("sdk/templates/{part}/"));
    let sdk = format!("sdk/{}/", language.code());
    let mut project = Vec::new();
    for (path, content) in EMBEDDED {
        if let Some(path) = templates.iter().find_map(|template| path.strip_prefix(template)) {
            // Under its real name, git would apply it to the templates.
            let path = if path == "gitignore" { ".gitignore" } else { path };
            project.push((folder.join(path), filled(&String::from_utf8_lossy(content), language, name).into_bytes()));
        } else if path.starts_with("wit/") || path.starts_with(&sdk) {
            project.push((folder.join(path), content.to_vec()));
        }
    }
    let markers = Language::ALL.map(|language| folder.join(language.marker()));
    if let Some(taken) = project.iter().map(|(path, _)| path).chain(&markers).find(|it| it.symlink_metadata().is_ok()) {
        return Err(AuthorError::Exists(taken.clone()));
    }
    for (path, content) in project {
        let written = path
            .parent()
            .map(fs::create_dir_all)
            .transpose()
            .and_then(|_| assay_registry::files::create(&path, &content, false));
        written.map_err(AuthorError::at(&path))?;
    }
    Ok(())
}

/// A template is a working project for the pack `acme/rules`.
fn filled(template: &str, language: Language, name: &str) -> String {
    // A crate's name cannot start with a digit, and a publisher's can.
    let crate_name = format!("\"pack-{}\"", name.replace('/', "-"));
    (template.replace("acme/rules", name).replace("\"pack-acme-rules\"", &crate_name))
        .replace("SOURCE_FILE", language.source_file())
        .replace("INSTALL_COMMAND", &language.install_command())
}
