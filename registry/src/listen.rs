//! The guard in front of everything that mcp-assay serves over HTTP.

use std::io;
use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use axum::Router;
use axum::extract::Request;
use axum::extract::connect_info::Connected;
use axum::http::StatusCode;
use axum::http::header::{AUTHORIZATION, HOST, HeaderMap, ORIGIN, WWW_AUTHENTICATE};
use axum::middleware::{Next, from_fn};
use axum::response::{IntoResponse, Response};
use axum::serve::IncomingStream;
use tokio::sync::watch;
use url::Url;

use crate::{Digest, net};

#[derive(Debug, thiserror::Error)]
pub enum ListenError {
    #[error("{0} can be reached from other machines, so it needs a token")]
    NeedsToken(SocketAddr),
    #[error("cannot listen on {address}: {cause}")]
    Bind { address: SocketAddr, cause: io::Error },
}

pub struct Listener {
    socket: TcpListener,
    address: SocketAddr,
    /// Of the bearer tokens. Comparing digests tells a timer nothing about a token.
    tokens: Arc<[Digest]>,
}

/// One connection. A handler gets it as `ConnectInfo<Peer>`.
#[derive(Clone)]
pub struct Peer {
    /// Unlike a port, it is never used again.
    pub number: u64,
    pub address: SocketAddr,
    open: watch::Sender<()>,
}

impl Peer {
    /// Ends once the connection is closed and each copy of this is dropped.
    pub fn closed(&self) -> impl Future<Output = ()> + use<> {
        let mut open = self.open.subscribe();
        async move { drop(open.changed().await) }
    }
}

impl Connected<IncomingStream<'_, tokio::net::TcpListener>> for Peer {
    fn connect_info(stream: IncomingStream<'_, tokio::net::TcpListener>) -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(1);
        // Otherwise one small event of a stream can wait 40 ms for the one before it.
        let _ = stream.io().set_nodelay(true);
        Self {
            number: COUNT.fetch_add(1, Ordering::Relaxed),
            address: *stream.remote_addr(),
            open: watch::Sender::new(()),
        }
    }
}

impl Listener {
    pub fn bind(address: SocketAddr, token: Option<&str>) -> Result<Self, ListenError> {
        Self::bind_for(address, token.as_slice())
    }

    /// Any one of the tokens lets a client in.
    pub fn bind_for(address: SocketAddr, tokens: &[&str]) -> Result<Self, ListenError> {
        if !address.ip().is_loopback() && tokens.is_empty() {
            return Err(ListenError::NeedsToken(address));
        }
        let bound = TcpListener::bind(address).and_then(|socket| Ok((socket.local_addr()?, socket)));
        let (address, socket) = bound.map_err(|cause| ListenError::Bind { address, cause })?;
        Ok(Self { socket, address, tokens: tokens.iter().map(|token| Digest::of(token.as_bytes())).collect() })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Until the process ends.
    pub fn serve(self, routes: Router) -> io::Result<()> {
        tokio::runtime::Runtime::new()?.block_on(self.run(routes))
    }

    /// Until the future is dropped.
    pub async fn run(self, routes: Router) -> io::Result<()> {
        let Self { socket, address, tokens } = self;
        let guard = move |request: Request, next: Next| {
            let refusal = refusal(request.headers(), address, &tokens);
            async move {
                match refusal {
                    Some(refusal) => refusal,
                    None => next.run(request).await,
                }
            }
        };
        socket.set_nonblocking(true)?;
        let service = routes.layer(from_fn(guard)).into_make_service_with_connect_info::<Peer>();
        axum::serve(tokio::net::TcpListener::from_std(socket)?, service).await
    }
}

/// The digest of a request's bearer token.
pub fn bearer(headers: &HeaderMap) -> Option<Digest> {
    let (scheme, token) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| Digest::of(token.trim().as_bytes()))
}

fn refusal(headers: &HeaderMap, address: SocketAddr, tokens: &[Digest]) -> Option<Response> {
    let text = |name| headers.get(name).map(|value| value.to_str().unwrap_or_default());
    let host = text(HOST).and_then(|host| Url::parse(&format!("http://{host}")).ok());
    // A web page can point a name of its own at loopback. On another address, the token keeps it out.
    let is_own_name = host.as_ref().is_some_and(|host| net::is_loopback(host) || !address.ip().is_loopback());
    let is_own_page = text(ORIGIN).is_none_or(|origin| origin.split_once("://").map(|it| it.1) == text(HOST));
    if !is_own_name || !is_own_page {
        return Some((StatusCode::FORBIDDEN, "this Host or Origin is not allowed\n").into_response());
    }
    (!tokens.is_empty() && !bearer(headers).is_some_and(|given| tokens.contains(&given)))
        .then(|| (StatusCode::UNAUTHORIZED, [(WWW_AUTHENTICATE, "Bearer")]).into_response())
}
