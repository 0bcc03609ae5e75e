//! The built-in packs, built and signed. `scripts/bundle` writes this crate; do not edit it.

/// Each pack's file.
#[rustfmt::skip]
pub static PACKS: &[&[u8]] = &[
    include_bytes!("../packs/agents.wasm"),
    include_bytes!("../packs/compliance.wasm"),
    include_bytes!("../packs/llm.wasm"),
    include_bytes!("../packs/mcp.wasm"),
    include_bytes!("../packs/owasp.wasm"),
    include_bytes!("../packs/poisoning.wasm"),
    include_bytes!("../packs/protocol.wasm"),
    include_bytes!("../packs/weaponization.wasm"),
];

/// The key that signed the packs, as SPKI PEM. It vouches for nothing else.
pub const PUBLIC_KEY: &str = "\
-----BEGIN PUBLIC KEY-----
MCowBQYDK2VwAyEAbnU2LKrSnj7nI7F1OHSwh60eYvW6/kLjDgE9IdUGobQ=
-----END PUBLIC KEY-----
";

/// The digest of the sources that the packs were built from.
pub const SOURCE_DIGEST: &str = "sha256:c9c81525180719aa87577bec560c79bd7bcbfe06a8e932ebb28cbb9eec1af3ad";
