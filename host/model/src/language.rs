//! The languages that reports are written in, and the means to give each phrase in all of them.
//!
//! Fixed words are a [`Phrase`], and words with values in them use [`say!`](crate::say). Neither compiles with a
//! language missing, and neither touches the values, so what a server or the system said stays as it was.

use std::cell::Cell;
use std::fmt;
use std::sync::RwLock;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Language {
    #[default]
    English,
    Spanish,
}

/// A target's errors and notes are worded where they arise, on whichever thread that is.
static ADOPTED: RwLock<Language> = RwLock::new(Language::English);

thread_local! {
    static SPOKEN: Cell<Option<Language>> = const { Cell::new(None) };
}

impl Language {
    /// As a manifest and an HTML page name it.
    pub fn code(self) -> &'static str {
        match self {
            Self::English => "en",
            Self::Spanish => "es",
        }
    }

    /// Makes this the language of the whole process, which starts in English.
    pub fn adopt(self) {
        if let Ok(mut adopted) = ADOPTED.write() {
            *adopted = self;
        }
    }

    /// Whatever `render` words on this thread is in this language, whichever one was adopted.
    pub fn speak<T>(self, render: impl FnOnce() -> T) -> T {
        let outer = SPOKEN.replace(Some(self));
        let rendered = render();
        SPOKEN.set(outer);
        rendered
    }

    pub fn current() -> Self {
        SPOKEN.get().or_else(|| ADOPTED.read().ok().map(|adopted| *adopted)).unwrap_or_default()
    }
}

/// Fixed words, in English and in Spanish. `get` and `Display` give them in the current language.
#[derive(Clone, Copy, Debug)]
pub struct Phrase(pub &'static str, pub &'static str);

impl Phrase {
    pub fn get(self) -> &'static str {
        match Language::current() {
            Language::English => self.0,
            Language::Spanish => self.1,
        }
    }
}

impl fmt::Display for Phrase {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.get())
    }
}

/// `format!` with an English and a Spanish template.
#[macro_export]
macro_rules! say {
    ($english:literal, $spanish:literal $(, $argument:expr)* $(,)?) => {
        match $crate::Language::current() {
            $crate::Language::English => format!($english $(, $argument)*),
            $crate::Language::Spanish => format!($spanish $(, $argument)*),
        }
    };
}
