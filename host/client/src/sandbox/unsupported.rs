//! Systems that have no sandbox.

use std::io;

use assay_model::say;
use tokio::process::Command;

use super::Confined;
use crate::stdio::{Environment, Launch};

pub(crate) struct Scratch;

pub(super) fn obstacle(_: &str, _: &[String]) -> Option<String> {
    Some(say!("the sandbox needs Linux on x86-64 or ARM64", "el entorno aislado necesita Linux en x86-64 o ARM64"))
}

pub(super) fn confine(_: &Launch<'_>, _: &Environment, _: &mut Command) -> io::Result<Confined> {
    Err(io::ErrorKind::Unsupported.into())
}
