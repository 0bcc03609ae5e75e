//! The built-in packs, built and signed. `scripts/bundle` writes this crate; do not edit it.

/// Each pack's file.
#[rustfmt::skip]
pub static PACKS: &[&[u8]] = &[
    include_bytes!("../packs/agents.wasm"),
    include_bytes!("../packs/compliance.wasm"),
    include_bytes!("../packs/config.wasm"),
    include_bytes!("../packs/llm.wasm"),
    include_bytes!("../packs/mcp.wasm"),
    include_bytes!("../packs/owasp.wasm"),
    include_bytes!("../packs/poisoning.wasm"),
    include_bytes!("../packs/protocol.wasm"),
    include_bytes!("../packs/runtime.wasm"),
    include_bytes!("../packs/skills.wasm"),
    include_bytes!("../packs/source.wasm"),
    include_bytes!("../packs/weaponization.wasm"),
];

/// The key that signed the packs, as SPKI PEM. It vouches for nothing else.
pub const PUBLIC_KEY: &str = "\
-----BEGIN PUBLIC KEY-----
MCowBQYDK2VwAyEANDFEFyXHnJi8skHdsyBBR8jq0aTQEITpwuabDYc51hU=
-----END PUBLIC KEY-----
";

/// The digest of the sources that the packs were built from.
pub const SOURCE_DIGEST: &str = "sha256:84d65e63cfc6247267c9f2e18ae8d8277230ed2345ae468b8fd26760a4f779ee";
