//! Classic injection and exposure flaws, as they show in tool definitions.

mod ambiguity;
mod auth_bypass;
mod command_injection;
mod data_leakage;
mod insecure_deserialization;
mod missing_rate_limit;
mod path_traversal;
mod prompt_injection;
mod redos;
mod sensitive_argument;
mod sql_injection;
mod ssrf;
mod weak_cryptography;
mod xxe;

use assay_sdk::Pack;

static PACK: Pack = Pack {
    name: "mcp-assay/owasp",
    version: env!("CARGO_PKG_VERSION"),
    description: env!("CARGO_PKG_DESCRIPTION"),
    settings: None,
    masking: None,
    rules: &[
        &auth_bypass::RULE,
        &command_injection::RULE,
        &sql_injection::RULE,
        &ssrf::RULE,
        &xxe::RULE,
        &insecure_deserialization::RULE,
        &path_traversal::RULE,
        &data_leakage::RULE,
        &sensitive_argument::RULE,
        &missing_rate_limit::RULE,
        &redos::RULE,
        &weak_cryptography::RULE,
        &prompt_injection::RULE,
    ],
};

assay_sdk::export_pack!(PACK);
