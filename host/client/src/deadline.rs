//! How long to wait.

use std::time::Duration;

use tokio::time::Instant;

use crate::Error;

/// The clock cannot hold every `Duration`, and nobody waits longer than this.
const LONGEST: Duration = Duration::from_secs(365 * 24 * 60 * 60);

#[derive(Clone, Copy, Debug)]
pub struct Deadline {
    at: Instant,
    allowed: Duration,
}

impl Deadline {
    pub fn after(allowed: Duration) -> Self {
        Self { at: Instant::now() + allowed.min(LONGEST), allowed }
    }

    /// This deadline, or `patience` from now if that comes first.
    pub fn within(self, patience: Duration) -> Self {
        let shorter = Self::after(patience);
        if shorter.at < self.at { shorter } else { self }
    }

    pub(crate) async fn bound<T>(self, work: impl Future<Output = T>) -> Result<T, Error> {
        let outcome = tokio::time::timeout_at(self.at, work).await;
        outcome.map_err(|_| Error::Timeout { allowed: self.allowed, clues: String::new() })
    }
}
