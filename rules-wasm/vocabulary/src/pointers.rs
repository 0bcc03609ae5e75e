//! Asking where many fields are, at a bounded cost. It needs no patterns of its own.

use assay_sdk::prelude::*;

/// A pointer repeats every key above its field, so many fields under one huge key would cost their product.
#[derive(Default)]
pub struct Pointers {
    bytes_read: usize,
}

/// Far more than an honest subject needs.
const ALLOWANCE: usize = 1 << 18;

impl Pointers {
    /// The field's JSON Pointer, or `None` once the allowance is spent.
    #[inline(never)]
    pub fn of(&mut self, field: Text<'_>) -> Option<String> {
        let pointer = (self.bytes_read < ALLOWANCE).then(|| field.pointer())?;
        self.bytes_read += pointer.len();
        Some(pointer)
    }
}
