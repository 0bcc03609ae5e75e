//! Servers that are built to attack, or to turn an agent against its user.

mod homoglyph_name;
mod spelling;

use assay_sdk::Pack;

static PACK: Pack = Pack {
    name: "mcp-assay/weaponization",
    version: env!("CARGO_PKG_VERSION"),
    description: env!("CARGO_PKG_DESCRIPTION"),
    settings: None,
    masking: None,
    rules: &[&homoglyph_name::RULE],
};

assay_sdk::export_pack!(PACK);
