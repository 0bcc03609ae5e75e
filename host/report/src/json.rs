//! JSON that is safe to print: hidden characters are written as `\u` escapes, which every parser reads back.

use std::io::{self, Write};

use assay_model::Report;
use serde::Serialize;
use serde_json::ser::Formatter;

use crate::escape::is_hidden;

/// Writes the report as one line.
pub fn write(report: &Report, out: impl Write) -> io::Result<()> {
    write_value(report, out)
}

/// The JSON Schema of the report.
pub fn schema() -> String {
    let generator = schemars::generate::SchemaSettings::draft2020_12().for_serialize().into_generator();
    format!("{:#}\n", generator.into_root_schema_for::<Report>().as_value())
}

/// Writes any value as one line.
pub fn write_value(value: &impl Serialize, mut out: impl Write) -> io::Result<()> {
    value.serialize(&mut serde_json::Serializer::with_formatter(&mut out, Visible))?;
    out.write_all(b"\n")
}

/// Writes any value with an indent of two spaces.
pub fn write_indented(value: &impl Serialize, mut out: impl Write) -> io::Result<()> {
    // Only strings can hold hidden characters, once the line ends are set aside.
    serde_json::to_string_pretty(value)?.lines().try_for_each(|line| {
        Visible.write_string_fragment(&mut out, line)?;
        out.write_all(b"\n")
    })
}

struct Visible;

impl Formatter for Visible {
    fn write_string_fragment<W: ?Sized + Write>(&mut self, writer: &mut W, fragment: &str) -> io::Result<()> {
        const DELETE: u8 = 0x7F;
        // With no early exit, this compiles to vector instructions.
        if fragment.bytes().fold(0, u8::max) < DELETE {
            return writer.write_all(fragment.as_bytes());
        }
        let mut written = 0;
        for (start, character) in fragment.char_indices().filter(|(_, character)| is_hidden(*character)) {
            writer.write_all(&fragment.as_bytes()[written..start])?;
            for unit in character.encode_utf16(&mut [0; 2]) {
                write!(writer, "\\u{unit:04x}")?;
            }
            written = start + character.len_utf8();
        }
        writer.write_all(&fragment.as_bytes()[written..])
    }
}
