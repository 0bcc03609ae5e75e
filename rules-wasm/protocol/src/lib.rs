//! The MCP specification's checkable requirements, and the quality of definitions.

use assay_sdk::Pack;

static PACK: Pack = Pack {
    name: "mcp-assay/protocol",
    version: env!("CARGO_PKG_VERSION"),
    description: env!("CARGO_PKG_DESCRIPTION"),
    settings: None,
    masking: None,
    rules: &[],
};

assay_sdk::export_pack!(PACK);
