//! The words that grade a finding and a target.

use crate::say;

/// A word that names no value of the type it was read as.
#[derive(Debug, thiserror::Error)]
#[error("{}", say!("`{word}` is not one of: {}", "`{word}` no es ninguno de estos: {}", expected.join(", ")))]
pub struct UnknownWord {
    pub word: String,
    pub expected: Vec<&'static str>,
}

/// Defines an enum that is written as lower-case words and ordered as declared.
macro_rules! worded {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident = $word:literal,)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        pub enum $name {
            $($(#[$variant_doc])* #[serde(rename = $word)] $variant,)+
        }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            pub const fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)+
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.pad(self.as_str())
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::UnknownWord;

            fn from_str(word: &str) -> Result<Self, Self::Err> {
                let known = Self::ALL.iter().copied().find(|value| value.as_str().eq_ignore_ascii_case(word));
                known.ok_or_else(|| $crate::UnknownWord { word: word.to_owned(), expected: vec![$($word),+] })
            }
        }
    };
}
pub(crate) use worded;

worded! {
    /// What a finding is evidence of.
    Kind {
        /// Worth tidying.
        Hygiene = "hygiene",
        /// A power that the server openly has.
        Capability = "capability",
        /// A flaw that can be exploited.
        Weakness = "weakness",
        /// Evidence of ill intent.
        Threat = "threat",
    }
}

worded! {
    /// How much harm a finding stands for.
    Severity {
        Info = "info",
        Low = "low",
        Medium = "medium",
        High = "high",
        Critical = "critical",
    }
}

worded! {
    /// How sure a rule is. Findings of low confidence decide nothing.
    Confidence {
        Low = "low",
        Medium = "medium",
        High = "high",
    }
}

worded! {
    /// The answer for a target. A whole report takes the greatest of its targets' verdicts.
    Verdict {
        Allow = "allow",
        Warn = "warn",
        /// Something that was asked for could not be checked.
        Incomplete = "incomplete",
        Block = "block",
    }
}
