//! From what a compiler wrote to a lean component.

use assay_registry::wasm::{PREAMBLE_BYTES, sections};
use wasm_encoder::{ComponentSectionId, RawSection, Section as _};
use wasmparser::{BinaryReaderError, Parser};
use wit_component::ComponentEncoder;

use crate::AuthorError;

/// Sections that no run needs. Every scan hashes every byte of a pack, and these also describe the builder's machine.
const DROPPED: &[&str] = &["name", "component-name", "producers", "target_features"];

/// Wraps a core module whose bindings were generated from the pack world.
pub(crate) fn wrap(module: &[u8]) -> Result<Vec<u8>, AuthorError> {
    let wrapped = ComponentEncoder::default().validate(true).module(module).and_then(|mut encoder| encoder.encode());
    let component = wrapped.map_err(|error| AuthorError::Component(format!("{error:#}")))?;
    strip(&component).map_err(|error| AuthorError::Component(error.to_string()))
}

fn strip(binary: &[u8]) -> Result<Vec<u8>, BinaryReaderError> {
    const NESTED: [u8; 2] = [ComponentSectionId::CoreModule as u8, ComponentSectionId::Component as u8];
    let mut lean = binary[..PREAMBLE_BYTES].to_vec();
    for section in sections(binary) {
        let section = section?;
        if Parser::is_component(binary) && NESTED.contains(&section.id) {
            RawSection { id: section.id, data: &strip(section.data)? }.append_to(&mut lean);
        } else if !section.name.is_some_and(|name| DROPPED.contains(&name) || name.starts_with(".debug_")) {
            lean.extend(&binary[section.range]);
        }
    }
    Ok(lean)
}
