//! Audit trails, sessions, defaults and other operational safeguards.

mod audit_disabled;
mod guessable_token;
mod insecure_default;
mod internal_endpoint;
mod missing_version;
mod observed;
mod permissive_cors;
mod secret_oracle;
mod undeclared_capability;
mod weak_session;

use assay_sdk::Pack;

static PACK: Pack = Pack {
    name: "mcp-assay/compliance",
    version: env!("CARGO_PKG_VERSION"),
    description: env!("CARGO_PKG_DESCRIPTION"),
    settings: None,
    masking: None,
    rules: &[
        &audit_disabled::RULE,
        &weak_session::RULE,
        &internal_endpoint::RULE,
        &insecure_default::RULE,
        &permissive_cors::RULE,
        &missing_version::RULE,
        &undeclared_capability::RULE,
        &secret_oracle::RULE,
        &guessable_token::RULE,
    ],
};

assay_sdk::export_pack!(PACK);
