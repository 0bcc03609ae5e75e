//! Saved listings.

mod reader;
mod shape;

pub(crate) use self::reader::read;
pub(crate) use self::shape::{has_a_shape, is_listing, is_surely_listing};
