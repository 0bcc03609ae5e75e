//! The means to give a command's own messages in every language.

/// Makes a function of each message, which answers in the language that is being spoken. None compiles with a
/// language missing.
macro_rules! messages {
    ($($name:ident($($argument:ident),*) => $english:literal, $spanish:literal;)*) => {
        $(pub(super) fn $name($($argument: impl std::fmt::Display),*) -> String {
            assay_model::say!($english, $spanish)
        })*
    };
}
pub(crate) use messages;
