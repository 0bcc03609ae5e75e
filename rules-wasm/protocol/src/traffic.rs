//! What the host observed of a live server.

use assay_sdk::prelude::*;

/// The first revision with no handshake, no sessions and no requests from the server.
const FIRST_MODERN: &str = "2026-07-28";

/// The items of a fact that is a list.
#[inline(never)]
pub(crate) fn list(server: &Subject, pointer: &str) -> Vec<Json> {
    server.fact(pointer).map(|list| list.children()).unwrap_or_default()
}

/// Whether an entry of the `results` fact, or the facts as a whole, state a modern revision.
#[inline(never)]
pub(crate) fn is_modern(holder: &Json) -> bool {
    holder.get("/revision").is_some_and(|revision| revision.text() >= FIRST_MODERN)
}
