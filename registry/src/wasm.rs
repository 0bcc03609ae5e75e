//! The outer layer of a WebAssembly binary: a preamble, then sections.

use std::ops::Range;

use wasm_encoder::{CustomSection, Section as _};
use wasmparser::{BinaryReader, BinaryReaderError};

/// The magic number and the version.
pub const PREAMBLE_BYTES: usize = 8;

pub struct Section<'a> {
    pub id: u8,
    /// The name of a custom section.
    pub name: Option<&'a str>,
    /// What follows the size and the name.
    pub data: &'a [u8],
    /// The whole section, within the binary.
    pub range: Range<usize>,
}

/// The top-level sections of a module or component. Nothing inside them is read. An error ends the list.
pub fn sections(binary: &[u8]) -> impl Iterator<Item = Result<Section<'_>, BinaryReaderError>> {
    let mut rest = binary.get(PREAMBLE_BYTES..).map(|body| BinaryReader::new(body, PREAMBLE_BYTES));
    std::iter::from_fn(move || {
        let mut reader = rest.take().filter(|reader| !reader.eof())?;
        let section = read_section(&mut reader);
        rest = section.is_ok().then_some(reader);
        Some(section)
    })
}

fn read_section<'a>(reader: &mut BinaryReader<'a>) -> Result<Section<'a>, BinaryReaderError> {
    let start = reader.original_position();
    let id = reader.read_u8()?;
    let mut content = reader.read_reader()?;
    let name = (id == 0).then(|| content.read_string()).transpose()?;
    let data = content.read_bytes(content.bytes_remaining())?;
    Ok(Section { id, name, data, range: start..reader.original_position() })
}

pub(crate) fn custom_section(name: &str, data: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    CustomSection { name: name.into(), data: data.into() }.append_to(&mut bytes);
    bytes
}
