//! Code actions. Each is a plain edit that the editor applies, so the server writes no file.
//!
//! `hidden` and `secret` propose fixes, with `codex` and `literal` for secrets that need more than a reference. A fix is
//! offered only after a check of the mended text has shown that it works. `suppress` adds to a settings file.

mod codex;
mod hidden;
mod literal;
mod secret;
mod suppress;

use std::ops::Range;

use assay_model::Finding;
use assay_report::editor as words;
use lsp_types::{
    CodeAction, CodeActionDisabled, CodeActionKind, CodeActionParams, Command, CreateFile, CreateFileOptions,
    DocumentChangeOperation, DocumentChanges, OneOf, OptionalVersionedTextDocumentIdentifier, ResourceOp,
    ShowDocumentParams, TextDocumentEdit, TextEdit, Uri, WorkspaceEdit,
};
use serde::{Deserialize, Serialize};

use super::editor::Editor;
use super::folder::Outcome;
use super::review::Mark;
use super::workspace::Desk;

/// Each may cost a few checks, and a selection can hold any number.
const MOST_FINDINGS: usize = 8;

/// What the user is told and shown once an edit has been applied.
#[derive(Serialize, Deserialize)]
pub(super) struct FollowUp {
    pub(super) message: String,
    pub(super) show: Option<ShowDocumentParams>,
}

/// Bytes of the text, and what takes their place.
type Edit = (Range<usize>, String);

struct Fix {
    title: String,
    /// They do not overlap.
    edits: Vec<Edit>,
    /// What the user must still do.
    reminder: Option<String>,
}

/// Edits to one file.
struct Change {
    uri: Uri,
    version: Option<i32>,
    is_new: bool,
    edits: Vec<TextEdit>,
}

/// The mended texts that have been checked for one request.
#[derive(Default)]
struct Trials(Vec<(Vec<Edit>, Option<Outcome>)>);

fn edited(text: &str, edits: &[Edit]) -> String {
    let mut ordered: Vec<_> = edits.iter().collect();
    ordered.sort_by_key(|(bytes, _)| (bytes.start, bytes.end));
    let (mut mended, mut done) = (String::with_capacity(text.len()), 0);
    for (bytes, new) in ordered {
        mended.extend([&text[done..bytes.start.max(done)], new]);
        done = bytes.end.max(done);
    }
    mended + &text[done..]
}

impl Trials {
    /// Whether the rule finds less in the mended text, and not because less of it could be read.
    fn mends(&mut self, desk: &mut Desk<'_>, before: &Outcome, finding: &Finding, edits: &[Edit]) -> bool {
        let tried = self.0.iter().position(|(tried, _)| tried == edits).unwrap_or_else(|| {
            self.0.push((edits.to_vec(), desk.check(&edited(desk.file.buffer.text(), edits))));
            self.0.len() - 1
        });
        let found = |outcome: &Outcome| {
            let findings = outcome.checked.targets.iter().flat_map(|target| &target.findings);
            findings.filter(|other| other.rule == finding.rule).count()
        };
        let errors = |outcome: &Outcome| {
            outcome.failures.len() + outcome.checked.targets.iter().map(|target| target.errors.len()).sum::<usize>()
        };
        self.0[tried].1.as_ref().is_some_and(|after| {
            let is_whole = after.checked.targets.len() >= before.checked.targets.len();
            found(after) < found(before) && errors(after) <= errors(before) && is_whole
        })
    }
}

pub(super) fn offer(mut desk: Desk<'_>, editor: &Editor, params: &CodeActionParams) -> Vec<CodeAction> {
    let is_wanted = params.context.only.as_ref().is_none_or(|kinds| kinds.contains(&CodeActionKind::QUICKFIX));
    let (file, mut trials) = (desk.file, Trials::default());
    let Some(review) = file.review.as_ref().filter(|_| is_wanted) else { return Vec::new() };
    let is_meant = |Mark { diagnostic: own, .. }: &&Mark| {
        own.range.start <= params.range.end && params.range.start <= own.range.end
            || params.context.diagnostics.iter().any(|given| given.range == own.range && given.code == own.code)
    };
    let mut marks: Vec<_> = review.marks.iter().filter(is_meant).collect();
    marks.sort_by_key(|mark| mark.diagnostic.severity);

    let (mut fixes, mut suppressions) = (Vec::<CodeAction>::new(), Vec::new());
    for mark in marks.into_iter().take(MOST_FINDINGS) {
        let (target, finding) = review.finding(mark);
        let other_file = review.other_file(finding);
        let for_mark = |action| CodeAction { diagnostics: Some(vec![mark.diagnostic.clone()]), ..action };
        suppressions.extend(suppress::actions(&desk, editor, target, finding, other_file).into_iter().map(for_mark));
        if other_file.is_some() {
            continue;
        }
        let is_secret = secret::is_one(finding, desk.folder.rule(&finding.rule));
        let candidates = match is_secret {
            true => secret::fixes(&file.buffer, desk.path, target, finding),
            false => hidden::fixes(&file.buffer, &mark.bytes),
        };
        match candidates.into_iter().find(|fix| trials.mends(&mut desk, &review.outcome, finding, &fix.edits)) {
            Some(Fix { title, edits, reminder }) => {
                let edits =
                    edits.into_iter().map(|(bytes, new)| TextEdit::new(file.buffer.range(&bytes), new)).collect();
                let change = Change { uri: desk.uri.clone(), version: Some(file.version), is_new: false, edits };
                let action = action(editor, title, change, reminder.map(|message| FollowUp { message, show: None }));
                if fixes.iter().all(|offered| offered.edit != action.edit) {
                    fixes.push(for_mark(action));
                }
            }
            None if is_secret && editor.shows_disabled_actions => {
                let (title, reason) = words::cannot_move_secret();
                let (kind, disabled) = (Some(CodeActionKind::QUICKFIX), Some(CodeActionDisabled { reason }));
                fixes.push(for_mark(CodeAction { title, kind, disabled, ..CodeAction::default() }));
            }
            None => {}
        }
    }
    fixes.extend(suppressions);
    fixes
}

fn action(editor: &Editor, title: String, change: Change, follow_up: Option<FollowUp>) -> CodeAction {
    let Change { uri, version, is_new, edits } = change;
    let edit = if editor.checks_versions {
        let options = Some(CreateFileOptions { overwrite: None, ignore_if_exists: Some(true) });
        let create = is_new.then(|| ResourceOp::Create(CreateFile { uri: uri.clone(), options, annotation_id: None }));
        let edit = DocumentChangeOperation::Edit(TextDocumentEdit {
            text_document: OptionalVersionedTextDocumentIdentifier { uri, version },
            edits: edits.into_iter().map(OneOf::Left).collect(),
        });
        let operations = create.map(DocumentChangeOperation::Op).into_iter().chain([edit]).collect();
        WorkspaceEdit { document_changes: Some(DocumentChanges::Operations(operations)), ..WorkspaceEdit::default() }
    } else {
        WorkspaceEdit::new([(uri, edits)].into())
    };
    let argument = follow_up.and_then(|follow_up| serde_json::to_value(follow_up).ok());
    CodeAction {
        command: argument.map(|argument| Command::new(title.clone(), editor.command.clone(), Some(vec![argument]))),
        title,
        kind: Some(CodeActionKind::QUICKFIX),
        edit: Some(edit),
        ..CodeAction::default()
    }
}
