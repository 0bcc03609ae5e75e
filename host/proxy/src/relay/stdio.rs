//! One client on stdin and stdout. It is one thread, which wakes only when a pipe has something to do.

use std::collections::VecDeque;
use std::io;
use std::pin::Pin;
use std::sync::Arc;

use assay_client::Lines;
use assay_model::limits::MESSAGE_BYTES;
use futures_util::StreamExt;
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio::time::{Instant, sleep_until, timeout};
use tokio_util::codec::FramedRead;

use super::session::{Session, open_link};
use super::{RelayError, lines};
use crate::Guard;

/// With this much unread by the client, the server is left to wait as it would for the client itself.
const UNREAD_BYTES: usize = 1 << 20;

type Input = Pin<Box<dyn AsyncRead>>;
type Output = Pin<Box<dyn AsyncWrite>>;

/// Until the client or the server ends. It blocks.
pub fn serve_stdio(guard: Arc<Guard>) -> Result<(), RelayError> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let outcome = runtime.block_on(async {
        let link = open_link(&guard).map_err(|error| error.to_string())?;
        // The packs load while the server starts.
        guard.server().preload(&|_| {});
        let mut session = Session::new(Arc::clone(&guard), "stdio", Some(link));
        let outcome = relay(&mut session, &guard).await;
        session.close().await;
        outcome
    });
    // A read of a terminal cannot be interrupted.
    runtime.shutdown_background();
    outcome.map_err(|cause| RelayError::Server(guard.server().mask(&[&cause]).concat()))
}

async fn relay(session: &mut Session, guard: &Guard) -> Result<(), String> {
    let (mut output, patience) = (stdout(), guard.server().timeout());
    let mut input = FramedRead::with_capacity(stdin(), Lines::skipping_long_ones(), 64 << 10);
    let mut outbox = Outbox::default();
    // After the end of stdin, replies are still passed on until then.
    let mut deadline: Option<Instant> = None;
    while session.ended.is_none() && (deadline.is_none() || session.expects_replies()) {
        if deadline.is_some() && !session.holds_calls() {
            session.link().into_iter().for_each(|link| link.finish());
        }
        let takes_input = deadline.is_none() && !session.is_congested() && outbox.bytes.len() <= 2 * MESSAGE_BYTES;
        let takes_output = outbox.bytes.len() <= UNREAD_BYTES;
        tokio::select! {
            written = outbox.flush(&mut output), if outbox.is_dirty => if written.is_err() {
                // The client has left.
                return Ok(());
            },
            arrival = session.receive(), if takes_output => {
                if let Some(arrival) = arrival {
                    session.server_did(arrival).await;
                }
            }
            line = input.next(), if takes_input => match line {
                Some(Ok(line)) => if let Some((read, remains)) = lines::read(line) {
                    session.client_sent(read, remains, None).await;
                },
                Some(Err(_)) | None => deadline = Some(Instant::now() + patience),
            },
            () = async { sleep_until(deadline.unwrap_or_else(Instant::now)).await }, if deadline.is_some() => {
                session.end(Err("the server did not answer within --timeout of the end of stdin".to_owned()));
            }
        }
        for delivery in session.deliveries.drain(..) {
            outbox.push(delivery.frame.text());
        }
    }
    let _ = timeout(patience, outbox.flush(&mut output)).await;
    session.ended.take().unwrap_or(Ok(()))
}

#[derive(Default)]
struct Outbox {
    bytes: VecDeque<u8>,
    is_dirty: bool,
}

impl Outbox {
    fn push(&mut self, line: &str) {
        self.bytes.extend(line.as_bytes());
        self.bytes.push_back(b'\n');
        self.is_dirty = true;
    }

    /// If it is cancelled, `bytes` holds just what was not written.
    async fn flush(&mut self, output: &mut Output) -> io::Result<()> {
        output.write_all_buf(&mut self.bytes).await?;
        output.flush().await?;
        self.bytes.clear();
        self.bytes.shrink_to(UNREAD_BYTES);
        self.is_dirty = false;
        Ok(())
    }
}

fn stdin() -> Input {
    #[cfg(unix)]
    if let Some(pipe) =
        pollable(io::stdin()).and_then(|it| tokio::net::unix::pipe::Receiver::from_owned_fd_unchecked(it).ok())
    {
        return Box::pin(pipe);
    }
    Box::pin(tokio::io::stdin())
}

fn stdout() -> Output {
    #[cfg(unix)]
    if let Some(pipe) =
        pollable(io::stdout()).and_then(|it| tokio::net::unix::pipe::Sender::from_owned_fd_unchecked(it).ok())
    {
        return Box::pin(pipe);
    }
    Box::pin(tokio::io::stdout())
}

/// Tokio's own stdin and stdout hand each read and write to another thread. A pipe needs none, and nor does the
/// socket that Node gives a child in its place.
#[cfg(unix)]
fn pollable(stream: impl std::os::fd::AsFd) -> Option<std::os::fd::OwnedFd> {
    use std::os::unix::fs::FileTypeExt;
    let file = std::fs::File::from(stream.as_fd().try_clone_to_owned().ok()?);
    let kind = file.metadata().ok()?.file_type();
    let stream = std::os::unix::net::UnixStream::from(std::os::fd::OwnedFd::from(file));
    // The `ioctl` behind this works on both.
    ((kind.is_fifo() || kind.is_socket()) && stream.set_nonblocking(true).is_ok()).then(|| stream.into())
}
