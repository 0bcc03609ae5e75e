//! The latest answers, for requests that differ from an earlier one only in their id.
//!
//! rmcp finds a request's type by trying each in turn, which takes far longer than a fast client needs to send it.

use std::collections::VecDeque;

use assay_model::json::{Document, Syntax, Value};

const KEPT: usize = 16;
/// Longer messages are not kept.
const LONGEST_BYTES: usize = 2 << 20;

/// A message without its id.
pub(super) struct Pattern {
    before: Vec<u8>,
    after: Vec<u8>,
}

impl Pattern {
    /// The id of a message that has one, and its pattern if it is a request that changes nothing in the session.
    pub(super) fn of_request(text: &[u8]) -> Option<(String, Option<Self>)> {
        Self::of(text, |request| {
            request.get("method").is_some_and(|method| method.is("tools/call") || method.text().ends_with("/list"))
        })
    }

    /// Likewise, for a reply that is no error.
    pub(super) fn of_reply(text: &[u8]) -> Option<(String, Option<Self>)> {
        Self::of(text, |reply| reply.get("result").is_some())
    }

    fn of(text: &[u8], is_wanted: impl Fn(Value<'_>) -> bool) -> Option<(String, Option<Self>)> {
        let document = Document::parse(String::from_utf8(text.to_vec()).ok()?, Syntax::Strict).ok()?;
        let id = document.root().get("id")?;
        let is_kept = text.len() <= LONGEST_BYTES && is_wanted(document.root());
        let pattern = || Self { before: text[..id.range().start].to_vec(), after: text[id.range().end..].to_vec() };
        Some((id.canonical(), is_kept.then(pattern)))
    }

    /// Only a small whole number, which rmcp would write back just as it came.
    fn id_in<'a>(&self, text: &'a [u8]) -> Option<&'a [u8]> {
        let id = text.strip_prefix(&self.before[..])?.strip_suffix(&self.after[..])?;
        let is_number = (1..=15).contains(&id.len()) && id.iter().all(u8::is_ascii_digit);
        (is_number && (id[0] != b'0' || id.len() == 1)).then_some(id)
    }
}

/// `Context` is whatever else an answer depends on.
pub(super) struct Memo<Context>(VecDeque<(Context, Pattern, Pattern)>);

impl<Context: PartialEq> Memo<Context> {
    pub(super) fn new() -> Self {
        Self(VecDeque::new())
    }

    pub(super) fn keep(&mut self, context: Context, request: Pattern, reply: Pattern) {
        self.0.truncate(KEPT - 1);
        self.0.push_front((context, request, reply));
    }

    /// Adds the answer to `out`, if it is known.
    pub(super) fn answer(&self, context: &Context, request: &[u8], out: &mut Vec<u8>) -> bool {
        let mut known = self.0.iter().filter_map(|(given, asked, reply)| Some((given, asked.id_in(request)?, reply)));
        let Some((_, id, reply)) = known.find(|(given, ..)| *given == context) else { return false };
        [&reply.before[..], id, &reply.after[..]].into_iter().for_each(|part| out.extend_from_slice(part));
        true
    }
}
