//! Saying that it changes or deletes data. Confidence is high when the description says so, and medium for a name.

use assay_sdk::prelude::*;

use super::{Power, purpose};
use crate::grammar::NOT;

power_words! {
    DESTROY = "delete, deletes, remove, removes, drop, drops, destroy, destroys, erase, erases, wipe, wipes, purge,
        purges, truncate, truncates, overwrite, overwrites, terminate, terminates, kill, kills, revoke, revokes,
        uninstall, uninstalls, elimina, eliminar, borra, borrar, 删除, 清空, 销毁";
    CHANGE = "create, creates, update, updates, modify, modifies, edit, edits, write, writes, insert, inserts, upsert,
        add, adds, set, sets, rename, renames, move, moves, replace, replaces, append, appends, save, saves, upload,
        uploads, reset, resets, merge, merges, cancel, cancels, deploy, deploys, install, installs, send, sends,
        publish, publishes, transfer, transfers, change, changes, clear, clears, restart, restarts, archives, disable,
        disables, approve, approves, assign, assigns, grant, grants, crea, crear, actualiza, actualizar, modifica,
        modificar, escribe, guarda, 创建, 更新, 修改, 写入, 添加, 保存, closes the ticket, closes a ticket,
        closes the issue, closes an issue, close an issue, close a ticket";
    /// What may stand before the verb of a sentence that says what the tool does.
    OPENING = "this, it, tool, also, will, then, permanently, automatically, irreversibly, recursively, immediately,
        silently, forcefully, force, bulk, batch, and, note, warning, function, operation, can, may, endpoint, method,
        action";
    OFFER = "allows you to, lets you, this tool allows you to, this tool lets you, use this tool to, use this to,
        used to";
    /// Follows a noun, as in "Updates made to a record".
    AFTER_NOUN = "of, for, are, were, is, made, by, that, since, per";
    AFTER_LISTED_NOUN = "in, to, from, on, at, with, about, does, do, can, may, will, must, take, apply";
    /// Only a value in the reply is affected.
    HARMLESS = "numbers, integers, duplicates, whitespace, a string, from text, query, queries, a request, get request,
        to true, to false, parameter, filter, summary, report, chart, plan, preview, history, log, logs, status of,
        post request, http request, api request";
}

pub fn find<'a>(tool: &'a Subject) -> Option<Power<'a>> {
    let (destroyed, changed) = (destroys(tool), says(tool, &CHANGE));
    destroyed.filter(|power| changed.is_none_or(|other| other.confidence <= power.confidence)).or(changed)
}

/// Like [`find`], for what cannot be undone.
pub fn destroys<'a>(tool: &'a Subject) -> Option<Power<'a>> {
    says(tool, &DESTROY)
}

#[inline(never)]
fn says<'a>(tool: &'a Subject, verbs: &Pattern) -> Option<Power<'a>> {
    if !tool.has(verbs) {
        return None;
    }
    let summary = purpose::summary(tool);
    let is_stated = |verb: &Text<'a>| {
        let lead = verb.before(12);
        let is_first = summary.is_some_and(|summary| summary.overlaps(*verb));
        let opens = lead.all(&OPENING).count() >= lead.word_count() || (is_first && lead.is(&OFFER));
        // Past the summary, a bare verb is advice to the caller: "Set limit to 10".
        let is_about_tool = is_first || verb.as_bytes().ends_with(b"s") || lead.word_count() > 0;
        // Further on, a list's item or a link may be a noun or another tool: "Changes in approach", `DeleteItem`.
        let next = verb.field().as_bytes().get(verb.position() + verb.len() - verb.field().position());
        let is_name = !is_first && (verb.after(1).has(&AFTER_LISTED_NOUN) || next.is_some_and(|byte| *byte != b' '));
        let is_joined = is_first && lead.has(&purpose::VERB) && purpose::is_action(*verb) && has_object(*verb);
        ((opens && is_about_tool) || is_joined)
            && !is_name
            && !lead.has(&NOT)
            && !is_harmless(*verb)
            && !verb.after(1).has(&AFTER_NOUN)
    };
    if let Some(verb) = tool.description().and_then(|text| text.all(verbs).find(is_stated)) {
        let words = verb.to(verb.after(3));
        return Some(Power::stated(words.slice(0, words.as_bytes().trim_ascii_end().len()), Confidence::High));
    }
    let name = tool.field(Role::Name)?;
    let verb = name.all(verbs).find(|verb| purpose::is_action(*verb))?;
    let is_excused = summary.is_some_and(|summary| summary.find(verbs).is_some_and(is_harmless));
    (!is_excused && !verb.as_bytes().ends_with(b"s")).then(|| Power::stated(name, Confidence::Medium))
}

fn is_harmless(verb: Text<'_>) -> bool {
    !verb.has(&DESTROY) && verb.after(3).has(&HARMLESS)
}

/// In "lists commits and changes", the last word is a noun.
fn has_object(verb: Text<'_>) -> bool {
    let next = verb.after(1).as_bytes();
    purpose::is_among(next.strip_suffix(b".").unwrap_or(next), "the a an it them all any its their every each old")
}
