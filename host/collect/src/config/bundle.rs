//! `.mcpb` bundles and their manifests, which say how a server starts and may list its tools and prompts.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use assay_model::json::{Document, Type, Value};
use assay_model::limits::{self, LISTING_BYTES};
use assay_model::{Phrase, Subject, SubjectKind, say};

use super::Config;
use super::entry::Entry;
use super::variables::{Context, Syntax};
use crate::facts::Facts;
use crate::group::Member;
use crate::list::{List, word};
use crate::problem::Problem;
use crate::syntax;

const MANIFEST: &str = "manifest.json";

pub(crate) fn is_archive(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("mcpb") || ending.eq_ignore_ascii_case("dxt"))
}

/// The manifest inside a bundle. Nothing is unpacked.
pub(crate) fn load(path: &Path) -> Result<Document, Problem> {
    let mut archive = zip::ZipArchive::new(File::open(path)?).map_err(|cause| Problem::Bundle(cause.to_string()))?;
    let manifest =
        archive.by_name(MANIFEST).map_err(|_| Problem::Bundle(say!("it has no {MANIFEST}", "no tiene {MANIFEST}")))?;
    let mut bytes = Vec::new();
    if manifest.take(LISTING_BYTES as u64 + 1).read_to_end(&mut bytes)? > LISTING_BYTES {
        return Err(Problem::TooLarge);
    }
    Ok(syntax::parse(syntax::text::decode(bytes)?, Some("json"))?.in_file(&path.to_string_lossy()))
}

pub(super) fn is_manifest(root: Value<'_>) -> bool {
    ["manifest_version", "mcpb_version", "dxt_version"].iter().any(|key| root.get(key).is_some())
        && root.get("server").is_some_and(|server| server.kind() == Type::Object)
}

pub(super) fn read(config: &Config<'_>, root: Value<'_>) -> Member {
    let inputs = root.get("user_config").into_iter().flat_map(Value::members);
    let defaults = inputs.filter_map(|(key, input)| {
        let default = input.get("default").map(|default| default.items().next().unwrap_or(default).text().into_owned());
        let is_required = input.get("required").and_then(Value::as_bool) == Some(true);
        Some((format!("user_config.{}", key.text()), default.or((!is_required).then(String::new))?))
    });
    let mut context = Context::of(config, Syntax::Braced, defaults.collect());
    context.obstacle = config.path().filter(|path| is_archive(path)).map(|_| {
        Phrase(
            "it is a bundle; unpack it, and scan its manifest.json",
            "es un paquete comprimido; descomprímelo y analiza su manifest.json",
        )
        .get()
    });
    let context = Arc::new(context);

    let launch = root.lookup("/server/mcp_config").or(root.get("server")).unwrap_or(root);
    let overrides = || launch.get("platform_overrides").into_iter().flat_map(Value::members);
    let entry_with = |changes: Option<Value<'_>>| {
        let mut entry = Entry::read(launch, context.clone());
        entry.fault = entry.fault.filter(|_| launch.get("entry_point").is_none());
        if let Some(changes) = changes {
            entry.body = changes.id();
            entry.read_command(
                changes.get("command").or(launch.get("command")),
                changes.get("args").or(launch.get("args")),
            );
            entry.read_settings(changes);
        }
        entry
    };
    let platform = match std::env::consts::OS {
        "macos" => "darwin",
        "windows" => "win32",
        other => other,
    };
    let own = overrides().find(|(name, _)| name.is(platform)).map(|(_, changes)| changes);
    let name = word(root, "name").map_or(config.blank.name.clone(), Into::into);
    let mut member = config.server(&name, root, entry_with(own));
    let collected = &mut member.collected;
    let others = overrides()
        .map(|(_, changes)| Some(changes))
        .take(8)
        .chain([None])
        .filter(|it| it.map(Value::id) != own.map(Value::id));
    collected
        .subjects
        .extend(others.map(|changes| entry_with(changes).subject(&name, config.document, config.facts())));
    for subject in collected.subjects.iter_mut().filter(|subject| subject.node == launch.id()) {
        subject.excluded = overrides().map(|(_, changes)| changes.id()).take(8).collect();
    }

    let replies =
        root.get("_meta").into_iter().flat_map(Value::members).filter_map(|(_, meta)| meta.get("static_responses"));
    let holders: Vec<_> = replies.flat_map(Value::members).map(|(_, reply)| reply).chain([root]).collect();
    let mut excluded = vec![launch.id()];
    for list in [List::Tools, List::Prompts] {
        // A stored reply is the fuller form, and the short list is then read with the rest of the manifest.
        let Some(items) =
            holders.iter().find_map(|holder| holder.get(list.key()).filter(|it| it.kind() == Type::Array))
        else {
            continue;
        };
        excluded.push(items.id());
        for (index, item) in items.items().enumerate().take(limits::SUBJECTS) {
            let subject = Subject::new(list.kind(), list.name_of(item, index), config.document.clone(), item.id());
            collected.subjects.push(Subject { facts: Facts::of_an_outline(), ..subject });
            *list.count(&mut collected.counts) += 1;
        }
    }
    excluded.sort_unstable();
    collected
        .subjects
        .push(Subject { excluded, ..Subject::new(SubjectKind::Server, name, config.document.clone(), root.id()) });
    if collected.subjects.len() > limits::SUBJECTS {
        Problem::TooManySubjects.add_to(collected);
    }
    let is_partial =
        ["tools_generated", "prompts_generated"].iter().any(|key| root.get(key).and_then(Value::as_bool) == Some(true));
    if collected.counts.tools > 0 && !is_partial {
        collected.checked.push("definitions".to_owned());
        collected.notes.push(say!(
            "its tools are those that its manifest declares",
            "sus herramientas son las que declara su manifiesto"
        ));
    }
    member
}
