//! The MCP specification's checkable requirements, and the quality of definitions.

mod anonymous_listing;
mod definition;
mod duplicate_key;
mod duplicate_name;
mod fatal_request;
mod invalid_app;
mod invalid_header_mapping;
mod invalid_oauth_metadata;
mod invalid_result;
mod invalid_schema;
mod invalid_session_id;
mod invalid_tool_name;
mod mishandled_malformed_request;
mod mishandled_unknown_method;
mod missing_description;
mod non_object_schema;
mod probe;
mod refused_list;
mod remote_ref;
mod secret_in_header;
mod seen;
mod stdout_noise;
mod traffic;
mod trivial_description;
mod unchecked_header;
mod unchecked_session;
mod unchecked_token;
mod undeclared_required;
mod undocumented_parameter;
mod unsafe_icon;
mod unsolicited_message;
mod untyped_parameter;
mod wrong_field_type;
mod wrong_refusal;

use assay_sdk::Pack;

static PACK: Pack = Pack {
    name: "mcp-assay/protocol",
    version: env!("CARGO_PKG_VERSION"),
    description: env!("CARGO_PKG_DESCRIPTION"),
    settings: None,
    masking: None,
    rules: &[
        &stdout_noise::RULE,
        &unsolicited_message::RULE,
        &invalid_result::RULE,
        &refused_list::RULE,
        &invalid_session_id::RULE,
        &non_object_schema::RULE,
        &wrong_field_type::RULE,
        &invalid_schema::RULE,
        &undeclared_required::RULE,
        &duplicate_name::RULE,
        &duplicate_key::RULE,
        &invalid_tool_name::RULE,
        &invalid_header_mapping::RULE,
        &secret_in_header::RULE,
        &remote_ref::RULE,
        &unsafe_icon::RULE,
        &invalid_app::RULE,
        &missing_description::RULE,
        &trivial_description::RULE,
        &undocumented_parameter::RULE,
        &untyped_parameter::RULE,
        &mishandled_unknown_method::RULE,
        &mishandled_malformed_request::RULE,
        &fatal_request::RULE,
        &unchecked_header::RULE,
        &unchecked_session::RULE,
        &anonymous_listing::RULE,
        &unchecked_token::RULE,
        &wrong_refusal::RULE,
        &invalid_oauth_metadata::RULE,
    ],
};

assay_sdk::export_pack!(PACK);
