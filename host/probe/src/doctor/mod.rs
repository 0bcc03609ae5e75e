//! Whether this machine can scan, and where a connection to a server fails. `docs/doctor.md` lists the checks.
//!
//! `machine` looks at the installation, `runtimes` at the programs that servers need, and `connection` at one server.
//! `history` remembers the builds that have run here.

mod connection;
mod history;
mod machine;
mod runtimes;

pub use connection::diagnose;
pub use history::{Build, History, HistoryError, PackRecord};
pub use machine::Installation;
