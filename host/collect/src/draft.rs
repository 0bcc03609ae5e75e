//! A file as an editor holds it, which may differ from what is on disk or not be there at all.

use std::path::Path;

use assay_model::json::Document;
use assay_model::{Collected, limits};

use crate::discover::{SNIFFED_BYTES, has_config_ending, has_usual_name, is_named_for_mcp};
use crate::problem::Problem;
use crate::{Group, Member, Options, Projects, Source, code, config, file, group, skill, syntax};

/// They tell a config or a listing that does not parse, or is too large to parse on the off chance.
const MARKS: [&str; 7] =
    ["mcpServers", "mcp_servers", "context_servers", "\"mcp\"", "inputSchema", "input_schema", "\"serverInfo\""];

#[derive(Clone, Copy)]
pub struct Draft<'a> {
    /// Relative, if the file is in the working folder.
    pub path: &'a Path,
    /// Without a byte order mark.
    pub text: &'a str,
    /// Whether an earlier text was recognised. A mistake in the syntax must not make it an unrelated file.
    pub was_recognised: bool,
    /// The editor's other files, which source may import.
    pub others: &'a [(&'a Path, &'a str)],
}

impl Draft<'_> {
    pub fn is_source(path: &Path) -> bool {
        code::is_code(path)
    }
}

/// None for a file that is no config, listing, skill or part of a server's source.
pub fn read_draft(draft: Draft<'_>, projects: &mut Projects, options: &Options) -> Option<Vec<Group>> {
    let source = Source::File(draft.path.into());
    let mut collected = crate::unread(&source, options);
    if Draft::is_source(draft.path) {
        projects.read(draft, &mut collected).then_some(())?;
    } else if skill::is_skill_md(draft.path) {
        skill::read_draft(draft.path, draft.text, &mut collected);
    } else {
        return read_document(draft, source, collected, options);
    }
    Some(vec![vec![Member::of(collected, &source)]])
}

fn read_document(draft: Draft<'_>, source: Source, blank: Collected, options: &Options) -> Option<Vec<Group>> {
    let (Draft { path, text, .. }, ending) = (draft, syntax::ending(draft.path));
    if !has_config_ending(path) && ending.as_deref() != Some("jsonl") {
        return None;
    }
    let mut place = crate::places(&[source]).pop()?;
    // A client's own file may hold no server, or nothing.
    place.is_discovered = place.is_known;
    let is_likely = || {
        place.is_known || draft.was_recognised || has_usual_name(path) || MARKS.iter().any(|mark| text.contains(mark))
    };
    if text.len() as u64 > SNIFFED_BYTES && !is_likely() {
        return None;
    }
    let loaded = match text.len() > limits::LISTING_BYTES {
        true => Err(Problem::TooLarge),
        false => syntax::parse(text.to_owned(), ending.as_deref()).map(|it| it.in_file(&path.to_string_lossy())),
    };
    let is_sure = |document: &Document| {
        place.is_known
            || config::has_servers(document.root(), is_named_for_mcp(path))
            || document.roots().any(file::is_surely_listing)
            // Its only entry may be one that no client could use.
            || ["mcpServers", "mcp_servers"].iter().any(|key| document.root().get(key).is_some_and(|it| it.members().count() > 0))
    };
    loaded.as_ref().map_or_else(|_| is_likely(), is_sure).then_some(())?;
    let blank = Collected { client: place.client.map(str::to_owned), ..blank };
    Some(group::of_document(loaded, &place, blank, options))
}
