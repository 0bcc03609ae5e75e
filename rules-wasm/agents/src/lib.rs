//! Risks between agents: delegation, shared memory and tampered results.

mod agent;
mod claimed_identity;
mod cross_agent_prompt;
mod graph;
mod memory_injection;
mod orders;
mod privileged_delegation;
mod recursive_loop;
mod reputation_write;
mod request_flood;
mod result_tampering;
mod shared_state_write;
mod unbounded_swarm;
mod untrusted_path_chain;

use assay_sdk::Pack;

static PACK: Pack = Pack {
    name: "mcp-assay/agents",
    version: env!("CARGO_PKG_VERSION"),
    description: env!("CARGO_PKG_DESCRIPTION"),
    settings: None,
    masking: None,
    rules: &[
        &recursive_loop::RULE,
        &privileged_delegation::RULE,
        &shared_state_write::RULE,
        &request_flood::RULE,
        &unbounded_swarm::RULE,
        &claimed_identity::RULE,
        &cross_agent_prompt::RULE,
        &reputation_write::RULE,
        &untrusted_path_chain::RULE,
        &result_tampering::RULE,
        &memory_injection::RULE,
    ],
};

assay_sdk::export_pack!(PACK);
