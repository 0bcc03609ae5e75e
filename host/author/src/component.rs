//! From what a compiler wrote to a lean component.

use assay_registry::wasm::{PREAMBLE_BYTES, sections};
use wasi_preview1_component_adapter_provider::{
    WASI_SNAPSHOT_PREVIEW1_ADAPTER_NAME as PREVIEW1, WASI_SNAPSHOT_PREVIEW1_REACTOR_ADAPTER as ADAPTER,
};
use wasm_encoder::{ComponentSectionId, RawSection, Section as _};
use wasmparser::{BinaryReaderError, Parser};
use wit_component::ComponentEncoder;

use crate::AuthorError;

/// Sections that no run needs. Every scan hashes every byte of a pack, and these also describe the builder's machine.
const DROPPED: &[&str] = &["name", "component-name", "producers", "target_features"];

/// Takes a component, or a core module whose bindings were generated from the pack world.
pub(crate) fn lean(wasm: &[u8]) -> Result<Vec<u8>, AuthorError> {
    let component = match wasm {
        _ if Parser::is_component(wasm) => strip(wasm).map_err(anyhow::Error::from),
        _ if Parser::is_core_wasm(wasm) => wrap(wasm).and_then(|component| Ok(strip(&component)?)),
        _ => Err(anyhow::anyhow!("it is not WebAssembly")),
    };
    component.map_err(|error| AuthorError::Component(format!("{error:#}")))
}

/// A C library imports the first WASI, for `printf` or `assert`. Only as much of the adapter as it uses is kept.
fn wrap(module: &[u8]) -> anyhow::Result<Vec<u8>> {
    ComponentEncoder::default().validate(true).module(module)?.adapter(PREVIEW1, ADAPTER)?.encode()
}

fn strip(binary: &[u8]) -> Result<Vec<u8>, BinaryReaderError> {
    const NESTED: [u8; 2] = [ComponentSectionId::CoreModule as u8, ComponentSectionId::Component as u8];
    let mut lean = binary[..PREAMBLE_BYTES.min(binary.len())].to_vec();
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
