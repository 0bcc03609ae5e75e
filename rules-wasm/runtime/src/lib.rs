//! What a server's replies give away under test, and what must not pass in live traffic.

mod confirmed_execution;
mod crash;
mod error_disclosure;
mod forged_token;
mod information_disclosure;
mod jailbreak;
mod live;
mod origin;
mod path_traversal;
mod probe;
mod prompt_leak;
mod protocol_violation;
mod prototype_pollution;
mod timing;
mod unescaped_html;
mod weak_id;

use assay_sdk::Pack;

const SETTINGS: &str = r#"{
    "type": "object",
    "properties": {
        "blocked_commands": {
            "description": "Commands that the proxy refuses: a program, with any of its arguments.",
            "type": "array",
            "items": {"type": "string", "minLength": 1},
            "default": []
        }
    },
    "additionalProperties": false
}"#;

static PACK: Pack = Pack {
    name: "mcp-assay/runtime",
    version: env!("CARGO_PKG_VERSION"),
    description: env!("CARGO_PKG_DESCRIPTION"),
    settings: Some(SETTINGS),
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
        &live::blocked_command::RULE,
        &live::cleartext_url::RULE,
        &live::credential_file::RULE,
        &live::credential_request::RULE,
        &live::harmful_command::RULE,
        &live::hidden_characters::RULE,
        &live::injected_order::RULE,
        &live::leaked_secret::RULE,
        &live::metadata_request::RULE,
        &live::path_escape::RULE,
        &live::personal_data::RULE,
        &live::private_data_flow::RULE,
        &live::repeated_probing::RULE,
        &live::script_injection::RULE,
        &live::secret_in_traffic::RULE,
        &live::shell_injection::RULE,
        &live::sql_injection::RULE,
    ],
};

assay_sdk::export_pack!(PACK);
