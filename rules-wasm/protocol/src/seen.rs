//! A set of names that costs little memory.

use std::collections::BTreeSet;

/// Holds 64-bit hashes. A collision takes intent, and gains its author a false alarm on their own server.
/// A pack has no randomness, so in a hash table a server could crowd its names into one run of slots.
#[derive(Default)]
pub(crate) struct Seen(BTreeSet<u64>);

impl Seen {
    /// Adds a name within a group, such as a server. Returns whether it was there already.
    #[inline(never)]
    pub(crate) fn repeats(&mut self, group: usize, name: &[u8]) -> bool {
        let mix = |hash: u64, part: u64| (hash ^ part).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29);
        !self.0.insert(name.iter().fold(mix(1 << 63, group as u64), |hash, byte| mix(hash, u64::from(*byte))))
    }
}
