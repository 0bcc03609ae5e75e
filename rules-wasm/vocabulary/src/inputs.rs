//! Picking out a tool's inputs. It needs no patterns of its own.

use assay_sdk::prelude::*;

/// The first input that has `pattern` in its name and passes `test`.
#[inline(never)]
pub fn named<'a>(tool: &'a Subject, pattern: &Pattern, test: fn(Param<'_>) -> bool) -> Option<Param<'a>> {
    tool.has(pattern).then(|| tool.inputs().find(|param| param.name().has(pattern) && test(*param)))?
}

/// Whether it is a number with no maximum.
pub fn is_open_number(param: Param<'_>) -> bool {
    (param.is(Traits::ACCEPTS_NUMBER) || param.is_untyped()) && !param.is(Traits::BOUNDED | Traits::ENUMERATED)
}

/// Whether only the tool's words can tell what it takes. Many listings leave the schemas out.
pub fn are_unlisted(tool: &Subject) -> bool {
    tool.inputs().next().is_none()
}
