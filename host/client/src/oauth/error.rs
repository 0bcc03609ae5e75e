//! Why a login failed. Messages can quote hostile text.

use std::time::Duration;

use assay_registry::StoredError;
use assay_registry::listen::ListenError;

use crate::error::quotable;

#[derive(Debug, thiserror::Error)]
pub enum LoginError {
    #[error("the URL cannot be logged in to: {0}")]
    Url(String),
    #[error("the server answered HTTP {0} and names no authorization server; check the URL, or scan it with no login")]
    NotAsked(u16),
    #[error("the server points to {address}, which was refused: {reason}")]
    Refused { address: String, reason: &'static str },
    #[error("the request to {address} failed: {cause}")]
    Request { address: String, cause: String },
    #[error(
        "the server names {0} as its authorization server, and no secret was sent there; \
         give --issuer with the authorization server that issued your client"
    )]
    IssuerNeeded(String),
    #[error("the authorization server is {found}, but {expected} was expected; no credentials were sent")]
    OtherIssuer { expected: String, found: String },
    #[error("the authorization server does not announce PKCE with S256, which MCP requires; use --header with a token")]
    NoPkce,
    #[error("the authorization server does not register clients on request; register one, and give --client-id")]
    NoRegistration,
    #[error("the login was denied: {0}")]
    Denied(String),
    #[error("the browser did not come back within {} s; log in again, or raise --timeout", .0.as_secs_f64())]
    Abandoned(Duration),
    #[error("the authorization server sent no usable bearer token")]
    UnusableToken,
    #[error("the client's key is not a P-256 or RSA key in unencrypted PKCS #8 PEM; `openssl pkey` converts to that")]
    UnusableKey,
    #[error("the authorization server gave it no refresh token")]
    NotRenewable,
    #[error("it was removed by `mcp-assay logout`")]
    Removed,
    #[error("{0}")]
    Protocol(String),
    #[error(transparent)]
    Stored(#[from] StoredError),
    #[error("{0}; choose another --port")]
    Listen(#[from] ListenError),
    #[error("the login could not run: {0}")]
    Io(#[from] std::io::Error),
}

/// A server's words, which must not pass for a line of ours.
pub(super) fn one_line(text: &str) -> String {
    quotable(text).replace(['\n', '\r'], " ")
}
