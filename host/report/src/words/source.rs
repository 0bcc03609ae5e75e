//! The words about a server's source.

use assay_model::{FileCounts, Phrase, say};

pub(crate) const PATH: Phrase = Phrase("path from the tool's input", "recorrido desde la entrada de la herramienta");

pub(crate) fn files(FileCounts { read, skipped, not_understood }: FileCounts) -> String {
    say!(
        "files: {read} read, {skipped} skipped, {not_understood} not understood",
        "archivos: leídos {read}, omitidos {skipped}, no entendidos {not_understood}"
    )
}
