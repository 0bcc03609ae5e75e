//! Raw MCP connections: stdio, Streamable HTTP and legacy SSE, in every protocol revision.
//!
//! A typed client drops what it does not expect, and text that a scanner cannot see is text that an attacker can
//! use. So a [`Reply`] is the message as it was sent.
//!
//! - A [`Connection`] sends requests, matches their replies, and keeps what it [`Observed`] on the way.
//! - A [`Client`] finds out which [`Era`] and transport a server speaks, and opens a [`Session`] in each era.
//! - A [`RawLink`] carries another client's messages as they are, for a proxy.
//! - `stdio` launches a server and makes sure that none of its processes is left. `http` holds both HTTP transports.
//! - [`oauth`] logs in to a server, and keeps its tokens.
//! - A [`Sandbox`] keeps a launched server from the user's files and processes.
//!
//! This crate judges nothing, and does not know what a tool is.

mod client;
mod connection;
mod deadline;
mod error;
mod http;
mod message;
pub mod oauth;
mod observed;
mod raw;
mod runtime;
mod sandbox;
mod stdio;

pub use client::{Client, Session};
pub use connection::{Connection, Endpoint, Template, Transport};
pub use deadline::Deadline;
pub use error::{Denial, Ending, Error, Refusal};
pub use http::{header_text, mirrored, param_headers, param_text, routing_of};
pub use message::{Era, Reply, RequestId, is_legacy_revision, is_modern_revision, request_message};
pub use observed::{Cors, Observed};
pub use raw::{Arrival, Failure, RawLink, Ticket};
pub use runtime::block_on;
pub use sandbox::{Sandbox, SandboxMode};
pub use stdio::{Line, Lines, stop_all_servers};
