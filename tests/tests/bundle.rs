//! The committed bundle, against the sources that it was built from.
#![cfg(test)]

use std::path::Path;

use assay_author::bundle::{pack_folders, root, source_digest};
use assay_registry::{Pack, Trust};

fn checkout() -> &'static Path {
    root(Path::new(env!("CARGO_MANIFEST_DIR"))).unwrap()
}

#[test]
fn the_bundle_is_not_stale() {
    let current = source_digest(checkout()).unwrap();
    assert_eq!(assay_bundle::SOURCE_DIGEST, current, "the packs' sources have changed: run scripts/bundle");
}

#[test]
fn every_pack_is_in_the_bundle_and_verifies() {
    let trust = Trust::for_bundle(assay_bundle::PUBLIC_KEY).unwrap();
    let packs = assay_bundle::PACKS.iter().map(|bytes| Pack::verify((*bytes).into(), &trust).unwrap());
    let bundled: Vec<_> = packs.map(|pack| checkout().join("rules-wasm").join(pack.manifest().short_name())).collect();
    assert_eq!(bundled, pack_folders(checkout()).unwrap());
}

#[test]
fn only_messages_have_slots_for_arguments() {
    for manifest in assay_bundle::PACKS.iter().map(|bytes| assay_registry::Claims::read(bytes).unwrap().manifest) {
        for wording in manifest.rules.iter().flat_map(|rule| rule.text.values()) {
            let fixed = format!("{} {}", wording.title, wording.fix);
            assert_eq!(assay_model::fill_message(&fixed, &[], &wording.terms), fixed);
        }
    }
}
