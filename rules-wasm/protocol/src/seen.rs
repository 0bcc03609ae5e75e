//! A set of names that costs little code.

/// Holds 64-bit hashes. A collision takes intent, and gains its author a false alarm on their own server.
#[derive(Default)]
pub(crate) struct Seen {
    /// Open addressing. Zero is an empty slot, and the length is a power of two.
    slots: Vec<u64>,
    count: usize,
}

impl Seen {
    /// Adds a name within a group, such as a server. Returns whether it was there already.
    #[inline(never)]
    pub(crate) fn repeats(&mut self, group: usize, name: &[u8]) -> bool {
        if self.count * 2 >= self.slots.len() {
            let larger = vec![0; (self.slots.len() * 2).max(32)];
            for hash in std::mem::replace(&mut self.slots, larger).into_iter().filter(|hash| *hash != 0) {
                *self.slot(hash) = hash;
            }
        }
        let mix = |hash: u64, part: u64| (hash ^ part).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29);
        let hash = name.iter().fold(mix(1 << 63, group as u64), |hash, byte| mix(hash, u64::from(*byte))).max(1);
        let is_known = std::mem::replace(self.slot(hash), hash) == hash;
        self.count += usize::from(!is_known);
        is_known
    }

    fn slot(&mut self, hash: u64) -> &mut u64 {
        let mask = self.slots.len() - 1;
        let mut at = hash as usize & mask;
        while self.slots[at] != 0 && self.slots[at] != hash {
            at = (at + 1) & mask;
        }
        &mut self.slots[at]
    }
}
