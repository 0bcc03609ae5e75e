//! Adds a `[[suppress]]` to the settings file in which a scan would honour it.

use std::io::ErrorKind;
use std::path::Path;

use assay_model::{Finding, Target};
use assay_registry::files;
use assay_report::editor as words;
use assay_scan::Proposal;
use lsp_types::{CodeAction, Range, ShowDocumentParams, TextEdit};

use super::super::buffer::Buffer;
use super::super::editor::{Editor, uri_of};
use super::super::workspace::Desk;
use super::{Change, FollowUp};

pub(super) fn actions(
    desk: &Desk<'_>,
    editor: &Editor,
    target: &Target,
    finding: &Finding,
    other_file: Option<&Path>,
) -> Vec<CodeAction> {
    let (path, reads_found) = (other_file.unwrap_or(desk.path), desk.choices.packs.reads_found());
    let proposal = desk.folder.packs().and_then(|packs| Proposal::new(target, finding, path, packs, reads_found));
    proposal.and_then(|proposal| for_proposal(desk, editor, &proposal, &finding.rule)).unwrap_or_default()
}

fn for_proposal(desk: &Desk<'_>, editor: &Editor, proposal: &Proposal, rule: &str) -> Option<Vec<CodeAction>> {
    let path = desk.root.join(&proposal.file);
    let is_new = match path.symlink_metadata() {
        Err(error) => (error.kind() == ErrorKind::NotFound).then_some(true)?,
        // A clone's link could lead the edit into any file.
        Ok(file) => (file.is_file() || proposal.is_users_own).then_some(false)?,
    };
    let (stored, open) = (std::cell::OnceCell::new(), desk.files.iter().find(|(_, file)| file.path == path));
    let (uri, version, buffer) = match open {
        Some((uri, file)) => (uri.clone(), Some(file.version), &file.buffer),
        None => {
            let text = if is_new { editor.creates_files.then(String::new)? } else { files::read_text(&path).ok()? };
            (uri_of(&path)?, None, stored.get_or_init(|| Buffer::new(text, editor.encoding)))
        }
    };
    let (text, ending) = (buffer.text(), buffer.line_ending());
    let lead = match text {
        "" => format!("version = 1{ending}{ending}"),
        _ => ending.repeat(if text.ends_with('\n') { 1 } else { 2 }),
    };
    let addition = |reason: &str| format!("{lead}{}{ending}", proposal.lines(reason).join(ending));
    // A file that has its suppressions in one array takes no more as tables.
    proposal.is_valid(format!("{text}{}", addition(&words::false_positive()))).then_some(())?;

    let name = proposal.file.to_string_lossy();
    let actions = [words::false_positive(), String::new()].map(|reason| {
        let (has_reason, addition) = (!reason.is_empty(), addition(&reason));
        let after = Buffer::new(format!("{text}{addition}"), editor.encoding);
        let cursor = after.position(after.text().trim_end().len() - 1);
        let selection = Some(Range::new(cursor, cursor));
        let show = Some(ShowDocumentParams { uri: uri.clone(), external: None, take_focus: Some(true), selection });
        let edits = vec![TextEdit::new(buffer.range(&(text.len()..text.len())), addition)];
        let title =
            words::suppress(rule, proposal.is_for_whole_file, has_reason, (!proposal.is_users_own).then_some(&name));
        let change = Change { uri: uri.clone(), version, is_new: is_new && open.is_none(), edits };
        super::action(
            editor,
            title,
            change,
            Some(FollowUp { message: words::finish_suppression(&name, has_reason), show }),
        )
    });
    Some(actions.into())
}
