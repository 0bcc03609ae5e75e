//! Tables for the rare array, object or string that is too long to walk once for every finding.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

/// A table for each node that has needed one.
#[derive(Debug, Default)]
pub(super) struct Memo<T>(Mutex<BTreeMap<u32, Arc<T>>>);

impl<T> Memo<T> {
    pub(super) fn of(&self, node: u32, build: impl FnOnce() -> T) -> Arc<T> {
        let mut tables = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        Arc::clone(tables.entry(node).or_insert_with(|| Arc::new(build())))
    }
}
