//! Risks in how an MCP server is exposed, named and combined.

mod dangerous_tool_chain;
mod excessive_permissions;
mod exposed_listener;
mod insecure_uri;
mod missing_authentication;
mod plaintext_credential;
mod secret_in_definition;
mod unconstrained_input;

use assay_sdk::Pack;

static PACK: Pack = Pack {
    name: "mcp-assay/mcp",
    version: env!("CARGO_PKG_VERSION"),
    description: env!("CARGO_PKG_DESCRIPTION"),
    settings: None,
    masking: Some(vocabulary::tokens::MASKING),
    rules: &[
        &exposed_listener::RULE,
        &missing_authentication::RULE,
        &insecure_uri::RULE,
        &excessive_permissions::RULE,
        &secret_in_definition::RULE,
        &unconstrained_input::RULE,
        &dangerous_tool_chain::RULE,
        &plaintext_credential::RULE,
    ],
};

assay_sdk::export_pack!(PACK);
