//! Moves frames between clients and the server.
//!
//! A `Session` joins one [`crate::Watch`] to one process or HTTP session of the server. `stdio` serves one client
//! with one of them, and `http` gives each client its own.

mod http;
mod lines;
mod params;
mod session;
mod stdio;

pub use self::http::{HttpOptions, PATH, serve_http};
pub use self::stdio::serve_stdio;

#[derive(Debug, thiserror::Error)]
pub enum RelayError {
    /// It is masked, and may be hostile.
    #[error("{0}")]
    Server(String),
    #[error("the proxy could not go on: {0}")]
    Io(#[from] std::io::Error),
}
