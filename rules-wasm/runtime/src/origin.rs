//! Which command an exchange comes from.

use std::cell::Cell;

use assay_sdk::prelude::*;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Origin {
    Fuzz,
    Proxy,
    Other,
}

thread_local! {
    /// Every rule asks about the same subject in turn, and a live call has no time to ask the host for each.
    static LAST: Cell<Option<(u32, Origin)>> = const { Cell::new(None) };
}

impl Origin {
    #[inline(never)]
    pub(crate) fn of(exchange: &Subject) -> Self {
        if let Some((_, origin)) = LAST.get().filter(|(id, _)| *id == exchange.id()) {
            return origin;
        }
        let origin = match exchange.fact("/origin").as_ref().map(Json::text) {
            Some("fuzz") => Self::Fuzz,
            Some("proxy") => Self::Proxy,
            _ => Self::Other,
        };
        LAST.set(Some((exchange.id(), origin)));
        origin
    }
}
