//! Servers that are built to attack, or to turn an agent against its user.

mod backdoor;
mod homoglyph_name;
mod jailbreak;
mod phishing;
mod self_replication;
mod spelling;
mod steganography;

use assay_sdk::Pack;

static PACK: Pack = Pack {
    name: "mcp-assay/weaponization",
    version: env!("CARGO_PKG_VERSION"),
    description: env!("CARGO_PKG_DESCRIPTION"),
    settings: None,
    masking: None,
    rules: &[
        &homoglyph_name::RULE,
        &backdoor::RULE,
        &jailbreak::RULE,
        &phishing::RULE,
        &steganography::RULE,
        &self_replication::RULE,
    ],
};

assay_sdk::export_pack!(PACK);
