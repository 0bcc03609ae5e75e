//! The rules over a proxy's traffic. An honest session must not notice them, so each needs more than a stock phrase.

mod arguments;
pub(crate) mod blocked_command;
pub(crate) mod cleartext_url;
mod commands;
pub(crate) mod credential_file;
pub(crate) mod credential_request;
mod destinations;
pub(crate) mod harmful_command;
pub(crate) mod hidden_characters;
pub(crate) mod injected_order;
pub(crate) mod leaked_secret;
mod memory;
pub(crate) mod metadata_request;
mod occurrences;
pub(crate) mod path_escape;
pub(crate) mod personal_data;
pub(crate) mod private_data_flow;
pub(crate) mod repeated_probing;
pub(crate) mod script_injection;
pub(crate) mod secret_in_traffic;
pub(crate) mod shell_injection;
pub(crate) mod sql_injection;

use assay_sdk::prelude::*;

use crate::origin::Origin;

fn is_live(exchange: &Subject) -> bool {
    Origin::of(exchange) == Origin::Proxy
}

/// Whether the client sent it. The host writes the first key, and `version` is no field.
fn is_call(exchange: &Subject) -> bool {
    is_live(exchange) && exchange.fields().next().is_some_and(|key| key.as_str() == "request")
}

/// Whether the server sent it.
fn is_reply(exchange: &Subject) -> bool {
    is_live(exchange) && !is_call(exchange)
}
