//! Renders reports and rule pages, and is the one place that escapes hostile text for each format.
//!
//! - [`json`] is the published format, and [`terminal`] the one for people. [`sarif`], [`html`], [`markdown`] and
//!   [`badge`] are for other readers. `outline` holds what they all say, so that they cannot disagree.
//! - [`rules`] lists and explains rules from their manifests, and [`reference`] does so in Markdown.
//!   [`pack`] describes a pack's file, [`junit`] behaviour checks, and [`checklist`] what `doctor` found.
//! - `escape` says which characters are never written as they are. `layout` wraps and aligns text for a terminal;
//!   it takes only raw text and escapes all of it, so no renderer can forget to.
//! - `words` holds the wording of a scan's report and of rule pages, in each [`Language`].
//!
//! Terminal output always carries ANSI styles, for the caller to strip where they are not wanted.
//! This crate decides nothing and does no I/O.

pub mod badge;
pub mod checklist;

mod cover;
pub mod defused;
mod diff;
pub mod editor;
pub mod escape;
pub mod html;
pub mod json;
pub mod junit;
mod layout;
pub mod markdown;
mod outline;
pub mod pack;
mod quote;
pub mod reference;
pub mod rules;
pub mod sarif;
mod style;
pub mod terminal;
mod words;

pub use assay_model::Language;
pub use cover::Cover;
