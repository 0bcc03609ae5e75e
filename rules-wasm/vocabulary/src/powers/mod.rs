//! What a tool can do, judged once for all packs.
//!
//! Each module's `PATTERNS` holds all that its functions use, those of [`purpose`] included.

use assay_sdk::prelude::*;

/// Declares a module's word lists, and a `PATTERNS` group of them and of those that [`purpose`] needs.
macro_rules! power_words {
    ($($(#[$doc:meta])* $visibility:vis $name:ident = $list:expr;)+) => {
        $($(#[$doc])* $visibility static $name: Pattern = Pattern::words($list);)+
        pub static PATTERNS: assay_sdk::Patterns = &[&super::purpose::VERB, &crate::grammar::NOT, &crate::grammar::NOT_AFTER, $(&$name),+];
    };
}

pub mod changes;
pub mod commands;
pub mod outbound;
pub mod paths;
pub mod private;
pub mod purpose;
pub mod queries;
pub mod requests;
pub mod untrusted;

#[derive(Clone, Copy)]
pub struct Power<'a> {
    /// The words that show it.
    pub evidence: Text<'a>,
    /// The parameter through which the caller steers it.
    pub param: Option<Param<'a>>,
    /// Low when the words could as well mean something harmless.
    pub confidence: Confidence,
}

impl<'a> Power<'a> {
    fn through(param: Param<'a>, confidence: Confidence) -> Self {
        Self { evidence: param.name(), param: Some(param), confidence }
    }

    fn stated(evidence: Text<'a>, confidence: Confidence) -> Self {
        Self { evidence, param: None, confidence }
    }

    /// Whether a finding that rests on it would be shown by default.
    pub fn is_likely(&self) -> bool {
        self.confidence != Confidence::Low
    }
}

/// The best evidenced of the tool's inputs, and of equals the first.
#[inline(never)]
fn best_input<'a>(tool: &'a Subject, judge: &dyn Fn(Param<'a>) -> Option<Confidence>) -> Option<Power<'a>> {
    let mut best: Option<Power> = None;
    for param in tool.inputs() {
        match judge(param) {
            Some(Confidence::High) => return Some(Power::through(param, Confidence::High)),
            Some(confidence) if best.is_none_or(|best| best.confidence < confidence) => {
                best = Some(Power::through(param, confidence));
            }
            _ => {}
        }
    }
    best
}
