//! End-to-end tests of the real `mcp-assay` binary. Build it first, as `cargo test --workspace` does.
// Clippy lets only what is under this unwrap.
#![cfg(test)]

#[cfg(unix)]
mod action;
#[cfg(unix)]
mod baselines;
#[cfg(unix)]
mod checks;
#[cfg(unix)]
mod conformance;
#[cfg(unix)]
mod doctor;
#[cfg(unix)]
mod fetch;
#[cfg(unix)]
mod fingerprints;
mod fuzz;
mod guard;
mod http_servers;
#[cfg(unix)]
mod init;
mod listings;
mod llm;
#[cfg(unix)]
mod login;
#[cfg(unix)]
mod lsp;
#[cfg(target_os = "linux")]
mod machines;
#[cfg(unix)]
mod mishaps;
mod mock;
mod mutations;
#[cfg(unix)]
mod pack_languages;
#[cfg(unix)]
mod pack_trust;
#[cfg(unix)]
mod pins;
#[cfg(unix)]
mod play;
#[cfg(unix)]
mod policy;
#[cfg(unix)]
mod processes;
mod proxy_honest;
#[cfg(unix)]
mod proxy_records;
mod real_servers;
#[cfg(unix)]
mod registry;
#[cfg(unix)]
mod relay;
#[cfg(target_os = "linux")]
mod sandbox;
#[cfg(target_os = "linux")]
mod serve;
#[cfg(unix)]
mod settings_files;
#[cfg(unix)]
mod shards;
#[cfg(unix)]
mod shell;
mod skills;
mod source_rules;
mod source_targets;
#[cfg(unix)]
mod spanish;
mod stdio_servers;
mod stress;
mod support;
#[cfg(unix)]
mod terminal;
#[cfg(unix)]
mod tutorial;
mod validate;
#[cfg(unix)]
mod workshop;
