//! The end of a server's stderr.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::io::AsyncReadExt;
use tokio::process::ChildStderr;
use tokio::task::JoinSet;

/// Room for a stack trace together with the message above it.
const LINES: usize = 20;
const BYTES: usize = 4 << 10;

#[derive(Default)]
struct Kept {
    bytes: Vec<u8>,
    lost_start: bool,
    ended: bool,
}

/// Drains stderr, so that a flood never blocks the server, and keeps the end of it.
pub(super) struct Tail {
    kept: Arc<Mutex<Kept>>,
    reader: JoinSet<()>,
}

fn lock(kept: &Mutex<Kept>) -> MutexGuard<'_, Kept> {
    kept.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Tail {
    pub(super) fn follow(mut stderr: ChildStderr) -> Self {
        let mut tail = Self { kept: Arc::default(), reader: JoinSet::new() };
        let kept = tail.kept.clone();
        tail.reader.spawn(async move {
            let mut chunk = vec![0; 64 << 10];
            while let Ok(length @ 1..) = stderr.read(&mut chunk).await {
                let mut kept = lock(&kept);
                kept.bytes.extend_from_slice(&chunk[..length]);
                let excess = kept.bytes.len().saturating_sub(BYTES);
                kept.bytes.drain(..excess);
                kept.lost_start |= excess > 0;
            }
            lock(&kept).ended = true;
        });
        tail
    }

    /// Keeps nothing: it all goes to this program's stderr. None is a stream that goes there already.
    pub(super) fn pass_on(stderr: Option<ChildStderr>) -> Self {
        let mut reader = JoinSet::new();
        if let Some(mut stderr) = stderr {
            reader.spawn(async move { drop(tokio::io::copy(&mut stderr, &mut tokio::io::stderr()).await) });
        }
        Self { kept: Arc::default(), reader }
    }

    pub(super) async fn end(&mut self) {
        self.reader.join_next().await;
    }

    /// Whole lines only: masking would not recognise half a secret.
    pub(super) fn lines(&self) -> String {
        let kept = lock(&self.kept);
        let text = String::from_utf8_lossy(&kept.bytes);
        let whole = text.split_inclusive('\n').skip(usize::from(kept.lost_start));
        let whole = whole.filter(|line| kept.ended || line.ends_with('\n'));
        let lines: Vec<_> = whole.map(str::trim_end).filter(|line| !line.is_empty()).collect();
        lines[lines.len().saturating_sub(LINES)..].join("\n")
    }
}
