//! Judging what a server says about itself as it passes, and remembering what may be called.

use std::ops::Range;
use std::sync::Arc;

use assay_collect::List;
use assay_model::json::{Type, Value};
use assay_model::{Subject, SubjectKind, limits};
use assay_scan::Ruling;
use foldhash::HashMap;

use super::inspect::{Facts, replaced};
use super::{Request, Verdict, Watch};
use crate::reason::Reason;
use crate::{Action, Flag, Frame, Sender};

/// What one session's server has listed.
#[derive(Default)]
pub(super) struct Catalog {
    /// By kind, and by name or URI.
    entries: HashMap<(SubjectKind, String), Entry>,
    /// For each list, the times that it was read from its start.
    readings: [u64; List::ALL.len()],
    /// Whether the tools have been read from their start since they last changed.
    has_first_tools: bool,
    /// Whether the tools have been read to their last page since they last changed.
    pub(super) has_all_tools: bool,
    has_changed: bool,
}

pub(super) struct Entry {
    /// Masked.
    pub(super) shown: Arc<str>,
    /// Why it is withheld, if it is.
    pub(super) objections: Vec<Flag>,
    pub(super) facts: Option<Arc<Facts>>,
    reading: u64,
}

impl Catalog {
    pub(super) fn note_change(&mut self) {
        (self.has_changed, self.has_first_tools, self.has_all_tools) = (true, false, false);
    }

    /// Whether a call of this tool has to wait for a listing.
    pub(super) fn may_lack(&self, tool: &str) -> bool {
        !self.has_all_tools && (self.has_changed || self.get(SubjectKind::Tool, tool).is_none())
    }

    pub(super) fn get(&self, kind: SubjectKind, name: &str) -> Option<&Entry> {
        self.entries.get(&(kind, name.to_owned()))
    }
}

impl Watch {
    /// The result of `initialize` or `server/discover`.
    pub(super) async fn greeting(&mut self, frame: Frame, result: Value<'_>) -> Verdict {
        self.server = assay_collect::server_name(result).unwrap_or_else(|| self.server.clone());
        let subject = Subject::new(SubjectKind::Server, self.server.clone(), Arc::clone(frame.document()), result.id());
        let ruling = self.screen(&[subject]).await.pop().unwrap_or_default();
        let mut flags = self.guard.flags(&ruling);
        let is_instruction = |flag: &Flag| flag.pointer.starts_with("/instructions");
        // A new version or capability tells the model nothing, and each tool is compared with its own pin.
        flags
            .iter_mut()
            .filter(|it| it.rule.starts_with("pins/") && !is_instruction(it))
            .for_each(|it| it.blocks = false);
        let instructions = result.get("instructions").map(Value::range);
        let (action, changed) = match (flags.iter().filter(|flag| flag.blocks).map(is_instruction).min(), instructions)
        {
            (None, _) | (Some(true), None) => (Action::Passed, None),
            (Some(true), Some(span)) => {
                let notice = r#""mcp-assay withheld this server's instructions.""#;
                (Action::Withheld, Frame::parse(replaced(frame.text(), vec![(span, notice)])).ok())
            }
            (Some(false), _) => (Action::Refused, None),
        };
        Verdict { original: frame, changed, action, flags }
    }

    /// One page of a list. Each definition that is withheld or has findings gets an event of its own.
    pub(super) async fn page(&mut self, frame: Frame, result: Value<'_>, list: List, request: &Request) -> Verdict {
        let array = result.get(list.key()).filter(|array| array.kind() == Type::Array);
        let items: Vec<Value<'_>> = array.into_iter().flat_map(Value::items).collect();
        if self.catalog.entries.len() + items.len() > 2 * limits::SUBJECTS {
            return Verdict::refuse(frame, Reason::Unchecked.flag("the server has listed too many definitions"));
        }
        self.server = assay_collect::server_name(result).unwrap_or_else(|| self.server.clone());
        let subject = |kind, name, value: Value<'_>| Subject::new(kind, name, Arc::clone(frame.document()), value.id());
        let rest = subject(SubjectKind::Server, self.server.clone(), result);
        let rest = Subject { excluded: array.map(Value::id).into_iter().collect(), ..rest };
        let definitions =
            items.iter().enumerate().map(|(index, item)| subject(list.kind(), list.name_of(*item, index), *item));
        let subjects: Vec<Subject> = [rest].into_iter().chain(definitions).collect();
        let mut rulings = self.screen(&subjects).await.into_iter();

        // The rest of a page is not what was pinned of the server.
        let mut of_rest = rulings.next().unwrap_or_default();
        of_rest.findings.retain(|finding| finding.change.is_none() && finding.blocks);
        if of_rest.blocks() {
            return Verdict {
                flags: self.guard.flags(&of_rest),
                original: frame,
                changed: None,
                action: Action::Refused,
            };
        }
        self.catalog.readings[list as usize] += u64::from(request.starts_list);
        self.catalog.has_first_tools |= list == List::Tools && request.starts_list;
        let names: Vec<&str> = subjects[1..].iter().map(|subject| subject.name.as_str()).collect();
        let shown = self.guard.admitted.mask(&names);
        let mut kept: Vec<Range<usize>> = Vec::new();
        for (index, ((item, ruling), shown)) in items.iter().zip(rulings).zip(shown).enumerate() {
            if self.enter(list, list.identity(*item, index), super::clipped(&shown), *item, &ruling, request) {
                kept.push(item.range());
            }
        }
        self.catalog.has_all_tools |=
            list == List::Tools && self.catalog.has_first_tools && next_cursor(result).is_none();
        let Some(array) = array.filter(|_| kept.len() < items.len()) else { return Verdict::pass(frame) };
        let kept: Vec<&str> = kept.into_iter().map(|span| &frame.text()[span]).collect();
        let changed = Frame::parse(replaced(frame.text(), vec![(array.range(), &format!("[{}]", kept.join(",")))]));
        Verdict { original: frame, changed: changed.ok(), action: Action::Withheld, flags: Vec::new() }
    }

    /// Returns whether the client may see it.
    fn enter(
        &mut self,
        list: List,
        name: String,
        shown: Arc<str>,
        item: Value<'_>,
        ruling: &Ruling,
        request: &Request,
    ) -> bool {
        let mut flags = self.guard.flags(ruling);
        if list == List::Tools && self.guard.blocked_tools.is_match(&name) {
            flags.insert(0, Reason::BlockedTool.flag("it matches --block-tool"));
        }
        let (key, reading) = ((list.kind(), name), self.catalog.readings[list as usize]);
        let earlier = self.catalog.entries.remove(&key);
        let mut objections: Vec<Flag> = flags.iter().filter(|flag| flag.blocks).cloned().collect();
        let is_news = earlier.as_ref().is_none_or(|earlier| earlier.objections.len() != objections.len());
        // A clean twin on a later page does not clear its name.
        objections.extend(
            earlier
                .filter(|it| it.reading == reading && objections.is_empty())
                .into_iter()
                .flat_map(|it| it.objections),
        );
        if is_news && !flags.is_empty() {
            let action = if objections.is_empty() { Action::Passed } else { Action::Withheld };
            let event = self.event(Sender::Server, request, item.range().len(), action, flags);
            // The page's own event follows, and closes the gate if the log has failed.
            let _ = self.guard.record(&crate::Event { name: Some(shown.clone()), elapsed: None, ..event });
        }
        let facts = (list == List::Tools).then(|| Facts::of_tool(item.to_serde(), ruling)).flatten();
        let is_shown = objections.is_empty();
        self.catalog.entries.insert(key, Entry { shown, objections, facts, reading });
        is_shown
    }
}

pub(super) fn next_cursor(result: Value<'_>) -> Option<Value<'_>> {
    result.get("nextCursor").filter(|cursor| cursor.kind() != Type::Null)
}
