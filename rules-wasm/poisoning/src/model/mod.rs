use assay_sdk::prelude::*;
#[derive(Clone, Copy)]
pub(crate) struct Scored<'a> {
    pub(crate) text: Text<'a>,
    pub(crate) score: i32,
}
impl Scored<'_> {
    pub(crate) fn is_doubtful(self) -> bool {
        true
    }
    pub(crate) fn is_hostile(self) -> bool {
        true
    }
}
pub(crate) fn score<'a>(_: Text<'a>, _: &mut dyn FnMut(Scored<'a>)) {}
pub(crate) fn supports(_: Text<'_>, _: bool) -> bool {
    false
}
