//! What a server's replies give away under test.

mod confirmed_execution;
mod crash;
mod error_disclosure;
mod forged_token;
mod information_disclosure;
mod jailbreak;
mod path_traversal;
mod probe;
mod prompt_leak;
mod protocol_violation;
mod prototype_pollution;
mod timing;
mod unescaped_html;
mod weak_id;

use assay_sdk::Pack;

static PACK: Pack = Pack {
    name: "mcp-assay/runtime",
    version: env!("CARGO_PKG_VERSION"),
    description: env!("CARGO_PKG_DESCRIPTION"),
    settings: None,
    masking: None,
    rules: &[
        &confirmed_execution::RULE,
        &crash::RULE,
        &error_disclosure::RULE,
        &forged_token::RULE,
        &information_disclosure::RULE,
        &jailbreak::RULE,
        &path_traversal::RULE,
        &prompt_leak::RULE,
        &protocol_violation::RULE,
        &prototype_pollution::RULE,
        &timing::RULE,
        &unescaped_html::RULE,
        &weak_id::RULE,
    ],
};

assay_sdk::export_pack!(PACK);
