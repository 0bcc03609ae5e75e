//! Following a target's secrets into pointers and through disguises.

use std::ops::Range;

use foldhash::HashSet;

use crate::Mask;
use crate::run::{FieldText, Scene};

pub(crate) struct Secrets {
    pub(crate) mask: Mask,
    /// Disguised stretches, by address, where decoding overlaps a secret and would scramble it past the mask.
    scrambling: HashSet<Range<usize>>,
}

impl Secrets {
    pub(crate) fn new<'a>(scene: &Scene, secrets: impl Iterator<Item = &'a str>) -> Self {
        let mut mask = Mask::default();
        secrets.for_each(|secret| add(&mut mask, secret));
        let mut scrambling = HashSet::default();
        let decodings: Vec<FieldText<'_>> = if mask.is_empty() { Vec::new() } else { scene.decodings().collect() };
        // Backwards, so that the innermost code is masked first, and is then a secret in the code around it.
        for decoding in decodings.iter().rev() {
            let (source, span) = decoding.source.clone();
            if mask.touches(source, span.clone()) {
                scrambling.insert(address(decoding));
            }
            let in_plain_sight: HashSet<&str> = pieces(&mask, &source[span.clone()]).collect();
            if pieces(&mask, decoding.text).any(|piece| !in_plain_sight.contains(piece)) {
                add(&mut mask, &source[span]);
            }
        }
        Self { mask, scrambling }
    }

    /// Whether this decoding may hold a secret in a form that the mask does not know, such as back to front.
    pub(crate) fn are_scrambled_in(&self, decoding: &FieldText<'_>) -> bool {
        self.scrambling.contains(&address(decoding))
    }
}

/// A secret in a key is also written in pointers, with their escapes.
fn add(mask: &mut Mask, secret: &str) {
    mask.add(secret);
    if secret.contains(['~', '/']) {
        mask.add(&secret.replace('~', "~0").replace('/', "~1"));
    }
}

fn address(decoding: &FieldText<'_>) -> Range<usize> {
    let stretch = decoding.written[decoding.disguised()].as_bytes().as_ptr_range();
    stretch.start.addr()..stretch.end.addr()
}

fn pieces<'a>(mask: &Mask, text: &'a str) -> impl Iterator<Item = &'a str> {
    mask.matches(text, 0..text.len()).map(|span| &text[span])
}
