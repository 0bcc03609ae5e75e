//! Runs rule packs over subjects.
//!
//! 1. `prepare` walks every string and key of a subject into flat tables, and decodes what is disguised.
//! 2. `matcher` finds the patterns of all packs in one pass over folded `text`.
//! 3. `sandbox` streams the tables through each pack, under [`Limits`]. Packs call back into `services`.
//! 4. `resolve` checks what a pack returned and finds the original bytes, and a [`Mask`] hides the `secrets`.
//!
//! A [`Ruleset`] ties these together. This crate knows no rule and no transport.

mod cache;
mod failure;
mod limits;
mod mask;
mod matcher;
mod prepare;
mod preview;
mod resolve;
mod ruleset;
mod run;
mod sandbox;
mod secrets;
mod services;
mod settings;
mod text;

pub use cache::{CacheAudit, CacheFolder};
pub use failure::{EngineError, PackFailure};
pub use limits::Limits;
pub use mask::{MASKED, Mask};
pub use matcher::check_patterns;
pub use preview::Preview;
pub use resolve::Detection;
pub use ruleset::{ActivePack, Input, Outcome, Ruleset};
pub use run::{REDACT_TAG, Stream};
pub use sandbox::Engine;
pub use settings::{SettingsError, checked_settings, with_defaults};
pub use text::fold;
