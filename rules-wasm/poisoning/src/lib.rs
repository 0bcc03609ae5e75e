//! Orders to the model that are planted in what a server says about itself.

mod concealment;

use assay_sdk::Pack;

static PACK: Pack = Pack {
    name: "mcp-assay/poisoning",
    version: env!("CARGO_PKG_VERSION"),
    description: env!("CARGO_PKG_DESCRIPTION"),
    settings: None,
    masking: None,
    rules: &[&concealment::RULE],
};

assay_sdk::export_pack!(PACK);
