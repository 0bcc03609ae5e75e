//! Tests of a running server.
//!
//! Each starts from an [`assay_scan::Admitted`] server, and talks to it through a [`Caller`].
//!
//! - [`fuzz`] calls tools with payloads.
//! - [`exchange`] turns a request and its [`Answer`] into a subject for the packs.
//! - [`check`] reads, writes and runs files of behaviour checks.
//! - [`fingerprint`] tells what a server is made with, and [`doctor`] why it cannot be reached.
//! - [`validate`] adds the protocol checks to a scan.
//! - [`form`] turns a tool's schema into questions for a person.
//! - A [`Canary`] is a file that a server should not be able to read.
//! - [`mock`] is a server to test against, and [`stress`] puts a server under load.
//!
//! This crate never prints. It knows what to send, and only packs know what a reply gives away.

mod answer;
mod caller;
mod canary;
pub mod check;
pub mod doctor;
pub mod exchange;
pub mod fingerprint;
pub mod form;
pub mod fuzz;
pub mod mock;
pub mod stress;
pub mod validate;

pub use answer::{Answer, Outcome};
pub use assay_client::block_on;
pub use caller::Caller;
pub use canary::Canary;
