//! A gateway between an MCP client and a server, which shows every message to the rule packs.
//!
//! - A [`Frame`] is a message as it was written. What is checked is what is forwarded.
//! - A [`Guard`] holds what all sessions share: the packs, the cache of verdicts, rate limits and panic stops.
//! - A [`Watch`] judges one session. It does no I/O, and tells each [`Sink`] what it did.
//! - [`relay`] moves the frames between clients and the server, through a `Watch`.
//! - The [`audit`] log and the [`dashboard`] are sinks, and [`install`] puts the proxy into a client's config.
//!
//! This crate never prints, and knows no rule.

pub mod audit;
mod clients;
pub mod dashboard;
mod event;
mod frame;
mod guard;
pub mod install;
mod rates;
mod reason;
pub mod relay;
mod watch;

pub use clients::{ClientState, Standing};
pub use event::{Action, Event, Flag, Sender, Sink};
pub use frame::{Frame, Id, Unreadable};
pub use guard::{Guard, GuardError, Options};
pub use rates::RateLimit;
pub use watch::{Out, Watch, tool_exchange};
