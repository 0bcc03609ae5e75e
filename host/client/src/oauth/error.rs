//! Why a login failed. Messages can quote hostile text.

use std::time::Duration;

use assay_model::say;
use assay_registry::StoredError;
use assay_registry::listen::ListenError;

use crate::error::quotable;

#[derive(Debug, thiserror::Error)]
pub enum LoginError {
    #[error("{}", say!("the URL cannot be logged in to: {0}", "no se puede iniciar sesión en la URL: {0}", .0))]
    Url(String),
    #[error("{}", say!(
        "the server answered HTTP {0} and names no authorization server; check the URL, or scan it with no login",
        "el servidor respondió HTTP {0} y no indica ningún servidor de autorización; comprueba la URL o analízala sin \
         iniciar sesión",
        .0
    ))]
    NotAsked(u16),
    #[error("{}", say!(
        "the server points to {address}, which was refused: {reason}",
        "el servidor remite a {address}, que se rechazó: {reason}"
    ))]
    Refused { address: String, reason: &'static str },
    #[error("{}", say!("the request to {address} failed: {cause}", "falló la petición a {address}: {cause}"))]
    Request { address: String, cause: String },
    #[error("{}", say!(
        "the server names {0} as its authorization server, and no secret was sent there; give --issuer with the \
         authorization server that issued your client",
        "el servidor indica {0} como su servidor de autorización, y no se envió allí ningún secreto; indica con \
         --issuer el servidor de autorización que emitió tu cliente",
        .0
    ))]
    IssuerNeeded(String),
    #[error("{}", say!(
        "the authorization server is {found}, but {expected} was expected; no credentials were sent",
        "el servidor de autorización es {found}, pero se esperaba {expected}; no se enviaron credenciales"
    ))]
    OtherIssuer { expected: String, found: String },
    #[error("{}", say!(
        "the authorization server does not announce PKCE with S256, which MCP requires; use --header with a token",
        "el servidor de autorización no anuncia PKCE con S256, que MCP exige; usa --header con un token"
    ))]
    NoPkce,
    #[error("{}", say!(
        "the authorization server does not register clients on request; register one, and give --client-id",
        "el servidor de autorización no registra clientes a petición; registra uno e indica --client-id"
    ))]
    NoRegistration,
    #[error("{}", say!("the login was denied: {0}", "se denegó el inicio de sesión: {0}", .0))]
    Denied(String),
    #[error("{}", say!(
        "the browser did not come back within {} s; log in again, or raise --timeout",
        "el navegador no volvió en {} s; inicia sesión de nuevo o aumenta --timeout",
        .0.as_secs_f64()
    ))]
    Abandoned(Duration),
    #[error("{}", say!(
        "the authorization server sent no usable bearer token",
        "el servidor de autorización no envió ningún token de portador utilizable"
    ))]
    UnusableToken,
    #[error("{}", say!(
        "the client's key is not a P-256 or RSA key in unencrypted PKCS #8 PEM; `openssl pkey` converts to that",
        "la clave del cliente no es una clave P-256 o RSA en PEM PKCS #8 sin cifrar; `openssl pkey` la convierte a ese \
         formato"
    ))]
    UnusableKey,
    #[error("{}", say!(
        "the authorization server gave it no refresh token",
        "el servidor de autorización no le dio ningún token de renovación"
    ))]
    NotRenewable,
    #[error("{}", say!("it was removed by `mcp-assay logout`", "se eliminó con `mcp-assay logout`"))]
    Removed,
    #[error("{0}")]
    Protocol(String),
    #[error(transparent)]
    Stored(#[from] StoredError),
    #[error("{}", say!("{0}; choose another --port", "{0}; elige otro --port", .0))]
    Listen(#[from] ListenError),
    #[error("{}", say!("the login could not run: {0}", "no se pudo ejecutar el inicio de sesión: {0}", .0))]
    Io(#[from] std::io::Error),
}

/// A server's words, which must not pass for a line of ours.
pub(super) fn one_line(text: &str) -> String {
    quotable(text).replace(['\n', '\r'], " ")
}
