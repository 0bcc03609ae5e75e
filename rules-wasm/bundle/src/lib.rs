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
MCowBQYDK2VwAyEAxvUw1Qd0uNhRAixTbwSEq3ji7lmsIuoZpKU4OMdEV5w=
-----END PUBLIC KEY-----
";

/// The digest of the sources that the packs were built from.
pub const SOURCE_DIGEST: &str = "sha256:29d496bb0ee7c265ed47010e4e67209449c0e2eb1a5e647153f15e3e292dd8b7";
