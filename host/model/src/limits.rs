//! The stated limits on input. Each is far above real use; past one, a scan is incomplete.

/// One saved listing, or everything that a live server sends in one listing round.
pub const LISTING_BYTES: usize = 64 << 20;
/// One JSON-RPC message.
pub const MESSAGE_BYTES: usize = 16 << 20;
/// Subjects in one target.
pub const SUBJECTS: usize = 100_000;
/// Pages of one list.
pub const PAGES: usize = 1_000;
/// Arrays and objects inside one another.
pub const NESTING: usize = 128;
