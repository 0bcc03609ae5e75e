//! What can go wrong.

use std::time::Duration;

#[derive(Debug, thiserror::Error)]
#[error("the WebAssembly runtime could not start: {0}")]
pub struct EngineError(pub(crate) String);

/// Why a pack gave no answer. It reads as a sentence after the pack's name, and can hold the pack's own text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PackFailure {
    #[error("could not be loaded: {0}")]
    Unloadable(String),
    #[error("refused its settings: {0}")]
    Settings(String),
    #[error("ran past its deadline of {} s", .0.as_secs_f32())]
    Deadline(Duration),
    #[error("ran past its memory limit of {} MiB", .0 >> 20)]
    Memory(usize),
    #[error("exhausted its stack")]
    Stack,
    #[error("crashed: {0}")]
    Trap(String),
    #[error("reported more than its limit of {limit} {what}")]
    Flood { what: &'static str, limit: usize },
    #[error("gave an invalid answer: {0}")]
    Invalid(String),
    #[error("declares an unusable pattern: {0}")]
    Pattern(String),
}
