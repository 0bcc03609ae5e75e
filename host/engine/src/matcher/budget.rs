//! What each pack's patterns may cost on one batch. Matching is outside the sandbox, so it has limits of its own.
//!
//! Every pack that declares a pattern pays for it, and it is matched while any of them can. So a pack that runs
//! out takes no other pack with it.

use std::time::Duration;

use assay_model::Phrase;

use super::{Found, NOT_ITS_OWN};
use crate::PackFailure;

/// An honest batch has fewer hits than this, and they are not counted.
const FREE_HITS: usize = 1 << 18;

#[derive(Clone, Copy)]
pub(super) struct Allowance {
    pub(super) time: Duration,
    pub(super) hits: usize,
}

pub(crate) struct Budget<'a> {
    /// For each pack, its own number for each merged pattern.
    numbers: &'a [Vec<u16>],
    granted: Allowance,
    /// None for a pack that has failed, or is not being served.
    left: Vec<Option<Allowance>>,
    failures: Vec<(usize, PackFailure)>,
}

impl<'a> Budget<'a> {
    pub(super) fn new(numbers: &'a [Vec<u16>], granted: Allowance, serves: impl Fn(usize) -> bool) -> Self {
        let left = (0..numbers.len()).map(|pack| serves(pack).then_some(granted)).collect();
        Self { numbers, granted, left, failures: Vec::new() }
    }

    /// The packs that ran out, with the cause.
    pub(crate) fn into_failures(self) -> Vec<(usize, PackFailure)> {
        self.failures
    }

    /// How long the pattern may take. None when no pack is waiting for it.
    pub(super) fn time_for(&self, pattern: u32) -> Option<Duration> {
        let payers = self.left.iter().zip(self.numbers).filter(|(_, numbers)| numbers[pattern as usize] != NOT_ITS_OWN);
        payers.filter_map(|(left, _)| Some(left.as_ref()?.time)).max()
    }

    /// Has each of the pattern's packs pay, and returns whether any could.
    pub(super) fn charge(&mut self, pattern: u32, pay: impl Fn(&mut Allowance) -> Result<(), PackFailure>) -> bool {
        let mut paid = false;
        for (pack, left) in self.left.iter_mut().enumerate() {
            let Some(allowance) = left.as_mut().filter(|_| self.numbers[pack][pattern as usize] != NOT_ITS_OWN) else {
                continue;
            };
            match pay(allowance) {
                Ok(()) => paid = true,
                Err(failure) => {
                    *left = None;
                    self.failures.push((pack, failure));
                }
            }
        }
        paid
    }

    /// Charges for the hits from `fresh` on, and drops those that no pack pays for.
    #[inline]
    pub(super) fn admit(&mut self, found: &mut Vec<Found>, fresh: usize) {
        if found.len() > FREE_HITS {
            let limit = self.granted.hits;
            let pay = |left: &mut Allowance| {
                let flood = || PackFailure::Flood {
                    what: Phrase("pattern hits in one batch", "coincidencias de patrones en un lote").get(),
                    limit,
                };
                left.hits = left.hits.checked_sub(1).ok_or_else(flood)?;
                Ok(())
            };
            found.extract_if(fresh.., |hit| !self.charge(hit.pattern, pay)).for_each(drop);
        }
    }
}
