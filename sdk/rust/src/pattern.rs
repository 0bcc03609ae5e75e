//! What a pack asks the host to match.

use std::sync::atomic::{AtomicU32, Ordering};

/// A group of patterns, as [`patterns!`](crate::patterns) makes it.
pub type Patterns = &'static [&'static Pattern];

pub(crate) const UNNUMBERED: u32 = u32::MAX;

pub struct Pattern {
    pub(crate) form: &'static str,
    pub(crate) source: &'static str,
    pub(crate) number: AtomicU32,
}

impl Pattern {
    const fn new(form: &'static str, source: &'static str) -> Self {
        Self { form, source, number: AtomicU32::new(UNNUMBERED) }
    }

    /// Whole words and phrases, separated by commas or line breaks. This is the fastest kind.
    ///
    /// Case, accents, look-alikes and invisible characters are ignored. `api key` also matches `api_key` and
    /// `apiKey`. A word that ends in `*` is a stem of at least three bytes. Punctuation at a phrase's ends must be
    /// there, as in `.env`. Chinese, Japanese and Korean phrases match anywhere.
    pub const fn words(list: &'static str) -> Self {
        Self::new("words", list)
    }

    /// Like [`Self::words`], with the list taken from the pack's settings at a JSON Pointer.
    pub const fn setting(pointer: &'static str) -> Self {
        Self::new("setting", pointer)
    }

    /// A regular expression over folded text, which has no capitals.
    ///
    /// The syntax is the `regex` crate's, with `\w`, `\b`, `.` and classes over bytes unless `(?u)` is on. It runs
    /// only on text that holds one of its literals, so give it a rare one.
    pub const fn regex(source: &'static str) -> Self {
        Self::new("regex", source)
    }

    /// Like [`Self::regex`], over the text as written.
    pub const fn exact_regex(source: &'static str) -> Self {
        Self::new("exact_regex", source)
    }

    /// The list or expression, as it was declared.
    pub fn source(&self) -> &'static str {
        self.source
    }

    /// Its position in the pack's manifest.
    #[inline]
    pub fn number(&self) -> u32 {
        match self.number.load(Ordering::Relaxed) {
            UNNUMBERED => self.undeclared(),
            number => number,
        }
    }

    #[cold]
    fn undeclared(&self) -> ! {
        crate::host::log(self.source.get(..60).unwrap_or(self.source));
        panic!("that pattern's group is in no rule's `patterns`");
    }
}

/// Declares patterns, and a group of them all to list in a rule's `patterns`.
///
/// ```
/// assay_sdk::patterns! {
///     PATTERNS;
///     /// Things that unlock something.
///     SECRET = words("password, api key, contraseña");
///     TICKET = exact_regex(r"OPS-\d+");
/// }
/// # assert_eq!(PATTERNS.len(), 2);
/// ```
#[macro_export]
macro_rules! patterns {
    ($group_visibility:vis $group:ident; $($(#[$doc:meta])* $visibility:vis $name:ident = $form:ident($source:expr $(,)?);)+) => {
        $($(#[$doc])* $visibility static $name: $crate::Pattern = $crate::Pattern::$form($source);)+
        $group_visibility static $group: $crate::Patterns = &[$(&$name),+];
    };
}
