//! Getting bytes from a registry: from a folder, over `http`, or from an `oci` registry. Nothing here believes them.

mod artifact;
mod download;
mod http;
mod location;
mod oci;
mod reference;

use std::io;

use assay_model::{Phrase, say};

pub use self::download::{Download, Downloader, Route};
pub use self::location::Location;
pub(crate) use self::location::{Files, Tagged};
pub use self::oci::Repository;
pub use self::reference::Reference;
use crate::metadata::Blob;

/// Names a PEM file of further certificate authorities, for the enrolled registry and for OCI registries.
pub(crate) const CA_VARIABLE: &str = "MCP_ASSAY_REGISTRY_CA";

#[derive(Debug, thiserror::Error)]
#[error("{address}: {cause}")]
pub struct TransportError {
    pub address: String,
    pub cause: Cause,
}

#[derive(Debug, thiserror::Error)]
pub enum Cause {
    #[error("{0}")]
    File(io::Error),
    #[error("{0}{advice}", advice = advice_on(.0))]
    Network(String),
    #[error("{}", say!("the server answered {0}", "el servidor respondió {0}", .0))]
    Status(reqwest::StatusCode),
    #[error("{}", say!("the server answered {0}; {1}", "el servidor respondió {0}; {1}", .0, .1))]
    Denied(reqwest::StatusCode, &'static str),
    #[error("{}", say!("it is longer than the limit of {0} bytes", "supera el límite de {0} bytes", .0))]
    TooLong(usize),
    #[error("{}", say!(
        "it is cut short, at {found} of {expected} bytes",
        "está cortado, con {found} de {expected} bytes"
    ))]
    CutShort { found: usize, expected: usize },
    #[error("{}", say!(
        "its content does not have the digest that it should",
        "su contenido no tiene el resumen que debería"
    ))]
    Digest,
    #[error("{0}")]
    Unusable(String),
}

fn advice_on(cause: &str) -> &'static str {
    const OWN_AUTHORITY: Phrase = Phrase(
        "; a company's own authority is named with --ca or MCP_ASSAY_REGISTRY_CA",
        "; la autoridad propia de una empresa se indica con --ca o MCP_ASSAY_REGISTRY_CA",
    );
    if cause.contains("certificate") { OWN_AUTHORITY.get() } else { "" }
}

impl Cause {
    fn at(self, address: impl ToString) -> TransportError {
        TransportError { address: address.to_string(), cause: self }
    }
}

fn checked(bytes: Vec<u8>, blob: &Blob) -> Result<Vec<u8>, Cause> {
    match bytes.len() {
        found if found < blob.length => Err(Cause::CutShort { found, expected: blob.length }),
        _ if blob.is(&bytes) => Ok(bytes),
        _ => Err(Cause::Digest),
    }
}
