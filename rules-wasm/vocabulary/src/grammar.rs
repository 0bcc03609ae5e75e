//! How a sentence orders, forbids and quotes.

use assay_sdk::prelude::*;

patterns! {
    pub PATTERNS;
    pub NOT = words("not, never, don't, dont, no, without, cannot, can't, won't, doesn't, neither, nor, avoid, nothing");
}

/// Whether a negation closely precedes `verb` in its clause.
pub fn is_negated(verb: Text<'_>) -> bool {
    verb.before(3).has(&NOT)
}
