//! What a session remembers: digests, in tables that never grow.

use assay_sdk::prelude::*;

/// A number for each digest. A later digest takes the place of an earlier one that shares its slot.
#[derive(Default)]
pub(super) struct Memory<const SLOTS: usize>(Vec<(u32, u32)>);

impl<const SLOTS: usize> Memory<SLOTS> {
    pub(super) fn set(&mut self, digest: u64, number: u32) {
        self.0.resize(SLOTS, (0, 0));
        self.0[digest as usize % SLOTS] = (mark(digest), number);
    }

    pub(super) fn get(&self, digest: u64) -> Option<u32> {
        self.0.get(digest as usize % SLOTS).filter(|(known, _)| *known == mark(digest)).map(|(_, number)| *number)
    }
}

/// Never zero, which is an empty slot.
fn mark(digest: u64) -> u32 {
    (digest >> 32) as u32 | 1
}

/// FNV-1a, ignoring case.
pub(super) fn digest(bytes: &[u8]) -> u64 {
    mixed(
        bytes
            .iter()
            .fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte | 0x20)).wrapping_mul(0x100_0000_01b3)),
    )
}

fn mixed(hash: u64) -> u64 {
    let hash = (hash ^ hash >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    hash ^ hash >> 29
}

/// The digest of each run of four words, and of each word that is a token, with whether it is the latter.
pub(super) fn excerpts<'a>(texts: impl Iterator<Item = Text<'a>>, found: &mut dyn FnMut(u64, bool)) {
    for text in texts.filter(|text| text.role() != Role::Key) {
        let mut run = [0_u64; 4];
        let parts =
            text.as_bytes().chunk_by(|before, after| is_in_word(*after) && (is_in_word(*before) || *before == b'%'));
        // An address escapes what stands between its words.
        let words = parts.map(|part| match part {
            [b'%', _, _, word @ ..] | [b'%', word @ ..] => word,
            [gap] if !is_in_word(*gap) => &[],
            word => word,
        });
        for (count, word) in words.filter(|word| !word.is_empty()).enumerate() {
            run = [run[1], run[2], run[3], digest(word)];
            if count >= 3 {
                found(mixed(run.iter().fold(0, |all: u64, word| all.rotate_left(13) ^ word)), false);
            }
            if is_token(word) {
                found(run[3], true);
            }
        }
    }
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || !byte.is_ascii()
}

/// Hashes of commits and files, which are hexadecimal, are in public and private text alike.
fn is_token(word: &[u8]) -> bool {
    word.len() >= 12 && word.iter().any(u8::is_ascii_digit) && !word.iter().all(u8::is_ascii_hexdigit)
}
