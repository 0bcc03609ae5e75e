//! Stdin and stdout, with rmcp on a thread behind them.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use assay_model::limits::MESSAGE_BYTES;
use rmcp::ServiceExt;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, DuplexStream};

use super::Mock;
use super::memo::{Memo, Pattern};

const BUFFER_BYTES: usize = 64 << 10;
/// A cancelled request gets no reply, so the open ones cannot all be remembered.
const MOST_OPEN: usize = 64;

struct Shared {
    memo: Memo<()>,
    /// The requests that rmcp is working on, by id.
    open: HashMap<String, Option<Pattern>>,
}

fn lock(shared: &Mutex<Shared>) -> MutexGuard<'_, Shared> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) fn serve(mock: Mock) -> io::Result<()> {
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
    let shared = Arc::new(Mutex::new(Shared { memo: Memo::new(), open: HashMap::new() }));
    let ((mut requests, input), (output, replies)) = (tokio::io::duplex(BUFFER_BYTES), tokio::io::duplex(BUFFER_BYTES));
    let replying = runtime.spawn(reply(mock.clone(), replies, shared.clone()));
    let is_steady = mock.is_steady();
    runtime.spawn(async move {
        // It fails when the client leaves, or answers, before it has opened a session.
        if let Ok(service) = mock.serve((input, output)).await {
            let _ = service.waiting().await;
        }
    });

    let mut stdin = BufReader::with_capacity(BUFFER_BYTES, io::stdin().lock());
    let (mut line, mut known) = (Vec::new(), Vec::new());
    // A longer line goes to rmcp in pieces, and is refused there.
    while (&mut stdin).take(MESSAGE_BYTES as u64).read_until(b'\n', &mut line)? > 0 {
        let is_known = lock(&shared).memo.answer(&(), &line, &mut known);
        // One write answers all the requests that came together.
        if !is_known || !stdin.buffer().contains(&b'\n') || known.len() >= BUFFER_BYTES {
            print(&known)?;
            known.clear();
        }
        if !is_known {
            if is_steady && let Some((id, pattern)) = Pattern::of_request(&line) {
                let open = &mut lock(&shared).open;
                if open.len() >= MOST_OPEN {
                    open.clear();
                }
                // Of two open requests with one id, nothing says which is answered.
                open.entry(id).and_modify(|first| *first = None).or_insert(pattern);
            }
            runtime.block_on(requests.write_all(&line))?;
        }
        line.clear();
    }
    drop(requests);
    runtime.block_on(replying)?
}

async fn reply(mock: Mock, replies: DuplexStream, shared: Arc<Mutex<Shared>>) -> io::Result<()> {
    let mut lines = tokio::io::BufReader::new(replies).lines();
    while let Some(line) = lines.next_line().await? {
        let line = mock.complete(line) + "\n";
        if let Some((id, reply)) = Pattern::of_reply(line.as_bytes()) {
            let mut shared = lock(&shared);
            if let Some((request, reply)) = shared.open.remove(&id).flatten().zip(reply) {
                shared.memo.keep((), request, reply);
            }
        }
        print(line.as_bytes())?;
    }
    Ok(())
}

/// Stdout is the transport here, and it is flushed at the end of each line.
fn print(lines: &[u8]) -> io::Result<()> {
    io::stdout().write_all(lines)
}
