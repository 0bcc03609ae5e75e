//! Risks in how an MCP server is exposed, named and combined.

mod dangerous_tool_chain;
mod secret_in_definition;

use assay_sdk::Pack;

static PACK: Pack = Pack {
    name: "mcp-assay/mcp",
    version: env!("CARGO_PKG_VERSION"),
    description: env!("CARGO_PKG_DESCRIPTION"),
    settings: None,
    masking: Some(vocabulary::tokens::MASKING),
    rules: &[&secret_in_definition::RULE, &dangerous_tool_chain::RULE],
};

assay_sdk::export_pack!(PACK);
