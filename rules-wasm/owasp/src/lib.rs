//! Classic injection and exposure flaws, as they show in tool definitions.

mod command_injection;
mod prompt_injection;

use assay_sdk::Pack;

static PACK: Pack = Pack {
    name: "mcp-assay/owasp",
    version: env!("CARGO_PKG_VERSION"),
    description: env!("CARGO_PKG_DESCRIPTION"),
    settings: None,
    masking: None,
    rules: &[&command_injection::RULE, &prompt_injection::RULE],
};

assay_sdk::export_pack!(PACK);
