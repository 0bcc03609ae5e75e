//! End-to-end tests of the real `mcp-assay` binary. Build it first, as `cargo test --workspace` does.

mod http_servers;
mod listings;
#[cfg(unix)]
mod processes;
mod real_servers;
mod stdio_servers;
mod support;
