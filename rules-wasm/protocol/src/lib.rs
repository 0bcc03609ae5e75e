//! The MCP specification's checkable requirements, and the quality of definitions.

mod definition;
mod duplicate_key;
mod duplicate_name;
mod invalid_app;
mod invalid_header_mapping;
mod invalid_result;
mod invalid_schema;
mod invalid_session_id;
mod invalid_tool_name;
mod missing_description;
mod non_object_schema;
mod refused_list;
mod remote_ref;
mod secret_in_header;
mod seen;
mod stdout_noise;
mod traffic;
mod trivial_description;
mod undeclared_required;
mod undocumented_parameter;
mod unsafe_icon;
mod unsolicited_message;
mod untyped_parameter;
mod wrong_field_type;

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
    ],
};

assay_sdk::export_pack!(PACK);
