//! The limit on calls, which MCP requires of a server. Each call can start servers of its own.

use tokio::sync::Semaphore;

const AT_ONCE: usize = 4;
static SEATS: Semaphore = Semaphore::const_new(AT_ONCE);

/// Runs `work` on a thread, once it is its turn. None if it panicked.
pub(super) async fn run<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Option<T> {
    let seat = SEATS.acquire().await.ok()?;
    // The thread keeps the seat, because it goes on when its call is cancelled.
    let (outcome, _seat) = tokio::task::spawn_blocking(move || (work(), seat)).await.ok()?;
    Some(outcome)
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

    #[test]
    fn every_call_runs_and_at_most_four_at_once() {
        static RUNNING: AtomicUsize = AtomicUsize::new(0);
        let work = || {
            RUNNING.fetch_add(1, SeqCst);
            std::thread::sleep(std::time::Duration::from_millis(20));
            RUNNING.fetch_sub(1, SeqCst)
        };
        let runtime = tokio::runtime::Builder::new_current_thread().build().expect("a runtime");
        let calls: Vec<_> = (0..12).map(|_| runtime.spawn(super::run(work))).collect();
        for call in calls {
            assert!(matches!(runtime.block_on(call), Ok(Some(1..=4))));
        }
    }
}
