//! Risks that come from handing a tool to a language model.

use assay_sdk::Pack;

static PACK: Pack = Pack {
    name: "mcp-assay/llm",
    version: env!("CARGO_PKG_VERSION"),
    description: env!("CARGO_PKG_DESCRIPTION"),
    settings: None,
    masking: None,
    rules: &[],
};

assay_sdk::export_pack!(PACK);
