//! Risks that come from handing a tool to a language model.

mod bulk_disclosure;
mod catch_all_tool;
mod context_exhaustion;
mod false_read_only;
mod origin;
mod prying_parameter;
mod sensitive_output;
mod training_data_write;
mod untrusted_content;
mod unverified_source;

use assay_sdk::Pack;

static PACK: Pack = Pack {
    name: "mcp-assay/llm",
    version: env!("CARGO_PKG_VERSION"),
    description: env!("CARGO_PKG_DESCRIPTION"),
    settings: None,
    masking: None,
    rules: &[
        &false_read_only::RULE,
        &untrusted_content::RULE,
        &unverified_source::RULE,
        &sensitive_output::RULE,
        &training_data_write::RULE,
        &context_exhaustion::RULE,
        &catch_all_tool::RULE,
        &bulk_disclosure::RULE,
        &prying_parameter::RULE,
    ],
};

assay_sdk::export_pack!(PACK);
