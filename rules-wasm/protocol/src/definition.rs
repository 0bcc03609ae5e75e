//! Reading a definition with few host calls, since this pack sees every tool.
//!
//! An ordinary tool costs three: its members, its schema's type and its schema's validity. Everything else waits
//! for a clue among the fields.

use std::cell::RefCell;
use std::rc::Rc;

use assay_sdk::prelude::*;
use vocabulary::pointers::Pointers;

/// How many clues of one kind are followed up in a subject. Each costs a search of the subject.
pub(crate) const CLUES: usize = 64;

thread_local! {
    static LAST_READ: RefCell<Option<(u32, Rc<Vec<Json>>)>> = const { RefCell::new(None) };
}

/// The subject's own members. All the rules see one subject before the next, so they share one reading.
#[inline(never)]
pub(crate) fn members(subject: &Subject) -> Rc<Vec<Json>> {
    LAST_READ.with_borrow_mut(|last| {
        last.take_if(|(id, _)| *id != subject.id());
        last.get_or_insert_with(|| (subject.id(), Rc::new(subject.members()))).1.clone()
    })
}

/// The member that a client would use: the last of that name.
#[inline(never)]
pub(crate) fn member<'a>(members: &'a [Json], key: &str) -> Option<&'a Json> {
    members.iter().rfind(|member| member.key() == key)
}

/// Where a tool's input schema is. A listing that was saved for a model's API has it under another key.
#[inline(never)]
pub(crate) fn input_schema(tool: &Subject) -> Option<&'static str> {
    const PLACES: [(&str, &str); 4] = [
        ("inputSchema", "/inputSchema"),
        ("input_schema", "/input_schema"),
        ("parameters", "/parameters"),
        ("function", "/function/parameters"),
    ];
    let members = members(tool);
    PLACES.iter().find(|(key, _)| member(&members, key).is_some()).map(|(_, pointer)| *pointer)
}

pub(crate) fn has_output_schema(tool: &Subject) -> bool {
    member(&members(tool), "outputSchema").is_some_and(|schema| schema.kind() == JsonType::Object)
}

/// The fields with this role, as written, that `is_clue` accepts, each with its pointer.
#[inline(never)]
pub(crate) fn clues<'a>(subject: &'a Subject, role: Role, is_clue: fn(&[u8]) -> bool) -> Vec<(Text<'a>, String)> {
    let fields = subject.fields().filter(|field| field.role() == role && is_clue(field.as_bytes()));
    let mut pointers = Pointers::default();
    let written = fields.filter(|field| field.disguise().is_none());
    written.take(CLUES).map_while(|field| Some((field, pointers.of(field)?))).collect()
}

/// A pointer's parent, and its last step.
#[inline(never)]
pub(crate) fn last_step(pointer: &str) -> (&str, &str) {
    let slash = pointer.bytes().rposition(|byte| byte == b'/').unwrap_or(0);
    (pointer.get(..slash).unwrap_or_default(), pointer.get(slash + 1..).unwrap_or_default())
}

/// Whether the text is one of the space-separated words, in any case.
#[inline(never)]
pub(crate) fn is_among(text: &[u8], words: &str) -> bool {
    words.split_ascii_whitespace().any(|word| word.as_bytes().eq_ignore_ascii_case(text))
}

/// Whether the parameter's schema refers to another, which may hold its type and description.
pub(crate) fn has_reference(param: Param<'_>) -> bool {
    let name = param.name();
    let is_reference = |field: Text| field.role() == Role::Other && field.as_bytes().starts_with(b"#");
    let is_own = |field: Text| field.param().is_some_and(|owner| owner.name().position() == name.position());
    name.subject().fields().any(|field| is_reference(field) && is_own(field))
}
