//! What can go wrong.

use std::time::Duration;

use assay_model::say;

#[derive(Debug, thiserror::Error)]
#[error("{}", say!(
    "the WebAssembly runtime could not start: {0}",
    "no se pudo iniciar el entorno de ejecución de WebAssembly: {0}",
    .0
))]
pub struct EngineError(pub(crate) String);

/// Why a pack gave no answer. It reads as a sentence after the pack's name, and can hold the pack's own text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PackFailure {
    #[error("{}", say!("could not be loaded: {0}", "no se pudo cargar: {0}", .0))]
    Unloadable(String),
    #[error("{}", say!("refused its settings: {0}", "rechazó sus ajustes: {0}", .0))]
    Settings(String),
    #[error("{}", say!("ran past its deadline of {} s", "superó su plazo de {} s", .0.as_secs_f32()))]
    Deadline(Duration),
    #[error("{}", say!("ran past its memory limit of {} MiB", "superó su límite de memoria de {} MiB", .0 >> 20))]
    Memory(usize),
    #[error("{}", say!("exhausted its stack", "agotó su pila"))]
    Stack,
    #[error("{}", say!("crashed: {0}", "falló: {0}", .0))]
    Trap(String),
    #[error("{}", say!("reported more than its limit of {limit} {what}", "superó su límite de {limit} {what}"))]
    Flood { what: &'static str, limit: usize },
    #[error("{}", say!("gave an invalid answer: {0}", "dio una respuesta no válida: {0}", .0))]
    Invalid(String),
    #[error("{}", say!("declares an unusable pattern: {0}", "declara un patrón inservible: {0}", .0))]
    Pattern(String),
}
