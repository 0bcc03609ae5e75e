//! Risks between agents: delegation, shared memory and tampered results.

use assay_sdk::Pack;

static PACK: Pack = Pack {
    name: "mcp-assay/agents",
    version: env!("CARGO_PKG_VERSION"),
    description: env!("CARGO_PKG_DESCRIPTION"),
    settings: None,
    masking: None,
    rules: &[],
};

assay_sdk::export_pack!(PACK);
