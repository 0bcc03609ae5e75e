//! A finding's identity from one scan to the next.

use assay_model::Finding;
use foldhash::{HashMap, HashMapExt};
use rayon::prelude::*;
use sha2::{Digest, Sha256};

use crate::judge::FINDINGS_PER_TASK;

/// Long enough that a server cannot craft two findings with one fingerprint.
const BYTES: usize = 16;

/// Hashes only what the report shows, so a fingerprint cannot be used to guess a masked secret. Position, grade and
/// wording are left out, and so is white space, which changes when a file is formatted again.
fn digest(finding: &Finding) -> [u8; BYTES] {
    let mut hasher = Sha256::new();
    for part in [&finding.rule, finding.subject.kind.as_str(), &finding.subject.name, &finding.pointer] {
        hasher.update((part.len() as u64).to_le_bytes());
        hasher.update(part);
    }
    finding.excerpt.evidence.split_ascii_whitespace().for_each(|word| hasher.update(word));
    let digest = hasher.finalize();
    std::array::from_fn(|index| digest[index])
}

/// Findings that are alike in everything but position are told apart by a count: `HEX`, `HEX-2`, `HEX-3`.
pub(crate) fn assign(findings: &mut [Finding]) {
    let digests: Vec<_> = findings.par_iter().with_min_len(FINDINGS_PER_TASK).map(digest).collect();
    let mut seen = HashMap::<[u8; BYTES], usize>::with_capacity(findings.len());
    for (finding, digest) in findings.iter_mut().zip(digests) {
        let count = seen.entry(digest).or_default();
        *count += 1;
        let hex = hex::encode(digest);
        finding.fingerprint = if *count == 1 { hex } else { format!("{hex}-{count}") };
    }
}
