//! Another client's messages, carried as they are.

use std::time::Duration;

use assay_model::json::Value;
use reqwest::header::HeaderValue;

use crate::http::RawHttp;
use crate::stdio::{Launch, Stdio};
use crate::{Endpoint, Error, Line};

/// One HTTP request to the server.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ticket(pub(crate) u64);

#[derive(Debug)]
pub enum Arrival {
    /// With the request on whose response it came, if it did.
    Message(Line, Option<Ticket>),
    /// What this request asked will not be answered, unless it has been.
    Failed(Ticket, Box<Failure>),
    /// Nothing more will be answered. There is no error when the server exited with success.
    Ended(Option<Error>),
}

#[derive(Debug)]
pub struct Failure {
    pub error: Error,
    pub retry_after: Option<HeaderValue>,
}

impl From<Error> for Box<Failure> {
    fn from(error: Error) -> Self {
        Self::new(Failure { error, retry_after: None })
    }
}

/// One process or HTTP session. It needs a tokio runtime, and dropping it kills whatever it launched.
pub struct RawLink(Kind);

enum Kind {
    Stdio(Box<Stdio>),
    Http(Box<RawHttp>),
}

impl RawLink {
    /// A launched server gets this program's whole environment, and its stderr. `patience` bounds the wait for an
    /// HTTP server to take a notification; a request may take any time.
    pub fn open(endpoint: &Endpoint, patience: Duration) -> Result<Self, Error> {
        Ok(Self(match endpoint {
            Endpoint::Command { program, arguments, env, cwd, sandbox } => {
                let launch = Launch { program, arguments, env, cwd: cwd.as_deref(), sandbox, is_relayed: true };
                Kind::Stdio(Box::new(Stdio::launch(&launch)?))
            }
            Endpoint::Url { url, headers } => Kind::Http(Box::new(RawHttp::new(url, headers, patience)?)),
        }))
    }

    /// The message, which must be on one line, leaves during [`Self::receive`]. `headers` are for HTTP.
    pub fn send(&mut self, message: Value<'_>, headers: &[(String, String)]) -> Option<Ticket> {
        match &mut self.0 {
            Kind::Stdio(stdio) => {
                stdio.queue(&[message.source()]);
                None
            }
            Kind::Http(http) => http.send(message, headers),
        }
    }

    /// None when a congested server has caught up. It can be cancelled without losing anything.
    pub async fn receive(&mut self) -> Option<Arrival> {
        match &mut self.0 {
            Kind::Stdio(stdio) => stdio.receive_raw().await,
            Kind::Http(http) => http.receive().await,
        }
    }

    /// Closes the response to a request that was answered or is no longer wanted.
    pub fn release(&mut self, ticket: Ticket) {
        if let Kind::Http(http) = &mut self.0 {
            http.release(ticket);
        }
    }

    /// Whether the server has left so much unread that no more should be sent.
    pub fn is_congested(&self) -> bool {
        match &self.0 {
            Kind::Stdio(stdio) => stdio.is_congested(),
            Kind::Http(http) => http.is_congested(),
        }
    }

    /// Whether the server itself says which request each of its messages belongs to.
    pub fn has_streams(&self) -> bool {
        matches!(&self.0, Kind::Http(http) if !http.is_sse())
    }

    /// Closes a process's stdin after what was sent. Its replies can still be received.
    pub fn finish(&mut self) {
        if let Kind::Stdio(stdio) = &mut self.0 {
            stdio.finish();
        }
    }

    /// Ends the HTTP session, or lets the process exit before it is killed.
    pub async fn close(&mut self) {
        match &mut self.0 {
            Kind::Stdio(stdio) => stdio.close_gently().await,
            Kind::Http(http) => http.close().await,
        }
    }
}
